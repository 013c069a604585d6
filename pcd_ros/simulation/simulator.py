"""One step of a scenario: from the vehicle's state to the messages that are due. It never looks ahead."""

from __future__ import annotations

import heapq
import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pcd_ros.messages import Packet, header
from pcd_ros.outputs.pack import detections_message
from pcd_ros.sensors.types import Detections, Role
from pcd_ros.settings import Settings
from pcd_ros.settings.faults import WEATHER_KINDS
from pcd_ros.simulation import sensor_messages
from pcd_ros.simulation.faults import Injector
from pcd_ros.simulation.lidar import Lidar
from pcd_ros.simulation.radar import Radar
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.scene import World
from pcd_ros.simulation.situation import Located, Outline, Situation
from pcd_ros.simulation.sources import Source, sources_of
from pcd_ros.simulation.trace import Trace, VehicleState
from pcd_ros.simulation.view import View

EPOCH = 1_700_000_000.0  # the first stamp; an ordinary date, since 0 means "no stamp" in ROS
_SAME_TIME = 1e-6  # s, the resolution of a stamp in a float


@dataclass(frozen=True, order=True)
class _Due:
    """A source's next message."""

    arrives: float  # on the clock of the stamps
    source: int
    number: int


class Simulator:
    """The sensors of a vehicle that someone else moves. The same states always give the same messages."""

    def __init__(
        self,
        scenario: Scenario,
        settings: Settings | None = None,
        roles: Collection[Role] | None = None,
        sketch: bool = False,
        end: float = math.inf,
    ) -> None:
        """Only the messages of these `roles` are made, and they are the same as among all the others.

        `settings` gives the bumper and further faults. A `sketch` has pictures that serve for their statistics alone.
        No measurement begins from the time `end` on.
        """
        settings = settings or Settings()
        self._scenario, self._trace, self._sketch = scenario, Trace(), sketch
        self._world = World(scenario, self._trace)
        self._views = {name: View(scenario, name) for name in scenario.ring}
        self._end = end
        body = scenario.vehicle
        self._outline = Outline(body.front or settings.envelope.bumper_offset, body.rear, body.width)
        self.cameras = tuple(map(scenario.topics_of, scenario.ring))

        every = sources_of(scenario)
        wanted = set(Role if roles is None else roles)
        self.roles = {source.topic: source.role for source in every if source.role in wanted}
        self.topics = {source.topic: source.type_name for source in every if source.role in wanted}
        faults = {name: fault for name, fault in scenario.faults.items() if fault.kind != "invisible"} | settings.faults
        all_roles = {source.topic: source.role for source in every}
        self._injector = Injector(settings.model_copy(update={"faults": faults}), all_roles, self.cameras, EPOCH)
        self._needs_depth = Role.IMAGE in wanted and any(fault.kind in WEATHER_KINDS for fault in faults.values())
        if faults:
            wanted.add(Role.CAMERA_INFO)
        if self._needs_depth:
            wanted |= {Role.LIDAR, Role.TF_STATIC}
        self._sources = [source for source in every if source.role in wanted]
        # Each sensor draws its own noise, so that changing one leaves the others as they were.
        self._randoms = [
            np.random.default_rng([scenario.seed, *(each.role.value + each.name).encode()]) for each in self._sources
        ]
        self._due: list[_Due] = []
        for index in range(len(self._sources)):
            self._schedule(index, 0)

    @property
    def finished(self) -> bool:
        """Whether the last message has been given."""
        return not self._due and not self._injector.holds_packets

    def step(self, state: VehicleState) -> list[Packet]:
        """The packets that have arrived since the last step, in order and with their faults. Begin at time 0."""
        self._trace.add(state)
        if self._needs_depth and len(self._trace.states) == 1:
            self._show_first_sweeps()
        now, packets = EPOCH + state.time + _SAME_TIME, []
        while self._due and self._due[0].arrives <= now:
            due = heapq.heappop(self._due)
            source = self._sources[due.source]
            message = self._message(source, source.time_of(due.number), self._randoms[due.source])
            packet = Packet.of(source.topic, due.arrives, message)
            self._injector.observe(packet)
            packets += self._injector.take(packet)
            self._schedule(due.source, due.number + 1)
        return [packet for packet in packets + self._injector.release(now) if packet.topic in self.roles]

    def truth(self) -> Situation:
        """How things stand at the latest step."""
        return self._world.situation(self._trace.states[-1], self._outline)

    def locate(self, detections: Detections, camera: str = "") -> Located:
        """What the detections are on, in the picture that the camera with this image topic took at their stamp."""
        views = dict(zip((each.name for each in self.cameras), self._views.values(), strict=True))
        time = min(max(round(detections.stamp - EPOCH, 6), 0), self._trace.states[-1].time)
        return views[camera or self.cameras[0].name].locate(self._world.at(time), detections.box)

    def curvature(self, along: np.ndarray) -> np.ndarray:
        """1/m of the road at these places, positive to the left."""
        return np.full(np.shape(along), self._world.road.curvature)

    def _schedule(self, index: int, number: int) -> None:
        source = self._sources[index]
        if source.measures(number, self._end):
            heapq.heappush(self._due, _Due(EPOCH + source.time_of(number) + source.takes, index, number))

    def _show_first_sweeps(self) -> None:
        """Fog on the first picture needs a depth, which a LiDAR that had been running would have given."""
        for source in self._sources:
            if source.role is Role.LIDAR:
                message = self._message(source, -source.takes, np.random.default_rng(0))
                self._injector.observe(Packet.of(source.topic, EPOCH, message))

    def _message(self, source: Source, time: float, random: np.random.Generator) -> Any:
        stamp, world, camera = EPOCH + time, self._world, source.name
        head = header(stamp, sensor_messages.optical_frame(camera))
        match source.role:
            case Role.TF_STATIC:
                return sensor_messages.mounts_tf(stamp, {name: view.lens for name, view in self._views.items()})
            case Role.TF:
                return sensor_messages.odometry_tf(stamp, self._trace.at(time).distance, world.road)
            case Role.MOTION:
                return sensor_messages.twist(stamp, self._trace.at(time).speed, world.road)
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
