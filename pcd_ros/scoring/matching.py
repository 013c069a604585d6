"""The one way in which objects, labelled or measured, are scored against a frame's detections."""

from dataclasses import dataclass

import numpy as np

from pcd_ros import boxes
from pcd_ros.sensors.types import Detections

FITS = 0.5  # IoU


@dataclass(frozen=True)
class Matches:
    """For each of N objects its detection. A miss has row -1, IoU 0 and confidence 0."""

    row: np.ndarray  # (N,) int, into the frame's Detections
    iou: np.ndarray  # (N,)
    confidence: np.ndarray  # (N,)


def match_detections(
    box: np.ndarray,
    class_name: np.ndarray,
    detections: Detections,
    overlap: np.ndarray | None = None,
    *,
    free: np.ndarray | bool = True,
    scorable: np.ndarray | None = None,
) -> Matches:
    """Match (N, 4) boxes to detections one to one within a class, the pair of highest quality first.

    Pass the frame's hidden and truncated objects too, so that their detections are not credited to a neighbour.
    `overlap` (N, M) replaces the IoU of the boxes, for masks. `free` (M,) marks the detections that may be taken.
    An object that is `scorable` (N,) keeps a detection that fits it from one that is hidden behind it, as in COCO.
    """
    if overlap is None:
        overlap = boxes.iou(box, detections.box)
    same_class = class_name[:, None] == detections.class_name
    gain = overlap * detections.confidence * (same_class & free)
    if scorable is not None:
        gain[np.ix_(~scorable, (overlap[scorable] * same_class[scorable] >= FITS).any(axis=0))] = 0
    row = boxes.match(gain)
    found = np.flatnonzero(row >= 0)
    iou, confidence = np.zeros((2, len(row)))
    iou[found] = overlap[found, row[found]]
    confidence[found] = detections.confidence[row[found]]
    return Matches(row, iou, confidence)
