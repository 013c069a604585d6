"""Are the boxes displaced? Weather weakens detections. A knock or a wrong convention moves them, and all alike.

There is one test. Each possible error is corrected in the recent frames, and the one that puts most objects under a
detection is held against the boxes as they came.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from pcd_ros import boxes
from pcd_ros.compiled import FlagTable, Matrix, kernel
from pcd_ros.scoring.camera.box_errors import BoxError, conventions, other_pixels, turns
from pcd_ros.scoring.camera.overlaps import overlap_of
from pcd_ros.scoring.camera.view import Corners
from pcd_ros.scoring.matching import FITS
from pcd_ros.sensors.camera import Camera

MOST_BOXES = 12  # objects of one frame, and twice as many detections
LINED_UP = 0.6  # IoU; a correction must take a box that does not fit to more than this
SLACK = np.radians(0.4)  # by which both boxes are grown first: what completing an object's box can get wrong
FRAMES = 30  # with something to compare, that are judged together
FEWEST_SIGHTINGS = 5
MAJORITY = 0.6  # of the objects that have no detection on them, and could have one
LONGEST_JOLT = 0.5  # s; twice that if only one object shows it, and samples wait three times that at most


class Comparison(NamedTuple):
    """N well measured objects of one frame, and its M confident detections."""

    stamp: float
    track: np.ndarray  # (N,) ids
    expected: np.ndarray  # (N, 4)
    is_exact: np.ndarray  # (N,) bool; a radar's place is too coarse to tell an angle by
    found: np.ndarray  # (M, 4)
    same_class: np.ndarray  # (N, M) bool
    camera: Camera

    def overlap(self, found: np.ndarray) -> np.ndarray:
        """(..., N) each object's best IoU, were the detections at (..., M, 4)."""
        tries = np.ascontiguousarray(found.reshape(-1, *self.found.shape), np.float64)
        best = _best_overlaps(self.expected, tries, self.same_class, SLACK * self.camera.focal[0])
        return best.reshape(*found.shape[:-2], -1)

    def possible_errors(self, displaced: np.ndarray) -> list[BoxError]:
        """The conventions, and whatever puts one of the (N,) `displaced` objects under one detection."""
        rows, columns = np.nonzero(self.same_class & (displaced & self.is_exact)[:, None])
        pairs = self.expected[rows], self.found[columns], self.camera
        return [*conventions(self.camera), *turns(*pairs), *other_pixels(*pairs)]


class Displacement:
    """Follows one camera. A fault stands until the boxes line up as they come: an empty road mends nothing."""

    def __init__(self) -> None:
        self.fault: BoxError | None = None
        self.sound_until = -math.inf  # the last frame that lined up
        self._doubts: deque[Comparison] = deque(maxlen=FRAMES)  # the latest frames that an error would explain
        self._doubted_since = math.inf
        self._recovered = 0  # frames in a row that speak against the fault
        self._lined_up: deque[int] = deque(maxlen=FRAMES * MOST_BOXES)  # tracks

    def in_doubt(self, stamp: float) -> bool:
        """Whether the frame at `stamp` may yet turn out to be part of a fault."""
        is_doubted = bool(self._doubts) and self._doubts[-1].stamp == stamp
        return is_doubted and stamp - self._doubted_since < 3 * LONGEST_JOLT

    def start_over(self) -> None:
        """Forget the doubt, which something else has explained."""
        self._doubts.clear()

    def add(self, frame: Comparison) -> None:
        """Take in a frame that has objects and detections."""
        overlap = frame.overlap(frame.found)
        if self.fault:
            self._look_for_recovery(frame, overlap, self.fault)
            return
        displaced = overlap < FITS
        self._lined_up.extend(frame.track[~displaced].tolist())
        lined_up = np.count_nonzero(~displaced)
        most_fit_well = 2 * np.count_nonzero(overlap > LINED_UP) > min(len(overlap), len(frame.found))
        errors = [] if most_fit_well else frame.possible_errors(displaced)
        if errors and (_corrected([frame], errors) > LINED_UP).sum(axis=1).max() > lined_up:
            if not self._doubts:
                self._doubted_since = frame.stamp
            self._doubts.append(frame)
            self.fault = self._shown(errors)
        elif lined_up:
            self._doubts.clear()
            self.sound_until = frame.stamp

    def _shown(self, errors: list[BoxError]) -> BoxError | None:
        """The error that explains the doubted frames best, if it explains them well enough."""
        frames = self._doubts
        lasted = frames[-1].stamp - frames[0].stamp
        if lasted < LONGEST_JOLT:
            return None
        as_sent = np.concatenate([frame.overlap(frame.found) for frame in frames]) >= FITS
        overlaps = _corrected(frames, errors)
        best = int((overlaps * (overlaps > LINED_UP)).sum(axis=1).argmax())
        corrected = overlaps[best] > LINED_UP
        gained = corrected & ~as_sent
        possible = sum(min(len(frame.expected), len(frame.found)) for frame in frames) - (corrected & as_sent).sum()
        if gained.sum() < max(FEWEST_SIGHTINGS, MAJORITY * possible):
            return None
        # One detection beside one object can be chance, for as long as both are in view. It may drift onto a neighbour.
        tracks = set(np.concatenate([frame.track for frame in frames])[gained].tolist())
        was_knocked = errors[best].is_turn and tracks <= set(self._lined_up) and lasted >= 2 * LONGEST_JOLT
        is_of_several = _fits_several(errors[best], frames[-1]) or _are_apart(tracks, frames)
        return errors[best] if is_of_several or was_knocked else None

    def _look_for_recovery(self, frame: Comparison, overlap: np.ndarray, fault: BoxError) -> None:
        self._doubts.clear()
        as_sent, corrected = np.sum(overlap > LINED_UP), np.sum(_corrected([frame], [fault]) > LINED_UP)
        if as_sent != corrected:
            self._recovered = self._recovered + 1 if as_sent > corrected else 0
        if self._recovered >= FEWEST_SIGHTINGS:
            self.fault, self._recovered, self.sound_until = None, 0, frame.stamp


def _fits_several(error: BoxError, frame: Comparison) -> bool:
    """Whether its correction puts two detections of the frame on an object each, where none was."""
    is_displaced = frame.overlap(frame.found) < FITS
    is_lined_up = boxes.iou(frame.expected, error.correct(frame.found)) > LINED_UP
    rows, columns = np.nonzero(is_lined_up & frame.same_class & is_displaced[:, None])
    return len(set(rows.tolist())) > 1 and len(set(columns.tolist())) > 1


def _are_apart(tracks: set[int], frames: Sequence[Comparison]) -> bool:
    """Whether there are two among these objects whose boxes overlap in none of the frames."""
    pairs = set(combinations(sorted(tracks), 2))
    for frame in frames:
        one, other = boxes.intersection(frame.expected, frame.expected).nonzero()
        pairs -= set(zip(frame.track[one].tolist(), frame.track[other].tolist(), strict=True))
    return bool(pairs)


def _corrected(frames: Sequence[Comparison], errors: list[BoxError]) -> np.ndarray:
    """(errors, objects of all frames) the best IoU of each, once the error is corrected."""
    sent = np.concatenate([frame.found for frame in frames])
    ends = np.cumsum([len(frame.found) for frame in frames])
    by_frame = np.split(np.array([error.correct(sent) for error in errors]), ends[:-1], axis=1)
    return np.hstack([frame.overlap(found) for frame, found in zip(frames, by_frame, strict=True)])


@kernel
def _best_overlaps(expected: Matrix, tries: Corners, same_class: FlagTable, slack: float) -> np.ndarray:
    """(tries, N) each object's best IoU with each of some sets of (M, 4) detections, once all are grown by `slack`."""
    best, own, other = np.zeros((len(tries), len(expected))), np.empty(4), np.empty(4)
    for number in range(len(tries)):
        for row in range(len(expected)):
            for column in range(tries.shape[1]):
                for side in range(4):
                    grown = slack if side >= 2 else -slack
                    own[side], other[side] = expected[row, side] + grown, tries[number, column, side] + grown
                if same_class[row, column]:
                    best[number, row] = max(best[number, row], overlap_of(own, 0.0, 0.0, other))
    return best
