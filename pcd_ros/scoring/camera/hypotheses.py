"""Class hypotheses: each sighting of a frame as every kind and class that fits it, held against the detections."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pcd_ros.compiled import Integers, kernel
from pcd_ros.scoring.camera.frames import FlagTable, Frame
from pcd_ros.scoring.camera.projection import MOST_HIDDEN
from pcd_ros.scoring.camera.sightings import BY_RADAR, Sightings
from pcd_ros.world.tracking.motion import FRAGMENTARY
from pcd_ros.world.tracking.state import CERTAIN, PLAUSIBLE, SUSPECTED
from pcd_ros.world.tracking.tracks import Tracks


@dataclass(frozen=True)
class Hypotheses:
    """N hypotheses, in order of sighting. A sighting may have several."""

    row: np.ndarray  # (N,) into the frame's sightings
    track: np.ndarray  # (N,) into the snapshot's tracks
    kind: np.ndarray  # (N,)
    label: np.ndarray  # (N,) its class, by number; -1 for a kind of no class
    known: np.ndarray  # (N,) bool: the range sensors or this camera have shown it to be a road user
    boxes: np.ndarray  # (N,) BOX_3D
    box: np.ndarray  # (N, 4) in the image
    cut: np.ndarray  # (N,) bool, by the image's border
    in_sight: np.ndarray  # (N,) bool: the camera should find it
    match: np.ndarray  # (N,) the detection that its sighting explains, if of its class; else -1
    iou: np.ndarray  # (N,) with that
    noticed: np.ndarray  # (N,) its best quality under any class

    @classmethod
    def of(cls, frame: Frame, tracks: np.ndarray, stands_for: np.ndarray, confirmed: dict[int, int]) -> Hypotheses:
        """`stands_for` says which classes each kind has, and `confirmed` the kind that the camera gave a track."""
        sightings = frame.sightings
        given = np.array([confirmed.get(track, -1) for track in sightings["id"].tolist()], np.int64)
        row, track, kind, label, known, by_lidar, lost = _enumerate(sightings, tracks, stands_for, given)
        known = known.astype(bool)
        boxes, corners = frame.complete(sightings, row, kind)
        box, cut = frame.view.boxes_of(corners)
        shows = (boxes["hidden"] <= MOST_HIDDEN) & (lost == 0)
        found = frame.share_out(box, row, label, known, by_lidar + known + shows)
        return cls(row, track, kind, label, known, boxes, box, cut, shows & ~cut, *found)


@kernel
def _enumerate(sightings: Sightings, tracks: Tracks, stands_for: FlagTable, given: Integers) -> np.ndarray:
    listed, count = np.empty((7, len(sightings) * (stands_for.size + 1)), np.int64), 0
    for row, each in enumerate(sightings):
        track, first = tracks[each["track"]], count
        known = track["certainty"] >= CERTAIN or given[row] >= 0
        fleeting = track["wholeness"] < FRAGMENTARY and track["sweeps"] > 0 and not track["moves"]
        if not known and (each["lost"] or (fleeting and track["certainty"] + track["in_path"] == 0)):
            continue
        for kind in range(len(stands_for)):
            for label in range(stands_for.shape[1]):
                fits = stands_for[kind, label] and (each["fit"][kind] > PLAUSIBLE or kind == given[row])
                if (kind == each["kind"] and label == track["label"] - 1) if each["boxed"] else fits:
                    listed[2, count], listed[3, count] = kind, label
                    count += 1
        if count == first and (track["in_path"] > 0 or track["certainty"] >= SUSPECTED):
            listed[2, count], listed[3, count] = each["kind"], -1
            count += 1
        for at in range(first, count):
            listed[0, at], listed[1, at], listed[4, at] = row, each["track"], known
            listed[5, at], listed[6, at] = each["group"] != BY_RADAR, each["lost"]
    return listed[:, :count].copy()
