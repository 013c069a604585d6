"""The user's own objects in place of the built-in reference: image boxes with distances, or 3D boxes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from pcd_ros.boxes import match
from pcd_ros.reference.history import History
from pcd_ros.reference.scored import Scored, Witnesses, outcome_of
from pcd_ros.reference.solids import Solids, probe_bearings, why_unseen
from pcd_ros.reference.view import View, places_of
from pcd_ros.scoring.matching import match_detections
from pcd_ros.sensors.types import Detections, ImageReferences, Objects, Role

SAME_IMAGE = 0.005  # s
REMEMBERED = 3.0  # s for which an object without a name may be missing and keep its id
NAMES_REMEMBERED = 10_000
SAME_PLACE = 2.0  # m from where a nameless object was expected
UNKNOWN_SPEED = 40.0  # m/s against us, of one that was seen once


class BoxReference:
    """Image boxes with distances. Each is scored as it is."""

    roles = (Role.REFERENCES,)

    def __init__(self) -> None:
        self.history: History[ImageReferences] = History()

    def score(self, detections: Detections) -> Scored | None:
        """Score a frame; None if no references bear its stamp."""
        given = self.history.take(detections.stamp, SAME_IMAGE)
        if given is None:
            return None
        found = match_detections(given.box, given.class_name, detections)
        unscored = np.full(len(given.box), "")
        return Scored(
            *outcome_of(detections.stamp, given.track, given.class_name, given.distance, given.box, found, unscored)
        )


@dataclass(frozen=True)
class _Followed:
    """N objects in the view frame."""

    stamp: float
    track: np.ndarray
    class_name: np.ndarray
    solids: Solids
    velocity: np.ndarray  # (N,) complex, against the vehicle; 0 for one that is new


class ObjectReference:
    """3D boxes. They are moved to the image's stamp, and hide each other."""

    roles = (Role.OBJECTS,)

    def __init__(self, ids: Iterator[int]) -> None:
        self.history: History[_Followed] = History()
        self._ids = ids
        self._by_name: dict[str, int] = {}
        self._recent: dict[int, tuple[float, complex, complex | None]] = {}  # by track: stamp, place, velocity

    def add(self, objects: Objects, stamp: float, view_from_objects: np.ndarray) -> None:
        """Take in one message."""
        pose = view_from_objects @ objects.pose
        centre, pointing = places_of(pose[:, :2, 3]), places_of(pose[:, :2, 0])
        solids = Solids(centre, np.exp(1j * np.angle(pointing)), objects.size, pose[:, 2, 3] - objects.size[:, 2] / 2)
        self._recent = {track: last for track, last in self._recent.items() if stamp - last[0] < REMEMBERED}
        tracks = self._identify(objects.name.tolist(), centre, stamp)
        for track, place in zip(tracks, centre.tolist(), strict=True):
            then, before, _ = self._recent.get(track, (stamp, 0j, None))
            self._recent[track] = stamp, place, (place - before) / (stamp - then) if stamp > then else None
        velocity = np.array([self._recent[track][2] or 0 for track in tracks], complex)
        self.history.add(stamp, _Followed(stamp, np.array(tracks, np.int64), objects.class_name, solids, velocity))

    def score(self, detections: Detections, view: View) -> Scored | None:
        """Score a frame; None if no objects are near its stamp."""
        objects = self.history.take(detections.stamp)
        if objects is None:
            return None
        solids = replace(
            objects.solids, centre=objects.solids.centre + objects.velocity * (detections.stamp - objects.stamp)
        )
        box, cut = solids.image_boxes(view.camera, view.camera_from_view)
        rows = np.flatnonzero((box[:, 2:] > box[:, :2]).all(axis=1))
        solids, box = solids[rows], box[rows]
        skyline = solids.skyline_before(np.abs(solids.centre), probe_bearings(solids.bearings))
        unseen = why_unseen(cut[rows], solids.hidden_share(skyline))
        track, name = objects.track[rows], objects.class_name[rows]
        found = match_detections(box, name, detections, scorable=unseen == "")
        samples, views = outcome_of(detections.stamp, track, name, solids.distance_from(view.base), box, found, unseen)
        return Scored(samples, views, witnesses=Witnesses(samples.track, samples.class_name, samples.box))

    def _identify(self, names: list[str], place: np.ndarray, stamp: float) -> list[int]:
        """An id for each object: by its name, or else by where the nameless ones were heading."""
        known = list(self._recent)
        nearest = np.full(len(names), -1)
        if known and not all(names):
            expected = np.array([at + (velocity or 0) * (stamp - then) for then, at, velocity in self._recent.values()])
            gate = [
                SAME_PLACE + (stamp - then) * (UNKNOWN_SPEED if v is None else SAME_PLACE)
                for then, _, v in self._recent.values()
            ]
            apart = np.abs(place[:, None] - expected)
            nameless = np.array([not name for name in names])
            nearest = match(nameless[:, None] * (apart < gate) / (1 + apart))
        tracks = []
        for name, column in zip(names, nearest.tolist(), strict=True):
            track = known[column] if column >= 0 else self._by_name.pop(name, None) or next(self._ids)
            tracks.append(track)
            if name:
                self._by_name[name] = track
        while len(self._by_name) > NAMES_REMEMBERED:
            del self._by_name[next(iter(self._by_name))]
        return tracks
