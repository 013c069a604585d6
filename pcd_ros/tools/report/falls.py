"""Falls of the range, as the report and the campaign both count them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pcd_ros.outputs.topics import ENVELOPE_RATE

FALL, FALL_TIME = 1 / 3, 10.0  # a fall is the loss of more than this share of the range within so many seconds
FALL_TICKS = round(FALL_TIME * ENVELOPE_RATE)


class Fall(NamedTuple):
    """The first tick at which the loss is large enough."""

    tick: int
    before: float  # m
    after: float


def falls(ranges: np.ndarray) -> list[Fall]:
    """A fall lasts for as long as the range sinks at every tick. The next is measured from where it ended."""
    found, since = [], 0
    for tick in np.flatnonzero(ranges < (1 - FALL) * highest_of_last(ranges, FALL_TICKS)).tolist():
        peak = float(ranges[max(tick - FALL_TICKS, since) : tick + 1].max(initial=0))
        if ranges[tick] < (1 - FALL) * peak:
            found.append(Fall(tick, peak, float(ranges[tick])))
            since = tick + 1
            while since < len(ranges) and ranges[since] < ranges[since - 1]:
                since += 1
    return found


def highest_of_last(values: np.ndarray, ticks: int) -> np.ndarray:
    """(T,) the highest of each value and so many before it."""
    padded = np.append(np.full(ticks, values[0]), values)
    return np.lib.stride_tricks.sliding_window_view(padded, ticks + 1).max(axis=1)
