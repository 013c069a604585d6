"""Parts of the evidence that fail by themselves: a band of distance, a bearing or a size of object."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from pcd_ros.causes import Cause, Explanation

SECTORS = 60  # of bearing all around; 6° is a lane at 35 m. One is centred straight ahead.
HEIGHTS = (0.0, 1.3, 2.0, math.inf)  # m; children are under the first edge, and vans and trucks over the second

_SECTOR = 2 * math.pi / SECTORS


class Part(NamedTuple):
    """A band of distance, a sector or a size."""

    kind: Literal["distance", "bearing", "size"]
    low: float  # m, rad in base_frame, or m of height
    high: float  # infinite for the tallest size

    @property
    def bearings(self) -> tuple[float, float] | None:
        """Right and left, if it is a sector."""
        return (self.low, self.high) if self.kind == "bearing" else None


@dataclass(frozen=True)
class Failure:
    """A part whose objects are significantly under a rule."""

    part: Part
    holds_to: float  # m up to which the rule holds in this part
    objects: int  # where it fails most clearly
    share: float  # of their frames that are good
    missed: tuple[int, ...] = field(default=(), compare=False)  # those of them under the rule, numbered as in `Parts`
    since: float = field(default=-math.inf, compare=False)  # the stamp of the first frame that shows it

    @cached_property
    def explanation(self) -> Explanation:
        """Its fact `failure` is this failure."""
        kind, low, high = self.part
        facts: dict[str, Hashable] = {"failure": self, "objects": self.objects, "share": self.share}
        if kind == "bearing":
            if not (degrees := round(math.degrees(low + high) / 2)):
                return Cause.MISSES_AHEAD.given(**facts)
            return Cause.MISSES_ASIDE.given(degrees=abs(degrees), side="left" if degrees > 0 else "right", **facts)
        if kind == "distance":
            cause = Cause.MISSES_BAND
        elif math.isinf(high):
            cause = Cause.MISSES_TALL
        else:
            cause = Cause.MISSES_MEDIUM if low else Cause.MISSES_LOW
        return cause.given(low=low, high=high, **facts)


def sector_of(bearing: np.ndarray) -> np.ndarray:
    """Each bearing's sector, counted to the left from straight ahead; SECTORS where it is unknown."""
    return np.where(np.isfinite(bearing), np.rint(np.nan_to_num(bearing) / _SECTOR) % SECTORS, SECTORS).astype(np.intp)


def size_of(height: np.ndarray) -> np.ndarray:
    """Each height's size, counted from 1; 0 where it is unknown."""
    return np.searchsorted(HEIGHTS, height)


def rows_by_part(bearing: np.ndarray, height: np.ndarray) -> dict[Part, np.ndarray]:
    """The rows of each sector and each size that has any."""
    return {
        part_numbered(number): np.flatnonzero(numbers == number)
        for numbers in numbers_of(bearing, height)
        for number in np.unique(numbers[numbers > 0]).tolist()
    }


def numbers_of(bearing: np.ndarray, height: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's sector and its size, or -1. The sectors count from 1, and the sizes follow."""
    sector, size = sector_of(bearing), size_of(height)
    return np.where(sector < SECTORS, 1 + sector, -1), np.where(size, SECTORS + size, -1)


def part_numbered(number: int) -> Part:
    """The sector or the size with one of `numbers_of`."""
    if number > SECTORS:
        return Part("size", HEIGHTS[number - SECTORS - 1], HEIGHTS[number - SECTORS])
    centre = math.remainder((number - 1) * _SECTOR, 2 * math.pi)
    return Part("bearing", centre - _SECTOR / 2, centre + _SECTOR / 2)
