"""Puts every sensor's stamps on the camera's clock."""

import math
import statistics
from collections import Counter, deque

JUMP = 1.0  # s; stamps that step by more than this against the time of receipt are on a new timeline
OWN_CLOCK = 1.0  # s; no working driver is this much later or earlier than the camera's, so the clocks differ
_OFFSET_WINDOW = 51  # messages whose median gives a clock's offset: seconds of them, so that it follows drift
# s between the time scales that synchronised sensors use: GPS and TAI (PTP) against UTC, and against each other.
_TIME_SCALES = (-37.0, -19.0, -18.0, 18.0, 19.0, 37.0)
LATENCY_SPREAD = 0.25  # s by which the latencies of two working drivers differ at most


class _Timeline:
    """The stamps of one topic: tells the next one from a repeat, a straggler and a jump."""

    def __init__(self) -> None:
        self.stamp = -math.inf  # the latest one accepted
        self.received = 0.0
        self.jumped = False  # whether `stamp` began a new timeline
        self._least_lag: float | None = None
        self._stray: tuple[float, float] | None = None  # the last stamp and lag, if they were off the timeline

    def advance(self, stamp: float, now: float) -> str:
        """Accept `stamp`, or say what is wrong with it."""
        lag, stray, self._stray = now - stamp, self._stray, None
        # A delay only ever adds lag, so being late is never taken for a jump.
        self.jumped = self._least_lag is not None and (stamp < self.stamp - JUMP or lag < self._least_lag - JUMP)
        if self.jumped and not (stray and stamp > stray[0] and abs(lag - stray[1]) < JUMP):
            self.jumped, self._stray = False, (stamp, lag)  # it takes a second stamp to tell a jump from a glitch
            return "stamp far from the one before"
        if not self.jumped and stamp <= self.stamp:
            return "repeated stamp" if stamp == self.stamp else "stamp out of order"
        self._least_lag = lag if self.jumped or self._least_lag is None else min(self._least_lag, lag)
        self.stamp, self.received = stamp, now
        return ""


class _SensorClock:
    """One topic's clock against the camera's."""

    def __init__(self) -> None:
        self.timeline = _Timeline()
        self.offset = 0.0  # s to add to its stamps
        self.aligned = -math.inf  # the last stamp given out
        self._behind: deque[float] = deque(maxlen=_OFFSET_WINDOW)
        self._shared = False

    def compare(self, behind: float) -> None:
        """Learn from a stamp that was `behind` the camera's clock on receipt."""
        if self.timeline.jumped:
            self._behind.clear()
            self._shared = False
        if self._shared:  # once on the camera's clock, a sensor that falls behind is late, and its stamps are true
            return
        self._behind.append(behind)
        offset = statistics.median(self._behind)
        self._shared = abs(offset) < OWN_CLOCK
        exact = (scale for scale in _TIME_SCALES if abs(offset - scale) < LATENCY_SPREAD)
        self.offset = 0.0 if self._shared else next(exact, offset)


class ClockAligner:
    """Stamps are compared only with each other; `now`, the time of receipt, only shows which belong together."""

    def __init__(self) -> None:
        self.jumps = 0  # of the camera's clock: a step, or a bag that loops
        self.skipped: Counter[str] = Counter()
        self._camera = _Timeline()
        self._first: str | None = None
        self._sensors: dict[str, _SensorClock] = {}

    def observe_camera(self, camera: str, stamp: float, now: float) -> float | None:
        """A frame's stamp on the clock of the first camera that delivered. None if it is not the next in time."""
        self._first = camera if self._first is None else self._first
        if camera != self._first:
            return self.align(camera, stamp, now)
        if problem := self._camera.advance(stamp, now):
            self.skipped[f"camera: {problem}"] += 1
        elif self._camera.jumped:
            self.jumps += 1
            self._sensors.clear()
        return None if problem else stamp

    def time(self, now: float) -> float:
        """What the camera's clock says now."""
        return self._camera.stamp + now - self._camera.received

    def align(self, topic: str, stamp: float, now: float) -> float | None:
        """`stamp` on the camera's clock, rising for each topic. None if it is unusable, as before any frame."""
        if self._camera.stamp == -math.inf:
            return None
        sensor = self._sensors.get(topic) or self._sensors.setdefault(topic, _SensorClock())
        if not (problem := sensor.timeline.advance(stamp, now)):
            sensor.compare(self.time(now) - stamp)
            if stamp + sensor.offset > sensor.aligned:
                sensor.aligned = stamp + sensor.offset
                return sensor.aligned
        self.skipped[f"{topic}: {problem or 'stamp out of order'}"] += 1
        return None

    def offset(self, topic: str) -> float:
        """The seconds now added to a topic's stamps; 0 if it shares the camera's clock."""
        return self._sensors[topic].offset if topic in self._sensors else 0.0
