"""The ground under each LiDAR point: a plane through the near road, and a stiff sheet for how the terrain leaves it.

The sheet is fitted outward, each stretch starting from where the nearer ones point. So it follows a hill, and
ignores car roofs and the mirror images that a wet road returns from below.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from pcd_ros.compiled import Floats, Matrix, Places, inner, kernel
from pcd_ros.world.lidar.sweeps import BEARING, DISTANCE, Points, X, Y, Z
from pcd_ros.world.tracking.tracks import FEWEST_POINTS

SECTORS = 120
RING_EDGES = 15 * np.expm1(np.arange(73) / 20)  # m; a ring is 1 m deep at 5 m and 6 m deep at 110 m
KERB = 0.15  # m by which the road may be off the sheet
PLANE_RANGE = 25.0  # m; nearer than this most cells hold road
PLANE_SCALES = (1.0, 2 * KERB, KERB / 2)  # m, the shrinking residual at which a cell stops counting
ROUGHNESS = 0.004  # m more than a kerb for each metre, since a hill rises within a far cell
_AHEAD, _ASIDE = np.geomspace(13, 150, 7), np.geomspace(7, 70, 4)  # m; the sheet's knots spread out as returns do
KNOTS_AHEAD, KNOTS_ASIDE = (np.concatenate([-half[::-1], [0], half]) for half in (_AHEAD, _ASIDE))
STIFFNESS = 150.0  # the cost of a change of slope of 1, against a cell's squared residual
EVENNESS = 1e5  # of a change of curvature of 1 per metre: roads are built to bend evenly, so a dip goes on
STRETCHES = (*_AHEAD[1:-1], np.inf)  # m, where each ends
DENSE = 30  # rings with returns in a sector; where few beams meet the road, each stands for more of it
TIE_BREAK = 2e-5  # the cost of any height, which decides only where there are no returns
OBJECT_WEIGHT = 0.03  # of any other cell's lowest point, which is all there is beyond the road's last return
CLEARANCE = 2 * KERB  # m from the road to the lowest return of a far object

_RING_AT = RING_EDGES.searchsorted(np.arange(2001) / 4, side="right").astype(np.int32) - 1  # by quarter metre
_MIDDLE = (RING_EDGES[1:] + RING_EDGES[:-1])[:, None] / 2
_CELLS = (_MIDDLE * np.exp(1j * ((np.arange(SECTORS) + 0.5) / SECTORS - 0.5) * math.tau)).ravel()
_DISTANCE = np.abs(_CELLS)
_BAND = 3 * len(KNOTS_ASIDE) + 1  # of the sheet's equations


@dataclass(frozen=True)
class Ground:
    """z = height + slope . (x, y) + the sheet, in base_frame."""

    plane: np.ndarray  # (3,) the height and the two slopes
    sheet: np.ndarray  # z above the plane at each knot

    @classmethod
    def level(cls, height: float) -> Ground:
        """A flat road."""
        return cls(np.array([height, 0, 0]), np.zeros(len(KNOTS_AHEAD) * len(KNOTS_ASIDE)))

    def at(self, places: np.ndarray) -> np.ndarray:
        """Its z under these places."""
        return _heights_at(places, self.plane, self.sheet)


def find_ground(points: np.ndarray) -> tuple[Ground, np.ndarray, np.ndarray]:
    """The ground, the (1, N) height of each point above it, and the number of returns by ring and sector."""
    from scipy.linalg.lapack import dpbsv  # slow to import, and of no use without a LiDAR

    plane = _near_plane(_extremes(points, np.zeros(3), 11)[0])
    cells = _extremes(points, plane, 1)
    used = np.flatnonzero(cells[2])
    knots, distance = _knots().take(used, axis=0), _DISTANCE[used]
    low, high, count = cells.take(used, axis=1)
    tolerance = KERB + ROUGHNESS * distance
    flat = (high - low < tolerance + KERB / 2) & (count >= FEWEST_POINTS)
    rings = max(len(used), 1) / max(len(np.flatnonzero(np.bincount(used % SECTORS))), 1)
    weight = np.where(flat, max(DENSE / rings, 1), OBJECT_WEIGHT)
    road = np.array([np.where(flat, low, low - CLEARANCE), weight, tolerance])
    sheet = np.zeros(len(KNOTS_AHEAD) * len(KNOTS_ASIDE))
    for end in distance.searchsorted(STRETCHES).tolist():
        normal, target = _equations(knots[:end], road, sheet, _stiffness())
        sheet = dpbsv(normal.T, target, lower=1, overwrite_ab=1)[1]
    floor = np.zeros(len(_CELLS))
    floor[used] = _sheet_in(knots, sheet)
    return Ground(plane, sheet), _heights_above(points, plane, floor), cells[2].reshape(-1, SECTORS)


def _near_plane(low: np.ndarray) -> np.ndarray:
    used = np.flatnonzero(low < math.inf)
    if not len(used):
        return np.zeros(3)
    used = used[: max(int((_DISTANCE[used] < PLANE_RANGE).sum()), len(used) // 4, 1)]
    z, design = low[used], np.array([np.ones(len(used)), _CELLS.real[used], _CELLS.imag[used]])
    plane = np.array([np.partition(z, len(z) // 4)[len(z) // 4], 0, 0])
    stays_level = np.diag([TIE_BREAK, 1, 1])
    for scale in PLANE_SCALES:
        weighted = design / (1 + ((z - plane @ design) / scale) ** 2) ** 2
        plane = np.linalg.solve(weighted @ design.T + stays_level, weighted @ z)
    return plane


@inner
def _cell_of(points: np.ndarray, at: int) -> int:
    sector = min(int(points[BEARING, at] * (SECTORS / math.tau) + SECTORS / 2), SECTORS - 1)
    return _RING_AT[int(points[DISTANCE, at] * 4)] * SECTORS + sector


@inner
def _above(plane: np.ndarray, x: float, y: float, z: float) -> float:
    return z - plane[0] - plane[1] * x - plane[2] * y


@kernel
def _extremes(points: Points, plane: Floats, step: int) -> np.ndarray:
    """For each cell the lowest and highest point above the plane, and the number of points."""
    cells = np.zeros((3, len(_CELLS)))
    cells[0], cells[1] = math.inf, -math.inf
    for at in range(0, points.shape[1], step):
        if points[DISTANCE, at] > 0:
            cell, z = _cell_of(points, at), _above(plane, points[X, at], points[Y, at], points[Z, at])
            cells[0, cell], cells[1, cell] = min(cells[0, cell], z), max(cells[1, cell], z)
            cells[2, cell] += 1
    return cells


@kernel
def _heights_above(points: Points, plane: Floats, floor: Floats) -> np.ndarray:
    heights = np.zeros((1, points.shape[1]), np.float32)
    for at in range(points.shape[1]):
        if points[DISTANCE, at] > 0:
            heights[0, at] = _above(plane, points[X, at], points[Y, at], points[Z, at]) - floor[_cell_of(points, at)]
    return heights


@inner
def _between(knots: np.ndarray, value: float) -> tuple[int, float]:
    """The knot before a value, and how far it is to the next."""
    index = 0
    while index < len(knots) - 2 and knots[index + 1] < value:
        index += 1
    return index, min(max((value - knots[index]) / (knots[index + 1] - knots[index]), 0.0), 1.0)


@inner
def _knots_around(place: complex) -> tuple[float, float, float]:
    """The first of the four knots around a place, and how far it is to the next one ahead and aside."""
    (row, ahead), (column, aside) = _between(KNOTS_AHEAD, place.real), _between(KNOTS_ASIDE, place.imag)
    return float(row * len(KNOTS_ASIDE) + column), ahead, aside


@inner
def _shares(first: float, ahead: float, aside: float) -> tuple[tuple[int, ...], tuple[float, ...]]:
    knot, row = int(first), len(KNOTS_ASIDE)
    shares = ((1 - ahead) * (1 - aside), (1 - ahead) * aside, ahead * (1 - aside), ahead * aside)
    return (knot, knot + 1, knot + row, knot + row + 1), shares


@inner
def _sheet_at(sheet: np.ndarray, first: float, ahead: float, aside: float) -> float:
    knot, share = _shares(first, ahead, aside)
    return sheet[knot[0]] * share[0] + sheet[knot[1]] * share[1] + sheet[knot[2]] * share[2] + sheet[knot[3]] * share[3]


@inner
def ground_at(place: complex, plane: np.ndarray, sheet: np.ndarray) -> float:
    """The z of the ground under a place in base_frame."""
    return _sheet_at(sheet, *_knots_around(place)) - _above(plane, place.real, place.imag, 0.0)


@kernel
def _heights_at(places: Places, plane: Floats, sheet: Floats) -> np.ndarray:
    heights = np.empty(len(places))
    for at in range(len(places)):
        heights[at] = ground_at(places[at], plane, sheet)
    return heights


@kernel
def _sheet_in(knots: Matrix, sheet: Floats) -> np.ndarray:
    heights = np.empty(len(knots))
    for at in range(len(knots)):
        heights[at] = _sheet_at(sheet, knots[at, 0], knots[at, 1], knots[at, 2])
    return heights


@kernel
def _equations(knots: Matrix, road: Matrix, sheet: Floats, stiffness: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """The banded least squares for a better sheet, from each cell's road, its weight and its tolerance."""
    normal, target = stiffness.copy(), np.zeros(len(sheet))
    for at in range(len(knots)):
        residual = (road[0, at] - _sheet_at(sheet, knots[at, 0], knots[at, 1], knots[at, 2])) / road[2, at]
        residual = max(residual, -residual / 2)  # nothing stands under the road, so a dip is likelier than a bump
        weight = road[1, at] * (KERB / road[2, at] / (1 + residual * residual)) ** 2
        knot, share = _shares(knots[at, 0], knots[at, 1], knots[at, 2])
        for one in range(4):
            target[knot[one]] += weight * share[one] * road[0, at]
            for other in range(one, 4):
                normal[knot[one], knot[other] - knot[one]] += weight * share[one] * share[other]
    return normal, target


@kernel
def _knots_of(places: Places) -> np.ndarray:
    knots = np.empty((len(places), 3))
    for at in range(len(places)):
        knots[at, 0], knots[at, 1], knots[at, 2] = _knots_around(places[at])
    return knots


@cache
def _knots() -> np.ndarray:
    return _knots_of(_CELLS)


@cache
def _stiffness() -> np.ndarray:
    """The cost of bending the sheet, as the diagonals of a symmetric matrix."""
    along, across = np.eye(len(KNOTS_AHEAD)), np.eye(len(KNOTS_ASIDE))
    ahead = np.diff(along, axis=0) / np.diff(KNOTS_AHEAD)[:, None]
    aside = np.diff(across, axis=0) / np.diff(KNOTS_ASIDE)[:, None]
    rising = np.kron(np.diff(ahead, axis=0), across) / 5  # roads rise and fall more than they twist
    bends = np.vstack([rising, np.kron(along, np.diff(aside, axis=0)), np.kron(np.diff(along, axis=0), aside)])
    curvature = np.diff(ahead, axis=0) / ((KNOTS_AHEAD[2:] - KNOTS_AHEAD[:-2]) / 2)[:, None]
    uneven = np.kron(np.diff(curvature, axis=0), across)
    level = TIE_BREAK * np.eye(bends.shape[1])
    cost = STIFFNESS * bends.T @ bends + EVENNESS * uneven.T @ uneven + level
    return np.column_stack([np.pad(cost.diagonal(offset), (0, offset)) for offset in range(_BAND)])
