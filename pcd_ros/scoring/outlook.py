"""What the reference had in one detector's view at one frame. It is kept until it is known what the objects are."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Generic, Protocol, TypeVar

import numpy as np

from pcd_ros.scoring.camera.occlusion import occluders_of
from pcd_ros.scoring.camera.projection import complete
from pcd_ros.scoring.camera.sightings import sightings_of
from pcd_ros.scoring.camera.view import Placement
from pcd_ros.scoring.matching import Matches
from pcd_ros.world.geometry import Pose
from pcd_ros.world.kinds import Kinds
from pcd_ros.world.world import Snapshot


class Viewpoint(Protocol):
    """Where a detector's sensor is on the vehicle, and what it sees."""

    @property
    def placement(self) -> Placement:
        """Its view frame, which is level and has x along the middle of its view."""

    @property
    def camera_from_view(self) -> np.ndarray:
        """(3, 3) into the frame of the corners that `boxes_of` takes."""

    def boxes_of(self, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The (N, 4) image boxes around (N, 8, 3) corners, 0 without an image; and which the view's edge cuts."""


View = TypeVar("View", bound=Viewpoint, covariant=True)


class Outlook(ABC, Generic[View]):
    """The sightings of one frame, and what hides them. Each kind of detector adds its detections."""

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
        """Each track's sighting, by its id."""
        return dict(zip(self.sightings["id"].tolist(), range(len(self.sightings)), strict=True))

    @cached_property
    def lost(self) -> set[int]:
        """The ids of the sightings whose place is not to be relied on."""
        return set(self.sightings["id"][self.sightings["lost"]].tolist())

    @property
    def held(self) -> int:
        """How many things the reference has in view."""
        return len(self.sightings) - len(self.lost)

    @cached_property
    def pose(self) -> Pose:
        """The view frame on the ground, when the frame was taken."""
        return self.pose_at(self.taken_at)

    def pose_at(self, stamp: float) -> Pose:
        """The view frame on the ground."""
        base, placement = self.ego.at(stamp).pose, self.view.placement
        return Pose(base.origin + placement.origin * base.heading, base.heading * placement.facing)

    def complete(self, sightings: np.ndarray, rows: np.ndarray, kind: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The 3D boxes of some sightings as these kinds, and their corners for `boxes_of`."""
        view = self.view
        return complete(sightings, rows, kind, self._kinds, self.occluders, view.placement, view.camera_from_view)

    def is_new(self, identity: int, centre: complex, within: float) -> bool:
        """Whether this is the first time that an object is scored here, by whichever of its tracks."""
        if any(other == identity or abs(place - centre) < within for other, place in self._scored):
            return False
        self._scored.append((identity, centre))
        return True

    @abstractmethod
    def settle(self, solids: np.ndarray, box: np.ndarray, ids: np.ndarray, label: np.ndarray) -> Matches:
        """The detections that N road users take for good, given their 3D boxes and their image boxes."""
