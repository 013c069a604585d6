"""The nearest obstacle in our path that the detector keeps missing, whatever it is."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from pcd_ros.world.tracking.tracks import State

MISSED_FOR = 0.999  # s; a second, give or take the rounding of stamps
NOTICED = 0.15  # quality under any class
NEAREST = 0.01  # m, since a report says 0 for no obstacle


class InPath(NamedTuple):
    """A track in our path that the detector should see in one frame. It may be listed once for each of its classes."""

    track: int
    state: State
    distance: float
    quality: float  # of the best detection on it, of any class


class MissedObstacles:
    """Since when each has been missed."""

    def __init__(self) -> None:
        self._since: dict[int, float] = {}

    def update(self, stamp: float, in_path: Iterable[InPath]) -> float:
        """Take in one frame, and give the distance to the nearest that has been missed for long enough; 0 for none."""
        listed = [each for each in in_path if each.state >= State.OBSTACLE or each.track in self._since]
        noticed = {each.track for each in listed if each.quality > NOTICED}
        missed = [each for each in listed if each.track not in noticed]
        self._since = {each.track: self._since.get(each.track, stamp) for each in missed}
        distances = [each.distance for each in missed if stamp - self._since[each.track] >= MISSED_FOR]
        return max(min(distances), NEAREST) if distances else 0.0
