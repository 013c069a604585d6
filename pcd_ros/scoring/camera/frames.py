"""One camera's frame, kept so that objects can still be scored in it once it is known what they are."""

from __future__ import annotations

import numpy as np

from pcd_ros.compiled import Floats, Matrix, kernel
from pcd_ros.scoring.camera.cover import covered_share
from pcd_ros.scoring.camera.flood import by_chance
from pcd_ros.scoring.camera.view import View
from pcd_ros.scoring.matching import FITS, FrameMatching, Matches, counts_for, with_riders
from pcd_ros.scoring.outlook import Outlook
from pcd_ros.sensors.types import Detections
from pcd_ros.world.kinds import Kinds
from pcd_ros.world.world import Snapshot

CONFIDENT = 0.7  # a weaker detection is scored, but says nothing of what a track is
COVERED = 0.65  # of an object's width, from which detections account for it


class Frame(Outlook[View]):
    """The sightings and detections of one image, and which track each detection has gone to."""

    def __init__(
        self, snapshot: Snapshot, view: View, detections: Detections, kinds: Kinds, offsets: np.ndarray
    ) -> None:
        """`offsets` are those of `Timing`."""
        super().__init__(snapshot, view, detections.stamp, kinds, offsets)
        self.detections, self.riderless = with_riders(detections)
        self._found = np.ascontiguousarray(self.detections.box, np.float64)
        self.counts_for = counts_for(kinds.names, detections.class_name)  # (classes, detections)
        numbers = {name: number for number, name in enumerate(kinds.names)}
        self.labels = [numbers.get(name, -1) for name in detections.class_name.tolist()]

    def share_out(
        self, box: np.ndarray, ids: np.ndarray, label: np.ndarray, known: np.ndarray, shows: np.ndarray
    ) -> tuple[Matches, np.ndarray]:
        """The matches of N hypotheses, and each one's best quality under any class. Call it once, before `settle`.

        What is not `known` to be a road user can only have a detection that fits it. What `shows` is not hidden.
        """
        confidence, overlap = self.detections.confidence, _overlaps(box, np.zeros(len(box)), self._found)
        may_have = self.counts_for[label] & (label >= 0)[:, None] & (known[:, None] | (overlap >= FITS))
        self._matching = FrameMatching(overlap * may_have, confidence, known & shows, ids)
        matches = self._matching.matches
        self._owner = owner = np.zeros(len(confidence), np.int64)
        owner[matches.row[matches.row >= 0]] = ids[matches.row >= 0]
        self._spare = owner == 0
        noticed = (overlap * confidence * (self._spare | (owner == ids[:, None]))).max(axis=1, initial=0)
        is_real = ~self._by_chance(box, noticed)
        return Matches.of(matches.row, matches.iou * is_real, confidence), noticed * is_real

    def covers(self, box: np.ndarray, least_confidence: float) -> np.ndarray:
        """(N,) whether detections of any class stand where these are, as on an object that is seen in pieces."""
        counts = np.tile(self.detections.confidence > least_confidence, (len(box), 1))
        is_covered = covered_share(box, self._found, counts)[:, 0] > COVERED
        return is_covered & ~self._by_chance(box, is_covered * least_confidence)

    def explains(self, box: np.ndarray, ids: np.ndarray, label: np.ndarray) -> np.ndarray:
        """(N,) whether each is covered by detections that are no other track's, of another class or several.

        One detection of its own class explains nothing: that is a poor box on the object.
        """
        is_free = (self._spare | (self._owner == ids[:, None])) & (self.detections.confidence >= CONFIDENT)
        together = covered_share(box, self._found, is_free)[:, 0]
        alone = covered_share(box, self._found, is_free & self.counts_for[label])[:, 1]
        return (together > COVERED) & (alone < COVERED * together) & ~self._by_chance(box, together * CONFIDENT)

    def settle(self, solids: np.ndarray, box: np.ndarray, ids: np.ndarray, label: np.ndarray) -> Matches:
        slack = solids["slack"] * self.view.camera.focal[0] / np.abs(solids["centre"])
        matches = self._matching.settle(_overlaps(box, slack, self._found) * self.counts_for[label], ids)
        self._spare[matches.row[matches.row >= 0]] = False
        is_real = ~self._by_chance(box, matches.quality)
        return Matches.of(matches.row, matches.iou * is_real, self.detections.confidence)

    def _by_chance(self, box: np.ndarray, quality: np.ndarray) -> np.ndarray:
        found, spare = self.detections, self._spare
        return by_chance(box, quality, found.box[spare], found.confidence[spare], self.view.camera.width)


@kernel
def _overlaps(box: Matrix, slack: Floats, found: Matrix) -> np.ndarray:
    """(N, M) IoU, once each of N boxes has been moved toward the other by up to its slack in pixels."""
    overlap = np.zeros((len(box), len(found)))
    for row in range(len(box)):
        for column in range(len(found)):
            shared, own, other = 1.0, 1.0, 1.0
            for axis in range(2):
                low, high, start, end = box[row, axis], box[row, axis + 2], found[column, axis], found[column, axis + 2]
                shift = min(max((start + end - low - high) / 2, -slack[row]), slack[row])
                shared *= max(min(high + shift, end) - max(low + shift, start), 0.0)
                own, other = own * (high - low), other * (end - start)
            overlap[row, column] = shared / (own + other - shared) if shared else 0.0
    return overlap
