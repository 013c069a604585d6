"""All that is known of one class in one condition: a profile's objects and those of this drive, counted together."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pcd_ros.envelope.chores import Chores
from pcd_ros.envelope.clarity import Thinning
from pcd_ros.envelope.evidence import rows
from pcd_ros.envelope.evidence.expectation import frequencies
from pcd_ros.envelope.evidence.fit import fit_in_steps
from pcd_ros.envelope.evidence.live import LiveEvidence
from pcd_ros.envelope.evidence.places import with_standing_places, without_earlier_visits
from pcd_ros.envelope.evidence.recent import RECENT_OBJECTS
from pcd_ros.envelope.evidence.rows import CLOCK, OBJECT, ROWS, TIME, select
from pcd_ros.envelope.profile.stored import Stored
from pcd_ros.metric.assessment import RuleResult
from pcd_ros.metric.stepwise import Steps
from pcd_ros.settings import Rule

FIT_PERIOD = 1.0  # s between fits of little evidence
OBJECTS_PER_SECOND = 40  # for so many objects the period is a second longer, since one more then matters less
# The latest frames are what is being tested. As part of what is expected they would make a slow slide look normal.
LAG = 30.0  # s, or a third of the drive so far


class Unchanged(NamedTuple):
    """The stamps until which the detector was in the state that a ledger describes."""

    nearly: float = math.inf  # later frames say nothing of that state
    wholly: float = math.inf  # later frames are not what is to be expected of it


class Ledger:
    """`clock` is the ageing clock and `now` is steady time."""

    def __init__(self, rules: Sequence[Rule], stored: Stored) -> None:
        self.rules, self.stored, self.live = rules, stored, LiveEvidence()
        self.fit = stored.fit(rules)
        self.counts = stored.counts  # what live samples are tested against
        self.thinning = Thinning()  # what the present air and light leave of its ranges
        self._stale, self._due = False, -math.inf

    @property
    def is_prior(self) -> bool:
        """Whether most of the evidence is the profile's."""
        return 2 * self.stored.objects > self.fit.objects

    @property
    def usual_range(self) -> float:
        """The mean over its rules, in the air and light of its evidence."""
        return sum(each.assured_range for each in self.fit.bounds) / len(self.rules)

    def result(self, rule: int) -> RuleResult:
        """The bound on the evidence in the present air and light, before any failing part is applied."""
        return self.thinned(self.fit.bounds[rule])

    def thinned(self, result: RuleResult) -> RuleResult:
        """What the present air and light leave of a result from its evidence."""
        share, cause = self.thinning
        if share == 1 or not result.assured_range:
            return result
        explanation = cause.given() if self.thinning.is_noticeable else result.explanation
        return RuleResult(share * result.pcd, share * result.assured_range, result.limited_by_evidence, explanation)

    def add(self, evidence: np.ndarray) -> None:
        """Take samples."""
        self.live.add(evidence)
        self._stale = True

    def restart_clock(self, stamp: float) -> None:
        """The sensor's clock goes on from `stamp`. Later frames will come again, as from a looping bag."""
        self.live.forget_from(stamp)
        self.hurry()

    def hurry(self) -> None:
        """Have the next refresh fit again."""
        self._stale, self._due = True, -math.inf

    def recent(self, live: np.ndarray) -> np.ndarray:
        """The latest objects, in order: those of `live`, which is in order too, after the profile's last."""
        earlier = rows.latest(self.stored.evidence, RECENT_OBJECTS - rows.count(live), self.stored.starts)
        return _after(earlier, with_standing_places(live[:ROWS]))

    def refresh(self, chores: Chores, until: Unchanged, clock: float, max_age: float, now: float) -> None:
        """Have a new fit made, if that is due."""
        has_aged = self.live.oldest < clock - max_age
        if now >= self._due and (self._stale or has_aged) and not chores.has(self):
            chores.add(self, self._refit(until, clock, clock - max_age, only_aged=not self._stale))
            fails = any(self.fit.failures) and self.fit.bounds[-1].assured_range  # it may recover with any object
            self._stale, self._due = False, now + FIT_PERIOD + (0 if fails else self.fit.objects / OBJECTS_PER_SECOND)

    def _refit(self, until: Unchanged, clock: float, oldest: float, only_aged: bool) -> Steps[None]:
        live = yield from self.live.counting(oldest)
        live = select(live, live[TIME] < until.nearly)
        settled = (live[CLOCK] <= clock - min(LAG, (clock - self.live.oldest) / 3)) & (live[TIME] < until.wholly)
        counts = self.stored.counts + frequencies(select(live[:TIME], settled))
        yield 4 * live.shape[1]
        together = _after(self.stored.evidence, live[:ROWS])
        yield 2 * together.shape[1]
        found = yield from fit_in_steps(together, self.rules, self.fit)
        # Forgetting a miss is no reason for a longer range.
        self.fit, self.counts = found.no_longer_than(self.fit) if only_aged else found, counts


def _after(earlier: np.ndarray, live: np.ndarray) -> np.ndarray:
    """Both, in order. An object that has been met again counts as it was today."""
    starts = rows.starts_of(earlier)
    if (again := np.isin(earlier[OBJECT, starts], live[OBJECT, rows.starts_of(live)])).any():
        earlier = earlier.compress(~again.repeat(np.diff(starts, append=earlier.shape[1])), axis=1)
    return without_earlier_visits(np.concatenate([earlier, live], axis=1))
