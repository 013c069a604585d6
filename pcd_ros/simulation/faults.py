"""Scheduled faults on any stream of packets, simulated or recorded."""

from __future__ import annotations

import heapq
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, replace
from itertools import chain, zip_longest
from typing import Any

from rosbags.serde import SerdeError

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet, build, seconds_of, time_of
from pcd_ros.sensors.types import CameraTopics, Role
from pcd_ros.settings import Settings
from pcd_ros.settings.faults import DETECTION_KINDS, IMAGE_KINDS, WEATHER_KINDS, Fault, camera_named
from pcd_ros.simulation.detection_faults import with_detection_faults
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
    targets = [(fault, _topics_of(name, fault, roles, cameras)) for name, fault in settings.faults.items()]
    return _inject(iter(packets), settings, roles, cameras, targets) if targets else iter(packets)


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


def _inject(
    packets: Iterator[Packet],
    settings: Settings,
    roles: Mapping[str, Role],
    cameras: Sequence[CameraTopics],
    targets: list[tuple[Fault, set[str]]],
) -> Iterator[Packet]:
    first = next(packets, None)
    if first is None:
        return
    packets = chain([first], packets)
    if of_images := [(fault, topics) for fault, topics in targets if fault.kind in IMAGE_KINDS]:
        needs_depth = any(fault.kind in WEATHER_KINDS for fault, _ in of_images)
        depth = LidarDepth(settings, roles if needs_depth else {})
        spoilers = {
            camera.image: ImageFaults(settings, camera, faults, depth)
            for camera in cameras
            if (faults := [fault for fault, topics in of_images if camera.image in topics])
        }
        packets = _with_image_faults(packets, spoilers, depth, first.time)
    if of_detections := [(fault, topics) for fault, topics in targets if fault.kind in DETECTION_KINDS]:
        timed = ((round(packet.time - first.time, _DIGITS), packet) for packet in packets)
        packets = with_detection_faults(timed, of_detections, settings, cameras)
    late: list[tuple[float, int, Packet]] = []
    for order, packet in enumerate(packets):
        while late and late[0][0] <= packet.time:
            yield heapq.heappop(late)[2]
        elapsed = round(packet.time - first.time, _DIGITS)
        active = [fault for fault, topics in targets if packet.topic in topics and fault.active(elapsed)]
        if any(fault.kind == "silent" for fault in active):
            continue
        if jump := sum(fault.seconds for fault in active if fault.kind == "clock_jump"):
            packet = _restamped(packet, jump)
        if delay := sum(fault.seconds for fault in active if fault.kind == "delay"):
            heapq.heappush(late, (packet.time + delay, order, replace(packet, time=packet.time + delay)))
        else:
            yield packet
    yield from (packet for _, _, packet in sorted(late))


def _with_image_faults(
    packets: Iterator[Packet], spoilers: Mapping[str, ImageFaults], depth: LidarDepth, origin: float
) -> Iterator[Packet]:
    def spoilt(packet: Packet) -> Packet:
        spoiler = spoilers.get(packet.topic)
        return spoiler.apply(packet, round(packet.time - origin, _DIGITS)) if spoiler else packet

    waiting: deque[Packet] = deque()
    for packet in packets:
        while waiting and waiting[0].time < packet.time - _LOOK_AHEAD:
            yield spoilt(waiting.popleft())
        depth.observe(packet)
        for spoiler in spoilers.values():
            spoiler.observe(packet)
        waiting.append(packet)
    yield from map(spoilt, waiting)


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
