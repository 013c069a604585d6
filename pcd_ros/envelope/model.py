"""One class in one camera: its ranges, from what is known and from how the detector has changed since."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcd_ros.envelope.change import Change, lower_bound
from pcd_ros.envelope.evidence import CLOCK, NO_EVIDENCE, NO_LIVE_EVIDENCE, SERIAL, TIME, Recorder, objects_of, select
from pcd_ros.envelope.expectation import Expectation, frequencies, range_factors
from pcd_ros.envelope.fit import Fit, fit, parts_of, tally_of
from pcd_ros.envelope.ledger import Ledger
from pcd_ros.envelope.limits import ALL_AROUND, Limit
from pcd_ros.envelope.types import TOP_RULE, QualityCurve, Status
from pcd_ros.metric.assessment import RuleResult
from pcd_ros.metric.bound import objects_needed
from pcd_ros.metric.curve import describe
from pcd_ros.metric.parts import Failure
from pcd_ros.settings import Settings

RECENT_OBJECTS = 128  # that are also tested by themselves, so that a long past cannot hide what fails now
RECENT_PERIOD = 1.0  # s between those tests
SUPPORTED = 0.9  # share of a held range that live evidence must assure by itself to lift the hold
FADING = 3.0  # s in which a suspicion that has passed fades, so that the range does not flutter
AHEAD = 1.3  # power of a suspected factor: a slide has gone farther than its mean since the onset shows
CURVE_POINTS = 64


@dataclass(frozen=True)
class Support:
    """What the evidence supports under one rule."""

    limits: list[Limit]  # the failing parts, and last the bound
    pcd: float  # m
    basis: Fit
    age: float  # s that the live part of the basis spans


class ClassModel:
    """Times are the camera's; `clock` is the ageing clock and `now` is steady time."""

    def __init__(self, name: str, settings: Settings, join_tracks: bool) -> None:
        self.name = name
        self.titles, self.rules = zip(*settings.rules_of(name).items(), strict=True)
        self.top = self.titles.index(TOP_RULE)
        self.recorder = Recorder(join_tracks)
        self.change = Change()
        self.provisional = NO_LIVE_EVIDENCE
        self.sampled_at = -math.inf  # on the ageing clock
        self.refuted: Failure | None = None  # where the recent objects stop meeting the top rule
        self._max_age = settings.envelope.max_age
        self._factors = np.array([range_factors(rule.probability) for rule in self.rules])
        self._established = self._suspected = self._latest = [1.0] * len(self.rules)
        self._faded_at = -math.inf
        self._expectation = Expectation(frequencies(NO_EVIDENCE), 1.0)
        self.held = [math.inf] * len(self.rules)
        self._first_serial = 0  # of the objects since the last reset
        self._left_at = math.inf  # when the detector left the state that the ledger describes
        self._recent, self._own = NO_LIVE_EVIDENCE, fit(NO_EVIDENCE, self.rules)
        self._failures = self._own.failures
        self._stale, self._due = False, -math.inf

    def add(self, ledger: Ledger, evidence: np.ndarray, provisional: np.ndarray, clock: float) -> bool:
        """Weigh one report's evidence, which the ledger already has. True if it establishes a drop."""
        if not np.array_equal(provisional[:CLOCK], self.provisional[:CLOCK], equal_nan=True):
            self.provisional = provisional
            ledger.add(NO_LIVE_EVIDENCE)
        elif not evidence.size:
            return False
        onset, fell, self._stale = self.change.onset, False, True
        if evidence.size:
            fell, self.sampled_at = self.change.add(evidence, self._expectation.scores(evidence)), clock
        if self.change.onset != onset:
            self._due = -math.inf
        self.change.suspect(provisional, self._expectation.scores(provisional))
        self._note_beliefs(afresh=self.change.onset != onset)
        return fell

    def enter(self, explains_drop_since: float) -> None:
        """Other conditions begin. A drop that began just before is their doing; an older one, such as mud, stays."""
        if not self.change.dropped or self._left_at >= explains_drop_since:
            self.change, self._left_at = Change(), math.inf
        self.change.forget_suspicions()
        self._note_beliefs()
        self.provisional = NO_LIVE_EVIDENCE
        self._stale, self._due = True, -math.inf

    def reset(self, held: Sequence[float]) -> None:
        """Stamps and track ids begin anew. Earlier evidence gives no more than `held` until new objects bear it out."""
        self.recorder.forget_tracks()
        self.held, self._first_serial = list(held), self.recorder.count
        self.enter(-math.inf)

    def refresh(self, ledger: Ledger, lenders: Sequence[Ledger], clock: float, now: float) -> None:
        """Bring the fits up to date, each when it is due. `lenders` are of the conditions that these lie between."""
        self._follow_change(ledger)
        fade, self._faded_at = -math.expm1(min(self._faded_at - now, 0) / FADING), now
        self._suspected = [
            min(new, old + fade * (new - old)) for old, new in zip(self._suspected, self._latest, strict=True)
        ]
        refitted = [lender.refresh(NO_LIVE_EVIDENCE, math.inf, clock, self._max_age, now) for lender in lenders]
        refitted.append(ledger.refresh(self.provisional, self._left_at, clock, self._max_age, now))
        if any(refitted) or math.isinf(self._due):
            lender = min(lenders, key=lambda each: each.result(self.top).assured_range, default=None)
            self._expectation = Expectation(
                ledger.counts + (lender.counts if lender else 0), self.rules[self.top].quality
            )
            self._stale = True
        if self._stale and now >= self._due:
            self._test_recent(ledger, lenders)
            self._stale, self._due = False, now + RECENT_PERIOD

    def support(
        self, ledger: Ledger, lenders: Sequence[Ledger], dropped: Sequence[ClassModel], clock: float
    ) -> list[Support]:
        """Under each rule. `dropped` are the other classes of this camera whose quality has dropped."""
        suspected, cause = self._suspected, ["the latest objects were detected less well"] * len(self.rules)
        for other in dropped:
            shared = lower_bound(self.change.given(other.change), self._factors).tolist()
            words = f"detection of {other.name} has become worse"
            cause = [
                words if theirs < ours else old for ours, theirs, old in zip(suspected, shared, cause, strict=True)
            ]
            suspected = list(map(min, suspected, shared))
        return [self._support(ledger, lenders, rule, suspected[rule], cause[rule], clock) for rule in range(len(cause))]

    def _support(
        self, ledger: Ledger, lenders: Sequence[Ledger], rule: int, suspected: float, cause: str, clock: float
    ) -> Support:
        """What was known, times what the change leaves of it; or what the objects since the change show themselves."""
        source, known = self._known(ledger, lenders, rule)
        established, basis = self._established[rule], source.fit
        status = Status.PRIOR if source.is_prior or source is not ledger else Status.OK
        if not known.assured_range and (known.pcd or basis.objects < objects_needed(self.rules[rule].probability)):
            status = Status.NO_EVIDENCE
        bound = Limit(_lowered(known, min(established, 1), min(suspected, 1)), known.limited_by, status)
        if known.assured_range and suspected < min(established, 1):
            bound = bound._replace(words=cause)
        elif known.assured_range and suspected < 1:
            bound = bound._replace(words="detection has become worse", status=Status.OK, failed=True)
        if bound.distance > self.held[rule]:
            bound = bound._replace(distance=self.held[rule], words="held since a restart, until new objects show more")
        pcd, failures, oldest = known.pcd * min(established, 1), basis.failures[rule], min(source.oldest, clock)
        own, share = self._own.bounds[rule], min(suspected / established, 1) if established else 1
        if (alone := _lowered(own, 1.0, share)) > bound.distance:
            bound = Limit(alone, cause if share < 1 else own.limited_by, Status.OK)
            basis, pcd, failures, oldest = self._own, own.pcd, (), float(self._recent[CLOCK].min())
        limits = [_limit_of(each, Status.OK) for each in self._failures[rule]]
        limits += [_limit_of(each, Status.PRIOR if source.is_prior else Status.OK) for each in failures]
        return Support([*limits, bound], pcd, basis, clock - oldest)

    def curve(self) -> QualityCurve | None:
        """The spline and its spread, of the recent objects; None without any."""
        if not self._recent.size:
            return None
        curve = describe(tally_of(self._recent, objects_of(self._recent)))
        distance = np.linspace(curve.spline.near, curve.spline.far, CURVE_POINTS)
        mean = np.clip(curve.spline(distance), 0, 1)
        return QualityCurve(self.name, distance, mean, curve.sigma(distance), curve.change_points)

    def _note_beliefs(self, afresh: bool = True) -> None:
        self._latest = lower_bound(self.change.suspected, self._factors).tolist()
        if afresh:
            self._suspected = self._latest
        self._established = lower_bound(self.change.established, self._factors).tolist()

    def _follow_change(self, ledger: Ledger) -> None:
        """Keep the frames of a drop out of the ledger, so that its range is back as soon as the drop is over."""
        onset = self.change.onset
        if (
            self.change.dropped
            and self._own.bounds[self.top].assured_range
            and not ledger.result(self.top).assured_range
        ):
            # Nothing is left to return to, so the present regime becomes what is known.
            ledger.set_aside(ledger.live[TIME] < onset)
            self.change = Change()
            self._note_beliefs()
        elif self.change.dropped and onset is not None and onset < self._left_at:
            self._left_at = onset
            ledger.hurry()
        elif not self.change.dropped and onset is not None and onset > self._left_at:
            ledger.set_aside((ledger.live[TIME] >= self._left_at) & (ledger.live[TIME] < onset))
        if not self.change.dropped and math.isfinite(self._left_at):
            self._left_at = math.inf
            ledger.hurry()

    def _known(self, ledger: Ledger, lenders: Sequence[Ledger], rule: int) -> tuple[Ledger, RuleResult]:
        """The result in these conditions, or the lower of those that they lie between if that is longer."""
        own = ledger.result(rule)
        lender = min(lenders, key=lambda each: each.result(rule).assured_range, default=None)
        if lender and (lent := lender.result(rule)).assured_range > own.assured_range:
            return lender, lent._replace(
                limited_by="the light or weather lies between two known ones; the lower range holds"
            )
        return ledger, own

    def _test_recent(self, ledger: Ledger, lenders: Sequence[Ledger]) -> None:
        live, onset = ledger.live, self.change.onset
        recent = live[SERIAL] >= max(self.recorder.count - RECENT_OBJECTS, self._first_serial)
        live = np.concatenate([select(live, recent), self.provisional], axis=1)
        self._recent = live = live if onset is None else select(live, live[TIME] >= onset)
        stands_alone = onset is not None or math.isfinite(min(self.held))
        self._own = fit(live if stands_alone else NO_EVIDENCE, self.rules)
        own = [each.assured_range for each in self._own.bounds]
        self.held = [math.inf if alone > SUPPORTED * held else held for alone, held in zip(own, self.held, strict=True)]
        self._failures, self.refuted = ((),) * len(self.rules), None
        if not live.size:
            return
        parts = parts_of(live, objects_of(live))
        carried = [
            self._known(ledger, lenders, rule)[1].assured_range * min(factor, 1)
            for rule, factor in enumerate(self._established)
        ]
        self._failures = tuple(
            parts.failures(rule.quality, rule.probability, within) if (within := max(claims)) else ()
            for rule, *claims in zip(self.rules, carried, own, strict=True)
        )
        rule = self.rules[self.top]
        self.refuted = next(
            (each for each in parts.failures(rule.quality, rule.probability, parts.far) if each.kind == "distance"),
            None,
        )


def _lowered(result: RuleResult, established: float, suspected: float) -> float:
    """A range under a change. The errors of the bound and of the suspicion are independent, and add in squares."""
    if suspected >= established or not result.assured_range:
        return result.assured_range * suspected
    share = (suspected / established) ** AHEAD
    combined = result.pcd - math.hypot(result.pcd - result.assured_range, result.pcd * (1 - share))
    return established * max(combined, result.assured_range * share)


def _limit_of(failure: Failure, status: Status) -> Limit:
    bearings = (failure.low, failure.high) if failure.kind == "bearing" else ALL_AROUND
    return Limit(failure.holds_to, failure.words, status, True, bearings)
