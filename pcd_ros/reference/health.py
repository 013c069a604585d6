"""How alive each input is."""

from __future__ import annotations

import statistics
from collections import deque
from dataclasses import dataclass, field

from pcd_ros.scoring.types import InputHealth
from pcd_ros.sensors.types import Role

INTERVALS = 15  # whose median is an input's period, so that an outage does not become its habit
OVERDUE = 0.25  # s beyond its period, after which the others stop waiting for a sensor
WATCHED = (Role.IMAGE, Role.LIDAR, Role.RADAR, Role.MOTION, Role.DETECTIONS, Role.OBJECTS, Role.REFERENCES)


@dataclass
class Pulse:
    """The arrivals of one topic, on steady time of receipt."""

    role: Role
    last: float  # its last usable message, or when we began to wait for one
    heard: bool = False
    period: float = 0.0
    problem: str = ""
    _intervals: deque[float] = field(default_factory=lambda: deque(maxlen=INTERVALS))

    def beat(self, now: float) -> None:
        """Note a usable message."""
        if self.heard:
            self._intervals.append(now - self.last)
            self.period = statistics.median_low(self._intervals)
        self.last, self.heard, self.problem = now, True, ""

    def alive(self, now: float) -> bool:
        """Whether its next message is still to be expected."""
        return self.heard and now - self.last <= self.period + OVERDUE


class Pulses:
    """The pulse of every watched topic."""

    def __init__(self, now: float) -> None:
        self._started = now
        self._by_topic: dict[str, Pulse] = {}

    def expect(self, roles: dict[str, Role]) -> None:
        """Watch these topics. A topic that has delivered stays watched."""
        self._by_topic = {topic: pulse for topic, pulse in self._by_topic.items() if pulse.heard or topic in roles}
        for topic, role in roles.items():
            if role in WATCHED:
                self.of(topic, role)

    def of(self, topic: str, role: Role) -> Pulse:
        """A topic's pulse."""
        if topic not in self._by_topic:
            if role in (Role.IMAGE, Role.DETECTIONS):  # there is one of each, whichever topic carries it
                self._by_topic = {name: pulse for name, pulse in self._by_topic.items() if pulse.role != role}
            self._by_topic[topic] = Pulse(role, self._started)
        return self._by_topic[topic]

    def with_roles(self, *roles: Role) -> list[Pulse]:
        """The pulses of these roles."""
        return [pulse for pulse in self._by_topic.values() if pulse.role in roles]

    def alive(self, role: Role, now: float) -> set[str]:
        """The topics of this role that are delivering."""
        return {topic for topic, pulse in self._by_topic.items() if pulse.role == role and pulse.alive(now)}

    def report(self, now: float) -> tuple[InputHealth, ...]:
        """The health of all."""
        return tuple(
            InputHealth(pulse.role.value, topic, max(now - pulse.last, 0.0), pulse.period, pulse.problem)
            for topic, pulse in self._by_topic.items()
        )
