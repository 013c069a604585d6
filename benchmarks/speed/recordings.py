"""Tables and bags. The peers are rosbags and, where it is installed, pandas."""

import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from rosbags.rosbag2 import Reader, StoragePlugin, Writer

from benchmarks.timing import Timing, median_ms
from pcd_ros.messages import Packet, build, header, serialize, typestore
from pcd_ros.recordings.bag import Bag
from pcd_ros.recordings.bag_writer import BagWriter
from pcd_ros.recordings.tables import read_samples, write_samples
from pcd_ros.samples import Samples

TWIST = build("geometry_msgs/msg/TwistStamped", header=header(1, "base_link"))
IMAGE = build("sensor_msgs/msg/Image", data=np.random.default_rng(0).integers(0, 255, 1920 * 1080 * 3, np.uint8))
BAGS = {"100 twists": (TWIST, 100, 15), "50,000 twists": (TWIST, 50_000, 3), "30 images of 1080p": (IMAGE, 30, 3)}


def measure() -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        yield from _tables(folder, 1_000, repeats=25)
        yield from _tables(folder, 500_000, repeats=1)
        for size, (message, count, repeats) in BAGS.items():
            yield from _bags(folder, size, message, count, repeats)


def _tables(folder: Path, rows: int, repeats: int) -> Iterator[Timing]:
    random, path, size = np.random.default_rng(0), folder / "samples.csv", f"{rows:,} rows"
    samples = Samples.of(
        random.uniform(4, 150, rows),
        random.random(rows),
        random.random(rows),
        time=1.7e9 + np.arange(rows) / 100,
        track=np.arange(rows) // 50,
        class_name=random.choice(["vehicle", "pedestrian"], rows),
        box=random.uniform(0, 1000, (rows, 4)),
        camera="/camera/front/image_raw",
        bearing=random.uniform(-1, 1, rows),
    )
    writing = median_ms(partial(write_samples, path, samples), repeats)
    reading = median_ms(partial(read_samples, path), 4 * repeats + 1)
    if not find_spec("pandas"):
        yield Timing("write a sample table", "Python", size, writing)
        yield Timing("read a sample table", "Python", size, reading)
        return
    import pandas

    def checked_arrays() -> list[np.ndarray]:
        """Our work: an array for each column, and each column's least and greatest number for the checks."""
        frame = pandas.read_csv(path, dtype={"class": "category", "camera": "category"})
        numbers = [frame[name].to_numpy() for name in frame.select_dtypes("number")]
        assert all(column.min() <= column.max() for column in numbers)
        texts = [frame[name].array for name in ("class", "camera")]
        return numbers + [np.array(text.categories.tolist()).take(text.codes) for text in texts]

    to_csv = partial(pandas.read_csv(path).to_csv, folder / "peer.csv", index=False)
    yield Timing("write a sample table", "Python", size, writing, "pandas", median_ms(to_csv, repeats))
    for peer, call in (
        ("pandas, to checked arrays", checked_arrays),
        ("pandas, unchecked", partial(pandas.read_csv, path)),
    ):
        yield Timing("read a sample table", "Python", size, reading, peer, median_ms(call, 4 * repeats + 1))


def _bags(folder: Path, size: str, message: object, count: int, repeats: int) -> Iterator[Timing]:
    raw, type_name = serialize(message), message.__msgtype__

    def write(path: Path, plugin: StoragePlugin) -> None:
        with Writer(path, version=8, storage_plugin=plugin) as writer:
            connection = writer.add_connection("/topic", type_name, typestore=typestore())
            for number in range(count):
                writer.write(connection, 1_700_000_000 * 10**9 + number * 10**7, raw)

    def write_ours(path: Path) -> None:
        with BagWriter(path) as writer:
            for number in range(count):
                writer.write(Packet("/topic", type_name, 1.7e9 + number / 100, raw))

    def anew(writer: Callable, *arguments: object) -> None:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            writer(Path(scratch, "bag"), *arguments)

    def ours(path: Path, decode: bool) -> None:
        with Bag(path) as bag:
            deque((packet.message for packet in bag.packets()) if decode else bag.packets(), 0)

    def theirs(path: Path, decode: bool) -> None:
        deserialize = typestore().deserialize_cdr
        with Reader(path) as reader:
            rows = reader.messages()
            deque((deserialize(memoryview(data), each.msgtype) for each, _, data in rows) if decode else rows, 0)

    times = (median_ms(partial(anew, *call), repeats) for call in ((write_ours,), (write, StoragePlugin.MCAP)))
    yield Timing("write an MCAP bag", "Python", size, next(times), "rosbags", next(times))
    for storage, plugin in (("an MCAP", StoragePlugin.MCAP), ("a sqlite3", StoragePlugin.SQLITE3)):
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            write(Path(scratch, "bag"), plugin)
            for work, decode in (("read", False), ("read and decode", True)):
                times = (median_ms(partial(read, Path(scratch, "bag"), decode), repeats) for read in (ours, theirs))
                yield Timing(f"{work} {storage} bag", "Python", size, next(times), "rosbags", next(times))
