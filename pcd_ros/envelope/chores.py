"""The statistics that take long, spread over the ticks so that none of them is late."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable

from pcd_ros.metric.stepwise import Steps

# Work is counted in array elements and not in seconds, so that a replay does on each tick what the vehicle did.
BUDGET = 400_000  # of one tick, which is about 6 ms
STEP = 6_000  # what any step costs besides


class Chores:
    """Urgent ones come first, but never take all of a tick from the others."""

    def __init__(self) -> None:
        self._queues: tuple[deque[tuple[Hashable, Steps[None]]], ...] = deque(), deque()
        self._owners: set[Hashable] = set()

    def has(self, owner: Hashable) -> bool:
        """Whether a chore of this owner is under way or waits."""
        return owner in self._owners

    def add(self, owner: Hashable, steps: Steps[None], urgent: bool = False) -> None:
        """An owner has one at a time."""
        self._owners.add(owner)
        self._queues[not urgent].append((owner, steps))

    def work(self) -> None:
        """Do one tick's share."""
        left = float(BUDGET)
        for queue, kept_back in zip(self._queues, (BUDGET / 4 if self._queues[1] else 0, 0), strict=True):
            allowed = max(left - kept_back, 1)
            while queue and allowed > 0:
                if (cost := next(queue[0][1], None)) is None:
                    self._owners.remove(queue.popleft()[0])
                else:
                    left, allowed = left - cost - STEP, allowed - cost - STEP
