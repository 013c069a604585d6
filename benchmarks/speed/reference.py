"""The world against Patchwork++'s ground removal alone, and the quality stage with six cameras, on real sweeps."""

import itertools
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.range_data import recorded, simulated
from benchmarks.timing import DATA, Timing
from pcd_ros.recordings.bag import Bag
from pcd_ros.sensors.image_health import ImageMonitor
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.types import CameraTopics, Cloud, ImageHealth, Role
from pcd_ros.settings import Settings
from pcd_ros.world.kinds import Kinds
from pcd_ros.world.world import Working, World

PEER = "Patchwork++, ground alone"
SENSOR_HEIGHT = 1.75  # m
BUSY_STREET = {"duration": 3, "traffic": {"parked": 90, "oncoming": 40, "pedestrians": 90, "hedges": 20}}
LIDARS = ({"beams": 16, "highest": 15, "field_of_view": 360}, {"beams": 128, "field_of_view": 360, "step": 0.18})


def clouds_of(name):
    with Bag(DATA / "bags" / name) as bag:
        topics = [topic for topic, type_name in bag.topics.items() if type_name.endswith("PointCloud2")]
        intake = Intake(Settings())
        return [intake.decode(Role.LIDAR, packet) for packet in bag.packets(topics[:1])]


def each_ms(work, items):
    times = []
    for item in items:
        start = time.perf_counter()
        work(item)
        times.append(1e3 * (time.perf_counter() - start))
    return times


def patchwork_ms(clouds):
    import pypatchworkpp  # which only `make benchmark` installs

    parameters = pypatchworkpp.Parameters()
    parameters.verbose, parameters.enable_RNR, parameters.sensor_height = False, False, SENSOR_HEIGHT
    points = [np.asfortranarray(cloud.points) for cloud in clouds]
    return statistics.median(each_ms(pypatchworkpp.patchworkpp(parameters).estimateGround, points * 3))


def world_ms(clouds):
    world, pose = World(Settings(), Kinds(Settings()), itertools.count(1), Counter()), np.eye(4)
    pose[2, 3] = SENSOR_HEIGHT
    return each_ms(lambda cloud: world.add("/lidar", cloud, cloud.stamp, pose, Working({"/lidar"}, set())), clouds)


def cycle_ms(recording):
    """The mean time of the quality stage for one sweep and the frames that go with it, in the best of three runs."""
    stages = [recording.stage(Settings()) for _ in range(3)]
    sweeps = sum(isinstance(data, Cloud) for *_, data in recording.events)
    return min(each_ms(lambda stage: sum(1 for _ in recording.through(stage)), stages)) / sweeps


def twice(recording):
    """Each camera and a twin of it."""
    twins = [CameraTopics(*(topic and f"/twin{topic}" for topic in vars(each).values())) for each in recording.cameras]
    own = {topic for each in recording.cameras for topic in vars(each).values()}
    both = recording.changed(
        object, lambda *event: [event] + [(event[0], f"/twin{event[1]}", event[2])] * (event[1] in own)
    )
    return replace(both, cameras=(*recording.cameras, *twins))


def six_cameras(street) -> Timing:
    """All that is done for a sweep and six frames besides decoding and detecting. The peer runs between our runs."""
    with Bag(DATA / "bags" / "lyft_street") as bag:
        intake, packets = Intake(Settings()), bag.packets([camera.image for camera in street.cameras])
        frames = [(packet.topic, intake.decode(Role.IMAGE, packet)) for packet in packets]
    frames = {(topic, frame.stamp): frame for topic, frame in frames}
    both, clouds = twice(street), [data for *_, data in street.events if isinstance(data, Cloud)]

    def run(stage):
        monitors = {camera.image: ImageMonitor("", camera.image) for camera in both.cameras}
        for now, topic, data in both.events:
            if isinstance(data, ImageHealth):
                data = monitors[topic].measure(frames[topic.removeprefix("/twin"), data.stamp])
            stage.receive(topic, data, now)
            stage.poll(now)

    times = [(each_ms(run, [both.stage(Settings())])[0] / len(clouds), patchwork_ms(clouds)) for _ in range(3)]
    ours, peer = map(min, zip(*times, strict=True))
    return Timing("image statistics, world and scoring, a cycle", "Python", "lyft_street, six", ours, PEER, peer)


def measure() -> Iterator[Timing]:
    street = recorded(DATA / "bags" / "lyft_street").seen()
    drives = {name: clouds_of(name) for name in ("kitti_road", "lyft_street")}
    for lidar in LIDARS:
        events = simulated(BUSY_STREET | {"lidar": lidar}).events
        drives[f"simulated, {lidar['beams']} beams"] = [data for *_, data in events if isinstance(data, Cloud)]
    peer = {name: patchwork_ms(clouds) for name, clouds in drives.items()}
    for name, cameras in {"one camera": street.of(street.cameras[0]), "three": street, "six": twice(street)}.items():
        size = f"lyft_street, {name}"
        yield Timing("world and scoring, a cycle", "Python", size, cycle_ms(cameras), PEER, peer["lyft_street"])
    yield six_cameras(street)
    for name, clouds in drives.items():
        size, times = f"{name}, {len(clouds[0].points):,} points", [ms for _ in range(3) for ms in world_ms(clouds)]
        yield Timing("world, a sweep", "Python", size, statistics.median(times), PEER, peer[name])
