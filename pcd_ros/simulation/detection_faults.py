"""Faults of a detector, applied to the detections of any recording."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet
from pcd_ros.outputs.pack import detections_message
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.types import CameraTopics, Detections, Role
from pcd_ros.settings import Settings
from pcd_ros.settings.faults import Fault

# A broken network still puts its boxes where its training had them: around the horizon, in every size.
_HEIGHTS = np.geomspace(0.02, 0.3)  # shares of the picture's height
_ASPECTS = np.geomspace(0.3, 2.0)
_FLOOD_CONFIDENCE = 0.9


class DetectionFaults:
    """Spoils the detections of all cameras, under faults that are each given with their topics."""

    def __init__(
        self, targets: Sequence[tuple[Fault, set[str]]], settings: Settings, cameras: Sequence[CameraTopics]
    ) -> None:
        self._targets, self._classes = targets, list(settings.classes)
        self._intake, self._random = Intake(settings, cameras), np.random.default_rng(0)
        self._detections_of = {camera.camera_info: camera.detections for camera in cameras}
        self._lenses: dict[str, Camera] = {}  # by the topic of the detections

    def apply(self, packet: Packet, elapsed: float) -> Packet | None:
        """Any packet as it is sent, or None if it is not."""
        topic = packet.topic
        if topic in self._detections_of and isinstance(lens := self._intake.decode(Role.CAMERA_INFO, packet), Camera):
            self._lenses[self._detections_of[topic]] = lens
        active = {fault.kind: fault for fault, topics in self._targets if topic in topics and fault.active(elapsed)}
        if not active or self._intake.decode(Role.DETECTIONS, packet) is None:
            return packet
        if not packet.type_name.endswith("/Detection2DArray"):
            raise InputError(f"cannot inject {min(active)} into {topic}: it is not a Detection2DArray")
        message = packet.message
        if "flood" in active:
            if topic not in self._lenses:
                raise InputError(f"cannot inject flood at {elapsed:.1f} s: no usable CameraInfo has come")
            boxes = _random_boxes(active["flood"].boxes, self._lenses[topic], self._classes, self._random)
            message = detections_message(boxes, message.header)
        if "empty" in active:
            message = replace(message, detections=[])
        if "silent_when_empty" in active and not len(message.detections):
            return None
        return packet if message is packet.message else Packet.of(topic, packet.time, message)


def _random_boxes(count: int, lens: Camera, classes: list[str], random: np.random.Generator) -> Detections:
    width, height = lens.width or 2 * lens.centre[0], lens.height or 2 * lens.centre[1]
    tall = height * random.choice(_HEIGHTS, count)
    size = np.column_stack([tall * random.choice(_ASPECTS, count), tall])
    middle = np.column_stack([random.uniform(0, width, count), lens.centre[1] + tall * random.normal(0.4, 0.2, count)])
    box = np.clip(np.hstack([middle - size / 2, middle + size / 2]), 0, (width, height) * 2)
    return Detections(lens.stamp, lens.frame_id, box, np.full(count, _FLOOD_CONFIDENCE), random.choice(classes, count))
