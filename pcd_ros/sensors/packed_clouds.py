"""Clouds in other forms than PointCloud2: Livox's CustomMsg, and those that point_cloud_transport has compressed."""

import struct
import zlib
from types import SimpleNamespace
from typing import Any

import numpy as np
import zstandard

from pcd_ros.errors import InputError
from pcd_ros.sensors.clouds import cloud_of, decode_cloud, field_names, wanted_fields
from pcd_ros.sensors.headers import list_head, stamp_and_frame
from pcd_ros.sensors.limits import MAX_MESSAGE_BYTES, MAX_POINTS, require_at_most
from pcd_ros.sensors.types import Cloud

LIVOX_TYPES = tuple(f"{each}/msg/CustomMsg" for each in ("livox_ros_driver2", "livox_ros_driver", "livox_interfaces"))
COMPRESSED_CLOUD = "point_cloud_interfaces/msg/CompressedPointCloud2"
_LIVOX_POINT = 20  # bytes: offset_time, x, y and z of four each, then three of one, and padding
_LIVOX_BEFORE_POINTS = 16  # bytes after the header: timebase, point_num, lidar_id and three that are reserved
_ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS
_DRACO_POSITION = 0  # an attribute's type


def decode_livox(raw: bytes) -> Cloud:
    """A serialised CustomMsg, read as arrays instead of an object for each point."""
    head = list_head(raw)
    timebase_at = head.offset - 4 + head.offset % 8  # on a multiple of 8, counted from the fourth byte
    (count,) = struct.unpack_from(f"{head.byte_order}I", raw, timebase_at + _LIVOX_BEFORE_POINTS)
    require_at_most(count, MAX_POINTS, "points in a cloud")
    first = timebase_at + _LIVOX_BEFORE_POINTS + 4
    if len(raw) < first + count * _LIVOX_POINT - 1:
        raise InputError("the cloud has less data than its size needs")
    columns = [
        np.ndarray(count, head.byte_order + kind, raw, first + offset * (count > 0), (_LIVOX_POINT,))
        for kind, offset in (("f4", 4), ("f4", 8), ("f4", 12), ("u4", 0))
    ]
    return cloud_of(head.stamp, head.frame_id, columns)


def decode_compressed_cloud(message: Any) -> Cloud:
    """A CompressedPointCloud2 in Draco, zlib or Zstandard."""
    require_at_most(message.height * message.width, MAX_POINTS, "points in a cloud")
    packed, codec = message.compressed_data.tobytes(), message.format.lower()
    if packed.startswith(b"DRACO") or codec == "draco":
        return cloud_of(*stamp_and_frame(message), _draco_columns(packed, message))
    size = message.height * max(message.row_step, message.width * message.point_step)
    require_at_most(size, MAX_MESSAGE_BYTES, "bytes in a message")
    try:
        if codec == "zlib":
            data = zlib.decompressobj(_ZLIB_OR_GZIP).decompress(packed, max(size, 1))
        elif codec == "zstd":
            data = zstandard.ZstdDecompressor().stream_reader(packed).read(size)
        else:
            raise InputError(f"clouds compressed as {message.format!r} are not read; use draco, zlib or zstd")
    except (zlib.error, zstandard.ZstdError):
        raise InputError("the compressed cloud is damaged") from None
    return decode_cloud(SimpleNamespace(**vars(message), data=data))


def _draco_columns(packed: bytes, message: Any) -> list[np.ndarray]:
    """point_cloud_transport makes an attribute of each field, in order. Other encoders make one of x, y and z."""
    import DracoPy

    try:
        attributes = DracoPy.decode(packed).attributes
    except (DracoPy.FileTypeException, ValueError, MemoryError):
        raise InputError("the compressed cloud is damaged") from None
    for each in attributes:
        if each["attribute_type"] == _DRACO_POSITION and each["num_components"] == 3:
            return list(each["data"].T)
    by_name = {name: each["data"] for name, each in zip(field_names(message), attributes, strict=False)}
    if len(attributes) != len(message.fields) or any(by_name.get(axis) is None for axis in "xyz"):
        raise InputError("the Draco cloud has no x, y and z")
    return [by_name[name][:, 0] for name in wanted_fields(message) if by_name[name] is not None]
