"""One class of one detector: its ranges, from what is known and from how the detector has changed since."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pcd_ros.causes import Cause, Explanation
from pcd_ros.envelope.evidence.change import Change, lower_bound
from pcd_ros.envelope.evidence.expectation import Expectation, frequencies, range_factors
from pcd_ros.envelope.evidence.fit import Fit
from pcd_ros.envelope.evidence.ledger import Ledger
from pcd_ros.envelope.evidence.recent import Recent
from pcd_ros.envelope.evidence.rows import CLOCK, NO_EVIDENCE, NO_LIVE_EVIDENCE, SERIAL, TIME, Recorder, select
from pcd_ros.envelope.limits.limit import Limit, limit_of
from pcd_ros.envelope.types import TOP_RULE, Status
from pcd_ros.metric.assessment import RuleResult
from pcd_ros.metric.bound import objects_needed
from pcd_ros.settings import Settings

RECENT_OBJECTS = 128  # that are also tested by themselves
RECENT_PERIOD = 1.0  # s between those tests
SUPPORTED = 0.9  # share of a held range that new objects must assure by themselves to lift the hold
FADING = 3.0  # s in which a suspicion that has passed fades, so that the range does not flutter
WORTH_TELLING = 0.8  # share of the range under which a suspicion is named as the limit; it always takes a little


class Support(NamedTuple):
    """What the evidence supports under one rule."""

    bound: Limit
    failures: list[Limit]
    pcd: float  # m
    basis: Fit
    age: float  # s that the live part of the basis spans


class ClassModel:
    """Times are the sensor's; `clock` is the ageing clock and `now` is steady time."""

    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self.titles, self.rules = zip(*settings.rules_of(name).items(), strict=True)
        self.top = self.titles.index(TOP_RULE)
        self.recorder = Recorder()
        self.change = Change()
        self.provisional = NO_LIVE_EVIDENCE
        self.sampled_at = -math.inf  # on the ageing clock
        self.held = [math.inf] * len(self.rules)  # m, the most that evidence from before a reset may give
        self.recent = Recent(NO_LIVE_EVIDENCE, self.rules, self.top, self.held, False)
        self._max_age = settings.envelope.max_age
        self._factors = np.array([range_factors(rule.probability) for rule in self.rules])
        # By rule, the factor on the range: of the regime; with what is suspected now; and with what was, as it fades.
        self._established = self._suspected = self._fading = [1.0] * len(self.rules)
        self._expectation = Expectation(frequencies(NO_EVIDENCE), 1.0)
        self._first_serial = 0  # of the objects since the last reset
        self._dropped_at = math.inf  # when the detector fell from the state that the ledger describes
        self._stale, self._due, self._refreshed_at = False, -math.inf, -math.inf

    def add(self, ledger: Ledger, evidence: np.ndarray, provisional: np.ndarray, clock: float) -> bool:
        """Weigh one report's evidence, which the ledger already has. True if a regime begins."""
        if not np.array_equal(provisional[:CLOCK], self.provisional[:CLOCK], equal_nan=True):
            self.provisional = provisional
            ledger.add(NO_LIVE_EVIDENCE)
        elif not evidence.size:
            return False
        onset, fell, self._stale = self.change.onset, False, True
        if evidence.size:
            fell, self.sampled_at = self.change.add(evidence, self._expectation.scores(evidence)), clock
            self._keep_drop_apart(ledger)
        self.change.suspect(provisional, self._expectation.scores(provisional))
        self._note_beliefs(afresh=self.change.onset != onset)
        return fell

    def enter(self, since: float) -> None:
        """Other conditions have begun. A drop `since` then is their doing; an older one, such as mud, stays."""
        if self._dropped_at >= since:
            self.change, self._dropped_at = Change(), math.inf
        self.change.forget_suspicions()
        self.provisional = NO_LIVE_EVIDENCE
        self._note_beliefs(afresh=True)

    def reset(self, held: Sequence[float]) -> None:
        """Stamps and track ids begin anew. Earlier evidence gives no more than `held` until new objects bear it out."""
        self.recorder.forget_tracks()
        self.held, self._first_serial = list(held), self.recorder.count
        self.enter(-math.inf)

    def refresh(self, ledger: Ledger, neighbours: Sequence[Ledger], clock: float, now: float) -> None:
        """Bring the fits up to date, each when it is due. `neighbours` are of the conditions that these lie between."""
        fade, self._refreshed_at = -math.expm1(min(self._refreshed_at - now, 0) / FADING), now
        pairs = zip(self._fading, self._suspected, strict=True)
        self._fading = [new if new < old + 1e-3 else old + fade * (new - old) for old, new in pairs]
        refitted = [
            neighbour.refresh(NO_LIVE_EVIDENCE, math.inf, clock, self._max_age, now) for neighbour in neighbours
        ]
        refitted.append(ledger.refresh(self.provisional, self._dropped_at, clock, self._max_age, now))
        if any(refitted) or math.isinf(self._due):
            source = _known(ledger, neighbours, self.top)[0]
            counts = ledger.counts if source is ledger else ledger.counts + source.counts
            self._expectation, self._stale = Expectation(counts, self.rules[self.top].quality), True
        if self._stale and now >= self._due:
            self._test_recent(ledger, neighbours)
            self._stale, self._due = False, now + RECENT_PERIOD

    def support(
        self, ledger: Ledger, neighbours: Sequence[Ledger], dropped: Sequence[ClassModel], clock: float
    ) -> list[Support]:
        """Under each rule. `dropped` are the other classes of this detector whose quality has dropped."""
        doubts = [(factor, Cause.SUSPECTED_DROP.given()) for factor in self._fading]
        for other in dropped:
            shared = lower_bound(self.change.given(other.change), self._factors).tolist()
            explanation = Cause.OTHER_CLASS_DROPPED.given(other=other.name)
            doubts = [(new, explanation) if new < old[0] else old for old, new in zip(doubts, shared, strict=True)]
        return [self._support(ledger, neighbours, rule, doubt, clock) for rule, doubt in enumerate(doubts)]

    def _support(
        self, ledger: Ledger, neighbours: Sequence[Ledger], rule: int, doubt: tuple[float, Explanation], clock: float
    ) -> Support:
        """What was known, times what the change leaves of it; or what the objects since the change show themselves."""
        (source, known), (suspected, cause) = _known(ledger, neighbours, rule), doubt
        established = self._established[rule]
        status = Status.PRIOR if source.is_prior or source is not ledger else Status.OK
        failures = [limit_of(each, Status.OK) for each in self.recent.failures[rule]]
        bound = Limit(known.assured_range * min(suspected, 1), known.explanation, status)
        if not known.assured_range:
            if known.pcd or source.fit.objects < objects_needed(self.rules[rule].probability):
                bound = bound._replace(status=Status.NO_EVIDENCE)
        elif bound.distance > self.held[rule]:
            bound = bound._replace(distance=self.held[rule], explanation=Cause.HELD.given())
        elif suspected < 1 and self.change.dropped:
            bound = Limit(bound.distance, Cause.DROP.given(), Status.OK, failed=True)
        elif bound.distance < WORTH_TELLING * known.assured_range:
            bound = bound._replace(explanation=cause)
        own, share = self.recent.fit.bounds[rule], min(suspected / established, 1) if established else 1
        if (alone := own.assured_range * share) > bound.distance:
            bound = Limit(alone, cause if alone < WORTH_TELLING * own.assured_range else own.explanation, Status.OK)
            return Support(bound, failures, own.pcd, self.recent.fit, clock - float(self.recent.evidence[CLOCK].min()))
        failures += [limit_of(each, status) for each in source.fit.failures[rule]]
        return Support(bound, failures, known.pcd * min(established, 1), source.fit, max(clock - source.oldest, 0.0))

    def _note_beliefs(self, afresh: bool) -> None:
        self._established = lower_bound(self.change.established, self._factors).tolist()
        self._suspected = lower_bound(self.change.suspected, self._factors).tolist()
        if afresh:
            self._fading, self._due = self._suspected, -math.inf

    def _keep_drop_apart(self, ledger: Ledger) -> None:
        """Keep the frames of a drop out of the ledger, so that its range is back as soon as the drop is over."""
        before, onset = self._dropped_at, self.change.onset
        if onset is not None and before < onset:  # that regime is over; without an onset it was a false alarm
            ledger.set_aside((ledger.live[TIME] >= before) & (ledger.live[TIME] < onset))
        self._dropped_at = onset if onset is not None and self.change.dropped else math.inf
        stands_alone = self.recent.fit.bounds[self.top].assured_range > 0
        if self.change.dropped and stands_alone and not ledger.result(self.top).assured_range:
            # Nothing is left to return to, so the present regime becomes what is known.
            ledger.set_aside(ledger.live[TIME] < self._dropped_at)
            self.change, self._dropped_at = Change(), math.inf
        if self._dropped_at != before:
            ledger.hurry()

    def _test_recent(self, ledger: Ledger, neighbours: Sequence[Ledger]) -> None:
        onset, first = self.change.onset, max(self.recorder.count - RECENT_OBJECTS, self._first_serial)
        evidence = np.concatenate([select(ledger.live, ledger.live[SERIAL] >= first), self.provisional], axis=1)
        if onset is not None:
            evidence = select(evidence, evidence[TIME] >= onset)
        factors = enumerate(self._established)
        claims = [_known(ledger, neighbours, rule)[1].assured_range * min(factor, 1) for rule, factor in factors]
        self.recent = Recent(evidence, self.rules, self.top, claims, onset is not None or min(self.held) < math.inf)
        pairs = zip(self.recent.fit.bounds, self.held, strict=True)
        self.held = [math.inf if own.assured_range > SUPPORTED * held else held for own, held in pairs]


def _known(ledger: Ledger, neighbours: Sequence[Ledger], rule: int) -> tuple[Ledger, RuleResult]:
    """The result in these conditions, or the lower of those that they lie between, as far as these bear it out."""
    own = ledger.result(rule)
    if neighbours:
        between, poorer = min(
            ((each.result(rule), each) for each in neighbours), key=lambda pair: pair[0].assured_range
        )
        is_measured = ledger.fit.objects >= objects_needed(ledger.rules[rule].probability)
        if is_measured and not own.limited_by_evidence:
            between = between._replace(assured_range=min(between.assured_range, own.pcd))
        if between.assured_range > own.assured_range:
            return poorer, between._replace(explanation=Cause.BETWEEN_CONDITIONS.given())
    return ledger, own
