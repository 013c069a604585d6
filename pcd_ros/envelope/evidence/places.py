"""Where objects stood, so that the same parked van on a daily route is one object."""

from __future__ import annotations

import cmath
import math
from collections import deque

import numpy as np

from pcd_ros.envelope.evidence.rows import DISTANCE, DRIVE, EAST, HEIGHT, NORTH, TIME, starts_of
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import WGS84, QualityReport

DEGREE = 111_320.0  # m along a meridian; near enough for telling places apart
POSE_PERIOD, POSES_KEPT = 0.25, 120  # s between the poses that are kept, for samples that are scored in hindsight
NEAR = 2.0  # times an object's least distance, within which its frames say where it is
SAME_PLACE = 2.5  # m; half a parking space. An object whose places spread over more has moved.
SAME_HEIGHT = 0.25  # m
ANOTHER_VISIT = 30.0  # s; within one drive, what is met sooner at the same place is a neighbour
NOWHERE = complex(math.nan, math.nan)


class Trail:
    """The vehicle's latest poses in a frame that is the same on another day."""

    def __init__(self) -> None:
        self._poses: deque[tuple[float, complex, complex]] = deque(maxlen=POSES_KEPT)  # stamp, place and heading

    def add(self, report: QualityReport) -> None:
        """Take the place in a report."""
        x, y, heading = report.place
        lasts = report.place_frame and "odom" not in report.place_frame and math.isfinite(x + y + heading)
        if not lasts or (self._poses and report.stamp < self._poses[-1][0]):
            self._poses.clear()
        elif not self._poses or report.stamp >= self._poses[-1][0] + POSE_PERIOD:
            place = complex(x, y)
            if report.place_frame == WGS84:  # the scale is that of the whole degree, so that north stays north
                place = DEGREE * complex(x * math.cos(math.radians(round(y))), y)
            self._poses.append((report.stamp, place, cmath.exp(1j * heading)))

    def places_of(self, samples: Samples) -> np.ndarray:
        """(N,) complex; NaN where unknown."""
        if len(self._poses) < 2:
            return np.full(len(samples), NOWHERE)
        stamps, places, headings = map(np.array, zip(*self._poses, strict=True))
        beyond = np.maximum(samples.time - stamps[-1], 0) * (places[-1] - places[-2]) / (stamps[-1] - stamps[-2])
        ours = np.interp(samples.time, stamps, places, left=NOWHERE) + beyond
        return ours + np.interp(samples.time, stamps, headings) * samples.distance * np.exp(1j * samples.bearing)


def standing_places(evidence: np.ndarray) -> np.ndarray:
    """For each object of evidence that is in order, where it stood; NaN if it moved, or if that is unknown."""
    starts = starts_of(evidence)
    if np.isnan(evidence[EAST]).all():
        return np.full(len(starts), NOWHERE)
    frames = np.diff(starts, append=evidence.shape[1])
    is_near = evidence[DISTANCE] <= NEAR * np.minimum.reduceat(evidence[DISTANCE], starts).repeat(frames)
    place = np.where(is_near, evidence[EAST] + 1j * evidence[NORTH], 0)
    middle = np.add.reduceat(place, starts) / np.add.reduceat(is_near, starts, dtype=float)
    spread = np.maximum.reduceat(np.abs(place - middle.repeat(frames)) * is_near, starts)
    return np.where(spread < SAME_PLACE, middle, NOWHERE)


def with_standing_places(evidence: np.ndarray) -> np.ndarray:
    """Evidence that is in order, with one place for all frames of each object."""
    place = standing_places(evidence).repeat(np.diff(starts_of(evidence), append=evidence.shape[1]))
    evidence = evidence.copy()
    evidence[EAST], evidence[NORTH] = place.real.round(1), place.imag.round(1)
    return evidence


def met_again(objects: np.ndarray) -> np.ndarray:
    """(N,) whether a later visit found the like at the same place, given one frame with its standing place for each.

    Only the last visit counts, since earlier ones would outvote it.
    """
    again = np.zeros(objects.shape[1], bool)
    placed = np.flatnonzero(np.isfinite(objects[EAST]))
    if len(placed) > 1:
        from scipy.spatial import KDTree  # it takes long to import, and many vehicles do not know their place

        earlier, later = placed[
            KDTree(objects[EAST : NORTH + 1, placed].T).query_pairs(SAME_PLACE, output_type="ndarray").T
        ]
        one, other = objects[:, earlier], objects[:, later]
        is_another_visit = (one[DRIVE] != other[DRIVE]) | (other[TIME] - one[TIME] > ANOTHER_VISIT)
        again[earlier[is_another_visit & (np.abs(one[HEIGHT] - other[HEIGHT]) < SAME_HEIGHT)]] = True
    return again


def without_earlier_visits(evidence: np.ndarray) -> np.ndarray:
    """Of evidence that is in order and has its standing places."""
    starts = starts_of(evidence)
    again = met_again(evidence[:, starts])
    return (
        evidence.compress(~again.repeat(np.diff(starts, append=evidence.shape[1])), axis=1) if again.any() else evidence
    )
