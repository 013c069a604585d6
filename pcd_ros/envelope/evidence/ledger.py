"""All that is known of one class in one condition: a profile's objects and those of this drive, counted together."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pcd_ros.envelope.evidence import rows
from pcd_ros.envelope.evidence.expectation import frequencies
from pcd_ros.envelope.evidence.fit import fit
from pcd_ros.envelope.evidence.rows import CLOCK, NO_EVIDENCE, NO_LIVE_EVIDENCE, SERIAL, TIME, select
from pcd_ros.envelope.profile.stored import Stored
from pcd_ros.metric.assessment import RuleResult
from pcd_ros.settings import Rule

LIVE_OBJECTS = 1024  # the latest ones count; earlier ones are kept for the next profile only
FIT_PERIOD = 1.0  # s between fits of little evidence
OBJECTS_PER_SECOND = 40  # for so many objects the period is a second longer, since one more then matters less
# The latest frames are what is being tested. As part of what is expected they would make a slow slide look normal.
LAG = 30.0  # s, or a third of the drive so far


class Ledger:
    """`clock` is the ageing clock and `now` is steady time."""

    def __init__(self, rules: Sequence[Rule], stored: Stored) -> None:
        self.rules, self.stored = rules, stored
        self.fit = fit(NO_EVIDENCE, rules)
        self.counts = frequencies(NO_EVIDENCE)  # what live samples are tested against
        self.oldest = math.inf  # on the ageing clock, of the live frames
        self._chunks = [NO_LIVE_EVIDENCE]
        self._thinned_to = 0
        self._archive = NO_EVIDENCE
        self._stale, self._due = True, -math.inf

    @property
    def live(self) -> np.ndarray:
        """The evidence of this drive that still counts."""
        if len(self._chunks) > 1:
            self._chunks = [np.concatenate(self._chunks, axis=1)]
        return self._chunks[0]

    @property
    def is_prior(self) -> bool:
        """Whether most of the evidence is the profile's."""
        return 2 * self.stored.objects > self.fit.objects

    def result(self, rule: int) -> RuleResult:
        """The bound on the evidence, before any failing part is applied."""
        return self.fit.bounds[rule]

    def measured(self, provisional: np.ndarray) -> np.ndarray:
        """All evidence of this drive, for the next profile."""
        return np.concatenate([self._archive, self.live[:SERIAL], provisional[:SERIAL]], axis=1)

    def add(self, evidence: np.ndarray) -> None:
        """Take samples, or with none, note that the provisional misses have changed."""
        self._chunks.append(evidence)
        self._stale = True

    def set_aside(self, which: np.ndarray) -> None:
        """Keep these (N,) live samples for the next profile only."""
        if which.any():
            archive = np.concatenate([self._archive, select(self.live, which)[:SERIAL]], axis=1)
            self._archive, self._chunks = rows.capped(rows.thinned(archive)), [select(self.live, ~which)]
            self._stale = True

    def restart_clock(self, stamp: float) -> None:
        """The sensor's clock goes on from `stamp`. Later frames will come again, as from a looping bag."""
        live = self.live.compress(self.live[TIME] < stamp, axis=1)
        live[TIME] = -math.inf
        self._chunks = [live]
        self.hurry()

    def fit_stored(self) -> None:
        """Fit before any drive has begun."""
        self.refresh(NO_LIVE_EVIDENCE, math.inf, 0.0, math.inf, -math.inf)

    def hurry(self) -> None:
        """Have the next refresh fit again."""
        self._stale, self._due = True, -math.inf

    def refresh(self, provisional: np.ndarray, until: float, clock: float, max_age: float, now: float) -> bool:
        """Fit the frames before `until` if that is due, and say whether it was."""
        if now < self._due or not (self._stale or self.oldest < clock - max_age):
            return False
        before, only_aged = self.fit, not self._stale
        if self.live.shape[1] > 1.25 * self._thinned_to + LIVE_OBJECTS:
            self._chunks = [rows.thinned(self.live)]
            serials = np.unique(self.live[SERIAL])
            self.set_aside(self.live[SERIAL] < serials[-LIVE_OBJECTS:][0])
            self._thinned_to = self.live.shape[1]
        self.set_aside(self.live[CLOCK] < clock - max_age)
        self.oldest = float(self.live[CLOCK].min(initial=math.inf))
        live = np.concatenate([self.live, provisional], axis=1)
        live = select(live, live[TIME] < until)
        self.fit = fit(rows.union(self.stored.evidence, live[:SERIAL]), self.rules)
        if only_aged:  # forgetting a miss is no reason for a longer range
            pairs = zip(self.fit.bounds, before.bounds, strict=True)
            self.fit = replace(self.fit, bounds=tuple(min(pair, key=lambda each: each.assured_range) for pair in pairs))
        settled = self.live[CLOCK] <= clock - min(LAG, (clock - self.oldest) / 3)
        self.counts = self.stored.counts + frequencies(select(self.live, settled & (self.live[TIME] < until)))
        self._stale, self._due = False, now + FIT_PERIOD + self.fit.objects / OBJECTS_PER_SECOND
        return True
