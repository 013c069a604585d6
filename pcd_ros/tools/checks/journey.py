"""Expectations on what became of a vehicle in closed loop."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pcd_ros.settings.expectations import Expectation
from pcd_ros.tools.checks.result import Result


def judge_drive(name: str, expectation: Expectation, drive: Mapping[str, Any] | None) -> Result:
    """The verdict on `drive` of a summary. A recording has no such thing."""
    asked = {
        _collisions: "no collision" if expectation.no_collision else "",
        _gap: f"a gap of at least {expectation.least_gap:g} m" if expectation.least_gap else "",
        _time: f"arrival within {expectation.longest_time:g} s" if expectation.longest_time else "",
    }
    expected = ", ".join(filter(None, asked.values()))
    if drive is None:
        return Result(name, expected, "judged only by `pcd drive`", "skip")
    met, measured = zip(*(judge(expectation, drive) for judge, words in asked.items() if words), strict=True)
    return Result(name, expected, ", ".join(measured), "pass" if all(met) else "fail")


def _collisions(expectation: Expectation, drive: Mapping[str, Any]) -> tuple[bool, str]:
    count = drive["collisions"]
    return not count, {0: "no collision", 1: "1 collision"}.get(count, f"{count} collisions")


def _gap(expectation: Expectation, drive: Mapping[str, Any]) -> tuple[bool, str]:
    if drive["least_gap"] is None:
        return True, "nothing in the path"
    return drive["least_gap"] >= expectation.least_gap, f"a gap of {drive['least_gap']:.2f} m"


def _time(expectation: Expectation, drive: Mapping[str, Any]) -> tuple[bool, str]:
    if not drive["arrived"]:
        return False, f"no arrival after {drive['duration']:.1f} s"
    return drive["duration"] <= expectation.longest_time, f"arrival after {drive['duration']:.1f} s"
