"""The extinction of the air in one camera's view, from its grey levels at the LiDAR's distances.

By Koschmieder's law, air of extinction b leaves exp(-b d) of the difference between the sky and a thing d metres away.
A thing's own colour is unknown, but every street has dark things, and how much lighter those look is the air's doing.
"""

from __future__ import annotations

import math
from typing import Annotated

import numpy as np

from pcd_ros.compiled import Floats, Integers, Matrix, array_of, inner, kernel
from pcd_ros.scoring.camera.view import Corners, Placement, View, put_in_camera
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
    rows, distance, beyond, far = _in_view(cells, view.placement)
    if len(beyond) < FEWEST_CELLS:
        return math.nan
    chosen = far if 2 * len(far) >= len(beyond) else beyond[distance[beyond].argsort()[len(beyond) // 2 :]]
    chosen = chosen[:: len(chosen) // MOST_CELLS + 1].copy()

    points, distance = _unhidden(cells, rows, distance, chosen, view.placement, view.camera_from_view)
    picture = np.ascontiguousarray(image.thumbnail.reshape(-1, width), np.uint8)
    size = float(view.camera.width), float(view.camera.height)
    each = _extinctions(view.project(points), distance, *size, picture, 255.0 * image.skylight)
    if len(each) < FEWEST_CELLS // 2:
        return math.nan
    each.sort()
    return max(each.item(int(DARK_SHARE * len(each))), 0.0)


@kernel
def _in_view(cells: Cells, camera: Placement) -> tuple[np.ndarray, ...]:
    """The rows of the cells that are about in view, their distances, and which of those are past NEAREST and NEAR."""
    rows, distance, count = np.empty(len(cells), np.int64), np.empty(len(cells)), 0
    beyond, far, beyonds, fars = np.empty(len(cells), np.int64), np.empty(len(cells), np.int64), 0, 0
    widest = math.cos(max(-camera.right, camera.left))
    for row, cell in enumerate(cells):
        place = along(cell["place"] - camera.origin, camera.facing)
        if place.real > widest * length(place):
            rows[count], distance[count], beyond[beyonds], far[fars] = row, length(place), count, count
            count, beyonds, fars = count + 1, beyonds + (length(place) > NEAREST), fars + (length(place) >= NEAR)
    return rows[:count], distance[:count], beyond[:beyonds], far[:fars]


@kernel
def _unhidden(
    cells: Cells, rows: Integers, distance: Floats, chosen: Integers, camera: Placement, camera_from_view: Matrix
) -> tuple[np.ndarray, np.ndarray]:
    """Of the `chosen` that nothing nearer hides, the (N, HEIGHTS, 3) points in the camera's frame, and how far."""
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
        cell = cells[rows[at]]
        place = along(cell["place"] - camera.origin, camera.facing)
        for level, share in enumerate(HEIGHTS):
            z = cell["ground"] + cell["height"] * share - camera.z
            put_in_camera(points[count, level], place, z, camera_from_view)
        kept[count] = distance[at]
        count += (cell["ground"] + cell["height"] * HEIGHTS[0] - camera.z) / distance[at] > skyline[_sector(place)]
    return points[:count], kept[:count]


@inner
def _sector(place: complex) -> int:
    return int((math.atan2(place.imag, place.real) / math.tau + 0.5) * (SECTORS - 1)) + 1


@kernel
def _extinctions(
    pixels: Corners, distance: Floats, width: float, height: float, picture: Picture, sky: float
) -> np.ndarray:
    """By the darkest grey of a small picture at each row of pixels of the whole, for the rows that lie inside."""
    extinctions, count = np.empty(len(pixels)), 0
    for row in range(len(pixels)):
        level = 255.0
        for at in range(pixels.shape[1]):
            across, down = pixels[row, at, 0] / width, pixels[row, at, 1] / height
            is_inside = 0 <= across < 1 and 0 <= down < 1
            grey = float(picture[int(down * picture.shape[0]), int(across * picture.shape[1])]) if is_inside else -1.0
            level = min(level, grey)
        extinctions[count] = (-math.log(max(1 - level / sky, FAINTEST)) - DARK) / distance[row]
        count += level >= 0
    return extinctions[:count]
