"""From one class's samples to its ranges under the rules, with what limits each. The live model does the same."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from pcd_ros.causes import Cause, Explanation
from pcd_ros.metric.bound import objects_needed
from pcd_ros.metric.evaluation import Evaluation, evaluate, numbered
from pcd_ros.metric.failing import Parts
from pcd_ros.metric.objects import TrackJoiner
from pcd_ros.metric.parts import Failure
from pcd_ros.samples import Samples


class Thresholds(Protocol):
    """A rule."""

    @property
    def quality(self) -> float:
        """The threshold on IoU times confidence."""

    @property
    def probability(self) -> float:
        """The threshold on the probability of exceeding it."""


class RuleResult(NamedTuple):
    """One class under one rule."""

    pcd: float  # m
    assured_range: float  # m
    limited_by_evidence: bool  # the rule still holds at the farthest sample
    explanation: Explanation  # of what keeps the assured range from being longer

    @property
    def limited_by(self) -> str:
        """The explanation in words."""
        return self.explanation.sentence

    def as_json(self) -> dict[str, float | bool | str]:
        """As the tools' files have it."""
        figures = {"pcd": self.pcd, "assured_range": self.assured_range}
        return {**figures, "limited_by_evidence": self.limited_by_evidence, "limited_by": self.limited_by}


@dataclass(frozen=True)
class Assessment:
    """One class under each rule, by name."""

    evaluation: Evaluation  # of the rows that are evidence; of all rows if none is
    rules: dict[str, RuleResult]
    failures: dict[str, tuple[Failure, ...]]


def assess(
    samples: Samples, rules: Mapping[str, Thresholds], complete: bool, estimator: str = "calibrated"
) -> Assessment:
    """Of at least one sample. Unless the misses are known to be `complete`, nothing is assured."""
    refusal = None if complete else Cause.NO_MISSES.given()
    if not samples.evidence.any():
        refusal = Cause.NO_INDEPENDENT_OBJECTS.given()
    elif not samples.evidence.all():
        samples = samples[samples.evidence]
    track = numbered(TrackJoiner().objects(samples))
    evaluation = evaluate(samples.distance, samples.quality, track, estimator)
    parts = parts_of(samples, track)
    results, failures = {}, {}
    for title, rule in rules.items():
        thresholds = rule.quality, rule.probability
        pcd, limited = evaluation.pcd(*thresholds), evaluation.limited_by_evidence(*thresholds)
        bound = evaluation.assured_range(*thresholds)
        failures[title] = parts.failures(*thresholds, bound)
        result = RuleResult(pcd, bound, limited, explain_bound(rule, evaluation.objects, pcd, bound, limited))
        result = limited_by_parts(result, failures[title])
        results[title] = result._replace(assured_range=0.0, explanation=refusal) if refusal else result
    ranges = ordered(list(rules.values()), [each.assured_range for each in results.values()])
    results = {title: results[title]._replace(assured_range=each) for title, each in zip(rules, ranges, strict=True)}
    return Assessment(evaluation, results, failures)


def parts_of(samples: Samples, track: np.ndarray) -> Parts:
    """`track` numbers the objects from 0. They are taken in the order of their first frames."""
    first = np.full(track.max() + 1, np.inf)
    np.minimum.at(first, track, samples.time)
    met = first.argsort(kind="stable").argsort()[track]
    return Parts(samples.distance, samples.quality, met, samples.bearing, samples.height, samples.time)


def ordered(rules: Sequence[Thresholds], ranges: Sequence[float]) -> list[float]:
    """Each rule's range, lifted to that of any stricter rule: what meets the stricter one meets this one too."""
    pairs = list(zip(rules, ranges, strict=True))
    return [
        max(each for other, each in pairs if other.quality >= rule.quality and other.probability >= rule.probability)
        for rule in rules
    ]


def limited_by_parts(result: RuleResult, failures: Sequence[Failure]) -> RuleResult:
    """A result whose range is no longer than that of the part which fails first."""
    if failures and failures[0].holds_to <= result.assured_range:
        return result._replace(assured_range=failures[0].holds_to, explanation=failures[0].explanation)
    return result


def explain_bound(rule: Thresholds, objects: int, pcd: float, bound: float, limited: bool) -> Explanation:
    """Why the bound on the evidence is no longer."""
    if bound:
        return Cause.TOO_FEW_FARTHER.given() if limited else Cause.UNRELIABLE_FARTHER.given()
    if objects < (needed := objects_needed(rule.probability)):
        return Cause.TOO_FEW_OBJECTS.given(objects=objects, needed=needed)
    if pcd:
        return Cause.NOT_SHOWN.given(objects=objects, probability=rule.probability)
    return Cause.UNRELIABLE_EVERYWHERE.given(probability=rule.probability)
