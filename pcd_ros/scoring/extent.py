"""Where a source that does not say so holds objects: how far, and in which directions."""

from __future__ import annotations

import math

import numpy as np

from pcd_ros.world.reach import BoxReach

LEAST_VIEW = math.radians(30)  # to either side of its axis, which a sensor is taken to see before it has shown more
WIDEST_GAP = math.radians(60)  # behind it, under which it is taken to see all around
RELEARNT_AFTER = 1.0  # s


class Bearings:
    """The right and left bearing between which a source has had objects. They only widen."""

    def __init__(self) -> None:
        self.span = -LEAST_VIEW, LEAST_VIEW

    @property
    def is_all_around(self) -> bool:
        """Whether nothing more is to be learnt."""
        return self.span[1] - self.span[0] >= math.tau

    def add(self, right: np.ndarray, left: np.ndarray) -> None:
        """Take in the edges of objects, some part of which it has seen."""
        first, last = min([self.span[0], *left.tolist()]), max([self.span[1], *right.tolist()])
        self.span = (-math.pi, math.pi) if last - first > math.tau - WIDEST_GAP else (first, last)


class Extent(BoxReach):
    """Besides its reach, the distance within which a source usually holds an object. There its silence counts."""

    def __init__(self, classes: int, max_range: float, share: float) -> None:
        """It has first held a `share` of its objects within that distance."""
        super().__init__(classes, max_range)
        self._share = share
        self.usual, self._learnt_at = np.zeros(classes + 1), -math.inf  # m by label; the last is for no class

    def add(self, tracks: np.ndarray, stamp: float) -> None:
        super().add(tracks, stamp)
        if stamp - self._learnt_at >= RELEARNT_AFTER:
            self.usual[:-1] = [
                sorted(each.values())[int(self._share * len(each))] if each else 0 for each in self._farthest
            ]
            self._learnt_at = stamp
