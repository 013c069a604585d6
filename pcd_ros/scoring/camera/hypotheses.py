"""Class hypotheses: each sighting of a frame as every kind and class that fits it, held against the detections."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pcd_ros.compiled import Flags, Floats, Integers, IntegerTable, Matrix, kernel
from pcd_ros.scoring.camera.projection import MOST_HIDDEN, Boxes3D
from pcd_ros.scoring.camera.sightings import Sightings, rows_of
from pcd_ros.scoring.matching import FITS, Matches
from pcd_ros.scoring.outlook import CONFIDENT, Outlook
from pcd_ros.scoring.verdicts import Votes
from pcd_ros.world.kinds import PLAUSIBLE, Choice, Kinds
from pcd_ros.world.tracking.tracks import FRAGMENTARY, State, Tracks
from pcd_ros.world.world import Snapshot

MANY_IDLE = 10  # hypotheses on clutter, from which it saves time to leave out those that no detection fits


class Hypotheses(NamedTuple):
    """N hypotheses. A sighting may have several."""

    row: np.ndarray  # (N,) into the frame's sightings
    tracks: np.ndarray  # (N,) TRACK
    ids: list[int]  # theirs
    kind: np.ndarray  # (N,)
    label: np.ndarray  # (N,) its class, by number; -1 for an obstacle or road user that fits none
    known: np.ndarray  # (N,) bool: it is a road user, or this camera has confirmed it
    boxes: np.ndarray  # (N,) BOX_3D
    box: np.ndarray  # (N, 4) its outline in the detector's own terms; for a camera, in the image
    cut: np.ndarray  # (N,) bool, by the image's border
    shows: np.ndarray  # (N,) bool: it is neither hidden nor lost
    in_sight: np.ndarray  # (N,) bool: the camera should find it, as its class
    is_likeliest: np.ndarray  # (N,) bool: of the kind that the range sensors take its track for
    anchors: np.ndarray  # the rows by which the camera's timing and calibration are checked, the nearest first
    matches: Matches
    noticed: np.ndarray  # (N, M) its quality with each detection, of any class

    @classmethod
    def of(cls, frame: Outlook, snapshot: Snapshot, kinds: Kinds, confirmed: dict[int, Choice]) -> Hypotheses:
        """`confirmed` has, by id, what the camera has confirmed a track as."""
        given = np.array([(number, *choice) for number, choice in confirmed.items()], np.int64).reshape(-1, 3)
        row, kind, label, known, matters = _listed(
            frame.sightings, snapshot.tracks, snapshot.fits, kinds.choice_table, given
        )
        if len(matters) - np.count_nonzero(matters) > MANY_IDLE:
            (kept,) = (matters | frame.is_fitted(row, kind)).nonzero()
            row, kind, label, known = row[kept], kind[kept], label[kept], known[kept]
        tracks = rows_of(snapshot.tracks, frame.sightings["track"][row])
        boxes, corners = frame.complete(frame.sightings, row, kind)
        box, cut = frame.view.boxes_of(corners)
        ids, shows, in_sight, is_likeliest, anchors = _judged(tracks, boxes, cut, kind, label, known)
        matches, noticed = frame.share_out(box, ids, label, known, shows)
        judged = shows, in_sight, is_likeliest, anchors[boxes["distance"][anchors].argsort()]
        return cls(row, tracks, ids.tolist(), kind, label, known, boxes, box, cut, *judged, matches, noticed)

    def votes(self, frame: Outlook) -> Votes:
        """Those of the confident detections that fit their tracks."""
        votes: Votes = {}
        matches = self.matches
        rows = _voting(self.tracks, self.boxes, matches.row, matches.iou, matches.confidence, frame.riderless)
        for at in rows.tolist():
            if frame.labels[matches.row.item(at)] == (label := self.label.item(at)):
                quality = matches.iou.item(at) * matches.confidence.item(at)
                votes.setdefault(self.ids[at], {})[Choice(self.kind.item(at), label)] = quality
        return votes

    def explained(self, frame: Outlook, mislabels: bool = False) -> set[int]:
        """The ids of the clusters that would be missed road users, were they not something else that is detected."""
        tracks = self.tracks
        if not len(rows := _suspects(tracks, self.in_sight, self.is_likeliest, self.matches.iou)):
            return set()
        ids = tracks["id"][rows]
        fitted = set(tracks["id"][self.matches.iou >= FITS].tolist())
        return set(ids[frame.explains(self.box[rows], ids, self.label[rows], mislabels)].tolist()) - fitted

    def held(self, frame: Outlook, qualities: np.ndarray) -> dict[int, bool]:
        """By id, whether this is a good frame of each obstacle in the way that the detector should see.

        `qualities` are the rule's, by class. A detection has to meet that of its own class, as it would for a tracker.
        What the border cuts counts only if it is in front of the sensor.
        """
        if not len(rows := (self.shows & (self.tracks["in_the_way"] > 0)).nonzero()[0]):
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
    sightings: Sightings, tracks: Tracks, fits: Matrix, choices: IntegerTable, confirmed: IntegerTable
) -> tuple[np.ndarray, ...]:
    """The row, kind, label and `known` of each hypothesis, and whether it matters even if no detection fits it.

    `confirmed` has rows of an id, a kind and a label.
    """
    most, count = len(sightings) * max(len(choices), 1), 0
    row, kind, label = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    known, matters = np.empty(most, np.bool_), np.empty(most, np.bool_)
    for at, sighting in enumerate(sightings):
        track, first, given = tracks[sighting["track"]], count, (-1, -1)
        for each in range(len(confirmed)):
            given = (confirmed[each, 1], confirmed[each, 2]) if confirmed[each, 0] == sighting["id"] else given
        is_known = track["state"] == State.ROAD_USER or given[0] >= 0
        if sighting["lost"] and not is_known:
            continue
        for column in range(len(choices)):
            if fits[sighting["track"], column] > PLAUSIBLE or (choices[column, 0], choices[column, 1]) == given:
                kind[count], label[count], count = choices[column, 0], choices[column, 1], count + 1
        is_likely, in_the_way = track["state"] > State.OBSTACLE, track["in_the_way"] > 0
        if count == first and (is_likely or (track["state"] == State.OBSTACLE and in_the_way)):
            kind[count], label[count], count = track["kind"], -1, count + 1
        for each in range(first, count):
            row[each], known[each], matters[each] = at, is_known, is_known or is_likely or in_the_way
    return row[:count], kind[:count], label[:count], known[:count], matters[:count]


@kernel
def _judged(
    tracks: Tracks, boxes: Boxes3D, cut: Flags, kind: Integers, label: Integers, known: Flags
) -> tuple[np.ndarray, ...]:
    """The ids, `shows`, `in_sight`, `is_likeliest` and `anchors` of hypotheses, the last in no order."""
    ids, flags = np.empty(len(tracks), np.int64), np.empty((4, len(tracks)), np.bool_)
    shows, in_sight, is_likeliest, is_anchor = flags[0], flags[1], flags[2], flags[3]
    for at, track in enumerate(tracks):
        ids[at], shows[at] = track["id"], boxes[at]["hidden"] <= MOST_HIDDEN and not track["lost"]
        in_sight[at], is_likeliest[at] = shows[at] and not cut[at] and label[at] >= 0, kind[at] == track["kind"]
        is_road_user = known[at] or track["state"] >= State.LIKELY_ROAD_USER
        is_anchor[at] = in_sight[at] and is_likeliest[at] and is_road_user and track["well_measured"]
    return ids, shows, in_sight, is_likeliest, is_anchor.nonzero()[0]


@kernel
def _voting(
    tracks: Tracks, boxes: Boxes3D, match: Integers, iou: Floats, confidence: Floats, riderless: Flags
) -> np.ndarray:
    """The rows whose detections vote, if they are of the same class."""
    votes = np.zeros(len(tracks), np.bool_)
    for at, track in enumerate(tracks):
        if iou[at] >= FITS and confidence[at] >= CONFIDENT and boxes[at]["hidden"] <= MOST_HIDDEN:
            is_placed = track["moves"] or track["state"] >= State.OBSTACLE or track["completeness"] > FRAGMENTARY
            is_parked_cycle = riderless[match[at]] and not track["moves"]
            votes[at] = is_placed and not is_parked_cycle
    return votes.nonzero()[0]


@kernel
def _suspects(tracks: Tracks, in_sight: Flags, is_likeliest: Flags, iou: Floats) -> np.ndarray:
    """The rows of the clusters that are likely road users in sight, and that no detection fits."""
    is_suspect = np.zeros(len(tracks), np.bool_)
    for at, track in enumerate(tracks):
        is_likely = track["state"] >= State.LIKELY_ROAD_USER and not track["is_whole"]
        is_suspect[at] = is_likely and in_sight[at] and is_likeliest[at] and iou[at] < FITS
    return is_suspect.nonzero()[0]
