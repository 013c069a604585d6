"""The one way in which objects, labelled or measured, are scored against a frame's detections."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from pcd_ros import boxes
from pcd_ros.assignment import best_pairs
from pcd_ros.road_users import CYCLE, PERSON, means
from pcd_ros.sensors.types import Detections

FITS = 0.5  # IoU
RIDES = 0.3  # of the smaller box, shared between a cycle and the person on it
TALLEST_RIDER = 3  # times the cycle's height


@dataclass(frozen=True)
class Matches:
    """For each of N objects its detection. A miss has row -1, IoU 0 and confidence 0."""

    row: np.ndarray  # (N,) int, into the frame's Detections
    iou: np.ndarray  # (N,)
    confidence: np.ndarray  # (N,)

    @classmethod
    def of(cls, row: np.ndarray, iou: np.ndarray, confidence: np.ndarray) -> Matches:
        """Given the (M,) confidence of the detections. An IoU of 0 is a miss."""
        row = np.where(iou > 0, row, -1)
        return cls(row, iou, np.concatenate([confidence, [0.0]])[row])

    @property
    def quality(self) -> np.ndarray:
        """(N,) IoU times confidence."""
        return self.iou * self.confidence


def assign(
    overlap: np.ndarray, confidence: np.ndarray, scorable: np.ndarray, objects: np.ndarray | None = None
) -> Matches:
    """Which detection is whose: one to one, the pair of highest quality first.

    `overlap` is (N, M), and 0 where the classes differ. Pass hidden and doubtful objects too, so that their detections
    are not credited to a neighbour. One that is `scorable` keeps a detection that fits it from them, as in COCO.
    Rows with the same number in `objects` are one object as different classes, and share one detection.
    """
    contested = (overlap[scorable] >= FITS).any(axis=0)
    gain = overlap * confidence * (scorable[:, None] | ~contested)
    rows, columns = np.nonzero(gain > 0)
    if objects is None:
        objects = np.arange(len(gain))
    row = best_pairs(gain[rows, columns], objects[rows], columns, int(objects.max(initial=-1)) + 1)[objects]
    found = np.flatnonzero(row >= 0)
    iou = np.zeros(len(row))
    iou[found] = overlap[found, row[found]]
    return Matches.of(row, iou, confidence)


def match_detections(
    box: np.ndarray,
    class_name: np.ndarray,
    detections: Detections,
    overlap: np.ndarray | None = None,
    *,
    scorable: np.ndarray | None = None,
) -> Matches:
    """`assign` for (N, 4) boxes of known classes. `overlap` (N, M) replaces the IoU of the boxes, for masks."""
    if overlap is None:
        detections = with_riders(detections)[0]
        overlap = boxes.iou(box, detections.box)
    same_class = counts_for(class_name.tolist(), detections.class_name)
    return assign(
        overlap * same_class, detections.confidence, np.ones(len(box), bool) if scorable is None else scorable
    )


class FrameMatching:
    """`assign` for one frame whose tracks are scored at different times. Each time, the others still compete."""

    def __init__(self, overlap: np.ndarray, confidence: np.ndarray, scorable: np.ndarray, ids: np.ndarray) -> None:
        """As for `assign`, with the track's id for each row."""
        self.matches = assign(overlap, confidence, scorable, _numbered(ids))
        holds = self.matches.row >= 0
        self._overlap, self._scorable, self._ids = overlap[holds], scorable[holds], ids[holds]
        self._confidence = confidence.copy()

    def settle(self, overlap: np.ndarray, ids: np.ndarray) -> Matches:
        """The matches of road users, whose overlaps are now final. Their detections are theirs for good."""
        others = (self._ids[:, None] != ids).all(axis=1)
        self._overlap, self._scorable, self._ids = self._overlap[others], self._scorable[others], self._ids[others]
        everyone = assign(
            np.concatenate([overlap, self._overlap]),
            self._confidence,
            np.concatenate([np.ones(len(ids), bool), self._scorable]),
            _numbered(np.concatenate([ids, self._ids])),
        )
        own = Matches(everyone.row[: len(ids)], everyone.iou[: len(ids)], everyone.confidence[: len(ids)])
        self._confidence[own.row[own.row >= 0]] = 0
        return own


def _numbered(ids: np.ndarray) -> np.ndarray:
    """Small numbers, which are the same where the ids are."""
    return np.sort(ids).searchsorted(ids)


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
    shared, smaller = boxes.intersection(cycle, person), np.minimum(boxes.area(cycle)[:, None], boxes.area(person))
    height, cycle_height = person[:, 3] - person[:, 1], cycle[:, 3:] - cycle[:, 1:2]
    in_proportion = (2 * height > cycle_height) & (height < TALLEST_RIDER * cycle_height)
    rides = (shared > RIDES * smaller) & (person[:, 1] < cycle[:, 1:2]) & in_proportion
    share = np.divide(shared, smaller, out=np.zeros(shared.shape), where=rides)
    for row, gain in zip(cycles, share * confidence[people], strict=True):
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
