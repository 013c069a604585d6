"""Class hypotheses: each sighting of a frame as every kind and class that fits it, held against the detections."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcd_ros.compiled import Integers, IntegerTable, Matrix, kernel
from pcd_ros.scoring.camera.projection import MOST_HIDDEN
from pcd_ros.scoring.camera.sightings import Sightings
from pcd_ros.scoring.matching import FITS, Matches
from pcd_ros.scoring.outlook import CONFIDENT, Outlook
from pcd_ros.scoring.verdicts import Votes
from pcd_ros.world.kinds import PLAUSIBLE, Choice, Kinds
from pcd_ros.world.tracking.tracks import FRAGMENTARY, State, Tracks
from pcd_ros.world.world import Snapshot


@dataclass(frozen=True)
class Hypotheses:
    """N hypotheses. A sighting may have several."""

    row: np.ndarray  # (N,) into the frame's sightings
    tracks: np.ndarray  # (N,) TRACK
    kind: np.ndarray  # (N,)
    label: np.ndarray  # (N,) its class, by number; -1 for an obstacle or road user that fits none
    known: np.ndarray  # (N,) bool: it is a road user, or this camera has confirmed it
    boxes: np.ndarray  # (N,) BOX_3D
    box: np.ndarray  # (N, 4) its outline in the detector's own terms; for a camera, in the image
    cut: np.ndarray  # (N,) bool, by the image's border
    shows: np.ndarray  # (N,) bool: it is neither hidden nor lost
    matches: Matches
    noticed: np.ndarray  # (N, M) its quality with each detection, of any class

    @classmethod
    def of(cls, frame: Outlook, snapshot: Snapshot, kinds: Kinds, confirmed: dict[int, Choice]) -> Hypotheses:
        """`confirmed` has, by id, what the camera has confirmed a track as."""
        given = [kinds.choices.index(confirmed[number]) if number in confirmed else -1 for number in frame.row_of]
        row, kind, label, known = _listed(
            frame.sightings, snapshot.tracks, snapshot.fits, kinds.choice_table, np.array(given, np.int64)
        )
        tracks = snapshot.tracks.take(frame.sightings["track"][row])
        boxes, corners = frame.complete(frame.sightings, row, kind)
        box, cut = frame.view.boxes_of(corners)
        shows = (boxes["hidden"] <= MOST_HIDDEN) & ~tracks["lost"]
        matches, noticed = frame.share_out(box, tracks["id"], label, known, shows)
        return cls(row, tracks, kind, label, known, boxes, box, cut, shows, matches, noticed)

    @cached_property
    def is_likeliest(self) -> np.ndarray:
        """(N,) bool: of the kind that the range sensors take its track for."""
        return self.kind == self.tracks["kind"]

    @cached_property
    def in_sight(self) -> np.ndarray:
        """(N,) bool: the camera should find it, as its class."""
        return self.shows & ~self.cut & (self.label >= 0)

    def votes(self, frame: Outlook) -> Votes:
        """Those of the confident detections that fit their tracks."""
        votes: Votes = {}
        matches = self.matches
        for at in (matches.iou >= FITS).nonzero()[0].tolist():
            track, column, label = self.tracks[at], matches.row.item(at), self.label.item(at)
            if matches.confidence.item(at) < CONFIDENT or self.boxes[at]["hidden"] > MOST_HIDDEN:
                continue
            is_placed = track["moves"] or int(track["state"]) >= State.OBSTACLE or track["completeness"] > FRAGMENTARY
            is_parked_cycle = frame.riderless[column] and not track["moves"]
            if is_placed and not is_parked_cycle and frame.labels[column] == label:
                quality = matches.iou.item(at) * matches.confidence.item(at)
                votes.setdefault(int(track["id"]), {})[Choice(self.kind.item(at), label)] = quality
        return votes

    @cached_property
    def anchors(self) -> np.ndarray:
        """The rows by which the camera's timing and calibration are checked, the nearest first."""
        is_road_user = self.known | (self.tracks["state"] >= State.LIKELY_ROAD_USER.value)
        (rows,) = (self.in_sight & self.is_likeliest & is_road_user & self.tracks["well_measured"]).nonzero()
        return rows[self.boxes["distance"][rows].argsort()]

    def explained(self, frame: Outlook) -> set[int]:
        """The ids of the clusters that would be missed road users, were they not something else that is detected."""
        tracks = self.tracks
        if all(tracks["is_whole"].tolist()):
            return set()
        is_suspect = (tracks["state"] >= State.LIKELY_ROAD_USER.value) & ~tracks["is_whole"] & (self.matches.iou < FITS)
        if not len(rows := np.flatnonzero(self.in_sight & self.is_likeliest & is_suspect)):
            return set()
        ids = tracks["id"][rows]
        fitted = set(tracks["id"][self.matches.iou >= FITS].tolist())
        return set(ids[frame.explains(self.box[rows], ids, self.label[rows])].tolist()) - fitted

    def held(self, frame: Outlook, qualities: np.ndarray) -> dict[int, bool]:
        """By id, whether this is a good frame of each obstacle in the way that the detector should see.

        `qualities` are the rule's, by class. A detection has to meet that of its own class, as it would for a tracker.
        What the border cuts counts only if it is in front of the sensor.
        """
        if not len(rows := np.flatnonzero(self.shows & (self.tracks["in_the_way"] > 0))):
            return {}
        placement, bearing = frame.view.placement, np.angle(self.boxes["centre"][rows])
        rows = rows[((placement.right < bearing) & (bearing < placement.left)) | ~self.cut[rows]]
        is_good = (self.noticed[rows] > np.append(qualities, qualities.max())[frame.labels]).any(axis=1)
        if (is_cluster := ~self.tracks["is_whole"][rows]).any():
            is_good |= is_cluster & frame.covers(self.box[rows], float(qualities.max()))
        ids = self.tracks["id"][rows]
        return dict.fromkeys(ids.tolist(), False) | dict.fromkeys(ids[is_good].tolist(), True)


@kernel
def _listed(
    sightings: Sightings, tracks: Tracks, fits: Matrix, choices: IntegerTable, confirmed: Integers
) -> tuple[np.ndarray, ...]:
    """The row, kind, label and `known` of each hypothesis. `confirmed` has each sighting's choice, or -1."""
    most, count = len(sightings) * max(len(choices), 1), 0
    row, kind, label = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    known = np.empty(most, np.bool_)
    for at, sighting in enumerate(sightings):
        track, first = tracks[sighting["track"]], count
        is_known = track["state"] == State.ROAD_USER or confirmed[at] >= 0
        if sighting["lost"] and not is_known:
            continue
        for column in range(len(choices)):
            if fits[sighting["track"], column] > PLAUSIBLE or column == confirmed[at]:
                kind[count], label[count], count = choices[column, 0], choices[column, 1], count + 1
        matters = track["state"] > State.OBSTACLE or (track["state"] == State.OBSTACLE and track["in_the_way"] > 0)
        if count == first and matters:
            kind[count], label[count], count = track["kind"], -1, count + 1
        row[first:count], known[first:count] = at, is_known
    return row[:count], kind[:count], label[:count], known[:count]
