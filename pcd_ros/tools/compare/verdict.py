"""Whether a class got significantly worse.

If two detectors are equally good, it is chance which of them did better on an object. So each object's gain or loss
is given a random sign many times, and the real total is held against those. This needs no assumption about how
quality is distributed, and frames of one object are never taken for independent evidence. With many objects, a change
of aPCD that lies far enough outside its own scatter counts too.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from pcd_ros.settings import Rule
from pcd_ros.tools.compare.changes import HALVES, Change, Changes
from pcd_ros.tools.compare.pairing import Pairs

RISK = 0.03  # shared among all classes; under 5 %, since aPCD has two ways to fail, which mostly agree
TESTS = 2  # of a class: aPCD, and the PCD under the braking rule
FEWEST_OBJECTS = math.ceil(math.log2(TESTS / RISK))  # fewer could all be worse by chance too often
MANY_OBJECTS = 30  # with fewer, the tails of aPCD's scatter are heavier than Student's
FLIPS = 20_000
AT_ONCE = 500  # flips, which bounds the memory
MOST_GROUPS = 256  # more objects change sides in groups, which keeps the test exact and its cost flat
CELL = 5.0  # m of distance within which objects stand for each other
SPARSE = 3  # objects added to each cell, so that a lone far one cannot outweigh all the others

WORSE, BETTER, SAME, TOO_FEW = "worse", "better", "no significant change", "too few objects"


@dataclass(frozen=True)
class Verdict:
    """On one class."""

    outcome: str  # WORSE, BETTER, SAME or TOO_FEW
    reason: str

    @property
    def is_judged(self) -> bool:
        """Whether there were enough objects to tell."""
        return self.outcome != TOO_FEW


def judge(pairs: Pairs, figures: Changes, braking: Rule, classes: int, tolerance: float) -> Verdict:
    """The verdict on one of so many `classes` that share the risk. A change within `tolerance` metres is none."""
    level = RISK / (TESTS * max(classes, 1))
    if 0.5**figures.objects > level:
        needed = math.ceil(-math.log2(level))
        return Verdict(TOO_FEW, f"a verdict takes {needed} objects, and this drive has {figures.objects}")
    found: dict[str, list[str]] = {WORSE: [], BETTER: []}
    limit = stdtrit(min(figures.objects - 1, HALVES), 1 - level)
    for tested, title, figure, gains in _tests(pairs, figures, braking):
        outcome, verb = (WORSE, "fell") if figure.change < 0 else (BETTER, "rose")
        size = abs(figure.change)
        is_clear = figure is figures.apcd and figures.objects >= MANY_OBJECTS and size > limit * figure.standard_error
        if size > tolerance and (is_clear or chance_of_total(gains * np.sign(figure.change)) <= level):
            found[outcome].append(f"{tested} {verb}, and {title} by {size:.1f} m")
    outcome = WORSE if found[WORSE] else BETTER if found[BETTER] else SAME
    return Verdict(outcome, "; ".join(found[WORSE] + found[BETTER]) or "within chance or the tolerance")


def chance_of_total(gains: np.ndarray) -> float:
    """The probability of a total at least as high, if each object's gain were as likely to be a loss."""
    from scipy import stats  # slow to import, and not needed for runs that agree

    gains = np.bincount(np.arange(len(gains)) % MOST_GROUPS, gains)
    if 2 ** len(gains) <= FLIPS:  # few enough to count them all
        test = stats.permutation_test(
            (gains,), np.sum, permutation_type="samples", alternative="greater", n_resamples=FLIPS
        )
        return float(test.pvalue)

    # permutation_test would shuffle each object's pair of signs, which takes far longer than drawing one.
    random = np.random.default_rng(0)
    test = stats.monte_carlo_test(
        np.ones(len(gains)),
        rvs=lambda size: 2.0 * random.integers(2, size=size, dtype=bool) - 1,
        statistic=lambda signs, axis: np.moveaxis(signs, axis, -1) @ gains,
        vectorized=True,
        n_resamples=FLIPS,
        batch=AT_ONCE,
        alternative="greater",
    )
    return float(test.pvalue)


def _tests(pairs: Pairs, figures: Changes, braking: Rule) -> Iterator[tuple[str, str, Change, np.ndarray]]:
    """What is tested, the name and the change of the figure that follows from it, and each object's gain."""
    before, after = pairs.baseline, pairs.candidate
    # aPCD is close to the area under the curve of mean quality.
    yield "quality", "aPCD", figures.apcd, _area_by_object(pairs, after.quality - before.quality)
    # A loss of near objects can hide behind a gain of far ones, and it is the near ones that the vehicle brakes for.
    pcd = figures.pcd["braking"]
    gained = (after.quality > braking.quality) * 1.0 - (before.quality > braking.quality)
    within = before.distance <= max(pcd.baseline, pcd.candidate)
    yield "the share that meets the braking rule", "its PCD", pcd, _area_by_object(pairs, gained * within)


def _area_by_object(pairs: Pairs, gain: np.ndarray) -> np.ndarray:
    """Each object's part of the area under `gain` over distance. In a cell it counts once, however long it stays."""
    track, cell = np.unique(pairs.baseline.track, return_inverse=True)[1], (pairs.baseline.distance // CELL).astype(int)
    objects = int(track.max()) + 1
    visits, visit, frames = np.unique(cell * objects + track, return_inverse=True, return_counts=True)
    visitors = np.bincount(visits // objects)
    return np.bincount(track, CELL * gain / frames[visit] / (visitors[cell] + SPARSE))
