"""The extinction of the air in one camera's view, from its grey levels at the LiDAR's distances.

By Koschmieder's law, air of extinction b leaves exp(-b d) of the difference between the sky and a thing d metres away.
A thing's own colour is unknown, but every street has dark things, and how much lighter those look is the air's doing.
"""

from __future__ import annotations

import math
from typing import Annotated

import numpy as np

from pcd_ros.compiled import Floats, Integers, array_of, inner, kernel
from pcd_ros.scoring.camera.view import Corners, Placement, View
from pcd_ros.sensors.types import ImageHealth
from pcd_ros.world.geometry import along, length
from pcd_ros.world.lidar.cells import Cells

NEAR = 20.0  # m; of nearer things their own colour shows more than the air does
NEAREST = 10.0  # m that must do in fog so dense that the LiDAR sees little beyond NEAR
OWN_ECHOES = 6.0  # m within which cells may be the fog itself
FEWEST_CELLS, MOST_CELLS = 20, 256
HEIGHTS = np.array([0.5, 0.9])  # of a cell, at which the picture is read; the darker of the two counts
DARK_SHARE = 0.2  # of the cells
DARK = 0.2  # the optical depth that such dark things seem to have in clear air
SECTORS = 256  # all around, in which near things hide from the camera what the LiDAR above it sees
FAINTEST = 0.01  # of the sky's level, the least difference from it that can be told

Picture = Annotated[np.ndarray, array_of(np.uint8, 2)]


def extinction_of(image: ImageHealth, cells: np.ndarray, view: View) -> float:
    """In 1/m, given a sweep's cells. NaN if too few of them are in the picture."""
    width = image.thumbnail_width
    if not (width and image.skylight and image.thumbnail.size) or image.thumbnail.size % width:
        return math.nan
    rows, distance = _in_view(cells, view.placement)
    chosen = np.flatnonzero(distance > NEAREST)
    if len(chosen) < FEWEST_CELLS:
        return math.nan
    far = distance[chosen] >= NEAR
    chosen = chosen[far if 2 * np.count_nonzero(far) >= len(far) else distance[chosen].argsort()[len(far) // 2 :]]
    chosen = chosen[:: len(chosen) // MOST_CELLS + 1].copy()

    points, distance = _unhidden(cells, rows, distance, chosen, view.placement)
    pixels, picture = view.camera.project(points @ view.camera_from_view.T), image.thumbnail.reshape(-1, width)
    level = _levels(
        pixels, float(view.camera.width), float(view.camera.height), np.ascontiguousarray(picture, np.uint8)
    )
    if np.count_nonzero(inside := level >= 0) < FEWEST_CELLS // 2:
        return math.nan
    left = np.maximum(1 - level[inside] / (255 * image.skylight), FAINTEST)
    each = np.sort((-np.log(left) - DARK) / distance[inside])
    return max(float(each[int(DARK_SHARE * len(each))]), 0.0)


@kernel
def _in_view(cells: Cells, camera: Placement) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the cells that are about in view, and their distances from the camera."""
    rows, distance, count = np.empty(len(cells), np.int64), np.empty(len(cells)), 0
    widest = math.cos(max(-camera.right, camera.left))
    for row, cell in enumerate(cells):
        place = along(cell["place"] - camera.origin, camera.facing)
        rows[count], distance[count] = row, length(place)
        count += place.real > widest * distance[count]
    return rows[:count], distance[:count]


@kernel
def _unhidden(
    cells: Cells, rows: Integers, distance: Floats, chosen: Integers, camera: Placement
) -> tuple[np.ndarray, np.ndarray]:
    """Of the `chosen` among those rows that nothing nearer hides, the (N, HEIGHTS, 3) points, and the distances."""
    nearest, skyline = math.inf, np.full(SECTORS + 2, -np.inf)  # the steepest slope in each sector or beside it
    for at in chosen:
        nearest = min(nearest, distance[at])
    for at, row in enumerate(rows):
        if OWN_ECHOES < distance[at] < nearest:
            cell = cells[row]
            sector = _sector(along(cell["place"] - camera.origin, camera.facing))
            for beside in range(sector - 1, sector + 2):
                skyline[beside] = max(skyline[beside], (cell["ground"] + cell["height"] - camera.z) / distance[at])
    points, kept, count = np.empty((len(chosen), len(HEIGHTS), 3)), np.empty(len(chosen)), 0
    for at in chosen:
        cell, point = cells[rows[at]], points[count]
        place = along(cell["place"] - camera.origin, camera.facing)
        for level, share in enumerate(HEIGHTS):
            point[level, 0], point[level, 1] = place.real, place.imag
            point[level, 2] = cell["ground"] + cell["height"] * share - camera.z
        kept[count] = distance[at]
        count += point[0, 2] / distance[at] > skyline[_sector(place)]
    return points[:count], kept[:count]


@inner
def _sector(place: complex) -> int:
    return int((math.atan2(place.imag, place.real) / math.tau + 0.5) * (SECTORS - 1)) + 1


@kernel
def _levels(pixels: Corners, width: float, height: float, picture: Picture) -> np.ndarray:
    """(N,) the darkest grey of a small picture at each row of pixels of the whole; -1 if one lies outside."""
    levels = np.full(len(pixels), 255)
    for row in range(len(pixels)):
        for at in range(pixels.shape[1]):
            across, down = pixels[row, at, 0] / width, pixels[row, at, 1] / height
            is_inside = 0 <= across < 1 and 0 <= down < 1
            grey = np.int64(picture[int(down * picture.shape[0]), int(across * picture.shape[1])]) if is_inside else -1
            levels[row] = min(levels[row], grey)
    return levels
