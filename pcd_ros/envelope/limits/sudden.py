"""The limits that need no statistics, and so take effect at once. Each is a function in `LIMITS`."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from pcd_ros.causes import Cause
from pcd_ros.envelope.limits.limit import Limit
from pcd_ros.envelope.types import Status
from pcd_ros.envelope.watchdog import Health
from pcd_ros.scoring.types import QualityReport

STAND_OFF = 1.0  # m that the range ends before an obstacle, whose distance is not exact


class Present(NamedTuple):
    """What is known now of one class and one detector under test."""

    class_name: str
    report: QualityReport  # the latest
    is_unproven: bool


def missed_obstacle(present: Present) -> Limit | None:
    """The vehicle has to stop before it in any case, and drives on until the next frame is scored."""
    report = present.report
    if (distance := report.missed_obstacle) > 0:
        driven = abs(report.speed or 0.0) * (report.detector_latency + report.detector_period)
        return Limit(max(0.0, distance - STAND_OFF - driven), Cause.MISSED_OBSTACLE.given(distance=distance), Status.OK)
    return None


def unproven_detector(present: Present) -> Limit | None:
    """A profile must not vouch for a model that failed to load."""
    return Limit(0.0, Cause.UNPROVEN.given(), Status.NO_EVIDENCE) if present.is_unproven else None


def unassured(present: Present) -> Limit | None:
    """A reference that would not notice all misses gives figures, and no range."""
    why = present.report.unassured
    return Limit(0.0, Cause.UNASSURED.given(detail=why), Status.NO_EVIDENCE) if why else None


def reference_reach(present: Present) -> Limit | None:
    """Beyond it nobody would notice a miss."""
    report = present.report
    reach = next((each.distance for each in report.class_reach if each.class_name == present.class_name), report.reach)
    if reach > 0:
        return Limit(reach, Cause.REFERENCE_REACH.given(), Status.OK)
    return Limit(0.0, Cause.NO_REFERENCE_FOR_CLASS.given(), Status.NO_EVIDENCE)


LIMITS = (missed_obstacle, unproven_detector, unassured, reference_reach)  # of equal ones the first is named


def sudden_limits(present: Present) -> list[Limit]:
    """Those that apply."""
    return [limit for find in LIMITS if (limit := find(present))]


def outage(health: Health) -> Limit | None:
    """The one limit of a detector whose inputs have a fault, or have not all begun."""
    if health.faults:
        return Limit(0.0, replace(health.faults[0], also=health.faults[1:]), Status.FAULT)
    if health.awaited:
        return Limit(0.0, Cause.WAITING.given(name=health.awaited), Status.NO_EVIDENCE)
    return None
