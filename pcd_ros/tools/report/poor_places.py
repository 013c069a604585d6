"""The places at which several drives of a fleet had a poor range, as the `poor_places` of its summary.json."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from pcd_ros.scoring.types import WGS84
from pcd_ros.tools.report.falls import FALL
from pcd_ros.tools.report.route import DECIMALS, Pin, Route, in_metres
from pcd_ros.tools.report.text_table import TextTable, metres

SAME_PLACE = 25.0  # m: a road's width, and the error of a plain satellite fix
APART = 100.0  # m between two places in the list, so that one long stretch does not fill it
MOST_PLACES = 50
DRIFTING = "odom"  # a report's name for every frame that begins anew with each drive


def comparable(routes: Mapping[str, Route]) -> dict[str, Route]:
    """By drive, the routes in the one fixed frame that most of them have."""
    frames = Counter(each.frame for each in routes.values() if each.frame != DRIFTING)
    return {name: each for name, each in routes.items() if frames and each.frame == frames.most_common(1)[0][0]}


def poor_places(routes: Mapping[str, Route]) -> list[dict[str, Any]]:
    """Those that were poor on most drives come first. The routes are in one frame."""
    if len(routes) < 2:
        return []
    first = next(iter(routes.values()))
    points = {name: in_metres(each.place, first.frame, first.place[0]) for name, each in routes.items()}
    poor = {name: _is_poor(each) for name, each in routes.items()}
    places = np.concatenate([routes[name].place[rows] for name, rows in poor.items()])
    spots = np.concatenate([points[name][rows] for name, rows in poor.items()])
    ranges = np.concatenate([routes[name].assured_range[rows] for name, rows in poor.items()])
    was_poor = np.array([_is_near(spots, points[name][rows]) for name, rows in poor.items()])
    drives, left = was_poor.sum(axis=0), was_poor.sum(axis=0) > 1
    found: list[dict[str, Any]] = []
    while left.any() and len(found) < MOST_PLACES:
        at = np.lexsort((ranges, -drives, ~left))[0]
        apart = np.abs(spots - spots[at])
        found.append(
            {
                "frame": first.frame,
                "x": round(float(places[at].real), DECIMALS),
                "y": round(float(places[at].imag), DECIMALS),
                "poor_on": [name for name, was in zip(routes, was_poor[:, at], strict=True) if was],
                "passed_by": sum(bool((np.abs(each - spots[at]) < SAME_PLACE).any()) for each in points.values()),
                "assured_range": round(float(np.median(ranges[apart < SAME_PLACE])), 2),
            }
        )
        left &= apart > APART
    return found


def place_pins(places: list[dict[str, Any]]) -> list[Pin]:
    """For the map and for GeoJSON."""
    return [
        Pin(complex(each["x"], each["y"]), {"kind": "poor place", "number": number} | each, ", ".join(each["poor_on"]))
        for number, each in enumerate(places, 1)
    ]


def places_table(places: list[dict[str, Any]]) -> TextTable:
    """A row for each, numbered as on the map."""
    rows = [
        [
            str(number),
            "{y:.5f}, {x:.5f}".format_map(each) if each["frame"] == WGS84 else "{x:.0f}, {y:.0f}".format_map(each),
            ", ".join(each["poor_on"]),
            f"{len(each['poor_on'])} of {each['passed_by']}",
            metres(each["assured_range"]),
        ]
        for number, each in enumerate(places, 1)
    ]
    where = "latitude, longitude" if places and places[0]["frame"] == WGS84 else "x, y (m)"
    return TextTable(["place", where, "poor on", "drives", "median range (m)"], rows, 3)


def _is_poor(route: Route) -> np.ndarray:
    """(P,) a third under the drive's median, or no range. The wait for the first evidence is not the place's doing."""
    begun = np.logical_or.accumulate(route.assured_range > 0)
    usual = np.median(route.assured_range[begun]) if begun.any() else 0.0
    return begun & (route.assured_range <= (1 - FALL) * usual)


def _is_near(spots: np.ndarray, points: np.ndarray) -> np.ndarray:
    from scipy.spatial import KDTree  # slow to import, and a single drive does not need it

    tree = KDTree(np.column_stack([points.real, points.imag]))
    return np.isfinite(tree.query(np.column_stack([spots.real, spots.imag]), distance_upper_bound=SAME_PLACE)[0])
