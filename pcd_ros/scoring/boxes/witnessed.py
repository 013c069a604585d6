"""A 3D detector's own tracks as its reference. They cannot show what it never finds, so witnesses decide what counts.

An object is evidence if a witness holds it, whether or not the detector has it. Its track gives its place while there
is one. In the other frames the witness does, roughly, and they are misses.
"""

from __future__ import annotations

import cmath
import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from pcd_ros.boxes import area, intersection
from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.scoring.boxes.witness import Testimony, Witness
from pcd_ros.scoring.camera.projection import PARTLY_HIDDEN
from pcd_ros.scoring.ghost_cases import is_in_path
from pcd_ros.scoring.hindsight import EVERY, EXTENDED
from pcd_ros.scoring.outlook import Outlook
from pcd_ros.world.kinds import LENGTH, Kinds
from pcd_ros.world.lidar.clusters import OWN_MARGIN
from pcd_ros.world.tracking.fit import fit_of_choices
from pcd_ros.world.tracking.tracks import SETTLED, State
from pcd_ros.world.world import Snapshot

WAITS = EXTENDED + 2 * EVERY  # s, until hindsight has scored the frames that a track gives a better place for
FORGOTTEN_AFTER = 2 * WAITS


class _Placed(NamedTuple):
    frame: Outlook
    place: complex  # in base_frame
    distance: float
    height: float
    label: int


@dataclass
class _Held:
    """One object of a witness."""

    number: int  # its own id
    seen: float
    is_road_user: bool = False
    identity: int = 0  # under which it is scored; 0 until that is needed
    on: dict[int, int] = field(default_factory=dict)  # by id, the frames in which each own track has been on it
    misses: deque[_Placed] = field(default_factory=deque)


class Witnessed:
    """Which of the detector's tracks are road users, and the misses of which it has no track."""

    def __init__(self, kinds: Kinds, name: str, path_width: float, ids: Iterator[int]) -> None:
        self._kinds, self._name, self._path_width, self._ids = kinds, name, path_width, ids
        self._held: dict[tuple[Witness, int], _Held] = {}
        self._confirmed: dict[int, tuple[int, int]] = {}  # by id, a track's identity and its witness's label
        self._first_kind = {label: kind for kind, label in reversed(kinds.choices)}

    def judged(self, own: Snapshot, testimonies: Sequence[Testimony], has_classes: bool) -> Snapshot:
        """The detector's tracks with the states that the witnesses give them. Even a weak box places one."""
        for each in testimonies:
            self._confirm(own, each)
        tracks = own.tracks.copy()
        ids = tracks["id"].tolist()
        self._confirmed = {number: self._confirmed[number] for number in ids if number in self._confirmed}
        rows = [row for row, number in enumerate(ids) if number in self._confirmed]
        identity, label = np.array(list(self._confirmed.values()), np.int64).reshape(-1, 2).T
        tracks["state"], tracks["lost"] = np.minimum(tracks["state"], State.OBSTACLE), tracks["seen"] < own.stamp
        tracks["state"][rows], tracks["identity"][rows] = State.ROAD_USER, identity
        if not has_classes:
            tracks["label"][rows], tracks["kind"][rows] = label, [self._first_kind[each] for each in label.tolist()]
        return replace(own, tracks=tracks, fits=fit_of_choices(tracks, self._kinds.choice_table))

    def note_misses(self, frame: Outlook, testimonies: Sequence[Testimony]) -> None:
        """Keep the witnesses' objects that have no box on them in this frame."""
        for each in testimonies:
            for at in _in_plain_sight(each):
                self._held[each.witness, each.patches[at]["identity"]].misses.append(self._placed(frame, each, at))

    def in_the_way(
        self, frame: Outlook, own: Snapshot, testimonies: Sequence[Testimony], qualities: np.ndarray
    ) -> tuple[Snapshot, dict[int, bool]]:
        """The witnesses' road users in our path as tracks, and by id whether a box above a quality is on each."""
        rows, is_good = [], {}
        for each in testimonies:
            for at in np.flatnonzero(each.patches["state"] == State.ROAD_USER).tolist():
                held, placed = self._held[each.witness, each.patches[at]["identity"]], self._placed(frame, each, at)
                if is_in_path(placed.place, each.patches[at], frame, self._path_width) and not each.frame.riderless[at]:
                    confidence = frame.confidence[own.tracks[each.holder[at]]["row"]] if each.holder[at] >= 0 else 0.0
                    is_good[held.number] = bool(confidence > qualities[placed.label])
                    rows.append((held.number, own.ego.pose.outward(placed.place), placed.distance))
        tracks = np.zeros(len(rows), own.tracks.dtype)
        if rows:
            tracks["id"], tracks["place"], tracks["in_the_way"] = zip(*sorted(rows), strict=True)
            tracks["state"] = State.ROAD_USER
        return replace(own, tracks=tracks), is_good

    def due(self, stamp: float = math.inf) -> Samples:
        """The misses that have waited long enough, and that no track has been scored for."""
        rows = []
        for key, held in list(self._held.items()):
            while held.is_road_user and held.misses and stamp - held.misses[0].frame.stamp > WAITS:
                frame, place, distance, height, label = held.misses.popleft()
                view, identity = frame.view.placement, held.identity or held.number
                held.identity = identity
                if frame.is_new(identity, (place - view.origin) / view.facing, 0.0):
                    rows.append((frame.stamp, identity, self._kinds.names[label], distance, cmath.phase(place), height))
            while held.misses and stamp - held.misses[0].frame.stamp > FORGOTTEN_AFTER:
                held.misses.popleft()
            if stamp - held.seen > FORGOTTEN_AFTER:
                del self._held[key]
        if not rows:
            return NO_SAMPLES
        time, track, name, distances, bearing, heights = zip(*rows, strict=True)
        return Samples.of(
            distances, 0, 0, time=time, track=track, class_name=name, camera=self._name, bearing=bearing, height=heights
        )

    def _confirm(self, own: Snapshot, testimony: Testimony) -> None:
        columns = (testimony.patches[name].tolist() for name in ("identity", "state", "label"))
        for number, state, label, row in zip(*columns, testimony.holder.tolist(), strict=True):
            held = self._held.get((testimony.witness, number)) or _Held(next(self._ids), own.stamp)
            self._held[testimony.witness, number] = held
            held.seen, held.is_road_user = own.stamp, state == State.ROAD_USER
            if row < 0:
                continue
            track = int(own.tracks[row]["id"])
            held.on[track] = held.on.get(track, 0) + 1
            if track in self._confirmed:
                held.identity = held.identity or self._confirmed[track][0]
            elif held.is_road_user and 2 * held.on[track] >= min(own.tracks[row]["hits"], 2 * SETTLED):
                held.identity = held.identity or int(own.tracks[row]["identity"])
                self._confirmed[track] = held.identity, label

    def _placed(self, frame: Outlook, testimony: Testimony, at: int) -> _Placed:
        patch, view = testimony.patches[at], testimony.frame.view
        label, centre = int(patch["label"]), complex(patch["centre"])
        half = self._kinds.table["typical"][self._first_kind[label], LENGTH] / 2
        place, height = view.origin + centre * view.facing, (patch["top"] - patch["bottom"]) * (abs(centre) - half)
        return _Placed(frame, place, max(abs(place) - half, OWN_MARGIN), float(height), label)


def _in_plain_sight(testimony: Testimony) -> list[int]:
    """The witness's detections without a 3D box that neither the border nor a nearer one of its boxes cuts."""
    patches, box = testimony.patches, testimony.frame.found
    rows = np.flatnonzero((testimony.holder < 0) & ~patches["cut"] & ~testimony.frame.riderless)
    if not len(rows):
        return []
    is_nearer = patches["bottom"] < patches["bottom"][rows, None]
    hidden = (intersection(box[rows], box) * is_nearer).sum(axis=1)
    return rows[hidden <= PARTLY_HIDDEN * area(box[rows])].tolist()
