"""3D boxes, returns and scans are tracked apart, since each has its own time and its own errors, and then joined."""

from __future__ import annotations

import math
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pcd_ros.compiled import Record, inner, kernel
from pcd_ros.world.ego import EgoMotion
from pcd_ros.world.geometry import distance_to_box, length, pair
from pcd_ros.world.kinds import LENGTH, Kinds
from pcd_ros.world.lidar.cells import REACH_SECTORS
from pcd_ros.world.lidar.ground import Ground
from pcd_ros.world.moment import Moment
from pcd_ros.world.snapshot import Snapshot
from pcd_ros.world.tracking.fit import fit_of_choices
from pcd_ros.world.tracking.size import BETWEEN_RETURNS
from pcd_ros.world.tracking.tracker import MAX_TRACKS, Cycle, Tracker
from pcd_ros.world.tracking.tracks import LOST_AFTER, State, Tracks

SNAPSHOTS_KEPT = 20  # for a 3D detector whose boxes come a second or two after their sweep
IDENTITIES_KEPT = 2000
SAME_OBJECT, SAME_OBJECT_PER_METRE = 0.5, 0.01  # m by which another sensor may place an object outside its box


class Layer:
    """The tracks of one source."""

    def __init__(self, kinds: Kinds, path_width: float, ids: Iterator[int], skipped: Counter[str]) -> None:
        self._kinds, self._skipped = kinds, skipped
        self._tracker = Tracker(kinds, path_width, ids)
        self._recent: deque[Snapshot] = deque(maxlen=SNAPSHOTS_KEPT)

    @property
    def stamp(self) -> float:
        """Of its latest cycle."""
        return self._recent[-1].stamp if self._recent else -math.inf

    def moment(
        self, motion: EgoMotion, stamp: float, lidar_sees: float = 0.0, beam_gap: float = BETWEEN_RETURNS
    ) -> Moment:
        """That of its next cycle."""
        ego = motion.state.at(stamp)
        return Moment(
            stamp=float(stamp),
            step=stamp - self.stamp if self._recent else 0.0,
            origin=complex(ego.pose.origin),
            heading=complex(ego.pose.heading),
            velocity=complex(ego.velocity),
            turn_rate=float(ego.turn_rate),
            speed_known=motion.known(stamp) and not motion.in_doubt,
            lidar_sees=lidar_sees,
            beam_gap=beam_gap,
        )

    def track(self, cycle: Cycle, ground: Ground, only_obstacles: bool = False) -> Snapshot:
        """Take in a cycle. With `only_obstacles`, its source cannot tell what anything is."""
        tracks = self._tracker.update(cycle)
        if len(tracks) == MAX_TRACKS:
            self._skipped[f"cycle: its farthest objects, past the limit of {MAX_TRACKS} tracks"] += 1
        if only_obstacles:
            tracks = tracks.copy()
            tracks["state"], tracks["fit"] = np.minimum(tracks["state"], State.OBSTACLE), 0
            tracks["kind"] = self._kinds.table["typical"][:, LENGTH].argmin()  # whose size adds least to an outline
            tracks.flags.writeable = False
        swept = cycle.obstacles.reach if cycle.obstacles and not only_obstacles else np.zeros(REACH_SECTORS)
        fits = fit_of_choices(tracks, self._kinds.choice_table)
        self._recent.append(Snapshot(cycle.ego, cycle.now, tracks, fits, cycle.cells, ground, swept))
        return self._recent[-1]

    def around(self, stamp: float) -> Snapshot | None:
        """Its snapshot nearest to a stamp, if that still places things."""
        nearest = min(self._recent, key=lambda each: abs(each.stamp - stamp), default=None)
        return nearest if nearest and abs(nearest.stamp - stamp) < LOST_AFTER else None


class Joiner:
    """Lists each object once, and under one identity, whichever layers hold it."""

    def __init__(self) -> None:
        self._known_as: dict[int, int] = {}  # by a layer's own identity

    def join(self, first: Snapshot, second: Snapshot) -> Snapshot:
        """`first` with what only `second` has. An object of both is the first's, unless the second knows more of it."""
        later = first.stamp - second.stamp
        added = second.tracks.copy()
        added["place"] += added["velocity"] * later
        for stamp in ("seen", "measured"):
            added[stamp] = np.where(added[stamp] == second.stamp, first.stamp, added[stamp] + later)
        holder = _holders(first.tracks, added, first.moment.origin)
        shared = np.flatnonzero(holder >= 0)
        ours, theirs = first.tracks[holder[shared]], added[shared]
        self._relate(ours, theirs)
        # What has a class is not given up for a guess from its shape.
        yields = ours["state"] < np.where(ours["state"] == State.CLUTTER, theirs["state"], _if_sure(theirs["state"]))
        kept = np.ones(len(first.tracks) + len(added), bool)
        kept[holder[shared[yields]]] = kept[len(first.tracks) + shared[~yields]] = False
        tracks, rows = np.concatenate([first.tracks, added], dtype=added.dtype), np.flatnonzero(kept)
        rows = rows[tracks["id"][rows].argsort()]
        tracks = tracks.take(rows)
        tracks["identity"] = [self._known_as.get(each, each) for each in tracks["identity"].tolist()]
        tracks.flags.writeable = False
        joined = replace(first, tracks=tracks, fits=np.concatenate([first.fits, second.fits])[rows])
        return joined if len(first.cells) else _with_sweep_of(second, joined)

    def _relate(self, ours: np.ndarray, theirs: np.ndarray) -> None:
        """A road user keeps the identity that it was first counted under."""
        both = (ours["state"] >= State.OBSTACLE) & (theirs["state"] >= State.LIKELY_ROAD_USER)
        for one, other, state in zip(
            *(each[both].tolist() for each in (ours["identity"], theirs["identity"], ours["state"])), strict=True
        ):
            if one in self._known_as or other in self._known_as:
                continue
            self._known_as[one] = self._known_as[other] = one if state == State.ROAD_USER else other
        while len(self._known_as) > IDENTITIES_KEPT:
            del self._known_as[next(iter(self._known_as))]


def _if_sure(state: np.ndarray) -> np.ndarray:
    return np.where(state == State.ROAD_USER, state, State.CLUTTER)


def _with_sweep_of(source: Snapshot, snapshot: Snapshot) -> Snapshot:
    cells = source.cells.copy()
    cells["place"] = snapshot.ego.pose.inward(source.ego.pose.outward(cells["place"]))
    moment = snapshot.moment._replace(lidar_sees=source.moment.lidar_sees, beam_gap=source.moment.beam_gap)
    return replace(snapshot, moment=moment, cells=cells, ground=source.ground, swept=source.swept)


@kernel
def _holders(tracks: Tracks, others: Tracks, origin: complex) -> np.ndarray:
    """For each of `others` the row of the best known track on the same object; -1 for none."""
    holder = np.full(len(others), -1)
    for at, other in enumerate(others):
        margin = SAME_OBJECT + SAME_OBJECT_PER_METRE * length(other["place"] - origin)
        for row, track in enumerate(tracks):
            # A group of people is one cluster. A wall is not the person who stands before it.
            takes_in = other["state"] >= State.LIKELY_ROAD_USER and _apart(other, track) == 0
            is_better = holder[at] < 0 or track["state"] > tracks[holder[at]]["state"]
            if is_better and (takes_in or _apart(track, other) < margin):
                holder[at] = row
    return holder


@inner
def _apart(box: Record, other: Record) -> float:
    return distance_to_box(other["place"] - box["place"], box["heading"], pair(box["sides"]))
