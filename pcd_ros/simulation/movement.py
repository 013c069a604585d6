"""Where the actors are along and across the road. A move begins by what the vehicle has done, never by what it will."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcd_ros.simulation.actors import Actor, Move
from pcd_ros.simulation.trace import Trace

_NEAR = 50.0  # m along the road, within which a vehicle that stands is waiting for an actor
_LEG = np.dtype(
    [
        *((name, float) for name in ("start", "heading", "initial", "final", "change_time", "travel", "covered")),
        ("origin", complex),
    ]
)


@dataclass(frozen=True)
class Poses:
    """All N actors at one time, in road coordinates."""

    place: np.ndarray  # (N,) complex, along + i across
    heading: np.ndarray  # (N,) rad against the road
    speed: np.ndarray  # (N,) m/s
    covered: np.ndarray  # (N,) m since time 0


class Movement:
    """Each actor's moves become legs, with a time and a place to start from, as the `trace` grows."""

    def __init__(self, actors: Sequence[Actor], trace: Trace) -> None:
        self._trace, self._known = trace, 0
        self._to_come: dict[int, list[Move]] = {}  # by track
        legs = []
        for track, actor in enumerate(actors):
            waits = actor.starts_at is not None
            speed, travel = (0.0, None) if waits else (actor.speed, actor.travel)
            legs.append((0, actor.heading, speed, speed, 0, travel or math.inf, 0, complex(actor.x, actor.y)))
            first = [Move(speed=actor.speed, starts_at=actor.starts_at, travel=actor.travel)] if waits else []
            if moves := [*first, *actor.then]:
                self._to_come[track] = moves
        self._cached: tuple[float, int, Poses] | None = None
        self._table = np.array(legs, _LEG)
        self._latest = np.arange(len(actors))  # each actor's last leg so far
        self._previous = np.arange(len(actors))  # of each leg

    def at(self, time: float) -> Poses:
        """The actors at a time that the trace has reached."""
        self._begin_moves()
        if self._cached is None or self._cached[:2] != (time, len(self._table)):
            self._cached = time, len(self._table), self._poses(time)
        return self._cached[2]

    def _poses(self, time: float) -> Poses:
        current = self._latest.copy()
        while (early := (self._table["start"][current] > time) & (self._previous[current] != current)).any():
            current[early] = self._previous[current[early]]
        legs = self._table[current]
        gone, speed = _progress(legs, time)
        return Poses(
            legs["origin"] + gone * np.exp(1j * legs["heading"]), legs["heading"], speed, legs["covered"] + gone
        )

    def _begin_moves(self) -> None:
        if self._known == len(self._trace.states):
            return
        self._known, foremost = len(self._trace.states), self._trace.foremost
        for track, moves in list(self._to_come.items()):
            while moves and (moves[0].starts_at is None or moves[0].starts_at <= foremost):
                if not self._begin(track, moves[0]):
                    break
                del moves[0]
            if not moves:
                del self._to_come[track]

    def _begin(self, track: int, move: Move) -> bool:
        """Add the move's leg, if its time is known by now."""
        if move.stood is not None and not self._trace.stops:
            return False
        before = self._table[self._latest[track]]
        start = _arrival(before)
        if move.starts_at is not None:
            start = max(start, self._trace.reached(move.starts_at))
        if move.stood is not None:
            start = self._stood(before, start, move.stood)
        if start == math.inf:
            return False
        start += move.wait
        gone, speed = _progress(before, start)
        initial = float(speed) if move.acceleration else move.speed
        leg = (
            start,
            before["heading"] if move.heading is None else math.radians(move.heading),
            initial,
            move.speed,
            abs(move.speed - initial) / (move.acceleration or 1),
            move.travel or math.inf,
            before["covered"] + gone,
            before["origin"] + cmath.rect(gone, before["heading"]),
        )
        self._table = np.append(self._table, np.array([leg], _LEG))
        self._previous = np.append(self._previous, self._latest[track])
        self._latest[track] = len(self._table) - 1
        return True

    def _stood(self, leg: np.ndarray, since: float, seconds: float) -> float:
        """When the vehicle has first stood so long near an actor on this leg, counted from `since`."""
        for stop in self._trace.stops:
            if (time := max(stop.start, since) + seconds) <= stop.end:
                along = leg["origin"].real + _progress(leg, time)[0] * math.cos(leg["heading"])
                if abs(along - stop.distance) < _NEAR:
                    return time
        return math.inf


def _progress(legs: np.ndarray, time: float) -> tuple[np.ndarray, np.ndarray]:
    """How far the actors on these legs have gone by then, and their speed."""
    elapsed = time - legs["start"]
    changing = np.minimum(elapsed, legs["change_time"])
    left = 1 - changing / np.maximum(legs["change_time"], 1e-9)  # of the change of speed
    speed = legs["final"] + (legs["initial"] - legs["final"]) * left
    gone = changing * (legs["initial"] + speed) / 2 + (elapsed - changing) * legs["final"]
    return np.minimum(gone, legs["travel"]), np.where(gone < legs["travel"], speed, 0.0)


def _arrival(leg: np.ndarray) -> float:
    """When a leg's travel is done. One that has no end can be left from its start."""
    start, initial, final, change_time, travel = (
        float(leg[name]) for name in ("start", "initial", "final", "change_time", "travel")
    )
    if travel == math.inf:
        return start
    while_changing = change_time * (initial + final) / 2
    if travel >= while_changing:
        return start + change_time + (travel - while_changing) / final
    speed = math.sqrt(initial**2 + 2 * travel * (final - initial) / change_time)
    return start + 2 * travel / (initial + speed)
