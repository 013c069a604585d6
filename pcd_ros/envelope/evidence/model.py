"""One class of one detector: its ranges, from what is known and from how the detector has changed since."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pcd_ros.causes import Cause, Explanation
from pcd_ros.envelope.chores import Chores
from pcd_ros.envelope.evidence.change import JUMP, Change, lower_bound
from pcd_ros.envelope.evidence.expectation import Expectation, range_factors
from pcd_ros.envelope.evidence.fit import Fit, fit, fit_in_steps
from pcd_ros.envelope.evidence.ledger import Ledger, Unchanged
from pcd_ros.envelope.evidence.places import Trail
from pcd_ros.envelope.evidence.recent import Recent, tested
from pcd_ros.envelope.evidence.recorder import Recorder
from pcd_ros.envelope.evidence.rows import CLOCK, NO_EVIDENCE, NO_LIVE_EVIDENCE, SERIAL, TIME, in_order, select
from pcd_ros.envelope.limits.limit import Limit, limit_of
from pcd_ros.envelope.types import TOP_RULE, Status
from pcd_ros.metric.assessment import RuleResult
from pcd_ros.metric.bound import objects_needed
from pcd_ros.metric.stepwise import Steps
from pcd_ros.settings import Settings

RECENT_PERIOD = 1.0  # s between tests of the latest objects
SUPPORTED = 0.9  # share of a held range that new objects must assure by themselves to lift the hold
FADING = 3.0  # s in which a suspicion that has passed fades, so that the range does not flutter
GOING_ON = 0.85  # share of the range that a decline leaves besides, since it may go on before that shows
# Share of the range beyond the bumper that any change leaves. With it a vehicle goes on, to meet the objects that tell
# whether it really has any.
CRAWL = 0.1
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

    def __init__(self, name: str, settings: Settings, trail: Trail) -> None:
        self.name = name
        self.titles, self.rules = zip(*settings.rules_of(name).items(), strict=True)
        self.top = self.titles.index(TOP_RULE)
        self.recorder, self.change = Recorder(trail), Change()
        self.held = [math.inf] * len(self.rules)  # m, the most that evidence from before a reset may give
        self.sampled_at = -math.inf  # on the ageing clock
        self._max_age, self._bumper = settings.envelope.max_age, settings.envelope.bumper_offset
        self._factors = np.array([range_factors(rule.probability) for rule in self.rules])
        self._expectation: Expectation | None = None
        self._no_fit = fit(NO_EVIDENCE, self.rules)
        self._first_serial = 0  # of the objects since the last reset
        self._unchanged, self._provisional = Unchanged(), NO_LIVE_EVIDENCE
        self._refreshed_at, self._is_required = -math.inf, True
        self.enter(-math.inf)

    def add(self, ledger: Ledger, neighbours: Sequence[Ledger], evidence: np.ndarray, provisional: np.ndarray) -> bool:
        """Weigh one report's evidence, which the ledger already has. True if a regime begins."""
        if provisional.shape != self._provisional.shape or evidence.size:
            self._provisional, self._stale = provisional, True
        if not evidence.size:
            return False
        self.sampled_at = float(evidence[CLOCK].max())
        source, onset = _known(ledger, neighbours, self.top)[0], self.change.onset
        counts = ledger.counts if source is ledger else ledger.counts + source.counts
        if not (self._expectation and np.array_equal(self._expectation.counts, counts)):
            self._expectation = Expectation(counts)
        fell = self.change.add(evidence, self._expectation.scores(evidence))
        if self.change.onset != onset:
            self._alone, self._due = self._no_fit, -math.inf
        self._keep_drop_apart(ledger)
        self._note_beliefs()
        return fell

    def enter(self, since: float) -> None:
        """Other conditions have begun. A drop `since` then is their doing; an older one, such as mud, stays."""
        if self._unchanged.nearly >= since:
            self.change, self._unchanged = Change(), Unchanged()
        self.change.forget_suspicions()
        self._note_beliefs()
        self._fading, self._provisional = self._suspected, NO_LIVE_EVIDENCE
        self.recent = Recent(NO_EVIDENCE, [()] * len(self.rules))
        self._alone, self._alone_since = self._no_fit, math.inf  # of the objects since a change or a reset
        self._stale, self._due, self._rose_at = True, -math.inf, math.inf

    def reset(self, held: Sequence[float]) -> None:
        """Stamps and track ids begin anew. Earlier evidence gives no more than `held` until new objects bear it out."""
        self.recorder.forget_tracks()
        self.held, self._first_serial = list(held), self.recorder.count
        self.enter(-math.inf)

    def refresh(
        self, chores: Chores, ledger: Ledger, neighbours: Sequence[Ledger], is_required: bool, clock: float, now: float
    ) -> None:
        """Have the fits made that are due. `neighbours` are of the conditions that these lie between."""
        fade, self._refreshed_at = -math.expm1(min(self._refreshed_at - now, 0) / FADING), now
        pairs = zip(self._fading, self._suspected, strict=True)
        self._fading = [new if new < old + 1e-3 else old + fade * (new - old) for old, new in pairs]
        for neighbour in neighbours:
            neighbour.refresh(chores, Unchanged(), clock, self._max_age, now)
        ledger.refresh(chores, self._unchanged, clock, self._max_age, now)
        if (self._stale or is_required != self._is_required) and now >= self._due and not chores.has(self):
            self._stale, self._due, self._is_required = False, now + RECENT_PERIOD, is_required
            chores.add(self, self._test_recent(ledger, neighbours), urgent=True)

    def support(
        self, ledger: Ledger, neighbours: Sequence[Ledger], dropped: Sequence[ClassModel], clock: float
    ) -> list[Support]:
        """Under each rule. `dropped` are the other classes of this detector whose quality has dropped."""
        doubts = [(factor, _SUSPECTED) for factor in self._fading]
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
        crawl = min(self._bumper + CRAWL * (known.assured_range - self._bumper), known.assured_range)
        left = max(known.assured_range * min(suspected, 1), crawl)
        bound = Limit(left, known.explanation, status)
        if not known.assured_range:
            if known.pcd or source.fit.objects < objects_needed(self.rules[rule].probability):
                bound = bound._replace(status=Status.NO_EVIDENCE)
        elif bound.distance > self.held[rule]:
            bound = bound._replace(distance=self.held[rule], explanation=Cause.HELD.given())
        elif self.change.dropped:
            bound = Limit(bound.distance, Cause.DROP.given(), Status.OK, failed=True)
        elif bound.distance < WORTH_TELLING * known.assured_range:
            bound = bound._replace(explanation=cause)
        own, share = ledger.thinned(self._alone.bounds[rule]), min(suspected / established, 1) * self._margin
        if (alone := own.assured_range * share) > bound.distance:
            bound = Limit(alone, cause if alone < WORTH_TELLING * own.assured_range else own.explanation, Status.OK)
            # These objects have shown the rule at every distance, but not in every other part.
            others = [
                each
                for each in (*self.recent.failures[rule], *source.fit.failures[rule])
                if each.part.kind != "distance"
            ]
            failures = [limit_of(each, Status.OK) for each in (*self._alone.failures[rule], *others)]
            return Support(bound, failures, own.pcd, self._alone, clock - self._alone_since)
        failures = [limit_of(each, Status.OK) for each in self.recent.failures[rule]]
        failures += [limit for each in dict.fromkeys([source, ledger]) for limit in _failures(each, rule, status)]
        return Support(
            bound, failures, known.pcd * min(established, 1), source.fit, max(clock - source.live.oldest, 0.0)
        )

    def _note_beliefs(self) -> None:
        """By rule, the factor on the range: of the established state, and with what is suspected."""
        self._margin = margin = GOING_ON if self.change.level < 1 else 1.0
        self._established = (margin * lower_bound(self.change.established, self._factors)).tolist()
        self._suspected = (margin * lower_bound(self.change.suspected, self._factors)).tolist()

    def _keep_drop_apart(self, ledger: Ledger) -> None:
        """Keep the frames of a drop out of the ledger, so that its range is back as soon as the drop is over."""
        before, change = self._unchanged, self.change
        onset = math.inf if change.onset is None else change.onset
        stands_alone = self._alone.bounds[self.top].assured_range and onset < math.inf
        parts_fail = any(each.part.kind != "distance" for each in ledger.fit.failures[self.top])
        if stands_alone and not (ledger.result(self.top).assured_range or parts_fail or ledger.stored.objects):
            # Nothing is left to return to, so the present regime becomes what is known.
            ledger.live.set_aside(lambda evidence: evidence[TIME] < onset)
            self.change, self._unchanged = Change(), Unchanged()
            ledger.hurry()
        elif change.dropped:
            self._unchanged = Unchanged(min(before.nearly, onset), min(before.wholly, onset))
        else:
            if before.nearly < math.inf:
                ledger.live.set_aside(lambda evidence: (evidence[TIME] >= before.nearly) & (evidence[TIME] < onset))
            self._unchanged = Unchanged(wholly=min(before.wholly, onset) if change.level < 1 else math.inf)
        has_risen = self.change.level * JUMP > 1
        if self._rose_at < onset and not has_risen:  # the better spell is over, and must not speak for the present
            ledger.live.set_aside(lambda evidence: (evidence[TIME] >= self._rose_at) & (evidence[TIME] < onset))
            ledger.hurry()
        self._rose_at = min(self._rose_at, onset) if has_risen else math.inf
        if self._unchanged.nearly != before.nearly:
            ledger.hurry()

    def _test_recent(self, ledger: Ledger, neighbours: Sequence[Ledger]) -> Steps[None]:
        began_with, onset, live = self.recent, self.change.onset, ledger.live.fresh()
        yield 6 * live.shape[1]
        alone, new = (
            self._no_fit,
            select(live, (live[SERIAL] >= self._first_serial) & (live[TIME] >= (onset or -np.inf))),
        )
        if onset is not None or min(self.held) < math.inf:
            alone = yield from fit_in_steps(new, self.rules, self._alone)
        known = [_known(ledger, neighbours, rule) for rule in range(len(self.rules))]
        pairs = zip(known, alone.bounds, strict=True)
        claims = [max(result.assured_range or result.pcd, own.assured_range) for (_, result), own in pairs]
        usual = [source.fit.usual[rule] for rule, (source, _) in enumerate(known)]
        evidence = ledger.recent(in_order(np.concatenate([live, self._provisional], axis=1)))
        recent = yield from tested(evidence, self.rules, self.top, claims, usual, anywhere=not self._is_required)
        if self.recent is began_with:  # else other conditions have begun meanwhile
            self.recent, self._alone = recent, alone if onset == self.change.onset else self._no_fit
            self._alone_since = float(new[CLOCK].min(initial=math.inf))
            holds = zip(alone.bounds, self.held, strict=True)
            self.held = [math.inf if own.assured_range > SUPPORTED * held else held for own, held in holds]


_SUSPECTED = Cause.SUSPECTED_DROP.given()


def _failures(ledger: Ledger, rule: int, status: Status) -> list[Limit]:
    """Its failing parts, as far as the present air and light leave their ranges."""
    limits = (limit_of(each, status) for each in ledger.fit.failures[rule])
    return [each._replace(distance=each.distance * ledger.thinning.share) for each in limits]


def _known(ledger: Ledger, neighbours: Sequence[Ledger], rule: int) -> tuple[Ledger, RuleResult]:
    """The result in these conditions, or the lowest of their neighbours', as far as these bear it out."""
    own = ledger.result(rule)
    if neighbours:
        between, poorer = min(
            ((each.result(rule), each) for each in neighbours), key=lambda pair: pair[0].assured_range
        )
        is_measured = ledger.fit.objects >= objects_needed(ledger.rules[rule].probability)
        if is_measured and not own.limited_by_evidence:
            between = between._replace(assured_range=min(between.assured_range, ledger.fit.bounds[rule].pcd))
        if between.assured_range > own.assured_range:
            cause = Cause.BETWEEN_CONDITIONS if neighbours[1:] else Cause.LIKE_CONDITIONS
            return poorer, between if poorer.thinning.is_noticeable else between._replace(explanation=cause.given())
    return ledger, own
