"""From a model's candidates to detections of our classes in the frame."""

import cv2
import numpy as np

from pcd_ros import boxes
from pcd_ros.detector.pixels import Placement
from pcd_ros.detector.signature import Candidates, Patch
from pcd_ros.errors import InputError
from pcd_ros.sensors.types import Detections, Frame
from pcd_ros.settings import Settings

SAME_OBJECT = 0.7  # IoU from which two boxes of a class are one object, such as a van that is both car and truck
MAX_CANDIDATES = 1000  # the strongest; a YOLO gives about ten for each object


class Selector:
    """Keeps one box for each object of the classes in the settings."""

    def __init__(self, labels: tuple[str, ...], settings: Settings) -> None:
        class_of_label = np.array([settings.class_of(label) for label in labels])
        self._names = np.array([name for name in settings.classes if name in class_of_label])
        if not len(self._names):
            raise InputError(f"none of its labels ({', '.join(labels[:8])}) is in the setting `classes`")
        self._columns = [np.flatnonzero(class_of_label == name) for name in self._names]
        self._min_confidence = settings.detector.min_confidence

    def select(self, candidates: Candidates, placement: Placement, frame: Frame, masks: bool) -> Detections:
        """The detections, most confident first."""
        combine = np.sum if candidates.exclusive else np.max
        by_class = np.array([combine(candidates.scores[:, columns], axis=1) for columns in self._columns], float)
        confidence = np.minimum(by_class.max(axis=0), 1)
        rows = np.flatnonzero(confidence >= self._min_confidence)
        rows = rows[np.argsort(-confidence[rows], kind="stable")[:MAX_CANDIDATES]]
        box, kind = placement.clip(placement.to_frame(candidates.box[rows])), by_class[:, rows].argmax(axis=0)
        kept = _distinct(box, kind)
        rows, box = rows[kept], box[kept]

        mask = None
        if masks and candidates.mask:
            mask = np.zeros((len(rows), *frame.bgr.shape[:2]), bool)
            for index, row in enumerate(rows):
                _paste(candidates.mask(int(row)), placement, box[index], np.rot90(mask[index], placement.turns))
        names = self._names[kind[kept]]
        return Detections(frame.stamp, frame.frame_id, placement.to_source(box), confidence[rows], names, mask)


def _distinct(box: np.ndarray, kind: np.ndarray) -> np.ndarray:
    """The rows that have an area and repeat no earlier one."""
    rows = np.flatnonzero(boxes.area(box) > 0)  # also drops NaN
    corner, size = box[rows, :2], box[rows, 2:] - box[rows, :2]
    apart = corner + kind[rows, None] * box[rows].max(initial=0)  # boxes of different classes then never overlap
    kept = cv2.dnn.NMSBoxes(np.hstack([apart, size]).tolist(), list(range(len(rows), 0, -1)), 0, SAME_OBJECT)
    return rows[np.array(kept, int)]


def _paste(patch: Patch, placement: Placement, box: np.ndarray, mask: np.ndarray) -> None:
    """Draw the part of `patch` that lies in `box` into the upright frame's `mask`."""
    left, top, right, bottom = np.rint(box).astype(int).tolist()
    if right == left or bottom == top:
        return
    span = placement.to_frame(patch.span)
    scale = patch.values.shape[::-1] / (span[2:] - span[:2])
    shift = ((left, top) - span[:2] + 0.5) * scale - 0.5  # OpenCV counts from the centre of a pixel
    values = cv2.warpAffine(
        patch.values,
        np.column_stack([np.diag(scale), shift]),
        (right - left, bottom - top),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    mask[top:bottom, left:right] = values > 0
