"""Scheduled faults on any stream of packets, simulated or recorded."""

from __future__ import annotations

import heapq
import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, replace
from itertools import count, zip_longest
from typing import Any

from rosbags.serde import SerdeError

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet, build, seconds_of, time_of
from pcd_ros.sensors.types import CameraTopics, Role
from pcd_ros.settings import Settings
from pcd_ros.settings.faults import DETECTION_KINDS, IMAGE_KINDS, WEATHER_KINDS, Fault, camera_named
from pcd_ros.simulation.detection_faults import DetectionFaults
from pcd_ros.simulation.image_faults import ImageFaults
from pcd_ros.simulation.lidar_depth import LidarDepth

_SENSOR_OF_KIND = dict.fromkeys(IMAGE_KINDS, Role.IMAGE.value) | dict.fromkeys(DETECTION_KINDS, Role.DETECTIONS.value)
_LOOK_AHEAD = 1.0  # s; the sweep, calibration and tf that the first picture needs may be recorded after it
_DIGITS = 6  # of elapsed seconds; beyond them a difference of two dates is rounding error


def inject(
    packets: Iterable[Packet], settings: Settings, roles: Mapping[str, Role], cameras: Sequence[CameraTopics] = ()
) -> Iterator[Packet]:
    """The packets with `settings.faults`, whose times count from the first packet. `roles` is by topic.

    Without `cameras`, images and CameraInfos belong together in the order of `roles`.
    """
    by_role = ([topic for topic in roles if roles[topic] is role] for role in (Role.IMAGE, Role.CAMERA_INFO))
    cameras = cameras or [CameraTopics(*topics) for topics in zip_longest(*by_role, fillvalue="")]
    injector = Injector(settings, roles, cameras)
    return _injected(packets, injector) if settings.faults else iter(packets)


def _injected(packets: Iterable[Packet], injector: Injector) -> Iterator[Packet]:
    look_ahead = _LOOK_AHEAD if injector.spoils_pictures else 0.0
    waiting: deque[Packet] = deque()
    for packet in packets:
        while waiting and waiting[0].time <= packet.time - look_ahead:
            yield from injector.take(waiting.popleft())
        injector.observe(packet)
        waiting.append(packet)
    for packet in waiting:
        yield from injector.take(packet)
    yield from injector.release(math.inf)


class Injector:
    """Applies `settings.faults` to one packet after another. Their times count from `origin`, or the first packet."""

    def __init__(
        self,
        settings: Settings,
        roles: Mapping[str, Role],
        cameras: Sequence[CameraTopics],
        origin: float | None = None,
    ) -> None:
        self._targets = [(fault, _topics_of(name, fault, roles, cameras)) for name, fault in settings.faults.items()]
        of_images = [(fault, topics) for fault, topics in self._targets if fault.kind in IMAGE_KINDS]
        needs_depth = any(fault.kind in WEATHER_KINDS for fault, _ in of_images)
        self._depth = LidarDepth(settings, roles if needs_depth else {})
        self._spoilers = {
            camera.image: ImageFaults(settings, camera, faults, self._depth)
            for camera in cameras
            if (faults := [fault for fault, topics in of_images if camera.image in topics])
        }
        of_detections = [(fault, topics) for fault, topics in self._targets if fault.kind in DETECTION_KINDS]
        self._detections = DetectionFaults(of_detections, settings, cameras) if of_detections else None
        self._late: list[tuple[float, int, Packet]] = []
        self._order = count()
        self._origin = origin

    @property
    def spoils_pictures(self) -> bool:
        """Whether it needs to `observe` the packets around a picture."""
        return bool(self._spoilers)

    @property
    def holds_packets(self) -> bool:
        """Whether delayed packets are still to come."""
        return bool(self._late)

    def observe(self, packet: Packet) -> None:
        """Learn the calibration and the depth that faults of pictures need, at the latest before `take`."""
        self._depth.observe(packet)
        for spoiler in self._spoilers.values():
            spoiler.observe(packet)

    def take(self, packet: Packet) -> list[Packet]:
        """What arrives by this packet's time: delayed ones, and itself unless it is lost or delayed."""
        self._origin = packet.time if self._origin is None else self._origin
        elapsed, arrived = round(packet.time - self._origin, _DIGITS), self.release(packet.time)
        if spoiler := self._spoilers.get(packet.topic):
            packet = spoiler.apply(packet, elapsed)
        sent = self._detections.apply(packet, elapsed) if self._detections else packet
        active = [fault for fault, topics in self._targets if packet.topic in topics and fault.active(elapsed)]
        if sent is None or any(fault.kind == "silent" for fault in active):
            return arrived
        if jump := sum(fault.seconds for fault in active if fault.kind == "clock_jump"):
            sent = _restamped(sent, jump)
        if delay := sum(fault.seconds for fault in active if fault.kind == "delay"):
            heapq.heappush(self._late, (sent.time + delay, next(self._order), replace(sent, time=sent.time + delay)))
            return arrived
        return [*arrived, sent]

    def release(self, time: float) -> list[Packet]:
        """The delayed packets that arrive by this time."""
        arrived = []
        while self._late and self._late[0][0] <= time:
            arrived.append(heapq.heappop(self._late)[2])
        return arrived


def _topics_of(name: str, fault: Fault, roles: Mapping[str, Role], cameras: Sequence[CameraTopics]) -> set[str]:
    """The topics that a fault acts on. It must find some, or a test would pass without having been run."""
    if fault.kind == "invisible":
        raise InputError(
            f"the fault {name} takes road users out of the picture, which only a scenario's own faults can"
        )
    sensor = _SENSOR_OF_KIND.get(fault.kind, fault.sensor)
    if not sensor:
        return {topic for topic, role in roles.items() if role is not Role.TF_STATIC}
    if fault.camera:
        chosen = camera_named(fault.camera, [camera.name for camera in cameras], f"the fault {name}")
        own = next(astuple(camera) for camera in cameras if camera.name == chosen)
        roles = {topic: role for topic, role in roles.items() if topic in own}
    # A driver stamps and sends its CameraInfo with each image.
    named = (sensor, Role.CAMERA_INFO.value) if sensor == Role.IMAGE.value else (sensor,)
    if not any(sensor in (topic, role.value) for topic, role in roles.items()):
        known = ", ".join(sorted({role.value for role in roles.values()}))
        raise InputError(f"the fault {name} acts on {sensor}, which is not among the inputs ({known})")
    return {topic for topic, role in roles.items() if topic == sensor or role.value in named}


def _restamped(packet: Packet, jump: float) -> Packet:
    def shifted(message: Any) -> Any:
        if hasattr(message, "transforms"):
            return replace(message, transforms=[shifted(each) for each in message.transforms])
        if not hasattr(message, "header") or not (stamp := seconds_of(message.header.stamp)):
            return message
        if not 0 < stamp + jump < 2**31:
            raise InputError(f"a clock_jump of {jump:g} s takes the stamp {stamp:.1f} out of what ROS can hold")
        moved = build("builtin_interfaces/msg/Time", **time_of(stamp + jump))
        return replace(message, header=replace(message.header, stamp=moved))

    try:
        return Packet.of(packet.topic, packet.time, shifted(packet.message))
    except SerdeError:
        return packet  # the stages count and name damaged messages
