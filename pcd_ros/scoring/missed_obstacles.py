"""The nearest obstacle in our path that the detector does not hold, whatever it is."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Mapping

import numpy as np

from pcd_ros.settings import Settings
from pcd_ros.world.ego import CREEPING
from pcd_ros.world.snapshot import Snapshot
from pcd_ros.world.tracking.tracks import SETTLED, State

RECENT, FEWEST_FRAMES = 1.2, 5  # s of the frames on an object that count, and the fewest that are kept
MISSED_FOR = 0.25  # s of poor frames without which it is held; the range sensors' first outline of a thing is poor too
REMEMBERED = 1.0  # s for which an obstacle still counts after its track has ended


class _Obstacle:
    def __init__(self) -> None:
        self.frames: deque[tuple[float, float, bool]] = deque()  # the stamp and the length of each, and if it was good
        self.is_missed = False
        self.is_solid = False  # until then its frames are only counted
        self.distance = 0.0  # m; 0 while it is out of the way
        self.place = self.centre = 0j  # on the ground: its nearest point, and its middle
        self.in_the_way_at = -math.inf

    def count(self, stamp: float, period: float, is_good: bool, probability: float) -> None:
        self.frames.append((stamp, period, is_good))
        while len(self.frames) > FEWEST_FRAMES and self.frames[0][0] < stamp - RECENT:
            self.frames.popleft()
        poor = [length for _, length, good in self.frames if not good]
        meets_the_rule = len(self.frames) - len(poor) > probability * len(self.frames)
        self.is_missed = not meets_the_rule and (self.is_missed or (len(poor) > 1 and sum(poor) > MISSED_FOR))


class MissedObstacles:
    """An obstacle counts until the detector's recent frames on it meet the rule."""

    def __init__(self, settings: Settings) -> None:
        self.qualities = np.array([settings.rules_of(name)["braking"].quality for name in settings.classes])
        self._probability, self._stamp = settings.rules["braking"].probability, math.nan
        self._width = settings.reference.path_width
        self._by_id: dict[int, _Obstacle] = {}

    def update(self, stamp: float, snapshot: Snapshot, good: Mapping[int, bool], looks_back: bool = False) -> float:
        """Take in a frame, and give the distance to the nearest; 0 for none.

        `good` has the tracks that the detector should see, by id. One that it cannot see stays as it was.
        For a detector that `looks_back`, what we have reversed up to stays in the way while we stand before it.
        """
        period, self._stamp = min(MISSED_FOR, stamp - self._stamp), stamp
        tracks, origin = snapshot.tracks, snapshot.ego.pose.origin
        ids, present = tracks["id"], set()
        waits = looks_back and not snapshot.ego.course and abs(snapshot.ego.velocity) < CREEPING
        rows = {*snapshot.in_the_way, *(ids.searchsorted(list(self._by_id)).tolist() if self._by_id else ())}
        for row in rows - {len(ids)}:
            track, number = tracks[row], int(ids[row])
            is_solid = int(track["state"]) >= State.OBSTACLE
            if number not in self._by_id and not (track["in_the_way"] and (is_solid or track["sweeps"] >= SETTLED)):
                continue
            obstacle = self._by_id.setdefault(number, _Obstacle())
            obstacle.is_solid |= is_solid
            present.add(number)
            if waits and obstacle.distance and abs(track["place"] - obstacle.centre) < self._width / 2:
                obstacle.in_the_way_at = stamp
                continue
            obstacle.distance, obstacle.centre = float(track["in_the_way"]), complex(track["place"])
            if obstacle.distance:
                sight = complex(track["place"]) - origin
                obstacle.place, obstacle.in_the_way_at = origin + sight / abs(sight) * obstacle.distance, stamp
            if number in good:
                obstacle.count(stamp, period, good[number], self._probability)
        self._by_id = {number: each for number, each in self._by_id.items() if stamp - each.in_the_way_at <= REMEMBERED}
        distances = [
            each.distance if number in present else abs(each.place - origin)
            for number, each in self._by_id.items()
            if each.is_solid and each.is_missed and each.distance
        ]
        return min(distances, default=0.0)
