"""The metric for each model, condition and class."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcd_ros.causes import Cause
from pcd_ros.envelope.types import TOP_RULE
from pcd_ros.errors import InputError
from pcd_ros.metric import ESTIMATORS, Evaluation, evaluate
from pcd_ros.metric.assessment import RuleResult, assess
from pcd_ros.metric.calibrated import FEW_OBJECTS
from pcd_ros.samples import Samples
from pcd_ros.settings import Rule, Settings
from pcd_ros.tools.evaluation.types import ClassicScores, Run
from pcd_ros.tools.report.risk import Figures, risk_of_class, speed_for

MAX_CLASSES = 100  # in one input; COCO has 80


@dataclass(frozen=True)
class Result:
    """One model in one condition, on one class."""

    model: str
    condition: str
    class_name: str
    samples: Samples
    evaluation: Evaluation
    thresholds: Mapping[str, Rule]
    rules: dict[str, RuleResult]
    classic: ClassicScores | None
    encounters: Figures | None = None  # for the speed that this class's assured range allows; None without times

    @cached_property
    def apcd_by_estimator(self) -> dict[str, float]:
        """aPCD by every estimator, the chosen one first."""
        samples = self.samples[self.samples.evidence] if self.samples.evidence.any() else self.samples
        chosen = self.evaluation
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
    overlap: str  # what IoU compares in labelled images, box or mask; empty for sample tables
    notes: list[str]
    settings: Settings


def compare(runs: Sequence[Run], estimator: str, settings: Settings, overlap: str = "") -> Comparison:
    """Evaluate each class of each run."""
    results = []
    for run in runs:
        for name, samples in by_class(run).items():
            rules = settings.rules_of(settings.class_of(name) or name)
            found = assess(samples, rules, run.complete, estimator)
            classic = run.classic.get(name)
            speed = speed_for(found.rules[TOP_RULE].assured_range, settings)
            risk = risk_of_class(samples, rules[TOP_RULE].quality, speed, settings, run.km) if run.complete else None
            results.append(
                Result(run.model, run.condition, name, samples, found.evaluation, rules, found.rules, classic, risk)
            )
    conditions = list(dict.fromkeys(run.condition for run in runs))
    results.sort(
        key=lambda result: (result.class_name != "vehicle", result.class_name, conditions.index(result.condition))
    )
    notes = list(dict.fromkeys(note for run in runs for note in (*run.notes, *_caveats(run))))
    return Comparison(results, estimator, overlap, notes, settings)


def _caveats(run: Run) -> Iterator[str]:
    name = " ".join(filter(None, (run.model, run.condition)))
    if not run.complete:
        yield f"{name} assures nothing, and its PCD may be far too long: {Cause.NO_MISSES.given().sentence}"
    if count := np.count_nonzero(~run.samples.evidence):
        yield f"{name}: {count:,} samples are marked as no evidence, and are left out of the figures"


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
