"""Many shapes in a few flat tables, and the rays that hit them where they are placed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcd_ros.compiled import load_kernels
from pcd_ros.simulation import ray_casting
from pcd_ros.simulation.shapes import Shape


@dataclass(frozen=True)
class Placed:
    """N shapes of a bank in the vehicle's frame."""

    shape: np.ndarray  # (N,) index into the bank
    position: np.ndarray  # (N, 3)
    rotation: np.ndarray  # (N, 3, 3) the vehicle's frame from the shape's
    scale: np.ndarray  # (N,)

    def __getitem__(self, rows: np.ndarray | slice) -> Placed:
        return Placed(self.shape[rows], self.position[rows], self.rotation[rows], self.scale[rows])

    def around(self, origin: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The shapes, their offsets from `origin`, and the matrices into their frames."""
        inward = np.ascontiguousarray(self.rotation.transpose(0, 2, 1) / self.scale[:, None, None])
        return self.shape, self.position - origin, inward


@dataclass(frozen=True)
class Hits:
    """What each of N rays meets first."""

    t: np.ndarray  # (N,) float32, in lengths of the ray
    body_and_part: np.ndarray  # (2, N); -1 for a ray that meets no body

    @property
    def body(self) -> np.ndarray:
        """(N,) index into the placed shapes, or -1."""
        return self.body_and_part[0]


@dataclass(frozen=True)
class Surface:
    """Where M of some rays meet shapes, in each shape's frame."""

    ray: np.ndarray  # (M,) which rays
    t: np.ndarray  # (M,) in lengths of the ray
    point: np.ndarray  # (3, M)
    normal: np.ndarray  # (3, M) unit
    incidence: np.ndarray  # (M,) the cosine between ray and normal, positive
    material: np.ndarray  # (M,)


class ShapeBank:
    """The shapes of a drive."""

    def __init__(self, shapes: Sequence[Shape]) -> None:
        load_kernels()
        self.shapes = shapes
        self.low, self.high = np.array([each.low for each in shapes]), np.array([each.high for each in shapes])
        self._bounds = np.stack([self.low, self.high], axis=1)

        parts = [part for shape in shapes for part in shape.parts]
        # A face has its normal, offset, weight and rounding; a part its first face, their end and its material.
        faces = [[each.normals, each.offsets, np.sqrt(each.area), 0 * each.area + each.rounding] for each in parts]
        self._faces = np.vstack([np.column_stack(columns) for columns in faces]).astype(np.float32)
        self._parts = np.column_stack([*_spans([len(part.area) for part in parts]), [part.material for part in parts]])
        # A shape has the spans of its parts and its corners, and the start, rows and columns of its decals.
        decals = [np.empty((3, 0, 0), np.uint8) if shape.decals is None else shape.decals for shape in shapes]
        self._decals = np.concatenate([each.ravel() for each in decals])
        self._corners = np.vstack([shape.corners for shape in shapes])
        spans = [*_spans([len(each.parts) for each in shapes]), *_spans([len(each.corners) for each in shapes])]
        starts = _spans([each.size for each in decals])[0]
        self._shapes = np.column_stack([*spans, starts, [each.shape[1:] for each in decals]])

    def cast(self, placed: Placed, origin: np.ndarray, rays: np.ndarray, limits: np.ndarray, bundle: int) -> Hits:
        """Follow (3, N) float32 rays no farther than (N,) `limits`. Each `bundle` of them has about one bearing."""
        t, tables = limits.astype(np.float32), (self._faces, self._parts, self._shapes, self._bounds)
        return Hits(t, ray_casting.first_hits(*tables, *placed.around(origin), rays, bundle, t))

    def surface(self, placed: Placed, origin: np.ndarray, rays: np.ndarray, hits: Hits) -> Surface:
        """What those of the rays meet that `cast` found to meet a body."""
        chosen, tables = np.flatnonzero(hits.body >= 0), (self._faces, self._parts, self._shapes, self._decals)
        found, material = ray_casting.surfaces(
            *tables, *placed.around(origin), rays, hits.t, hits.body_and_part, chosen
        )
        return Surface(chosen, hits.t[chosen], found[:3], found[3:6], found[6], material)

    def alone(self, placed: Placed, origin: np.ndarray, rays: np.ndarray) -> Hits:
        """Follow rays of any bearings, with nothing else in their way."""
        return self.cast(placed, origin, rays, np.full(rays.shape[1], np.inf), rays.shape[1])

    def corners(self, placed: Placed, origin: np.ndarray, axes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(3, C) the corners of all shapes in a sensor's frame, and (N,) the first of each."""
        outward = axes.T @ placed.rotation * placed.scale[:, None, None]
        offset = (placed.position - origin) @ axes
        return ray_casting.placed_corners(self._corners, self._shapes, placed.shape, offset, outward)


def _spans(counts: list[int]) -> tuple[np.ndarray, np.ndarray]:
    ends = np.cumsum(counts)
    return ends - counts, ends
