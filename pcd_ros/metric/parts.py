"""Parts of the evidence that fail by themselves: a band of distance, a bearing or a size of object."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from pcd_ros.causes import Cause, Explanation
from pcd_ros.metric.alarms import BEST_SHARE, alarms, least_loss
from pcd_ros.metric.bound import RISK
from pcd_ros.metric.stepwise import Steps, finished
from pcd_ros.metric.tally import cell_of, ranks

SECTORS = 60  # of bearing all around; 6° is a lane at 35 m. One is centred straight ahead.
HEIGHTS = (0.0, 1.3, 2.0, math.inf)  # m; children are under the first edge, and vans and trucks over the second
BANDS = 16  # of distance, within the range that is tested
GLIMPSE = 0.5  # frames that tell nothing, added to each object, so that one bad frame of a crowd counts less
LATEST = 24  # objects of a failing part that say how far it holds now
CLOSE = (
    15.0  # m by which most objects have left a camera's view; what is missed down to there is missed at any distance
)

_SECTOR = 2 * math.pi / SECTORS
# Windows of 1, 2, 4 and so on bands, each overlapping the next by half.
_START, _STOP = np.array(
    [
        (start, start + 2**power)
        for power in range(BANDS.bit_length())
        for start in range(0, BANDS - 2**power + 1, max(2**power // 2, 1))
    ]
).T
_IN_WINDOW = ((np.arange(BANDS) >= _START[:, None]) & (np.arange(BANDS) < _STOP[:, None])).astype(np.float32)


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


class Parts:
    """Samples by part. Each is in the whole, and in one sector and one size if those are known."""

    def __init__(
        self,
        distance: np.ndarray,
        quality: np.ndarray,
        track: np.ndarray,
        bearing: np.ndarray,
        height: np.ndarray,
        time: np.ndarray,
    ) -> None:
        """`track` numbers the objects from 0, in the order in which they were met."""
        self._distance, self._quality, self._track, self._time = distance, quality, track, time
        self._kinds = [np.zeros(len(distance), np.intp), *_numbers(bearing, height)]  # the whole is part 0
        self._objects = int(track.max()) + 1
        self.far = float(distance.max())

    def tested_to(self, quality: float, within: float) -> float:
        """The distance out to which the parts are tested for a range: always as far as good frames are typical.

        A short range must not escape a part that fails wherever it is met, such as trucks, which leave the view before
        they are that near.
        """
        good = self._quality > quality
        typical = self._distance[good] if good.any() else self._distance
        return within if 2 * np.count_nonzero(typical > within) < len(typical) else float(np.median(typical))

    def usual_share(self, quality: float, within: float) -> float:
        """Of good frames, with each object counted once and with one more that is missed."""
        inside = self._distance <= within
        frames = np.bincount(self._track[inside])
        shares = np.bincount(self._track[inside], self._quality[inside] > quality) / np.maximum(frames, 1)
        return float(shares.sum() / (np.count_nonzero(frames) + 1))

    def failures(self, quality: float, probability: float, within: float) -> tuple[Failure, ...]:
        """The parts that fail a rule for a range of `within`, the shortest first."""
        return self.failures_to(quality, probability, self.tested_to(quality, within))

    def failures_to(self, quality: float, probability: float, within: float) -> tuple[Failure, ...]:
        """The parts that fail a rule nearer than exactly this distance, the shortest first."""
        return finished(self.search(quality, probability, within, self.usual_share(quality, within)))

    def search(
        self, quality: float, probability: float, within: float, usual: float, whole_only: bool = False
    ) -> Steps[tuple[Failure, ...]]:
        """`failures_to` in steps, for a detector that is known to find the `usual` share of its objects."""
        rows = np.flatnonzero(self._distance <= within)
        frames = _Frames(
            rows, self._track[rows], cell_of(self._distance[rows], within, BANDS), self._quality[rows] > quality
        )
        needed, found = least_loss(probability) / probability, []
        poor = frames[~frames.good]
        if len(poor.row) < needed:
            return ()
        for numbers in self._kinds[: 1 if whole_only else None]:
            # Most parts have too few objects with any poor frame.
            pairs = np.unique(numbers[poor.row] * self._objects + poor.track)
            suspects = np.flatnonzero(np.bincount(pairs[pairs >= 0] // self._objects) >= needed)
            own = numbers[rows]
            yield len(rows)
            for number in suspects.tolist():
                part = frames[own == number] if number else frames
                if failure := (yield from self._test(number, part, frames, probability, within, usual)):
                    found.append(failure)
        return tuple(sorted(found, key=lambda each: (each.holds_to, each.share)))

    def _test(
        self, number: int, part: _Frames, whole: _Frames, probability: float, within: float, usual: float
    ) -> Steps[Failure | None]:
        tracks, member = ranks(part.track)
        place = member * BANDS + part.band
        frames, hits = (
            _IN_WINDOW @ np.bincount(each, minlength=len(tracks) * BANDS).astype(np.float32).reshape(-1, BANDS).T
            for each in (place, place[part.good])
        )
        share, weight = hits / np.maximum(frames, 1), frames / (frames + GLIMPSE)
        shortfall = weight * (probability - share)
        owed = shortfall.cumsum(1)
        worst_run = (owed - np.minimum.accumulate(owed - shortfall, axis=1)).max(1)
        windows = np.flatnonzero(worst_run >= least_loss(probability))
        yield len(member) + share.size
        if not len(windows):
            return None
        onset, strength = alarms(share[windows], weight[windows], probability, usual)
        yield 6 * len(windows) * len(tracks)
        if onset.max() < 0:
            return None

        window, first = windows[strength.argmax()], onset[strength.argmax()]
        members = first + np.flatnonzero(frames[window, first:])
        missed, mean = tracks[members[share[window, members] < probability]], float(share[window, members].mean())
        # What fails along with all the rest is a matter for the whole, which also has the objects to show when it ends.
        if number and not _share_of_the_rest(part, whole, missed, window) > (mean + probability) / 2:
            return None
        edges = within * (np.arange(BANDS + 1) / BANDS) ** 2
        named = _part(number) if number else Part("distance", *edges[[_START[window], _STOP[window]]].tolist())
        since = np.nan_to_num(self._time[part.row[np.isin(part.track, missed) & ~part.good]], nan=-math.inf).min()

        nearest = np.where(onset >= 0, _STOP[windows] - strength / (1 + strength), np.inf).argmin()
        window, first = windows[nearest], onset[nearest]
        latest = (first + np.flatnonzero(frames[window, first:]))[-LATEST:][0]
        bands = slice(_STOP[window]), slice(latest, None)  # the first windows are the single bands
        holds_to = _holds_to(share[bands], weight[bands], probability, mean)
        if (
            holds_to is None
        ):  # Nearer than it was met it is unknown, like a part that was never met, unless that was close.
            met_at = int(frames[bands].any(1).argmax())
            holds_to = met_at if edges[met_at] >= max(CLOSE, within / 2 if number else 0.0) else 0
        return Failure(named, float(edges[holds_to]), len(members), mean, tuple(missed.tolist()), float(since))


def _holds_to(share: np.ndarray, weight: np.ndarray, probability: float, failing: float) -> int | None:
    """In how many of (bands, objects) the rule holds, from near to far.

    None unless those are significantly better than the `failing` share, or a few lucky frames would leave a range.
    """
    bands = int((weight * (share - probability)).sum(1).cumsum().argmax()) + 1
    share, weight, failing = share[:bands], weight[:bands], min(max(failing, 1 - BEST_SHARE), probability)
    ratio = share * math.log(BEST_SHARE / failing) + (1 - share) * math.log((1 - BEST_SHARE) / (1 - failing))
    return bands if (weight * ratio).sum() > -math.log(RISK) else None


@dataclass(frozen=True)
class _Frames:
    """N samples within the distance that is tested."""

    row: np.ndarray
    track: np.ndarray
    band: np.ndarray
    good: np.ndarray

    def __getitem__(self, which: np.ndarray) -> _Frames:
        kept = np.flatnonzero(which)
        return _Frames(self.row[kept], self.track[kept], self.band[kept], self.good[kept])


def _share_of_the_rest(part: _Frames, whole: _Frames, missed: np.ndarray, window: int) -> float:
    """Of good frames in the other parts, in a window, about the time at which these objects were missed."""
    is_near = (whole.track >= missed[0]) & (whole.track <= missed[-1]) & (_IN_WINDOW[window, whole.band] > 0)
    others = whole.good[is_near & ~np.isin(whole.row, part.row, kind="table")]
    return float(others.mean()) if len(others) else 1.0


def rows_by_part(bearing: np.ndarray, height: np.ndarray) -> dict[Part, np.ndarray]:
    """The rows of each sector and each size that has any."""
    return {
        _part(number): np.flatnonzero(numbers == number)
        for numbers in _numbers(bearing, height)
        for number in np.unique(numbers[numbers > 0]).tolist()
    }


def _numbers(bearing: np.ndarray, height: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's sector and its size, or -1. The sectors count from 1, and the sizes follow."""
    sector, size = sector_of(bearing), size_of(height)
    return np.where(sector < SECTORS, 1 + sector, -1), np.where(size, SECTORS + size, -1)


def _part(number: int) -> Part:
    if number > SECTORS:
        return Part("size", HEIGHTS[number - SECTORS - 1], HEIGHTS[number - SECTORS])
    centre = math.remainder((number - 1) * _SECTOR, 2 * math.pi)
    return Part("bearing", centre - _SECTOR / 2, centre + _SECTOR / 2)
