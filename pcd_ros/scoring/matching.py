"""The one way in which objects, labelled or measured, are scored against a frame's detections."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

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

    @property
    def quality(self) -> np.ndarray:
        """(N,) IoU times confidence."""
        return self.iou * self.confidence

    def without(self, void: np.ndarray) -> Matches:
        """With misses in the rows that are `void`."""
        if not any(void.tolist()):
            return self
        return Matches(np.where(void, -1, self.row), self.iou * ~void, self.confidence * ~void)


class _Claim(NamedTuple):
    """One entry of a table of overlaps. Few objects touch more than a detection or two, so only those are kept."""

    row: int
    column: int  # the detection
    overlap: float
    owner: int  # the number of its object
    scorable: bool


def assign(overlap: np.ndarray, confidence: np.ndarray, scorable: np.ndarray) -> Matches:
    """Which detection is whose: one to one, the pair of highest quality first.

    `overlap` is (N, M), and 0 where the classes differ. Pass hidden and doubtful objects too, so that their detections
    are not credited to a neighbour. One that is `scorable` keeps a detection that fits it from them, as in COCO.
    """
    return FrameMatching(overlap, confidence, scorable, np.arange(len(overlap))).matches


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
        """Rows with the same id are one track as different classes, and share one detection."""
        self._confidence: list[float] = confidence.tolist()
        claims = _claims(overlap, ids.tolist(), scorable.tolist())
        won = self._won(claims)
        self.matches, rows = self._matches(len(ids), won), {each.row for each in won}
        self._open = [each for each in claims if each.row in rows]

    def settle(self, overlap: np.ndarray, ids: np.ndarray) -> Matches:
        """The matches of road users, whose overlaps are now final. Their detections are theirs for good."""
        settled = ids.tolist()
        self._open = [each for each in self._open if each.owner not in settled]
        won = self._won(_claims(overlap, settled, [True] * len(settled)), self._open)
        matches = self._matches(len(ids), won)
        for each in won:
            self._confidence[each.column] = 0.0
        return matches

    def _won(self, claims: list[_Claim], rivals: Sequence[_Claim] = ()) -> list[_Claim]:
        """Those of the claims whose objects get their detections."""
        if not claims:
            return []
        everyone = *claims, *rivals
        contested = {column for _, column, overlap, _, scorable in everyone if scorable and overlap >= FITS}
        column_of = best_pairs(
            (gain, owner, column)
            for _, column, overlap, owner, scorable in everyone
            if (scorable or column not in contested) and (gain := overlap * self._confidence[column]) > 0
        )
        return [each for each in claims if column_of.get(each.owner) == each.column]

    def _matches(self, count: int, won: list[_Claim]) -> Matches:
        rows, iou, confidence = np.array([-1] * count, np.int64), np.zeros(count), np.zeros(count)
        for row, column, overlap, _, _ in won:
            rows[row], iou[row], confidence[row] = column, overlap, self._confidence[column]
        return Matches(rows, iou, confidence)


def _claims(overlap: np.ndarray, owners: list[int], scorable: list[bool]) -> list[_Claim]:
    rows, columns = overlap.nonzero()
    pairs = zip(rows.tolist(), columns.tolist(), strict=True)
    return [_Claim(row, column, overlap.item(row, column), owners[row], scorable[row]) for row, column in pairs]


def counts_for(classes: list[str], detected: np.ndarray) -> np.ndarray:
    """(N, M) bool: which detected classes count for each of N classes. To find the rider is to find a cyclist."""
    names = detected.tolist()
    rows = {own: [name == own or (means(own, CYCLE) and means(name, PERSON)) for name in names] for own in set(classes)}
    return np.array([rows[own] for own in classes], bool).reshape(len(classes), len(names))


def with_riders(detections: Detections) -> tuple[Detections, np.ndarray]:
    """The same detections with each ridden cycle's box grown around its rider, and (M,) which cycles have none."""
    riderless = _are(detections.class_name, CYCLE)
    if not any(riderless.tolist()):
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
    return np.array([means(name, words) for name in names.tolist()], bool)
