"""Frames that got no answer. Some detectors skip frames; others send nothing when they find nothing."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections import deque

from pcd_ros.scoring.history import SAME_IMAGE
from pcd_ros.scoring.under_test import Answer
from pcd_ros.sensors.monitor import UNKNOWN_PERIOD

GAPS_KEPT = 100
BUSY = 3  # detections in a frame; so many do not all vanish for one frame, so a gap between two such is a skip


class Answers:
    """A frame without an answer is a frame of misses, unless the detector is known to have skipped it."""

    def __init__(self, answers_every_frame: bool) -> None:
        self._answers_every_frame = answers_every_frame  # that it looks at
        self._gaps: deque[int] = deque(maxlen=GAPS_KEPT)  # frames from one answer to the next
        self._busy_gaps: deque[int] = deque(maxlen=GAPS_KEPT)
        self._answered = self.latest = -math.inf  # the stamps of the last real answer, and of the last of any kind
        self._busy = False

    def add(self, answer: Answer, frames: list[float]) -> list[float]:
        """Given the stamps of the latest frames, those before this answer in which the detector found nothing."""
        found, is_first = len(answer.class_name), math.isinf(self._answered)
        if not found and not answer.others:
            self._answers_every_frame = True
        empty = []
        if not self._answers_every_frame and not is_first:
            gap = len(_between(frames, self._answered, answer.stamp)) + 1
            self._gaps.append(gap)
            if self._busy and found >= BUSY:
                self._busy_gaps.append(gap)
            empty = self._looked_at(_between(frames, self.latest, answer.stamp))
        self._answered = self.latest = answer.stamp
        self._busy = found >= BUSY
        return empty

    def overdue(self, frames: list[float], latency: float) -> list[float]:
        """The stamps of the frames that have waited too long for an answer."""
        if self._answers_every_frame or math.isinf(self._answered) or frames[-1] - self.latest < UNKNOWN_PERIOD:
            return []
        empty = self._looked_at(_between(frames, self.latest, frames[-1] - UNKNOWN_PERIOD - 2 * latency))
        if empty:
            self.latest = empty[-1]
        return empty

    def _looked_at(self, stamps: list[float]) -> list[float]:
        """Those of these frames that the detector would have looked at, at its usual pace."""
        if not stamps:
            return []
        stride = sorted(self._gaps)[len(self._gaps) // 4] if self._gaps else 1
        longest = sorted(self._busy_gaps)[len(self._busy_gaps) * 9 // 10] if self._busy_gaps else stride + (stride > 1)
        return stamps[stride - 1 :: stride] if len(stamps) >= max(longest, stride) else []


def _between(frames: list[float], first: float, last: float) -> list[float]:
    """The frames after the one that a stamp stands for, and before the one that another does."""
    margin = max((frames[-1] - frames[0]) / len(frames) / 2, SAME_IMAGE) if frames else 0.0
    return frames[bisect_right(frames, first + margin) : bisect_left(frames, last - margin)]
