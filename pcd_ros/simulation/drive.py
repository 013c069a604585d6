"""A scenario as a stream of sensor messages with labels, and as a bag."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count, groupby, takewhile
from pathlib import Path

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet
from pcd_ros.progress import with_progress
from pcd_ros.recordings.bag_writer import BagWriter
from pcd_ros.recordings.labels import Labels, write_labels
from pcd_ros.recordings.results import staged
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Settings
from pcd_ros.settings.file import flatten, write_parameters
from pcd_ros.simulation.optics import Optics
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.scene import World
from pcd_ros.simulation.simulator import EPOCH as EPOCH
from pcd_ros.simulation.simulator import Simulator
from pcd_ros.simulation.sources import MOTION_RATE, sources_of
from pcd_ros.simulation.truth import label


class Drive:
    """The messages of a vehicle that keeps to the scenario's speeds. The same scenario always gives the same ones."""

    def __init__(self, scenario: Scenario, images: bool = True) -> None:
        """Without `images` nothing is rendered, and all else stays as it is."""
        self._scenario, self._world = scenario, World(scenario)
        self._optics = {name: Optics(spec, scenario.vehicle) for name, spec in scenario.ring.items()}
        self._wanted = set(Role) if images else set(Role) - {Role.IMAGE}
        self.duration = self._world.route.end
        self._sources = sources_of(scenario)
        self.cameras = tuple(map(scenario.topics_of, scenario.ring))
        self.roles = {each.topic: each.role for each in self._sources if each.role in self._wanted}
        self.topics = {each.topic: each.type_name for each in self._sources if each.role in self._wanted}

    def packets(self) -> Iterator[Packet]:
        """Every message in time order, with the scenario's faults."""
        simulator, trace = Simulator(self._scenario, roles=self._wanted, end=self.duration), self._world.route.trace
        # With a step wherever the acceleration changes, the states between the steps are exact.
        times = heapq.merge((step / MOTION_RATE for step in count()), (state.time for state in trace.states))
        steps = takewhile(lambda _: not simulator.finished, groupby(times))
        return chain.from_iterable(simulator.step(trace.at(time)) for time, _ in steps)

    def frame_labels(self, time: float, camera: str = "") -> Labels:
        """The labels of a picture taken `time` seconds into the drive, by default with the first camera."""
        name = camera or next(iter(self._optics))
        labels = label(self._world.at(time), self._optics[name], EPOCH + time)
        return replace(labels, camera=np.array(self._scenario.topics_of(name).image)) if name else labels

    def labels(self) -> Labels:
        """The labels of every picture, in time order."""
        cameras = [source for source in self._sources if source.role is Role.IMAGE]
        shots = sorted((time, camera.name) for camera in cameras for time in camera.times(self.duration))
        return Labels.join([self.frame_labels(*shot) for shot in shots])


def write_bag(scenario: Scenario, path: Path | str, progress: bool = False, labels: bool = True) -> list[Path]:
    """Write and name the bag, PATH.labels.csv and, if it needs any, PATH.settings.yaml. Nothing is replaced."""
    path, drive = Path(path), Drive(scenario)
    labels_name, settings_name = f"{path.name}.labels.csv", f"{path.name}.settings.yaml"
    paths = [path, path.parent / labels_name, path.parent / settings_name]
    if taken := next(filter(Path.exists, paths), None):
        raise InputError(f"{taken} exists already; remove it, or choose another name for the bag")
    with staged(path.parent) as folder:
        with BagWriter(folder / path.name) as bag:
            for packet in with_progress(drive.packets(), drive.duration, "Simulating" if progress else ""):
                bag.write(packet)
        if labels:
            write_labels(folder / labels_name, drive.labels())
        if timed := scenario.settings(Settings()).model_dump(mode="json", exclude_defaults=True):
            write_parameters(folder / settings_name, dict(flatten(timed)))
    return list(filter(Path.exists, paths))
