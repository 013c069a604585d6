"""The metric of a body of evidence, under the rules of its class."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pcd_ros.envelope.evidence.lapses import lapse
from pcd_ros.envelope.evidence.rows import BEARING, CELLS, DISTANCE, FARTHEST, HEIGHT, QUALITY, TIME, objects_of
from pcd_ros.metric.alarms import BEST_SHARE
from pcd_ros.metric.assessment import RuleResult, explain_bound, limited_by_parts
from pcd_ros.metric.bound import bound_in_steps
from pcd_ros.metric.exceedance import Exceedance
from pcd_ros.metric.failing import Parts
from pcd_ros.metric.parts import Failure
from pcd_ros.metric.stepwise import Steps, finished
from pcd_ros.metric.tally import Tally, cell_of
from pcd_ros.settings import Rule

PCD_GROUPS = 256  # into which more objects are pooled for the PCD, which hardly moves it and bounds the cost


@dataclass(frozen=True)
class Fit:
    """What evidence says under each of R rules."""

    bounds: tuple[RuleResult, ...]  # before any failing part is applied
    failures: tuple[tuple[Failure, ...], ...]
    usual: tuple[float, ...]  # the share of good frames within each bound; without one, what is hoped for
    lapses: tuple[float, ...]  # s, within each bound
    objects: int = 0
    samples: int = 0
    near: float = 0.0  # m
    far: float = 0.0

    def result(self, rule: int) -> RuleResult:
        """With the failing parts applied."""
        return limited_by_parts(self.bounds[rule], self.failures[rule])

    def no_longer_than(self, other: Fit) -> Fit:
        """With the shorter of the two bounds under each rule."""
        pairs = zip(self.bounds, other.bounds, strict=True)
        return replace(self, bounds=tuple(min(pair, key=lambda each: each.assured_range) for pair in pairs))


def tally_of(evidence: np.ndarray, objects: np.ndarray, cells: int = CELLS, groups: int | None = None) -> Tally:
    """At least one sample, by cell and object."""
    cell = cell_of(evidence[DISTANCE], FARTHEST, cells)
    return Tally(evidence[DISTANCE], evidence[QUALITY], objects, cell, groups or len(objects))


def parts_of(evidence: np.ndarray, objects: np.ndarray) -> Parts:
    """At least one sample, in order, by part."""
    return Parts(evidence[DISTANCE], evidence[QUALITY], objects, evidence[BEARING], evidence[HEIGHT], evidence[TIME])


def failing_parts(parts: Parts, rule: Rule, claim: float, usual: float) -> Steps[tuple[Failure, ...]]:
    """Within a range, or else a PCD. Without either, at any distance: that limits a class that is not required."""
    within = parts.tested_to(rule.quality, claim) if claim else parts.far
    return (yield from parts.search(rule.quality, rule.probability, within, usual))


def fit(evidence: np.ndarray, rules: Sequence[Rule]) -> Fit:
    """Of any number of samples, in order."""
    return finished(fit_in_steps(evidence, rules))


def fit_in_steps(evidence: np.ndarray, rules: Sequence[Rule], before: Fit | None = None) -> Steps[Fit]:
    """`before` is the last fit of the same growing evidence."""
    if not (size := evidence.shape[1]):
        bounds = tuple(RuleResult(0.0, 0.0, True, explain_bound(rule, 0, 0.0, 0.0, True)) for rule in rules)
        return Fit(bounds, ((),) * len(rules), tuple(map(_hoped_for, rules)), (0.0,) * len(rules))
    objects = objects_of(evidence)
    yield size
    tally = tally_of(evidence, objects)
    yield 2 * size
    grouped = tally if tally.objects <= PCD_GROUPS else tally_of(evidence, objects, groups=PCD_GROUPS)
    yield 2 * size
    qualities, probabilities = sorted({rule.quality for rule in rules}), sorted({rule.probability for rule in rules})
    pcds, ends = Exceedance(grouped, np.array(qualities)).pcd(np.array(probabilities))
    yield size + 3 * grouped.visits.size
    parts = parts_of(evidence, objects)
    yield 2 * size
    results, failures, usual, lapses = [], [], [], []
    for index, rule in enumerate(rules):
        place = qualities.index(rule.quality), probabilities.index(rule.probability)
        pcd, limited = float(pcds[place]), bool(ends[place])
        shown_to = before.bounds[index].assured_range if before else 0.0
        bound = yield from bound_in_steps(tally, rule.quality, rule.probability, pcd, shown_to)
        results.append(RuleResult(pcd, bound, limited, explain_bound(rule, tally.objects, pcd, bound, limited)))
        usual.append(parts.usual_share(rule.quality, bound) if bound else _hoped_for(rule))
        yield size
        lapses.append(lapse(evidence, objects, rule.quality, bound))
        yield 2 * size
        failures.append((yield from failing_parts(parts, rule, bound or pcd, usual[-1])))
    span = float(tally.near[0]), float(tally.far[-1])
    return Fit(tuple(results), tuple(failures), tuple(usual), tuple(lapses), tally.objects, size, *span)


def _hoped_for(rule: Rule) -> float:
    return (rule.probability + BEST_SHARE) / 2
