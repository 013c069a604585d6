"""How far the range sensors could notice an object now, by bearing and kind."""

from __future__ import annotations

import math
from collections import deque
from functools import lru_cache

import numpy as np

from pcd_ros.world.lidar.cells import REACH_SECTORS
from pcd_ros.world.tracking.tracks import State

LIDAR_MEMORY = 3.0  # s; fog shortens a LiDAR's reach at once, and the road itself always returns
RADAR_MEMORY = 60.0  # s; weather hardly shortens a radar's, and an open road may return nothing
SLOTS = 10  # of a memory
LIDAR_IS_SURE = 0.6  # of its reach; nearer than that it misses no vehicle
ONE_IN = 20  # objects of a class is held at the reach of a source of boxes
OBJECTS_KEPT = 200
LATEST_OBJECTS = 2 * ONE_IN  # of which one must have been held that far, so that fog shows before 200 have passed
ALONG = math.radians(9)  # to either side of the direction of travel: the lane's markings from 11 m on


@lru_cache(maxsize=32)
def sectors_of(right: float, left: float) -> np.ndarray:
    """The sectors of reach that lie mostly between two bearings; at least the middle one."""
    first, last = ((bearing + math.pi) / math.tau * REACH_SECTORS for bearing in (right, left))
    middle = (first + last) / 2
    return np.arange(min(round(first), math.ceil(middle) - 1), max(round(last), math.floor(middle) + 1)) % REACH_SECTORS


class Reach:
    """The farthest returns of one sensor in each sector, lately."""

    def __init__(self, memory: float) -> None:
        self._slot_time = memory / SLOTS
        self._slots: deque[tuple[float, np.ndarray]] = deque()
        self.distance = np.zeros(REACH_SECTORS)
        self._stamp = self._ahead_at = self._behind_at = -math.inf  # of the latest sweep, and of such returns

    def within(self, view: tuple[float, float], course: float) -> float:
        """Between two bearings. If we drive that way, returns at the view's edge alone do not speak for the path.

        It is not the distance of the returns on the path, which a truck ahead cuts short.
        """
        along_at = self._behind_at if course else self._ahead_at
        is_on_course = (course - view[0]) % math.tau <= view[1] - view[0]
        if is_on_course and self._stamp - along_at > SLOTS * self._slot_time:
            return 0.0
        return float(self.distance[sectors_of(*view)].max())

    def add_bearings(self, stamp: float, bearings: np.ndarray) -> None:
        """Take in the bearings at which one sweep or scan had any return."""
        forward, self._stamp = np.cos(bearings), stamp
        if forward.max(initial=0) > math.cos(ALONG):
            self._ahead_at = stamp
        if forward.min(initial=0) < -math.cos(ALONG):
            self._behind_at = stamp

    def add(self, stamp: float, distance: np.ndarray) -> None:
        """Take in how far one sweep or scan went in each sector."""
        if self._slots and stamp - self._slots[-1][0] < self._slot_time:
            self._slots[-1] = self._slots[-1][0], np.maximum(self._slots[-1][1], distance)
            self.distance = np.maximum(self.distance, distance)
            return
        self._slots.append((stamp, distance))
        while stamp - self._slots[0][0] > SLOTS * self._slot_time:
            self._slots.popleft()
        self.distance = np.max([each for _, each in self._slots], axis=0)

    def add_returns(self, stamp: float, places: np.ndarray) -> None:
        """Take in single returns, in base_frame."""
        distance = np.zeros(REACH_SECTORS)
        sector = (((bearings := np.angle(places)) + math.pi) / math.tau * REACH_SECTORS).astype(int) % REACH_SECTORS
        np.maximum.at(distance, sector, np.abs(places))
        self.add(stamp, distance)
        self.add_bearings(stamp, bearings)


class BoxReach:
    """A source of 3D boxes reaches as far as it has held its latest objects of each class."""

    def __init__(self, classes: int, max_range: float) -> None:
        self._farthest: list[dict[int, float]] = [{} for _ in range(classes)]  # by label and identity
        self._max_range = max_range
        self._reach: dict[int, float] = {}  # by label, until its objects change

    def add(self, tracks: np.ndarray, stamp: float) -> None:
        """Take in the tracks after one message."""
        columns = (tracks[name].tolist() for name in ("seen", "state", "label", "identity", "farthest"))
        for seen, state, label, identity, distance in zip(*columns, strict=True):
            if label < 0 or seen != stamp or state != State.ROAD_USER:
                continue
            farthest = self._farthest[label]
            if distance > farthest.get(identity, -math.inf):
                farthest[identity] = distance
                self._reach.pop(label, None)
            if len(farthest) > OBJECTS_KEPT:
                del farthest[next(iter(farthest))]

    def of_label(self, label: int) -> float:
        """Until enough objects have passed, only the evidence itself limits the range."""
        if len(farthest := self._farthest[label]) < ONE_IN:
            return self._max_range
        if label not in self._reach:
            held = list(farthest.values())
            self._reach[label] = min(sorted(held)[-len(held) // ONE_IN], max(held[-LATEST_OBJECTS:]), self._max_range)
        return self._reach[label]
