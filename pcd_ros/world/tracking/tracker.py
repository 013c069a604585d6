"""Tracks on the ground, from one cycle of the range sensors to the next."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pcd_ros.compiled import as_table, kernel
from pcd_ros.world.boxes.state import judge_boxes
from pcd_ros.world.boxes.update import add_boxes
from pcd_ros.world.ego import HARDEST_BRAKING, SPEED_NOISE, EgoState
from pcd_ros.world.kinds import Kinds
from pcd_ros.world.lidar.cells import CELL, Obstacles
from pcd_ros.world.lidar.update import DECAY, add_sweep
from pcd_ros.world.moment import Moment
from pcd_ros.world.radar.update import add_returns
from pcd_ros.world.tracking.identity import identify, no_whereabouts
from pcd_ros.world.tracking.kalman import predict
from pcd_ros.world.tracking.motion import follow_motion
from pcd_ros.world.tracking.path import follow_path
from pcd_ros.world.tracking.state import judge_returns
from pcd_ros.world.tracking.tracks import SETTLED, TRACK, State, Tracks

MAX_TRACKS = 1000  # a city street has about 400 all around
NEW_TRACK_LASTS = 0.25  # s unseen
TRACK_LASTS = 0.8
ROAD_USER_LASTS = 2.0  # behind a passing car or a tree; after that it is known again by where it turns up
NO_CELLS = np.zeros(0, CELL)


@dataclass(frozen=True)
class Cycle:
    """What the range sensors measured at one time."""

    ego: EgoState
    now: Moment
    obstacles: Obstacles | None = None
    pieces: tuple[np.ndarray, ...] = ()  # of the obstacles, as `pieces_of` gives them
    scans: Sequence[tuple[float, np.ndarray]] = ()  # the stamp and the returns of each radar
    boxes: np.ndarray | None = None

    @property
    def cells(self) -> np.ndarray:
        """What the LiDAR has on the ground."""
        return self.obstacles.cells if self.obstacles else NO_CELLS

    @property
    def measurements(self) -> int:
        """How many tracks it could start."""
        pieces, boxes = self.obstacles.pieces if self.obstacles else 0, 0 if self.boxes is None else len(self.boxes)
        return pieces + boxes + sum(len(returns) for _, returns in self.scans)


class Tracker:
    """Follows everything that could be a road user, and the clutter that must be told from one."""

    def __init__(self, kinds: Kinds, path_width: float, ids: Iterator[int]) -> None:
        self._kinds, self._path_width, self._ids = kinds, path_width, ids
        self._tracks, self._whereabouts = np.zeros(0, TRACK), no_whereabouts()
        self._last: Moment | None = None

    def update(self, cycle: Cycle) -> np.ndarray:
        """The tracks after this cycle, as a table that cannot be written to."""
        now, kinds = cycle.now, self._kinds.table
        tracks = self._nearest(self._measured(cycle), now)
        follow_motion(tracks, cycle.cells, now)
        follow_path(tracks, cycle.cells, now, cycle.ego.curvature, math.cos(cycle.ego.course), self._path_width)
        judge_returns(tracks, kinds, now)
        judge_boxes(tracks, kinds, self._kinds.stands_for, now)
        identify(tracks, self._whereabouts, kinds, now)
        tracks.flags.writeable = False
        self._tracks, self._last = tracks, now
        return tracks

    def _measured(self, cycle: Cycle) -> np.ndarray:
        """The tracks that live on, updated from each sensor, and those that begin."""
        now = cycle.now
        tracks, old = _carried_over(self._tracks, cycle.measurements, self._error_of_our_speed(now), now)
        tracks, used = as_table(tracks, TRACK), old
        if cycle.obstacles:
            used = add_sweep(tracks, used, cycle.obstacles, cycle.pieces, self._kinds.table, now)
        for stamp, returns in cycle.scans:
            used = add_returns(tracks, used, returns, stamp - now.stamp, now)
        if cycle.boxes is not None:
            used = add_boxes(tracks, used, cycle.boxes, now)
        tracks["id"][old:used] = tracks["identity"][old:used] = np.fromiter(self._ids, np.int64, used - old)
        return tracks[:used]

    def _error_of_our_speed(self, now: Moment) -> complex:
        """Where our speed becomes known or is put right, velocities so far were relative to a wrong guess of it."""
        last = self._last or now
        change = (now.velocity - last.velocity) * now.heading
        is_sudden = abs(change) > SPEED_NOISE + HARDEST_BRAKING * now.step
        return change if is_sudden or now.speed_known > last.speed_known else 0j

    @staticmethod
    def _nearest(tracks: np.ndarray, now: Moment) -> np.ndarray:
        """At most MAX_TRACKS. The farthest that are no road users make room."""
        if len(tracks) <= MAX_TRACKS:
            return tracks
        remoteness = np.where(tracks["state"] < State.ROAD_USER, np.abs(tracks["place"] - now.origin), 0)
        return tracks.take(np.sort(remoteness.argsort(kind="stable")[:MAX_TRACKS]))


@kernel
def _carried_over(earlier: Tracks, room: int, correction: complex, now: Moment) -> tuple[np.ndarray, int]:
    """A new table: the tracks that live on, moved to now, and `room` empty rows. Also the number of tracks."""
    tracks, used = np.zeros(len(earlier) + room, TRACK), 0
    for track in earlier:
        lasts = TRACK_LASTS
        was_seen = now.stamp - track["seen"] <= now.step
        if track["state"] == State.ROAD_USER:
            lasts = ROAD_USER_LASTS
        elif track["hits"] < SETTLED and track["sweeps"] and not was_seen:  # a radar often skips a far car
            lasts = NEW_TRACK_LASTS
        if now.stamp - track["seen"] <= lasts:
            tracks[used] = track
            tracks[used]["velocity"] += correction
            tracks[used]["completeness"] *= DECAY
            predict(tracks[used], now.step, was_seen)
            used += 1
    return tracks, used
