"""The default estimator, whose probabilities are observed frequencies."""

from __future__ import annotations

import numpy as np

from pcd_ros.metric.curve import describe
from pcd_ros.metric.exceedance import Exceedance, logistic
from pcd_ros.metric.tally import MAX_OBJECTS, Tally, cell_of

FEW_OBJECTS = 5  # with fewer, the result is about these very objects, and stretches of their frames are the evidence
STRETCH = 5  # frames that count as one observation
MAX_STRETCHES = 32  # that count in one window; more frames of the same few objects tell nothing new
MIN_CELLS, MAX_CELLS = 64, 128  # more would not sharpen the PCD


def tally_of(distance: np.ndarray, quality: np.ndarray, track: np.ndarray, groups: int = MAX_OBJECTS) -> Tally:
    """Samples in as many cells as they can fill."""
    cells = min(max(len(distance) // STRETCH, MIN_CELLS), MAX_CELLS)
    return Tally(distance, quality, track, cell_of(distance, distance.max(), cells), groups)


class Calibrated:
    """Smoothed frequencies, for samples sorted by distance whose tracks are numbered from 0."""

    def __init__(self, distance: np.ndarray, quality: np.ndarray, track: np.ndarray) -> None:
        if track.max() + 1 < FEW_OBJECTS:
            self._tally = tally_of(distance, quality, np.arange(len(distance)) // STRETCH, MAX_STRETCHES)
        else:
            self._tally = tally_of(distance, quality, track)
        self.curve = describe(self._tally)

    def pcd(self, qualities: np.ndarray, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(Q, P) how far each rule holds throughout, for ascending thresholds; and where the data ends first."""
        found, limited = Exceedance(self._tally, qualities).pcd(probabilities)
        pcd = np.minimum.accumulate(np.minimum.accumulate(found, axis=0), axis=1)  # stricter is never farther
        return pcd, limited & (pcd == found)

    def probability(self, distance: np.ndarray, quality: float) -> np.ndarray:
        """(N,) P(y > quality)."""
        log_odds = Exceedance(self._tally, np.array([quality])).log_odds[0]
        return logistic(np.interp(distance, self._tally.centre, log_odds))
