"""Parts of the evidence that fail by themselves: a band of distance, a bearing or a size of object."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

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


@dataclass(frozen=True)
class Failure:
    """A part whose objects are significantly under a rule."""

    kind: str  # distance, bearing or size
    low: float  # m, rad in base_frame, or m of height
    high: float  # infinite for the tallest size
    holds_to: float  # m up to which the rule holds in this part
    objects: int  # where it fails most clearly
    share: float  # of their frames that are good

    @property
    def words(self) -> str:
        """The failure as a driver is told of it."""
        if self.kind == "distance":
            what = f"objects {self.low:.0f} to {self.high:.0f} m away"
        elif self.kind == "size":
            what = f"objects over {self.low:g} m tall" if self.low else f"objects under {self.high:g} m tall"
            if self.low and math.isfinite(self.high):
                what = f"objects {self.low:g} to {self.high:g} m tall"
        else:
            degrees = round(math.degrees(self.low + self.high) / 2)
            side = f"{abs(degrees)}° to the {'left' if degrees > 0 else 'right'}"
            what = f"objects {side if degrees else 'straight ahead'}"
        return f"the detector misses {what} ({self.objects} were found {self.share:.0%} of the time)"


def sector_of(bearing: np.ndarray) -> np.ndarray:
    """Each bearing's sector, counted to the left from straight ahead; SECTORS where it is unknown."""
    return np.where(np.isfinite(bearing), np.rint(np.nan_to_num(bearing) / _SECTOR) % SECTORS, SECTORS).astype(np.intp)


class Parts:
    """Samples by part. Each is in the whole, and in one sector and one size if those are known."""

    def __init__(
        self, distance: np.ndarray, quality: np.ndarray, track: np.ndarray, bearing: np.ndarray, height: np.ndarray
    ) -> None:
        """`track` holds small non-negative integers."""
        aimed, sized = np.flatnonzero(np.isfinite(bearing)), np.flatnonzero(height > 0)
        rows = np.concatenate([np.arange(len(distance)), aimed, sized])
        size = SECTORS + np.searchsorted(HEIGHTS, height[sized])
        part = np.concatenate([np.zeros(len(distance), np.intp), 1 + sector_of(bearing[aimed]), size])
        self._distance, self._quality = distance[rows], quality[rows]
        objects = int(track.max()) + 1
        members, self._member = ranks(part * objects + track[rows])  # an object in a part
        self._parts, self._first = np.unique(members // objects, return_index=True)
        self._members = len(members)
        self.far = float(distance.max())

    def failures(self, quality: float, probability: float, within: float) -> tuple[Failure, ...]:
        """The parts that fail a rule nearer than `within`, the shortest first.

        They are always tested out to where good frames are typical. A short range must not escape a part that fails
        wherever it is met, such as trucks, which leave the view before they are that near.
        """
        good = self._quality > quality
        within = max(within, float(np.median(self._distance[good] if good.any() else self._distance)))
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
            span = _span(int(self._parts[row]), (float(edges[_START[worst]]), float(edges[_STOP[worst]])))
            found.append(Failure(*span, float(holds_to), int(objects[row, worst]), float(share[row, worst])))
        return tuple(sorted(found, key=lambda each: (each.holds_to, each.share)))


def _span(part: int, distances: tuple[float, float]) -> tuple[str, float, float]:
    if not part:
        return "distance", *distances
    if part > SECTORS:
        return "size", HEIGHTS[part - SECTORS - 1], HEIGHTS[part - SECTORS]
    centre = math.remainder((part - 1) * _SECTOR, 2 * math.pi)
    return "bearing", centre - _SECTOR / 2, centre + _SECTOR / 2
