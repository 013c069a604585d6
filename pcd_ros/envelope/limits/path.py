"""How far the vehicle can go along its swept path before some part of it is outside the coverage."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pcd_ros.causes import Cause
from pcd_ros.envelope.bearings import ALL_AROUND, covers
from pcd_ros.envelope.limits.coverage import Covering
from pcd_ros.envelope.limits.limit import Limit
from pcd_ros.envelope.types import Status

UNSEEN_AHEAD = 3.0  # m beyond the bumper that need not be in any view, since no forward camera has all of them
STEP = 0.25  # m along the path


class SweptPath(NamedTuple):
    """An arc from the origin of base_frame."""

    course: float  # rad: 0, or pi in reverse
    curvature: float  # 1/m, positive where it turns about a point to the left
    width: float  # m
    bumper: float  # m along it to the vehicle's end

    def points(self, length: float) -> tuple[np.ndarray, np.ndarray]:
        """(N,) the distances of places along its middle, and (N, 3) those places with its two edges, as x + iy."""
        half_circle = math.pi / abs(self.curvature) if self.curvature else math.inf  # beyond which it comes back
        along = np.arange(self.bumper, max(min(math.pi / 2 * length, half_circle), self.bumper + STEP), STEP)
        turn = math.cos(self.course) * self.curvature * along
        distance = along * np.sinc(turn / math.tau)
        middle = distance * np.exp(1j * (self.course + turn / 2))
        points = middle[:, None] + np.exp(1j * (self.course + turn))[:, None] * self.width / 2 * np.array([0, 1j, -1j])
        return distance[distance <= length], points[distance <= length]


def limit_along(path: SweptPath, length: float, by_class: Mapping[str, Sequence[Covering]]) -> Limit | None:
    """The first place within `length` that no detector covers for some class; None if there is none."""
    distance, points = path.points(length)
    bearings, exempt_to = np.angle(points), path.bumper + UNSEEN_AHEAD
    widest = np.abs(np.angle(points * np.exp(-1j * path.course))).max(initial=0.0)
    first, limit = len(distance), None
    for name, coverings in by_class.items():
        near = [each for each in coverings if covers(each.field_of_view, path.course, widest)]
        ranges = np.max([np.full(bearings.shape, -1.0), *(_ranges(each, bearings) for each in near)], axis=0)
        uncovered = np.where(ranges < 0, distance[:, None] > exempt_to, distance[:, None] > ranges)
        rows, columns = np.nonzero(uncovered[:first])
        if not len(rows):
            continue
        first, bearing = rows[0], float(bearings[rows[0], columns[0]])
        reached = float(distance[first - 1]) if first else 0.0
        if looking := [each.at(bearing) for each in coverings if covers(each.field_of_view, bearing)]:
            best = max(looking, key=lambda each: each.distance)
            limit = best._replace(
                distance=max(reached, best.distance), explanation=replace(best.explanation, class_name=name)
            )
        else:
            limit = Limit(reached, Cause.PATH_LEAVES_VIEW.given(), Status.OK)
    return limit


def _ranges(covering: Covering, bearings: np.ndarray) -> np.ndarray:
    """At each bearing; negative outside its view."""
    ranges = np.full(bearings.shape, min(each.distance for each in covering.limits if each.bearings == ALL_AROUND))
    for limit in covering.limits:
        if limit.bearings != ALL_AROUND:
            ranges[covers(limit.bearings, bearings) & (ranges > limit.distance)] = limit.distance
    return np.where(covers(covering.field_of_view, bearings), ranges, -1.0)
