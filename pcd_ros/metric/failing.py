"""The search for parts that fail: each sector, each size and the whole, in windows of distance."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pcd_ros.metric.alarms import BEST_SHARE, alarms, least_loss
from pcd_ros.metric.bound import RISK
from pcd_ros.metric.parts import Failure, Part, numbers_of, part_numbered
from pcd_ros.metric.stepwise import Steps, finished
from pcd_ros.metric.tally import begins, cell_of, ranks

BANDS = 16  # of distance, within the range that is tested
GLIMPSE = 0.5  # frames that tell nothing, added to each object, so that one bad frame of a crowd counts less
LATEST = 24  # objects of a failing part that say how far it holds now
CLOSE = 15.0  # m by which most objects have left a camera's view; what is missed down to there is missed anywhere
FEWEST_CLOSE = 3  # objects that show that. Fewer that were never found at all are odd ones, and are passed over.

# Windows of 1, 2, 4 and so on bands, each overlapping the next by half. The first are the single bands.
_START, _STOP = np.array(
    [
        (start, start + 2**power)
        for power in range(BANDS.bit_length())
        for start in range(0, BANDS - 2**power + 1, max(2**power // 2, 1))
    ]
).T
_IN_WINDOW = ((np.arange(BANDS) >= _START[:, None]) & (np.arange(BANDS) < _STOP[:, None])).astype(np.float32)


class _Frames(NamedTuple):
    """N samples within the distance that is tested."""

    row: np.ndarray
    track: np.ndarray
    band: np.ndarray
    good: np.ndarray
    edges: np.ndarray  # (BANDS + 1,) m


class _Members(NamedTuple):
    """M objects of one part, in the order in which they were met."""

    number: int  # of the part
    track: np.ndarray  # (M,)
    share: np.ndarray  # (windows, M) of good frames
    weight: np.ndarray  # (windows, M); 0 without a frame there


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
        self._whole = np.zeros(len(distance), np.intp)
        # A part that has all the samples is the whole.
        self._kinds = [each for each in numbers_of(bearing, height) if each.min() < each.max()]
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
        """Of good frames, with each object counted once and with one more that is missed.

        The latest third of the objects does not lower it, or a failure would raise its own threshold.
        """
        inside = self._distance <= within
        shares = _shares(self._track[inside], self._quality[inside] > quality)
        return max(float(each.sum() / (len(each) + 1)) for each in (shares, shares[: 2 * len(shares) // 3]))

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
        good, found = self._quality[rows] > quality, []
        if len(np.unique(self._track[rows[~good]])) < least_loss(probability) / probability:
            return ()
        edges = within * (np.arange(BANDS + 1) / BANDS) ** 2
        frames = _Frames(rows, self._track[rows], cell_of(self._distance[rows], within, BANDS), good, edges)
        for numbers in [self._whole, *(() if whole_only else self._kinds)]:
            for members, windows in (yield from self._suspects(frames, numbers[rows], probability)):
                known = max(usual, _share_of_other_sizes(frames, members))
                onset, strength = alarms(members.share[windows], members.weight[windows], probability, known)
                yield 6 * len(windows) * len(members.track) + len(rows) // 4
                if onset.max() >= 0:
                    alarmed = windows[onset >= 0], onset[onset >= 0], strength[onset >= 0]
                    found.append(self._failure(frames, numbers[rows] == members.number, members, *alarmed, probability))
                    yield len(rows)
        return tuple(sorted(filter(None, found), key=lambda each: (each.holds_to, each.share)))

    def _suspects(
        self, frames: _Frames, part: np.ndarray, probability: float
    ) -> Steps[list[tuple[_Members, np.ndarray]]]:
        """The parts of one kind, with their windows, in which a run of objects falls short enough to be tested."""
        pairs, member = ranks((part + 1) * self._objects + frames.track)
        place, numbers = member * BANDS + frames.band, pairs // self._objects - 1
        yield 2 * len(place)
        count, hits = (
            _IN_WINDOW @ np.bincount(each, minlength=len(pairs) * BANDS).astype(np.float32).reshape(-1, BANDS).T
            for each in (place, place[frames.good])
        )
        yield len(place) + count.size
        shortfall = (probability * count - hits) / (count + GLIMPSE)
        owed = shortfall.cumsum(1)
        starts = np.flatnonzero(begins(numbers))
        worst_run = np.maximum.reduceat(owed - np.minimum.accumulate(owed - shortfall, axis=1), starts, axis=1)
        is_suspect, suspects = (worst_run >= least_loss(probability)) & (numbers[starts] >= 0), []
        yield count.size
        for start in np.flatnonzero(is_suspect.any(0)):
            own = slice(*numbers.searchsorted(numbers[starts[start]] + np.arange(2)))
            share, weight = hits[:, own] / np.maximum(count[:, own], 1), count[:, own] / (count[:, own] + GLIMPSE)
            members = _Members(int(numbers[starts[start]]), pairs[own] % self._objects, share, weight)
            suspects.append((members, np.flatnonzero(is_suspect[:, start])))
            yield share.size
        return suspects

    def _failure(
        self,
        frames: _Frames,
        is_own: np.ndarray,
        members: _Members,
        windows: np.ndarray,
        onset: np.ndarray,
        strength: np.ndarray,
        probability: float,
    ) -> Failure | None:
        """It is named by the window with the strongest alarm, and holds as far as that which ends nearest allows."""
        window, first = windows[strength.argmax()], onset[strength.argmax()]
        failing = first + np.flatnonzero(members.weight[window, first:])
        shares = members.share[window, failing]
        missed, mean = members.track[failing[shares < probability]], float(shares.mean())
        is_then = (frames.track >= missed[0]) & (frames.track <= missed[-1])
        is_missed = is_then & is_own & ~frames.good & (_IN_WINDOW[window, frames.band] > 0)
        # A change may have come between the objects, so the rest is also taken since the middle one of the misses.
        time = np.nan_to_num(self._time[frames.row], nan=math.inf, posinf=math.inf)
        is_lately = (frames.track >= missed[0]) & (time >= np.sort(time[is_missed])[np.count_nonzero(is_missed) // 2])
        then, lately = (
            _share_at(frames, span & ~is_own, frames.band[is_missed & span]) for span in (is_then, is_lately)
        )
        # What fails along with all the rest is a matter for the whole, which also has the objects to show when it ends.
        if np.fmin(then, lately) <= (mean + probability) / 2:
            return None
        band = Part("distance", *frames.edges[[_START[window], _STOP[window]]].tolist())
        since = np.nan_to_num(self._time[frames.row[is_missed]], nan=-math.inf).min()
        nearest = (_STOP[windows] - strength / (1 + strength)).argmin()
        holds_to = _holds_to(members, windows[nearest], onset[nearest], probability, mean, frames.edges)
        if lately > 0 and holds_to < frames.edges[-1] / 2 and not (frames.good & is_then & is_own).any():
            holds_to = 0.0  # the rest is found there, so distance is not the cause
        part = part_numbered(members.number) if members.number else band
        return Failure(part, holds_to, len(failing), mean, tuple(missed.tolist()), float(since))


def _shares(track: np.ndarray, good: np.ndarray) -> np.ndarray:
    """Of each object's good frames."""
    frames, hits = np.bincount(track), np.bincount(track, good)
    return hits[frames > 0] / frames[frames > 0]


def _share_of_other_sizes(frames: _Frames, members: _Members) -> float:
    """A size that has failed from the start must not raise its own threshold either. 0 for any other part."""
    if not members.number or part_numbered(members.number).kind != "size":
        return 0.0
    other = ~np.isin(frames.track, members.track, kind="table")
    shares = _shares(frames.track[other], frames.good[other])
    return float(shares.sum() / (len(shares) + 1))


def _share_at(frames: _Frames, which: np.ndarray, bands: np.ndarray) -> float:
    """Of good frames among these, in the mix of bands given; NaN if they are in none of those."""
    count, hits = (np.bincount(frames.band[each], minlength=BANDS)[bands] for each in (which, which & frames.good))
    return float((hits[count > 0] / count[count > 0]).mean()) if count.any() else math.nan


def _holds_to(
    members: _Members, window: int, onset: int, probability: float, failing: float, edges: np.ndarray
) -> float:
    """Where the surplus of the latest objects over the rule ends.

    If that is close, it must be significantly better there than the `failing` share, or a few lucky frames would leave
    a range. Otherwise the part is unknown nearer than it was missed, unless it is known to fail there too.
    """
    share, weight = members.share[:BANDS, onset:], members.weight[:BANDS, onset:]
    is_close = (edges[:-1] + edges[1:]) / 2 < CLOSE
    latest = np.s_[: _STOP[window], np.flatnonzero(members.weight[window, onset:])[-LATEST:][0] :]
    failing = min(max(failing, 1 - BEST_SHARE), probability)
    # The log-likelihood ratio of being sound against failing.
    better = share * math.log(BEST_SHARE / failing) + (1 - share) * math.log((1 - BEST_SHARE) / (1 - failing))
    is_odd = weight[is_close].any(0) & ~share.any(0)
    usual = weight * ~is_odd if np.count_nonzero(is_odd) < FEWEST_CLOSE else weight
    surplus = (usual * (share - probability))[latest].sum(1).cumsum()
    bands = int(surplus.argmax()) + 1
    if surplus.max() > 0 and (edges[bands] >= CLOSE or (usual * better)[:bands].sum() > -math.log(RISK)):
        return float(edges[bands])
    poor = weight * (share < probability)
    # One that is found only just before it leaves the view shows a short reach, however poor its last band is.
    comes_into_reach = share[is_close].any(0) & weight[~is_close].any(0) & ~share[~is_close].any(0)
    missed_close = np.count_nonzero(poor[is_close].any(0) & ~comes_into_reach)
    if missed_close >= FEWEST_CLOSE and (weight * better)[is_close].sum() < 0:
        return 0.0
    return max(float(edges[(poor[latest].sum(1).cumsum() >= 1).argmax()]), min(CLOSE, edges[-1]) / 2)
