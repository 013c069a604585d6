"""Images that got no answer. Some detectors skip frames; others send nothing when they find nothing."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections import deque

import numpy as np

from pcd_ros.scoring.history import SAME_IMAGE
from pcd_ros.sensors.types import Detections

GAPS_KEPT = 100
BUSY = 3  # detections in a frame; so many do not all vanish for one frame, so a gap between two such is a skip
PATIENCE = 1.0  # s, besides twice the detector's latency, for which an image waits for its answer


class Answers:
    """An image without an answer is a frame of misses, unless the detector is known to have skipped it."""

    def __init__(self, skips: bool) -> None:
        """A detector that `skips` answers every image that it looks at."""
        self._skips = skips
        self._gaps: deque[int] = deque(maxlen=GAPS_KEPT)  # images from one answer to the next
        self._busy_gaps: deque[int] = deque(maxlen=GAPS_KEPT)
        self._answered = self.latest = -math.inf  # the stamps of the last real answer, and of the last of any kind
        self._busy = False

    def add(self, detections: Detections, images: list[float]) -> list[Detections]:
        """The frames to score, given the stamps of the latest images: those that had no answer, and this one."""
        busy, first = len(detections.box) >= BUSY, math.isinf(self._answered)
        self._skips |= not len(detections.box) and not detections.others
        silent = []
        if not self._skips and not first:
            gap = len(_between(images, self._answered, detections.stamp)) + 1
            self._gaps.append(gap)
            self._busy_gaps.extend([gap] * (busy and self._busy))
            silent = self._silent(_between(images, self.latest, detections.stamp), detections.frame_id)
        self._answered = self.latest = detections.stamp
        self._busy = busy
        return [*silent, detections]

    def overdue(self, images: list[float], latency: float) -> list[Detections]:
        """The frames of the images that have waited too long for an answer."""
        if self._skips or math.isinf(self._answered) or not images or images[-1] - self.latest < PATIENCE:
            return []
        silent = self._silent(_between(images, self.latest, images[-1] - PATIENCE - 2 * latency), "")
        self.latest = silent[-1].stamp if silent else self.latest
        return silent

    def _silent(self, stamps: list[float], frame_id: str) -> list[Detections]:
        """Those of these images that the detector would have looked at, at its usual pace."""
        if not stamps:
            return []
        stride = sorted(self._gaps)[len(self._gaps) // 4] if self._gaps else 1
        longest = sorted(self._busy_gaps)[len(self._busy_gaps) * 9 // 10] if self._busy_gaps else stride + (stride > 1)
        nothing = np.zeros((0, 4)), np.zeros(0), np.zeros(0, str)
        chosen = stamps[stride - 1 :: stride] if len(stamps) >= max(longest, stride) else []
        return [Detections(stamp, frame_id, *nothing) for stamp in chosen]


def _between(images: list[float], first: float, last: float) -> list[float]:
    """The images after the one that a stamp stands for, and before the one that another does."""
    margin = max((images[-1] - images[0]) / len(images) / 2, SAME_IMAGE) if images else 0.0
    return images[bisect_right(images, first + margin) : bisect_left(images, last - margin)]
