"""PointCloud2 to arrays, whatever its layout."""

from typing import Any

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.sensors.headers import stamp_and_frame
from pcd_ros.sensors.limits import MAX_POINTS, require_at_most
from pcd_ros.sensors.types import Cloud

_DATATYPES = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 8: "f8", 9: "i8", 10: "u8"}
_FARTHEST = 1e4  # m; no sensor sees so far, so beyond it is a driver's mark for no return
_BLOCK = 32_768  # points that stay in the processor's cache while their fields are read in turn
_TIME_FIELDS = ("t", "time", "timestamp", "time_stamp", "offset_time")  # Ouster, Velodyne, Hesai and Livox, Autoware
_TIME_UNITS = (1.0, 1e-3, 1e-6, 1e-9)  # s
_LONGEST_SWEEP = 1.0  # s; sweeps take 0.02 to 0.2 s, so only one of the units makes a sweep's times fit


def decode_cloud(message: Any) -> Cloud:
    """The real returns of a PointCloud2. Each column of `points` is contiguous."""
    return cloud_of(*stamp_and_frame(message), _columns(message, wanted_fields(message)))


def wanted_fields(message: Any) -> tuple[str, ...]:
    """x, y and z, and the field with each point's time if there is one."""
    return "x", "y", "z", *[name for name in field_names(message) if name in _TIME_FIELDS][:1]


def cloud_of(stamp: float, frame_id: str, columns: list[np.ndarray]) -> Cloud:
    """The real returns among (N,) x, y and z, and perhaps their times in any unit."""
    xyz = np.empty((3, len(columns[0])), np.float32)
    times = np.empty(len(columns[0]), columns[-1].dtype) if len(columns) > 3 else None
    count = 0
    for start in range(0, len(columns[0]), _BLOCK):
        block = _as_floats([column[start : start + _BLOCK] for column in columns[:3]])
        real = np.flatnonzero(is_return(block))
        end = count + len(real)
        for values, out in zip(block, xyz, strict=True):
            values.take(real, out=out[count:end], mode="clip")  # the default mode writes to a buffer first
        if times is not None:
            times[count:end] = columns[3][start : start + _BLOCK][real]
        count = end
    return Cloud(
        stamp, frame_id, xyz[:, :count].T, _after_stamp(times[:count], stamp) if count and times is not None else None
    )


def is_return(xyz: np.ndarray) -> np.ndarray:
    """Which of (3, N) points are neither NaN, infinite nor zero. Drivers set `is_dense` without looking."""
    squared = np.einsum("ij,ij->j", xyz, xyz)
    return (squared > 0) & (squared < _FARTHEST**2)


def field_names(message: Any) -> list[str]:
    """The names of a PointCloud2's fields, in lower case."""
    return [field.name.lower() for field in message.fields]


def read_fields(message: Any, names: tuple[str, ...]) -> np.ndarray:
    """The named fields of every point as (len(names), N) float32."""
    return _as_floats(_columns(message, names))


def _as_floats(columns: list[np.ndarray]) -> np.ndarray:
    with np.errstate(over="ignore", invalid="ignore"):
        return np.array(columns, np.float32)


def _columns(message: Any, names: tuple[str, ...]) -> list[np.ndarray]:
    """The named fields as (N,) arrays, which are views unless the cloud's rows are padded."""
    require_at_most(message.height * message.width, MAX_POINTS, "points in a cloud")
    return [_view(message, name).reshape(-1) if message.height * message.width else np.empty(0) for name in names]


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
