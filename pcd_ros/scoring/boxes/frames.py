"""One frame of a 3D detector, and its view. A detection is as good as it is near to its object on the ground."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pcd_ros.compiled import Flags, FlagTable, Floats, Matrix, inner, kernel
from pcd_ros.scoring.camera.cover import COLUMNS
from pcd_ros.scoring.camera.flood import DECOYS
from pcd_ros.scoring.camera.projection import BOX_3D, Boxes3D
from pcd_ros.scoring.camera.view import Corners, Placement
from pcd_ros.scoring.matching import counts_for
from pcd_ros.scoring.outlook import Outlook
from pcd_ros.world.geometry import Pose, along, half_extents, length, pair, unit
from pcd_ros.world.kinds import Kinds
from pcd_ros.world.lidar.clusters import OWN_MARGIN
from pcd_ros.world.world import Snapshot

FARTHEST_OFF = 2.0  # m, at which a detection is worth nothing; Autoware and nuScenes match within as much
DECOYS_APART = 3 * FARTHEST_OFF  # m
NO_OFFSETS = np.zeros(2)
X, Y, DEPTH, WIDTH = range(
    4
)  # of an outline: its centre in the view frame, and half its size along and across our sight


@dataclass(frozen=True)
class Surround:
    """The view of a sensor that makes no image. Its outlines are on the ground."""

    placement: Placement
    camera_from_view = np.eye(3)

    @property
    def bearings(self) -> tuple[float, float]:
        """Its right and left edge in the view frame."""
        return self.placement.right, self.placement.left

    def boxes_of(self, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The (N, 4) outlines of (N, 8, 3) corners, and which of them are not wholly in view."""
        return _outlines(corners, *self.bearings)


class Found(NamedTuple):
    """The M detections of a frame."""

    boxes: np.ndarray  # the BOX table of the world's reader
    confidence: np.ndarray  # (M,)
    has_classes: bool  # without them it is a radar, whose boxes lie on the near face of anything


class BoxFrame(Outlook[Surround]):
    """The sightings and the 3D detections of one time."""

    def __init__(self, snapshot: Snapshot, view: Surround, stamp: float, found: Found, kinds: Kinds) -> None:
        super().__init__(snapshot, view, stamp, kinds, NO_OFFSETS)
        self.solids = solids_of(found.boxes, self.pose, view.placement.z)
        self.found = _outlines_of(self.solids)
        self.confidence, self.labels = np.ascontiguousarray(found.confidence, float), found.boxes["label"].tolist()
        self.riderless, self._has_classes = np.zeros(len(self.labels), bool), found.has_classes
        self.counts_for = np.ones((len(kinds.names), len(self.labels)), bool)
        if found.has_classes:
            self.counts_for = counts_for(kinds.names, np.array([*kinds.names, ""])[found.boxes["label"]])

    def overlaps(self, box: np.ndarray, ids: np.ndarray, solids: np.ndarray | None = None) -> np.ndarray:
        if solids is None:
            is_whole, slack = self.sightings["is_whole"][self.sightings["id"].searchsorted(ids)], np.zeros(len(box))
        else:
            is_whole, slack = solids["is_whole"], solids["slack"].copy()
        return closeness(box, is_whole & self._has_classes, slack, self.found)

    def _covered(self, box: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return _covered(box, self.found, counts)

    def _by_chance(self, box: np.ndarray, quality: np.ndarray, spare: np.ndarray) -> np.ndarray:
        if 2 * np.count_nonzero(spare) < DECOYS:
            return np.zeros(len(box), bool)
        return _by_chance(box, quality, self.found[spare], self.confidence[spare])


def solids_of(boxes: np.ndarray, view: Pose, z: float) -> np.ndarray:
    """Boxes on the ground, as BOX_3D in a view frame."""
    solids = np.zeros(len(boxes), BOX_3D)
    solids["centre"], solids["heading"] = view.inward(boxes["place"]), boxes["heading"] / view.heading
    solids["sides"], solids["height"], solids["ground"] = boxes["sides"], boxes["height"], boxes["ground"] - z
    return solids


@inner
def _outline(row: np.ndarray, centre: complex, heading: complex, sides: tuple[float, float]) -> None:
    row[X], row[Y] = centre.real, centre.imag
    row[DEPTH], row[WIDTH] = half_extents(heading, sides, unit(centre))


@kernel
def _outlines_of(solids: Boxes3D) -> np.ndarray:
    outlines = np.empty((len(solids), 4))
    for at, solid in enumerate(solids):
        _outline(outlines[at], solid["centre"], solid["heading"], pair(solid["sides"]))
    return outlines


@kernel
def _outlines(corners: Corners, right: float, left: float) -> tuple[np.ndarray, np.ndarray]:
    outlines, cut = np.empty((len(corners), 4)), np.zeros(len(corners), np.bool_)
    for at in range(len(corners)):
        first = complex(corners[at, 0, 0], corners[at, 0, 1])
        one = complex(corners[at, 1, 0], corners[at, 1, 1]) - first
        other = complex(corners[at, 2, 0], corners[at, 2, 1]) - first
        _outline(outlines[at], first + (one + other) / 2, unit(one), (length(one), length(other)))
        for corner in range(4):
            cut[at] |= not right <= math.atan2(corners[at, corner, 1], corners[at, corner, 0]) <= left
    return outlines, cut


@inner
def _apart(own: np.ndarray, aside: float, by_centres: bool, other: np.ndarray) -> float:
    """Between centres. Of an object whose far side is not known, between near faces if that is less."""
    centre = complex(own[X], own[Y])
    offset = along(complex(other[X], other[Y]) - centre, unit(centre)) - 1j * aside
    if by_centres:
        return length(offset)
    across = max(abs(offset.imag) - abs(other[WIDTH] - own[WIDTH]), 0.0)  # one of its ends may not show
    return length(complex(min(abs(offset.real), abs(offset.real - other[DEPTH] + own[DEPTH])), across))


@kernel
def closeness(outlines: Matrix, by_centres: Flags, slack: Floats, found: Matrix) -> np.ndarray:
    """(N, M) 1 - d / FARTHEST_OFF, and 0 beyond. Up to its `slack` is taken off the distance d of each of N."""
    table = np.zeros((len(outlines), len(found)))
    for row in range(len(outlines)):
        for column in range(len(found)):
            apart = max(_apart(outlines[row], 0.0, by_centres[row], found[column]) - slack[row], 0.0)
            table[row, column] = max(1 - apart / FARTHEST_OFF, 0.0)
    return table


@kernel
def _covered(outlines: Matrix, found: Matrix, counts: FlagTable) -> np.ndarray:
    shares = np.zeros((len(outlines), 2))
    for row, own in enumerate(outlines):
        centre, covered = complex(own[X], own[Y]), np.zeros(COLUMNS, np.bool_)
        for column, other in enumerate(found):
            offset, alone = along(complex(other[X], other[Y]) - centre, unit(centre)), 0
            if not counts[row, column] or abs(offset.real) > own[DEPTH] + other[DEPTH] + OWN_MARGIN:
                continue
            for at in range(COLUMNS):
                if abs(((2 * at + 1) / COLUMNS - 1) * own[WIDTH] - offset.imag) < other[WIDTH] + OWN_MARGIN / 2:
                    covered[at], alone = True, alone + 1
            shares[row, 1] = max(shares[row, 1], alone / COLUMNS)
        shares[row, 0] = covered.sum() / COLUMNS
    return shares


@kernel
def _by_chance(outlines: Matrix, quality: Floats, spare: Matrix, confidence: Floats) -> np.ndarray:
    chance = np.zeros(len(outlines), np.bool_)
    for row in range(len(outlines)):
        hits = 0
        for decoy in range(DECOYS if quality[row] else 0):
            aside, best = (decoy - (DECOYS - 1) / 2) * DECOYS_APART, 0.0
            for column in range(len(spare)):
                apart = _apart(outlines[row], aside, True, spare[column])
                best = max(best, (1 - apart / FARTHEST_OFF) * confidence[column])
            hits += best > quality[row] / 2
        chance[row] = 2 * hits >= DECOYS
    return chance
