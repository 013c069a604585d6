"""What the reference had in one detector's view at one frame. It is kept until it is known what the objects are."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Generic, Protocol, TypeVar

import numpy as np

from pcd_ros.compiled import Flags, FlagTable, Floats, Integers, Matrix, as_table, kernel
from pcd_ros.scoring.camera.occlusion import NO_OCCLUDERS, occluders_of
from pcd_ros.scoring.camera.projection import BOX_3D, complete
from pcd_ros.scoring.camera.sightings import sightings_of
from pcd_ros.scoring.camera.view import Placement
from pcd_ros.scoring.matching import FITS, FrameMatching, Matches
from pcd_ros.world.geometry import Pose
from pcd_ros.world.kinds import Kinds
from pcd_ros.world.world import Snapshot

CONFIDENT = 0.7  # a weaker detection is scored, but says nothing of what a track is
COVERED = 0.65  # of an object's width, from which detections account for it


class Viewpoint(Protocol):
    """Where a detector's sensor is on the vehicle, and what it sees."""

    @property
    def placement(self) -> Placement:
        """Its view frame, which is level and has x along the middle of its view."""

    @property
    def camera_from_view(self) -> np.ndarray:
        """(3, 3) into the frame of the corners that `boxes_of` takes."""

    def boxes_of(self, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The (N, 4) outlines of (N, 8, 3) corners in its detector's own terms, and which the view's edge cuts."""


View = TypeVar("View", bound=Viewpoint, covariant=True)


class Outlook(ABC, Generic[View]):
    """The sightings of one frame, and what hides them. Each kind of detector adds its M detections."""

    confidence: np.ndarray  # (M,)
    labels: list[int]  # their classes, by number; -1 for none of ours
    counts_for: np.ndarray  # (classes, M) bool
    riderless: np.ndarray  # (M,) bool: a cycle with nobody on it

    def __init__(self, snapshot: Snapshot, view: View, stamp: float, kinds: Kinds, offsets: np.ndarray) -> None:
        """`offsets` are the seconds to add to the stamp for the LiDAR's clock, and for the radar's."""
        self.stamp, self.view, self._kinds = stamp, view, kinds.table
        self.ego, self.ground = snapshot.ego, snapshot.ground
        self.lidar_sees, self.speed_known = snapshot.moment.lidar_sees, snapshot.moment.speed_known
        self.taken_at = stamp + float(offsets[0])  # on the LiDAR's clock
        self.sightings = sightings_of(snapshot, view.placement, stamp, offsets)
        self.occluders = occluders_of(snapshot, self.sightings, self._kinds, view.placement)
        self._scored: list[tuple[int, complex]] = []

    @cached_property
    def row_of(self) -> dict[int, int]:
        """By id, the sighting of each track whose place can be relied on."""
        (rows,) = (~self.sightings["lost"]).nonzero()
        return dict(zip(self.sightings["id"][rows].tolist(), rows.tolist(), strict=True))

    @property
    def held(self) -> int:
        """How many things the reference has in view."""
        return len(self.row_of)

    @cached_property
    def pose(self) -> Pose:
        """The view frame on the ground, when the frame was taken."""
        return self.pose_at(self.taken_at)

    @cached_property
    def swept_pose(self) -> Pose:
        """And when the sweep was."""
        return self.pose_at(self.ego.stamp)

    def pose_at(self, stamp: float) -> Pose:
        """The view frame on the ground."""
        base, placement = self.ego.at(stamp).pose, self.view.placement
        return Pose(base.origin + placement.origin * base.heading, base.heading * placement.facing)

    def complete(self, sightings: np.ndarray, rows: np.ndarray, kind: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The 3D boxes of some sightings as these kinds, and their corners for `boxes_of`."""
        view = self.view
        boxes, corners = complete(
            sightings, rows, kind, self._kinds, self.occluders, view.placement, view.camera_from_view
        )
        return as_table(boxes, BOX_3D), corners

    def is_fitted(self, rows: np.ndarray, kind: np.ndarray) -> np.ndarray:
        """(N,) whether a detection of any class fits each of some sightings as these kinds, hidden or not."""
        view = self.view
        _, corners = complete(
            self.sightings, rows, kind, self._kinds, NO_OCCLUDERS, view.placement, view.camera_from_view
        )
        return np.any(self.overlaps(view.boxes_of(corners)[0], self.sightings["id"][rows]) >= FITS, axis=1)

    def is_new(self, identity: int, centre: complex, within: float) -> bool:
        """Whether this is the first time that an object is scored here, by whichever of its tracks."""
        if any(other == identity or abs(place - centre) < within for other, place in self._scored):
            return False
        self._scored.append((identity, centre))
        return True

    def share_out(
        self, box: np.ndarray, ids: np.ndarray, label: np.ndarray, known: np.ndarray, shows: np.ndarray
    ) -> tuple[Matches, np.ndarray]:
        """The matches of N hypotheses, and their (N, M) quality with the detections of any class that are no other's.

        Call it once, before `settle`.
        What is not `known` to be a road user can only have a detection that fits it. What `shows` is not hidden.
        """
        overlap = self.overlaps(box, ids)
        self._matching = FrameMatching(
            _allowed(overlap, self.counts_for, label, known), self.confidence, known & shows, ids
        )
        matches = self._matching.matches
        self._owner, self._spare, noticed, best = _noticed(overlap, self.confidence, matches.row, ids)
        by_chance = self._by_chance(box, best, self._spare)
        if any(by_chance.tolist()):
            noticed[by_chance] = 0
        return matches.without(by_chance), noticed

    def covers(self, box: np.ndarray, least_confidence: float) -> np.ndarray:
        """(N,) whether detections of any class stand where these are, as on an object that is seen in pieces."""
        is_covered = self._covered(box, np.tile(self.confidence > least_confidence, (len(box), 1)))[:, 0] > COVERED
        return is_covered & ~self._by_chance(box, is_covered * least_confidence, self._spare)

    def explains(self, box: np.ndarray, ids: np.ndarray, label: np.ndarray, mislabels: bool) -> np.ndarray:
        """(N,) whether each is covered by detections that are no other track's, of another class or several.

        One detection of its own class explains nothing: that is a poor box on the object. Nor does one of any class,
        from a detector that `mislabels`.
        """
        is_free = (self._spare | (self._owner == ids[:, None])) & (self.confidence >= CONFIDENT)
        together = self._covered(box, is_free)[:, 0]
        alone = self._covered(box, is_free & (self.counts_for[label] | mislabels))[:, 1]
        is_covered = (together > COVERED) & (alone < COVERED * together)
        return is_covered & ~self._by_chance(box, together * CONFIDENT, self._spare)

    def settle(self, solids: np.ndarray, box: np.ndarray, ids: np.ndarray, label: np.ndarray) -> Matches:
        """The detections that N road users take for good, given their 3D boxes and their outlines."""
        known = label >= 0
        matches = self._matching.settle(_allowed(self.overlaps(box, ids, solids), self.counts_for, label, known), ids)
        for column in matches.row.tolist():
            if column >= 0:
                self._spare[column] = False
        return matches.without(self._by_chance(box, matches.quality, self._spare))

    @abstractmethod
    def overlaps(self, box: np.ndarray, ids: np.ndarray, solids: np.ndarray | None = None) -> np.ndarray:
        """(N, M) from 0 to 1, of the outlines of N tracks with the detections. Their 3D boxes give their slack."""

    @abstractmethod
    def _covered(self, box: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """(N, 2) the share of each one's width that the detections which count for it cover, and any one of them."""

    @abstractmethod
    def _by_chance(self, box: np.ndarray, quality: np.ndarray, spare: np.ndarray) -> np.ndarray:
        """(N,) whether the `spare` detections, which are on no track, would give half as much to a place on nothing."""


@kernel
def _allowed(overlap: Matrix, counts_for: FlagTable, label: Integers, known: Flags) -> np.ndarray:
    """The (N, M) overlaps with the detections that each may have; 0 with the others."""
    allowed = np.zeros(overlap.shape)
    for row in range(len(overlap)):
        for column in range(overlap.shape[1]):
            if label[row] >= 0 and counts_for[label[row], column] and (known[row] or overlap[row, column] >= FITS):
                allowed[row, column] = overlap[row, column]
    return allowed


@kernel
def _noticed(overlap: Matrix, confidence: Floats, match: Integers, ids: Integers) -> tuple[np.ndarray, ...]:
    """Each detection's track or 0, and if it has none; the (N, M) quality with what is no other's, and its best."""
    owner, noticed, best = np.zeros(len(confidence), np.int64), np.zeros(overlap.shape), np.zeros(len(overlap))
    for row, column in enumerate(match):
        if column >= 0:
            owner[column] = ids[row]
    for row in range(len(overlap)):
        for column in range(len(confidence)):
            if owner[column] == 0 or owner[column] == ids[row]:
                noticed[row, column] = overlap[row, column] * confidence[column]
                best[row] = max(best[row], noticed[row, column])
    return owner, owner == 0, noticed, best
