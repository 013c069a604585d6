"""Class hypotheses: each sighting of a frame as every kind and class that fits it, held against the detections."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pcd_ros.scoring.camera.projection import MOST_HIDDEN
from pcd_ros.scoring.matching import FITS, Matches
from pcd_ros.scoring.outlook import CONFIDENT, Outlook
from pcd_ros.scoring.verdicts import Votes
from pcd_ros.world.kinds import PLAUSIBLE, Choice, Kinds
from pcd_ros.world.tracking.tracks import FRAGMENTARY, State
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
        in_view, all_tracks = frame.sightings["track"], snapshot.tracks
        state, fits = all_tracks["state"][in_view], snapshot.fits[in_view] > PLAUSIBLE
        known = state == State.ROAD_USER
        for number, given in confirmed.items():
            if (at := frame.row_of.get(number)) is not None:
                known[at] = fits[at, kinds.choices.index(given)] = True
        of_no_class = ~fits.any(axis=1) & (state >= State.OBSTACLE)
        of_no_class &= (state > State.OBSTACLE) | (all_tracks["in_the_way"][in_view] > 0)
        row, column = np.nonzero(np.column_stack([of_no_class, fits]) & (known | ~frame.sightings["lost"])[:, None])
        tracks, known, choice = all_tracks.take(in_view[row]), known[row], kinds.choice_table[column - 1]
        kind, label = np.where(column, choice[:, 0], tracks["kind"]), np.where(column, choice[:, 1], -1)

        boxes, corners = frame.complete(frame.sightings, row.copy(), kind)
        box, cut = frame.view.boxes_of(corners)
        shows = (boxes["hidden"] <= MOST_HIDDEN) & ~tracks["lost"]
        matches, noticed = frame.share_out(box, tracks["id"], label, known, shows)
        return cls(row, tracks, kind, label, known, boxes, box, cut, shows, matches, noticed)

    @property
    def is_likeliest(self) -> np.ndarray:
        """(N,) bool: of the kind that the range sensors take its track for."""
        return self.kind == self.tracks["kind"]

    @property
    def in_sight(self) -> np.ndarray:
        """(N,) bool: the camera should find it, as its class."""
        return self.shows & ~self.cut & (self.label >= 0)

    def votes(self, frame: Outlook) -> Votes:
        """Those of the confident detections that fit their tracks."""
        votes: Votes = {}
        fitting = (self.matches.iou >= FITS) & (self.matches.confidence >= CONFIDENT)
        for at in np.flatnonzero(fitting & (self.boxes["hidden"] <= MOST_HIDDEN)).tolist():
            track, column, label = self.tracks[at], self.matches.row[at], int(self.label[at])
            is_placed = track["moves"] or track["state"] >= State.OBSTACLE or track["completeness"] > FRAGMENTARY
            is_parked_cycle = frame.riderless[column] and not track["moves"]
            if is_placed and not is_parked_cycle and frame.labels[column] == label:
                quality = self.matches.iou[at] * self.matches.confidence[at]
                votes.setdefault(int(track["id"]), {})[Choice(int(self.kind[at]), label)] = float(quality)
        return votes

    def anchors(self) -> np.ndarray:
        """The rows by which the camera's timing and calibration are checked, the nearest first."""
        is_road_user = self.known | (self.tracks["state"] >= State.LIKELY_ROAD_USER)
        rows = np.flatnonzero(self.in_sight & self.is_likeliest & is_road_user & self.tracks["well_measured"])
        return rows[self.boxes["distance"][rows].argsort()]

    def explained(self, frame: Outlook) -> set[int]:
        """The ids of the clusters that would be missed road users, were they not something else that is detected."""
        tracks = self.tracks
        is_suspect = (tracks["state"] >= State.LIKELY_ROAD_USER) & ~tracks["is_whole"] & (self.matches.iou < FITS)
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
        is_cluster = ~self.tracks["is_whole"][rows]
        is_good |= is_cluster & frame.covers(self.box[rows], float(qualities.max()))
        ids = self.tracks["id"][rows]
        return dict.fromkeys(ids.tolist(), False) | dict.fromkeys(ids[is_good].tolist(), True)
