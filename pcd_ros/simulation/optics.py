"""The geometry of the simulated camera. Pixel (0, 0) is the outer corner of the picture.

An ideal point is where a ray meets the plane 1 m before the lens: x to the right and y down.
"""

from __future__ import annotations

import math
from functools import cached_property

import cv2
import numpy as np

from pcd_ros.simulation.scene import Bodies
from pcd_ros.simulation.sensor_specs import CameraSpec, VehicleSpec

_NEAREST = 0.3  # m in front of the lens
_MARGIN = 0.999  # of the picture's widest angle, which keeps within a lens model's valid field


class Optics:
    """A camera's mount and lens."""

    def __init__(self, spec: CameraSpec, vehicle: VehicleSpec, row_step: int = 1) -> None:
        """With a `row_step`, a row of its pictures stands for so many rows of the real one."""
        self.width, self.height = spec.width, math.ceil(spec.height / row_step)
        focal = spec.focal or (spec.width / 2 / math.tan(math.radians(spec.field_of_view) / 2),) * 2
        self.focal = np.divide(focal, (1, row_step))
        self.centre = np.divide(spec.centre or (spec.width / 2, spec.height / 2), (1, row_step))
        self.position, self.axes, self.yaw = spec.place_on(vehicle), spec.axes(), math.radians(spec.yaw)
        self._lens = spec.lens()

    def rays_at(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """(3, M, N) float32 rays through pixels whose columns and rows broadcast to (M, N).

        They reach 1 m along the optical axis, so that their lengths are depths.
        """
        if self._lens:
            across, down = (np.ascontiguousarray(each, np.float32) for each in np.broadcast_arrays(columns, rows))
            ideal = cv2.remap(self._ideal_points, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            x, y = ideal[..., 0], ideal[..., 1]
        else:
            x, y = ((columns - self.centre[0]) / self.focal[0]), ((rows - self.centre[1]) / self.focal[1])
        forward, left, up = self.axes.T[:, :, None, None]
        return np.subtract(forward - left * x.astype(np.float32), up * y.astype(np.float32), order="C")

    def rays(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """(3, rows, columns) the rays through each of these columns in each of these rows."""
        return self.rays_at(columns[None], rows[:, None])

    def depth(self, points: np.ndarray) -> np.ndarray:
        """How far (..., 3) points lie along the optical axis."""
        return (points - self.position) @ self.axes[:, 0]

    def project(self, points: np.ndarray) -> np.ndarray:
        """(N, 2) pixels of (N, 3) points. What is behind the lens lands far outside the picture."""
        return self._pixels(((points - self.position) @ self.axes).T).T

    def outlines(self, bodies: Bodies, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows of the flagged bodies that are in view, and (N, 4) their x1, y1, x2, y2, not cut to the picture."""
        rows = np.flatnonzero(among & (self.depth(bodies.centre) >= 0))
        corners, starts = bodies.roster.figures.bank.corners(bodies.placed[rows], self.position, self.axes)
        pixels = self._pixels(corners)
        boxes = np.vstack([np.minimum.reduceat(pixels, starts, axis=1), np.maximum.reduceat(pixels, starts, axis=1)])
        in_view = (boxes[0] < self.width) & (boxes[1] < self.height) & (boxes[2] > 0) & (boxes[3] > 0)
        return rows[in_view], boxes.T[in_view]

    def cut(self, boxes: np.ndarray) -> np.ndarray:
        """The parts of boxes inside the picture."""
        return np.minimum(np.maximum(boxes, 0), (self.width, self.height) * 2)

    def _pixels(self, offsets: np.ndarray) -> np.ndarray:
        """(2, N) of (3, N) points forward, left and up from the lens."""
        ideal = offsets[1:] / -np.maximum(offsets[0], _NEAREST)
        if self._lens:
            # Beyond the picture's corners a lens model may fold back, so there the points go straight outwards.
            beyond = np.maximum(np.hypot(*ideal) / self._widest, 1)
            ideal = np.array(self._lens.distort(*ideal / beyond)) * beyond
        return ideal * self.focal[:, None] + self.centre[:, None]

    @cached_property
    def _ideal_points(self) -> np.ndarray:
        """(H + 1, W + 1, 2) of the pixels' corners."""
        assert self._lens
        across = (np.arange(self.width + 1) - self.centre[0]) / self.focal[0]
        down = (np.arange(self.height + 1) - self.centre[1]) / self.focal[1]
        return np.dstack(self._lens.undistort(*np.meshgrid(across, down))).astype(np.float32)

    @cached_property
    def _widest(self) -> float:
        return math.tan(_MARGIN * math.atan(np.linalg.norm(self._ideal_points, axis=2).max()))
