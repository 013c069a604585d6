"""A camera's ghosts, and whether its reference is independent of it."""

from __future__ import annotations

import math

import numpy as np

from pcd_ros.scoring.camera.frames import Frame
from pcd_ros.scoring.camera.image_tracks import ImageTracks
from pcd_ros.scoring.ghost_cases import Finding, GhostCases
from pcd_ros.scoring.patches import agreements, patches_of
from pcd_ros.scoring.second_opinion import SecondOpinion
from pcd_ros.scoring.types import Scored
from pcd_ros.world.kinds import Kinds, Shape
from pcd_ros.world.world import Snapshot


class Refutation:
    """Holds each of a camera's detections against the world."""

    def __init__(self, kinds: Kinds, camera: str, path_width: float) -> None:
        self._cases, self._opinion = GhostCases(camera, kinds.names, path_width), SecondOpinion(kinds)
        self._tracks = ImageTracks(kinds)
        self._is_vehicle = np.array([(kinds.of_class(name)["shape"] == Shape.VEHICLE).any() for name in kinds.names])

    def add(self, frame: Frame, snapshot: Snapshot, missed_unseen: set[int]) -> None:
        """Take in a frame whose boxes are where they belong, and the objects that hindsight has missed."""
        self._opinion.note_misses(missed_unseen)
        detected = self._tracks.follow(frame)
        solids, corners, is_new = self._opinion.objects(frame, snapshot)
        objects = patches_of(solids)
        if any(is_new.tolist()):
            born = objects[is_new][~frame.view.boxes_of(corners[is_new])[1]]
            known = self._tracks.known
            is_detected = np.any(agreements(born, known), axis=1)
            # A fusion also passes what lies behind another object's box, so that tells nothing.
            is_apart = (born["right"][:, None] > known["left"]) | (born["left"][:, None] < known["right"])
            self._opinion.note_births(is_detected[is_detected | np.all(is_apart, axis=1)])
        borne_out = np.any(agreements(detected, objects), axis=1)
        findings = self._opinion.findings(frame, snapshot, detected, borne_out)
        if not frame.lidar_sees:  # a 3D detector misses too many of the people whom a camera finds
            findings[(findings == Finding.REFUTED.value) & ~self._is_vehicle[detected["label"]]] = Finding.UNKNOWN.value
        self._cases.add(frame, detected, findings, frame.found)

    def added_to(self, scored: Scored, stamp: float = math.inf) -> Scored:
        """A frame's outcome with the ghosts that are decided by its stamp."""
        refuted, ghosts = self._cases.due(stamp)
        return scored._replace(refuted=refuted, ghosts=ghosts, unassured=self._opinion.unassured)
