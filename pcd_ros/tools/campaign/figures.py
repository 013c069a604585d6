"""A campaign's trials taken together, and campaign.csv."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from pcd_ros.recordings.tables import write_table
from pcd_ros.tools.campaign.trial import FIXED, IDEAL, NO_OBSTACLES, OURS, UNLIMITED, Trial

SCENARIOS = "scenarios"


def scenario_file(seed: int) -> str:
    """Within a campaign's folder."""
    return f"{SCENARIOS}/{seed}.yaml"


def write_trials(path: Path, trials: Sequence[Trial]) -> None:
    """A row for each. A route that was not finished, though it could have been, took `inf` seconds."""

    def seconds(trial: Trial, limit: str) -> float:
        return trial.runs[limit].duration if trial.is_drivable else math.nan

    columns = {
        "seed": ([each.seed for each in trials], 0),
        "collisions": ([each.runs[OURS].collisions for each in trials], 0),
        "collisions_unlimited": ([each.runs[UNLIMITED].collisions for each in trials], 0),
        "duration": ([seconds(each, OURS) for each in trials], 1),
        "duration_ideal": ([seconds(each, IDEAL) for each in trials], 1),
        "too_long": ([each.too_long for each in trials], 4),
        "stranded": ([int(each.stranded) for each in trials], 0),
        "collisions_ideal": ([each.runs[IDEAL].collisions for each in trials], 0),
        "collisions_without_obstacle_limit": ([each.runs[NO_OBSTACLES].collisions for each in trials], 0),
        "distance": ([each.runs[OURS].distance for each in trials], 1),
        "least_gap": ([math.nan if each.least_gap is None else each.least_gap for each in trials], 2),
        "needless_falls": ([each.needless_falls for each in trials], 0),
        "failure": ([each.failure for each in trials], 0),
        "weather": ([each.weather for each in trials], 0),
        "findings": ([" ".join(sorted({one.kind.name.lower() for one in each.findings})) for each in trials], 0),
        "scenario": ([scenario_file(each.seed) for each in trials], 0),
    }
    write_table(path, {name: (np.array(values), decimals) for name, (values, decimals) in columns.items()})


def figures_of(trials: Sequence[Trial]) -> dict[str, Any]:
    """As JSON data. Times are medians over the drivable routes, and None if half of those were not finished."""
    drivable, healthy = [each for each in trials if each.is_drivable], [each for each in trials if not each.failure]
    limits = {
        name: {
            "collisions": sum(each.runs[name].collisions for each in trials),
            "route_time": _median([each.runs[name].duration for each in drivable]),
            "arrived": sum(each.runs[name].duration < math.inf for each in trials),
            "kilometres": round(sum(float(each.runs[name].distance) for each in trials) / 1000, 2),
        }
        for name in (OURS, NO_OBSTACLES, IDEAL, UNLIMITED, *FIXED)
    }
    collisions = {name: sum(each.runs[name].collisions for each in trials) for name in (OURS, *FIXED)}
    as_safe = next((name for name in FIXED if collisions[name] <= collisions[OURS]), None)
    healthy_hours = sum(each.seconds for each in healthy) / 3600
    falls = sum(each.needless_falls for each in healthy)
    return {
        "drives": len(trials),
        "drivable": len(drivable),
        "limits": limits,
        "time_against_ideal": _median([_ratio(each, OURS, IDEAL) for each in drivable]),
        "fixed_limit_as_safe": as_safe,
        "speed_against_fixed": _median([_ratio(each, as_safe, OURS) for each in drivable]) if as_safe else None,
        "stranded": sum(each.stranded for each in trials),
        "too_long": _share([each.too_long for each in trials], trials),
        "too_long_known": _share([each.too_long_known for each in trials], trials),
        "needless_falls": falls,
        "healthy_hours": round(healthy_hours, 3),
        "needless_falls_per_hour": round(falls / healthy_hours, 1) if healthy else None,
    }


def _share(shares: Sequence[float], trials: Sequence[Trial]) -> float:
    return round(float(np.average(shares, None, [each.seconds for each in trials])), 4)


def _ratio(trial: Trial, limit: str, against: str) -> float:
    """Of the route times. Two runs that both did not arrive are equal."""
    one, other = trial.runs[limit].duration, trial.runs[against].duration
    return 1.0 if one == other else one / other


def _median(values: Sequence[float]) -> float | None:
    return round(middle, 2) if values and (middle := median(values)) < math.inf else None
