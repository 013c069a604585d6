"""vision_msgs' lists of boxes, read from their bytes. As a message, each box would be a dozen objects."""

from __future__ import annotations

import struct
from contextlib import suppress

import numpy as np

from pcd_ros.messages import PADDING, Packet, serialize
from pcd_ros.sensors.box_messages import IMAGE_BOX, SOLID_BOX, BoxList
from pcd_ros.sensors.headers import UNREADABLE, frame_name, list_head

_POSE_WITH_COVARIANCE = 8 * (7 + 36)  # bytes


def read_vision_2d(packet: Packet) -> BoxList:
    """A Detection2DArray."""
    return _read(packet, IMAGE_BOX)


def read_vision_3d(packet: Packet) -> BoxList:
    """A Detection3DArray."""
    return _read(packet, SOLID_BOX)


def _read(packet: Packet, values: int) -> BoxList:
    if packet.may_be_todays:
        with suppress(*UNREADABLE):
            return _todays(packet.raw, values)
    return _todays(serialize(packet.message), values)


def _todays(raw: bytes, values: int) -> BoxList:
    """Each item is a header, its hypotheses with their poses, a box of so many `values`, and an id."""
    stamp, frame_id, count, at, order = list_head(raw)
    whole, start = struct.Struct(f"{order}I").unpack_from, struct.Struct(f"{order}iI").unpack_from
    number, box_at = struct.Struct(f"{order}d").unpack_from, struct.Struct(f"{order}{values}d").unpack_from

    def text(at: int) -> tuple[str, int]:
        """A string, and where the next field of four bytes starts."""
        end = at + 4 + whole(raw, at)[0]
        if not at + 4 < end <= len(raw):
            raise ValueError("a string runs past the end")
        return str(raw[at + 4 : end - 1], "utf-8"), end + -end % 4

    labels, rows, names = [], [], []
    for _ in range(count):
        (sec, nanosec), (own_frame, at) = start(raw, at), text(at + 8)
        if not frame_id:  # some publishers fill in only each detection's own header
            stamp, frame_id = stamp or sec + nanosec * 1e-9, frame_name(own_frame)
        (hypotheses,), at, label, best = whole(raw, at), at + 4, "", 0.0
        for index in range(hypotheses):
            class_id, at = text(at)
            at += (at - 4) % 8  # a float64 is aligned from the end of the four bytes that give the encoding
            (score,), at = number(raw, at), at + 8 + _POSE_WITH_COVARIANCE
            if score > best or not index:
                label, best = class_id, score
        at += (at - 4) % 8
        rows.append((best, *box_at(raw, at)))
        name, at = text(at + 8 * values)
        labels.append(label)
        names.append(name)
    if at + PADDING < len(raw):
        raise ValueError("bytes are left over")
    return BoxList(stamp, frame_id, labels, np.array(rows, float).reshape(-1, 1 + values), names)
