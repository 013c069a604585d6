"""Solids as unions of convex parts, and the rays that hit them. Every sensor sees these same shapes.

A shape's frame has x forward, y left and z up, with the origin on the ground under its middle.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pcd_ros.simulation.materials import Material

DECAL_RESOLUTION = 160  # pixels per metre
BARE = 255  # a decal's pixel that leaves the part's own material
SIDE, FRONT, REAR = range(3)
_FEW_RAYS = 150  # below this the cost is that of the calls, and one call for all parts is the quicker
_FACING_UP = 0.95  # above this z of the normal a surface is a roof or a bonnet, which no decal reaches


@dataclass(frozen=True)
class Part:
    """The convex hull of some points."""

    corners: np.ndarray  # (V, 3)
    normals: np.ndarray  # (P, 3) outward
    offsets: np.ndarray  # (P,), normal times point on each face
    area: np.ndarray  # (P,)
    material: Material
    rounding: float  # m, how far from an edge the shading begins to turn

    @classmethod
    def around(cls, points: ArrayLike, material: Material, rounding: float = 0.03) -> Part:
        """The smallest convex part that holds the (N, 3) `points`."""
        from scipy.spatial import ConvexHull

        hull = ConvexHull(np.asarray(points, float))
        first, second, third = hull.points[hull.simplices.T]
        planes, face = np.unique(hull.equations.round(5) + 0.0, axis=0, return_inverse=True)
        area = np.bincount(face.ravel(), np.linalg.norm(np.cross(second - first, third - first), axis=1))
        planes = planes.astype(np.float32)
        return cls(
            hull.points[hull.vertices], planes[:, :3].copy(), -planes[:, 3], area.astype(np.float32), material, rounding
        )

    def moved(self, pivot: np.ndarray, matrix: np.ndarray, to: np.ndarray | None = None) -> Part:
        """This part turned, scaled or sheared about `pivot`, which then goes `to` another place."""
        return Part.around(
            (self.corners - pivot) @ matrix.T + (pivot if to is None else to), self.material, self.rounding
        )

    def smooth_normals(self, points: np.ndarray) -> np.ndarray:
        """(3, N) blends of the faces that lie near each of the (3, N) surface points, not yet of unit length."""
        weight = (self.normals / self.rounding) @ points
        weight += (1 - self.offsets / self.rounding)[:, None]
        np.maximum(weight, 0, out=weight)
        weight *= weight
        return (self.normals.T * np.sqrt(self.area)) @ weight


def block(x: tuple[float, float], y: tuple[float, float], z: tuple[float, float], material: Material) -> Part:
    """A cuboid between these limits."""
    return Part.around([(a, b, c) for a in x for b in y for c in z], material)


def ring(centre: ArrayLike, radii: tuple[float, float], sides: int = 8) -> np.ndarray:
    """(sides, 3) points of a level ellipse."""
    angle = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    return np.asarray(centre) + np.column_stack([radii[0] * np.cos(angle), radii[1] * np.sin(angle), 0 * angle])


def rod(material: Material, start: ArrayLike, end: ArrayLike, thick: float, thin: float | None = None) -> Part:
    """A round bar in any direction, whose radius goes from `thick` to `thin`. Its ends overlap its neighbours."""
    ends = np.array([start, end], float)
    along, *across = np.linalg.svd(ends[1:] - ends[:1])[2]
    along *= np.sign(along @ (ends[1] - ends[0])) * thick / 3
    circle = ring((0, 0, 0), (1, 1), 6)[:, :2] @ across
    points = [ends[0] - along + thick * circle, ends[1] + along + (thin or thick) * circle]
    return Part.around(np.vstack(points), material, thick / 2)


@dataclass(frozen=True)
class Surface:
    """Where M of some rays meet a shape, in the shape's frame."""

    ray: np.ndarray  # (M,) which rays
    t: np.ndarray  # (M,) in lengths of the ray
    point: np.ndarray  # (3, M)
    normal: np.ndarray  # (3, M) unit
    material: np.ndarray  # (M,)


class Shape:
    """Convex parts, with materials painted on from the side, the front and the rear."""

    def __init__(self, parts: Sequence[Part], decals: np.ndarray | None = None) -> None:
        """`decals` is (3, rows from the ground up, columns centred on x or y = 0), of materials or BARE."""
        self.parts = parts
        self.decals = decals
        self.corners = np.concatenate([part.corners for part in parts])
        self.low, self.high = self.corners.min(axis=0), self.corners.max(axis=0)
        self._normals = np.concatenate([part.normals for part in parts])
        self._offsets = np.concatenate([part.offsets for part in parts])
        self._part_of_face = np.repeat(np.arange(len(parts)), [len(part.offsets) for part in parts])

    def _nearness(self, origin: np.ndarray, rays: np.ndarray) -> np.ndarray:
        """(parts, N) 1 / t at which each ray enters each part, or 0. For rays of one origin that is linear in the ray.

        A ray enters a part at the last of the faces that look at the origin, if it has not left by another one.
        """
        gap = self._offsets - self._normals @ origin
        behind = gap >= 0
        group = 2 * self._part_of_face + behind
        order = np.argsort(group, kind="stable")
        faces = (self._normals / np.where(behind, -np.maximum(gap, 1e-6), gap)[:, None])[order]
        counts = np.bincount(group, minlength=2 * len(self.parts))
        starts = np.cumsum(counts) - counts
        if rays.shape[1] < _FEW_RAYS:
            least = np.minimum.reduceat(faces @ rays, starts)
        else:
            least = np.array(
                [(faces[at : at + max(n, 1)] @ rays).min(axis=0) for at, n in zip(starts, counts, strict=True)]
            )
        enters = least[::2]
        return enters * ((enters > np.maximum(-least[1::2], 0)) & (counts[::2, None] > 0))

    def cast(self, origin: np.ndarray, rays: np.ndarray) -> Surface:
        """The first hit of (3, N) float32 rays from `origin`."""
        by_part = self._nearness(origin, rays)
        nearness = by_part.max(axis=0)
        hit = np.flatnonzero(nearness)
        nearest_part = by_part.take(hit, axis=1).argmax(axis=0).astype(np.uint8)
        hit = hit[np.argsort(nearest_part, kind="stable")]
        t = 1 / nearness[hit]
        point = origin[:, None] + rays.take(hit, axis=1) * t
        normal, material = np.empty_like(point), np.empty(len(hit), np.uint8)
        ends = np.cumsum(np.bincount(nearest_part, minlength=len(self.parts))).tolist()
        for part, start, end in zip(self.parts, [0, *ends], ends, strict=False):
            if end > start:
                normal[:, start:end] = part.smooth_normals(point[:, start:end])
                material[start:end] = part.material
        normal /= np.sqrt((normal * normal).sum(axis=0)) + 1e-12
        if self.decals is not None:
            painted = _decal_at(self.decals, point, normal)
            material = np.where((painted == BARE) | (normal[2] > _FACING_UP), material, painted)
        return Surface(hit, t, point, normal, material)


def _decal_at(decals: np.ndarray, point: np.ndarray, normal: np.ndarray) -> np.ndarray:
    _, rows, columns = decals.shape
    sideways = np.abs(normal[1]) > np.abs(normal[0])
    view = np.where(sideways, SIDE, np.where(normal[0] > 0, FRONT, REAR))
    column = (np.where(sideways, point[0], point[1]) * DECAL_RESOLUTION + columns / 2).astype(np.intp)
    row = (point[2] * DECAL_RESOLUTION).astype(np.intp)
    return decals.take((view * rows + row) * columns + column, mode="clip")
