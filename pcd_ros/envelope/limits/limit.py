"""A range is the least of its limits, each of which has one cause."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from pcd_ros.envelope.bearings import ALL_AROUND
from pcd_ros.envelope.braking import Braking
from pcd_ros.envelope.types import Status
from pcd_ros.metric.parts import Failure

# A range that falls for no established cause takes the speed down no faster than comfortable braking would.
EASING = 2.5  # m/s²
# Among equal ranges, the status that says most about what is wrong comes first.
URGENCY = (Status.FAULT, Status.CHANGED, Status.NO_EVIDENCE, Status.PRIOR, Status.OK)


class Limit(NamedTuple):
    """One cause of a range being no longer."""

    distance: float  # m
    words: str
    status: Status
    failed: bool = False  # the detector was seen to fail, as opposed to not being known to work
    bearings: tuple[float, float] = ALL_AROUND  # rad, right and left


def least(limits: Iterable[Limit]) -> Limit:
    """The limit that binds; of equal ones a fault, a failure, the most urgent, and then the first."""
    return min(
        limits,
        key=lambda each: (each.distance, each.status != Status.FAULT, not each.failed, URGENCY.index(each.status)),
    )


def limit_of(failure: Failure, status: Status) -> Limit:
    """That which a failing part sets."""
    bearings = (failure.low, failure.high) if failure.kind == "bearing" else ALL_AROUND
    return Limit(failure.holds_to, failure.words, status, True, bearings)


def eased(last: float, target: float, elapsed: float, braking: Braking) -> float:
    """The range on its way from `last` to `target`, which it takes at once if that is longer."""
    if target >= last or math.isinf(last):
        return target
    speed = braking.max_speed(last) - EASING * elapsed
    if speed <= braking.max_speed(target):
        return target
    short, long = target, last
    while long - short > 1e-3:
        middle = (short + long) / 2
        short, long = (middle, long) if braking.max_speed(middle) < speed else (short, middle)
    return long
