"""The user's 3D boxes into the tracks. A LiDAR detector's boxes flicker, and some are on nothing."""

from __future__ import annotations

import math
from collections import deque
from typing import Annotated

import numpy as np

from pcd_ros.compiled import Record, array_of, inner, kernel
from pcd_ros.sensors.types import Objects
from pcd_ros.world.geometry import Pose, along, best_pairs, length, places_of
from pcd_ros.world.tracking.tracks import (
    GATE,
    NEW_SPEED,
    OpenTracks,
    correct,
    correct_place,
    gather_size,
    start,
    variances,
)

NOISE = (0.25, 0.005)  # m, of a box's place; and more for each metre
SPEED_NOISE = 1.0  # m/s, of a velocity that the source gives
OTHER_CLASS = 4.0  # squared deviations
SCORES_KEPT = 5000
# Detectors scale their scores differently, but rank false and half-hidden boxes low. A box is weak under the first
# quantile of its source's scores and sure from the second on; or by these scores, where nearly all are high.
QUANTILES = (0.35, 0.55)
HIGH_SCORES = (0.95, 0.98)
NAMES_KEPT = 10_000

BOX = np.dtype(
    [
        ("place", np.complex128),  # on the ground
        ("heading", np.complex128),
        ("sides", np.complex128),
        ("height", np.float64),
        ("ground", np.float64),
        ("velocity", np.complex128),  # NaN where the source gives none
        ("label", np.int64),
        ("name", np.int64),
        ("rank", np.int64),  # of its score: 0 weak, 1 middling, 2 sure
    ],
    align=True,
)
Boxes = Annotated[np.ndarray, array_of(BOX)]


class BoxReader:
    """Numbers the classes and ids of one source, and learns which of its scores are high."""

    def __init__(self, classes: list[str]) -> None:
        self._labels = {name: number for number, name in enumerate(classes, 1)}
        self._names: dict[str, int] = {}  # the latest last
        self._named = 0
        self._scores: deque[float] = deque(maxlen=SCORES_KEPT)
        self._new_scores, self._limits = 0, np.zeros(2)

    def boxes(self, objects: Objects, base_from_objects: np.ndarray, ego: Pose) -> np.ndarray:
        """One message's boxes."""
        boxes, pose = np.zeros(len(objects.size), BOX), base_from_objects @ objects.pose
        boxes["place"] = ego.outward(places_of(pose[:, :2, 3]))
        boxes["heading"] = np.exp(1j * np.arctan2(pose[:, 1, 0], pose[:, 0, 0])) * ego.heading
        boxes["sides"], boxes["height"] = places_of(objects.size[:, :2]), objects.size[:, 2]
        boxes["ground"] = pose[:, 2, 3] - objects.size[:, 2] / 2
        given = objects.velocity
        boxes["velocity"] = np.nan if given is None else places_of(given @ base_from_objects[:2, :3].T) * ego.heading
        boxes["label"] = [self._labels.get(name, 0) for name in objects.class_name.tolist()]
        boxes["name"] = [self._number(name) if name else 0 for name in objects.name.tolist()]
        score = np.ones(len(boxes)) if objects.score is None else self._learnt(objects.score)
        boxes["rank"] = self._limits.searchsorted(score, side="right")
        return boxes

    def _number(self, name: str) -> int:
        self._named += name not in self._names
        self._names[name] = self._names.pop(name, self._named)
        if len(self._names) > NAMES_KEPT:
            del self._names[next(iter(self._names))]
        return self._names[name]

    def _learnt(self, scores: np.ndarray) -> np.ndarray:
        self._scores.extend(scores.tolist())
        self._new_scores += len(scores)
        if 20 * self._new_scores > len(self._scores):
            self._new_scores, self._limits = 0, np.minimum(np.quantile(self._scores, QUANTILES), HIGH_SCORES)
        return scores


@kernel
def add_boxes(tracks: OpenTracks, used: int, boxes: Boxes, us: complex, stamp: float) -> int:
    """Update the tracks, and return the number of rows then in use."""
    most = 16 * len(boxes)
    gain, rows, columns, count = np.empty(most), np.empty(most, np.int64), np.empty(most, np.int64), 0
    for number, box in enumerate(boxes):
        for row in range(used):
            if count < most:
                gain[count], rows[count], columns[count] = _gain(tracks[row], box, us), number, row
                count += gain[count] > -math.inf
    row_of = best_pairs(gain[:count], rows, columns, len(boxes), used)
    for number, box in enumerate(boxes):
        row = row_of[number]
        if row < 0:
            speed = NEW_SPEED * min(length(box["sides"]) / 4, 1.0)  # people do not drive
            start(tracks[used], box["place"], box["heading"], speed, stamp)
            row, used = used, used + 1
        _measure(tracks[row], box, us, stamp)
    return used


@inner
def _noise(box: Record, us: complex) -> float:
    return NOISE[0] + NOISE[1] * length(box["place"] - us)


@inner
def _gain(track: Record, box: Record, us: complex) -> float:
    if box["name"] or track["name"]:
        return GATE if box["name"] == track["name"] else -math.inf
    offset = along(box["place"] - track["place"], track["heading"])
    variance = variances(track, 0, track["heading"]) + _noise(box, us) ** 2 * (1 + 1j) + track["sides"] / 16
    miss = (
        offset.real**2 / variance.real + offset.imag**2 / variance.imag + OTHER_CLASS * (box["label"] != track["label"])
    )
    miss += (4 * math.log(length(box["sides"]) / length(track["sides"]))) ** 2
    return box["rank"] - miss - math.log(variance.real * variance.imag) if miss < GATE + OTHER_CLASS else -math.inf


@inner
def _measure(track: Record, box: Record, us: complex, stamp: float) -> None:
    correct_place(track, box["place"], box["heading"], _noise(box, us) * (1 + 1j), 0.0)
    if not math.isnan(box["velocity"].real):
        correct(track, 0j, 1 + 0j, box["velocity"].real, SPEED_NOISE)
        correct(track, 0j, 1j, box["velocity"].imag, SPEED_NOISE)
    if box["rank"] or not track["support"]:
        gather_size(track, box["sides"], box["height"], 0.5)
        track["label"] = box["label"]
    track["heading"], track["outline"], track["outline_offset"] = (
        box["heading"],
        box["sides"],
        box["place"] - track["place"],
    )
    track["ground"], track["name"], track["boxed"], track["lengthwise"] = box["ground"], box["name"], True, True
    track["seen"], track["measured"] = stamp, stamp if box["rank"] else track["measured"]
    track["rank"], track["farthest"] = (
        box["rank"],
        max(track["farthest"], length(box["place"] - us) * (box["rank"] > 0)),
    )
    track["wholeness"], track["stands_free"] = 1.0, True
