"""What quality to expect at each distance, and how much likelier a sample is in each state of the detector."""

from __future__ import annotations

import numpy as np

from pcd_ros.envelope.evidence.fit import tally_of
from pcd_ros.envelope.evidence.rows import DISTANCE, FARTHEST, QUALITY, objects_of
from pcd_ros.metric.tally import cell_of

BANDS = 64  # of distance; 5 m wide at 80 m
EDGES = np.array([0.05, 0.2, 0.35, 0.5, 0.65, 0.8])  # of quality, between the grades; finer ones follow the scenery
GRADES = len(EDGES) + 1
MIN_OBJECTS = 3.0  # in a band, before anything is expected there
FEWEST_OBJECTS = 8.0  # in some band, before anything is expected at all
UNSURE = 1.5  # objects in a band at which its scores count half, since its own frequencies may be the odd ones
SURPRISES = 0.5  # objects imagined in each band, spread over all grades, so that nothing is impossible
# In any state some objects have any grade, such as one that is half hidden. Few of them are missed outright.
ODD_SHARE, ODD_MISSES = 0.15, 0.06
BEYOND = 0.35  # share of objects beyond the evidence that are taken to fare as those at its end; the others are lost

# In a state the detector sees at a distance what it used to see at that distance over the state's level. In the last
# it has become flawless on a share of all objects, which is how one that was dead comes to life.
LEVEL = np.array([1, 2.0, 1.45, 1.15, 0.94, 0.88, 0.82, 0.75, 0.67, 0.58, 0.5, 0.43, 0.37, 0.31, 0.26, 0.21, 0.16, 1.7])
STATES, UNCHANGED = range(len(LEVEL)), 0
FLAWLESS = 0.7


def range_factors(probability: float) -> np.ndarray:
    """(STATES,) what is left of a range under a rule with this probability. Only a failing part leaves nothing.

    A change may take the same distance off every range, not the same share, so a stricter rule loses a larger share.
    """
    return LEVEL ** (0.75 + probability / 2)


def frequencies(evidence: np.ndarray) -> np.ndarray:
    """(BANDS, GRADES) objects; each counts once in a band, shared among the grades of its frames there."""
    if not evidence.size:
        return np.zeros((BANDS, GRADES))
    counted = tally_of(evidence, objects_of(evidence), BANDS)
    place = counted.cells[counted.row] * GRADES + EDGES.searchsorted(evidence[QUALITY])
    return np.bincount(place, counted.object_share, BANDS * GRADES).reshape(BANDS, GRADES)


class Expectation:
    """Scores samples against frequencies."""

    def __init__(self, counts: np.ndarray) -> None:
        self.counts = counts
        padded = np.pad(counts, ((1, 1), (0, 0)))
        counts = (padded[:-2] + 2 * counts + padded[2:]) / 4
        objects = counts.sum(1, keepdims=True)
        known = np.flatnonzero(objects >= MIN_OBJECTS)
        self._scores = np.zeros((BANDS, GRADES, 1 + len(STATES)))
        if objects.max() < FEWEST_OBJECTS:
            return
        missed, flawless = np.eye(GRADES)[[0, -1]]
        usual = ((counts + SURPRISES / GRADES) / (objects + SURPRISES))[known]
        beyond = BEYOND * usual[-1] + (1 - BEYOND) * missed
        seen_as = (np.arange(BANDS) + 0.5) / np.sqrt(LEVEL[:, None]) - 0.5
        grades = [np.interp(seen_as, known, usual[:, grade], right=beyond[grade]) for grade in range(GRADES)]
        expected = np.stack(grades, axis=2)
        expected[-1] = (1 - FLAWLESS) * expected[UNCHANGED] + FLAWLESS * flawless
        expected = (1 - ODD_SHARE) * expected + np.where(missed, ODD_MISSES, (ODD_SHARE - ODD_MISSES) / (GRADES - 1))
        # Frames count by how much they could tell: one more miss where all are missed would only dilute the others.
        weight = (1 - expected[UNCHANGED, :, :1]) * (np.arange(BANDS) <= known[-1])[:, None]
        self._scores[:, :, 0] = weight
        weight = weight * objects / (objects + UNSURE)
        self._scores[:, :, 1:] = np.moveaxis(weight * np.log(expected / expected[UNCHANGED]), 0, 2)

    def scores(self, evidence: np.ndarray) -> np.ndarray:
        """(N, 1 + STATES): each sample's weight, then its weighted log-likelihood ratio in each state."""
        return self._scores[cell_of(evidence[DISTANCE], FARTHEST, BANDS), EDGES.searchsorted(evidence[QUALITY])]
