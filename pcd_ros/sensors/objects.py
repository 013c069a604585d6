"""A user's own detections, 3D boxes and references, in our classes and units."""

from functools import lru_cache
from itertools import compress
from typing import Any

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.sensors.box_messages import BoxList
from pcd_ros.sensors.headers import stamp_and_frame
from pcd_ros.sensors.notes import Notes
from pcd_ros.sensors.poses import pose_matrices
from pcd_ros.sensors.types import Detections, ImageReferences, Objects
from pcd_ros.settings import Settings

_NAMED = 5  # labels that a message to the user quotes
_NORMALISED = 1.5  # boxes from 0 to 1 may overhang the image; a box in pixels is never this small and in the corner
_LONGEST = 60.0  # m, a road train; boxes that are all longer are in another unit
_ROUNDING = 1e-3  # by which a score from half-precision arithmetic can exceed 1
_ABSURD = 1e9  # no box has so large a number, and arithmetic on one could overflow
_IN_PIXELS = "if they refer to a cropped or padded image, publish them in the pixels of the camera's image."


class BoxReader:
    """Reads one topic of boxes. It mends the conventions that can be told from the numbers, and notes the rest."""

    def __init__(self, settings: Settings, notes: Notes) -> None:
        self._class_of = lru_cache(maxsize=1024)(settings.class_of)
        self._has_numbers = any(label.isdigit() for labels in settings.classes.values() for label in labels)
        self._notes = notes
        self._understood = False  # whether a label has been of one of our classes
        self._unknown: list[str] = []  # until then, the latest labels
        self._scored = False  # whether a score has been above 0
        self._sized = False  # whether a box has had a size

    def detections(self, boxes: BoxList, image_size: tuple[int, int] | None) -> Detections:
        """The image boxes that are of one of our classes."""
        classes = self._classes(boxes.labels)
        usable = self._usable(boxes.rows, classes, sides=2) & (classes != "")
        rows = boxes.rows[usable]
        score, centre, angle, size = rows[:, 0], rows[:, 1:3], rows[:, 3:4], np.abs(rows[:, 4:])
        if len(rows):
            self._check_scores(float(score.min()), float(score.max()))
            if size.max() <= _NORMALISED and np.abs(centre).max() <= _NORMALISED:
                if not image_size:
                    raise InputError("the boxes run from 0 to 1, and the image's size is not known yet")
                self._notes.warn("scale", "the boxes run from 0 to 1, and are scaled to the image", _IN_PIXELS)
                centre, size = centre * image_size, size * image_size
            if angle.any():
                size = size * np.abs(np.cos(angle)) + size[:, ::-1] * np.abs(np.sin(angle))
        box = np.concatenate([centre - size / 2, centre + size / 2], axis=1)
        return Detections(
            boxes.stamp, boxes.frame_id, box, np.minimum(score, 1.0), classes[usable], others=len(usable) - len(box)
        )

    def objects(self, boxes: BoxList) -> Objects:
        """The 3D boxes. Those of other classes stay, because they hide what is behind them."""
        classes = self._classes(boxes.labels, boxes.may_lack_classes)
        usable = self._usable(boxes.rows, classes, sides=3)
        rows = boxes.rows[usable]
        score, pose, size = rows[:, 0], pose_matrices(rows[:, 1:8]), np.abs(rows[:, 8:])
        if len(rows):
            self._notes.fault_if(
                size.max(axis=1).min() > _LONGEST and bool((classes[usable] != "").any()),
                "unit",
                "the boxes are far too large to be in metres",
                "publish positions and sizes in metres.",
            )
        stated = len(rows) and score.min() >= 0 and 0 < score.max() <= 1 + _ROUNDING  # some give logits, or nothing
        velocity = None if boxes.velocity is None else np.einsum("nij,nj->ni", pose[:, :3, :3], boxes.velocity[usable])
        names = np.array(list(compress(boxes.names or (), usable.tolist())), str)
        confidence = np.minimum(score, 1.0) if stated else None
        has_classes = self._understood or not boxes.may_lack_classes
        return Objects(
            boxes.stamp, boxes.frame_id, pose, size, classes[usable], names, confidence, velocity, has_classes
        )

    def detections_3d(self, boxes: BoxList) -> Objects:
        """The 3D boxes of a detector under test. It may state no scores, but those that it states are confidences."""
        score = boxes.rows[np.isfinite(boxes.rows[:, 0]), 0]
        if score.any():
            self._check_scores(float(score.min()), float(score.max()))
        return self.objects(boxes)

    def references(self, message: Any) -> ImageReferences:
        """The references in a ReferenceArray that are of one of our classes and have a box and a distance."""
        references = message.references
        box = np.array([reference.box for reference in references], float).reshape(-1, 4)
        distance = np.array([reference.distance for reference in references], float)
        classes = self._classes([reference.class_name for reference in references])
        track = np.array([reference.track for reference in references], np.int64)
        usable = np.isfinite(box).all(axis=1) & (box[:, 2:] > box[:, :2]).all(axis=1)
        usable &= np.isfinite(distance) & (distance >= 0) & (classes != "")
        return ImageReferences(*stamp_and_frame(message), box[usable], distance[usable], classes[usable], track[usable])

    def _classes(self, labels: list[str], may_lack_classes: bool = False) -> np.ndarray:
        """With labels of no class nothing is scored, and a profile would stand unchecked.

        A name that we do not know may be a traffic light's on an empty road. Numbers in place of names cannot be.
        """
        classes = [self._class_of(label) for label in labels]
        if any(classes) and not self._understood:
            self._understood = True
            self._notes.clear("labels")
        if not self._understood and not may_lack_classes:
            self._unknown = sorted({label.strip() for label in labels})[:_NAMED] or self._unknown
            problem = f"no label so far is of a known class: {', '.join(map(repr, self._unknown))}"
            if self._unknown and all(not each or (each.isdigit() and not self._has_numbers) for each in self._unknown):
                raise InputError(f"{problem}; list them under `classes`, numbers in quotes")
            if self._unknown:
                self._notes.warn("labels", problem, "if these are road users, list the labels under `classes`.")
        return np.array(classes, str)

    def _usable(self, rows: np.ndarray, classes: np.ndarray, sides: int) -> np.ndarray:
        """Which rows, whose last columns are the box's `sides`, are numbers and have a size."""
        size = rows[:, -sides:]
        usable: np.ndarray = (np.abs(rows) < _ABSURD).all(axis=1) & (size != 0).all(axis=1)
        if (size < 0).any():
            text = "boxes have negative sizes, which are taken as positive"
            self._notes.warn("sizes", text, "see that the detector does not swap a box's corners.")
        if not self._sized and len(rows):
            self._sized = bool(usable.any())
            if self._sized or ((classes != "") & (rows[:, 0] != 0)).any():  # some detectors pad their list with zeros
                text = "no box so far has a size and a finite position"
                self._notes.fault_if(not self._sized, "boxes", text, "fill in each box's centre and size.")
        return usable

    def _check_scores(self, least: float, most: float) -> None:
        """Quality is IoU times the score, so clipping a percentage would make every box perfect."""
        self._scored = self._scored or most > 0
        outside = least < 0 or most > 1 + _ROUNDING
        text = "a detection's score is outside 0 to 1" if outside else "every detection's score is 0"
        self._notes.fault_if(outside or not self._scored, "scores", text, "publish the confidence, from 0 to 1.")
        if outside:
            raise InputError(text)
