"""The latest objects of one class by themselves, so that a long past cannot hide what fails now."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pcd_ros.envelope.evidence.fit import fit, parts_of, tally_of
from pcd_ros.envelope.evidence.rows import NO_EVIDENCE, objects_of
from pcd_ros.envelope.types import QualityCurve
from pcd_ros.metric.curve import describe
from pcd_ros.metric.parts import Failure
from pcd_ros.settings import Rule

CURVE_POINTS = 64


class Recent:
    """Their failing parts under each rule, and if they must stand alone, their own bound."""

    def __init__(
        self, evidence: np.ndarray, rules: Sequence[Rule], top: int, claims: Sequence[float], stand_alone: bool
    ) -> None:
        """`claims` are the ranges that earlier evidence gives, within which the parts are tested."""
        self.evidence = evidence
        self.fit = fit(evidence if stand_alone else NO_EVIDENCE, rules)
        self.failures: list[tuple[Failure, ...]] = [()] * len(rules)
        self.refuted: Failure | None = None  # where they stop meeting the top rule, whatever is claimed
        if not evidence.size:
            return
        parts = parts_of(evidence, objects_of(evidence))
        for index, (rule, claim, own) in enumerate(zip(rules, claims, self.fit.bounds, strict=True)):
            if within := max(claim, own.assured_range):
                self.failures[index] = parts.failures(rule.quality, rule.probability, within)
        anywhere = parts.failures(rules[top].quality, rules[top].probability, parts.far)
        self.refuted = next((each for each in anywhere if each.part.kind == "distance"), None)

    def curve(self, class_name: str) -> QualityCurve | None:
        """The spline and its spread; None without any object."""
        if not self.evidence.size:
            return None
        curve = describe(tally_of(self.evidence, objects_of(self.evidence)))
        distance = np.linspace(curve.spline.near, curve.spline.far, CURVE_POINTS)
        mean = np.clip(curve.spline(distance), 0, 1)
        return QualityCurve(class_name, distance, mean, curve.sigma(distance), curve.change_points)
