"""What stands on the ground in one sweep, joined into pieces on a polar grid that coarsens with distance."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from pcd_ros.compiled import Integers, Matrix, array_of, inner, kernel
from pcd_ros.world.kinds import A_PERSON, HEIGHT
from pcd_ros.world.lidar.grid import POINT, ROW_DISTANCE, connected, numbered, row_and_column
from pcd_ros.world.lidar.ground import RING_EDGES, SECTORS, Ground, find_ground
from pcd_ros.world.lidar.sweeps import BEARING, DELAY, DISTANCE, Points, Z
from pcd_ros.world.tracking.tracks import FEWEST_POINTS

LOWEST = 0.28  # m above the ground; kerbs and grass stay below
HIGHEST = 5.0  # and no truck is higher
BODY = A_PERSON.most[HEIGHT]  # m; higher points join nothing, or a tree would join the cars under it
FLOATING = A_PERSON.typical[HEIGHT]  # m; a piece that starts higher is a branch or a sign
HEADROOM = 0.6  # m without returns, besides the gap between beams, above which a piece does not go on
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
Cells = Annotated[np.ndarray, array_of(CELL)]
CellPoints = Annotated[np.ndarray, array_of(POINT)]
OpenCells = Annotated[np.ndarray, array_of(CELL, writable=True)]
OpenPoints = Annotated[np.ndarray, array_of(POINT, writable=True)]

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
    reach, swept = _reach(returns)
    standing = _standing(cells, kept, rows, slices, piece, beam_gap, SOLID)
    return Obstacles(*standing, _beam_gap(rows, slices), ground, reach, swept, heights)


def upright_obstacles(points: np.ndarray, heights: np.ndarray, ground: Ground) -> Obstacles:
    """The same of points that are known to stand on the ground, however few they are."""
    cells, kept, rows, slices, piece = _occupied(points, heights, 0.0)
    standing = _standing(cells, kept, rows, slices, piece, 0.0, 0.0)
    return Obstacles(*standing, 0.0, ground, np.zeros(REACH_SECTORS), np.ones(SECTORS, bool), heights)


@kernel
def _reach(returns: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """`reach` and `swept`, from the number of returns by ring and sector."""
    reach, beyond, swept = np.zeros(REACH_SECTORS), np.zeros(REACH_SECTORS), np.zeros(SECTORS, np.bool_)
    for ring in range(len(returns) - 1, -1, -1):
        for sector in range(SECTORS):
            beyond[sector * REACH_SECTORS // SECTORS] += returns[ring, sector]
            swept[sector] |= returns[ring, sector] > 0
        for sector in range(REACH_SECTORS):
            if beyond[sector] >= FEWEST_POINTS:
                reach[sector] = max(reach[sector], RING_EDGES[ring])
    return reach, swept


@kernel
def _occupied(points: Points, heights: Points, faint: float) -> tuple[np.ndarray, ...]:
    """The cells and points above the ground; and each cell's row, the slices of air that it fills, and its piece."""
    height = heights[0]
    chosen, count = np.empty(len(height) + 1, np.uint32), 0
    for at in range(len(height)):
        chosen[count] = at
        count += (height[at] > LOWEST) & (height[at] < HIGHEST)
    cell_at, kept, firsts = numbered(points, height, chosen[:count])
    cells, slices = np.empty(len(firsts), CELL), np.zeros(len(firsts), np.int64)
    rows, columns = np.empty(len(firsts), np.int64), np.empty(len(firsts), np.int64)
    for index, at in enumerate(firsts):
        cell, distance, bearing = cells[index], points[DISTANCE, at], points[BEARING, at]
        rows[index], columns[index] = row_and_column(distance, bearing)
        cell["place"], cell["points"], cell["right"], cell["left"] = 0j, 0, bearing, bearing
        cell["distance"], cell["delay"], cell["ground"] = distance, points[DELAY, at], points[Z, at] - height[at]
    for number, each in enumerate(kept):
        own, bearing = np.uint32(each["cell"]), points[BEARING, chosen[number]]
        cell = cells[own]
        cell["place"], cell["points"] = cell["place"] + complex(each["x"], each["y"]), cell["points"] + 1
        cell["right"], cell["left"] = min(cell["right"], bearing), max(cell["left"], bearing)
        slices[own] |= 1 << int(each["height"] * (1 / _SLICE))
    joins, body = np.empty(len(cells), np.bool_), (1 << int(BODY / _SLICE)) - 1
    for index, cell in enumerate(cells):
        slices[index] *= cell["points"] * cell["distance"] ** 2 >= faint
        joins[index] = slices[index] & body
    return cells, kept, rows, slices, connected(cell_at, rows, columns, joins)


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
        levels = round(top[own] * (1 / _SLICE))
        if slices[at] & ((1 << levels) - 1) and size[own] > 1 and solid[own] > least:  # a single return is a raindrop
            if renamed[own] < 0:
                renamed[own], pieces = pieces, pieces + 1
            cells[used], number[at], top[at] = cells[at], used, top[own]
            cell, used = cells[used], used + 1
            cell["place"], cell["piece"] = cell["place"] * (1 / cell["points"]), renamed[own]
            cell["points"], cell["height"] = 0, 0
    taken = 0
    for at in range(len(points)):
        old, height = np.uint32(points[at]["cell"]), points[at]["height"]
        points[taken] = points[at]
        points[taken]["cell"] = number[old]
        taken += (number[old] >= 0) & (height < top[old])
    for each in points[:taken]:
        cell = cells[np.uint32(each["cell"])]
        cell["height"], cell["points"] = max(cell["height"], each["height"]), cell["points"] + 1
    return cells[:used].copy(), points[:taken], pieces


@kernel
def _beam_gap(rows: Integers, slices: Integers) -> float:
    """From the heights of each cell's points. Their elevations would not do: the beams start from no one point."""
    gaps = weight = 0.0
    for cell in range(0, len(rows), len(rows) // 500 + 1):
        if ROW_DISTANCE[rows[cell]] < SPARSE_FROM:
            continue
        count, first, last, least = 0, 0, 0, _LEVELS
        for level in range(_LEVELS):
            if slices[cell] >> level & 1:
                first, least = (first, min(least, level - last)) if count else (level, least)
                count, last = count + 1, level
        if count >= 3 and last - first <= (count - 1) * (least + 1):  # evenly spaced
            gaps, weight = gaps + (last - first) * _SLICE / ROW_DISTANCE[rows[cell]], weight + count - 1
    return gaps / weight if weight >= FEWEST_POINTS else 0.0


@inner
def _tops(piece: np.ndarray, rows: np.ndarray, slices: np.ndarray, beam_gap: float) -> np.ndarray:
    """How high each piece goes without a break. What is above a break, or starts high, hangs in the air."""
    filled, top = np.zeros(len(piece), np.int64), np.zeros(len(piece))
    for cell in range(len(piece)):
        filled[piece[cell]] |= slices[cell]
    for own in range(len(piece)):
        gap, level = HEADROOM + beam_gap * ROW_DISTANCE[rows[own]], 0
        while filled[own] >> level and level * _SLICE < (max(top[own] + gap, FLOATING) if top[own] else FLOATING):
            if filled[own] >> level & 1:
                top[own] = (level + 1) * _SLICE
            level += 1
    return top
