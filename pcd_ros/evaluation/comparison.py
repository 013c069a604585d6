"""The metric for each model, condition and class."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.evaluation.types import ClassicScores, Run
from pcd_ros.metric import ESTIMATORS, Evaluation, evaluate
from pcd_ros.metric.calibrated import FEW_OBJECTS
from pcd_ros.samples import Samples
from pcd_ros.settings import Rule, Settings

MAX_CLASSES = 100  # in one input; COCO has 80


class RuleResult(NamedTuple):
    """One class under one rule."""

    pcd: float  # m
    assured_range: float  # m
    limited_by_evidence: bool  # the rule still holds at the farthest sample


@dataclass(frozen=True)
class Result:
    """One model in one condition, on one class."""

    model: str
    condition: str
    class_name: str
    samples: Samples
    evaluation: Evaluation
    rules: dict[str, RuleResult]
    classic: ClassicScores | None

    @cached_property
    def apcd_by_estimator(self) -> dict[str, float]:
        """aPCD by every estimator, the chosen one first."""
        samples, chosen = self.samples, self.evaluation
        others = (name for name in ESTIMATORS if name != chosen.estimator)
        return {chosen.estimator: chosen.apcd} | {
            name: evaluate(samples.distance, samples.quality, samples.track, name).apcd for name in others
        }

    @property
    def apcd_interval(self) -> tuple[float, float] | None:
        """The 95 % interval; None where too few objects leave it as wide as the data."""
        return self.evaluation.apcd_interval if self.evaluation.objects >= FEW_OBJECTS else None


@dataclass(frozen=True)
class Comparison:
    """Results by class, then condition, then model; the last two in the order given."""

    results: list[Result]
    estimator: str
    rules: Mapping[str, Rule]
    overlap: str  # what IoU compares in labelled images, box or mask; empty for sample tables
    notes: list[str]


def compare(runs: Sequence[Run], estimator: str, settings: Settings, overlap: str = "") -> Comparison:
    """Evaluate each class of each run."""
    results = []
    for run in runs:
        for name, samples in by_class(run).items():
            evaluation = evaluate(samples.distance, samples.quality, samples.track, estimator)
            by_rule = {title: _under(rule, evaluation) for title, rule in settings.rules_of(name).items()}
            results.append(Result(run.model, run.condition, name, samples, evaluation, by_rule, run.classic.get(name)))
    conditions = list(dict.fromkeys(run.condition for run in runs))
    results.sort(
        key=lambda result: (result.class_name != "vehicle", result.class_name, conditions.index(result.condition))
    )
    notes = list(dict.fromkeys(note for run in runs for note in run.notes))
    return Comparison(results, estimator, settings.rules, overlap, notes)


def by_class(run: Run) -> dict[str, Samples]:
    """A run's samples, class by class."""
    parts: dict[str, Samples] = {}
    names, left = run.samples.class_name, np.ones(len(run.samples), bool)
    while left.any():  # a pass for each of a few classes is quicker than sorting text
        if len(parts) == MAX_CLASSES:
            raise InputError(f"{run.condition} has more than {MAX_CLASSES} classes; is `class` the right column?")
        name = str(names[left.argmax()])
        rows = names == name
        parts[name] = run.samples if rows.all() else run.samples[rows]
        left &= ~rows
    return parts


def _under(rule: Rule, evaluation: Evaluation) -> RuleResult:
    thresholds = rule.quality, rule.probability
    return RuleResult(
        evaluation.pcd(*thresholds), evaluation.assured_range(*thresholds), evaluation.limited_by_evidence(*thresholds)
    )
