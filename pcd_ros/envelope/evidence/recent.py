"""The latest objects of one class by themselves. They are few, so they can be tested as soon as they come."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcd_ros.envelope.evidence.fit import failing_parts, parts_of, tally_of
from pcd_ros.envelope.evidence.lapses import lapse
from pcd_ros.envelope.evidence.rows import objects_of
from pcd_ros.metric.curve import describe
from pcd_ros.metric.parts import Failure
from pcd_ros.metric.stepwise import Steps
from pcd_ros.settings import Rule

RECENT_OBJECTS = 128
CURVE_POINTS = 64


@dataclass(frozen=True)
class Recent:
    """What they show under each of R rules."""

    evidence: np.ndarray
    failures: Sequence[Sequence[Failure]]
    lapse: float = 0.0  # s, under the top rule

    @cached_property
    def curve(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray] | None:
        """Distances, the spline and its spread at those, and the change points; None without any object."""
        if not self.evidence.size:
            return None
        curve = describe(tally_of(self.evidence, objects_of(self.evidence)))
        distance = np.linspace(curve.spline.near, curve.spline.far, CURVE_POINTS)
        return distance, np.clip(curve.spline(distance), 0, 1), curve.sigma(distance), curve.change_points


def tested(
    evidence: np.ndarray,
    rules: Sequence[Rule],
    top: int,
    claims: Sequence[float],
    usual: Sequence[float],
    anywhere: bool,
) -> Steps[Recent]:
    """Of evidence that is in order. `claims` are the ranges that all evidence gives, at its `usual` shares.

    With `anywhere`, the top rule is also tested beyond its claim.
    """
    if not evidence.size:
        return Recent(evidence, [()] * len(rules))
    objects = objects_of(evidence)
    parts, failures = parts_of(evidence, objects), []
    yield 3 * len(objects)
    for rule, claim, share in zip(rules, claims, usual, strict=True):
        failures.append((yield from failing_parts(parts, rule, claim, share)))
    if anywhere and claims[top]:
        rule = rules[top]
        failures[top] += yield from parts.search(rule.quality, rule.probability, parts.far, usual[top], whole_only=True)
    return Recent(evidence, failures, lapse(evidence, objects, rules[top].quality, claims[top]))
