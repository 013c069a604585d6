"""Every form of a bag gives the packets of the clean one."""

import math
import shutil
import sqlite3
import tracemalloc
from contextlib import closing
from dataclasses import replace

import pytest
import zstandard
from mcap.reader import make_reader
from mcap.writer import Writer as McapWriter
from rosbags.interfaces import QosDurability
from rosbags.rosbag2 import CompressionFormat, CompressionMode, Reader, StoragePlugin, Writer
from support.bags import EPOCH, compress_file, fill_sqlite, nanoseconds, read, recording, write_mcap, write_sqlite

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet, typestore
from pcd_ros.recordings.bag import Bag
from pcd_ros.recordings.bag_writer import BagWriter

PACKETS = recording()
WRITERS = {"mcap": write_mcap, "db3": write_sqlite}
each_storage = pytest.mark.parametrize("storage", WRITERS)


def write_folder(path, packets=PACKETS):
    with BagWriter(path) as writer:
        for packet in packets:
            writer.write(packet)
    return path


def test_real_bags_read_as_the_rosbags_library_reads_them(data):
    path = data / "bags" / "night_highway"
    with Reader(path) as reader:
        expected = [Packet(c.topic, c.msgtype, time / 10**9, raw) for c, time, raw in reader.messages()]
    assert read(path) == (expected, [])


@pytest.mark.parametrize("plugin", StoragePlugin)
@pytest.mark.parametrize("mode", ["NONE", "FILE", "MESSAGE"])
def test_each_storage_and_compression_mode_as_a_folder_and_as_a_bare_file(tmp_path, plugin, mode):
    writer = Writer(tmp_path / "bag", version=9, storage_plugin=plugin)
    writer.set_compression(CompressionMode[mode], CompressionFormat.ZSTD)
    with writer:
        types = {packet.topic: packet.type_name for packet in PACKETS} | {"/silent": "sensor_msgs/msg/Image"}
        connections = {topic: writer.add_connection(topic, types[topic], typestore=typestore()) for topic in types}
        for packet in PACKETS:
            writer.write(connections[packet.topic], nanoseconds(packet), packet.raw)
    folder = writer.path.rename(tmp_path / "drive #1? 100%")
    for path in (folder, *folder.iterdir()):
        assert read(path) == (PACKETS, [])
    with Bag(folder) as bag:
        assert bag.counts == {"/tf_static": 1, "/camera/camera_info": 1, "/camera/image": 80, "/twist": 80}
        assert bag.topics.keys() == bag.counts.keys()
        assert bag.span == (EPOCH, PACKETS[-1].time)
        assert list(bag.packets(["/twist"])) == list(bag.packets(["/twist"])) == PACKETS[3::2]


@pytest.mark.parametrize(
    "options",
    [
        {"compression": "zstd"},
        {"compression": "lz4"},
        {"indexed": False},
        {"use_chunking": False},
        {"use_statistics": False},
        {"repeat_schemas": False, "repeat_channels": False},
    ],
    ids=str,
)
def test_each_mcap_layout(tmp_path, options):
    assert read(write_mcap(tmp_path / "bag.mcap", PACKETS, **options)) == (PACKETS, [])


@pytest.mark.parametrize("options", [{}, {"indexed": False}, {"use_chunking": False}], ids=str)
def test_messages_stored_topic_by_topic_come_in_time_order(tmp_path, options):
    packets, _ = read(write_mcap(tmp_path / "bag.mcap", sorted(PACKETS, key=lambda p: p.topic), **options))
    assert [packet.time for packet in packets] == [packet.time for packet in PACKETS]
    assert set(packets) == set(PACKETS)


@each_storage
@pytest.mark.parametrize("compressed", [False, True])
def test_a_bag_split_into_more_than_ten_files(tmp_path, storage, compressed):
    for number, start in enumerate(range(0, len(PACKETS), 13)):
        file = WRITERS[storage](tmp_path / f"drive_{number}.{storage}", PACKETS[start : start + 13])
        if compressed:
            compress_file(file)
    assert read(tmp_path)[0] == PACKETS


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("storage_identifier: mcap", "storage_identifier: ''"),
        lambda text: text.replace("- bag.mcap", "- bag/bag.mcap"),
        lambda text: text.replace("- bag.mcap", "- renamed_0.mcap"),
        lambda text: text[: len(text) // 10],
        lambda text: "",
        lambda text: "\0" * len(text),
    ],
)
def test_metadata_that_is_wrong_or_incomplete(tmp_path, change):
    metadata = write_folder(tmp_path / "bag") / "metadata.yaml"
    metadata.write_text(change(metadata.read_text()))
    assert read(tmp_path / "bag")[0] == PACKETS


def test_missing_metadata_and_a_missing_file_are_named(tmp_path):
    write_mcap(tmp_path / "drive_0.mcap", PACKETS)
    assert "metadata.yaml is missing" in read(tmp_path)[1][0]
    metadata = "rosbag2_bagfile_information: {relative_file_paths: [drive_0.mcap, drive_1.mcap]}"
    (tmp_path / "metadata.yaml").write_text(metadata)
    assert read(tmp_path) == (PACKETS, ["drive_1.mcap is missing; the other files are used"])


def test_copies_beside_the_recording_are_not_read_twice(tmp_path):
    folder = write_folder(tmp_path / "bag")
    for name in ("recovered.mcap", "._bag.mcap", "bag.mcap.zstd"):
        shutil.copy(folder / "bag.mcap", folder / name)
    assert read(folder) == (PACKETS, [])
    (folder / "metadata.yaml").unlink()
    with pytest.raises(InputError, match=r"several recordings \(bag, recovered\)"):
        Bag(folder)


def test_messages_still_in_the_write_ahead_log(tmp_path):
    with closing(sqlite3.connect(tmp_path / "open.db3")) as database:
        database.executescript("PRAGMA journal_mode=WAL; PRAGMA wal_autocheckpoint=0")
        fill_sqlite(database, PACKETS)
        for suffix in ("", "-wal"):
            shutil.copy(tmp_path / f"open.db3{suffix}", tmp_path / f"left.db3{suffix}")
    before = [(tmp_path / name).read_bytes() for name in ("left.db3", "left.db3-wal")]
    assert read(tmp_path / "left.db3")[0] == PACKETS
    assert [(tmp_path / name).read_bytes() for name in ("left.db3", "left.db3-wal")] == before


@each_storage
def test_unknown_types_and_names_from_ros_1(tmp_path, storage):
    unknown = Packet("/can", "acme_msgs/msg/Frame", EPOCH, b"\0\1\0\0anything")
    renamed = [replace(p, topic=p.topic[1:], type_name=p.type_name.replace("/msg/", "/")) for p in PACKETS]
    assert read(WRITERS[storage](tmp_path / f"bag.{storage}", [unknown, *renamed])) == ([unknown, *PACKETS], [])


def test_a_file_without_ros_2_messages_is_refused_with_the_reason(tmp_path):
    with (tmp_path / "json.mcap").open("wb") as stream:
        writer = McapWriter(stream)
        writer.start()
        writer.add_message(writer.register_channel("/log", "json", 0), 1, b"{}", 1)
        writer.finish()
    (tmp_path / "old.bag").write_bytes(b"#ROSBAG V2.0\n")
    (tmp_path / "empty.db3").touch()
    (tmp_path / "text.mcap").write_text("hello")
    (tmp_path / "folder").mkdir()
    reasons = {"json.mcap": "not cdr", "old.bag": "ROS 1", "empty.db3": "empty", "text.mcap": "neither"}
    for name, reason in (reasons | {"folder": "not a bag", "absent": "does not exist"}).items():
        with pytest.raises(InputError, match=f"{name}.*{reason}"):
            Bag(tmp_path / name)


@each_storage
def test_a_start_and_end_keep_what_was_latched(tmp_path, storage):
    path = WRITERS[storage](tmp_path / f"bag.{storage}", PACKETS)
    latched = [replace(packet, time=EPOCH + 2) for packet in PACKETS[:2]]
    assert read(path, start=2, end=3)[0] == latched + [p for p in PACKETS if 2 <= p.time - EPOCH <= 3]
    assert read(path, end=1e30)[0] == PACKETS
    for window in ({"start": 11}, {"start": 3, "end": 2}, {"start": -1}, {"start": float("nan")}):
        with pytest.raises(InputError, match=r"is 9\.9 s long"):
            Bag(path, **window)


@each_storage
def test_an_open_bag_gives_any_stretch_of_its_time(tmp_path, storage):
    with Bag(WRITERS[storage](tmp_path / f"bag.{storage}", PACKETS), end=1) as bag:
        for first, last in ((2, 3), (0, 0.5), (9, math.inf), (-math.inf, -1), (20, 30)):
            expected = [packet for packet in PACKETS if first <= packet.time - EPOCH <= last]
            assert list(bag.packets(between=(EPOCH + first, EPOCH + last))) == expected


@each_storage
def test_what_was_recorded_before_the_clock_started_does_not_stretch_the_bag(tmp_path, storage):
    early = [replace(packet, time=0) for packet in PACKETS[:4]]
    packets, warnings = read(WRITERS[storage](tmp_path / f"bag.{storage}", early + PACKETS[2:]))
    assert packets == PACKETS
    assert "time 0" in warnings[0]


@pytest.mark.parametrize("form", ["mcap", "db3", "unchunked", "cut mcap", "cut db3"])
def test_memory_does_not_grow_with_the_bag(tmp_path, form):
    packets = (Packet("/big", "acme_msgs/msg/Blob", EPOCH + second, bytes(1 << 19)) for second in range(120))
    options = {"use_chunking": False} if form == "unchunked" else {}
    path = (write_sqlite if "db3" in form else write_mcap)(tmp_path / "bag", packets, **options)
    if "cut" in form:
        with path.open("r+b") as stream:
            stream.truncate(path.stat().st_size - 100_000)
    tracemalloc.start()
    with Bag(path) as bag:
        count = sum(1 for _ in bag.packets())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    path.unlink()
    assert count >= 119
    assert peak < 10 << 20


def test_a_damaged_compressed_message_is_named(tmp_path):
    packets = [replace(packet, raw=zstandard.compress(packet.raw)) for packet in PACKETS]
    packets[2] = replace(packets[2], raw=packets[2].raw[:100])
    found, warnings = read(write_mcap(tmp_path / "bag.mcap", packets))
    assert found[3:] == PACKETS[3:]
    assert warnings == ["/camera/image has compressed messages that are damaged or too large"]


def test_a_written_bag_has_definitions_and_latches_static_transforms(tmp_path):
    folder = write_folder(tmp_path / "bag")
    with Reader(folder) as reader:
        qos = {connection.topic: connection.ext.offered_qos_profiles for connection in reader.connections}
    assert qos["/tf_static"][0].durability == QosDurability.TRANSIENT_LOCAL
    with (folder / "bag.mcap").open("rb") as stream:
        messages = list(make_reader(stream, validate_crcs=True).iter_messages())
    assert len(messages) == len(PACKETS)
    assert all(schema.encoding == "ros2msg" and schema.data for schema, _, _ in messages)
    with pytest.raises(InputError, match="exists already"):
        BagWriter(folder)
    assert read(folder) == (PACKETS, [])
