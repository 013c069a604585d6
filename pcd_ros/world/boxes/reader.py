"""The user's 3D boxes as a table on the ground."""

from __future__ import annotations

from collections import deque
from typing import Annotated

import numpy as np

from pcd_ros.compiled import array_of
from pcd_ros.sensors.types import Objects
from pcd_ros.world.geometry import Pose, places_of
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
        boxes, pose = np.zeros(len(objects.size), BOX), base_from_objects @ objects.pose
        boxes["place"] = ego.outward(places_of(pose[:, :2, 3]))
        boxes["heading"] = np.exp(1j * np.arctan2(pose[:, 1, 0], pose[:, 0, 0])) * ego.heading
        boxes["sides"], boxes["height"] = objects.size[:, :2], objects.size[:, 2]
        boxes["ground"] = pose[:, 2, 3] - objects.size[:, 2] / 2
        given = objects.velocity
        boxes["velocity"] = np.nan if given is None else places_of(given @ base_from_objects[:2, :3].T) * ego.heading
        boxes["label"] = [self._labels.get(name, OTHER_LABEL) for name in objects.class_name.tolist()]
        boxes["name"] = [self._number(name) if name else 0 for name in objects.name.tolist()]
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
