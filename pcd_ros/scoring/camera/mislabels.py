"""Boxes that fit their objects under the label of another class, as when class ids are read from the wrong list."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np

from pcd_ros.scoring.camera.frames import Frame
from pcd_ros.scoring.camera.hypotheses import Hypotheses
from pcd_ros.scoring.camera.overlaps import overlaps
from pcd_ros.scoring.matching import FITS
from pcd_ros.scoring.outlook import CONFIDENT

FEWEST_OBJECTS = 2  # the range sensors may mistake one
OBJECTS_KEPT = 100


class Mislabels:
    """Follows one camera. Such boxes are misses, and this says why."""

    def __init__(self, classes: Sequence[str]) -> None:
        self._classes = classes
        self._objects: dict[int, tuple[str, str]] = {}  # by track, its class and that of the box on it
        self.words = ""  # what most boxes on the objects of some class count as; empty if that is their own class

    def add(self, frame: Frame, hypotheses: Hypotheses) -> None:
        """Take in a frame. An object that has once had a box of a class that it can be is never mislabelled."""
        ids, labels, before = hypotheses.ids, hypotheses.label.tolist(), self._objects.copy()
        fitted = set(compress(ids, (hypotheses.matches.iou >= FITS).tolist()))
        unfitted = []
        for row in hypotheses.anchors.tolist():
            if ids[row] in fitted:
                self._objects[ids[row]] = (self._classes[labels[row]],) * 2
            else:
                unfitted.append(row)
        if unfitted:
            taken, confidence = hypotheses.matches.row.tolist(), frame.confidence
            fits = overlaps(hypotheses.box[unfitted], np.zeros(len(unfitted)), frame.found) >= FITS
            for at, column in zip(*fits.nonzero(), strict=True):
                number, label = ids[unfitted[at]], labels[unfitted[at]]
                if confidence[column] >= CONFIDENT and not frame.counts_for[label, column] and column not in taken:
                    self._objects.setdefault(number, (self._classes[label], str(frame.detections.class_name[column])))
        while len(self._objects) > OBJECTS_KEPT:
            del self._objects[next(iter(self._objects))]
        if self._objects != before:
            self.words = self._commonest_mistake()

    def _commonest_mistake(self) -> str:
        totals = Counter(own for own, _ in self._objects.values())
        for (own, given), count in Counter(self._objects.values()).most_common():
            if own != given and count >= FEWEST_OBJECTS and 2 * count > totals[own]:
                return (
                    f"its boxes fit objects of the class {own}, but their labels count as {given}; "
                    "see that `classes` lists this detector's own labels or ids"
                )
        return ""
