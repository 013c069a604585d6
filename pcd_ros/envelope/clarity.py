"""How a range carries over to slightly thicker air, or slightly less light, than it was measured in.

An object has the same contrast at the same optical depth, so the range shrinks with the visibility. In poor light it
shrinks with the root of the light, as the ratio of signal to shot noise does. It never grows.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from pcd_ros.causes import Cause
from pcd_ros.envelope.conditions import DEPTH, EXTINCTION, SKYLIGHT, restored

OPTICAL_DEPTH = 3.0  # at the limit of visibility, where 5 % of the contrast is left
CLEAR_AIR = 250.0  # m of visibility; beyond it, light scenery cannot be told from haze
CLEAR_VEIL = 0.5  # optical depth that no street reaches in clear air
FULL_LIGHT = 0.55  # skylight above which a camera lacks none
BLACK_LEVEL = 0.03  # skylight that the noise alone gives
LIGHT_SCATTER = 1.05  # the factor by which the scenery moves the root of the light
NOTICEABLE = 0.95  # share of a range under which it counts as shortened
SAME_AIR = 1.3  # ratio of two visibilities whose evidence is pooled


class Thinning(NamedTuple):
    """What is left of a range."""

    share: float = 1.0
    cause: Cause = Cause.THICKER_AIR

    @property
    def is_noticeable(self) -> bool:
        """Whether it takes more than the scatter of the measurement does."""
        return self.share < NOTICEABLE


class Clarity(NamedTuple):
    """Three figures to which a range is proportional. Each is NaN if it is unknown."""

    visibility: float = math.nan  # m, by the LiDAR's depth
    transparency: float = math.nan  # one over the veil's optical depth, which stands in for it
    light: float = math.nan

    @classmethod
    def at(cls, conditions: np.ndarray) -> Clarity:
        """In these conditions."""
        floors = (OPTICAL_DEPTH / CLEAR_AIR, CLEAR_VEIL)
        extinction, depth = np.maximum(conditions[[EXTINCTION, DEPTH]], floors).tolist()
        light = math.sqrt(np.minimum(conditions[SKYLIGHT], FULL_LIGHT) + BLACK_LEVEL)
        return cls(OPTICAL_DEPTH / extinction, 1 / depth, light)

    @classmethod
    def of_evidence(cls, image: Mapping[str, float]) -> Clarity:
        """The mean over a stored condition's objects; where that was not kept, the figure at its centre."""
        centre = cls.at(restored(image))
        if math.isnan(centre.visibility) and centre.transparency >= 1 / CLEAR_VEIL:
            centre = centre._replace(visibility=CLEAR_AIR)
        return cls(*(image.get(f"mean_{name}", figure) for name, figure in centre._asdict().items()))

    def stored(self) -> dict[str, float]:
        """The entries that it adds to a stored condition."""
        return {f"mean_{name}": round(figure, 5) for name, figure in self._asdict().items() if not math.isnan(figure)}

    def mixed(self, weight: float, other: Clarity, other_weight: float) -> Clarity:
        """The weighted mean. A figure that only one of them knows counts if that one is the weightier."""
        share = other_weight / (weight + other_weight or 1)
        means = (one + share * (two - one) for one, two in zip(self, other, strict=True))
        larger = other if share > 0.5 else self
        return Clarity(*(figure if math.isnan(mean) else mean for mean, figure in zip(means, larger, strict=True)))

    def clearest(self, other: Clarity) -> Clarity:
        """The higher of each of its figures and the other's."""
        return Clarity(*(two if two > one else one for one, two in zip(self, other, strict=True)))

    def air_against(self, then: Clarity) -> float:
        """The ratio of the visibilities; 1 if neither the LiDAR nor the veil gives it."""
        ratios = (_ratio(self.visibility, then.visibility), _ratio(self.transparency, then.transparency))
        return next((ratio for ratio in ratios if not math.isnan(ratio)), 1.0)

    def thinning(self, then: Clarity) -> Thinning:
        """What these figures leave of a range that was measured at those."""
        air, light = min(1.0, self.air_against(then)), min(1.0, LIGHT_SCATTER * _ratio(self.light, then.light))
        return Thinning(round(air * light, 2), Cause.THICKER_AIR if air <= light else Cause.LESS_LIGHT)


def differ_in_air(one: Mapping[str, float], other: Mapping[str, float]) -> bool:
    """Whether the LiDAR tells two stored conditions apart. Pooled, the thinner would lose its range to the thicker."""
    ratio = _ratio(Clarity.of_evidence(one).visibility, Clarity.of_evidence(other).visibility)
    return ratio > SAME_AIR or ratio < 1 / SAME_AIR


def _ratio(now: float, then: float) -> float:
    return now / then if then else math.nan
