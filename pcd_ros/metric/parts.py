"""Parts of the evidence that fail by themselves: a band of distance, a bearing or a size of object."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from pcd_ros.causes import Cause, Explanation
from pcd_ros.metric.bound import divergence
from pcd_ros.metric.tally import cell_of, ranks

SIGNIFICANT = 4.5  # log-likelihood ratio at which a part fails; three missed objects of three give it against 0.8
SECTORS = 60  # of bearing all around; 6° is a lane at 35 m. One is centred straight ahead.
HEIGHTS = (0.0, 1.3, 2.0, math.inf)  # m; children are under the first edge, and vans and trucks over the second
BANDS = 16  # of distance, within the range that is tested

_SECTOR = 2 * math.pi / SECTORS
# Windows of 1, 2, 4 and so on bands, each overlapping the next by half.
_START, _STOP = np.array(
    [
        (start, start + 2**power)
        for power in range(BANDS.bit_length())
        for start in range(0, BANDS - 2**power + 1, max(2**power // 2, 1))
    ]
).T
_IN_WINDOW = ((np.arange(BANDS)[:, None] >= _START) & (np.arange(BANDS)[:, None] < _STOP)).astype(np.float32)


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


class Parts:
    """Samples by part. Each is in the whole, and in one sector and one size if those are known."""

    def __init__(
        self, distance: np.ndarray, quality: np.ndarray, track: np.ndarray, bearing: np.ndarray, height: np.ndarray
    ) -> None:
        """`track` holds small non-negative integers."""
        rows, part = _numbered(bearing, height)
        rows = np.concatenate([np.arange(len(distance)), rows])
        part = np.concatenate([np.zeros(len(distance), np.intp), part])  # the whole is number 0
        self._distance, self._quality = distance[rows], quality[rows]
        objects = int(track.max()) + 1
        members, self._member = ranks(part * objects + track[rows])  # an object in a part
        self._parts, self._first = np.unique(members // objects, return_index=True)
        self._members = len(members)
        self.far = float(distance.max())

    def tested_to(self, quality: float, within: float) -> float:
        """The distance out to which the parts are tested for a range: always as far as good frames are typical.

        A short range must not escape a part that fails wherever it is met, such as trucks, which leave the view before
        they are that near.
        """
        good = self._quality > quality
        return max(within, float(np.median(self._distance[good] if good.any() else self._distance)))

    def failures(self, quality: float, probability: float, within: float) -> tuple[Failure, ...]:
        """The parts that fail a rule for a range of `within`, the shortest first."""
        return self.failures_to(quality, probability, self.tested_to(quality, within))

    def failures_to(self, quality: float, probability: float, within: float) -> tuple[Failure, ...]:
        """The parts that fail a rule nearer than exactly this distance, the shortest first."""
        good = self._quality > quality
        inside = self._distance <= within
        place = self._member[inside] * BANDS + cell_of(self._distance[inside], within, BANDS)
        frames, hits = (
            np.bincount(each, minlength=self._members * BANDS).astype(np.float32).reshape(-1, BANDS) @ _IN_WINDOW
            for each in (place, place[good[inside]])
        )
        objects = np.add.reduceat(frames > 0, self._first, dtype=np.intp)
        passed = np.add.reduceat(hits / np.maximum(frames, 1), self._first)
        share = passed / np.maximum(objects, 1)
        ratio = objects * divergence(share, probability)
        edges = within * (np.arange(BANDS + 1) / BANDS) ** 2
        found = []
        for row in np.flatnonzero(ratio.max(1) > SIGNIFICANT):
            window = np.where(ratio[row] > SIGNIFICANT, _STOP, BANDS + 1).argmin()
            # The first windows are the single bands.
            surplus = (passed[row] - probability * objects[row])[: _STOP[window]].cumsum()
            nearest = int((objects[row] > 0).argmax())
            # A part that was met only far away is unknown nearer by, like a part that was never met.
            unmet = nearest if edges[nearest] > within / 2 else 0
            holds_to = edges[surplus.argmax() + 1 if surplus.max() > 0 else unmet]
            worst = ratio[row].argmax()
            band = Part("distance", float(edges[_START[worst]]), float(edges[_STOP[worst]]))
            part = _part(int(self._parts[row])) if self._parts[row] else band
            found.append(Failure(part, float(holds_to), int(objects[row, worst]), float(share[row, worst])))
        return tuple(sorted(found, key=lambda each: (each.holds_to, each.share)))


def rows_by_part(bearing: np.ndarray, height: np.ndarray) -> dict[Part, np.ndarray]:
    """The rows of each sector and each size that has any."""
    rows, numbers = _numbered(bearing, height)
    return {_part(number): rows[numbers == number] for number in np.unique(numbers).tolist()}


def _numbered(bearing: np.ndarray, height: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A row and a number for each sample in each of its parts. The sectors count from 1, and the sizes follow."""
    aimed, sized = np.flatnonzero(np.isfinite(bearing)), np.flatnonzero(height > 0)
    sector, size = 1 + sector_of(bearing[aimed]), SECTORS + np.searchsorted(HEIGHTS, height[sized])
    return np.concatenate([aimed, sized]), np.concatenate([sector, size])


def _part(number: int) -> Part:
    if number > SECTORS:
        return Part("size", HEIGHTS[number - SECTORS - 1], HEIGHTS[number - SECTORS])
    centre = math.remainder((number - 1) * _SECTOR, 2 * math.pi)
    return Part("bearing", centre - _SECTOR / 2, centre + _SECTOR / 2)
