"""The rolling model of one class: its evidence, its fit and its change test."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from pcd_ros.envelope.baseline import Baseline, frequencies, worth_at_most
from pcd_ros.envelope.change import ChangeTest
from pcd_ros.envelope.evidence import CAPACITY, CLOCK, DISTANCE, NO_EVIDENCE, TIME, Log, select, tally
from pcd_ros.envelope.fit import Fit, fit
from pcd_ros.envelope.objects import ObjectNumbers
from pcd_ros.envelope.types import QualityCurve
from pcd_ros.metric.curve import describe
from pcd_ros.samples import Samples
from pcd_ros.settings import Settings

FIT_PERIOD = 1.0  # s; between fits the change test alone shrinks the range, at once
PATIENCE = 0.35  # s for which a fit or a baseline may be put off
MANY_OBJECTS = 30  # with fewer, each one matters more and a fit costs less, so the period is shorter in proportion
BASELINE_PERIOD = 2.0  # s
# The latest frames are what is being tested. As part of the baseline they would make a slow slide look expected.
BASELINE_LAG = 30.0  # s
BASELINE_LAG_SHARE = 0.25  # of the evidence's span, at most
PROFILE_WORTH = 30.0  # objects per band that a profile adds to the baseline
EARLIER_WORTH = 3.0  # and that the time before a recovery adds
RECOVERY_TIME = 30.0  # s after a rise in which no other is looked for
FIRM_CONTRADICTION = 4.5  # log-likelihood ratio; above the metric's, since a profile is tested again at every fit
CURVE_POINTS = 64
# Shares of the range held back for a slide that the change test cannot have seen yet.
SPARSE_TRAFFIC = 0.6  # objects a second, under which a slide outruns the test
SPARSE_RESERVE = 0.1  # at half of that rate, and in proportion to the time between objects
MAX_SPARSE_RESERVE = 0.2
AFTER_DROP_RESERVE = 0.15  # the drop may not be over, and the new baseline is still thin
AFTER_DROP_TIME = 90.0  # s over which that fades


class ClassModel:
    """Times are the camera's; `clock` is the ageing clock and `now` is steady time."""

    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self.log = Log()
        self.test = ChangeTest()
        self.fresh = False  # whether samples came since the caller last cleared this
        self._rules = list(settings.rules_of(name).values())
        self._max_age = settings.envelope.max_age
        self._numbers = ObjectNumbers()
        self._provisional = NO_EVIDENCE
        self._profile = frequencies(NO_EVIDENCE)
        self._baseline = Baseline(self._profile)
        self._recovery: float | None = None  # the onset of a rise, until the frames since then stand on their own
        self._stale = False
        self._dropped_at = -math.inf
        self._fitted_at = self._baseline_at = -math.inf
        self.fit = fit(NO_EVIDENCE, self._rules)
        self._firm: Fit | None = None
        self.suspicion = 0.0
        self.overtaken: float | None = None  # when set, the frames before this time are no longer needed

    def add(self, samples: Samples, provisional: Samples, stamp: float, clock: float) -> None:
        """One report's samples of this class. `stamp` is the frame that was taken at `clock`."""
        # The provisional misses come whole with every report, and mostly as they were.
        unchanged = np.array_equal(self._provisional[[TIME, DISTANCE]], (provisional.time, provisional.distance))
        if unchanged and not len(samples):
            return
        self._stale = True
        self.fresh |= len(samples) > 0 or len(provisional) < self._provisional.shape[1]
        if not unchanged:
            self._provisional = self._evidence(provisional, stamp, clock)
        if len(samples):
            evidence = self._evidence(samples, stamp, clock)
            self.log.add(evidence)
            evidence = evidence[:, -CAPACITY:]
            self.test.add(evidence, self._baseline.scores(evidence))
            rise = self.test.rise()
            if rise is not None and (self._recovery is None or rise > self._recovery + RECOVERY_TIME):
                self._recovery, self._dropped_at = rise, -math.inf
                self._restart_test()
        self.suspicion = self.test.suspicion(self._provisional, self._baseline.scores(self._provisional))

    def expect(self, counts: np.ndarray | None) -> None:
        """Hold samples against a profile's frequencies as well, or no longer."""
        self._profile = frequencies(NO_EVIDENCE) if counts is None else worth_at_most(counts, PROFILE_WORTH)
        self._baseline_at = -math.inf

    def begin_regime(self, onset: float, clock: float) -> None:
        """Discard the frames before `onset`."""
        self.log.discard_before(onset)
        self._provisional = select(self._provisional, self._provisional[TIME] >= onset)
        self._recovery, self._dropped_at = None, clock
        self._restart_test()

    def refresh(self, clock: float, now: float, busy: bool) -> bool:
        """Bring the fit and the baseline up to date, each when it is due, and say whether this update is `busy` now.

        With many objects, work that falls into a busy update waits for the next, which keeps every update short.
        """
        oldest = clock - self._max_age
        crowd = min(self.fit.objects / MANY_OBJECTS, 1)
        patience = PATIENCE if crowd == 1 else 0.0
        outdated = self._stale or (self.fit.samples and self.fit.oldest < oldest)
        if outdated and now >= self._fitted_at + FIT_PERIOD * crowd + busy * patience:
            self._refit(oldest)
            self._fitted_at, self._stale, busy = now, False, True
        if now >= self._baseline_at + BASELINE_PERIOD + busy * patience:
            self._rebase(oldest, clock)
            self._baseline_at, busy = now, True
        return busy

    def refutes(self, claimed: np.ndarray) -> bool:
        """Whether any of (R,) ranges is firmly too long, without the provisional misses, which may yet be a hedge."""
        if not (self.fit.refuted < claimed).any():
            return False
        if self._firm is None:
            self._firm = fit(self._since_recovery(self.log.young(self.fit.oldest)), self._rules, FIRM_CONTRADICTION)
        return bool((self._firm.refuted < claimed).any())

    def reserve(self, clock: float) -> float:
        """The share of the measured range to hold back, since a slide that is under way shows only object by object."""
        sparseness = SPARSE_TRAFFIC * (clock - self.fit.oldest) / max(self.fit.objects, 1)
        sparse = min(max(SPARSE_RESERVE * (sparseness - 1), 0.0), MAX_SPARSE_RESERVE)
        after_drop = AFTER_DROP_RESERVE * max(1 - (clock - self._dropped_at) / AFTER_DROP_TIME, 0.0)
        return 1 - (1 - sparse) * (1 - after_drop)

    def curve(self, clock: float) -> QualityCurve | None:
        """The spline and its spread; None without evidence."""
        evidence = self._since_recovery(self._counted(clock - self._max_age))
        if not evidence.size:
            return None
        curve = describe(tally(evidence))
        distance = np.linspace(curve.spline.near, curve.spline.far, CURVE_POINTS)
        mean = np.clip(curve.spline(distance), 0, 1)
        return QualityCurve(self.name, distance, mean, curve.sigma(distance), curve.change_points)

    def _evidence(self, samples: Samples, stamp: float, clock: float) -> np.ndarray:
        if not len(samples):
            return NO_EVIDENCE
        taken = clock - np.maximum(stamp - samples.time, 0)
        return np.array([samples.time, taken, self._numbers.of(samples), samples.distance, samples.quality])

    def _counted(self, oldest: float) -> np.ndarray:
        young = self.log.young(oldest)
        if not self._provisional.size:
            return young
        return np.concatenate([young, select(self._provisional, self._provisional[CLOCK] >= oldest)], axis=1)

    def _since_recovery(self, evidence: np.ndarray) -> np.ndarray:
        return evidence if self._recovery is None else select(evidence, evidence[TIME] >= self._recovery)

    def _refit(self, oldest: float) -> None:
        evidence, self._firm = self._counted(oldest), None
        self.fit = fit(self._since_recovery(evidence), self._rules)
        if self._recovery is None:
            return
        # Quality has risen, so what held before still holds, until the frames since then show as much by themselves.
        whole = fit(evidence, self._rules)
        if (self.fit.assured < whole.assured).any():
            assured = np.minimum(np.maximum(self.fit.assured, whole.assured), self.fit.refuted)
            self.fit = replace(whole, assured=assured, pcd=np.maximum(self.fit.pcd, assured), refuted=self.fit.refuted)
        elif self.fit.assured.all():
            self.overtaken, self._recovery = self._recovery, None

    def _rebase(self, oldest: float, clock: float) -> None:
        young = self.log.young(oldest)
        counts = self._profile
        if self._recovery is None:
            settled = clock - min(BASELINE_LAG, BASELINE_LAG_SHARE * (clock - self.fit.oldest))
            counts = counts + frequencies(select(young, young[CLOCK] <= settled))
        else:
            earlier = counts + frequencies(select(young, young[TIME] < self._recovery))
            counts = worth_at_most(earlier, EARLIER_WORTH) + frequencies(self._since_recovery(young))
        self._baseline = Baseline(counts)

    def _restart_test(self) -> None:
        self.test = ChangeTest()
        self.suspicion = 0.0
        self._baseline = Baseline(frequencies(NO_EVIDENCE))
        self._stale = True
        self._fitted_at = self._baseline_at = -math.inf
