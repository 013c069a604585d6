"""The vehicle's motion along the road, as far as it is known."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, replace

_STANDING = 0.3  # m/s; a vehicle that is slower counts as standing
_HALVINGS = 40  # of the time between two states, which leaves less than a microsecond of a day


@dataclass(frozen=True)
class VehicleState:
    """All that the simulator needs to know of the vehicle, which keeps to the middle of its lane."""

    time: float  # s into the drive
    distance: float  # m along the road, of the origin of its frame
    speed: float  # m/s, negative in reverse


@dataclass(frozen=True)
class Stop:
    """A time for which the vehicle stood, or has stood so far."""

    start: float
    end: float
    distance: float


class Trace:
    """The vehicle's states in order of time. Between two of them the speed changes evenly."""

    def __init__(self, states: Iterable[VehicleState] = ()) -> None:
        self.states: list[VehicleState] = []
        self.stops: list[Stop] = []
        self._times: list[float] = []
        self._foremost: list[float] = []  # the farthest that it had come by each state
        for state in states:
            self.add(state)

    @property
    def foremost(self) -> float:
        """The farthest that the vehicle has come."""
        return self._foremost[-1]

    def add(self, state: VehicleState) -> None:
        """Go on to a later state."""
        if self.states:
            if state.time <= self._times[-1]:
                raise ValueError(f"the state at {state.time} s is not after that at {self._times[-1]} s")
            self._note_stop(self.states[-1], state)
        self._foremost.append(max(self.foremost, state.distance) if self.states else state.distance)
        self.states.append(state)
        self._times.append(state.time)

    def at(self, time: float) -> VehicleState:
        """The state at any time. Before the first and after the last, the speed holds."""
        index = bisect_left(self._times, time)
        if not 0 < index < len(self.states):
            nearest = self.states[min(index, len(self.states) - 1)]
            return VehicleState(time, nearest.distance + nearest.speed * (time - nearest.time), nearest.speed)
        before, after = self.states[index - 1 : index + 1]
        span = after.time - before.time
        share, gained = (time - before.time) / span, after.speed - before.speed
        evenly = before.distance + share * (after.distance - before.distance)
        return VehicleState(time, evenly - gained * span * share * (1 - share) / 2, before.speed + share * gained)

    def reached(self, place: float) -> float:
        """When the vehicle first got so far along the road; infinite if it has not."""
        index = bisect_left(self._foremost, place)
        if index == len(self.states):
            return math.inf
        early, late = self._times[max(index - 1, 0)], self._times[index]
        for _ in range(_HALVINGS):
            middle = (early + late) / 2
            early, late = (middle, late) if self.at(middle).distance < place else (early, middle)
        return late

    def _note_stop(self, before: VehicleState, after: VehicleState) -> None:
        start, end = before.time, after.time
        if acceleration := (after.speed - before.speed) / (end - start):
            slow = sorted(before.time + (limit - before.speed) / acceleration for limit in (-_STANDING, _STANDING))
            start, end = max(start, slow[0]), min(end, slow[1])
        elif abs(before.speed) >= _STANDING:
            return
        if start >= end:
            return
        distance = before.distance + (end - before.time) * (before.speed + acceleration * (end - before.time) / 2)
        if self.stops and self.stops[-1].end == start:
            self.stops[-1] = replace(self.stops[-1], end=end, distance=distance)
        else:
            self.stops.append(Stop(start, end, distance))
