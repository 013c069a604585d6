"""The statistics that take long, spread over the ticks so that none of them is late."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Hashable

from pcd_ros.metric.stepwise import Steps

# Work is counted in array elements and not in seconds, so that a replay does on each tick what the vehicle did.
BUDGET = 400_000  # of one tick, which is about 6 ms
LONG_STEP = 100_000
STEP = 4_000  # what any step costs besides


class Chores:
    """Urgent ones have a queue of their own, so that they never wait for a long one."""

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
        urgent, others = self._queues
        left = BUDGET - self._work_on(others, BUDGET * 2 / 3, LONG_STEP)
        self._work_on(urgent, max(left, BUDGET / 3), math.inf)

    def _work_on(self, queue: deque[tuple[Hashable, Steps[None]]], allowed: float, longest: float) -> float:
        """The cost of the steps. A long one is the last, since the next is likely to be long too."""
        spent, cost = 0.0, 0
        while queue and spent < allowed and cost < longest:
            if (cost := next(queue[0][1], -1)) < 0:
                self._owners.remove(queue.popleft()[0])
            spent += cost + STEP
        return spent
