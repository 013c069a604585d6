"""A polar grid that coarsens with distance: the cell of each point, and the cells that touch."""

from __future__ import annotations

import math

import numpy as np

from pcd_ros.compiled import inner
from pcd_ros.world.lidar.sweeps import BEARING, DISTANCE, X, Y

NEAR_CELL = 0.2  # m
WIDTH_GROWTH = 0.005  # per metre: at 110 m a cell is 0.75 m wide, the step of a coarse LiDAR
DEPTH_GROWTH = 0.009  # and 1.2 m deep, since sides are seen at a graze

POINT = np.dtype([("x", np.float32), ("y", np.float32), ("height", np.float32), ("cell", np.int32)])

_STEP = 0.05  # m, of the table of rows
_ROW_AT = (np.log1p(np.arange(0, 501, _STEP) * DEPTH_GROWTH / NEAR_CELL) / DEPTH_GROWTH).astype(np.int32)
ROW_DISTANCE = np.expm1((np.arange(_ROW_AT[-1] + 2) + 0.5) * DEPTH_GROWTH) * NEAR_CELL / DEPTH_GROWTH
_COLUMNS = np.ceil(math.tau * ROW_DISTANCE / (NEAR_CELL + WIDTH_GROWTH * ROW_DISTANCE)).astype(np.int32)
_FIRST = np.append(0, _COLUMNS.cumsum()).astype(np.int32)


@inner
def row_and_column(distance: float, bearing: float) -> tuple[int, int]:
    """Of a place."""
    row = _ROW_AT[np.uint32(distance * (1 / _STEP))]
    width = _COLUMNS[np.uint32(row)]
    return row, min(int((bearing * (1 / math.tau) + 0.5) * width), width - 1)


@inner
def numbered(points: np.ndarray, height: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, ...]:
    """The cell at each place of the grid or -1, the chosen points with their cells, and each cell's first point.

    Whether a cell is new cannot be predicted, so nothing here branches on it.
    """
    kept, size = np.empty(len(chosen), POINT), 0
    for number, at in enumerate(chosen):
        each, (row, column) = kept[number], row_and_column(points[DISTANCE, at], points[BEARING, at])
        each["x"], each["y"], each["height"] = points[X, at], points[Y, at], height[at]
        each["cell"], size = _FIRST[np.uint32(row)] + column, max(size, _FIRST[np.uint32(row + 2)])
    cell_at, firsts, count = np.full(size, -1, np.int32), np.empty(len(chosen) + 1, np.uint32), 0
    for number, each in enumerate(kept):
        place, firsts[count] = np.uint32(each["cell"]), chosen[number]
        is_new = cell_at[place] < 0
        cell_at[place] += is_new * (count + 1)
        each["cell"], count = cell_at[place], count + is_new
    return cell_at, kept, firsts[:count]


@inner
def _root(parent: np.ndarray, cell: int) -> int:
    while parent[cell] != cell:
        parent[cell] = parent[parent[cell]]
        cell = parent[cell]
    return cell


@inner
def connected(cell_at: np.ndarray, rows: np.ndarray, columns: np.ndarray, joins: np.ndarray) -> np.ndarray:
    """For each cell one of the cells that it is connected with, the same for them all. Only one that `joins` is."""
    parent = np.arange(len(rows))
    touching = np.empty(7, np.int64)  # a cell's neighbours, which are listed without a branch
    for cell in range(len(rows)):
        if not joins[cell]:
            continue
        count = 0
        for row in range(rows[cell], rows[cell] + 2):
            width = _COLUMNS[row]
            middle = columns[cell] if row == rows[cell] else int((columns[cell] + 0.5) * width / _COLUMNS[rows[cell]])
            for column in range(middle - 1, middle + 2):
                other = cell_at[_FIRST[row] + column + width * (int(column < 0) - int(column >= width))]
                touching[count] = other
                count += (other >= 0) & (other != cell) & joins[other]
        own = _root(parent, cell)
        for at in range(count):
            parent[_root(parent, touching[at])] = own
    for cell in range(len(rows)):
        parent[cell] = _root(parent, cell)
    return parent
