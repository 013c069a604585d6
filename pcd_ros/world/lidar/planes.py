"""A scanner with one plane. It shows where something stands, but neither the ground nor how high a thing is."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pcd_ros.world.ego import EgoState
from pcd_ros.world.lidar.beams import Beams
from pcd_ros.world.lidar.cells import Obstacles, upright_obstacles
from pcd_ros.world.lidar.free import View
from pcd_ros.world.lidar.ground import Ground
from pcd_ros.world.lidar.sheet import KERB
from pcd_ros.world.lidar.sweeps import DISTANCE, MountedCloud, X, Y, Z, points_of

LEVELS = np.array([0.4, 0.8, 1.2], np.float32)  # m at which each return is repeated: between a dog and an adult


def read_plane(
    scan: MountedCloud, ego: EgoState, ground: Ground, front: float, max_range: float
) -> tuple[Obstacles, View]:
    """What stands in a scan, and where its beams passed."""
    parts, cloud = [scan], scan.cloud
    if cloud.open_ends is not None and len(cloud.open_ends):
        parts.append(replace(scan, cloud=replace(cloud, points=cloud.open_ends, time=None)))
    points, origin = points_of(parts, ego, front, max_range), complex(*scan.base_from_sensor[:2, 3])
    floor = ground.at(np.append(origin, points[X] + 1j * points[Y]))
    height, heights = float(scan.base_from_sensor[2, 3] - floor[0]), (points[Z] - floor[1:]).astype(np.float32)
    count = len(cloud.points)
    # A beam that has come down from the scanner to the height of a kerb has met the road.
    stands = (points[DISTANCE, :count] > 0) & (heights[:count] > min(KERB, height - KERB))
    columns = np.repeat(points[:, :count][:, stands], len(LEVELS), axis=1)
    levels = np.tile(LEVELS, int(stands.sum()))
    columns[Z] = np.repeat(floor[1 : count + 1][stands], len(LEVELS)) + levels
    obstacles = upright_obstacles(np.ascontiguousarray(columns), levels[None], ground)
    beams = Beams.of(origin, height, points, heights[None], range(len(heights)))
    return obstacles, View(ego, [beams], obstacles.cells)
