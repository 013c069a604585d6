"""Where the pipeline's time goes."""

from __future__ import annotations

import statistics
import time
from array import array
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

STEPS = ("decode", "preprocess", "inference", "postprocess", "reference", "envelope")

Result = TypeVar("Result")


def _no_frames() -> array[float]:
    return array("d")


class Timings:
    """Milliseconds for each frame, by step. A step's share of a frame may come in several pieces."""

    def __init__(self) -> None:
        self._frames: defaultdict[str, array[float]] = defaultdict(_no_frames)
        self._open: defaultdict[str, float] = defaultdict(float)

    def add(self, step: str, ms: float) -> None:
        """One whole frame's time in a step."""
        self._frames[step].append(ms)

    def call(self, step: str, function: Callable[..., Result], *arguments: Any) -> Result:
        """Count a call towards the present frame. It is this thread's CPU time, as inference runs beside it."""
        start = time.thread_time()
        result = function(*arguments)
        self._open[step] += 1e3 * (time.thread_time() - start)
        return result

    def end_frame(self, step: str) -> None:
        """Close the present frame of a step."""
        self.add(step, self._open.pop(step, 0.0))

    def include(self, other: Timings) -> None:
        """Take over what was timed elsewhere."""
        for step, frames in other._frames.items():
            self._frames[step] += frames
        for step, ms in other._open.items():
            self._open[step] += ms

    def per_frame(self) -> dict[str, float]:
        """The median of each step, or 0 for one that did not run. `reference` is all its time over its frames.

        Several cameras share the work on one sweep, so a median of theirs would leave that work out.
        """
        typical = {step: statistics.median(self._frames[step] or [0.0]) for step in STEPS}
        frames = self._frames["reference"]
        typical["reference"] = (sum(frames) + self._open["reference"]) / max(len(frames), 1)
        return {step: round(ms, 3) for step, ms in typical.items()}
