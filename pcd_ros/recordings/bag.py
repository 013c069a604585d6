"""A bag as a stream of packets, in whatever state the recorder left it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import zstandard

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet, nanoseconds
from pcd_ros.recordings import bag_mcap, bag_ros1, bag_sqlite
from pcd_ros.recordings.bag_files import ZSTD_MAGIC, starts_with, storage_files, unpacked
from pcd_ros.recordings.bag_index import Channel, FileIndex, Part, Query, Record, read_parts
from pcd_ros.sensors.headers import UNREADABLE
from pcd_ros.sensors.limits import MAX_MESSAGE_BYTES
from pcd_ros.sensors.topics import TYPES
from pcd_ros.sensors.types import Role

_NS = 10**9
_FLOAT_STEP = 500  # ns; a packet's time, as a float, is within this of what was stored
_LATEST = 9e9  # s; in ns, near the most that sqlite holds
_NO_CLOCK_GAP = 60  # s of silence after time 0; a simulation that really starts at 0 has none
_PEEK_DEPTH = 50  # messages searched for one with content; a sensor that is starting up sends empty ones


class Bag:
    """MCAP, sqlite3 or ROS 1; a folder or one file; split, compressed or cut short. It is never read into memory whole.

    `start` and `end` are seconds from the bag's beginning.
    """

    def __init__(self, path: Path | str, start: float | None = None, end: float | None = None) -> None:
        self.path = Path(path)
        self.warnings: list[str] = []  # what is missing or damaged; reading can add to it
        self.topics: dict[str, str] = {}  # the type of each topic that has messages
        self.counts: dict[str, int] = {}  # messages in the whole bag, whatever `start` and `end` are
        self._parts: list[Part] = []
        self._channels: Counter[Channel] = Counter()
        with ExitStack() as stack:
            self._index(stack)
            self._first, self._last = min(part.first for part in self._parts), max(part.last for part in self._parts)
            self._begun = self._beginning()
            self._start, self._end = self._window(start or 0.0, math.inf if end is None else end)
            self._cleanup = stack.pop_all()
        self.span = (self._start / _NS, self._end / _NS)  # s on the bag's clock, within `start` and `end`

    def __enter__(self) -> Bag:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def packets(
        self, topics: Collection[str] | None = None, between: tuple[float, float] | None = None
    ) -> Iterator[Packet]:
        """The packets of `topics`, or of all, in time order. What was latched before `start` comes first.

        `between` asks for those recorded between two times on the bag's clock instead, and for nothing latched.
        """
        channels = frozenset(channel for channel in self._channels if topics is None or channel.topic in topics)
        if between:
            first, last = (nanoseconds(min(max(time, -1), _LATEST)) for time in between)
            return self._packets(read_parts(self._parts, Query(channels, first - _FLOAT_STEP, last + _FLOAT_STEP)))
        latched = Query(frozenset(filter(self._is_latched, channels)), self._first, self._start - 1)
        early = ((self._start, channel, raw) for _, channel, raw in read_parts(self._parts, latched))
        return self._packets(chain(early, read_parts(self._parts, Query(channels, self._start, self._end))))

    def peek(self, topic: str) -> Any:
        """The first message of an image or cloud topic that has content, for `choose_inputs`; None if none has."""
        message = None
        for _, packet in zip(range(_PEEK_DEPTH), self.packets([topic]), strict=False):
            try:
                message = packet.message
            except UNREADABLE:
                continue
            if len(message.data):
                break
        return message

    def _index(self, stack: ExitStack) -> None:
        files = storage_files(self.path, self._warn)
        for file in files:
            if file is files[0] or not starts_with(file, ZSTD_MAGIC):
                index = self._index_file(file, stack)
                self._parts += index.parts
            else:  # only the first compressed file stays unpacked, so a long bag needs little temporary space
                with ExitStack() as scope:
                    index = self._index_file(file, scope)
                if index.parts:
                    first, last = min(part.first for part in index.parts), max(part.last for part in index.parts)
                    self._parts.append(Part(first, last, set(index.counts), partial(self._read_anew, file)))
            for channel, count in index.counts.items():
                self._count(channel, count)
        if not self._channels or not self._parts:
            raise InputError("; ".join([f"{self.path} holds no ROS messages", *self.warnings[-1:]]))

    def _index_file(self, file: Path, open_files: ExitStack) -> FileIndex:
        def warn(fault: str) -> None:
            self._warn(f"{file.name} {fault}")

        path = open_files.enter_context(unpacked(file))
        if starts_with(path, bag_mcap.MAGIC):
            return bag_mcap.index_mcap(path, warn)
        if starts_with(path, bag_sqlite.MAGIC):
            return bag_sqlite.index_sqlite(path, warn)
        if starts_with(path, bag_ros1.MAGIC):
            return bag_ros1.index_ros1(path, warn, open_files)
        warn("is neither MCAP, sqlite3 nor a ROS 1 bag" if path.stat().st_size else "is empty")
        return FileIndex()

    def _read_anew(self, file: Path, query: Query) -> Iterator[Record]:
        with ExitStack() as scope:
            yield from read_parts(self._index_file(file, scope).parts, query)

    def _count(self, channel: Channel, count: int) -> None:
        if channel.encoding not in ("cdr", bag_ros1.ENCODING):
            self._warn(f"{channel.topic} is left out: its messages are {channel.encoding}, not cdr")
        elif count:
            self._channels[channel] += count
            self.topics.setdefault(channel.topic, channel.type_name)
            self.counts[channel.topic] = self.counts.get(channel.topic, 0) + count

    def _window(self, start: float, end: float) -> tuple[int, int]:
        beginning = self._begun
        length = (self._last - beginning) / _NS
        if not 0 <= start <= min(length, end):
            raise InputError(f"{self.path} is {length:.1f} s long, and has nothing from {start:g} s to {end:g} s")
        return beginning + round(start * _NS), self._last if end >= length else beginning + round(end * _NS)

    def _beginning(self) -> int:
        """The first time, unless that is a 0 which a recorder gave to messages before it had heard /clock."""
        if self._first == 0:
            with closing(read_parts(self._parts, Query(frozenset(self._channels), 1, self._last))) as later:
                if (record := next(later, None)) and record[0] > _NO_CLOCK_GAP * _NS:
                    self._warn("messages recorded at time 0 are left out, except static transforms and calibration")
                    return record[0]
        return self._first

    def _is_latched(self, channel: Channel) -> bool:
        """Static transforms, and a CameraInfo that comes less than once a second."""
        if channel.type_name in TYPES[Role.CAMERA_INFO]:
            return self._channels[channel] <= 1 + (self._last - self._begun) / _NS
        return channel.topic.endswith("/tf_static")

    def _packets(self, records: Iterable[Record]) -> Iterator[Packet]:
        for time, (topic, type_name, encoding, definition), raw in records:
            if encoding == bag_ros1.ENCODING:
                yield bag_ros1.as_ros2(Packet(topic, type_name, time / _NS, raw, definition))
            elif raw[:4] == ZSTD_MAGIC:  # only metadata.yaml says so, but no CDR message starts like this
                yield Packet(topic, type_name, time / _NS, self._decompressed(topic, raw), definition)
            else:
                yield Packet(topic, type_name, time / _NS, raw, definition)

    def _decompressed(self, topic: str, raw: bytes) -> bytes:
        with suppress(zstandard.ZstdError):
            if zstandard.frame_content_size(raw) <= MAX_MESSAGE_BYTES:
                return zstandard.decompress(raw, max_output_size=MAX_MESSAGE_BYTES)
        self._warn(f"{topic} has compressed messages that are damaged or too large")
        return raw

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)
