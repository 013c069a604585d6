"""One class's range by bearing, and the ghosts, as seen from above with the vehicle facing up."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pcd_ros.outputs.history import History
from pcd_ros.tools.replay.ghost_table import Ghosts
from pcd_ros.tools.report.charts import Axis

RADIUS = 150  # in the units of the drawing, which are about pixels
STEP = math.radians(2.5)
MOST_TICKS = 400  # of the coverage, which are enough for a median


def plan_view(history: History, class_name: str, blind_spots: Sequence[dict[str, Any]]) -> dict[str, Any] | None:
    """For the macro `plan_view`; None where neither samples nor coverage have a bearing."""
    parts = [each for each in blind_spots if each["class"] == class_name and each["bearings"]]
    if not parts:
        return None
    centres = np.arange(-math.pi + STEP / 2, math.pi, STEP)
    assured = _median_coverage(history, class_name, centres)
    axis = Axis("", 1.05 * max(float(assured.max()), 10.0, *(each["pcd"] for each in parts)))
    scale = RADIUS / axis.top
    corners = (
        _point(centre + side * STEP / 2, scale * metres)
        for centre, metres in zip(centres, assured, strict=True)
        for side in (-1, 1)
    )
    return {
        "rings": _rings(axis),
        "assured": "M" + "L".join(corners),
        "sectors": [
            each | {"whole": _wedge(each["bearings"], RADIUS), "path": _wedge(each["bearings"], scale * each["pcd"])}
            for each in parts
        ],
    }


def ghost_view(firsts: Ghosts, braking: Ghosts) -> dict[str, Any]:
    """For the macro `ghost_view`: where each ghost appeared, and where those to brake for were confirmed."""
    others, braking_at = ((each.x + 1j * each.y) for each in (firsts[~np.isin(firsts.number, braking.number)], braking))
    axis = Axis("", 1.05 * float(np.abs(np.append(others, braking_at)).max(initial=10)))

    def dots(places: np.ndarray) -> str:
        return "".join(f"M{-at.imag:.0f} {-at.real:.0f}h.1" for at in np.unique(np.round(places * RADIUS / axis.top)))

    return {"rings": _rings(axis), "others": dots(others), "braking": dots(braking_at)}


def _rings(axis: Axis) -> list[tuple[float, str]]:
    return [(round(RADIUS * at / 100, 1), text) for at, text in axis.ticks[1:]]


def _median_coverage(history: History, class_name: str, bearings: np.ndarray) -> np.ndarray:
    some = history.coverage[:: max(len(history.coverage) // MOST_TICKS, 1)]
    ranges = np.zeros((max(len(some), 1), len(bearings)))
    for row, (_, sectors) in zip(ranges, some, strict=False):
        for sector in sectors:
            if sector.class_name == class_name:
                row[slice(*bearings.searchsorted([sector.right, sector.left]))] = sector.assured_range
    return np.median(ranges, axis=0)


def _point(bearing: float, radius: float) -> str:
    return f"{-radius * math.sin(bearing):.1f} {-radius * math.cos(bearing):.1f}"


def _wedge(bearings: tuple[float, float], radius: float) -> str:
    right, left = bearings
    return f"M0 0L{_point(left, radius)}A{radius:.1f} {radius:.1f} 0 0 1 {_point(right, radius)}Z"
