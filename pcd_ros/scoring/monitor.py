"""Topic monitors: how alive each input is."""

from __future__ import annotations

import statistics
from collections import deque

from pcd_ros.scoring.types import InputHealth
from pcd_ros.sensors.types import Role

INTERVALS = 15  # whose median is an input's period, so that an outage does not become its habit
OVERDUE = 0.25  # s beyond its period, after which the others stop waiting for a sensor
LOST = 0.5  # and after which it has no reach; by then the envelope has named the silence, and a mere stall is over


class TopicMonitor:
    """The arrivals of one topic, on steady time of receipt."""

    def __init__(self, role: Role, topic: str, now: float) -> None:
        self.role, self.topic = role, topic
        self.heard, self.period = False, 0.0
        self._last, self._problem = now, ""
        self._intervals: deque[float] = deque(maxlen=INTERVALS)

    def beat(self, now: float) -> None:
        """Note a usable message."""
        if self.heard:
            self._intervals.append(now - self._last)
            self.period = statistics.median_low(self._intervals)
        self._last, self.heard, self._problem = now, True, ""

    def refuse(self, problem: str) -> None:
        """Note why a message could not be used."""
        self._problem = problem

    def alive(self, now: float, patience: float = OVERDUE) -> bool:
        """Whether its next message is still to be expected."""
        return self.heard and now - self._last <= self.period + patience

    def health(self, now: float, problem: str = "") -> InputHealth:
        """Its state, with a `problem` that its single messages do not show."""
        age = max(now - self._last, 0.0)
        return InputHealth(self.role.value, self.topic, age, self.period, self._problem or problem)
