"""How much each figure changed from the baseline to the candidate, with a 95 % interval over objects."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from pcd_ros.metric import evaluate
from pcd_ros.settings import Rule
from pcd_ros.tools.compare.pairing import Pairs

FEWEST_OBJECTS = 5  # for an interval
HALVES = 32  # random halves of the objects; more would narrow an interval by under 4 %
# In a half. Beyond either, a smaller share of the objects is drawn, and its spread scaled.
MOST_SAMPLES, MOST_OBJECTS = 30_000, 300
WHOLE = (0.0, math.inf)

Band = tuple[float, float]  # m, from and up to


@dataclass(frozen=True)
class Change:
    """One figure in both runs."""

    baseline: float
    candidate: float
    change: float
    standard_error: float  # of the change; 0 with too few objects in the class
    interval: tuple[float, float] | None  # of the change; None with too few objects


@dataclass(frozen=True)
class Changes:
    """The figures of one class, or of a part of it. In a band of distance a PCD is the part that lies in the band."""

    objects: int
    samples: int
    apcd: Change  # m
    pcd: dict[str, Change]  # m, by rule
    quality: Change  # the mean over objects


def changes(pairs: Pairs, rules: Mapping[str, Rule], bands: list[Band]) -> list[Changes]:
    """The figures of one class in each of `bands`, all of which must hold samples.

    Both runs are measured again on the same random half of the objects, so what they have in common cancels. The
    figures of halves scatter around those of the whole as the whole's scatter around the truth.
    """
    distance, qualities = pairs.baseline.distance, (pairs.baseline.quality, pairs.candidate.quality)
    track = np.unique(pairs.baseline.track, return_inverse=True)[1]

    def measured(rows: np.ndarray | slice) -> np.ndarray:
        return np.stack([_figures(distance[rows], each[rows], track[rows], rules, bands) for each in qualities])

    before, after = measured(slice(None))
    objects, spread = int(track.max()) + 1, np.zeros_like(before)
    if objects >= FEWEST_OBJECTS:
        drawn = min((objects + 1) // 2, MOST_OBJECTS, max(objects * MOST_SAMPLES // len(pairs), 20))
        random = np.random.default_rng(0)
        halves = np.stack([measured(random.permutation(objects)[track] < drawn) for _ in range(HALVES)])
        errors = np.ma.masked_invalid(halves[:, 1] - halves[:, 0] - (after - before))  # a half may lack a band
        spread = np.sqrt((errors**2).mean(axis=0).filled(0) * drawn / (objects - drawn))
    results = []
    for at, (near, far) in enumerate(bands):
        rows = (near <= distance) & (distance < far)
        count = len(np.unique(track[rows]))
        student = float(stdtrit(min(count - 1, HALVES), 0.975)) if count >= FEWEST_OBJECTS else None
        quality, apcd, *pcd = (
            _change(*each, student) for each in zip(before[at], after[at], spread[at].tolist(), strict=True)
        )
        results.append(Changes(count, int(rows.sum()), apcd, dict(zip(rules, pcd, strict=True)), quality))
    return results


def _figures(
    distance: np.ndarray, quality: np.ndarray, track: np.ndarray, rules: Mapping[str, Rule], bands: list[Band]
) -> np.ndarray:
    """(bands, 2 + rules): the mean quality, aPCD and each rule's PCD."""
    evaluation = evaluate(distance, quality, track)
    by_rule = np.array([evaluation.pcd(rule.quality, rule.probability) for rule in rules.values()])
    figures = []
    for near, far in bands:
        rows = (near <= distance) & (distance < far)
        frames = np.bincount(track[rows])
        mean = (quality[rows] / frames[track[rows]]).sum() / np.count_nonzero(frames) if len(frames) else np.nan
        figures.append([mean, evaluation.surface.clip(near, far).mean() - near, *(by_rule.clip(near, far) - near)])
    return np.array(figures)


def _change(before: float, after: float, spread: float, student: float | None) -> Change:
    change = float(after - before)
    interval = None if student is None else (change - student * spread, change + student * spread)
    return Change(float(before), float(after), change, spread, interval)
