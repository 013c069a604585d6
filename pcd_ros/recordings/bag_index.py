"""What the storage formats of a bag share: an index of a file, and reading its parts in time order."""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pcd_ros.definitions import UNKNOWN
from pcd_ros.sensors.topics import absolute

Warn = Callable[[str], None]  # takes what is wrong with a file, to follow its name
CUT_SHORT = "is cut short; the messages before the cut are used"
DAMAGED = "has damaged parts, which are left out"

_RENAMED_IN_ROS_2 = {"tf/msg/tfMessage": "tf2_msgs/msg/TFMessage"}


class Channel(NamedTuple):
    """A topic as one file knows it, spelt as ROS 2 does."""

    topic: str
    type_name: str
    encoding: str  # cdr for ROS 2, ros1 for ROS 1
    definition: str

    @classmethod
    def of(cls, topic: str, type_name: str, encoding: str, definition: str | None) -> "Channel":
        """From a file's own spelling. ROS 1, and converters from it, leave out the `msg`."""
        name = type_name.replace("/", "/msg/") if type_name.count("/") == 1 else type_name
        return cls(absolute(topic), _RENAMED_IN_ROS_2.get(name, name), encoding, definition or UNKNOWN)


Record = tuple[int, Channel, bytes]  # one stored message, and when it was recorded, in ns


class Query(NamedTuple):
    """Which records to read. Times are ns, both ends included."""

    channels: frozenset[Channel]
    first: int
    last: int


class Part(NamedTuple):
    """Records that are read together: a chunk, a table or a file."""

    first: int  # ns
    last: int
    channels: Collection[Channel]
    read: Callable[[Query], Iterable[Record]]  # in time order


@dataclass
class FileIndex:
    """What one storage file holds."""

    parts: list[Part] = field(default_factory=list)
    counts: Counter[Channel] = field(default_factory=Counter)

    def add(self, found: Collection[Record], read: Callable[[Query], Iterable[Record]]) -> None:
        """Note a part by the records that a pass over the file found in it."""
        if found:
            times, channels, _ = zip(*found, strict=True)
            self.counts.update(channels)
            self.parts.append(Part(min(times), max(times), set(channels), read))


def read_parts(parts: Iterable[Part], query: Query) -> Generator[Record, None, None]:
    """The records of all parts in time order. A part is read only once its time has come, so memory stays small."""
    due = (part for part in parts if max(part.first, query.first) <= min(part.last, query.last))
    ordered = sorted((part for part in due if not query.channels.isdisjoint(part.channels)), key=lambda p: p.first)
    # Each entry is a part's next record, or None for a part that has not been opened. Ties go to the earlier part.
    heap: list[tuple[int, int, Record | None, Iterator[Record]]]
    heap = [(part.first, number, None, iter(())) for number, part in enumerate(ordered)]
    while heap:
        _, number, waiting, records = heapq.heappop(heap)
        if waiting:
            yield waiting
        else:
            records = iter(ordered[number].read(query))
        turn_ends = heap[0][0] + (number < heap[0][1]) if heap else math.inf
        for record in records:
            if record[0] >= turn_ends:
                heapq.heappush(heap, (record[0], number, record, records))
                break
            yield record
