"""The spans of sensor time in which frames say nothing about the detector."""

from __future__ import annotations

import math
from collections import deque

import numpy as np

SPANS_KEPT = 32  # for samples that are scored in hindsight


class FaultyFrames:
    """Of one kind of fault."""

    def __init__(self) -> None:
        self._spans: deque[list[float]] = deque(maxlen=SPANS_KEPT)
        self._stamp = math.nan

    def mark(self, stamp: float, is_faulty: bool) -> None:
        """Note the state of the frame at `stamp`, which lasts until the next note."""
        if is_faulty and stamp == self._stamp:
            return  # a sound frame that was delivered twice is still sound
        self._stamp = stamp
        is_open = bool(self._spans) and math.isinf(self._spans[-1][1])
        if is_faulty and not is_open:
            self._spans.append([stamp, math.inf])
        elif is_open and not is_faulty:
            self._spans[-1][1] = stamp

    def include(self, time: np.ndarray) -> np.ndarray | bool:
        """Which of (N,) frame times are faulty."""
        if not self._spans or self._spans[-1][1] <= time.min():
            return False
        start, stop = np.array(self._spans).T[:, :, None]
        return ((time >= start) & (time < stop)).any(0)
