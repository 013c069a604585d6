"""sqlite3 storage files, of every schema version. rosbags' reader knows neither damage nor a write-ahead log."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import apsw

from pcd_ros.recordings.bag_index import CUT_SHORT, DAMAGED, Channel, FileIndex, Part, Query, Record, Warn, read_parts
from pcd_ros.recordings.bag_sqlite_pages import DAMAGE, connect, page_size, rows_on, runs_of_pages

MAGIC = b"SQLite format 3\0"
_IS_MESSAGE = "typeof(timestamp) = 'integer' AND typeof(data) = 'blob'"


def index_sqlite(path: Path, warn: Warn) -> FileIndex:
    """The index of a sqlite3 storage file, or of what can be saved from it."""
    size = page_size(path)
    if size and not path.stat().st_size % size:
        with suppress(*DAMAGE):
            return _index(path, warn)
    warn(CUT_SHORT)
    return _index_by_pages(path) if size else FileIndex()


def _index(path: Path, warn: Warn) -> FileIndex:
    with closing(_connect(path)) as database:
        channels = _channels(lambda table, query: database.execute(query) if database.table_exists(None, table) else ())
        counts = dict(database.execute("SELECT topic_id, count(*) FROM messages GROUP BY topic_id"))
        totals = ("min(timestamp)", "max(timestamp)", "count(*)")  # asked one by one, each is a look at the index
        first, last, indexed = (database.execute(f"SELECT {total} FROM messages").get for total in totals)
    if indexed != sum(counts.values()) or not counts.keys() <= channels.keys():
        raise ValueError("the tables and the index of times disagree")
    index = FileIndex()
    for number, count in counts.items():
        index.counts[channels[number]] += count
    if counts:
        index.parts.append(Part(int(first), int(last), set(index.counts), partial(_read, path, channels, warn)))
    return index


def _connect(path: Path) -> apsw.Connection:
    """Where the recorder stopped before merging its write-ahead log, the newest messages are in that."""
    log = path.with_name(f"{path.name}-wal")
    return connect(path, "mode=ro" if log.is_file() and log.stat().st_size else "immutable=1")


def _channels(rows: Callable[[str, str], Iterable[Any]]) -> dict[int, Channel]:
    """The topics by number. Recorders store definitions since Iron."""
    stored = "SELECT topic_type, encoded_message_definition FROM message_definitions WHERE encoding LIKE 'ros2%'"
    definitions = {name: str(text or "") for name, text in rows("message_definitions", stored)}
    topics = rows("topics", "SELECT id, name, type, serialization_format FROM topics WHERE type LIKE '_%/_%'")
    return {
        number: Channel.of(str(topic), str(kind), str(encoding), definitions.get(kind))
        for number, topic, kind, encoding in topics
    }


def _selection(channels: dict[int, Channel], query: Query) -> str:
    wanted = ", ".join(str(number) for number, channel in channels.items() if channel in query.channels)
    return f"topic_id IN ({wanted}) AND timestamp BETWEEN {query.first} AND {query.last} AND {_IS_MESSAGE}"


def _read(path: Path, channels: dict[int, Channel], warn: Warn, query: Query) -> Iterator[Record]:
    time = query.first - 1
    select = f"SELECT timestamp, topic_id, data FROM messages WHERE {_selection(channels, query)}"
    try:
        with closing(_connect(path)) as database:
            for time, number, data in database.execute(f"{select} ORDER BY timestamp, id"):
                yield time, channels[number], data
    except DAMAGE:
        warn(DAMAGED)
        yield from read_parts(_index_by_pages(path).parts, query._replace(first=time + 1))


def _index_by_pages(path: Path) -> FileIndex:
    index, runs = FileIndex(), list(runs_of_pages(path))

    def rows(pages: Iterable[int], table: str, select: str) -> Iterator[tuple[int, Any]]:
        return rows_on(path, table, ((page, select) for page in pages))

    channels = _channels(lambda table, select: (row for _, row in rows(chain(*runs), table, select)))

    def listed(pages: list[int], query: Query) -> list[tuple[int, int, int, int]]:
        select = f"SELECT timestamp, id, topic_id FROM messages NOT INDEXED WHERE {_selection(channels, query)}"
        return sorted((time, row, number, page) for page, (time, row, number) in rows(pages, "messages", select))

    def read(pages: list[int], query: Query) -> Iterator[Record]:
        select = "SELECT timestamp, topic_id, data FROM messages WHERE id = {} AND " + _selection(channels, query)
        one_by_one = ((page, select.format(row)) for _, row, _, page in listed(pages, query))
        return ((time, channels[number], data) for _, (time, number, data) in rows_on(path, "messages", one_by_one))

    everything = Query(frozenset(channels.values()), 0, 2**63 - 1)
    for pages in filter(None, runs):
        index.add(
            [(time, channels[number], b"") for time, _, number, _ in listed(pages, everything)], partial(read, pages)
        )
    return index
