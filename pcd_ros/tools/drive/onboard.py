"""What runs on the simulated vehicle: the whole chain, or the detector alone under a limit from elsewhere."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple, Protocol

from pcd_ros.envelope.types import Envelope
from pcd_ros.errors import InputError
from pcd_ros.messages import Packet
from pcd_ros.pipeline import Event, Pipeline
from pcd_ros.sensors.topics import Selection, choose_inputs
from pcd_ros.sensors.types import Detections, Objects, Role
from pcd_ros.settings import Settings
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.simulator import EPOCH, Simulator
from pcd_ros.simulation.trace import VehicleState
from pcd_ros.steps import CameraStep
from pcd_ros.timing import Timings
from pcd_ros.tools.replay.detection_cache import DetectionCache
from pcd_ros.tools.replay.detectors import Detectors

JUST_AFTER = 1e-4  # s, so that the envelope of a step's own time is included
PREVIEW = 0.2  # s in which the usual sensors have each sent a message


class Reading(NamedTuple):
    """What the driver is told in one step."""

    frames: list[tuple[str, Detections | Objects]]  # each with its camera, or its 3D detector's topic
    max_speed: float
    reason: str = ""
    assured_range: float = math.nan


class Onboard(Protocol):
    """The sensors and the software of a vehicle."""

    simulator: Simulator

    def step(self, state: VehicleState) -> Reading:
        """Take in all that has arrived by the time of this state."""


class Chain:
    """Every sensor and every stage. The lists of listeners are for whoever records them."""

    def __init__(
        self, scenario: Scenario, settings: Settings, detectors: Detectors | None = None, timings: Timings | None = None
    ) -> None:
        sketch = scenario.under_test is not None
        self.selection = _inputs(scenario, settings)
        self.simulator = Simulator(scenario, settings, set(self.selection.roles.values()), sketch)
        self.pipeline = Pipeline(settings, self.selection, EPOCH, detectors, timings)
        self.packet_listeners: list[Callable[[Packet], None]] = []
        self.event_listeners: list[Callable[[Event], None]] = []
        cameras = {camera.detections: name for name, camera in self.pipeline.cameras.items()}
        self._driven_on = {topic: topic for topic in self.selection.detectors_3d} or cameras

    def step(self, state: VehicleState) -> Reading:
        reading = Reading([], 0.0, "no envelope", 0.0)
        for event in self._events(state):
            if isinstance(event.data, Detections | Objects) and event.topic in self._driven_on:
                reading.frames.append((self._driven_on[event.topic], event.data))
            elif isinstance(event.data, Envelope):
                reading = Reading(reading.frames, event.data.max_speed, event.data.reason, event.data.assured_range)
            self._tell(event)
        return reading

    def finish(self) -> None:
        """Score what still waits."""
        for event in self.pipeline.finish():
            self._tell(event)

    def _events(self, state: VehicleState) -> Iterator[Event]:
        for packet in self.simulator.step(state):
            if packet.topic in self.selection.roles:
                for listener in self.packet_listeners:
                    listener(packet)
                yield from self.pipeline.feed(packet)
        yield from self.pipeline.advance(EPOCH + state.time + JUST_AFTER)

    def _tell(self, event: Event) -> None:
        for listener in self.event_listeners:
            listener(event)


class DetectorAlone:
    """No range sensor is simulated and nothing is scored, which is many times as fast."""

    def __init__(
        self,
        scenario: Scenario,
        settings: Settings,
        detectors: Detectors | None = None,
        limit: Callable[[Simulator], float] = lambda simulator: math.inf,
    ) -> None:
        self._needs_messages = bool(detectors or scenario.faults or settings.faults)
        roles: Collection[Role] = CameraStep.ROLES if detectors else (Role.CAMERA_INFO, Role.DETECTIONS)
        self._is_3d = scenario.detector_3d is not None
        roles = (Role.DETECTIONS_3D,) if self._is_3d else roles
        self.simulator = Simulator(scenario, settings, roles if self._needs_messages else ())
        selection = Selection(self.simulator.roles, cameras=self.simulator.cameras)
        self._pipeline = Pipeline(with_profile(settings, ""), selection, EPOCH, detectors)
        self._cameras = {topic: each.name for each in selection.cameras for topic in (each.image, each.detections)}
        self._limit = limit

    def step(self, state: VehicleState) -> Reading:
        packets = self.simulator.step(state)
        frames: list[tuple[str, Detections | Objects]] = []
        if not self._needs_messages:
            frames += self.simulator.answers_3d() if self._is_3d else self.simulator.answers()
        for item in map(self._pipeline.decode, packets):
            if isinstance(found := item.answer() if item.answer else item.data, Detections | Objects):
                frames.append((self._cameras.get(item.topic, item.topic), found))
        return Reading(frames, self._limit(self.simulator))


@contextmanager
def detectors_for(
    scenario: Scenario, settings: Settings, cache: Path, timings: Timings, cores: int = 0
) -> Iterator[Detectors | None]:
    """The model, unless the detector is scripted. The next frame depends on this one, so all `cores` work on each."""
    if scenario.under_test:
        yield None
        return
    threads = settings.detector.threads or cores or len(os.sched_getaffinity(0))
    settings = settings.model_copy(update={"detector": settings.detector.model_copy(update={"threads": threads})})
    with closing(DetectionCache(cache)) as stored, closing(Detectors(settings, stored, timings, threads)) as detectors:
        yield detectors


def with_profile(settings: Settings, path: Path | str) -> Settings:
    """The same settings with another profile to start from; an empty path is none."""
    return settings.model_copy(update={"envelope": settings.envelope.model_copy(update={"profile": str(path)})})


def _inputs(scenario: Scenario, settings: Settings) -> Selection:
    """The topics that a replay of the drive would choose."""
    preview = Simulator(scenario.model_copy(update={"faults": {}}), sketch=True)
    packets = [each for time in (0.0, PREVIEW) for each in preview.step(VehicleState(time, 0.0, 0.0))]
    first = {each.topic: each.message for each in reversed(packets)}
    selection = choose_inputs(preview.topics, settings.inputs, first.get)
    if selection.problems:
        raise InputError("; ".join(selection.problems.values()))
    return selection
