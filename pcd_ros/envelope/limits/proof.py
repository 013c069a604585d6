"""Whether a detector has shown that it works at all."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from pcd_ros.scoring.types import QualityReport

UNPROVEN_FOR = 1.0  # s for which a detector that has found nothing yet may miss road users within its range
AHEAD = 2.0  # m to either side; one that is missed there is enough
FEWEST_ASIDE = 3  # of the others, since one may be odd, or be part of the street


class Proof:
    """A detector that has found anything, of any class, is proven."""

    def __init__(self) -> None:
        self._has_found = False
        self._missed: set[int] = set()
        self._has_missed_ahead = False
        self._first_miss, self._last_miss = math.inf, -math.inf  # the stamps of frames with a miss within the range

    @property
    def is_unproven(self) -> bool:
        """Whether it has only missed."""
        is_enough = self._has_missed_ahead or len(self._missed) >= FEWEST_ASIDE
        return not self._has_found and is_enough and self._last_miss - self._first_miss >= UNPROVEN_FOR

    def add_report(self, report: QualityReport, ranges: Mapping[str, float]) -> None:
        """Take a report, given each class's present range."""
        samples = report.samples
        if self._has_found or not len(samples):
            return
        self._has_found = bool((samples.quality > 0).any())
        for name, distance in ranges.items():
            if len(missed := samples[(samples.class_name == name) & (samples.distance < distance) & samples.evidence]):
                self._first_miss = min(self._first_miss, missed.time.min())
                self._last_miss = max(self._last_miss, missed.time.max())
                self._missed.update(missed.track.tolist())
                self._has_missed_ahead |= not (missed.distance * np.abs(np.sin(missed.bearing)) > AHEAD).all()
