"""The extinction of the air in one camera's view, from its grey levels at the LiDAR's distances.

By Koschmieder's law, air of extinction b leaves exp(-b d) of the difference between the sky and a thing d metres away.
A thing's own colour is unknown, but every street has dark things, and how much lighter those look is the air's doing.
"""

from __future__ import annotations

import math

import numpy as np

from pcd_ros.scoring.camera.view import View
from pcd_ros.sensors.types import ImageHealth

NEAR = 20.0  # m; of nearer things their own colour shows more than the air does
NEAREST = 10.0  # m that must do in fog so dense that the LiDAR sees little beyond NEAR
OWN_ECHOES = 6.0  # m within which cells may be the fog itself
FEWEST_CELLS, MOST_CELLS = 20, 256
HEIGHTS = np.array([0.5, 0.9])  # of a cell, at which the picture is read; the darker of the two counts
DARK_SHARE = 0.2  # of the cells
DARK = 0.2  # the optical depth that such dark things seem to have in clear air
SECTORS = 256  # all around, in which near things hide from the camera what the LiDAR above it sees
FAINTEST = 0.01  # of the sky's level, the least difference from it that can be told


def extinction_of(image: ImageHealth, cells: np.ndarray, view: View) -> float:
    """In 1/m, given a sweep's cells. NaN if too few of them are in the picture."""
    if not (image.thumbnail_width and image.skylight) or image.thumbnail.size % image.thumbnail_width:
        return math.nan
    place = (cells["place"] - view.origin) * view.facing.conjugate()
    distance = np.abs(place)
    widest = math.cos(max(-view.bearings[0], view.bearings[1]))
    in_view = place.real > widest * distance
    chosen = np.flatnonzero(in_view & (distance > NEAREST))
    if len(chosen) < FEWEST_CELLS:
        return math.nan
    far = distance[chosen] >= NEAR
    chosen = chosen[far if 2 * np.count_nonzero(far) >= len(far) else distance[chosen].argsort()[len(far) // 2 :]]
    chosen = chosen[:: len(chosen) // MOST_CELLS + 1]

    points = np.empty((len(chosen), len(HEIGHTS), 3))
    points[..., 0], points[..., 1] = place.real[chosen, None], place.imag[chosen, None]
    points[..., 2] = cells["ground"][chosen, None] + cells["height"][chosen, None] * HEIGHTS - view.z
    shares = view.camera.project(points @ view.camera_from_view.T) / (view.camera.width, view.camera.height)
    nearer = np.flatnonzero(in_view & (distance > OWN_ECHOES) & (distance < distance[chosen].min()))
    tops = (cells["ground"][nearer] + cells["height"][nearer] - view.z) / distance[nearer]
    is_free = points[:, 0, 2] / distance[chosen] > _skyline(place[nearer], tops)[_sector(place[chosen])]
    inside = is_free & ((shares >= 0) & (shares < 1)).all(axis=(1, 2))
    if np.count_nonzero(inside) < FEWEST_CELLS // 2 or not image.thumbnail.size:
        return math.nan

    picture = image.thumbnail.reshape(-1, image.thumbnail_width)
    column, row = (shares[inside] * picture.shape[::-1]).astype(np.intp).T
    left = np.maximum(1 - picture[row, column].min(axis=0) / (255 * image.skylight), FAINTEST)
    each = np.sort((-np.log(left) - DARK) / distance[chosen[inside]])
    return max(float(each[int(DARK_SHARE * len(each))]), 0.0)


def _sector(places: np.ndarray) -> np.ndarray:
    return ((np.angle(places) / math.tau + 0.5) * (SECTORS - 1)).astype(np.intp)


def _skyline(places: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """By sector, the steepest of these slopes in it or beside it."""
    steepest = np.full(SECTORS + 2, -np.inf)
    np.maximum.at(steepest, _sector(places) + 1, slopes)
    return np.maximum(np.maximum(steepest[:-2], steepest[2:]), steepest[1:-1])
