"""The provisional misses: those of open tracks in our path, which count before the tracks have a verdict."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.scoring.camera.hypotheses import Hypotheses
from pcd_ros.scoring.verdicts import Followed

SPACING = 2.0  # m, or s, between the misses that are kept of one track; every report carries them all


class _Miss(NamedTuple):
    time: float
    distance: float
    identity: int
    class_name: str
    bearing: float
    height: float
    box: np.ndarray


class PendingMisses:
    """They will be evidence unless the range sensors rule their tracks out."""

    def __init__(self, classes: list[str], camera: str) -> None:
        self._classes, self._camera = classes, camera
        self._by_id: dict[int, list[_Miss]] = {}
        self._samples = NO_SAMPLES

    def update(self, stamp: float, hypotheses: Hypotheses, suspects: dict[int, Followed]) -> Samples:
        """All of them, after this frame."""
        before = sum(map(len, self._by_id.values()))
        self._by_id = {
            number: [miss for miss in self._by_id.get(number, ()) if miss.time > suspect.scored_until]
            for number, suspect in suspects.items()
        }
        changed = before != sum(map(len, self._by_id.values()))
        if suspects:
            is_missed = hypotheses.in_sight & hypotheses.is_likeliest & ~hypotheses.noticed.any(axis=1)
            for at in np.flatnonzero(is_missed).tolist():
                changed |= self._note(stamp, hypotheses, at)
        if changed:
            self._samples = self._as_samples([miss for misses in self._by_id.values() for miss in misses])
        return self._samples

    def _note(self, stamp: float, hypotheses: Hypotheses, at: int) -> bool:
        track, box = hypotheses.tracks[at], hypotheses.boxes[at]
        if (misses := self._by_id.get(int(track["id"]))) is None:
            return False
        if misses and max(stamp - misses[-1].time, abs(box["distance"] - misses[-1].distance)) < SPACING:
            return False
        name, in_image = self._classes[hypotheses.label[at]], hypotheses.box[at]
        misses.append(_Miss(stamp, box["distance"], track["identity"], name, box["bearing"], box["height"], in_image))
        return True

    def _as_samples(self, misses: list[_Miss]) -> Samples:
        if not misses:
            return NO_SAMPLES
        time, distance, track, class_name, bearing, height, box = zip(*misses, strict=True)
        where = {"box": box, "camera": self._camera, "bearing": bearing, "height": height}
        return Samples.of(distance, 0, 0, time=time, track=track, class_name=class_name, **where)
