"""Tracks on the ground, from one cycle of the range sensors to the next."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pcd_ros.compiled import kernel
from pcd_ros.world.boxes.update import add_boxes
from pcd_ros.world.ego import HARDEST_BRAKING, SPEED_NOISE, EgoState
from pcd_ros.world.kinds import Kinds
from pcd_ros.world.lidar.cells import CELL, Obstacles
from pcd_ros.world.lidar.clusters import group
from pcd_ros.world.lidar.update import MEMORY, claims_of, measure_clusters, pair_clusters
from pcd_ros.world.radar.update import add_blips
from pcd_ros.world.tracking.identity import identify, no_whereabouts
from pcd_ros.world.tracking.state import CERTAIN, judge_tracks
from pcd_ros.world.tracking.tracks import SETTLED, TRACK, Tracks, predict

MAX_TRACKS = 1000  # a city street has about 400 all around
NEW_TRACK_LASTS = 0.25  # s unseen
TRACK_LASTS = 0.8
ROAD_USER_LASTS = 2.0  # behind a passing car or a tree; after that it is known again by where it turns up
NO_CELLS = np.zeros(0, CELL)


@dataclass(frozen=True)
class Cycle:
    """What the range sensors measured at one time."""

    ego: EgoState
    speed_known: bool
    obstacles: Obstacles | None = None
    pieces: tuple[np.ndarray, ...] = ()  # of the obstacles, as `pieces_of` gives them
    beam_gap: float = 0.0  # rad between the LiDAR's beams near the horizon
    lidar_sees: float = 0.0  # m within which the LiDAR misses no vehicle
    scans: Sequence[tuple[float, np.ndarray]] = ()  # the stamp and the blips of each radar
    boxes: np.ndarray | None = None


class Tracker:
    """Follows everything that could be a road user, and the clutter that must be told from one."""

    def __init__(self, kinds: Kinds, path_width: float, ids: Iterator[int]) -> None:
        self._kinds, self._half_path, self._ids = kinds.table, path_width / 2, ids
        self._label_fit = np.array([[name in names for names in kinds.classes] for name in ("", *kinds.names)], float)
        self._tracks, self._whereabouts = np.zeros(0, TRACK), no_whereabouts()
        self._last: Cycle | None = None

    def update(self, cycle: Cycle) -> np.ndarray:
        """The tracks after this cycle, as a table that cannot be written to."""
        last, self._last = self._last or cycle, cycle
        ego, stamp, step = cycle.ego, cycle.ego.stamp, cycle.ego.stamp - last.ego.stamp
        origin, heading = ego.pose.origin, ego.pose.heading
        # Where our speed becomes known or is put right, velocities so far were relative to a wrong guess of it.
        change = (ego.velocity - last.ego.velocity) * heading
        sudden = abs(change) > SPEED_NOISE + HARDEST_BRAKING * step
        correction = change * (sudden or cycle.speed_known > last.speed_known)
        room = sum(len(blips) for _, blips in cycle.scans) + (0 if cycle.boxes is None else len(cycle.boxes))
        room += cycle.obstacles.pieces if cycle.obstacles else 0
        tracks, used = _carried_over(self._tracks, room, correction, stamp, step)
        old = used

        if obstacles := cycle.obstacles:
            order = np.lexsort((-tracks["points"][:used], tracks["certainty"][:used] < CERTAIN))
            claims, (pieces, by_piece) = claims_of(tracks, order, self._kinds, origin, heading), cycle.pieces
            clusters, label = group(obstacles.cells, pieces, by_piece, claims, obstacles.swept)
            used = pair_clusters(tracks, used, clusters, self._kinds, origin, heading, stamp)
            looked = min(step, NEW_TRACK_LASTS)
            measure_clusters(tracks, clusters, label, obstacles.points, origin, heading, stamp, looked, cycle.beam_gap)
        for scanned, blips in cycle.scans:
            used = add_blips(tracks, used, blips, heading, stamp, scanned - stamp, cycle.lidar_sees)
        if cycle.boxes is not None:
            used = add_boxes(tracks, used, cycle.boxes, origin, stamp)

        tracks = tracks[:used]
        tracks["id"][old:] = tracks["identity"][old:] = np.fromiter(self._ids, np.int64, used - old)
        if used > MAX_TRACKS:  # the farthest clutter makes room
            remoteness = np.abs(tracks["place"] - origin) * (tracks["certainty"] < CERTAIN)
            tracks = tracks.take(np.sort(remoteness.argsort(kind="stable")[:MAX_TRACKS]))
        path = (ego.curvature, np.cos(ego.course), self._half_path)
        cells, sensors = obstacles.cells if obstacles else NO_CELLS, (cycle.speed_known, cycle.lidar_sees)
        judge_tracks(tracks, cells, self._kinds, self._label_fit, origin, heading, *path, *sensors, stamp, step)
        identify(tracks, self._whereabouts, self._kinds, origin, heading, ego.velocity, stamp)
        tracks.flags.writeable = False
        self._tracks = tracks
        return tracks


@kernel
def _carried_over(earlier: Tracks, room: int, correction: complex, stamp: float, step: float) -> tuple[np.ndarray, int]:
    """A new table: the tracks that live on, moved to `stamp`, and `room` empty rows. Also the number of tracks."""
    tracks, used = np.zeros(len(earlier) + room, TRACK), 0
    for track in earlier:
        new = track["hits"] < SETTLED and track["sweeps"] > 0  # a radar often skips a far car
        lasts = ROAD_USER_LASTS if track["certainty"] >= CERTAIN else NEW_TRACK_LASTS if new else TRACK_LASTS
        if stamp - track["seen"] <= max(lasts, min(step, TRACK_LASTS) * 1.01):
            tracks[used] = track
            tracks[used]["velocity"] += correction
            tracks[used]["wholeness"] *= MEMORY
            predict(tracks[used], stamp, step)
            used += 1
    return tracks, used
