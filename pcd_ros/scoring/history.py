"""What waits for the detections of its time, which come later and less often."""

from __future__ import annotations

import math
from bisect import bisect_left
from typing import Generic, TypeVar

SPAN = 6.0  # s; detections that are later than this are not scored
MOST_ENTRIES = 600
NEAR_ENOUGH = 0.25  # s over which objects can be moved to an image's stamp
SAME_IMAGE = 0.005  # s between stamps
COVERS = 0.03  # s; range data this little older than a frame is not worth waiting for the next

Entry = TypeVar("Entry")


class History(Generic[Entry]):
    """Entries at rising stamps."""

    def __init__(self) -> None:
        self.stamps: list[float] = []
        self._entries: list[Entry] = []

    @property
    def latest(self) -> float:
        """The newest stamp."""
        return self.stamps[-1] if self.stamps else -math.inf

    def add(self, stamp: float, entry: Entry) -> None:
        """Append an entry. One that is not the newest begins a new timeline."""
        old = len(self.stamps) if stamp <= self.latest else bisect_left(self.stamps, stamp - SPAN)
        old = max(old, len(self.stamps) - MOST_ENTRIES)
        del self.stamps[:old], self._entries[:old]
        self.stamps.append(stamp)
        self._entries.append(entry)

    def clear(self) -> None:
        """Forget every entry."""
        self.stamps.clear()
        self._entries.clear()

    def nearest(self, stamp: float, within: float = NEAR_ENOUGH) -> Entry | None:
        """The entry nearest to `stamp`, if it is near enough."""
        stamps = self.stamps
        at = bisect_left(stamps, stamp)
        if at == len(stamps) or (at and stamp - stamps[at - 1] < stamps[at] - stamp):
            at -= 1
        return self._entries[at] if stamps and abs(stamps[at] - stamp) <= within else None
