"""Pairs a quality report with the image and the detections that it judged, which came earlier."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass

import numpy as np

from pcd_ros.messages import Packet, seconds_of
from pcd_ros.outputs.overlay import draw
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.images import decode_image
from pcd_ros.sensors.types import Detections

KEPT_FRAMES = 45  # 1.5 s at 30 Hz, longer than a CPU detector takes
SAME_STAMP = 1e-4  # s


@dataclass(frozen=True)
class Scene:
    """One judged frame."""

    image: Packet
    detections: Detections
    report: QualityReport

    def draw(self) -> np.ndarray:
        """The image with its detections and reference objects, (H, W, 3) BGR."""
        return draw(decode_image(self.image.message).bgr, self.detections, self.report.references)


class RecentFrames:
    """The last images, undecoded, and their detections."""

    def __init__(self) -> None:
        self._images: deque[tuple[float, Packet]] = deque(maxlen=KEPT_FRAMES)
        self._detections: deque[Detections] = deque(maxlen=KEPT_FRAMES)

    def add_image(self, packet: Packet) -> None:
        """Keep an image."""
        self._images.append((seconds_of(packet.message.header.stamp) or packet.time, packet))

    def add_detections(self, detections: Detections) -> None:
        """Keep one frame's detections."""
        self._detections.append(detections)

    def scene_of(self, report: QualityReport) -> Scene | None:
        """The frame that a report is about; None for a heartbeat, or if we did not get its image."""
        if not report.is_frame:
            return None
        images = (packet for stamp, packet in reversed(self._images) if abs(stamp - report.stamp) < SAME_STAMP)
        found = (each for each in reversed(self._detections) if abs(each.stamp - report.stamp) < SAME_STAMP)
        image, detections = next(images, None), next(found, None)
        return Scene(image, detections, report) if image and detections else None
