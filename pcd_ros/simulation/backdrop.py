"""Where rays meet the ground and the two rows of trees and houses. `pieces` are those of `Road.pieces`."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from pcd_ros.compiled import Floats, Matrix, array_of, inner, kernel, load_kernels
from pcd_ros.simulation import scenery
from pcd_ros.simulation.road import HILL_HEIGHT, Road

Singles = Annotated[np.ndarray, array_of(np.float32, 2)]
Row = Annotated[np.ndarray, array_of(np.float32)]
Greys = Annotated[np.ndarray, array_of(np.uint8, 2)]
_BINS = 4096  # of bearing; the rays in one meet the same piece of a row
_ON_A_ROW = 1e-3  # m


@dataclass(frozen=True)
class Backdrop:
    """What N rays from the vehicle meet. On a uniform road, driving on only shifts `x` against the texture."""

    t: np.ndarray  # in lengths of the ray; FAR for the sky
    x: np.ndarray  # m along the road from the vehicle
    texel_row: np.ndarray  # into `scenery.texture()`
    on_ground: np.ndarray

    def solid(self, travelled: float) -> tuple[np.ndarray, np.ndarray]:
        """For (N,) rays: `t`, but FAR where they pass through the leaves, and the grey level of what they meet."""
        shift = travelled % scenery.PERIOD
        return _look_up(self.t, self.x, self.texel_row, scenery.greys(), shift, scenery.ALONG, scenery.FAR)


def backdrop(origin: np.ndarray, rays: np.ndarray, road: Road, travelled: float) -> Backdrop:
    """Follow (3, ...) float32 rays to the ground or to a row, which may be open to the sky at that texel."""
    load_kernels()
    texels = np.array([scenery.ACROSS, scenery.GROUND_TEXELS, scenery.ROW_TEXELS], float)
    bounds = np.array([*scenery.ROWS, scenery.FAR, HILL_HEIGHT])
    met = _follow(origin.astype(float), rays.reshape(3, -1), road.pieces(travelled), *road.bowl, bounds, texels)
    t, x, texel_row = met.reshape(3, *rays.shape[1:])
    return Backdrop(t, x, texel_row, texel_row < scenery.GROUND_TEXELS)


class FixedRays:
    """The rays of a sensor, whose backdrop is worked out only as often as it changes."""

    def __init__(self, origin: np.ndarray, rays: np.ndarray, road: Road) -> None:
        self.origin, self.rays, self._road = origin, np.ascontiguousarray(rays, np.float32), road
        self._fixed = backdrop(origin, self.rays, road, 0.0) if road.uniform else None

    def backdrop(self, travelled: float) -> Backdrop:
        """What they meet when the vehicle has come so far."""
        return self._fixed or backdrop(self.origin, self.rays, self._road, travelled)


class RoadMap:
    """The road in the frame of a vehicle that has come so far along it."""

    def __init__(self, road: Road, travelled: float) -> None:
        load_kernels()
        self.bowl, self._pieces = road.bowl, road.pieces(travelled)

    def coordinates(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """(2, ...) how far along the road from the vehicle, and how far to the left of its lane, points lie."""
        return _each_on_road(x.astype(float).ravel(), y.astype(float).ravel(), self._pieces).reshape(2, *x.shape)


@inner
def _local(pieces: Matrix, piece: int, x: float, y: float) -> tuple[float, float]:
    """A direction in the axes of a piece."""
    cos, sin = pieces[piece, 3], pieces[piece, 4]
    return cos * x + sin * y, cos * y - sin * x


@inner
def _on_piece(pieces: Matrix, piece: int, x: float, y: float) -> tuple[float, float]:
    """Along and across; across is infinite for a point that is not abreast of the piece."""
    along, across = _local(pieces, piece, x - pieces[piece, 1], y - pieces[piece, 2])
    curvature = pieces[piece, 5]
    if curvature != 0:
        ahead, outward = curvature * along, 1 - curvature * across
        along = math.atan2(ahead, outward) / curvature
        across = (1 - math.sqrt(ahead * ahead + outward * outward)) / curvature
    along += pieces[piece, 0]
    return along, across if pieces[piece, 6] <= along <= pieces[piece, 7] else math.inf


@inner
def _on_road(pieces: Matrix, x: float, y: float) -> tuple[int, float, float]:
    """The nearest piece, along and across."""
    nearest, along, across = 0, 0.0, math.inf
    for piece in range(len(pieces)):
        own_along, own_across = _on_piece(pieces, piece, x, y)
        if abs(own_across) < abs(across):
            nearest, along, across = piece, own_along, own_across
    return nearest, along, across


@inner
def _to_row(pieces: Matrix, way: int, rows: Floats, origin: Floats, dx: float, dy: float) -> float:
    """Lengths of a ray to a row of a piece, as if that had no ends. `way` counts pieces, then rows, then in and out."""
    piece, row = way // 4, rows[way // 2 % 2]
    x, y = _local(pieces, piece, origin[0] - pieces[piece, 1], origin[1] - pieces[piece, 2])
    dx, dy = _local(pieces, piece, dx, dy)
    if pieces[piece, 5] == 0:
        return (row - y) / dy
    centre = 1 / pieces[piece, 5]
    square, linear = dx * dx + dy * dy, x * dx + (y - centre) * dy
    half_chord = math.sqrt(linear * linear - square * (x * x + (y - centre) ** 2 - (centre - row) ** 2))
    return ((half_chord if way % 2 else -half_chord) - linear) / square


@inner
def _first_row(pieces: Matrix, rows: Floats, origin: Floats, dx: float, dy: float) -> int:
    """The way in which a ray first meets a row where that row really stands; -1 if it never does."""
    first, least = -1, math.inf
    for way in range(4 * len(pieces)):
        t = _to_row(pieces, way, rows, origin, dx, dy)
        if 0 < t < least:
            piece, _, across = _on_road(pieces, origin[0] + t * dx, origin[1] + t * dy)
            if piece == way // 4 and abs(across - rows[way // 2 % 2]) < _ON_A_ROW:
                first, least = way, t
    return first


@kernel
def _look_up(
    t: Row, x: Row, texel_row: Row, greys: Greys, shift: float, per_metre: int, far: float
) -> tuple[np.ndarray, np.ndarray]:
    limits, grey = np.empty(len(t), np.float32), np.empty(len(t), np.uint8)
    for ray in range(len(t)):
        grey[ray] = greys[int(texel_row[ray]), int((x[ray] + shift) * per_metre) & (greys.shape[1] - 1)]
        limits[ray] = t[ray] if grey[ray] else far
    return limits, grey


@kernel
def _each_on_road(x: Floats, y: Floats, pieces: Matrix) -> np.ndarray:
    coordinates = np.empty((2, len(x)), np.float32)
    for point in range(len(x)):
        _, coordinates[0, point], coordinates[1, point] = _on_road(pieces, x[point], y[point])
    return coordinates


@kernel
def _follow(
    origin: Floats, rays: Singles, pieces: Matrix, bend: float, bank: float, bounds: Floats, texels: Floats
) -> np.ndarray:
    """(3, N) t, along and the texel's row. `bounds` has the two rows, the depth of the sky and the hill's height."""
    right, left, far, hill = bounds[0], bounds[1], bounds[2], bounds[3]
    per_metre, ground_texels, row_texels = texels[0], texels[1], texels[2]
    met, ways = np.empty((3, rays.shape[1]), np.float32), np.empty(2 * _BINS + 2, np.int64)
    ways[:] = -1
    height, piece = origin[2] - bend * origin[0] ** 2 - bank * origin[1] ** 2, 0
    for ray in range(rays.shape[1]):
        dx, dy, dz = float(rays[0, ray]), float(rays[1, ray]), float(rays[2, ray])
        linear = 2 * bend * origin[0] * dx + 2 * bank * origin[1] * dy - dz
        to_ground = 2 * height / (linear + math.sqrt(linear * linear + 4 * (bend * dx * dx + bank * dy * dy) * height))
        at = 2 * int((1 + dy / (abs(dx) + abs(dy) + 1e-12)) * _BINS / 2) + (dx < 0)
        t = _to_row(pieces, ways[at], bounds, origin, dx, dy) if ways[at] >= 0 else -1.0
        if not t > 0:
            ways[at] = _first_row(pieces, bounds, origin, dx, dy)
            t = _to_row(pieces, ways[at], bounds, origin, dx, dy) if ways[at] >= 0 else far
        t = min(t, far, to_ground if to_ground > 0 else far)

        x, y = origin[0] + t * dx, origin[1] + t * dy
        along, across = _on_piece(pieces, piece, x, y)  # most rays end on the same piece as the one before
        if not right - _ON_A_ROW < across < left + _ON_A_ROW:
            piece, along, across = _on_road(pieces, x, y)
        if bend * (t * dx) ** 2 > hill:
            texel_row = ground_texels + row_texels - 2
        elif t == to_ground:
            texel_row = min(max((across - right) * per_metre, 1), ground_texels - 2)
        else:
            up = min(max((origin[2] + t * dz - bend * x * x - bank * y * y) * per_metre, 1), row_texels - 2)
            texel_row = ground_texels + up + (0 if across < 0 else row_texels)
        met[0, ray], met[1, ray], met[2, ray] = t, along, texel_row
    return met
