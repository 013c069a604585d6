"""Where on the road a detector's boxes are, by the calibration and the map alone."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pcd_ros.sensors.types import Detections, Objects
from pcd_ros.simulation.backdrop import RoadMap
from pcd_ros.simulation.optics import Optics

LENGTHS = {"vehicle": 4.5, "cyclist": 1.8}  # m along the road; any other class has none to speak of
BORDER = 2.0  # pixels from the picture's edge, within which a box counts as cut
FARTHEST = 150.0  # m


class Sighting(NamedTuple):
    """One box on the road. All in metres, along the road and to the left of the lane's middle."""

    class_name: str
    distance: float  # from the sensor
    along: float  # of its near end
    left: float
    right: float
    cut_below: bool  # its foot is under the picture, so it may be nearer
    cut_aside: bool


def sightings(found: Detections, rows: np.ndarray, lens: Optics, road: RoadMap, travelled: float) -> list[Sighting]:
    """Those of the `rows` of a frame that stand on the ground. The frame was taken `travelled` m along `road`."""
    if not len(rows):
        return []
    x1, _, x2, foot = found.box[rows].T
    rays = lens.rays_at(np.array([x1, x2]), np.array([foot, foot]))  # (3, 2, N)
    near = _to_ground(lens.position, rays, road)
    # A box also takes in the side of what stands along the road. Its inner edge is then that of the far end.
    far = near + [LENGTHS.get(name, 0.0) for name in found.class_name[rows]]
    x, y = lens.position[:2, None, None, None] + rays[:2, None] * np.stack([near, far])
    along, across = road.coordinates(x, y)  # each (near or far, left or right edge, N)
    columns = (
        found.class_name[rows],
        near.min(axis=0),
        travelled + along[0].mean(axis=0),
        across[:, 0].min(axis=0),
        across[:, 1].max(axis=0),
        foot > lens.height - BORDER,
        (x1 < BORDER) | (x2 > lens.width - BORDER),
    )
    seen = map(Sighting, *(column.tolist() for column in columns))
    return [each for each in seen if each.distance < FARTHEST]


def sightings_3d(found: Objects, rows: np.ndarray, road: RoadMap, travelled: float) -> list[Sighting]:
    """Likewise for 3D boxes in the vehicle's frame, by their four corners."""
    if not len(rows):
        return []
    pose, size = found.pose[rows], found.size[rows]
    centre, heading = pose[:, 0, 3] + 1j * pose[:, 1, 3], pose[:, 0, 0] + 1j * pose[:, 1, 0]
    corners = centre + heading * (np.outer([1, 1, -1, -1], size[:, 0]) + 1j * np.outer([1, -1, 1, -1], size[:, 1])) / 2
    along, across = road.coordinates(corners.real, corners.imag)
    columns = found.class_name[rows], np.abs(corners).min(0), travelled + along.min(0), across.max(0), across.min(0)
    return [Sighting._make((*each, False, False)) for each in zip(*(each.tolist() for each in columns), strict=True)]


def _to_ground(origin: np.ndarray, rays: np.ndarray, road: RoadMap) -> np.ndarray:
    """In lengths of the (3, ...) rays; FARTHEST for one that does not meet the ground before."""
    (x, y, height), (lengthwise, crosswise) = origin.tolist(), road.bowl
    square = lengthwise * rays[0] ** 2 + crosswise * rays[1] ** 2
    linear = 2 * (lengthwise * x * rays[0] + crosswise * y * rays[1]) - rays[2]
    above = height - lengthwise * x**2 - crosswise * y**2
    discriminant = linear**2 + 4 * square * above
    descent = np.where(discriminant >= 0, linear + np.sqrt(np.abs(discriminant)), 0) / 2
    return above / np.maximum(descent, above / FARTHEST)
