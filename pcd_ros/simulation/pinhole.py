"""The geometry of the simulated camera. Pixel (0, 0) is the outer corner of the picture."""

from __future__ import annotations

import math

import numpy as np

from pcd_ros.simulation.scenario import CameraSpec
from pcd_ros.simulation.scene import Body

_CABIN = (1.0, 0.8, 1.45)  # m from the origin to a camera at the front or rear, at a side, and above the ground
_NEAREST = 0.3  # m in front of the lens


class Pinhole:
    """A level camera without distortion, on the side of the cabin that it looks out of."""

    def __init__(self, spec: CameraSpec) -> None:
        self.width, self.height, self.yaw = spec.width, spec.height, math.radians(spec.yaw)
        self.focal = spec.width / 2 / math.tan(math.radians(spec.field_of_view) / 2)
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        self.position = np.array([cos, sin, 1], np.float32) * np.array(_CABIN, np.float32)
        self._axes = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]], np.float32)  # forward, left, up as columns

    def rays(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """(3, rows, columns) float32 rays that reach 1 m along the optical axis, so that their lengths are depths."""
        left = (self.width / 2 - columns) / self.focal
        rays = np.empty((3, len(rows), len(columns)), np.float32)
        rays[:2] = (self._axes[:2, :1] + self._axes[:2, 1:2] * left)[:, None]
        rays[2] = ((self.height / 2 - rows) / self.focal)[:, None]
        return rays

    def depth(self, points: np.ndarray) -> np.ndarray:
        """How far (..., 3) points lie along the optical axis."""
        return (points - self.position) @ self._axes[:, 0]

    def project(self, points: np.ndarray) -> np.ndarray:
        """(N, 2) pixels of (N, 3) points. What is behind the lens lands far outside the picture."""
        offset = (points - self.position) @ self._axes
        return (self.width / 2, self.height / 2) - self.focal * offset[:, 1:] / np.maximum(offset[:, :1], _NEAREST)

    def box(self, body: Body) -> np.ndarray | None:
        """x1, y1, x2, y2 around the body's outline, not cut to the picture; None if none of it is in view."""
        if self.depth(body.centre) < 0:
            return None
        pixels = self.project(body.placed(body.shape.corners))
        low, high = pixels.min(axis=0), pixels.max(axis=0)
        return np.concatenate([low, high]) if (high > 0).all() and (low < (self.width, self.height)).all() else None

    def cut(self, box: np.ndarray) -> np.ndarray:
        """The part of a box inside the picture."""
        return np.clip(box, 0, (self.width, self.height) * 2)

    def window(self, body: Body) -> tuple[int, int, int, int] | None:
        """The whole pixels that the body may cover."""
        box = self.box(body)
        if box is None:
            return None
        left, top, right, bottom = self.cut(box)
        return math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom)
