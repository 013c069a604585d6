"""The share of encounters that came too late, with its 95 % upper bounds."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betaincinv, gammaincinv

from pcd_ros.metric.bound import RISK
from pcd_ros.metric.encounters import Outcome

TOGETHER = 20.0  # s within which objects may be late for one reason, such as a group of walkers or low sun
SIDE_BY_SIDE = 0.25  # s between two objects of one group, which is 2 m at the speed of a town
MORE = np.geomspace(1, 1e12, 2_800)  # times the present driving, in steps of 1 %


class Risk(NamedTuple):
    """Counts of encounters."""

    judged: int
    late: int  # the lost ones included
    lost: int
    too_near: int  # not judged
    clustering: float  # how many encounters tell as much as an independent one; at least 1

    @classmethod
    def of(cls, outcome: np.ndarray, time: np.ndarray) -> Risk:
        """From each encounter's outcome, and the time at which it was judged.

        Late objects that come together tell less than as many single ones. The counts are therefore divided by how much
        more they scatter between stretches of the drive than independent objects would (Korn and Graubard's way). A few
        late objects cannot show that, so one more group of those that came side by side is taken to be late.
        """
        is_judged, counts = outcome <= Outcome.LOST, np.bincount(outcome, minlength=len(Outcome)).tolist()
        is_late, time = outcome[is_judged] != Outcome.IN_TIME, time[is_judged]
        judged, late, clustering = len(is_late), int(is_late.sum()), 1.0
        if judged:
            sizes = np.bincount((np.diff(np.sort(time), prepend=-np.inf) > SIDE_BY_SIDE).cumsum())
            group = float(sizes @ sizes) / judged  # that an object is typically in
            surplus = np.bincount(np.unique(time // TOGETHER, return_inverse=True)[1], is_late - late / judged)
            clustering = max((float(surplus @ surplus) + group**2) / (late * (1 - late / judged) + group), 1.0)
        return cls(judged, late, counts[Outcome.LOST], counts[Outcome.TOO_NEAR], clustering)

    @classmethod
    def pooled(cls, parts: Iterable[Risk]) -> Risk:
        """Of several drives."""
        table = np.array([*parts], float).reshape(-1, len(cls._fields))
        judged, late, lost, too_near = table[:, :-1].sum(0).astype(int).tolist()
        weights = table[:, 1] + table[:, 0] / max(judged, 1)  # by their late objects; without any, by all
        return cls(judged, late, lost, too_near, float(np.average(table[:, -1], weights=weights)) if judged else 1.0)

    def upper_share(self, times: np.ndarray | float = 1.0) -> np.ndarray:
        """Clopper and Pearson's bound on the share that is late, after so many `times` the driving."""
        late, in_time = (count * times / self.clustering for count in (self.late, self.judged - self.late))
        return np.where(in_time > 0, betaincinv(late + 1, in_time, 1 - RISK), 1.0)

    def upper_count(self) -> float:
        """Poisson's bound on how many late objects such a drive has."""
        return self.clustering * float(gammaincinv(self.late / self.clustering + 1, 1 - RISK))

    def more_needed(self, share: float) -> float | None:
        """How many times the present driving has to be added to show `share`; None if no amount of it would."""
        first = bisect_left(MORE, True, key=lambda times: bool(self.upper_share(times) <= share))  # it only falls
        return float(MORE[first] - 1) if first < len(MORE) else None

    def figures(self, share: float, km: float | None = None) -> dict[str, Any]:
        """As JSON data. `share` is the one to be shown, and `km` the distance driven while objects were judged."""
        more, per_100_km = self.more_needed(share), 100 / km if km and self.judged else None
        return self._asdict() | {
            "late_share": self.late / self.judged if self.judged else None,
            "late_share_bound": float(self.upper_share()) if self.judged else None,
            "km": km,
            "late_per_100_km": per_100_km and self.late * per_100_km,
            "late_per_100_km_bound": per_100_km and self.upper_count() * per_100_km,
            "more_encounters": None if more is None else int(np.ceil(more * self.judged)),
            "more_km": None if more is None or not km else more * km,
        }
