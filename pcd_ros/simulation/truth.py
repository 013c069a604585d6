"""The labels of a scene: each road user's exact outline in the picture, and how much of it is hidden."""

from __future__ import annotations

import numpy as np

from pcd_ros.recordings.labels import Labels
from pcd_ros.simulation import scenery
from pcd_ros.simulation.pinhole import Pinhole
from pcd_ros.simulation.scene import Scene

_PROBES = (np.arange(12) + 0.5) / 12  # across and down a box
_HIDDEN_SHARES = (0.1, 0.4)  # above these an object is partly and mostly occluded


def label(scene: Scene, lens: Pinhole, road: scenery.Road, stamp: float) -> Labels:
    """A label for each road user of which at least a part is in sight."""
    outlines = {index: lens.box(body) for index, body in enumerate(scene.bodies) if body.actor.class_name}
    in_view = [index for index, box in outlines.items() if box is not None]
    bodies = [scene.bodies[index] for index in in_view]
    whole = np.reshape([outlines[index] for index in in_view], (-1, 4))
    boxes = lens.cut(whole)
    hidden = _hidden_shares(scene, lens, road, in_view, boxes) if in_view else np.zeros(0)
    labels = Labels(
        time=np.full(len(bodies), stamp),
        track=np.array([body.track for body in bodies], np.int64),
        class_name=np.array([body.actor.class_name for body in bodies], str),
        distance=np.array([body.distance for body in bodies]),
        box=boxes,
        occluded=np.searchsorted(_HIDDEN_SHARES, hidden),
        truncated=(boxes != whole).any(axis=1).astype(np.int64),
    )
    return labels[hidden < 1]


def _hidden_shares(
    scene: Scene, lens: Pinhole, road: scenery.Road, indices: list[int], boxes: np.ndarray
) -> np.ndarray:
    """Of the rays through each box that would meet its body, the share that meets something else first."""
    grids = [lens.rays(x1 + _PROBES * (x2 - x1), y1 + _PROBES * (y2 - y1)).reshape(3, -1) for x1, y1, x2, y2 in boxes]
    probes = [grid / np.linalg.norm(grid, axis=0) for grid in grids]
    rays = np.hstack(probes)
    first = scene.cast(lens.position, rays, scenery.backdrop(lens.position, rays, road)).body.reshape(len(boxes), -1)
    visible = (first == np.array(indices)[:, None]).sum(axis=1)
    own = [len(scene.bodies[index].cast(lens.position, grid).ray) for index, grid in zip(indices, probes, strict=True)]
    return 1 - visible / np.maximum(own, 1)
