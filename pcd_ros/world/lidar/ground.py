"""The ground under each LiDAR point: a plane through the near road, and a stiff sheet for how the terrain leaves it.

The sheet is fitted outward, each stretch starting from where the nearer ones point. So it follows a hill, and
ignores car roofs and the mirror images that a wet road returns from below.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any

import numpy as np

from pcd_ros.compiled import Floats, Integers, Matrix, Places, array_of, inner, kernel
from pcd_ros.world.lidar.sheet import (
    KERB,
    KNOTS,
    STRETCHES,
    TIE_BREAK,
    equations,
    knots_around,
    knots_of,
    sheet_at,
    sheet_in,
    stiffness,
)
from pcd_ros.world.lidar.sweeps import BEARING, DISTANCE, Points, X, Y, Z
from pcd_ros.world.tracking.tracks import FEWEST_POINTS

SECTORS = 120
RING_EDGES = 15 * np.expm1(np.arange(73) / 20)  # m; a ring is 1 m deep at 5 m and 6 m deep at 110 m
PLANE_RANGE = 25.0  # m; nearer than this most cells hold road
PLANE_SCALES = (1.0, 2 * KERB, KERB / 2)  # m, the shrinking residual at which a cell stops counting
ROUGHNESS = 0.004  # m more than a kerb for each metre, since a hill rises within a far cell
DENSE = 30  # rings with returns in a sector; where few beams meet the road, each stands for more of it
OBJECT_WEIGHT = 0.03  # of any other cell's lowest point, which is all there is beyond the road's last return
CLEARANCE = 2 * KERB  # m from the road to the lowest return of a far object

_RING_AT = RING_EDGES.searchsorted(np.arange(2001) / 4, side="right").astype(np.int32) - 1  # by quarter metre
_MIDDLE = (RING_EDGES[1:] + RING_EDGES[:-1])[:, None] / 2
_CELLS = (_MIDDLE * np.exp(1j * ((np.arange(SECTORS) + 0.5) / SECTORS - 0.5) * math.tau)).ravel()
_DISTANCE = np.abs(_CELLS)
_CellNumbers = Annotated[np.ndarray, array_of(np.uint16)]


@dataclass(frozen=True)
class Ground:
    """z = height + slope . (x, y) + the sheet, in base_frame."""

    plane: np.ndarray  # (3,) the height and the two slopes
    sheet: np.ndarray  # z above the plane at each knot

    @classmethod
    def level(cls, height: float) -> Ground:
        """A flat road."""
        return cls(np.array([height, 0, 0]), np.zeros(KNOTS))

    def at(self, places: np.ndarray) -> np.ndarray:
        """Its z under these places."""
        return _heights_at(places, self.plane, self.sheet)


def find_ground(points: np.ndarray) -> tuple[Ground, np.ndarray, np.ndarray]:
    """The ground, the (1, N) height of each point above it, and the number of returns by ring and sector."""
    from scipy.linalg.lapack import dpbsv  # slow to import, and of no use without a LiDAR

    cell_of = _cells_of(points)
    plane = _near_plane(_extremes(points, cell_of, np.zeros(3), 11)[0])
    cells = _extremes(points, cell_of, plane, 1)
    used = np.flatnonzero(cells[2] > 0)
    knots, road = _knots().take(used, axis=0), _road(cells, used)
    sheet = np.zeros(KNOTS)
    for end in _DISTANCE[used].searchsorted(STRETCHES).tolist():
        normal, target = equations(knots[:end], road, sheet, stiffness())
        sheet = dpbsv(normal.T, target, lower=1, overwrite_ab=1)[1]
    floor = np.zeros(len(_CELLS))
    floor[used] = sheet_in(knots, sheet)
    return Ground(plane, sheet), _heights_above(points, cell_of, plane, floor), cells[2].reshape(-1, SECTORS)


def _near_plane(low: np.ndarray) -> np.ndarray:
    used = np.flatnonzero(low < math.inf)
    if not len(used):
        return np.zeros(3)
    used = used[: max(int((_DISTANCE[used] < PLANE_RANGE).sum()), len(used) // 4, 1)]
    z, places = low[used], _CELLS[used]
    plane = np.array([np.partition(z, len(z) // 4)[len(z) // 4], 0, 0])
    for scale in PLANE_SCALES:
        plane = np.linalg.solve(*_plane_equations(places, z, plane, scale))
    return plane


@kernel
def _plane_equations(places: Places, z: Floats, plane: Floats, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """The least squares for a better plane. A place counts less the farther it is from this one."""
    normal, target = np.zeros((3, 3)), np.zeros(3)
    normal[0, 0], normal[1, 1], normal[2, 2] = TIE_BREAK, 1, 1  # with few places it stays level
    for at, place in enumerate(places):
        weight = 1 / (1 + (_above(plane, place.real, place.imag, z[at]) / scale) ** 2) ** 2
        design = 1.0, place.real, place.imag
        for one in range(3):
            target[one] += weight * design[one] * z[at]
            for other in range(3):
                normal[one, other] += weight * design[one] * design[other]
    return normal, target


@inner
def ring_of(distance: float) -> int:
    """The ring at the last whole quarter metre."""
    return _RING_AT[np.uint32(distance * 4)]


@kernel
def _cells_of(points: Points) -> np.ndarray:
    cell, bearing, distance = np.empty(points.shape[1], np.uint16), points[BEARING], points[DISTANCE]
    for at in range(len(cell)):  # apart, the processor does this for many points at once
        cell[at] = np.int32(min(bearing[at] * (SECTORS / math.tau) + SECTORS / 2, SECTORS - 1))
    for at in range(len(cell)):
        cell[at] = cell[at] + ring_of(distance[at]) * SECTORS if distance[at] > 0 else 0
    return cell


@inner
def _above(plane: Any, x: float, y: float, z: float) -> float:
    return z - plane[0] - plane[1] * x - plane[2] * y


@kernel
def _extremes(points: Points, cell_of: _CellNumbers, plane: Floats, step: int) -> np.ndarray:
    """For each cell the lowest and highest point above the plane, and the number of points."""
    cells = np.zeros((3, len(_CELLS)))
    cells[0], cells[1] = math.inf, -math.inf
    for at in range(np.uint64(0), np.uint64(len(cell_of)), np.uint64(step)):  # unsigned indices are not checked
        if points[DISTANCE, at] > 0:
            cell, z = cell_of[at], _above(plane, points[X, at], points[Y, at], points[Z, at])
            cells[0, cell], cells[1, cell] = min(cells[0, cell], z), max(cells[1, cell], z)
            cells[2, cell] += 1
    return cells


@kernel
def _road(cells: Matrix, used: Integers) -> np.ndarray:
    """(3, used) where the road is taken to be in each of these cells, the weight of that, and its tolerance."""
    road, has_returns = np.empty((3, len(used))), np.zeros(SECTORS, np.bool_)
    for cell in used:
        has_returns[cell % SECTORS] = True
    rings = max(len(used), 1) / max(has_returns.sum(), 1)
    for at, cell in enumerate(used):
        low, high, tolerance = cells[0, cell], cells[1, cell], KERB + ROUGHNESS * _DISTANCE[cell]
        is_flat = high - low < tolerance + KERB / 2 and cells[2, cell] >= FEWEST_POINTS
        road[0, at], road[2, at] = low if is_flat else low - CLEARANCE, tolerance
        road[1, at] = max(DENSE / rings, 1.0) if is_flat else OBJECT_WEIGHT
    return road


@kernel
def _heights_above(points: Points, cell_of: _CellNumbers, plane: Floats, floor: Floats) -> np.ndarray:
    heights, level = np.empty((1, points.shape[1]), np.float32), (plane[0], plane[1], plane[2])
    for at in range(points.shape[1]):
        above = _above(level, points[X, at], points[Y, at], points[Z, at]) - floor[cell_of[at]]
        heights[0, at] = above if points[DISTANCE, at] > 0 else 0.0
    return heights


@inner
def ground_at(place: complex, plane: np.ndarray, sheet: np.ndarray) -> float:
    """The z of the ground under a place in base_frame."""
    return sheet_at(sheet, *knots_around(place)) - _above(plane, place.real, place.imag, 0.0)


@kernel
def _heights_at(places: Places, plane: Floats, sheet: Floats) -> np.ndarray:
    heights = np.empty(len(places))
    for at in range(len(places)):
        heights[at] = ground_at(places[at], plane, sheet)
    return heights


@cache
def _knots() -> np.ndarray:
    return knots_of(_CELLS)
