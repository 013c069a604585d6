"""Boxes that fit their objects under the label of another class, as when class ids are read from the wrong list."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from pcd_ros import boxes
from pcd_ros.scoring.camera.frames import Frame
from pcd_ros.scoring.camera.hypotheses import Hypotheses
from pcd_ros.scoring.matching import FITS
from pcd_ros.scoring.outlook import CONFIDENT

FEWEST_OBJECTS = 2  # the range sensors may mistake one
OBJECTS_KEPT = 100


class Mislabels:
    """Follows one camera. It only explains: such boxes are misses all the same."""

    def __init__(self, classes: Sequence[str]) -> None:
        self._classes = classes
        self._objects: dict[int, tuple[str, str]] = {}  # by track, its class and that of the box on it

    @property
    def words(self) -> str:
        """What most boxes on the objects of some class count as; empty if that is their own class."""
        totals = Counter(own for own, _ in self._objects.values())
        for (own, given), count in Counter(self._objects.values()).most_common():
            if own != given and count >= FEWEST_OBJECTS and 2 * count > totals[own]:
                return (
                    f"its boxes fit objects of the class {own}, but their labels count as {given}; "
                    "see that `classes` lists this detector's own labels or ids"
                )
        return ""

    def add(self, frame: Frame, hypotheses: Hypotheses) -> None:
        """Take in a frame. An object that has once had a box of a class that it can be is never mislabelled."""
        ids, matches, found = hypotheses.tracks["id"], hypotheses.matches, frame.detections
        rows = hypotheses.anchors()
        is_found = np.isin(ids[rows], ids[matches.iou >= FITS])
        for row in rows[is_found].tolist():
            own = self._classes[hypotheses.label[row]]
            self._objects[int(ids[row])] = own, own

        rows = rows[~is_found]
        fits = (boxes.iou(hypotheses.box[rows], found.box) >= FITS) & (found.confidence >= CONFIDENT)
        fits &= ~frame.counts_for[hypotheses.label[rows]]
        fits[:, matches.row[matches.row >= 0]] = False
        for at, column in zip(*np.nonzero(fits), strict=True):
            own = self._classes[hypotheses.label[rows[at]]]
            self._objects.setdefault(int(ids[rows[at]]), (own, str(found.class_name[column])))
        while len(self._objects) > OBJECTS_KEPT:
            del self._objects[next(iter(self._objects))]
