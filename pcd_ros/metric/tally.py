"""Samples counted by distance cell and by object, which is all that the calibrated estimator looks at."""

from __future__ import annotations

from functools import cached_property

import numpy as np

MAX_OBJECTS = 2048  # more are pooled into this many groups, which only makes a bound more cautious
FRAME_CORRELATION = 0.5  # between frames of one object in one cell, so that a long stay is worth two frames at most


def cell_of(distance: np.ndarray, farthest: float, cells: int) -> np.ndarray:
    """Each distance's cell. Cells widen with the root of the distance; the last also takes what is farther."""
    return np.minimum(np.sqrt(distance / (farthest or 1.0)) * cells, cells - 1).astype(np.intp)


def ranks(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The small non-negative integers that occur, and each value's place among them."""
    occurs = np.bincount(values) > 0
    return np.flatnonzero(occurs), (occurs.cumsum() - 1)[values]


def begins(values: np.ndarray) -> np.ndarray:
    """(N,) bool: where a run of equal values begins. `np.diff` takes five times as long."""
    is_first = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_first[1:])
    return is_first


class Tally:
    """At least one sample, in the C cells that hold any, near to far. `track` holds small non-negative integers."""

    def __init__(
        self, distance: np.ndarray, quality: np.ndarray, track: np.ndarray, cell: np.ndarray, groups: int = MAX_OBJECTS
    ) -> None:
        self.distance, self.quality = distance, quality
        self.cells, self.row = ranks(cell)
        tracks, column = ranks(track)
        self.objects = len(tracks)
        if self.objects > groups:
            column %= groups
        self._shape = (len(self.cells), min(self.objects, groups))
        self._visit = self.row * self._shape[1] + column
        self.visits = self._count(self._visit)  # (C, objects) frames
        self.frames = np.bincount(self.row).astype(np.float64)
        self.near = np.full(len(self.cells), np.inf)
        self.far = np.zeros(len(self.cells))
        np.minimum.at(self.near, self.row, distance)
        np.maximum.at(self.far, self.row, distance)
        self.centre = (self.near + self.far) / 2

    def _count(self, visit: np.ndarray) -> np.ndarray:
        return np.bincount(visit, minlength=self._shape[0] * self._shape[1]).astype(np.float32).reshape(self._shape)

    def hits(self, quality: float) -> np.ndarray:
        """(C, objects) frames above a quality."""
        return self._count(self._visit[self.quality > quality])

    @cached_property
    def frame_weight(self) -> np.ndarray:
        """(C, objects) what one frame is worth."""
        return 1 / (1 - FRAME_CORRELATION + FRAME_CORRELATION * self.visits)

    @cached_property
    def object_share(self) -> np.ndarray:
        """(N,) weights with which each object counts once in each cell."""
        return 1 / self.visits.ravel()[self._visit]

    @cached_property
    def mean(self) -> np.ndarray:
        """(C,) of quality."""
        return np.bincount(self.row, self.quality) / self.frames

    @cached_property
    def variance(self) -> np.ndarray:
        """(C,) of quality."""
        return np.bincount(self.row, (self.quality - self.mean[self.row]) ** 2) / self.frames
