"""Whether a LiDAR could show a road user at all. One that could has the ground below it, and more than one plane."""

from __future__ import annotations

import math
import statistics
from collections import deque

import numpy as np

from pcd_ros.compiled import kernel
from pcd_ros.world.ego import EgoState
from pcd_ros.world.lidar.cells import HEADROOM, HIGHEST
from pcd_ros.world.lidar.ground import PLANE_RANGE, RING_EDGES, SECTORS, find_ground, ring_of
from pcd_ros.world.lidar.sheet import KERB
from pcd_ros.world.lidar.sweeps import BEARING, DISTANCE, MountedCloud, Points, Z, points_of

SAMPLED_POINTS = 10_000
FARTHEST = 100.0  # m; what lies beyond says little of the ground
LOOKS = 10  # of which most decide: a wrong mount stays wrong, while a truck that fills the view moves on
LOOKS_APART = 1.0  # s, once there are that many
ON_THE_GROUND = 0.3  # of the near cells' lowest points at least
STEEPEST = math.tan(math.radians(20))  # of the ground against base_frame; a garage's ramp begins with half of that
COLUMNS = 360  # of bearing
DEEP = 1.3  # the ratio of the farthest return in a column to the nearest, where several beams meet the road
DEEP_COLUMNS = 0.8  # of them; a road gives all, and a slice through a street up to 0.6
FEWEST_TALL = 3  # cells


class Sight:
    """Of one LiDAR."""

    def __init__(self, front: float) -> None:
        self._front, self._looked_at = front, -math.inf
        self._looks: deque[str] = deque(maxlen=LOOKS)

    @property
    def sees(self) -> bool:
        """Whether it has lately shown that it does."""
        return 2 * self._looks.count("") > len(self._looks)

    @property
    def problem(self) -> str:
        """Why it is of no use, once a few clouds have shown that."""
        return "" if self.sees or 2 * len(self._looks) < LOOKS else statistics.mode(filter(None, self._looks))

    def add(self, part: MountedCloud) -> None:
        """Take in a cloud."""
        if len(self._looks) < LOOKS or not self.sees or part.stamp - self._looked_at >= LOOKS_APART:
            self._looks.append(why_blind(part, self._front))
            self._looked_at = part.stamp


def why_blind(part: MountedCloud, front: float) -> str:
    """Why no road user could be found in a cloud; empty if one could."""
    points = points_of([part], EgoState(part.stamp), front, FARTHEST)
    used = np.flatnonzero(points[DISTANCE] > 0)
    if not len(used):
        return "it has no points around the vehicle; check its unit, its mount in tf and envelope.bumper_offset"
    # At random, since any fixed step would keep to a few beams of some LiDAR.
    some = np.random.default_rng(0).choice(used, min(len(used), SAMPLED_POINTS), replace=False, shuffle=False)
    points = points.take(some, axis=1)
    ground, heights, _ = find_ground(points)
    cell, low, high = _by_cell(points, heights)
    if (high - low > HEADROOM).sum() < FEWEST_TALL and not _has_depth(points):
        return "its points lie in one plane, in which no road user can be told; publish a 2D scanner as LaserScan"
    x, y, z = part.base_from_sensor[:3, 3].tolist()
    mounted_at = z - ground.at(np.array([complex(x, y)]))[0]
    if mounted_at < -2 * KERB:
        return "the ground that it sees is above it; if it hangs upside down, give its true rotation in tf"
    near = points[DISTANCE] <= max(PLANE_RANGE, np.sort(points[DISTANCE])[(len(some) - 1) // 4])
    rise = np.abs(points[Z] - heights[0] - (z - mounted_at)) / points[DISTANCE]
    most_are_low = 2 * np.count_nonzero(near & (rise < STEEPEST)) > np.count_nonzero(near)
    is_level = math.hypot(*ground.plane[1:]) < STEEPEST and most_are_low and mounted_at < HIGHEST
    if not is_level or np.mean(np.abs(low[np.bincount(cell[near]).nonzero()]) < HEADROOM) < ON_THE_GROUND:
        return "its points show no level ground under the vehicle; check its rotation in tf"
    return ""


@kernel
def _by_cell(points: Points, heights: Points) -> tuple[np.ndarray, ...]:
    """Each point's cell of the ground, and each cell's lowest and highest point."""
    cell, low = np.empty(points.shape[1], np.int64), np.full(len(RING_EDGES) * SECTORS, np.inf, np.float32)
    high = np.full(len(low), -np.inf, np.float32)
    for at in range(len(cell)):
        ring = ring_of(points[DISTANCE, at])
        ring += points[DISTANCE, at] >= RING_EDGES[ring + 1]  # which goes by quarter metres
        own = cell[at] = ring * SECTORS + int((points[BEARING, at] / math.tau + 0.5) * SECTORS) % SECTORS
        low[own], high[own] = min(low[own], heights[0, at]), max(high[own], heights[0, at])
    return cell, low, high


def _has_depth(points: np.ndarray) -> bool:
    """Whether nearly all bearings have returns at several distances, as an empty road gives."""
    column = ((points[BEARING] / math.tau + 0.5) * COLUMNS).astype(int) % COLUMNS
    nearest, farthest = np.full(COLUMNS, np.inf, np.float32), np.zeros(COLUMNS, np.float32)
    np.minimum.at(nearest, column, points[DISTANCE])
    np.maximum.at(farthest, column, points[DISTANCE])
    return bool(np.mean((farthest / nearest)[farthest > 0] > DEEP) > DEEP_COLUMNS)
