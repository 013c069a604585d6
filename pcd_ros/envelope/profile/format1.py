"""What a profile of format 1 holds of a class: ranges and frequencies, without the objects behind them."""

from __future__ import annotations

from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt

from pcd_ros.envelope.evidence.expectation import BANDS, GRADES
from pcd_ros.settings import Rule
from pcd_ros.settings.group import Group


class StoredRange(Rule):
    """What was measured under one rule."""

    pcd: NonNegativeFloat
    assured_range: NonNegativeFloat
    refuted_at: NonNegativeFloat | None
    """The distance by which the rule had significantly failed; None if it had not."""


class Summary(Group):
    """It cannot be added to, so it is kept as it is, beside the objects that come later."""

    objects: NonNegativeInt
    samples: NonNegativeInt
    near: NonNegativeFloat
    far: NonNegativeFloat
    rules: dict[str, StoredRange]
    frequencies: dict[
        Annotated[int, Field(ge=0, lt=BANDS)],
        Annotated[list[NonNegativeFloat], Field(min_length=GRADES, max_length=GRADES)],
    ]
    """Objects by band of distance and grade of quality."""

    def under(self, rule: Rule) -> StoredRange | None:
        """The longest range among the stored rules that are at least as strict."""
        strict = [s for s in self.rules.values() if s.quality >= rule.quality and s.probability >= rule.probability]
        return max(strict, key=lambda stored: stored.assured_range, default=None)

    def counts(self) -> np.ndarray:
        """(BANDS, GRADES) the frequencies."""
        counts = np.zeros((BANDS, GRADES))
        for band, objects in self.frequencies.items():
            counts[band] = objects
        return counts

    def safer(self, other: Summary) -> Summary:
        """The one with more objects, unless the other has shown that it promises too much."""
        less, more = sorted([self, other], key=lambda summary: summary.objects)
        for result in less.rules.values():
            promise = more.under(result)
            if promise and result.refuted_at is not None and result.refuted_at < promise.assured_range:
                return less
        return more
