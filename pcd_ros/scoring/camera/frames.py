"""One camera's frame, kept so that objects can still be scored in it once it is known what they are."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from pcd_ros import boxes
from pcd_ros.scoring.camera.flood import by_chance
from pcd_ros.scoring.camera.occlusion import occluders_of
from pcd_ros.scoring.camera.projection import complete
from pcd_ros.scoring.camera.sightings import sightings_of
from pcd_ros.scoring.camera.view import View
from pcd_ros.scoring.matching import FITS, FrameMatching, Matches, counts_for, with_riders
from pcd_ros.sensors.types import Detections
from pcd_ros.world.geometry import Pose
from pcd_ros.world.kinds import Kinds
from pcd_ros.world.world import Snapshot

CONFIDENT = 0.7  # a weaker detection is scored, but says nothing of what a track is


class Frame:
    """The sightings and detections of one image, and which track each detection has gone to."""

    def __init__(
        self, snapshot: Snapshot, view: View, detections: Detections, kinds: Kinds, offsets: np.ndarray
    ) -> None:
        """`offsets` are those of `Timing`."""
        self.stamp, self.view, self._kinds = detections.stamp, view, kinds.table
        self.ego, self.ground = snapshot.ego, snapshot.ground
        self.lidar_sees, self.speed_known = snapshot.moment.lidar_sees, snapshot.moment.speed_known
        self.taken_at = self.stamp + float(offsets[0])  # on the LiDAR's clock
        self.detections, self.riderless = with_riders(detections)
        self.counts_for = counts_for(kinds.names, detections.class_name)  # (classes, detections)
        numbers = {name: number for number, name in enumerate(kinds.names)}
        self.labels = [numbers.get(name, -1) for name in detections.class_name.tolist()]
        self.sightings = sightings_of(snapshot, view, self.stamp, offsets)
        self._occluders = occluders_of(snapshot, self.sightings, self._kinds, view)
        self._scored: list[tuple[int, complex]] = []

    @cached_property
    def row_of(self) -> dict[int, int]:
        """Each track's sighting, by its id."""
        return dict(zip(self.sightings["id"].tolist(), range(len(self.sightings)), strict=True))

    def pose_at(self, stamp: float) -> Pose:
        """The view frame on the ground."""
        base = self.ego.at(stamp).pose
        return Pose(base.origin + self.view.origin * base.heading, base.heading * self.view.facing)

    def complete(self, sightings: np.ndarray, rows: np.ndarray, kind: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The 3D boxes of some sightings as these kinds, and their corners in the camera's frame."""
        view = self.view
        return complete(sightings, rows, kind, self._kinds, self._occluders, view.placement, view.camera_from_view)

    def share_out(
        self, box: np.ndarray, ids: np.ndarray, label: np.ndarray, known: np.ndarray, shows: np.ndarray
    ) -> tuple[Matches, np.ndarray]:
        """The matches of N hypotheses, and each one's best quality under any class. Call it once, before `settle`.

        What is not `known` to be a road user can only have a detection that fits it. What `shows` is not hidden.
        """
        confidence, overlap = self.detections.confidence, boxes.iou(box, self.detections.box)
        may_have = self.counts_for[label] & (label >= 0)[:, None] & (known[:, None] | (overlap >= FITS))
        self._matching = FrameMatching(overlap * may_have, confidence, known & shows, ids)
        matches = self._matching.matches
        owner = np.zeros(len(confidence), np.int64)
        owner[matches.row[matches.row >= 0]] = ids[matches.row >= 0]
        self._spare = owner == 0
        noticed = (overlap * confidence * (self._spare | (owner == ids[:, None]))).max(axis=1, initial=0)
        is_real = ~self._by_chance(box, noticed)
        return Matches.of(matches.row, matches.iou * is_real, confidence), noticed * is_real

    def settle(self, box: np.ndarray, ids: np.ndarray, label: np.ndarray) -> Matches:
        """The detections that N road users take for good."""
        matches = self._matching.settle(boxes.iou(box, self.detections.box) * self.counts_for[label], ids)
        self._spare[matches.row[matches.row >= 0]] = False
        is_real = ~self._by_chance(box, matches.quality)
        return Matches.of(matches.row, matches.iou * is_real, self.detections.confidence)

    def is_new(self, identity: int, centre: complex, within: float) -> bool:
        """Whether this is the first time that an object is scored here, by whichever of its tracks."""
        if any(other == identity or abs(place - centre) < within for other, place in self._scored):
            return False
        self._scored.append((identity, centre))
        return True

    def _by_chance(self, box: np.ndarray, quality: np.ndarray) -> np.ndarray:
        found, spare = self.detections, self._spare
        return by_chance(box, quality, found.box[spare], found.confidence[spare], self.view.camera.width)
