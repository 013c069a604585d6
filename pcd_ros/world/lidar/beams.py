"""How low the beams of one sensor passed over each place. Where one passed, nothing higher stands."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from pcd_ros.compiled import Places, kernel
from pcd_ros.world.geometry import bearing_of, length
from pcd_ros.world.lidar.cells import LOWEST, Obstacles
from pcd_ros.world.lidar.sweeps import DISTANCE, MountedCloud, Points, X, Y

RING, RINGS = 0.25, 160  # m; out to 40 m
BEARINGS = 180  # each as wide as the step of the coarsest LiDAR
MANY_POINTS, EVERY = 30_000, 7  # of more, every seventh serves; no LiDAR's number of beams is a multiple of that
ROOF = 2.0  # m; a merged cloud's frame is on the ground, so its beams are taken to start this high, as on a tall car


@dataclass(frozen=True)
class Beams:
    """Of one sensor in one sweep."""

    origin: complex  # in base_frame
    height: float  # of the sensor above the ground
    slopes: np.ndarray  # (RINGS, BEARINGS) of the lowest beam that went beyond each cell; inf for none

    @classmethod
    def of(cls, origin: complex, height: float, points: np.ndarray, heights: np.ndarray, span: range) -> Beams:
        """From the beams that end at a `span` of a sweep's points, which are `heights` above the ground."""
        step = EVERY if len(span) > MANY_POINTS else 1
        return cls(origin, height, _slopes(points, heights, span.start, span.stop, step, origin, height))

    def over(self, places: np.ndarray) -> np.ndarray:
        """The height of the lowest beam over each place in base_frame; inf where none passed."""
        return _over(places.ravel(), self.origin, self.height, self.slopes).reshape(places.shape)


def beams_of(sweep: list[MountedCloud], points: np.ndarray, obstacles: Obstacles) -> list[Beams]:
    """Those of each cloud of a sweep, given its `points_of`."""
    beams, start = [], 0
    for part in sweep:
        x, y, z = part.base_from_sensor[:3, 3].tolist()
        height = z - float(obstacles.ground.at(np.array([complex(x, y)]))[0])
        span = range(start, start := start + len(part.cloud.points))
        is_merged = height < LOWEST and part.base_from_sensor[:3, 3].tolist() == [0, 0, 0]
        beams.append(Beams.of(complex(x, y), ROOF if is_merged else height, points, obstacles.heights, span))
    return beams


@kernel
def _over(places: Places, origin: complex, height: float, slopes: Points) -> np.ndarray:
    heights = np.empty(len(places))
    for at, place in enumerate(places):
        sight = place - origin
        ring = int(length(sight) / RING) if length(sight) < RING * RINGS else RINGS - 1
        bearing = int((math.atan2(sight.imag, sight.real) / math.tau + 0.5) * BEARINGS) % BEARINGS
        heights[at] = height + slopes[ring, bearing] * max(length(sight), RING / 2)
    return heights


@kernel
def _slopes(
    points: Points, heights: Points, start: int, stop: int, step: int, origin: complex, height: float
) -> np.ndarray:
    slopes = np.full((RINGS, BEARINGS), np.inf, np.float32)
    for at in range(start, stop, step):
        sight = complex(points[X, at], points[Y, at]) - origin
        ring = min(int(length(sight) / RING), RINGS - 1) - 1
        if points[DISTANCE, at] > 0 and ring >= 0 and heights[0, at] > -LOWEST:  # lower is a drop, or a reflection
            bearing = int((bearing_of(sight.real, sight.imag) / math.tau + 0.5) * BEARINGS) % BEARINGS
            slopes[ring, bearing] = min(slopes[ring, bearing], (heights[0, at] - height) / length(sight))
    for ring in range(RINGS - 2, -1, -1):
        nearer, farther = slopes[ring], slopes[ring + 1]
        for bearing in range(len(nearer)):
            nearer[bearing] = min(nearer[bearing], farther[bearing])
    return slopes
