"""Pairs a quality report with the image and the detections that it judged, which came earlier."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Any

from pcd_ros.outputs import pack
from pcd_ros.outputs.overlay import draw
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.types import Detections, Frame

KEPT_FRAMES = 45  # 1.5 s at 30 Hz, longer than a CPU detector takes
SAME_STAMP = 1e-4  # s


class RecentFrames:
    """One camera's last images and their detections."""

    def __init__(self) -> None:
        self._images: deque[tuple[float, Any, Callable[[], Any]]] = deque(maxlen=KEPT_FRAMES)
        self._detections: deque[Detections] = deque(maxlen=KEPT_FRAMES)

    def add_image(self, stamp: float, message: Any, decode: Callable[[], Any]) -> None:
        """Keep an image, which is decoded only if it comes to be drawn."""
        self._images.append((stamp, message, decode))

    def add_detections(self, detections: Detections) -> None:
        """Keep one frame's detections."""
        self._detections.append(detections)

    def overlay_of(self, report: QualityReport) -> Any:
        """The Image message of the frame that a report is about; None for a heartbeat, or if we lack its image."""
        found = next((each for each in self._detections if abs(each.stamp - report.stamp) < SAME_STAMP), None)
        if not (found and report.is_frame):
            return None
        for stamp, message, decode in self._images:
            if abs(stamp - report.stamp) < SAME_STAMP and isinstance(frame := decode(), Frame):
                return pack.overlay_message(
                    draw(frame.bgr, found, report.references), pack.image_header(message, frame)
                )
        return None
