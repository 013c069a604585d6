"""The view frame: level like base_frame, with its origin in the camera and x along the camera's bearing."""

from __future__ import annotations

import cmath
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np

from pcd_ros.compiled import Matrix, array_of, inner, kernel
from pcd_ros.errors import InputError
from pcd_ros.sensors.camera import LEAST_DEPTH, Camera

LEAST_LEVEL = 0.5  # cosine of the steepest pitch at which a camera still has a bearing
MOST_CUT = 0.15  # of a box, outside the image; a box around an object has corners that the object has not
# Of x1, y1, x2 and y2, the share in the x and y of the middles of a box's left, right, top and bottom edge.
_TO_MIDDLES = np.array([
    [1, 0, 0, 0, 0.5, 0, 0.5, 0],
    [0, 0.5, 0, 0.5, 0, 1, 0, 0],
    [0, 0, 1, 0, 0.5, 0, 0.5, 0],
    [0, 0.5, 0, 0.5, 0, 0, 0, 1],
])  # fmt: skip
Corners = Annotated[np.ndarray, array_of(np.float64, 3)]


class Placement(NamedTuple):
    """The fields of a `View` that kernels need."""

    origin: complex
    z: float
    facing: complex
    right: float
    left: float


@dataclass(frozen=True)
class View:
    """Where the camera is on the vehicle, and what it sees."""

    camera: Camera
    camera_from_view: np.ndarray  # (3, 3); the two frames share their origin
    origin: complex  # the camera in base_frame
    z: float
    facing: complex  # its heading in base_frame
    bearings: tuple[float, float]  # rad in this frame, of the image's right and left border

    @classmethod
    def of(cls, camera: Camera, base_from_camera: np.ndarray) -> View:
        """The view of a camera whose optical frame has this (4, 4) pose."""
        axis = complex(*base_from_camera[:2, 2])
        if abs(axis) < LEAST_LEVEL:
            raise InputError(f"z of {camera.frame_id} points up or down; CameraInfo must name an optical frame")
        facing = axis / abs(axis)
        base_from_view = np.array([[facing.real, -facing.imag, 0], [facing.imag, facing.real, 0], [0, 0, 1]])
        camera_from_view = np.ascontiguousarray(base_from_camera[:3, :3].T @ base_from_view)
        whole = np.array([[0, 0, camera.width, camera.height]])
        right, left = outermost(_edge_rays(camera, camera_from_view, whole))[0].tolist()
        origin, z = complex(*base_from_camera[:2, 3]), float(base_from_camera[2, 3])
        return cls(camera, camera_from_view, origin, z, facing, (right, left))

    @cached_property
    def placement(self) -> Placement:
        """For kernels."""
        return Placement(self.origin, self.z, self.facing, *self.bearings)

    @cached_property
    def _pinhole(self) -> np.ndarray:
        return np.array([self.camera.origin, (*self.camera.focal, 0), (*self.camera.centre, 0)], float)

    @property
    def field_of_view(self) -> tuple[float, float]:
        """The right and left bearing in base_frame."""
        ahead = cmath.phase(self.facing)
        return ahead + self.bearings[0], ahead + self.bearings[1]

    def edge_rays(self, box: np.ndarray) -> np.ndarray:
        """(N, 4, 3) in this frame, through the middles of the edges of (N, 4) boxes in the image."""
        return _edge_rays(self.camera, self.camera_from_view, box)

    def bearings_of(self, box: np.ndarray) -> np.ndarray:
        """(N, 2) the right and left bearing, in this frame, of (N, 4) boxes in the image."""
        return outermost(self.edge_rays(box))

    def project(self, points: np.ndarray) -> np.ndarray:
        """As the camera does, of (N, M, 3) points, but by a kernel where it has no lens."""
        return self.camera.project(points) if self.camera.lens else _projected(points, self._pinhole)

    def boxes_of(self, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The (N, 4) boxes in the image around (N, 8, 3) points in the camera's frame, and which the border cuts."""
        return _around(self.project(corners), float(self.camera.width), float(self.camera.height))


def _edge_rays(camera: Camera, camera_from_view: np.ndarray, box: np.ndarray) -> np.ndarray:
    return camera.rays((box @ _TO_MIDDLES).reshape(-1, 4, 2)) @ camera_from_view


def outermost(rays: np.ndarray) -> np.ndarray:
    """(N, 2) the right and left bearing of `edge_rays`: of all four, since the camera may be mounted on its side."""
    return np.sort(np.arctan2(rays[..., 1], rays[..., 0]))[:, ::3].copy()


@inner
def put_in_camera(point: np.ndarray, place: complex, z: float, camera_from_view: np.ndarray) -> None:
    """Set a (3,) point in the camera's frame to one in the view frame."""
    for axis in range(3):
        turn = camera_from_view[axis]
        point[axis] = turn[0] * place.real + turn[1] * place.imag + turn[2] * z


@kernel
def _projected(points: Corners, pinhole: Matrix) -> np.ndarray:
    origin, focal, centre, pixels = pinhole[0], pinhole[1], pinhole[2], np.empty((len(points), points.shape[1], 2))
    for row in range(len(points)):
        for at in range(points.shape[1]):
            depth = points[row, at, 2] - origin[2]
            for axis in range(2):
                ideal = (points[row, at, axis] - origin[axis]) / depth if depth > LEAST_DEPTH else np.nan
                pixels[row, at, axis] = ideal * focal[axis] + centre[axis]
    return pixels


@kernel
def _around(pixels: Corners, width: float, height: float) -> tuple[np.ndarray, np.ndarray]:
    box, cut = np.zeros((len(pixels), 4)), np.zeros(len(pixels), np.bool_)
    for row in range(len(pixels)):
        x1, y1, x2, y2 = np.inf, np.inf, -np.inf, -np.inf
        for corner in range(pixels.shape[1]):
            x, y = pixels[row, corner, 0], pixels[row, corner, 1]
            if np.isnan(x):  # behind the camera, or outside the lens model's field
                cut[row] = True
            else:
                x1, y1, x2, y2 = min(x1, x), min(y1, y), max(x2, x), max(y2, y)
        if x2 > max(x1, 0) and y2 > max(y1, 0) and x1 < width and y1 < height:
            box[row, 0], box[row, 1], box[row, 2], box[row, 3] = max(x1, 0), max(y1, 0), min(x2, width), min(y2, height)
        inside = (box[row, 2] - box[row, 0]) * (box[row, 3] - box[row, 1])
        cut[row] |= not inside > (1 - MOST_CUT) * (x2 - x1) * (y2 - y1)
    return box, cut
