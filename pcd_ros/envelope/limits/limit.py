"""One limit, and which of several binds."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from pcd_ros.causes import Explanation
from pcd_ros.envelope.bearings import ALL_AROUND
from pcd_ros.envelope.types import Status
from pcd_ros.metric.parts import Failure

# Among equal ranges, the status that says most about what is wrong comes first.
URGENCY = (Status.FAULT, Status.CHANGED, Status.NO_EVIDENCE, Status.PRIOR, Status.OK)


class Limit(NamedTuple):
    """One cause of a range being no longer."""

    distance: float  # m
    explanation: Explanation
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
    return Limit(failure.holds_to, failure.explanation, status, True, failure.part.bearings or ALL_AROUND)
