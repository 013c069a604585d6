"""What became of a drive, by the truth. It is the same for our own driver and for a planner on DDS."""

from __future__ import annotations

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pcd_ros.envelope.braking import STANDING
from pcd_ros.recordings.tables import write_table
from pcd_ros.simulation.simulator import EPOCH
from pcd_ros.simulation.situation import Situation
from pcd_ros.simulation.trace import VehicleState
from pcd_ros.tools.drive.planners import STEP

DRIVE, UNLIMITED = "drive.csv", "drive-unlimited.csv"
STRANDED = 30.0  # s of standing with a free path, after which a route is given up; before an object, twice that
FREE = 10.0  # m of gap from which a standing vehicle's path is free
MOVING = 0.01  # m/s
SHORTEST_STOP = 1.0  # s
NOBODY = -1  # in place of a track


@dataclass(frozen=True)
class Collision:
    """The vehicle ran into an object."""

    time: float  # s into the drive
    x: float  # m along the road
    speed: float  # m/s
    track: int
    kind: str
    cause: str  # what set the speed


@dataclass(frozen=True)
class Stop:
    """The vehicle stood."""

    time: float  # s into the drive
    x: float
    seconds: float
    gap: float | None  # m to the nearest thing in the path
    cause: str


@dataclass(frozen=True)
class Journey:
    """A whole drive, in T ticks."""

    time: np.ndarray  # (T,) s into the drive
    x: np.ndarray  # (T,) m along the road
    speed: np.ndarray  # (T,) m/s
    max_speed: np.ndarray  # (T,) m/s
    gap: np.ndarray  # (T,) m; NaN while the path is free
    nearest: np.ndarray  # (T,) the track at that gap, or NOBODY
    cause: tuple[str, ...]  # (T,) what set the speed
    collisions: tuple[Collision, ...]
    length: float  # m of the route; 0 if it has no end

    @property
    def arrived(self) -> bool:
        """Whether it got to the end of its route."""
        return bool(0 < self.length <= self.x[-1])

    @property
    def least_gap(self) -> float | None:
        """None if nothing was ever in the path."""
        return None if np.isnan(self.gap).all() else float(np.nanmin(self.gap))

    def stops(self) -> list[Stop]:
        """Each time that it stood, but for the wait for the first limit."""
        stops = []
        for first, end in spells(np.abs(self.speed) < STANDING):
            seconds, at_the_end = float(self.time[end - 1] - self.time[first]), end == len(self.time)
            if at_the_end or (seconds >= SHORTEST_STOP and first > 0):
                middle = (first + end) // 2
                gap = None if np.isnan(self.gap[middle]) else float(self.gap[middle])
                cause = self.cause[middle] or self.cause[first]  # a limit may lift while the vehicle is still standing
                stops.append(Stop(float(self.time[first]), float(self.x[middle]), seconds, gap, cause))
        return stops

    def figures(self) -> dict[str, Any]:
        """`drive` in summary.json."""
        figures = {
            "collisions": len(self.collisions),
            "least_gap": self.least_gap,
            "distance": float(np.abs(np.diff(self.x)).sum()),
            "duration": float(self.time[-1]),
            "arrived": self.arrived if self.length else None,
        }
        hit = [_rounded(asdict(each)) for each in self.collisions]
        return _rounded(figures) | {"hit": hit, "stops": [_rounded(asdict(each)) for each in self.stops()]}

    def write(self, folder: Path, name: str = DRIVE) -> None:
        """Write drive.csv. Its times are on the clock of the other tables."""
        limit = np.where(self.max_speed < math.inf, self.max_speed, math.nan)
        columns = {"x": self.x, "speed": self.speed, "max_speed": limit, "gap": self.gap}
        write_table(folder / name, {"time": (EPOCH + self.time, 3)} | {key: (each, 2) for key, each in columns.items()})


class Logbook:
    """Takes the truth ten times a second."""

    def __init__(self, length: float, duration: float) -> None:
        """Of the route in metres, or 0, and the most seconds that the drive may take."""
        self._length, self._duration = length, duration
        self._rows: list[tuple[float, float, float, float, float, int]] = []
        self._causes: list[str] = []
        self._collisions: list[Collision] = []
        self._touched: set[int] = set()
        self._last: VehicleState | None = None
        self._moved_at = self._blocked_at = 0.0  # s

    @property
    def is_over(self) -> bool:
        """Whether the time is up, or the vehicle has arrived, or has given up its route."""
        if not (last := self._last):
            return False
        waited = last.time - self._moved_at
        gives_up = min(waited, last.time - self._blocked_at) > STRANDED or waited > 2 * STRANDED
        route_ends = self._length > 0 and (last.distance >= self._length or gives_up)
        return route_ends or last.time >= self._duration - 1e-6

    def add(self, truth: Situation, max_speed: float, cause: str = "") -> None:
        """Take in one tick. An object that has been touched is driven through, and counts no more."""
        now = truth.vehicle
        gaps = truth.gaps_behind if now.speed < 0 else truth.gaps
        ahead = [(gaps[row], truth.track[row]) for row in np.flatnonzero(gaps < math.inf)]
        new = [track for track in truth.touching.tolist() if track not in self._touched]
        self._touched.update(new)
        gap, nearest = min((each for each in ahead if each[1] not in self._touched), default=(math.nan, NOBODY))
        for row in (truth.track.tolist().index(track) for track in new):
            if self._ran_into(truth, row):
                gap, nearest = 0.0, int(truth.track[row])
                hit = Collision(now.time, now.distance, abs(now.speed), nearest, str(truth.kind[row]), cause)
                self._collisions.append(hit)
        self._rows.append((now.time, now.distance, now.speed, max_speed, gap, nearest))
        self._causes.append(cause)
        self._last = now
        if abs(now.speed) >= STANDING:
            self._moved_at = now.time
        if gap < FREE:
            self._blocked_at = now.time

    def journey(self) -> Journey:
        """All ticks so far, of which there must be one."""
        time, x, speed, max_speed, gap, nearest = np.array(self._rows).T
        events = tuple(self._causes), tuple(self._collisions)
        return Journey(time, x, speed, max_speed, gap, nearest.astype(int), *events, self._length)

    def _ran_into(self, truth: Situation, row: int) -> bool:
        """As opposed to being run into while it stood, or in its trailing half."""
        before = self._last or truth.vehicle
        speed = max(before.speed, truth.vehicle.speed, key=abs)
        middle = before.distance + (truth.outline.front - truth.outline.rear) / 2
        return abs(speed) > MOVING and (truth.along[row] - middle) * speed > 0


def spells(holds: np.ndarray, seconds: float = 0.0) -> list[tuple[int, int]]:
    """The first tick, and the one after the last, of each time that something held for at least so long."""
    edges = np.flatnonzero(np.diff(holds, prepend=False, append=False)).reshape(-1, 2).tolist()
    return [(first, end) for first, end in edges if end - first >= round(seconds / STEP)]


def _rounded(values: dict[str, Any]) -> dict[str, Any]:
    return {name: round(value, 2) if isinstance(value, float) else value for name, value in values.items()}
