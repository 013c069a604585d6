"""Rings, bends, reversing and sweeps that take time, as the messages tell of them."""

import numpy as np
import pytest
from support.simulation import SEDAN, decoded, scenario, sensed

from pcd_ros.cli.main import main
from pcd_ros.recordings.bag import Bag
from pcd_ros.recordings.labels import read_labels
from pcd_ros.sensors.topics import choose_inputs
from pcd_ros.sensors.transforms import TransformTree
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Settings
from pcd_ros.simulation.drive import EPOCH, Drive
from pcd_ros.simulation.sensor_specs import LidarSpec

RING = {"front": {}, "left": {"yaw": 90, "phase": 0.02}, "rear": {"yaw": 180}}
AROUND = [SEDAN, {"kind": "cyclist", "x": 0, "y": 7}, {"kind": "child", "x": -90, "y": 1}]


@pytest.mark.parametrize("road", [{}, {"bend": -900, "slope": 0.02}, {"side_slope": 0.1}])
def test_each_camera_of_a_ring_has_labels_that_fit_its_tf_and_calibration(road):
    drive = Drive(scenario(cameras=RING, actors=AROUND, lidar={"rate": 0}, **road), images=False)
    packets, labels, tree = list(drive.packets()), drive.labels(), TransformTree()
    tree.add(decoded(packets, drive.roles, Role.TF_STATIC)[0])
    truth = decoded(packets, drive.roles, Role.OBJECTS)[0]
    assert truth.class_name.tolist() == ["vehicle", "cyclist", "pedestrian"]
    for track, topics in enumerate(drive.cameras):
        (camera,) = decoded(packets, {topics.camera_info: Role.CAMERA_INFO}, Role.CAMERA_INFO)
        own = labels[labels.camera == topics.image]
        centre = (tree.lookup(camera.frame_id, truth.frame_id, 0) @ truth.pose[track])[None, :3, 3]
        assert (own.track.tolist(), own.time.tolist()) == ([track], [pytest.approx(camera.stamp, abs=1e-5)])
        assert camera.project(centre)[0] == pytest.approx(own.box[0].reshape(2, 2).mean(axis=0), abs=4)


def test_a_simulated_ring_needs_no_settings(tmp_path):
    (tmp_path / "ring.yaml").write_text(scenario(cameras=RING, actors=AROUND).model_dump_json(exclude_defaults=True))
    assert main(["simulate", str(tmp_path / "ring.yaml"), "--out", str(tmp_path / "drive")]) == 0
    with Bag(tmp_path / "drive") as bag:
        selection = choose_inputs(bag.topics, Settings().inputs, bag.peek)
    assert [each.camera_info for each in selection.cameras] == [f"/camera/{name}/camera_info" for name in RING]
    assert set(read_labels(tmp_path / "drive.labels.csv").camera) == {each.image for each in selection.cameras}


@pytest.mark.parametrize("speed", [10, -4])
def test_on_a_bend_twist_tf_truth_and_doppler_agree_that_a_parked_car_stands(speed):
    drive = Drive(scenario(duration=1, speed=speed, bend=80, actors=[SEDAN | {"x": 30}], lidar={"rate": 0}), False)
    packets, tree = list(drive.packets()), TransformTree()
    for links in decoded(packets, drive.roles, Role.TF):
        tree.add(links)
    truths = decoded(packets, drive.roles, Role.OBJECTS)
    in_odom = np.array([tree.lookup("odom", "base_link", each.stamp) @ each.pose[0] for each in truths])
    assert np.ptp(in_odom, axis=0).max() < 1e-3
    motion = decoded(packets, drive.roles, Role.MOTION)[0]
    assert (motion.linear[0], motion.angular[2]) == pytest.approx((speed, speed / 80))

    scans = decoded(packets, drive.roles, Role.RADAR)
    points, radial = np.vstack([scan.points for scan in scans]), np.hstack([scan.radial_speed for scan in scans])
    own = points[:, :2] @ (speed, 3.4 * speed / 80) / np.linalg.norm(points, axis=1)
    assert np.median(np.abs(radial + own)) < 0.12


def test_a_vehicle_that_reverses_has_traffic_behind_it():
    drive = Drive(scenario(duration=60, speed=-3, cameras={"rear": {"yaw": 180}}, traffic={"parked": 60}))
    assert all(len(drive.frame_labels(time)) for time in (0, 30, 59))


@pytest.mark.parametrize(("stamp", "first"), [("start", 0), ("end", -0.1)])
def test_point_times_undo_the_motion_during_a_sweep(stamp, first):
    """A post stands ahead and another behind, and the sweep begins and ends at the rear."""
    posts = [{"kind": "pole", "x": x, "y": y} for x, y in ((-15, 3), (15, 2), (-15, -3))]
    lidar = {"field_of_view": 360, "sweep_time": 0.1, "stamp": stamp, "point_times": True, "lowest": -1, "beams": 4}
    drive = Drive(scenario(speed=20, actors=posts, lidar=lidar), images=False)
    (packet,) = (packet for packet in drive.packets() if "lidar" in packet.topic)
    x, y, _, _, time = packet.message.data.view(np.float32).reshape(-1, 5).T
    (cloud,) = decoded([packet], drive.roles, Role.LIDAR)
    assert (time.min(), time.max()) == pytest.approx((first, first + 0.1), abs=0.002)
    assert packet.time == pytest.approx(cloud.stamp + first + 0.1, abs=1e-5)
    over_ground = x + LidarSpec().usual_place[0] + 20 * (cloud.stamp - EPOCH + time)
    for post in posts:
        hit = over_ground[np.abs(y - post["y"]) < 0.12]
        assert len(hit)
        assert np.abs(hit - post["x"]).max() < 0.17


def test_a_cloud_has_times_only_if_asked():
    (timed,) = sensed(Role.LIDAR, lidar={"sweep_time": 0.025, "step": 2})
    assert timed.time is None


@pytest.mark.parametrize(
    ("actor", "size"),
    [
        ({"kind": "child", "height": 0.8}, (0.15, 0.27, 0.8)),
        ({"kind": "runner", "speed": 4}, (0.9, 0.6, 1.7)),
        ({"kind": "cyclist"}, (1.8, 0.65, 1.8)),
        ({"kind": "motorcycle"}, (2.1, 0.8, 1.8)),
    ],
)
def test_small_road_users_have_their_real_sizes(actor, size):
    truths = sensed(Role.OBJECTS, duration=0.5, lidar={"rate": 0}, radar={"rate": 0}, actors=[actor | {"x": 9}])
    assert np.mean([truth.size[0] for truth in truths], axis=0) == pytest.approx(size, abs=0.2, rel=0.1)
    assert truths[0].size[0, 2] == pytest.approx(size[2], rel=0.05)
