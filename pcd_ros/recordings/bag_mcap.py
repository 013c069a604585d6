"""MCAP files, whole or cut short.

The mcap library reads the summary and the definitions. The messages are taken from their chunks here: its readers
and rosbags' refuse a file without its end, stop at the first damaged chunk, and are slower.
"""

import io
import struct
import zlib
from collections.abc import Iterator
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Any, BinaryIO

import lz4.frame
import zstandard
from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.reader import SeekingReader

from pcd_ros.recordings.bag_index import CUT_SHORT, DAMAGED, Channel, FileIndex, Part, Query, Record, Warn
from pcd_ros.sensors.limits import MAX_MESSAGE_BYTES, require_at_most

MAGIC = b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")  # opcode, length
_MESSAGE = struct.Struct("<H4xQ8x")  # channel, log time
_PART_BYTES = 1 << 20  # messages outside chunks are read in runs of about a chunk's size
_DAMAGE = (McapError, struct.error, ValueError, KeyError, OverflowError, MemoryError)


def index_mcap(path: Path, warn: Warn) -> FileIndex:
    """The index of an MCAP file: its own summary, or else what a pass over it finds."""
    file = _McapFile(path, warn)
    with path.open("rb") as stream:
        return file.from_summary(stream) or file.from_scan(stream)


class _McapFile:
    """The channels of one file, and how to read a range of its bytes."""

    def __init__(self, path: Path, warn: Warn) -> None:
        self._path, self._warn = path, warn
        self._schemas: dict[int, tuple[str, str]] = {}  # the type's name and definition
        self._channels: dict[int, Channel] = {}

    def from_summary(self, stream: BinaryIO) -> FileIndex | None:
        try:
            summary = SeekingReader(stream, record_size_limit=MAX_MESSAGE_BYTES).get_summary()
            if not (summary and summary.chunk_indexes and summary.statistics and summary.schemas):
                return None
            for definition in (*summary.schemas.values(), *summary.channels.values()):
                self._define(definition)
            index = FileIndex()
            for number, count in summary.statistics.channel_message_counts.items():
                index.counts[self._channels[number]] += count
            everything, file_size = set(index.counts), stream.seek(0, io.SEEK_END)
            for chunk in summary.chunk_indexes:
                if chunk.chunk_start_offset + chunk.chunk_length > file_size:
                    return None
                if chunk.message_index_offsets or chunk.message_end_time:  # else it holds only definitions
                    channels = {self._channels[number] for number in chunk.message_index_offsets} or everything
                    read = partial(self._read, chunk.chunk_start_offset, chunk.chunk_length)
                    index.parts.append(Part(chunk.message_start_time, chunk.message_end_time, channels, read))
        except (*_DAMAGE, OSError, StopIteration):
            return None
        return index if index.counts else None

    def from_scan(self, stream: BinaryIO) -> FileIndex:
        index = FileIndex()
        for offset, size in self._runs(stream):
            index.add(self._read(offset, size), partial(self._read, offset, size))
        return index

    def _runs(self, stream: BinaryIO) -> Iterator[tuple[int, int]]:
        """The offset and size of runs of records, up to the end of the data or of what was written."""
        file_size = stream.seek(0, io.SEEK_END)
        start = end = len(MAGIC)
        opcode = None
        while end + _RECORD.size <= file_size:
            stream.seek(end)
            opcode, length = _RECORD.unpack(stream.read(_RECORD.size))
            length = min(length, file_size - end - _RECORD.size)
            if opcode in (0, Opcode.DATA_END, Opcode.FOOTER) or length > MAX_MESSAGE_BYTES:  # 0: never written
                break
            end += _RECORD.size + length
            if opcode == Opcode.CHUNK or end - start >= _PART_BYTES:
                yield start, end - start
                start = end
        yield start, end - start
        if opcode not in (Opcode.DATA_END, Opcode.FOOTER):
            self._warn(CUT_SHORT)

    def _read(self, offset: int, size: int, query: Query | None = None) -> list[Record]:
        require_at_most(size, MAX_MESSAGE_BYTES + _PART_BYTES, f"bytes in a chunk of {self._path.name}")
        with self._path.open("rb") as stream:
            stream.seek(offset)
            return sorted(self._messages(memoryview(stream.read(size)), query), key=itemgetter(0))

    def _messages(self, data: memoryview, query: Query | None, in_chunk: bool = False) -> list[Record]:
        """The whole messages in a run of records. Definitions on the way are noted."""
        found, end, size, message = list[Record](), 0, len(data), int(Opcode.MESSAGE)
        while (start := end + _RECORD.size) <= size:
            opcode, length = _RECORD.unpack_from(data, end)
            end = start + length
            try:
                if opcode == message and end <= size:
                    number, time = _MESSAGE.unpack_from(data, start)
                    channel = self._channels[number]
                    if not query or (channel in query.channels and query.first <= time <= query.last):
                        found.append((time, channel, data[start + _MESSAGE.size : end].tobytes()))
                elif opcode == Opcode.CHUNK and not in_chunk:
                    found += self._messages(_unpack_chunk(data[start:end], whole=end <= size), query, in_chunk=True)
                elif not opcode or end > size:
                    break
                elif opcode in (Opcode.SCHEMA, Opcode.CHANNEL):
                    kind = records.Schema if opcode == Opcode.SCHEMA else records.Channel
                    self._define(kind.read(ReadDataStream(io.BytesIO(data[start:end]))))
            except (*_DAMAGE, zstandard.ZstdError, RuntimeError):  # lz4 raises the last
                self._warn(DAMAGED)
        return found

    def _define(self, record: Any) -> None:
        """The first definition stands, so that the summary's channels stay those of the chunks."""
        if isinstance(record, records.Schema):
            text = record.data.decode(errors="replace") if record.encoding.startswith("ros") else ""
            self._schemas.setdefault(record.id, (record.name, text))
        else:
            name, text = self._schemas.get(record.schema_id, ("", ""))
            self._channels.setdefault(record.id, Channel.of(record.topic, name, record.message_encoding, text))


def _unpack_chunk(body: memoryview, whole: bool) -> memoryview:
    """The records in a chunk; of one that is cut short, as many bytes as can be unpacked."""
    size, crc, name_size = struct.unpack_from("<16xQII", body)
    compression, packed_size = struct.unpack_from(f"<32x{name_size}sQ", body)
    data: Any = body[40 + name_size :][:packed_size]
    if compression and size > MAX_MESSAGE_BYTES:
        raise ValueError("too large to unpack")
    if compression == b"zstd":
        data = zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True).read(size)
    elif compression == b"lz4":
        data = lz4.frame.LZ4FrameDecompressor().decompress(data, max_length=size)
    elif compression:
        raise ValueError("unknown compression")
    if whole and crc and zlib.crc32(data) != crc:
        raise ValueError("wrong checksum")
    return memoryview(data)
