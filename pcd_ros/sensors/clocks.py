"""Puts the stamps of all inputs on one clock."""

import math
import statistics
from collections import Counter, deque

JUMP = 1.0  # s; stamps that step by more than this against the time of receipt are on a new timeline
OWN_CLOCK = 1.0  # s; no working driver is this much later or earlier than another, so the clocks differ
_OFFSET_WINDOW = 51  # messages whose median gives a clock's offset: seconds of them, so that it follows drift
# s between the time scales that synchronised sensors use: GPS and TAI (PTP) against UTC, and against each other.
_TIME_SCALES = (-37.0, -19.0, -18.0, 18.0, 19.0, 37.0)
LATENCY_SPREAD = 0.25  # s by which the latencies of two working drivers differ at most
TOGETHER = 0.02  # s between the stamps of sensors that are synchronised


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
    """One topic's clock against the common one."""

    def __init__(self) -> None:
        self.timeline = _Timeline()
        self.offset = 0.0  # s to add to its stamps
        self.aligned = -math.inf  # the last stamp given out
        self._behind: deque[float] = deque(maxlen=_OFFSET_WINDOW)
        self._shared = False

    def compare(self, behind: float) -> None:
        """Learn from a stamp that was `behind` the common clock on receipt."""
        if self.timeline.jumped:
            self._behind.clear()
            self._shared = False
        if self._shared:  # once on the common clock, a sensor that falls behind is late, and its stamps are true
            return
        self._behind.append(behind)
        offset = statistics.median(self._behind)
        self._shared = abs(offset) < OWN_CLOCK
        exact = (scale for scale in _TIME_SCALES if abs(offset - scale) < LATENCY_SPREAD)
        self.offset = 0.0 if self._shared else next(exact, offset)


class ClockAligner:
    """The common clock is that of one source, the leader: the first that delivers, until a detector's frames come.

    Those take over for good, since samples and tf are in their time. Stamps are compared only with each other; `now`,
    the time of receipt, only shows which belong together.
    """

    def __init__(self) -> None:
        self.jumps = 0  # of the leader's clock: a step, or a bag that loops
        self.timeline = 0  # changes whenever the stamps given out cannot be compared with the earlier ones
        self.skipped: Counter[str] = Counter()
        self._leader: str | None = None
        self._led_by_frames = False
        self._leading = _Timeline()
        self._followers: dict[str, _SensorClock] = {}

    def align(self, source: str, stamp: float, now: float, is_frame: bool = False) -> float | None:
        """`stamp` on the common clock, rising for each source. None if it is not the source's next in time."""
        if self._leader is None or (is_frame and not self._led_by_frames):
            self._hand_over(source, stamp, now)
            self._led_by_frames = is_frame
        return self._lead(source, stamp, now) if source == self._leader else self._follow(source, stamp, now)

    def is_of_last_cycle(self, source: str, stamp: float, now: float) -> bool:
        """Whether a stamp that does not rise goes with the source's last one, as that of a second sensor on it does."""
        if source != self._leader and source not in self._followers:
            return False
        last = self._leading if source == self._leader else self._followers[source].timeline
        return 0 <= last.stamp - stamp < TOGETHER and now - last.received < LATENCY_SPREAD

    def time(self, now: float) -> float:
        """What the common clock says now."""
        return self._leading.stamp + now - self._leading.received

    def offset(self, source: str) -> float:
        """The seconds now added to a source's stamps; 0 if it shares the common clock."""
        return self._followers[source].offset if source in self._followers else 0.0

    def _hand_over(self, source: str, stamp: float, now: float) -> None:
        all_on_its_clock = abs(self.time(now) - stamp) < OWN_CLOCK and not any(map(self.offset, self._followers))
        if self._leader is not None and not all_on_its_clock:
            self.timeline += 1
        self._leader, self._leading = source, _Timeline()
        self._followers.clear()

    def _lead(self, source: str, stamp: float, now: float) -> float | None:
        if problem := self._leading.advance(stamp, now):
            self.skipped[f"{source}: {problem}"] += 1
            return None
        if self._leading.jumped:
            self.jumps += 1
            self.timeline += 1
            self._followers.clear()
        return stamp

    def _follow(self, source: str, stamp: float, now: float) -> float | None:
        clock = self._followers.get(source) or self._followers.setdefault(source, _SensorClock())
        if not (problem := clock.timeline.advance(stamp, now)):
            clock.compare(self.time(now) - stamp)
            if stamp + clock.offset > clock.aligned:
                clock.aligned = stamp + clock.offset
                return clock.aligned
        self.skipped[f"{source}: {problem or 'stamp out of order'}"] += 1
        return None
