"""The drives on which the reference is ablated: decoded once, with their detections, and kept in a folder."""

import pickle
from contextlib import closing
from dataclasses import replace

import numpy as np

from benchmarks.range_data import Recording, recorded, simulated
from benchmarks.timing import DATA
from pcd_ros.recordings.bag import Bag
from pcd_ros.recordings.labels import read_labels
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.topics import choose_inputs
from pcd_ros.sensors.types import ImageHealth, Role
from pcd_ros.settings import Settings
from pcd_ros.simulation.faults import inject
from pcd_ros.steps import CameraStep
from pcd_ros.timing import Timings
from pcd_ros.tools.replay.detection_cache import DetectionCache
from pcd_ros.tools.replay.detectors import Detectors

BAGS = DATA / "bags"
FOG = {"lyft_street": 45, "kitti_city": 30, "night_highway": 100}  # m of visibility, enough to cause misses in each
HELD_OUT_CAMERAS = ("/front/", "/back_left/")  # of lyft_street
LOG_SECONDS = 140.0
TRAFFIC = {"parked": 35, "oncoming": 22, "crossing": 7, "pedestrians": 40, "cyclists": 12, "children": 6, "hedges": 25}
VEHICLES = [
    {},
    {"bend": 200, "lidar": {"sweep_time": 0.025, "point_times": True}},
    {"slope": 0.03},
    {"lidar": {"beams": 16, "highest": 15}},
    {"radar": {"rate": 0}, "bend": -120, "speed": 9},
    {"lidar": {"rate": 0}},
    {"weather": {"rain": {"kind": "rain", "rate": 50}}, "lidar": {"beams": 32}},
    {"speed": [[0, 12], [6, 0], [9, 0], [14, 8]], "lidar": {"sweep_time": 0.025, "stamp": "end"}},
]


def drives(folder, held_out):
    """By group, the recordings. Those that are `held_out` are for checking what the others have decided."""
    path = folder / f"{'held_out' if held_out else 'open'}.pickle"
    if not path.exists():
        groups = {
            "real": list(_real(folder, held_out)),
            "3D boxes": list(_logs(held_out)),
            "simulated": list(_simulated(held_out)),
        }
        path.write_bytes(pickle.dumps(groups))
    return pickle.loads(path.read_bytes())


def _simulated(held_out):
    """The detector is the labels within 45 m, so that each drive has hits and misses."""
    for seed, vehicle in enumerate(VEHICLES, 200 if held_out else 100):
        scenario = {"duration": 16, "seed": seed, "camera": {"rate": 5}, "traffic": TRAFFIC} | vehicle
        scenario["lidar"] = {"field_of_view": 66} | vehicle.get("lidar", {})
        yield simulated(scenario).seen(within=45)


def _real(folder, held_out):
    for name in ["lyft_street"] if held_out else FOG:
        for faults in ({}, {"fog": {"kind": "fog", "visibility": FOG[name]}}):
            recording = _detected(BAGS / name, Settings(faults=faults), folder / "detections")
            for camera in recording.cameras:
                if held_out == any(part in camera.name for part in HELD_OUT_CAMERAS):
                    yield recording.of(camera)
            if name == "night_highway" and not faults:
                yield recording.without(Role.LIDAR)
            if name == "kitti_city" and not faults:
                yield recording.without(Role.MOTION)


def _detected(path, settings, cache):
    """A bag with the default detector's answers."""
    answers, recording = {}, recorded(path)
    with Bag(path) as bag, closing(Detectors(settings, DetectionCache(cache), Timings(), cores=1)) as detectors:
        selection = choose_inputs(bag.topics, settings.inputs, bag.peek)
        intake, step = Intake(settings, selection.cameras), CameraStep(settings, detectors.identity)
        step.expect(selection.cameras)
        for packet in inject(bag.packets(selection.roles), settings, selection.roles, selection.cameras):
            if shot := step.receive(packet, intake.decode(selection.roles[packet.topic], packet)):
                answers[packet.topic, shot.frame.stamp] = detectors.submit(packet, shot)()
    topics = {camera.image: camera.detections for camera in recording.cameras}
    return recording.changed(
        ImageHealth, lambda now, topic, image: [(now, topic, image), (now, topics[topic], answers[topic, image.stamp])]
    )


def _logs(held_out):
    """Stretches of the KITTI log: YOLOX against PointRCNN, or RRC against PV-RCNN."""
    name, detector, source = ("kitti_stack", "rrc", "pvrcnn") if held_out else ("kitti_log", "yolox", "lidar")
    settings = Settings(inputs={"detections": f"/{detector}/detections", "objects": f"/{source}/objects"})
    labels = read_labels(BAGS / "kitti_log.labels.csv", settings)
    with Bag(BAGS / name) as bag:
        selection = choose_inputs(bag.topics, settings.inputs, bag.peek)
        intake = Intake(settings, selection.cameras)
        events = [
            (packet.time, packet.topic, intake.decode(selection.roles[packet.topic], packet))
            for packet in bag.packets(selection.roles)
        ]
    whole = Recording(events, labels, selection.cameras)
    mounts = [event for event in events if selection.roles[event[1]] is Role.TF_STATIC]
    for start in np.arange(*bag.span, LOG_SECONDS):
        stretch = [event for event in events if start <= event[0] < start + LOG_SECONDS]
        yield replace(whole, events=[(start, *event[1:]) for event in mounts] + stretch)
