"""ROS 1 bags, and their messages as ROS 2 would have sent them."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from rosbags.rosbag1 import Reader, ReaderError
from rosbags.serde import SerdeError
from rosbags.typesys import TypesysError
from rosbags.typesys.store import Typestore

from pcd_ros.definitions import definition_in, parsed, store_of
from pcd_ros.messages import Packet
from pcd_ros.recordings.bag_index import Channel, FileIndex, Part, Query, Record, Warn

MAGIC = b"#ROSBAG"
ENCODING = "ros1"
# What rosbags, bz2 and lz4 raise on damaged bytes.
_DAMAGE = (ReaderError, AssertionError, ValueError, LookupError, OSError, RuntimeError, EOFError, MemoryError)


def index_ros1(path: Path, warn: Warn, open_files: ExitStack) -> FileIndex:
    """The index of a ROS 1 bag, which stays open as long as `open_files` does."""
    index = FileIndex()
    try:
        reader = open_files.enter_context(Reader(path))
    except _DAMAGE:
        warn("is a ROS 1 bag without a whole index, which `rosbag reindex` can restore")
        return index
    channels = {
        each.id: Channel.of(each.topic, each.msgtype, ENCODING, each.msgdef.data) for each in reader.connections
    }

    def read(query: Query) -> Iterator[Record]:
        wanted = [each for each in reader.connections if channels[each.id] in query.channels]
        try:
            for connection, time, data in reader.messages(wanted, query.first, query.last + 1):
                yield time, channels[connection.id], data
        except _DAMAGE:
            warn("is damaged; the messages before the damage are used")

    for connection in reader.connections:
        index.counts[channels[connection.id]] += connection.msgcount
    if index.counts.total():
        index.parts.append(Part(reader.start_time, reader.end_time - 1, set(index.counts), read))
    return index


def as_ros2(packet: Packet) -> Packet:
    """A packet with ROS 1's bytes and definition, in CDR. One that cannot be converted is left empty."""
    if store := _ros2_types(packet.type_name, packet.definition):
        with suppress(SerdeError, AssertionError):
            raw = bytes(store.ros1_to_cdr(packet.raw, packet.type_name))
            return replace(packet, raw=raw, definition=definition_in(store, packet.type_name))
    return replace(packet, raw=b"")


@cache
def _ros2_types(type_name: str, definition: str) -> Typestore | None:
    """ROS 2 has no `seq` in a header, and no capitals in a field's name, as CameraInfo's K had."""
    with suppress(TypesysError, KeyError, ValueError, RecursionError):
        types = {
            name: (constants, [(field.lower(), kind) for field, kind in fields])
            for name, (constants, fields) in parsed(type_name, definition).items()
            if name != "std_msgs/msg/Header"
        }
        return store_of(type_name, types)
    return None
