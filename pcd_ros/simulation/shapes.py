"""Solids as unions of convex parts. Every sensor sees these same shapes.

A shape's frame has x forward, y left and z up, with the origin on the ground under its middle.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pcd_ros.simulation.materials import Material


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


class Shape:
    """Convex parts, with materials painted on from the side, the front and the rear."""

    def __init__(self, parts: Sequence[Part], decals: np.ndarray | None = None) -> None:
        """`decals` is (3, rows from the ground up, columns centred on x or y = 0), of materials or BARE."""
        self.parts = parts
        self.decals = decals
        self.corners = np.concatenate([part.corners for part in parts])
        self.low, self.high = self.corners.min(axis=0), self.corners.max(axis=0)
