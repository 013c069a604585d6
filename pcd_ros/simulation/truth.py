"""The labels of a scene: each road user's exact outline in the picture, and how much of it is hidden."""

from __future__ import annotations

import numpy as np

from pcd_ros.recordings.labels import Labels
from pcd_ros.simulation.backdrop import backdrop
from pcd_ros.simulation.optics import Optics
from pcd_ros.simulation.scene import Scene

_ACROSS, _DOWN = (np.mgrid[:12, :12].reshape(2, -1) + 0.5) / 12  # the probes in a box
_HIDDEN_SHARES = (0.1, 0.4)  # above these an object is partly and mostly occluded


def label(scene: Scene, optics: Optics, stamp: float) -> Labels:
    """A label for each road user of which at least a part is in sight."""
    bodies, roster = scene.bodies, scene.bodies.roster
    rows, whole = optics.outlines(bodies, roster.is_road_user[bodies.track])
    boxes = optics.cut(whole)
    visible = probes_in_sight(scene, optics, rows, boxes)
    rows, whole, boxes, visible = (column[visible > 0] for column in (rows, whole, boxes, visible))
    own = [
        (roster.figures.bank.alone(bodies.placed[row : row + 1], optics.position, _probes(optics, box[None])).body == 0)
        for row, box in zip(rows, boxes, strict=True)
    ]
    return Labels(
        time=np.full(len(rows), stamp),
        track=bodies.track[rows],
        class_name=roster.class_name[bodies.track[rows]],
        distance=bodies.distance[rows],
        box=boxes,
        occluded=np.searchsorted(_HIDDEN_SHARES, 1 - visible / [each.sum() for each in own]),
        truncated=(boxes != whole).any(axis=1).astype(np.int64),
    )


def probes_in_sight(scene: Scene, optics: Optics, rows: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """How many of the rays through the box of each of these bodies meet it before anything else."""
    if not len(rows):
        return np.zeros(0, np.int64)
    rays = _probes(optics, boxes)
    behind = backdrop(optics.position, rays, scene.road, scene.travelled).solid(scene.travelled)[0]
    first = scene.cast(optics.position, rays, behind, len(_ACROSS)).body
    return (first.reshape(len(rows), -1) == rows[:, None]).sum(axis=1)


def _probes(optics: Optics, boxes: np.ndarray) -> np.ndarray:
    x1, y1, x2, y2 = boxes.T[:, :, None]
    return optics.rays_at(x1 + _ACROSS * (x2 - x1), y1 + _DOWN * (y2 - y1)).reshape(3, -1)
