"""The camera model: CameraInfo, applied to the image that is really published."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet
from pcd_ros.sensors.headers import split_stamp, stamp_and_frame
from pcd_ros.sensors.lens import Lens, is_pinhole

LEAST_DEPTH = 1e-6  # m in front of the camera
_ABSURD = 1e9  # no calibration has so large a number, and arithmetic on one would overflow
_lens = lru_cache(maxsize=8)(Lens)  # the same calibration comes with every frame


@dataclass(frozen=True)
class Camera:
    """Maps between points in `frame_id` (x right, y down, z forward) and source pixels."""

    stamp: float
    frame_id: str
    width: int  # 0 where CameraInfo leaves it out
    height: int
    focal: tuple[float, float]  # pixels
    centre: tuple[float, float]  # pixels, the principal point
    lens: Lens | None = None  # None for a pinhole
    origin: tuple[float, float, float] = (0.0, 0.0, 0.0)  # m in frame_id; not zero for a stereo pair's second camera

    def for_size(self, width: int, height: int) -> Camera:
        """The camera of this image resized to `width` by `height`."""
        if (width, height) == (self.width, self.height):
            return self
        x, y = (width / self.width, height / self.height) if self.width and self.height else (1.0, 1.0)
        focal, centre = (self.focal[0] * x, self.focal[1] * y), (self.centre[0] * x, self.centre[1] * y)
        return replace(self, width=width, height=height, focal=focal, centre=centre)

    def project(self, points: np.ndarray) -> np.ndarray:
        """(N, 2) pixels of (N, 3) points; NaN behind the camera and outside the lens model's valid field."""
        from_origin = points - np.array(self.origin)
        depth = from_origin[..., 2:]
        plane = from_origin[..., :2] / np.where(depth > LEAST_DEPTH, depth, np.nan)
        if self.lens:
            plane[..., 0], plane[..., 1] = self.lens.distort(plane[..., 0], plane[..., 1])
        return plane * self.focal + self.centre

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """(N, 3) directions from `origin` through (N, 2) pixels, scaled to z = 1."""
        rays = np.empty((*pixels.shape[:-1], 3))
        rays[..., :2], rays[..., 2] = (pixels - self.centre) / self.focal, 1.0
        if self.lens:
            rays[..., 0], rays[..., 1] = self.lens.undistort(rays[..., 0], rays[..., 1])
        return rays


class CameraReader:
    """Decodes one topic of CameraInfo. Nearly every message differs from the last by its stamp alone."""

    def __init__(self) -> None:
        self._latest: tuple[tuple[object, ...], Camera] | None = None

    def decode(self, packet: Packet, rectified: bool) -> Camera:
        """As `decode_camera`."""
        stamp, rest = split_stamp(packet.raw)
        made_of = rest, packet.definition, rectified
        if self._latest and self._latest[0] == made_of:
            return replace(self._latest[1], stamp=stamp)
        self._latest = made_of, decode_camera(packet.message, rectified)
        return self._latest[1]


def decode_camera(message: Any, rectified: bool = False) -> Camera:
    """The camera in a CameraInfo: P for a rectified image, K and the distortion for a raw one."""
    k, p = message.k.reshape(3, 3), message.p.reshape(3, 4)
    calibrated = [matrix for matrix in ((p, k) if rectified else (k, p)) if _is_calibrated(matrix)]
    if not calibrated:
        raise InputError("the camera is not calibrated: CameraInfo has no focal length in K or P")
    (fx, _, cx), (_, fy, cy) = calibrated[0][:2, :3].tolist()
    roi, bin_x, bin_y = message.roi, message.binning_x or 1, message.binning_y or 1
    stamp, frame_id = stamp_and_frame(message)
    return Camera(
        stamp,
        frame_id,
        width=(roi.width or message.width) // bin_x,
        height=(roi.height or message.height) // bin_y,
        focal=(fx / bin_x, fy / bin_y),
        centre=((cx - roi.x_offset) / bin_x, (cy - roi.y_offset) / bin_y),
        lens=None if rectified else _lens_of(message),
        origin=_origin(p, frame_id),
    )


def _is_calibrated(matrix: np.ndarray) -> bool:
    # An identity matrix, which some drivers publish for want of a calibration, has a focal length of 1.
    return bool((np.abs(matrix) < _ABSURD).all() and matrix[0, 0] > 1 and matrix[1, 1] > 1)


def _lens_of(message: Any) -> Lens | None:
    model, coefficients = message.distortion_model.lower(), tuple(message.d.tolist())
    if not all(abs(each) < _ABSURD for each in coefficients):
        raise InputError("CameraInfo's distortion is not finite")
    return None if is_pinhole(model, coefficients) else _lens(model, coefficients)


def _origin(p: np.ndarray, frame_id: str) -> tuple[float, float, float]:
    """Where P puts the camera in its frame.

    Both cameras of a stereo pair should name the first one's frame. Where the second names its own, tf already
    holds the baseline.
    """
    if not p[:, 3].any() or not _is_calibrated(p) or "right" in frame_id.lower():
        return 0.0, 0.0, 0.0
    (fx, _, cx, tx), (_, fy, cy, ty), (_, _, _, tz) = p.tolist()
    return (cx * tz - tx) / fx, (cy * tz - ty) / fy, -tz
