"""The scripted 3D detector: exact 3D boxes from the truth, less what its eyesight loses, and its ghosts."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pcd_ros.messages import build, header
from pcd_ros.sensors.types import Objects
from pcd_ros.simulation.backdrop import backdrop
from pcd_ros.simulation.eyesight import CONFIDENCE, Eyesight, Sightings, bearings_of
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.scene import Bodies, Scene
from pcd_ros.simulation.scripted import GHOST_SIZES, Script

SENSOR_HEIGHT = 1.8  # m above the ground, over the vehicle's origin
_ACROSS, _UP = (np.mgrid[:5, :5].reshape(2, -1) - 2) / 5  # the probes on an object, in shares of its width and height


class Scripted3dDetector:
    """It is given each scene that its sensor takes, in order. Its boxes are in the vehicle's frame, and have no ids."""

    def __init__(self, scenario: Scenario, eyesight: Eyesight) -> None:
        self._eyesight, self._vehicle = eyesight, scenario.vehicle
        self._script = Script(eyesight, np.random.default_rng([scenario.seed, *b"detector_3d"]))
        self._half_view = scenario.detector_3d.field_of_view / 2 if scenario.detector_3d else 0.0

    def in_view(self, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """As `TrueRange` asks it: no place in a picture, and which of (N, 3) points are within its bearings."""
        return np.zeros((len(centres), 2)), np.abs(bearings_of(centres)) <= self._half_view

    def detect(self, scene: Scene, stamp: float) -> Objects:
        """Its answer to this scene."""
        bodies = scene.bodies
        middle, in_view = self.in_view(bodies.centre)
        rows = np.flatnonzero(in_view & (bodies.distance < self._eyesight.by_day[bodies.track]))
        seen = Sightings(bodies.track[rows], bodies.distance[rows], bearings_of(bodies.centre[rows]), middle[rows])
        is_found, confidence = self._script.finds(seen, _in_sight(scene, rows), scene)
        found = bodies[rows[is_found]]
        poses = [*map(_pose, found.centre, _headings(found))]
        sizes, names = found.size.tolist(), bodies.roster.class_name[found.track].tolist()
        for ghost in self._script.ghosts(scene):
            (place,), (heading,) = scene.road.seen_from(scene.travelled, np.array([ghost.place]))
            size, (bend, bank) = GHOST_SIZES[ghost.class_name], scene.road.bowl
            centre = np.array([place.real, place.imag, bend * place.real**2 + bank * place.imag**2 + size[2] / 2])
            if self.in_view(centre[None])[1][0] and abs(place) > size[0]:
                poses, sizes, names = [*poses, _pose(centre, heading)], [*sizes, size], [*names, ghost.class_name]
        pose = np.reshape(poses, (-1, 4, 4))
        pose[:, 2, 3] -= self._vehicle.origin_height
        score = np.append(confidence[is_found], np.full(len(names) - len(found), CONFIDENCE))
        size_of, no_ids = np.reshape(sizes, (-1, 3)), np.full(len(names), "")
        return Objects(stamp, self._vehicle.frame, pose, size_of, np.array(names, str), no_ids, score)


def objects_message(objects: Objects) -> Any:
    """A Detection3DArray of level boxes."""
    head, no_pose, boxes = header(objects.stamp, objects.frame_id), build("geometry_msgs/msg/PoseWithCovariance"), []
    scores = np.ones(len(objects.size)) if objects.score is None else objects.score
    for pose, size, name, score in zip(objects.pose, objects.size, objects.class_name, scores.tolist(), strict=True):
        half_turn = math.atan2(pose[1, 0], pose[0, 0]) / 2
        centre = {"position": _xyz(pose[:3, 3]), "orientation": {"z": math.sin(half_turn), "w": math.cos(half_turn)}}
        result = {"hypothesis": {"class_id": str(name), "score": score}, "pose": no_pose}
        boxes.append({"header": head, "results": [result], "bbox": {"center": centre, "size": _xyz(size)}})
    return build("vision_msgs/msg/Detection3DArray", header=head, detections=boxes)


def _xyz(values: np.ndarray) -> dict[str, float]:
    return dict(zip("xyz", values.tolist(), strict=True))


def _headings(bodies: Bodies) -> np.ndarray:
    return np.arctan2(bodies.placed.rotation[:, 1, 0], bodies.placed.rotation[:, 0, 0])


def _pose(centre: np.ndarray, heading: float) -> np.ndarray:
    pose, cosine, sine = np.eye(4), math.cos(heading), math.sin(heading)
    pose[:2, :2], pose[:3, 3] = ((cosine, -sine), (sine, cosine)), centre
    return pose


def _in_sight(scene: Scene, rows: np.ndarray) -> np.ndarray:
    """Whether any ray from the sensor meets each of these bodies before anything else."""
    if not len(rows):
        return np.zeros(0, bool)
    bodies, origin = scene.bodies[rows], np.array([0, 0, SENSOR_HEIGHT], np.float32)
    place = bodies.centre[:, 0] + 1j * bodies.centre[:, 1]
    turn = _headings(bodies) - np.angle(place)
    width = bodies.size[:, 0] * np.abs(np.sin(turn)) + bodies.size[:, 1] * np.abs(np.cos(turn))
    aims = place[:, None] + 1j * np.exp(1j * np.angle(place))[:, None] * width[:, None] * _ACROSS
    rays = np.array([aims.real, aims.imag, bodies.centre[:, 2:] + bodies.size[:, 2:] * _UP - SENSOR_HEIGHT])
    rays = np.ascontiguousarray((rays / np.linalg.norm(rays, axis=0)).reshape(3, -1), np.float32)
    behind = backdrop(origin, rays, scene.road, scene.travelled).solid(scene.travelled)[0]
    first = scene.cast(origin, rays, behind, len(_ACROSS)).body
    return np.any(first.reshape(len(rows), -1) == rows[:, None], axis=1)
