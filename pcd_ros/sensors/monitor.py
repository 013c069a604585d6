"""Whether an input is late. The quality stage, the watchdog and `pcd watch` all ask here."""

from __future__ import annotations

import statistics
from collections import deque
from dataclasses import dataclass

from pcd_ros.sensors.types import Role

SLACK = 0.38  # s past an input's period; with the 0.1 s between the envelope's ticks, a fault is out within 0.5 s
UNKNOWN_PERIOD = 1.0  # s assumed of an input until its period is known: a detector on a slow CPU
INTERVALS = 15  # whose median is an input's period, so that an outage does not become its habit
# Or may be; they fail by a problem, never by silence. A position is none in a tunnel.
SENT_ONCE = (Role.CAMERA_INFO, Role.TF, Role.TF_STATIC, Role.POSITION)


def is_late(age: float, period: float = 0.0) -> bool:
    """Whether something that comes every `period` seconds should have come again by this age. 0 is not known."""
    return age > (period or UNKNOWN_PERIOD) + SLACK


@dataclass(frozen=True)
class InputHealth:
    """How alive one input is, on steady time of receipt."""

    role: str  # a Role's value
    topic: str
    age: float  # s since its last usable message; since the stage started if there was none
    period: float  # s, its normal time between messages; 0 until that is known
    problem: str = ""  # why what arrives cannot be used, such as a missing tf link; empty if it can

    def is_silent(self, after: float = 0.0) -> bool:
        """Whether it is late, or will be `after` so many more seconds without a message."""
        return self.role not in SENT_ONCE and is_late(self.age + after, self.period)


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

    def alive(self, now: float) -> bool:
        """Whether it has delivered, and is not late."""
        return self.heard and not is_late(now - self._last, self.period)

    def health(self, now: float, problem: str = "") -> InputHealth:
        """Its state, with a `problem` that its single messages do not show."""
        age = max(now - self._last, 0.0)
        return InputHealth(self.role.value, self.topic, age, self.period, self._problem or problem)
