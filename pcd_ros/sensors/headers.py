"""The header that sensor messages begin with."""

import struct
from typing import Any, NamedTuple

from rosbags.serde import SerdeError

from pcd_ros.messages import seconds_of

# What bytes that are not of their stated type raise. Older releases of rosbags assert.
UNREADABLE = (SerdeError, struct.error, ValueError, IndexError, AssertionError)


def frame_name(frame_id: str) -> str:
    """A frame's name without the leading slash that drivers ported from ROS 1 still write."""
    return frame_id.strip().lstrip("/")


def exact_stamp(message: Any) -> tuple[int, int]:
    """The seconds and nanoseconds of a message with a header, or of Foxglove's video."""
    stamp = message.header.stamp if hasattr(message, "header") else message.timestamp
    return stamp.sec, stamp.nanosec


def stamp_and_frame(message: Any) -> tuple[float, str]:
    """The stamp in seconds and the frame of a message with a header, or of Foxglove's, which has the two as fields."""
    if not hasattr(message, "header"):
        return seconds_of(message.timestamp), frame_name(message.frame_id)
    return seconds_of(message.header.stamp), frame_name(message.header.frame_id)


def split_stamp(raw: bytes) -> tuple[float, bytes]:
    """The stamp of a serialised message that begins with a header, and all its other bytes."""
    sec, nanosec = struct.unpack_from("<iI" if raw[1] else ">iI", raw, 4)
    return sec + nanosec * 1e-9, bytes(raw[:4]) + bytes(raw[12:])


class ListHead(NamedTuple):
    """The start of a serialised message that is a header and one list."""

    stamp: float
    frame_id: str
    length: int
    offset: int  # bytes, where the first item starts
    byte_order: str  # < or >


def list_head(raw: bytes) -> ListHead:
    """Read up to the list, so that its length is known before an object is built for each item."""
    order = "<" if raw[1] else ">"
    sec, nanosec, name_size = struct.unpack_from(f"{order}iII", raw, 4)
    length_at = 16 + name_size + -name_size % 4
    (length,) = struct.unpack_from(f"{order}I", raw, length_at)
    frame_id = frame_name(bytes(raw[16 : 15 + name_size]).decode())
    return ListHead(sec + nanosec * 1e-9, frame_id, length, length_at + 4, order)
