"""Clouds joined into sweeps: of several LiDARs, or of one that sends a turn in parts."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from pcd_ros.compiled import Matrix, array_of, kernel
from pcd_ros.sensors.clocks import TOGETHER
from pcd_ros.sensors.types import Cloud
from pcd_ros.world.ego import EgoState
from pcd_ros.world.geometry import bearing_of

X, Y, Z, DELAY, DISTANCE, BEARING = range(6)  # the rows of a sweep's points; DELAY is s after the sweep's stamp
Points = Annotated[np.ndarray, array_of(np.float32, 2)]

LONGEST_SWEEP = 0.19  # s, after which one goes ahead with the clouds that it has
SECTORS = 16
COMPLETE = 0.75  # of the sectors that a LiDAR has filled lately
SAMPLED_POINTS = 1000  # of a cloud, for its sectors
OWN_BODY = 1.15  # m behind and beside base_frame in which returns are from the vehicle itself


@dataclass(frozen=True)
class MountedCloud:
    """One cloud, with its stamp on the world's clock."""

    topic: str
    stamp: float
    cloud: Cloud
    base_from_sensor: np.ndarray  # (4, 4)


class SweepJoiner:
    """A sweep is complete when each working LiDAR has again filled the bearings that it filled lately."""

    def __init__(self) -> None:
        self._parts: list[MountedCloud] = []
        self._stamp = -math.inf  # of the last sweep
        self._filled_at: dict[str, np.ndarray] = {}  # by topic, the stamp at which each sector last had points

    def add(self, part: MountedCloud, working: set[str]) -> list[MountedCloud]:
        """Take in a cloud, and return the sweep that it completes, if any."""
        points = part.cloud.points
        x, y, _ = points[:: len(points) // SAMPLED_POINTS | 1].T  # an odd step does not keep to one beam of 2^n
        count = np.bincount(
            ((np.arctan2(y, x) + math.pi) / math.tau * SECTORS).astype(int) % SECTORS, minlength=SECTORS
        )
        self._filled_at.setdefault(part.topic, np.full(SECTORS, -np.inf))[count > count.mean() / 4] = part.stamp

        if abs(part.stamp - self._stamp) < TOGETHER:  # its sweep has gone without it, and the next has a newer one
            return []
        self._parts = [each for each in self._parts if abs(part.stamp - each.stamp) < 2 * LONGEST_SWEEP] + [part]
        began = min(each.stamp for each in self._parts)
        lately = [self._filled_at[topic] for topic in working | {part.topic} if topic in self._filled_at]
        whole = all((at >= began).sum() >= COMPLETE * (at > began - LONGEST_SWEEP).sum() for at in lately)
        whole &= working <= {each.topic for each in self._parts}
        if not whole and part.stamp - began < LONGEST_SWEEP:
            return []
        sweep, self._parts, self._stamp = self._parts, [], part.stamp
        return sweep


def points_of(sweep: list[MountedCloud], ego: EgoState, front: float, max_range: float) -> np.ndarray:
    """(6, N) points in base_frame as it stood at `ego.stamp`. Those that are not to be used have distance 0."""
    placed = []
    for part in sweep:
        cloud = part.cloud
        xyz = np.ascontiguousarray(cloud.points.T, np.float32)
        time = np.zeros(len(cloud.points), np.float32) if cloud.time is None or cloud.is_corrected else cloud.time
        time = np.ascontiguousarray(time + np.float32(part.stamp - ego.stamp), np.float32)[None]
        placed.append(_place(xyz, time, part.base_from_sensor, ego.velocity, ego.turn_rate, front, max_range))
        if cloud.is_corrected and cloud.time is not None:  # what moves by itself is still where it was when scanned
            placed[-1][DELAY] += cloud.time
    return placed[0] if len(placed) == 1 else np.ascontiguousarray(np.hstack(placed))


@kernel
def _place(
    xyz: Points, time: Points, pose: Matrix, velocity: complex, turn_rate: float, front: float, max_range: float
) -> np.ndarray:
    single = np.float32
    points = np.empty((6, xyz.shape[1]), single)
    for axis in range(3):
        a, b, c, d = single(pose[axis, 0]), single(pose[axis, 1]), single(pose[axis, 2]), single(pose[axis, 3])
        for at in range(xyz.shape[1]):
            points[axis, at] = a * xyz[0, at] + b * xyz[1, at] + c * xyz[2, at] + d
    forward, leftward, turn = single(velocity.real), single(velocity.imag), single(turn_rate)
    xs, ys, delays, distances, bearings = points[X], points[Y], points[DELAY], points[DISTANCE], points[BEARING]
    for at in range(len(xs)):
        x, y, delay = xs[at], ys[at], time[0, at]
        outside = (x < single(-OWN_BODY)) | (x > single(front)) | (abs(y) > single(OWN_BODY))
        xs[at], ys[at] = x + (forward - turn * y) * delay, y + (leftward + turn * x) * delay
        distances[at] = outside
    for at in range(len(xs)):
        distance = math.sqrt(xs[at] * xs[at] + ys[at] * ys[at])
        distances[at] *= distance if distance < single(max_range) else single(0)
    for at in range(len(xs)):
        delays[at] = time[0, at]
    for at in range(len(xs)):
        bearings[at] = bearing_of(xs[at], ys[at])
    return points
