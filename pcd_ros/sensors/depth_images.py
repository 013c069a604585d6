"""A depth camera's image to a cloud. REP 118 gives millimetres in 16 bits, or metres in floats."""

import math
import struct
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.clouds import cloud_of
from pcd_ros.sensors.headers import stamp_and_frame
from pcd_ros.sensors.images import rows_of, unpacked
from pcd_ros.sensors.types import Cloud

MOST_POINTS = 60_000  # a pixel in three of 848 x 480 each way, which is as fine as a 64-beam LiDAR
_ENCODINGS = {"16uc1": "u2", "mono16": "u2", "32fc1": "f4", "64fc1": "f8"}
_TOO_FAR = 0xFFFF  # what some drivers put for no measurement, in place of 0
_PNG_AT = 12  # bytes; compressedDepth begins with a format and the two numbers that turn its inverse into depth


def decode_depth(message: Any, cameras: Iterable[Camera], rectified: bool) -> Cloud:
    """An Image or a compressedDepth, by the one of `cameras` that is in its frame."""
    stamp, frame_id = stamp_and_frame(message)
    depth = _from_compressed(message) if hasattr(message, "format") else _from_raw(message)
    height, width = depth.shape
    own = [each for each in cameras if each.frame_id == frame_id]
    if not own:
        raise InputError(f"no CameraInfo has come for the depth image's frame, {frame_id or 'which is empty'}")
    camera = max(own, key=lambda each: (each.width, each.height) == (width, height)).for_size(width, height)
    step = max(math.ceil(math.sqrt(np.count_nonzero(depth > 0) / MOST_POINTS)), 1)
    metres = _in_metres(depth[::step, ::step]).ravel()
    camera = replace(camera, stamp=0.0, lens=None if rectified else camera.lens)
    with np.errstate(invalid="ignore", over="ignore"):
        return cloud_of(stamp, frame_id, list(_rays(camera, step) * np.where(metres > 0, metres, np.float32(0))))


@lru_cache(maxsize=8)
def _rays(camera: Camera, step: int) -> np.ndarray:
    pixels = np.stack(np.meshgrid(np.arange(0, camera.width, step), np.arange(0, camera.height, step)), axis=-1)
    return np.ascontiguousarray(camera.rays(pixels.reshape(-1, 2)).T, np.float32)


def _in_metres(depth: np.ndarray) -> np.ndarray:
    if depth.dtype.kind == "u":
        return np.where(depth == _TOO_FAR, 0, depth).astype(np.float32) / 1000
    with np.errstate(over="ignore", invalid="ignore"):
        return depth.astype(np.float32)


def _from_raw(message: Any) -> np.ndarray:
    kind = _ENCODINGS.get(message.encoding.lower())
    if kind is None:
        raise InputError(f"an image in {message.encoding!r} holds no depth; name a depth image or a cloud")
    return rows_of(message, kind)[..., 0]


def _from_compressed(message: Any) -> np.ndarray:
    form = message.format.lower()
    if "rvl" in form:
        raise InputError("depth compressed as RVL is not read; set compressedDepth's format to png")
    has_head = "compresseddepth" in form
    values = unpacked(message.data[_PNG_AT:] if has_head else message.data)
    if values.dtype != np.uint16 or values.ndim != 2:
        raise InputError("the compressed image holds no depth; name a depth image or a cloud")
    if not (has_head and form.startswith("32fc1")):
        return values
    _, scale, shift = struct.unpack_from("<iff", message.data)
    with np.errstate(all="ignore"):
        return np.where(values > 0, scale / (values.astype(np.float32) - shift), 0)
