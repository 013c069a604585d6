"""What stands on the ground in one sweep, joined into pieces on a polar grid that coarsens with distance."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from pcd_ros.compiled import Integers, array_of, inner, kernel
from pcd_ros.world.kinds import A_PERSON, HEIGHT
from pcd_ros.world.lidar.ground import RING_EDGES, SECTORS, Ground, find_ground
from pcd_ros.world.lidar.sweeps import BEARING, DELAY, DISTANCE, Points, X, Y, Z
from pcd_ros.world.tracking.tracks import FEWEST_POINTS

LOWEST = 0.28  # m above the ground; kerbs and grass stay below
HIGHEST = 5.0  # and no truck is higher
BODY = A_PERSON.most[HEIGHT]  # m; higher points join nothing, or a tree would join the cars under it
FLOATING = A_PERSON.typical[HEIGHT]  # m; a piece that starts higher is a branch or a sign
HEADROOM = 0.6  # m without returns, besides the gap between beams, above which a piece does not go on
NEAR_CELL = 0.2  # m
WIDTH_GROWTH = 0.005  # per metre: at 110 m a cell is 0.75 m wide, the step of a coarse LiDAR
DEPTH_GROWTH = 0.009  # and 1.2 m deep, since sides are seen at a graze
SOLID = 1000.0  # points times squared distance; a child gives more on 16 beams, rain and fog near the sensor less
FAINT = 80.0  # the same for one cell. Drops near the sensor would otherwise join into a thing that travels with us.
SPARSE_FROM = 20.0  # m; nearer, the beams of a fine LiDAR leave no gap that shows
REACH_SECTORS = 12

CELL = np.dtype(
    [
        ("place", np.complex128),  # the mean of its points, in base_frame
        ("distance", np.float32),
        ("right", np.float32),  # the bearings of its outermost points
        ("left", np.float32),
        ("points", np.int32),
        ("ground", np.float32),  # z under it
        ("height", np.float32),  # of its highest point
        ("delay", np.float32),  # s after the sweep's stamp
        ("piece", np.int32),  # the same number for cells that touch
    ],
    align=True,
)
POINT = np.dtype([("x", np.float32), ("y", np.float32), ("height", np.float32), ("cell", np.int32)])
Cells = Annotated[np.ndarray, array_of(CELL)]
CellPoints = Annotated[np.ndarray, array_of(POINT)]
OpenCells = Annotated[np.ndarray, array_of(CELL, writable=True)]
OpenPoints = Annotated[np.ndarray, array_of(POINT, writable=True)]

_STEP = 0.05  # m, of the table of rows
_ROW_AT = (np.log1p(np.arange(0, 501, _STEP) * DEPTH_GROWTH / NEAR_CELL) / DEPTH_GROWTH).astype(np.int32)
_ROW_DISTANCE = np.expm1((np.arange(_ROW_AT[-1] + 2) + 0.5) * DEPTH_GROWTH) * NEAR_CELL / DEPTH_GROWTH
_COLUMNS = np.ceil(math.tau * _ROW_DISTANCE / (NEAR_CELL + WIDTH_GROWTH * _ROW_DISTANCE)).astype(np.int32)
_FIRST = np.append(0, _COLUMNS.cumsum()).astype(np.int32)
_LEVELS = 62  # that fit in an integer
_SLICE = HIGHEST / _LEVELS  # m for each bit of a cell's column of air


@dataclass(frozen=True)
class Obstacles:
    """One sweep."""

    cells: np.ndarray  # CELL
    points: np.ndarray  # POINT
    pieces: int
    beam_gap: float  # rad between the beams that met tall things; 0 if they met too few
    ground: Ground
    reach: np.ndarray  # (REACH_SECTORS,) m to the farthest returns from bearing -pi on, the ground's included
    swept: np.ndarray  # bool: which of some equal sectors, from bearing -pi on, have returns
    heights: np.ndarray  # (1, N) of each of the sweep's points above the ground


def find_obstacles(points: np.ndarray, beam_gap: float) -> Obstacles:
    """The obstacles among a sweep's points, given the gap between beams as it was found so far."""
    ground, heights, returns = find_ground(points)
    cells, kept, rows, slices, piece = _occupied(points, heights, FAINT)
    beyond = returns.reshape(len(returns), REACH_SECTORS, -1).sum(axis=2)[::-1].cumsum(axis=0)
    reach = np.append(0, RING_EDGES[:-1])[(beyond >= FEWEST_POINTS).sum(axis=0)]
    standing = _standing(cells, kept, rows, slices, piece, beam_gap, SOLID)
    return Obstacles(*standing, _beam_gap(rows, slices), ground, reach, returns.sum(axis=0) > 0, heights)


def upright_obstacles(points: np.ndarray, heights: np.ndarray, ground: Ground) -> Obstacles:
    """The same of points that are known to stand on the ground, however few they are."""
    cells, kept, rows, slices, piece = _occupied(points, heights, 0.0)
    standing = _standing(cells, kept, rows, slices, piece, 0.0, 0.0)
    return Obstacles(*standing, 0.0, ground, np.zeros(REACH_SECTORS), np.ones(SECTORS, bool), heights)


@kernel
def _occupied(points: Points, heights: Points, faint: float) -> tuple[np.ndarray, ...]:
    """The cells and points above the ground; and each cell's row, the slices of air that it fills, and its piece."""
    height = heights[0]
    chosen, count = np.empty(len(height) + 1, np.uint32), 0
    for at in range(len(height)):
        chosen[count] = at
        count += (height[at] > LOWEST) & (height[at] < HIGHEST)
    farthest = np.float32(0)
    for at in chosen[:count]:
        farthest = max(farthest, points[DISTANCE, at])
    cell_at = np.full(_FIRST[_ROW_AT[int(farthest * (1 / _STEP))] + 2], -1, np.int32)
    cells, kept, occupied = np.empty(count, CELL), np.empty(count, POINT), 0
    rows, columns, slices = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count, np.int64)
    for number, at in enumerate(chosen[:count]):
        x, y, bearing, above = points[X, at], points[Y, at], points[BEARING, at], height[at]
        row = _ROW_AT[np.uint32(points[DISTANCE, at] * (1 / _STEP))]
        column = min(int((bearing * (1 / math.tau) + 0.5) * _COLUMNS[row]), _COLUMNS[row] - 1)
        index = cell_at[_FIRST[row] + column]
        if index < 0:
            index = cell_at[_FIRST[row] + column] = occupied
            rows[index], columns[index], slices[index], new = row, column, 0, cells[index]
            new["place"], new["points"], new["right"], new["left"] = 0j, 0, bearing, bearing
            new["distance"], new["delay"], new["ground"] = (
                points[DISTANCE, at],
                points[DELAY, at],
                points[Z, at] - above,
            )
            occupied += 1
        cell, each = cells[index], kept[number]
        cell["place"], cell["points"] = cell["place"] + complex(x, y), cell["points"] + 1
        cell["right"], cell["left"] = min(cell["right"], bearing), max(cell["left"], bearing)
        each["x"], each["y"], each["height"], each["cell"] = x, y, above, index
        slices[index] |= 1 << int(above * (1 / _SLICE))
    for index in range(occupied):
        if cells[index]["points"] * cells[index]["distance"] ** 2 < faint:
            slices[index] = 0
    return (
        cells[:occupied],
        kept,
        rows[:occupied],
        slices[:occupied],
        _pieces(cell_at, rows[:occupied], columns, slices),
    )


@kernel
def _standing(
    cells: OpenCells,
    points: OpenPoints,
    rows: Integers,
    slices: Integers,
    piece: Integers,
    beam_gap: float,
    least: float,
) -> tuple[np.ndarray, np.ndarray, int]:
    """What is left without what hangs in the air or is too faint, and its number of pieces. The arrays are reused."""
    top, solid, size = _tops(piece, rows, slices, beam_gap), np.zeros(len(cells)), np.zeros(len(cells), np.int64)
    for at, cell in enumerate(cells):
        solid[piece[at]] += cell["points"] * cell["distance"] ** 2
        size[piece[at]] += cell["points"]
    number, renamed, used, pieces = np.full(len(cells), -1), np.full(len(cells), -1), 0, 0
    for at, own in enumerate(piece):
        levels = round(top[own] / _SLICE)
        if slices[at] & ((1 << levels) - 1) and size[own] > 1 and solid[own] > least:  # a single return is a raindrop
            if renamed[own] < 0:
                renamed[own], pieces = pieces, pieces + 1
            cells[used], number[at], top[at] = cells[at], used, top[own]
            cell, used = cells[used], used + 1
            cell["place"], cell["piece"] = cell["place"] * (1 / cell["points"]), renamed[own]
            cell["points"], cell["height"] = 0, 0
    taken = 0
    for at in range(len(points)):
        old, height = points[at]["cell"], points[at]["height"]
        if number[old] >= 0 and height < top[old]:
            cell, points[taken] = cells[number[old]], points[at]
            cell["height"] = max(cell["height"], height)
            cell["points"], points[taken]["cell"], taken = cell["points"] + 1, number[old], taken + 1
    return cells[:used].copy(), points[:taken], pieces


@kernel
def _beam_gap(rows: Integers, slices: Integers) -> float:
    """From the heights of each cell's points. Their elevations would not do: the beams start from no one point."""
    gaps = weight = 0.0
    for cell in range(0, len(rows), len(rows) // 500 + 1):
        if _ROW_DISTANCE[rows[cell]] < SPARSE_FROM:
            continue
        count, first, last, least = 0, 0, 0, _LEVELS
        for level in range(_LEVELS):
            if slices[cell] >> level & 1:
                first, least = (first, min(least, level - last)) if count else (level, least)
                count, last = count + 1, level
        if count >= 3 and last - first <= (count - 1) * (least + 1):  # evenly spaced
            gaps, weight = gaps + (last - first) * _SLICE / _ROW_DISTANCE[rows[cell]], weight + count - 1
    return gaps / weight if weight >= FEWEST_POINTS else 0.0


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
