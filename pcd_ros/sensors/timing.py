"""How a topic's messages come: their rate, their losses and the clock of their stamps."""

from __future__ import annotations

import statistics
from collections import deque
from itertools import pairwise

from pcd_ros.sensors.clocks import LATENCY_SPREAD, OWN_CLOCK
from pcd_ros.sensors.notes import Notes

LARGE_MESSAGES = (
    "give the sensor's driver and the recorder a DDS profile with room for large messages, such as"
    " config/fastdds.xml or config/cyclonedds.xml; between hosts also raise net.core.rmem_max."
)
_SYNCHRONISE = "synchronise the sensor and the computer with PTP or GNSS."
_WINDOW = 100  # messages
_SLOWEST = 4.5  # Hz; spinning LiDARs go down to 5, and below that a car moves its own length between messages
_LOST_SHARE = 0.05  # a dropped frame now and then is ordinary
_FEWEST_LOST = 3  # topics start and end a message apart, which is no loss
_SAME_CYCLE = 0.005  # s; no camera or range sensor is quicker, so a shorter step is between two that share a topic
_PAUSE = 1.0  # s; a longer gap is an outage or a jump of the clock, which the stages report


class Timing:
    """The latest stamps of one topic, and how long after each it was received."""

    def __init__(self, notes: Notes) -> None:
        self.count = 0
        self._notes = notes
        self._stamps: deque[float] = deque(maxlen=_WINDOW)
        self._lags: deque[float] = deque(maxlen=_WINDOW)

    def add(self, stamp: float, received: float) -> None:
        """Take one message."""
        self.count += 1
        self._stamps.append(stamp)
        self._lags.append(received - stamp)

    @property
    def is_running(self) -> bool:
        """Whether the stamps follow a clock. Some drivers send CameraInfo once, or always with the same stamp."""
        return self.count > 2 and self._stamps[-1] > self._stamps[0]

    def check_rate(self) -> None:
        """Note a sensor that is too slow."""
        steps = self._steps()
        slow = len(steps) > 2 and steps[len(steps) // 4] > 1 / _SLOWEST
        self._notes.warn_if(slow, "rate", "it is too slow to track objects", "publish it at 10 Hz or more.")

    def check_losses(self, companion: Timing | None) -> None:
        """Note losses, by the gaps in the stamps, or by a `companion` that is small and sent with each message."""
        steps, own = self._steps(), set(self._stamps)
        lost = sum(max(round(step / steps[len(steps) // 4]) - 1, 0) for step in steps if step < _PAUSE)
        if companion and 2 * len(own.intersection(companion._stamps)) > min(len(own), len(companion._stamps)):
            lost = max(lost, sum(self._stamps[0] < stamp < self._stamps[-1] for stamp in set(companion._stamps) - own))
        many = lost >= max(_FEWEST_LOST, _LOST_SHARE * (lost + len(own)))
        self._notes.warn_if(many, "losses", f"more than {_LOST_SHARE:.0%} of its messages are lost", LARGE_MESSAGES)

    def check_clock(self, camera: Timing) -> None:
        """Note stamps that are not on the camera's clock."""
        behind = statistics.median(self._lags) - statistics.median(camera._lags)
        apart = f"{abs(behind):.1f} s {'behind' if behind > 0 else 'ahead of'} the camera's"
        text = f"its clock is {apart}, and is aligned by the time of receipt"
        self._notes.warn_if(abs(behind) >= OWN_CLOCK, "clock", text, _SYNCHRONISE)
        text = f"it arrives with stamps {apart}, which is taken for latency"
        self._notes.warn_if(LATENCY_SPREAD < abs(behind) < OWN_CLOCK, "latency", text, f"if it is not, {_SYNCHRONISE}")

    def _steps(self) -> list[float]:
        return sorted(later - earlier for earlier, later in pairwise(self._stamps) if later - earlier > _SAME_CYCLE)
