"""A scenario as a stream of sensor messages with labels, and as a bag."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet, header
from pcd_ros.outputs.pack import detections_message
from pcd_ros.progress import with_progress
from pcd_ros.recordings.bag_writer import BagWriter
from pcd_ros.recordings.labels import Labels, write_labels
from pcd_ros.recordings.results import staged
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Settings
from pcd_ros.settings.file import flatten, write_parameters
from pcd_ros.simulation import sensor_messages
from pcd_ros.simulation.faults import inject
from pcd_ros.simulation.lidar import Lidar
from pcd_ros.simulation.radar import Radar
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.scene import World
from pcd_ros.simulation.truth import label
from pcd_ros.simulation.view import View

EPOCH = 1_700_000_000.0  # the first stamp; an ordinary date, since 0 means "no stamp" in ROS
_MOTION_RATE = 20.0  # Hz
_PHASES = {Role.LIDAR: 0.03, Role.RADAR: 0.06}  # s after the camera: real sensors do not fire together
_TOPICS = {
    Role.TF_STATIC: "/tf_static",
    Role.TF: "/tf",
    Role.MOTION: "/vehicle/twist",
    Role.OBJECTS: "/truth/objects",
    Role.LIDAR: "/lidar/points",
    Role.RADAR: "/radar/scan",
}
_OF_A_CAMERA = (Role.CAMERA_INFO, Role.IMAGE, Role.DETECTIONS)
_ORDER = (Role.TF_STATIC, Role.TF, Role.MOTION, *_OF_A_CAMERA, Role.OBJECTS, Role.LIDAR, Role.RADAR)  # at equal times


class Drive:
    """The messages of one scenario. The same scenario always gives the same ones."""

    def __init__(self, scenario: Scenario, images: bool = True) -> None:
        """Without `images` nothing is rendered, and all else stays as it is."""
        self._scenario = scenario
        self._world = World(scenario)
        self._views = {name: View(scenario, name) for name in scenario.ring}
        self.cameras = tuple(map(scenario.topics_of, scenario.ring))
        absent = {Role.IMAGE: not images, Role.LIDAR: not scenario.lidar.rate, Role.RADAR: not scenario.radar.rate}
        self._sources = {
            topic: (role, name)
            for role in _ORDER
            for name in (scenario.ring if role in _OF_A_CAMERA else [""])
            if (topic := _TOPICS.get(role) or getattr(scenario.topics_of(name), role.value)) and not absent.get(role)
        }
        self.roles = {topic: role for topic, (role, _) in self._sources.items()}

    @cached_property
    def topics(self) -> dict[str, str]:
        """The type of each topic."""
        return {topic: next(self._stream(topic, *source)).type_name for topic, source in self._sources.items()}

    def packets(self) -> Iterator[Packet]:
        """Every message in time order, with the scenario's faults."""
        streams = [self._stream(topic, *source) for topic, source in self._sources.items()]
        merged = heapq.merge(*streams, key=lambda packet: packet.time)
        faults = {name: fault for name, fault in self._scenario.faults.items() if fault.kind != "invisible"}
        return inject(merged, Settings(faults=faults), self.roles, self.cameras)

    def frame_labels(self, time: float, camera: str = "") -> Labels:
        """The labels of a picture taken `time` seconds into the drive, by default with the first camera."""
        name = camera or next(iter(self._views))
        labels = label(self._world.at(time), self._views[name].lens, self._world.road, EPOCH + time)
        return replace(labels, camera=np.array(self._scenario.topics_of(name).image)) if name else labels

    def labels(self) -> Labels:
        """The labels of every picture, in time order."""
        shots = sorted((time, name) for name in self._views for time in self._times(Role.IMAGE, name))
        return Labels.join([self.frame_labels(*shot) for shot in shots])

    def _times(self, role: Role, camera: str) -> Iterator[float]:
        """When a source measures, in seconds into the drive."""
        if role is Role.TF_STATIC:
            return iter([0.0])
        scenario = self._scenario
        spec = scenario.ring.get(camera) or next(iter(scenario.ring.values()))
        rates = {Role.LIDAR: scenario.lidar.rate, Role.RADAR: scenario.radar.rate}
        rate = _MOTION_RATE if role in (Role.TF, Role.MOTION) else rates.get(role, spec.rate)
        phase = spec.phase if role in _OF_A_CAMERA else _PHASES.get(role, 0.0)
        return (phase + index / rate for index in range(math.ceil(round((scenario.duration - phase) * rate, 6))))

    def _stream(self, topic: str, role: Role, camera: str) -> Iterator[Packet]:
        # Each sensor draws its own noise, so that changing one leaves the others as they were.
        random = np.random.default_rng([self._scenario.seed, *(role.value + camera).encode()])
        takes = self._scenario.lidar.sweep_time if role is Role.LIDAR else 0.0
        for time in self._times(role, camera):
            yield Packet.of(topic, EPOCH + time + takes, self._message(role, camera, time, random))

    def _message(self, role: Role, camera: str, time: float, random: np.random.Generator) -> Any:
        stamp, world = EPOCH + time, self._world
        head = header(stamp, sensor_messages.optical_frame(camera))
        match role:
            case Role.TF_STATIC:
                return sensor_messages.mounts_tf(stamp, {name: view.lens for name, view in self._views.items()})
            case Role.TF:
                return sensor_messages.odometry_tf(stamp, world.route.distance(time), world.road)
            case Role.MOTION:
                return sensor_messages.twist(stamp, world.route.speed(time), world.road)
            case Role.CAMERA_INFO:
                return sensor_messages.camera_info(head, self._views[camera].lens)
            case Role.IMAGE:
                bgr = self._views[camera].picture(world.at(time), random)
                return sensor_messages.image(head, bgr, self._scenario.ring[camera].encoding == "jpeg")
            case Role.DETECTIONS:
                return detections_message(self._views[camera].detections(world.at(time), stamp), head)
            case Role.LIDAR:
                return self._cloud(time, random)
            case Role.RADAR:
                return sensor_messages.radar_scan(stamp, self._radar.scan(world.at(time), random))
            case _:
                return sensor_messages.truth(stamp, world.at(time))

    def _cloud(self, start: float, random: np.random.Generator) -> Any:
        spec, points = self._scenario.lidar, self._lidar.sweep(self._world, start, random)
        late = spec.sweep_time if spec.stamp == "end" else 0.0
        points[:, 4] -= late
        return sensor_messages.cloud(EPOCH + start + late, points if spec.point_times else points[:, :4])

    @cached_property
    def _lidar(self) -> Lidar:
        return Lidar(self._scenario)

    @cached_property
    def _radar(self) -> Radar:
        return Radar(self._scenario)


def write_bag(scenario: Scenario, path: Path | str, progress: bool = False, labels: bool = True) -> list[Path]:
    """Write and name the bag, PATH.labels.csv and, if it needs any, PATH.settings.yaml. Nothing is replaced."""
    path, drive = Path(path), Drive(scenario)
    labels_name, settings_name = f"{path.name}.labels.csv", f"{path.name}.settings.yaml"
    paths = [path, path.parent / labels_name, path.parent / settings_name]
    if taken := next(filter(Path.exists, paths), None):
        raise InputError(f"{taken} exists already; remove it, or choose another name for the bag")
    with staged(path.parent) as folder:
        with BagWriter(folder / path.name) as bag:
            for packet in with_progress(drive.packets(), scenario.duration, "Simulating" if progress else ""):
                bag.write(packet)
        if labels:
            write_labels(folder / labels_name, drive.labels())
        if timed := scenario.settings(Settings()).model_dump(mode="json", exclude_defaults=True):
            write_parameters(folder / settings_name, dict(flatten(timed)))
    return list(filter(Path.exists, paths))
