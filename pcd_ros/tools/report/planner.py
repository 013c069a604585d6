"""What the planner got over a drive, as the `planner` of summary.json."""

from __future__ import annotations

from typing import Any

import numpy as np

from pcd_ros.causes import summarised
from pcd_ros.envelope.braking import STANDING
from pcd_ros.envelope.types import Status
from pcd_ros.outputs.history import History
from pcd_ros.outputs.topics import ENVELOPE_RATE
from pcd_ros.tools.report.falls import highest_of_last

SHARP_DROP = 3.0  # m/s that the limit loses within a second


def planner_figures(history: History) -> dict[str, Any]:
    """Shares are of the drive's time. What needs the vehicle's speed is None where that is unknown."""
    known = ~np.isnan(history.speed)
    ahead = outrunning(history)
    return {
        "usable_share": round(float(np.mean(history.top_speed > 0)), 4),
        "assured_range": _course(history.top_range),
        "max_speed": _course(history.top_speed),
        "speed": _course(history.speed[known]) if known.any() else None,
        "km": round(float(metres_driven(history).sum()) / 1000, 4) if known.any() else None,
        "outrunning_seconds": np.count_nonzero(ahead) / ENVELOPE_RATE if known.any() else None,
        "outrunning_share": round(float(ahead.mean()), 4) if known.any() else None,
        "sharp_drops": len(sharp_drops(history.top_speed)),
        "final_max_speed": round(float(history.top_speed[-1]), 2),
        "limits": _limits(history),
    }


def metres_driven(history: History) -> np.ndarray:
    """(T,) in each tick; 0 where the vehicle stands or its speed is unknown."""
    return np.where(history.speed >= STANDING, history.speed / ENVELOPE_RATE, 0.0)


def outrunning(history: History) -> np.ndarray:
    """(T,) bool: the vehicle moves, and faster than its limit."""
    return (history.speed >= STANDING) & (history.speed > history.top_speed)


def sharp_drops(max_speed: np.ndarray) -> np.ndarray:
    """The tick at which each sharp drop begins. A fall that goes on counts once."""
    return runs_of(highest_of_last(max_speed, ENVELOPE_RATE) - max_speed > SHARP_DROP)[:, 0]


def stops(history: History) -> np.ndarray:
    """(S, 2): the runs of ticks for which the limit holds the vehicle, other than by a fault.

    The wait for a drive's first evidence is none. It becomes one when the evidence itself leaves no range.
    """
    held, status = history.top_speed < STANDING, history.top_status
    has_begun = np.logical_or.accumulate(~held | (status == Status.OK) | (status == Status.PRIOR))
    return runs_of(held & has_begun & (status != Status.FAULT))


def runs_of(holds: np.ndarray) -> np.ndarray:
    """(R, 2): the first index of each run of True, and the index after its last."""
    return np.flatnonzero(np.diff(holds, prepend=False, append=False)).reshape(-1, 2)


def _limits(history: History) -> list[dict[str, Any]]:
    """The time under each limit, the longest first."""
    groups = summarised(history.explanation)
    group_of = {each: at for at, members in enumerate(groups.values()) for each in members}
    group = np.fromiter(map(group_of.get, history.explanation), int, len(history.explanation))
    limits = [
        {
            "reason": text,
            "seconds": np.count_nonzero(group == at) / ENVELOPE_RATE,
            "share": round(float(np.mean(group == at)), 4),
            "assured_range": round(float(np.median(history.top_range[group == at])), 2),
        }
        for at, text in enumerate(groups)
    ]
    return sorted(limits, key=lambda limit: limit["seconds"], reverse=True)  # type: ignore[arg-type,return-value]


def _course(values: np.ndarray) -> dict[str, float]:
    low, median, peak = np.quantile(values, [0.1, 0.5, 1]).round(2).tolist()
    return {"tenth_percentile": low, "median": median, "peak": peak}
