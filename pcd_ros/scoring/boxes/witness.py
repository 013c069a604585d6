"""A camera's detections as a witness: they bear out or refute a 3D detector's objects, and show those that it lacks."""

from __future__ import annotations

import math
from dataclasses import astuple
from typing import NamedTuple

import numpy as np

from pcd_ros.assignment import match
from pcd_ros.boxes import iou
from pcd_ros.scoring.boxes.frames import NO_OFFSETS
from pcd_ros.scoring.camera.frames import Frame
from pcd_ros.scoring.camera.image_tracks import ImageTracks
from pcd_ros.scoring.camera.mount import Mount
from pcd_ros.scoring.extent import Extent
from pcd_ros.scoring.ghost_cases import Finding
from pcd_ros.scoring.history import COVERS, History
from pcd_ros.scoring.patches import AGREES, agreements, patches_of
from pcd_ros.scoring.reference import Reference
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.types import CameraTopics, Detections, ImageHealth
from pcd_ros.settings import Settings
from pcd_ros.world.kinds import Shape
from pcd_ros.world.tracking.tracks import LOST_AFTER, State
from pcd_ros.world.world import Snapshot

WHOLLY_HIDDEN = 0.9  # of a 3D box; of less, the detector's own sensor has seen a part, and the camera should have too
USUALLY_HELD = 0.8  # the share of its objects that appear within the distance at which its silence counts
CLOSE_BY = 30.0  # m within which any camera that works finds most vehicles
BLIND_AFTER = 8  # of the detector's own vehicles that have passed so close since it last bore anything out


class Testimony(NamedTuple):
    """What one camera says of one frame of the detector's own tracks."""

    witness: Witness
    frame: Frame
    findings: dict[int, Finding]  # by the id of each track that has a box now
    patches: np.ndarray  # (M,) of the camera's detections
    holder: np.ndarray  # (M,) the row of the track that is on each; -1 for none


class Witness:
    """One camera. Its stamps must be on the 3D detector's clock."""

    def __init__(self, topics: CameraTopics, settings: Settings, reference: Reference) -> None:
        self.topics, self.detections_topic = set(filter(None, astuple(topics))), topics.detections
        self.mount, self._kinds = Mount(reference.tree, settings.base_frame), reference.kinds
        self.extent = Extent(len(self._kinds.names), settings.reference.max_range, USUALLY_HELD)
        self._answers: History[Detections] = History()  # kept on starting over: they may precede a loop's first frame
        self.start_over()

    @property
    def latest(self) -> float:
        """The stamp of its latest detections."""
        return self._answers.latest

    @property
    def is_blind(self) -> bool:
        """Whether it sends detections, but has stopped finding what is plainly there."""
        return len(self._overlooked) >= BLIND_AFTER

    def start_over(self) -> None:
        """Forget its objects."""
        self._tracks, self._heard = ImageTracks(self._kinds), -math.inf
        self._overlooked: set[int] = set()

    def add(self, data: Camera | ImageHealth | Detections) -> None:
        """Take a decoded message of one of its topics."""
        if isinstance(data, Detections):
            self._answers.add(data.stamp, data)
        else:
            self.mount.add(data)

    def ahead_of(self, stamp: float) -> float:
        """By how many seconds it has got past a time."""
        return self._answers.latest - stamp + COVERS

    def testify(self, own: Snapshot) -> Testimony | None:
        """By its frame that is nearest in time to the detector's tracks, unless it has none or has used that one."""
        detections, view = self._answers.nearest(own.stamp), self.mount.look(own.stamp)
        if detections is None or view is None or detections.stamp <= self._heard:
            return None
        frame, self._heard = Frame(own, view, detections, self._kinds, NO_OFFSETS), detections.stamp
        patches = self._tracks.follow(frame)
        self.extent.add(patches, frame.stamp)
        rows = np.flatnonzero(own.stamp - own.tracks["seen"][frame.sightings["track"]] <= LOST_AFTER)
        tracks = own.tracks.take(frame.sightings["track"][rows])
        solids, corners = frame.complete(frame.sightings, rows, tracks["kind"].copy())
        in_image, cut = view.boxes_of(corners)
        agreement, has_box = agreements(patches, patches_of(solids)), tracks["seen"] == own.stamp
        if cut.any():  # a camera's box is only around the part that is in its image
            overlap = iou(frame.found, in_image[cut])
            agreement[:, cut] = np.maximum(agreement[:, cut], overlap * (overlap >= AGREES))
        shows = ~cut & (solids["hidden"] < WHOLLY_HIDDEN)
        is_refuted = shows & (solids["distance"] < self.extent.usual[tracks["label"]])
        found = np.where(match((agreement * has_box).T) >= 0, Finding.BORNE_OUT, is_refuted * Finding.REFUTED)
        if Finding.BORNE_OUT in found:
            self._overlooked.clear()
        elif not self.is_blind:
            is_plain = shows & (solids["distance"] < CLOSE_BY) & (tracks["state"] == State.ROAD_USER)
            is_plain &= self._kinds.table["shape"][tracks["kind"]] == Shape.VEHICLE
            is_plain &= tracks["label"] >= 0
            self._overlooked.update(tracks["identity"][is_plain].tolist())
        has_box &= not self.is_blind
        findings = dict(zip(tracks["id"][has_box].tolist(), found[has_box].tolist(), strict=True))
        may_be = np.append(frame.counts_for, np.ones((1, len(patches)), bool), axis=0)[tracks["label"]].T
        holder = match(agreement * may_be * has_box)
        return Testimony(self, frame, findings, patches, np.append(frame.sightings["track"][rows], -1)[holder])
