"""PointCloud2 to arrays, whatever its layout."""

from typing import Any

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.sensors.headers import stamp_and_frame
from pcd_ros.sensors.limits import MAX_POINTS, require_at_most
from pcd_ros.sensors.types import Cloud

_DATATYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 8: "f8", 9: "i8", 10: "u8"}
_FARTHEST = 1e4  # m; no sensor sees so far, so beyond it is a driver's mark for no return
_TIME_FIELDS = ("t", "time", "timestamp", "time_stamp", "offset_time")  # Ouster, Velodyne, Hesai and Livox, Autoware
_TIME_UNITS = (1.0, 1e-3, 1e-6, 1e-9)  # s
_LONGEST_SWEEP = 1.0  # s; sweeps take 0.02 to 0.2 s, so only one of the units makes a sweep's times fit


def decode_cloud(message: Any) -> Cloud:
    """The real returns of a PointCloud2. Each column of `points` is contiguous."""
    stamp, frame_id = stamp_and_frame(message)
    xyz = read_fields(message, ("x", "y", "z"))
    real = is_return(xyz)
    name = next((name for name in field_names(message) if name in _TIME_FIELDS), "")
    times = _view(message, name).ravel() if name and real.any() else None
    if not real.all():
        kept = np.flatnonzero(real)
        xyz, times = xyz.take(kept, axis=1), None if times is None else times.take(kept)
    return Cloud(stamp, frame_id, xyz.T, None if times is None else _after_stamp(times, stamp))


def is_return(xyz: np.ndarray) -> np.ndarray:
    """Which of (3, N) points are neither NaN, infinite nor zero. Drivers set `is_dense` without looking."""
    squared = np.einsum("ij,ij->j", xyz, xyz)
    return (squared > 0) & (squared < _FARTHEST**2)


def field_names(message: Any) -> list[str]:
    """The names of a PointCloud2's fields, in lower case."""
    return [field.name.lower() for field in message.fields]


def read_fields(message: Any, names: tuple[str, ...]) -> np.ndarray:
    """The named fields of every point as (len(names), N) float32."""
    require_at_most(message.height * message.width, MAX_POINTS, "points in a cloud")
    if not message.height * message.width:
        return np.empty((len(names), 0), np.float32)
    with np.errstate(over="ignore", invalid="ignore"):
        return np.array([_view(message, name) for name in names], np.float32).reshape(len(names), -1)


def _view(message: Any, name: str) -> np.ndarray:
    """One field of every point as (height, width), not copied."""
    height, width, point_step = message.height, message.width, message.point_step
    row_size = width * point_step
    # Filters that drop or reshape points often leave the old row_step behind.
    row_step = row_size if len(message.data) == height * row_size else max(message.row_step, row_size)
    if len(message.data) < (height - 1) * row_step + row_size:
        raise InputError("the cloud has less data than its size needs")
    field = dict(zip(field_names(message), message.fields, strict=True)).get(name)
    if field is None or field.datatype not in _DATATYPES:
        raise InputError(f"the cloud has no numeric field {name!r}")
    dtype = np.dtype((">" if message.is_bigendian else "<") + _DATATYPES[field.datatype])
    if field.offset + dtype.itemsize > point_step:
        raise InputError(f"the cloud's field {name!r} lies outside its point_step")
    return np.ndarray((height, width), dtype, message.data, field.offset, (row_step, point_step))


def _after_stamp(times: np.ndarray, stamp: float) -> np.ndarray | None:
    """Per-point times as seconds after `stamp`; None if they do not describe one sweep around it.

    Drivers use one name for different units and origins (`timestamp` is seconds at Hesai and nanoseconds at Livox),
    so the unit is taken from how far the times spread, and the origin from how large they are.
    """
    first, last = float(times.min()), float(times.max())
    unit = next((unit for unit in _TIME_UNITS if 0 < (last - first) * unit <= _LONGEST_SWEEP), None)
    if unit is None:
        return None
    if abs(first * unit) <= _LONGEST_SWEEP and abs(first * unit) <= abs(first * unit - stamp):
        return np.multiply(times, unit, dtype=np.float32)
    if abs(first * unit - stamp) <= _LONGEST_SWEEP:
        return (times * unit - stamp).astype(np.float32)
    return None
