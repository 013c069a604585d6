"""The assured range: a lower confidence bound on the PCD that counts objects, not frames.

Cells are tested from near to far, and the first that fails ends the range. Testing in a fixed sequence spends the risk
only once, however many cells there are: a range that is too long has passed the first cell in which the rule fails.
"""

from __future__ import annotations

import math

import numpy as np
from scipy.special import betainc

from pcd_ros.metric.stepwise import Steps, finished
from pcd_ros.metric.tally import Tally

RISK = 0.05  # that the assured range is beyond the PCD
OWN_CELLS = 4  # that make up a cell's own band
WINDOWS = (0.4, 1.0)  # shares of the way from a cell to the PCD. A wider window has more frames, but poorer ones.
# A range that has been shown stands while its risk is under this. At one threshold for both, the next poor object
# would take away what the last good one gave.
KEPT_RISK = 0.25
MANY = 2  # times the objects that could show a rule; where so many are under it, farther frames do not speak for them
WORSE = 3.0  # log-likelihood ratio at which a band is worse than one beyond it
FEWEST_POOR = 4  # objects that make it so. A few odd ones come nearer than the rest, and are then most of a band.


def objects_needed(probability: float) -> int:
    """The fewest flawless objects that show a probability: 5 for 0.5, 14 for 0.8, and never just one."""
    return max(math.ceil(math.log(RISK) / math.log(probability)), 2)


def divergence(share: np.ndarray, probability: np.ndarray | float) -> np.ndarray:
    """The log-likelihood ratio of one object against a probability, where `share` falls short of it; else 0."""
    expected = np.clip(probability, 1e-6, 1 - 1e-6)
    share = np.clip(share, 1e-6, expected)
    return share * np.log(share / expected) + (1 - share) * np.log((1 - share) / (1 - expected))


def assured_range(tally: Tally, quality: float, probability: float, pcd: float) -> float:
    """`bound_in_steps` of evidence that is judged once."""
    return finished(bound_in_steps(tally, quality, probability, pcd, 0.0))


def bound_in_steps(tally: Tally, quality: float, probability: float, pcd: float, shown_to: float) -> Steps[float]:
    """The farthest cell up to which every cell shows the rule, in its own band or in a window of the frames beyond it.

    Farther frames may speak for a cell because detection gets no better with distance. Where a cell's own band is
    significantly worse than one beyond, that is not so, and the band has to bear the rule out by itself.
    A band of too few objects for that is left to the test of parts.
    `shown_to` is the range that less of this evidence gave.
    """
    cells, needed = int(tally.near.searchsorted(pcd, side="right")), objects_needed(probability)
    if not cells or tally.objects < needed:
        return 0.0
    frames, near = tally.visits[:cells], tally.near[:cells]
    counts = np.zeros((2, cells + 1, frames.shape[1]), np.float32)
    np.cumsum([frames > 0, tally.hits(quality)[:cells] / np.maximum(frames, 1)], axis=1, out=counts[:, 1:])
    yield counts.size
    stop, is_kept = np.minimum(np.arange(cells) + OWN_CELLS, cells), near <= shown_to
    own, risk = _Windows(counts, stop), np.where(is_kept, KEPT_RISK, RISK)
    shown = own.show(probability, risk)
    beyond = np.maximum.accumulate(own.cautious_share[::-1])[::-1]
    is_worse = (own.objects >= needed) & (own.worth * divergence(own.share, beyond) > WORSE * (1 + is_kept))
    weight, good = counts[:, stop[is_worse]] - counts[:, :-1][:, is_worse]
    is_worse[is_worse] = np.count_nonzero(good < probability * weight, axis=1) >= FEWEST_POOR
    may_borrow = ~is_worse | own.show(probability, np.full(cells, KEPT_RISK))
    weight, good = counts[:, stop]  # of all that is no farther
    objects = np.count_nonzero(weight, axis=1)
    may_borrow &= (objects < MANY * needed) | ((good / np.maximum(weight, 1)).sum(1) > probability * objects)
    for width in WINDOWS:
        yield counts.size
        if not shown.all():
            stop = near.searchsorted(near + width * (pcd - near), side="right")
            shown |= may_borrow & _Windows(counts, stop).show(probability, risk)
    return float(near[np.logical_and.accumulate(shown)].max(initial=0.0))


class _Windows:
    """From each of C cells to its `stop`. An object weighs as many cells as it visits there, and is one observation."""

    def __init__(self, counts: np.ndarray, stop: np.ndarray) -> None:
        """`counts` is (2, C + 1, objects): visits and their shares of good frames, added up over the cells."""
        weight, good = counts[:, stop] - counts[:, :-1]
        weights, goods = weight.sum(1, dtype=np.float64), good.sum(1, dtype=np.float64)
        typical = np.einsum("co,co->c", weight, weight) / weights
        self.objects = np.count_nonzero(weight, axis=1)
        self.worth = weights / typical  # objects of equal weight that would tell as much
        self.share = goods / weights
        self.cautious_share = mean = np.maximum(goods / (weights + typical), 1e-6)  # with one more object, missed
        good -= mean.astype(np.float32)[:, None] * weight
        squares = np.einsum("co,co->c", good, good) + (typical * mean) ** 2
        self._variance = squares / (weights + typical) ** 2 * (self.worth + 1) / (self.worth + 2)

    def show(self, probability: float, allowed: np.ndarray) -> np.ndarray:
        """(C,) whether the share of good frames is significantly above a probability.

        This is Gaffke's test, which adds one missed object and weights all at random, with a beta distribution of the
        same mean and variance. Where objects are found always or never, it is the exact binomial test. Where each is
        found most of the time, their shares vary less, and fewer objects are needed.
        """
        mean = self.cautious_share
        size = np.maximum(mean * (1 - mean) / self._variance - 1, 1e-3)
        risk = betainc(mean * size, (1 - mean) * size, probability)
        return (self.objects >= objects_needed(probability)) & (risk <= allowed)
