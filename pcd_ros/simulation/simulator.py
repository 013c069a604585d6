"""One step of a scenario: from the vehicle's state to the messages that are due. It never looks ahead."""

from __future__ import annotations

import heapq
import math
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pcd_ros.messages import Packet, header
from pcd_ros.outputs.pack import detections_message
from pcd_ros.sensors.types import Detections, Objects, Role
from pcd_ros.settings import Rule, Settings
from pcd_ros.settings.faults import WEATHER_KINDS
from pcd_ros.simulation import sensor_messages
from pcd_ros.simulation.backdrop import RoadMap
from pcd_ros.simulation.eyesight import Eyesight
from pcd_ros.simulation.faults import Injector
from pcd_ros.simulation.lidar import Lidar
from pcd_ros.simulation.radar import Radar
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.scene import Scene, World
from pcd_ros.simulation.scripted_3d import Scripted3dDetector, objects_message
from pcd_ros.simulation.situation import Outline, Situation
from pcd_ros.simulation.sources import RAW_IMAGE, Source, sources_of
from pcd_ros.simulation.trace import Trace, VehicleState
from pcd_ros.simulation.true_range import TrueRange, with_usual_kinds
from pcd_ros.simulation.unsent import Unsent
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
        epoch: float = EPOCH,
    ) -> None:
        """Only the messages of these `roles` are made, and they are the same as among all the others.

        `settings` gives the bumper and further faults. A `sketch` is for a chain in the same process with the scripted
        detector: its pictures serve for their statistics alone, and nothing is compressed or serialised.
        No measurement begins from the time `end` on. `epoch` is the stamp of time 0.
        """
        self._epoch = epoch
        settings = settings or Settings()
        self._scenario, self._trace = scenario, Trace()
        self._world = World(scenario, self._trace)
        self._views = {name: View(scenario, name, self._world.roster, sketch) for name in scenario.ring}
        self._detectors = {name: view.detector() for name, view in self._views.items()}
        self._end, self._packet_of = end, Unsent.of if sketch else Packet.of
        body = scenario.vehicle
        self._outline = Outline(body.front or settings.envelope.bumper_offset, body.rear, body.width)
        self.cameras = tuple(map(scenario.topics_of, scenario.ring))
        self.classes = sorted(set(self._world.roster.class_name.tolist()) - {""})  # of the drive's road users
        self.lenses = {each.name: view.optics for each, view in zip(self.cameras, self._views.values(), strict=True)}

        every = sources_of(scenario, raw_images=sketch)
        wanted = set(Role if roles is None else roles)
        self.roles = {source.topic: source.role for source in every if source.role in wanted}
        self.topics = {source.topic: source.type_name for source in every if source.role in wanted}
        faults = {name: fault for name, fault in scenario.faults.items() if fault.kind != "invisible"} | settings.faults
        all_roles = {source.topic: source.role for source in every}
        self._injector = Injector(settings.model_copy(update={"faults": faults}), all_roles, self.cameras, self._epoch)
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
        self._answering = [(each, self._views[each.name].detector()) for each in every if each.role is Role.IMAGE]
        self._answering_3d = [(each, self._new_3d_detector()) for each in every if each.role is Role.DETECTIONS_3D]
        self._answered: Counter[str] = Counter()  # frames, by topic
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
        now, packets = self._epoch + state.time + _SAME_TIME, []
        while self._due and self._due[0].arrives <= now:
            due = heapq.heappop(self._due)
            source = self._sources[due.source]
            message = self._message(source, source.time_of(due.number), self._randoms[due.source])
            packet = self._packet_of(source.topic, due.arrives, message)
            self._injector.observe(packet)
            packets += self._injector.take(packet)
            self._schedule(due.source, due.number + 1)
        return [packet for packet in packets + self._injector.release(now) if packet.topic in self.roles]

    def truth(self) -> Situation:
        """How things stand at the latest step."""
        return self._world.situation(self._trace.states[-1], self._outline)

    def answers(self) -> list[tuple[str, Detections]]:
        """The scripted detector's frames since the last call, each with its camera's image topic.

        They are what its messages hold before any fault of messages, and cost much less.
        """
        frames = [(each.topic, by.detect(*shot)) for each, by in self._answering for shot in self._unanswered(each)]
        return sorted(frames, key=lambda frame: frame[1].stamp)

    def answers_3d(self) -> list[tuple[str, Objects]]:
        """Likewise the scripted 3D detector's, each with its topic."""
        return [(each.topic, by.detect(*shot)) for each, by in self._answering_3d for shot in self._unanswered(each)]

    def true_pcd(self, class_name: str, rule: Rule, in_path: bool = False, camera: str = "") -> float:
        """m, of the scripted detector at the latest step: over the drive's road users of this class in their lanes.

        `in_path` gives that of the worst kind and size of them, straight ahead. `camera` is an image topic or the
        3D detector's. If it is left out, it is the 3D detector's or else the first camera's.
        """
        state = self._trace.states[-1]
        if self._scenario.detector_3d and camera not in self.lenses:
            true_range = self._true_range_3d
        else:
            true_range = list(self._views.values())[list(self.lenses).index(camera) if camera else 0].true_range
        return true_range.pcd(class_name, rule, self._world.scheduled(state), state.speed, in_path)

    def road_at(self, distance: float) -> RoadMap:
        """The map that a vehicle has which is so far along the road."""
        return RoadMap(self._world.road, distance)

    def _unanswered(self, source: Source) -> Iterator[tuple[Scene, float]]:
        """The scene and the stamp of each of its frames up to the latest step."""
        while (time := source.time_of(self._answered[source.topic])) <= self._trace.states[-1].time + _SAME_TIME:
            self._answered[source.topic] += 1
            yield self._world.at(time), self._epoch + time

    def _new_3d_detector(self) -> Scripted3dDetector:
        return Scripted3dDetector(self._scenario, Eyesight(self._scenario, None, self._world.roster))

    def _schedule(self, index: int, number: int) -> None:
        source = self._sources[index]
        if source.measures(number, self._end):
            heapq.heappush(self._due, _Due(self._epoch + source.time_of(number) + source.takes, index, number))

    def _show_first_sweeps(self) -> None:
        """Fog on the first picture needs a depth, which a LiDAR that had been running would have given."""
        for source in self._sources:
            if source.role is Role.LIDAR:
                message = self._message(source, -source.takes, np.random.default_rng(0))
                self._injector.observe(Packet.of(source.topic, self._epoch, message))

    def _message(self, source: Source, time: float, random: np.random.Generator) -> Any:
        scenario, world, name = self._scenario, self._world, source.name
        stamp, state = self._epoch + time, self._trace.at(time)
        match source.role:
            case Role.TF_STATIC:
                return sensor_messages.mounts_tf(stamp, scenario)
            case Role.TF:
                return sensor_messages.odometry_tf(stamp, scenario.vehicle.frame, state.distance, world.road)
            case Role.MOTION:
                yaw_rate = state.speed * float(world.road.curvature(state.distance))
                return sensor_messages.twist(header(stamp, scenario.vehicle.frame), state.speed, yaw_rate)
            case Role.OBJECTS:
                return sensor_messages.truth(stamp, world.at(time), scenario.vehicle)
            case Role.DETECTIONS_3D:
                return objects_message(self._detector_3d.detect(world.at(time), stamp))
            case Role.LIDAR:
                return self._cloud(name, time, random)
            case Role.RADAR:
                returns = self._radar.scan(world.at(time), random)
                return sensor_messages.radar_scan(header(stamp, scenario.radar_frame), returns)
        head, view, spec = header(stamp, scenario.camera_frame(name)), self._views[name], scenario.ring[name]
        if source.role is Role.CAMERA_INFO:
            return sensor_messages.camera_info(head, view.optics, spec)
        if source.role is Role.DETECTIONS:
            return detections_message(self._detectors[name].detect(world.at(time), stamp), head)
        return sensor_messages.image(head, view.picture(world.at(time), random), source.type_name != RAW_IMAGE)

    def _cloud(self, name: str, start: float, random: np.random.Generator) -> Any:
        lidar = self._lidars[name]
        points, late = (
            lidar.sweep(self._world, start, random),
            lidar.spec.sweep_time if lidar.spec.stamp == "end" else 0.0,
        )
        points[:, 4:] -= late
        return sensor_messages.cloud(header(self._epoch + start + late, self._scenario.lidar_frame(name)), points)

    @cached_property
    def _detector_3d(self) -> Scripted3dDetector:
        return self._new_3d_detector()

    @cached_property
    def _true_range_3d(self) -> TrueRange:
        roster = with_usual_kinds(self._world.roster)
        return TrueRange(Eyesight(self._scenario, None, roster), self._detector_3d.in_view, roster)

    @cached_property
    def _lidars(self) -> dict[str, Lidar]:
        return {name: Lidar(self._scenario, name) for name in self._scenario.all_lidars}

    @cached_property
    def _radar(self) -> Radar:
        return Radar(self._scenario)
