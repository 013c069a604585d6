"""The user's 3D boxes as a table on the ground."""

from __future__ import annotations

import cmath
import math
from collections import deque
from typing import Annotated

import numpy as np

from pcd_ros.compiled import Matrix, array_of, kernel
from pcd_ros.sensors.types import Objects
from pcd_ros.world.geometry import Pose, places_of, store
from pcd_ros.world.tracking.tracks import OTHER_LABEL

WEAK, MIDDLING, SURE = range(3)  # ranks of a score
# Detectors scale their scores differently, but rank false and half-hidden boxes low. A box is weak under the first
# quantile of its source's scores and sure from the second on, or if it is confident, however many others score higher.
# But short of certain, none is sure that is far more doubtful than those at the third, where doubt is 1 less the
# score. On an empty road most boxes are false, and half of them would else be sure.
QUANTILES = (0.35, 0.55, 0.85)
CONFIDENT, CERTAIN = 0.8, 0.98
FAR_MORE_DOUBTFUL = 3.0  # times
KEPT = 5000  # scores, and ids
RELEARNT_AFTER = 0.05  # the share of the scores that is new

BOX = np.dtype(
    [
        ("place", np.complex128),  # on the ground
        ("heading", np.complex128),
        ("sides", np.float64, 2),
        ("height", np.float64),
        ("ground", np.float64),
        ("velocity", np.complex128),  # NaN where the source gives none
        ("label", np.int64),
        ("name", np.int64),
        ("rank", np.int64),
    ],
    align=True,
)
Boxes = Annotated[np.ndarray, array_of(BOX)]
Poses = Annotated[np.ndarray, array_of(np.float64, 3)]


class BoxReader:
    """Numbers the classes and ids of one source, and learns which of its scores are high."""

    def __init__(self, classes: list[str]) -> None:
        self._labels = {name: number for number, name in enumerate(classes)}
        self._names: dict[str, int] = {}  # the latest last
        self._named = 0
        self._scores: deque[float] = deque(maxlen=KEPT)
        self._new_scores, self._limits = 0, np.zeros(2)

    def boxes(self, objects: Objects, base_from_objects: np.ndarray, ego: Pose) -> np.ndarray:
        """One message's boxes."""
        labels = [self._labels.get(name, OTHER_LABEL) for name in objects.class_name.tolist()]
        names = [self._number(name) if name else 0 for name in objects.name.tolist()]
        pose, size = base_from_objects @ objects.pose, np.ascontiguousarray(objects.size, np.float64)
        boxes = _on_the_ground(pose, size, complex(ego.origin), complex(ego.heading))
        if (given := objects.velocity) is not None:
            boxes["velocity"] = places_of(given @ base_from_objects[:2, :3].T) * ego.heading
        boxes["label"], boxes["name"] = labels, names
        boxes["rank"] = SURE if objects.score is None else self._ranks(objects.score)
        return boxes

    def _number(self, name: str) -> int:
        self._named += name not in self._names
        self._names[name] = self._names.pop(name, self._named)
        if len(self._names) > KEPT:
            del self._names[next(iter(self._names))]
        return self._names[name]

    def _ranks(self, scores: np.ndarray) -> np.ndarray:
        self._scores.extend(scores.tolist())
        self._new_scores += len(scores)
        if self._new_scores > RELEARNT_AFTER * len(self._scores):
            low, middle, high = np.quantile(self._scores, QUANTILES).tolist()
            sure = max(min(middle, CONFIDENT), min(1 - FAR_MORE_DOUBTFUL * (1 - high), CERTAIN))
            self._new_scores, self._limits = 0, np.array([min(low, CONFIDENT), sure])
        return self._limits.searchsorted(scores, side="right")


@kernel
def _on_the_ground(poses: Poses, size: Matrix, origin: complex, heading: complex) -> np.ndarray:
    """BOX without velocities, from poses in base_frame, which has this origin and heading."""
    boxes = np.zeros(len(poses), BOX)
    for at, box in enumerate(boxes):
        pose = poses[at]
        box["place"] = origin + complex(pose[0, 3], pose[1, 3]) * heading
        box["heading"] = cmath.exp(1j * math.atan2(pose[1, 0], pose[0, 0])) * heading
        store(box["sides"], size[at])
        box["height"], box["ground"], box["velocity"] = size[at, 2], pose[2, 3] - size[at, 2] / 2, math.nan
    return boxes
