"""A sequential test of whether objects have fallen under a rule, with one error rate for all parts and all times.

It is Page's cumulative sum. Each object is a bet against the rule: a stake grows if the object's share of good frames
is under the rule's probability, and shrinks if it is over. For objects that are found at a usual share above the rule,
some power of the winnings is still a fair game, so by Ville's inequality they pass a threshold with a known chance.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy as np

from pcd_ros.metric.bound import objects_needed

RARITY = 11.0  # one bet that begins at one object raises a false alarm with a chance under e to minus this
# Shares of the most that can be staked. The small one finds a share of objects that is lost, and the large one a few
# that are missed outright, or many that are all a little under the rule.
STAKES = (0.02, 0.8)
BEST_SHARE = 0.95  # that is ever counted on, since some objects are odd, and some are errors of the reference
PRIOR_OBJECTS = 10.0  # at the usual share, with which a sequence begins
DEVIATIONS = 1.65  # that luck exceeds one time in twenty
RECOVERY = 1.5  # times the flawless objects that show a rule; so many end an alarm


class Alarms(NamedTuple):
    """For each of C sequences."""

    onset: np.ndarray  # (C,) the object with which it began to fail; -1 if it does not fail now
    strength: np.ndarray  # (C,) over 1 if it fails


def least_loss(probability: float) -> float:
    """The sum of shortfalls from the rule without which no alarm is possible."""
    return min(_thresholds(probability, stake)[1][-1] / stake for stake in STAKES) * (1 - probability)


def alarms(share: np.ndarray, weight: np.ndarray, probability: float, usual: float) -> Alarms:
    """Of (C, N) objects in the order in which they were met. A weight is at most 1, and 0 for an absent object."""
    shortfall = weight * (probability - share)
    owed = _sums(shortfall)
    paid_back = owed - _from_the_end(np.minimum, owed) >= RECOVERY * objects_needed(probability) * (1 - probability)
    since_recovery = ~_from_the_end(np.logical_or, paid_back)
    first = int(since_recovery.any(0).argmax())  # most objects are earlier, and no alarm can begin with those
    objects = _sums(weight)[:, first:] + PRIOR_OBJECTS
    before = (_sums(weight * share)[:, first:] + PRIOR_OBJECTS * usual) / objects
    # A run of luck must not raise what is expected next.
    before -= np.minimum(DEVIATIONS * np.sqrt(usual * (1 - usual) / objects), np.maximum(before - usual, 0))
    strength = np.zeros_like(objects)
    for stake in STAKES:
        won = _sums(np.log1p(stake * shortfall[:, first:] / (1 - probability)))
        threshold = np.interp(before, *_thresholds(probability, stake))
        np.maximum(strength, (_from_the_end(np.maximum, won) - won) / threshold, out=strength)
    strength *= since_recovery[:, first:]
    strongest = strength.max(1)
    return Alarms(np.where(strongest > 1, share.shape[1] - strength[:, ::-1].argmax(1), -1), strongest)


def _sums(values: np.ndarray) -> np.ndarray:
    """(C, N + 1) of the values before each."""
    sums = np.zeros((len(values), values.shape[1] + 1))
    np.cumsum(values, axis=1, out=sums[:, 1:])
    return sums


def _from_the_end(operation: np.ufunc, values: np.ndarray) -> np.ndarray:
    return operation.accumulate(values[:, ::-1], axis=1)[:, ::-1]


@cache
def _thresholds(probability: float, stake: float) -> tuple[np.ndarray, np.ndarray]:
    """Usual shares, and the logarithm of the winnings that raises an alarm at each.

    The worst case for a share is objects that are found always or never.
    """
    usual = np.linspace(probability, max(BEST_SHARE, (1 + 3 * probability) / 4), 32)
    missed, found = np.log1p(stake * np.array([probability, probability - 1]) / (1 - probability))
    fair, unfair = np.ones(len(usual)), -np.log(1 - usual) / missed + 1
    for _ in range(30):
        power = (fair + unfair) / 2
        is_fair = (1 - usual) * np.exp(power * missed) + usual * np.exp(power * found) <= 1
        fair, unfair = np.where(is_fair, power, fair), np.where(is_fair, unfair, power)
    return usual, RARITY / fair
