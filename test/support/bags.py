"""One short recording, and the forms in which recorders leave it."""

import sqlite3
from contextlib import closing

import numpy as np
import zstandard
from mcap.writer import CompressionType, IndexType, Writer

from pcd_ros.messages import Packet, build, header
from pcd_ros.recordings.bag import Bag

EPOCH = 1_700_000_000
# As Humble's recorder makes it: no message definitions, no type hashes.
HUMBLE_TABLES = """
CREATE TABLE schema(schema_version INTEGER PRIMARY KEY, ros_distro TEXT NOT NULL);
CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT NOT NULL, type TEXT NOT NULL,
                    serialization_format TEXT NOT NULL, offered_qos_profiles TEXT NOT NULL);
CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER NOT NULL, timestamp INTEGER NOT NULL,
                      data BLOB NOT NULL);
CREATE INDEX timestamp_idx ON messages (timestamp ASC);
"""


def recording(frames=80, size=9_000):
    """Static transforms and a CameraInfo sent once, then images and twists at 8 Hz, which floats hold exactly."""
    random = np.random.default_rng(0)
    packets = [
        Packet.of("/tf_static", EPOCH, build("tf2_msgs/msg/TFMessage")),
        Packet.of("/camera/camera_info", EPOCH, build("sensor_msgs/msg/CameraInfo", width=64)),
    ]
    for time in EPOCH + np.arange(frames) / 8:
        data = random.integers(0, 64, size + random.integers(5_000), np.uint8)
        packets.append(Packet.of("/camera/image", time, build("sensor_msgs/msg/Image", data=data)))
        packets.append(Packet.of("/twist", time, build("geometry_msgs/msg/TwistStamped", header=header(time, ""))))
    return packets


def nanoseconds(packet):
    return round((packet.time - EPOCH) * 1e9) + EPOCH * 10**9


def write_mcap(path, packets, compression="none", indexed=True, chunk_size=50_000, **options):
    """With no message definitions in it."""
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as stream:
        indexes = IndexType.ALL if indexed else IndexType.NONE
        writer = Writer(stream, chunk_size, CompressionType[compression.upper()], indexes, **options)
        writer.start("ros2")
        channels = {}
        for packet in packets:
            if packet.topic not in channels:
                schema = writer.register_schema(packet.type_name, "", b"")
                channels[packet.topic] = writer.register_channel(packet.topic, "cdr", schema)
            writer.add_message(channels[packet.topic], nanoseconds(packet), packet.raw, nanoseconds(packet))
        writer.finish()
    return path


def fill_sqlite(database, packets):
    database.executescript(HUMBLE_TABLES)
    topics = {}
    for packet in packets:
        if packet.topic not in topics:
            row = (packet.topic, packet.type_name)
            topics[packet.topic] = database.execute("INSERT INTO topics VALUES(NULL, ?, ?, 'cdr', '')", row).lastrowid
        row = (topics[packet.topic], nanoseconds(packet), packet.raw)
        database.execute("INSERT INTO messages VALUES(NULL, ?, ?, ?)", row)
    database.commit()


def write_sqlite(path, packets, page_size=4096):
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"PRAGMA page_size={page_size}; PRAGMA synchronous=OFF")
        fill_sqlite(database, packets)
    return path


def compress_file(path):
    packed = path.with_name(path.name + ".zstd")
    packed.write_bytes(zstandard.compress(path.read_bytes()))
    path.unlink()
    return packed


def cut(path, share):
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share)])
    return path


def read(path, **window):
    """A bag's packets and warnings."""
    with Bag(path, **window) as bag:
        return list(bag.packets()), bag.warnings


def holds_all_of(new, old):
    """Whether a message has every field of an older one, with its value."""
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds_all_of, new, old))
    if hasattr(old, "__msgtype__"):
        return all(holds_all_of(getattr(new, name), getattr(old, name)) for name in old.__match_args__)
    return np.array_equal(new, old, equal_nan=np.asarray(old).dtype.kind == "f")
