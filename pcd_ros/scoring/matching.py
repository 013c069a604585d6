"""The one way in which objects, labelled or measured, are scored against a frame's detections."""

from dataclasses import dataclass, replace

import numpy as np

from pcd_ros import boxes
from pcd_ros.road_users import CYCLE, PERSON, means
from pcd_ros.sensors.types import Detections

FITS = 0.5  # IoU
RIDES = 0.3  # of the smaller box, shared between a cycle and the person on it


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
    scorable: np.ndarray | None = None,
) -> Matches:
    """Match (N, 4) boxes to detections one to one within a class, the pair of highest quality first.

    Pass the frame's hidden and truncated objects too, so that their detections are not credited to a neighbour.
    `overlap` (N, M) replaces the IoU of the boxes, for masks.
    An object that is `scorable` (N,) keeps a detection that fits it from one that is hidden behind it, as in COCO.
    """
    if overlap is None:
        detections = with_riders(detections)[0]
        overlap = boxes.iou(box, detections.box)
    same_class = counts_for(class_name.tolist(), detections.class_name)
    gain = overlap * detections.confidence * same_class
    if scorable is not None:
        gain[np.ix_(~scorable, (overlap[scorable] * same_class[scorable] >= FITS).any(axis=0))] = 0
    row = boxes.match(gain)
    found = np.flatnonzero(row >= 0)
    iou, confidence = np.zeros((2, len(row)))
    iou[found] = overlap[found, row[found]]
    confidence[found] = detections.confidence[row[found]]
    return Matches(row, iou, confidence)


def counts_for(classes: list[str], detected: np.ndarray) -> np.ndarray:
    """(N, M) bool: which detected classes count for each of N classes. To find the rider is to find a cyclist."""
    counts = np.array(classes, str)[:, None] == detected
    if cyclists := [row for row, name in enumerate(classes) if means(name, CYCLE)]:
        counts[cyclists] |= _are(detected, PERSON)
    return counts


def with_riders(detections: Detections) -> tuple[Detections, np.ndarray]:
    """The same detections with each ridden cycle's box grown around its rider, and (M,) which cycles have none."""
    riderless = _are(detections.class_name, CYCLE)
    if not riderless.any():
        return detections, riderless
    cycles, people = np.flatnonzero(riderless), np.flatnonzero(_are(detections.class_name, PERSON) & ~riderless)
    box, confidence = detections.box.copy(), detections.confidence.copy()
    cycle, person = box[cycles], box[people]
    shared = boxes.intersection(cycle, person) / np.minimum(boxes.area(cycle)[:, None], boxes.area(person)).clip(1e-9)
    size = (person[:, 3] - person[:, 1]) / (cycle[:, 3:] - cycle[:, 1:2]).clip(1e-9)
    rides = (shared > RIDES) & (person[:, 1] < cycle[:, 1:2]) & (size > 0.5) & (size < 3)
    for row, gain in zip(cycles, shared * rides * confidence[people], strict=True):
        if gain.any():
            rider = people[gain.argmax()]
            box[row] = *np.minimum(box[row, :2], box[rider, :2]), *np.maximum(box[row, 2:], box[rider, 2:])
            confidence[row], riderless[row] = (confidence[row] + confidence[rider]) / 2, False
    return replace(detections, box=box, confidence=confidence), riderless


def _are(names: np.ndarray, words: str) -> np.ndarray:
    found = np.zeros(len(names), bool)
    for name in set(names.tolist()):
        if means(name, words):
            found |= names == name
    return found
