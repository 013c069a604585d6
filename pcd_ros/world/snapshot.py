"""What the world gives to scoring."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pcd_ros.world.ego import EgoState
from pcd_ros.world.lidar.ground import Ground
from pcd_ros.world.moment import Moment
from pcd_ros.world.tracking.tracks import State


@dataclass(frozen=True)
class Snapshot:
    """Everything around the vehicle at one time. Its arrays are never written to."""

    ego: EgoState
    moment: Moment
    tracks: np.ndarray  # TRACK, in order of id
    fits: np.ndarray  # (tracks, choices) from 0 to 1, for the choices of Kinds
    cells: np.ndarray  # CELL: what the LiDAR has on the ground
    ground: Ground
    swept: np.ndarray  # (REACH_SECTORS,) m to the sweep's farthest returns from bearing -pi on; 0 without a sweep

    @property
    def stamp(self) -> float:
        """On the clock that all inputs are put on."""
        return self.ego.stamp

    @cached_property
    def in_the_way(self) -> list[int]:
        """The rows of the tracks that are."""
        return self.tracks["in_the_way"].nonzero()[0].tolist()

    @cached_property
    def holds_anything(self) -> bool:
        """Whether any track is more than clutter."""
        return bool((self.tracks["state"] >= State.OBSTACLE.value).any())
