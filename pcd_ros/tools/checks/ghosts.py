"""Expectations on a detector's ghosts."""

from __future__ import annotations

from pcd_ros.settings.expectations import Expectation
from pcd_ros.tools.checks.result import Result
from pcd_ros.tools.report.text_table import counted

HOUR = 3600.0  # s


def judge_ghosts(
    name: str, expectation: Expectation, seconds: float, ghosts: int | None, braking: int | None
) -> Result:
    """`ghosts` is None where no detections were judged, and `braking` where their frames are unknown."""
    expected, measured, met = [], [], []
    if (most := expectation.max_ghosts_per_hour) is not None:
        expected.append(f"at most {most:g} ghosts an hour")
        if ghosts is not None and seconds:
            measured.append(f"{ghosts * HOUR / seconds:.0f} an hour ({counted(ghosts, 'ghost')})")
            met.append(ghosts * HOUR <= most * seconds)
    if (most := expectation.max_braking_ghosts) is not None:
        expected.append(f"at most {counted(most, 'ghost')} to brake for")
        if braking is not None:
            measured.append(f"{braking} to brake for")
            met.append(braking <= most)
    if all(met) and len(met) < len(expected):
        return Result(name, ", ".join(expected), "judged only on the replay of a bag, or by `pcd drive`", "skip")
    return Result(name, ", ".join(expected), ", ".join(measured), "pass" if all(met) else "fail")
