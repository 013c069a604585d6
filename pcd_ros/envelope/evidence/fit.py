"""The metric of a body of evidence, under the rules of its class."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcd_ros.envelope.evidence.rows import BEARING, CELLS, DISTANCE, FARTHEST, HEIGHT, QUALITY, objects_of
from pcd_ros.metric.assessment import RuleResult, explain_bound, limited_by_parts
from pcd_ros.metric.bound import assured_range
from pcd_ros.metric.exceedance import Exceedance
from pcd_ros.metric.parts import Failure, Parts
from pcd_ros.metric.tally import Tally, cell_of
from pcd_ros.settings import Rule

PCD_GROUPS = 256  # into which more objects are pooled for the PCD, which hardly moves it and bounds the cost


@dataclass(frozen=True)
class Fit:
    """What evidence says under each of R rules."""

    bounds: tuple[RuleResult, ...]  # before any failing part is applied
    failures: tuple[tuple[Failure, ...], ...]
    objects: int = 0
    samples: int = 0
    near: float = 0.0  # m
    far: float = 0.0

    def result(self, rule: int) -> RuleResult:
        """With the failing parts applied."""
        return limited_by_parts(self.bounds[rule], self.failures[rule])


def tally_of(evidence: np.ndarray, objects: np.ndarray, cells: int = CELLS, groups: int | None = None) -> Tally:
    """At least one sample, by cell and object."""
    cell = cell_of(evidence[DISTANCE], FARTHEST, cells)
    return Tally(evidence[DISTANCE], evidence[QUALITY], objects, cell, groups or len(objects))


def parts_of(evidence: np.ndarray, objects: np.ndarray) -> Parts:
    """At least one sample, by part."""
    return Parts(evidence[DISTANCE], evidence[QUALITY], objects, evidence[BEARING], evidence[HEIGHT])


def fit(evidence: np.ndarray, rules: Sequence[Rule]) -> Fit:
    """Of any number of samples."""
    if not evidence.size:
        bounds = tuple(RuleResult(0.0, 0.0, True, explain_bound(rule, 0, 0.0, 0.0, True)) for rule in rules)
        return Fit(bounds, ((),) * len(rules))
    objects = objects_of(evidence)
    tally, parts = tally_of(evidence, objects), parts_of(evidence, objects)
    grouped = tally if tally.objects <= PCD_GROUPS else tally_of(evidence, objects, groups=PCD_GROUPS)
    qualities, probabilities = sorted({rule.quality for rule in rules}), sorted({rule.probability for rule in rules})
    pcds, ends = Exceedance(grouped, np.array(qualities)).pcd(np.array(probabilities))
    results, failures = [], []
    for rule in rules:
        place = qualities.index(rule.quality), probabilities.index(rule.probability)
        pcd, limited = float(pcds[place]), bool(ends[place])
        bound = assured_range(tally, rule.quality, rule.probability, pcd)
        results.append(RuleResult(pcd, bound, limited, explain_bound(rule, tally.objects, pcd, bound, limited)))
        failures.append(parts.failures(rule.quality, rule.probability, bound))
    span = float(tally.near[0]), float(tally.far[-1])
    return Fit(tuple(results), tuple(failures), tally.objects, evidence.shape[1], *span)
