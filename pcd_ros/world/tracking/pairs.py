"""The pairs of a measurement and a track that may belong together, as a kernel lists them."""

import math

import numpy as np

from pcd_ros.assignment import best_pairs, columns_of
from pcd_ros.compiled import inner

MOST_PAIRS = 16  # for each measurement, on average
PAIR = np.dtype([("gain", np.float64), ("measurement", np.int64), ("track", np.int64)])


@inner
def room_for_pairs(measurements: int) -> np.ndarray:
    """An empty list."""
    return np.empty(MOST_PAIRS * measurements, PAIR)


@inner
def add_pair(pairs: np.ndarray, count: int, gain: float, measurement: int, track: int) -> int:
    """Append one, unless its gain is minus infinity, and give the new count."""
    if gain == -math.inf or count == len(pairs):
        return count
    pairs[count]["gain"], pairs[count]["measurement"], pairs[count]["track"] = gain, measurement, track
    return count + 1


def track_of_each(pairs: np.ndarray, measurements: int) -> np.ndarray:
    """The row of each measurement's track, or -1."""
    return columns_of(range(measurements), best_pairs(pairs.tolist()))
