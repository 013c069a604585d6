"""One camera's frame, kept so that objects can still be scored in it once it is known what they are."""

from __future__ import annotations

from functools import cached_property
from typing import Annotated

import numpy as np

from pcd_ros.compiled import Flags, Floats, Integers, Matrix, array_of, inner, kernel
from pcd_ros.scoring.camera.occlusion import occluders_of
from pcd_ros.scoring.camera.projection import complete
from pcd_ros.scoring.camera.sightings import sight
from pcd_ros.scoring.camera.view import View
from pcd_ros.scoring.matching import FITS, counts_for, with_riders
from pcd_ros.sensors.types import Detections
from pcd_ros.world.geometry import Pose, best_pairs
from pcd_ros.world.kinds import Kinds
from pcd_ros.world.world import Snapshot

CONFIDENT = 0.7  # a weaker detection is scored, but says nothing of what a track is
ADVANTAGE = 1.3  # of a road user over a candidate, of LiDAR over radar, and of what is not hidden
# Places where a box should find nothing. In widths and heights from it, off its row, on which other traffic stands;
# and on its row, in shares of the image's width.
NEAR_DECOYS = np.array([-2.4, -1.2, 1.2, 2.4] * 2) + np.repeat([1j, -1j], 4)
FAR_DECOYS = np.arange(1, 9) / 9
FlagTable = Annotated[np.ndarray, array_of(np.bool_, 2)]
OpenFloats = Annotated[np.ndarray, array_of(np.float64, writable=True)]
OpenIntegers = Annotated[np.ndarray, array_of(np.int64, writable=True)]


class Frame:
    """The sightings and detections of one image, and which track each detection has gone to."""

    def __init__(
        self, snapshot: Snapshot, view: View, detections: Detections, kinds: Kinds, offsets: np.ndarray
    ) -> None:
        ego, ground, self._kinds = snapshot.ego, snapshot.ground, kinds.table
        self.stamp, self.view, self.ground, self.lidar_sees = detections.stamp, view, ground, snapshot.lidar_sees
        self.speed_known = snapshot.speed_known
        self.detections, self.riderless = with_riders(detections)
        self.counts_for = counts_for(kinds.names, detections.class_name)  # (classes, detections)
        self.labels = [
            kinds.names.index(name) if name in kinds.names else -1 for name in detections.class_name.tolist()
        ]
        mount, later = (view.origin, view.z, view.facing, *view.bearings), self.stamp - ego.stamp
        self.sightings = sight(
            snapshot.tracks, ego.pose.origin, ego.pose.heading, ego.velocity, ego.turn_rate, ego.stamp,
            *mount, ground.plane, ground.sheet, later, offsets,
        )  # fmt: skip
        self._occluders = occluders_of(snapshot, self.sightings, self._kinds, view)
        self.ego, self.swept_at, self.offset = ego, ego.stamp, float(offsets[1, 0])
        box, confidence = (
            np.ascontiguousarray(each, float) for each in (self.detections.box, self.detections.confidence)
        )
        self._owner, self._claim = np.zeros(len(box), np.int64), np.zeros(len(box))
        self._found = box, confidence, self.counts_for, self._owner, self._claim, float(view.camera.width)
        self._scored: list[tuple[int, complex]] = []

    @cached_property
    def row_of(self) -> dict[int, int]:
        """Each track's sighting, by its id."""
        return dict(zip(self.sightings["id"].tolist(), range(len(self.sightings)), strict=True))

    def pose_at(self, stamp: float) -> Pose:
        """The view frame on the ground."""
        base = self.ego.at(stamp).pose
        return Pose(base.origin + self.view.origin * base.heading, base.heading * self.view.facing)

    def complete(self, sightings: np.ndarray, rows: np.ndarray, kind: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The 3D boxes of some sightings as these kinds, and their corners in the camera's frame."""
        view = self.view
        return complete(
            sightings, rows, kind, self._kinds, self._occluders, view.origin, view.facing, view.camera_from_view
        )

    def share_out(
        self, box: np.ndarray, rows: np.ndarray, label: np.ndarray, known: np.ndarray, merits: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give each detection to the sighting that explains it best, by one of N hypotheses.

        Returns for each hypothesis its detection or -1, their IoU, and the best quality under any class.
        """
        ids = self.sightings["id"].copy()
        return _share_out(box, rows, label, known, merits, ids, *self._found)

    def take(self, box: np.ndarray, ids: np.ndarray, label: np.ndarray) -> np.ndarray:
        """(2, N) the IoU and confidence of the detections that N road users take for good."""
        return _take(box, ids, label, *self._found)

    def is_new(self, identity: int, centre: complex, within: float) -> bool:
        """Whether this is the first time that an object is scored here, by whichever of its tracks."""
        if any(other == identity or abs(place - centre) < within for other, place in self._scored):
            return False
        self._scored.append((identity, centre))
        return True


@inner
def overlap(one: np.ndarray, shift: complex, other: np.ndarray) -> float:
    """The IoU of two boxes, the first shifted."""
    width = min(one[2] + shift.real, other[2]) - max(one[0] + shift.real, other[0])
    height = min(one[3] + shift.imag, other[3]) - max(one[1] + shift.imag, other[1])
    if width <= 0 or height <= 0:
        return 0.0
    areas = (one[2] - one[0]) * (one[3] - one[1]) + (other[2] - other[0]) * (other[3] - other[1])
    return width * height / (areas - width * height)


@inner
def _is_chance(
    box: np.ndarray, quality: float, found: np.ndarray, confidence: np.ndarray, counts: np.ndarray, owner: np.ndarray,
    image_width: float,
) -> bool:  # fmt: skip
    """Whether most boxes like this one, on nothing, would get half its quality: a flood of boxes finds nothing."""
    middle, near, far, free = (box[0] + box[2]) / 2, 0, 0, 0
    for column in range(len(found)):
        free += counts[column] and not owner[column] and confidence[column] > quality / 2
    if 2 * free < len(NEAR_DECOYS):
        return False
    for at, decoy in enumerate(NEAR_DECOYS):
        beside = complex(decoy.real * (box[2] - box[0]), decoy.imag * (box[3] - box[1]))
        along_row = complex((middle + FAR_DECOYS[at] * image_width) % image_width - middle, 0)
        best_near = best_far = 0.0
        for column in range(len(found)):
            if counts[column] and not owner[column]:
                best_near = max(best_near, overlap(box, beside, found[column]) * confidence[column])
                best_far = max(best_far, overlap(box, along_row, found[column]) * confidence[column])
        near += best_near > quality / 2
        far += best_far > quality / 2
    return 2 * max(near, far) >= len(NEAR_DECOYS)


@kernel
def _share_out(
    box: Matrix, rows: Integers, label: Integers, known: Flags, merits: Integers, ids: Integers,
    found: Matrix, confidence: Floats, counts: FlagTable, owner: OpenIntegers, claim: OpenFloats, image_width: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:  # fmt: skip
    iou, explained = np.zeros((len(box), len(found))), np.zeros(len(found), np.bool_)
    for at in range(len(box)):
        for column in range(len(found)):
            iou[at, column] = overlap(box[at], 0j, found[column])
            explained[column] |= merits[at] == 3 and iou[at, column] >= FITS
    gain, count = np.empty(iou.size), 0
    hypotheses, sightings, columns = (
        np.empty(iou.size, np.int64),
        np.empty(iou.size, np.int64),
        np.empty(iou.size, np.int64),
    )
    for at in range(len(box)):
        for column in range(len(found) * (label[at] >= 0)):
            # A detector often puts a second box on one vehicle, which must not confirm what stands beside it.
            may = iou[at, column] > 0 if known[at] else iou[at, column] >= FITS and not explained[column]
            if may and counts[label[at], column]:
                gain[count] = iou[at, column] * confidence[column] * ADVANTAGE ** merits[at]
                hypotheses[count], sightings[count], columns[count] = at, rows[at], column
                count += 1
    column_of = best_pairs(gain[:count], sightings, columns, len(ids), len(found))
    match, fit, noticed = np.full(len(box), -1), np.zeros(len(box)), np.zeros(len(box))
    for pair in range(count):
        at, column = hypotheses[pair], columns[pair]
        if column_of[rows[at]] == column:
            owner[column], claim[column] = (
                ids[rows[at]],
                max(claim[column], iou[at, column] * ADVANTAGE ** (merits[at] - 3)),
            )
    anything = confidence > 0
    for at in range(len(box)):
        for column in range(len(found)):
            quality = iou[at, column] * confidence[column]
            if owner[column] in (0, ids[rows[at]]) and quality > 0:
                noticed[at] = max(noticed[at], quality)
                if owner[column] and label[at] >= 0 and counts[label[at], column]:
                    match[at], fit[at] = column, iou[at, column]
        if noticed[at] and _is_chance(box[at], noticed[at], found, confidence, anything, owner, image_width):
            match[at], fit[at], noticed[at] = -1, 0.0, 0.0
    return match, fit, noticed


@kernel
def _take(
    box: Matrix, ids: Integers, label: Integers, found: Matrix, confidence: Floats, counts: FlagTable,
    owner: OpenIntegers, claim: OpenFloats, image_width: float,
) -> np.ndarray:  # fmt: skip
    scores = np.zeros((2, len(box)))
    for at in range(len(box)):
        best, quality = -1, 0.0
        for column in range(len(found)):
            iou = overlap(box[at], 0j, found[column]) * counts[label[at], column]
            if iou * confidence[column] > quality and (owner[column] == ids[at] or iou > claim[column]):
                best, quality = column, iou * confidence[column]
        if best >= 0 and not _is_chance(box[at], quality, found, confidence, counts[label[at]], owner, image_width):
            scores[0, at], scores[1, at] = quality / confidence[best], confidence[best]
            owner[best], claim[best] = ids[at], np.inf
    return scores
