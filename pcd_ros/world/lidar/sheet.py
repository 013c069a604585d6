"""A stiff sheet over a grid of knots, and the least squares that fit it to the road."""

from __future__ import annotations

from functools import cache

import numpy as np

from pcd_ros.compiled import Floats, Matrix, Places, inner, kernel

KERB = 0.15  # m by which the road may be off the sheet
_AHEAD, _ASIDE = np.geomspace(13, 150, 7), np.geomspace(7, 70, 4)  # m; the sheet's knots spread out as returns do
KNOTS_AHEAD, KNOTS_ASIDE = (np.concatenate([-half[::-1], [0], half]) for half in (_AHEAD, _ASIDE))
KNOTS = len(KNOTS_AHEAD) * len(KNOTS_ASIDE)
STIFFNESS = 150.0  # the cost of a change of slope of 1, against a cell's squared residual
EVENNESS = 1e5  # of a change of curvature of 1 per metre: roads are built to bend evenly, so a dip goes on
STRETCHES = (*_AHEAD[1:-1], np.inf)  # m, where each ends
TIE_BREAK = 2e-5  # the cost of any height, which decides only where there are no returns

_BAND = 3 * len(KNOTS_ASIDE) + 1  # of the sheet's equations


@inner
def _between(knots: np.ndarray, value: float) -> tuple[int, float]:
    """The knot before a value, and how far it is to the next."""
    index = 0
    while index < len(knots) - 2 and knots[index + 1] < value:
        index += 1
    return index, min(max((value - knots[index]) / (knots[index + 1] - knots[index]), 0.0), 1.0)


@inner
def knots_around(place: complex) -> tuple[float, float, float]:
    """The first of the four knots around a place, and how far it is to the next one ahead and aside."""
    (row, ahead), (column, aside) = _between(KNOTS_AHEAD, place.real), _between(KNOTS_ASIDE, place.imag)
    return float(row * len(KNOTS_ASIDE) + column), ahead, aside


@inner
def _shares(first: float, ahead: float, aside: float) -> tuple[tuple[int, ...], tuple[float, ...]]:
    knot, row = int(first), len(KNOTS_ASIDE)
    shares = ((1 - ahead) * (1 - aside), (1 - ahead) * aside, ahead * (1 - aside), ahead * aside)
    return (knot, knot + 1, knot + row, knot + row + 1), shares


@inner
def sheet_at(sheet: np.ndarray, first: float, ahead: float, aside: float) -> float:
    """Its height at a place, given the `knots_around` that."""
    knot, share = _shares(first, ahead, aside)
    return sheet[knot[0]] * share[0] + sheet[knot[1]] * share[1] + sheet[knot[2]] * share[2] + sheet[knot[3]] * share[3]


@kernel
def sheet_in(knots: Matrix, sheet: Floats) -> np.ndarray:
    """Its heights at some places, given the `knots_of` them."""
    heights = np.empty(len(knots))
    for at in range(len(knots)):
        heights[at] = sheet_at(sheet, knots[at, 0], knots[at, 1], knots[at, 2])
    return heights


@kernel
def equations(knots: Matrix, road: Matrix, sheet: Floats, bending: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """The banded least squares for a better sheet, from each cell's road, its weight and its tolerance."""
    normal, target = bending.copy(), np.zeros(len(sheet))
    for at in range(len(knots)):
        residual = (road[0, at] - sheet_at(sheet, knots[at, 0], knots[at, 1], knots[at, 2])) / road[2, at]
        residual = max(residual, -residual / 2)  # nothing stands under the road, so a dip is likelier than a bump
        weight = road[1, at] * (KERB / road[2, at] / (1 + residual * residual)) ** 2
        knot, share = _shares(knots[at, 0], knots[at, 1], knots[at, 2])
        for one in range(4):
            target[knot[one]] += weight * share[one] * road[0, at]
            for other in range(4):  # all four, so that the loop is unrolled
                if other >= one:
                    normal[knot[one], knot[other] - knot[one]] += weight * share[one] * share[other]
    return normal, target


@kernel
def knots_of(places: Places) -> np.ndarray:
    """(N, 3) the `knots_around` each place."""
    knots = np.empty((len(places), 3))
    for at in range(len(places)):
        knots[at, 0], knots[at, 1], knots[at, 2] = knots_around(places[at])
    return knots


@cache
def stiffness() -> np.ndarray:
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
