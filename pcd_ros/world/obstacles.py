"""What stands on the ground in one sweep, joined into pieces on a polar grid that coarsens with distance."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from pcd_ros.compiled import array_of, inner, kernel
from pcd_ros.world.ground import Ground, find_ground
from pcd_ros.world.sweeps import BEARING, DELAY, DISTANCE, Points, X, Y, Z

HEIGHTS = (0.28, 5.0)  # m above the ground: kerbs and grass stay below, and no truck is higher
BODY = 2.2  # m; higher points join nothing, or a tree would join the cars under it
FLOATING = 1.7  # m; a piece that starts higher is a branch or a sign
HEADROOM = 0.6  # m without returns, besides the gap between beams, above which a piece does not go on
NEAR_CELL = 0.2  # m
WIDTH_GROWTH = 0.005  # per metre: at 110 m a cell is 0.75 m wide, the step of a coarse LiDAR
DEPTH_GROWTH = 0.009  # and 1.2 m deep, since sides are seen at a graze
SOLID = 1000.0  # points times squared distance; a child gives more on 16 beams, rain and fog near the sensor less
SPARSE_FROM = 20.0  # m; nearer, the beams of a fine LiDAR leave no gap that shows
REACH_SECTORS = 12
FAR_RETURNS = 6  # as many as a far car gives; fewer may be one reflector

CELL = np.dtype(
    [
        ("place", np.complex128),  # the mean of its points, in base_frame
        ("distance", np.float32),
        ("right", np.float32),  # the bearings of its outermost points
        ("left", np.float32),
        ("points", np.int32),
        ("ground", np.float32),  # z under it
        ("height", np.float32),  # of its highest point
        ("bottom", np.float32),  # and of its lowest
        ("delay", np.float32),  # s after the sweep's stamp
        ("piece", np.int32),  # the same number for cells that touch
        ("covered", np.bool_),  # something hangs above it
    ],
    align=True,
)
POINT = np.dtype([("x", np.float32), ("y", np.float32), ("height", np.float32), ("cell", np.int32)])
Cells = Annotated[np.ndarray, array_of(CELL)]
CellPoints = Annotated[np.ndarray, array_of(POINT)]

_STEP = 0.05  # m, of the table of rows
_ROW_AT = (np.log1p(np.arange(0, 501, _STEP) * DEPTH_GROWTH / NEAR_CELL) / DEPTH_GROWTH).astype(np.int32)
_ROW_DISTANCE = np.expm1((np.arange(_ROW_AT[-1] + 2) + 0.5) * DEPTH_GROWTH) * NEAR_CELL / DEPTH_GROWTH
_COLUMNS = np.ceil(math.tau * _ROW_DISTANCE / (NEAR_CELL + WIDTH_GROWTH * _ROW_DISTANCE)).astype(np.int32)
_FIRST = np.append(0, _COLUMNS.cumsum()).astype(np.int32)
_SLICE = HEIGHTS[1] / 62  # m for each bit of a cell's column of air


@dataclass(frozen=True)
class Obstacles:
    """One sweep."""

    cells: np.ndarray  # CELL
    points: np.ndarray  # POINT
    pieces: int
    beam_gap: float  # rad between the beams that met tall things; 0 if they met too few
    ground: Ground
    reach: np.ndarray  # (REACH_SECTORS,) m to the farthest returns from bearing -pi on, the ground's included
    swept: np.ndarray  # (360,) bool: the degrees of bearing, from -pi on, that have returns


def find_obstacles(points: np.ndarray, beam_gap: float) -> Obstacles:
    """The obstacles among a sweep's points, given the gap between beams as it was found so far."""
    ground, heights = find_ground(points)
    return Obstacles(*_obstacles(points, heights, beam_gap), ground, *_reach(points))


@kernel
def _reach(points: Points) -> tuple[np.ndarray, np.ndarray]:
    swept = np.zeros(360, np.bool_)
    farthest = np.zeros((REACH_SECTORS, FAR_RETURNS))  # rising
    for at in range(points.shape[1]):
        degree = min(int(points[BEARING, at] * (360 / math.tau) + 180), 359)
        sector, distance, rank = degree // (360 // REACH_SECTORS), points[DISTANCE, at], 0
        swept[degree] = True
        while rank < FAR_RETURNS and distance > farthest[sector, rank]:
            farthest[sector, max(rank - 1, 0)] = farthest[sector, rank]
            farthest[sector, rank] = distance
            rank += 1
    return farthest[:, 0].copy(), swept


@kernel
def _obstacles(points: Points, heights: Points, beam_gap: float) -> tuple[np.ndarray, np.ndarray, int, float]:
    height = heights[0]
    cell_at = np.full(_FIRST[-1], -1, np.int32)
    chosen, cell_of = np.empty(len(height), np.int32), np.empty(len(height), np.int32)
    rows, columns, slices = (
        np.empty(len(height), np.int32),
        np.empty(len(height), np.int32),
        np.zeros_like(height, np.int64),
    )
    count = occupied = 0
    for at in range(len(height)):
        if HEIGHTS[0] < height[at] < HEIGHTS[1]:
            row = _ROW_AT[int(points[DISTANCE, at] * (1 / _STEP))]
            column = min(int((points[BEARING, at] * (1 / math.tau) + 0.5) * _COLUMNS[row]), _COLUMNS[row] - 1)
            if cell_at[_FIRST[row] + column] < 0:
                cell_at[_FIRST[row] + column], rows[occupied], columns[occupied] = occupied, row, column
                occupied += 1
            cell = cell_at[_FIRST[row] + column]
            slices[cell] |= 1 << int(height[at] * (1 / _SLICE))
            chosen[count], cell_of[count] = at, cell
            count += 1
    piece = _pieces(cell_at, rows[:occupied], columns, slices)
    top = _tops(piece, rows, slices, beam_gap)

    solid, size = np.zeros(occupied), np.zeros(occupied, np.int32)
    for at in range(count):
        solid[piece[cell_of[at]]] += points[DISTANCE, chosen[at]] ** 2
        size[piece[cell_of[at]]] += 1
    number, cells, kept = np.full(occupied, -1, np.int32), np.zeros(occupied, CELL), np.empty(count, POINT)
    used = taken = 0
    for at in range(count):
        point, old = chosen[at], cell_of[at]
        own = piece[old]
        if height[point] > top[own] or size[own] < 2 or solid[own] < SOLID:  # a single return is a raindrop
            continue
        if number[old] < 0:
            number[old], new = used, cells[used]
            new["piece"], new["covered"] = own, slices[old] >> int(top[own] / _SLICE + 1) != 0
            new["right"] = new["left"] = points[BEARING, point]
            new["distance"], new["delay"] = points[DISTANCE, point], points[DELAY, point]
            new["ground"], new["bottom"] = points[Z, point] - height[point], height[point]
            used += 1
        cell, each = cells[number[old]], kept[taken]
        cell["place"] += complex(points[X, point], points[Y, point])
        cell["points"] += 1
        cell["height"], cell["bottom"] = max(cell["height"], height[point]), min(cell["bottom"], height[point])
        cell["right"], cell["left"] = (
            min(cell["right"], points[BEARING, point]),
            max(cell["left"], points[BEARING, point]),
        )
        each["x"], each["y"], each["height"], each["cell"] = (
            points[X, point],
            points[Y, point],
            height[point],
            number[old],
        )
        taken += 1
    renamed, pieces = np.full(occupied, -1, np.int32), 0
    for cell in cells[:used]:
        if renamed[cell["piece"]] < 0:
            renamed[cell["piece"]], pieces = pieces, pieces + 1
        cell["place"], cell["piece"] = cell["place"] * (1 / cell["points"]), renamed[cell["piece"]]
    return cells[:used], kept[:taken], pieces, _beam_gap(rows[:occupied], slices)


@inner
def _beam_gap(rows: np.ndarray, slices: np.ndarray) -> float:
    """From the heights of each cell's points. Their elevations would not do: the beams start from no one point."""
    gaps = weight = 0.0
    for cell in range(len(rows)):
        count, first, last, least = 0, 0, 0, 64
        for level in range(63 * (_ROW_DISTANCE[rows[cell]] > SPARSE_FROM)):
            if slices[cell] >> level & 1:
                first, least = (first, min(least, level - last)) if count else (level, least)
                count, last = count + 1, level
        if count >= 3 and last - first <= (count - 1) * (least + 1):  # evenly spaced
            gaps, weight = gaps + (last - first) * _SLICE / _ROW_DISTANCE[rows[cell]], weight + count - 1
    return gaps / weight if weight >= FAR_RETURNS else 0.0


@inner
def _root(parent: np.ndarray, cell: int) -> int:
    while parent[cell] != cell:
        parent[cell] = parent[parent[cell]]
        cell = parent[cell]
    return cell


@inner
def _pieces(cell_at: np.ndarray, rows: np.ndarray, columns: np.ndarray, slices: np.ndarray) -> np.ndarray:
    """For each cell one of the cells that it is connected with, the same for them all."""
    parent, body = np.arange(len(rows)), (1 << int(BODY / _SLICE)) - 1
    for cell in range(len(rows)):
        if not slices[cell] & body:
            continue
        for row in range(rows[cell], rows[cell] + 2):
            width = _COLUMNS[row]
            middle = int((columns[cell] + 0.5) * width / _COLUMNS[rows[cell]])
            for column in range(middle - 1, middle + 2):
                other = cell_at[_FIRST[row] + (column + width if column < 0 else column - width * (column >= width))]
                if other >= 0 and slices[other] & body:
                    parent[_root(parent, other)] = _root(parent, cell)
    for cell in range(len(rows)):
        parent[cell] = _root(parent, cell)
    return parent


@inner
def _tops(piece: np.ndarray, rows: np.ndarray, slices: np.ndarray, beam_gap: float) -> np.ndarray:
    """How high each piece goes without a break. What is above a break, or starts high, hangs in the air."""
    filled, top = np.zeros(len(piece), np.int64), np.zeros(len(piece))
    for cell in range(len(piece)):
        filled[piece[cell]] |= slices[cell]
    for own in range(len(piece)):
        gap, level = HEADROOM + beam_gap * _ROW_DISTANCE[rows[own]], 0
        while filled[own] >> level and level * _SLICE < (max(top[own] + gap, FLOATING) if top[own] else FLOATING):
            if filled[own] >> level & 1:
                top[own] = (level + 1) * _SLICE
            level += 1
    return top
