"""The model of change: whether the detector has left the state that was measured, when, and for which other.

It weighs every pair of an onset and a state. Each object contributes the mean log-likelihood ratio of its frames since
the onset. By Jensen's inequality that is a fair bet however its frames are correlated, so objects can be added up.
"""

from __future__ import annotations

import math

import numpy as np

from pcd_ros.envelope.evidence.expectation import LOSS, SCALE, STATES, UNCHANGED
from pcd_ros.envelope.evidence.rows import SERIAL, TIME
from pcd_ros.metric.bound import RISK

ONSETS = 16  # candidates, dense in the recent past and sparse in the distant one
SPACING = 0.25  # s between new candidates
CANDIDATE_LIFE = 400  # candidates that an onset outlives: time with objects in view, so an empty road forgets nothing
SLOTS = 128  # objects this far apart in number count as one, which only makes the model more cautious
GLIMPSE = 0.7  # frames that tell nothing, added to each object, so that one seen only once counts less
JUMP = 0.71  # a state that leaves no more than this share of the range, or its inverse, is another regime
# The odds, before any object, that a state began at a given candidate. They balance reaction and false alarms.
DRIFT_ODDS = 4e-3  # of a slightly poorer state
JUMP_ODDS = 2.5e-4  # of any other, times the share of the range that it leaves
RARE = 0.1  # the least such share, which a loss and a rise get
ESTABLISHED = 0.06  # odds from which a jump is acted on; under them it is within the risk of the bound
SURE = 5.5  # log-likelihood ratio from which a drop begins a regime, and cuts the range at once instead of easing it
SHARED = 0.5  # a drop that leaves no more than this is a failure that may touch other classes; a milder one is scenery

_LARGEST_RATIO = 200  # log-likelihood ratio; it keeps the odds finite
_LEVEL = np.maximum(SCALE * (1 - LOSS), 1e-3)
_RATIO = _LEVEL / _LEVEL[:, None]  # from each state to each
_IS_JUMP = (np.minimum(_RATIO, 1 / _RATIO) <= JUMP) | (LOSS[:, None] != LOSS)
_JUMP_PRIOR = JUMP_ODDS * np.where((LOSS > 0) | (_RATIO > 1), RARE, _RATIO.clip(RARE, 1))
_PRIOR = np.where(_IS_JUMP | (_RATIO > 1), _JUMP_PRIOR, DRIFT_ODDS) * (1 - np.eye(len(STATES)))
_CERTAIN = np.eye(len(STATES))[UNCHANGED]


class Change:
    """For one class of one detector. Times are the sensor's. Beliefs are (STATES,) probabilities."""

    def __init__(self) -> None:
        self.onset: float | None = None  # of the established regime; None while the detector is as it was
        self.established = _CERTAIN  # the state of that regime
        self.suspected = _CERTAIN  # the state now, with the changes that are not established and the provisional misses
        self._regime, self._prior = -1, _CERTAIN  # its candidate, and the belief before its objects
        self._onsets = np.full(ONSETS, np.inf)  # infinite while unused
        self._born = np.full(ONSETS, -np.inf)  # how many candidates there had been
        self._proposed, self._latest = 0, -math.inf
        self._fell_from: int | None = None  # the state before a jump that has not begun a regime
        self._sums = np.zeros((SLOTS, ONSETS, 1 + len(STATES)))
        self._ratios = np.zeros((ONSETS, len(STATES)))

    @property
    def dropped(self) -> bool:
        """Whether the established regime is poorer than the evidence before it."""
        return self.onset is not None and _LEVEL[self.established.argmax()] < 1

    def add(self, evidence: np.ndarray, scores: np.ndarray) -> bool:
        """Count samples, hindsight ones too, for each onset at or before their frame. True if a regime begins."""
        slots, sums, self._ratios = self._with(evidence, scores)
        self._sums[slots] = sums
        state = int(self.established.argmax())
        jumps = self._odds(self._ratios) * _IS_JUMP[state]
        if jumped := jumps.sum() > ESTABLISHED:
            self._regime = int(jumps.sum(1).argmax())
            self.onset = float(self._onsets[self._regime])
            self._prior = _PRIOR[state] + (np.arange(len(STATES)) == state) * ESTABLISHED * RISK
            if self._fell_from is None or _LEVEL[state] > _LEVEL[self._fell_from]:
                self._fell_from = state
            self._forget(self._onsets < self.onset)
        if self.onset is None:
            return False
        self.established = _weighted(self._prior, self._ratios[self._regime])
        if not jumped and self.established @ _IS_JUMP[UNCHANGED] < RISK:
            self.onset, self.established, self._regime, self._fell_from = None, _CERTAIN, -1, None
        if self._fell_from is None or not self.dropped or self._ratio_of_drop(self._fell_from) < SURE:
            return False
        self._fell_from = None
        return True

    def suspect(self, provisional: np.ndarray, scores: np.ndarray) -> None:
        """Bring `suspected` up to date, given these provisional misses."""
        odds = self._odds(self._with(provisional, scores)[2] if provisional.size else self._ratios).sum(0)
        self.suspected = (self.established + odds) / (1 + odds.sum())

    def given(self, other: Change) -> np.ndarray:
        """The belief if another class's drop is as likely as not to be ours too, until our own objects tell."""
        since = np.where(self._onsets >= other.onset, self._onsets, np.inf)
        ratios = self._ratios[since.argmin()] * math.isfinite(since.min())
        return _weighted(other.established * (_LEVEL <= SHARED) + self.established, ratios)

    def forget_suspicions(self) -> None:
        """Keep only what is established."""
        self._forget(np.arange(ONSETS) != self._regime)
        self.suspected = self.established

    def _ratio_of_drop(self, state: int) -> float:
        """Of the likeliest drop from a state, since the established onset."""
        ratios = self._ratios[self._regime]
        return float(ratios[_RATIO[state] <= JUMP].max(initial=-math.inf) - ratios[state])

    def _odds(self, ratios: np.ndarray) -> np.ndarray:
        """(ONSETS, STATES) of a change to each state at each onset, against none since the established one.

        Only what the objects add counts, so that a road with few of them does not wear the range down.
        """
        state = self.established.argmax()
        others = np.arange(ONSETS)[:, None] != self._regime
        return others * _PRIOR[state] * np.expm1(np.clip(ratios - ratios[:, state, None], 0, _LARGEST_RATIO))

    def _with(self, evidence: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The slots of these samples, and what their sums and all ratios would be with them."""
        if (newest := evidence[TIME].max()) >= self._latest + SPACING:
            self._propose(evidence[TIME, evidence[TIME] >= self._latest + SPACING].min())
            self._latest = newest
        slot = evidence[SERIAL].astype(np.intp) % SLOTS
        slots = np.flatnonzero(np.bincount(slot))
        counts = (slots[:, None, None] == slot) & (self._onsets[:, None] <= evidence[TIME])
        before = self._sums[slots]
        after = before + counts @ scores
        return slots, after, self._ratios + _added_up(after) - _added_up(before)

    def _propose(self, onset: float) -> None:
        """A new candidate replaces one that is too old, or else the one whose neighbours stand in best for it."""
        self._proposed += 1
        order = self._born.argsort()
        order = order[order != self._regime]
        ages = self._proposed - self._born[order]
        place = order[0]
        if ages[0] <= CANDIDATE_LIFE:
            gaps = (ages[:-2] + 1) / (ages[2:] + 1)
            gaps[order[1:-1] == self._odds(self._ratios).max(1).argmax()] = np.inf  # the likeliest onset stays
            place = order[1 + gaps.argmin()]
        self._forget(place)
        self._onsets[place], self._born[place] = onset, self._proposed

    def _forget(self, which: np.ndarray) -> None:
        self._onsets[which], self._born[which] = np.inf, -np.inf
        self._sums[:, which] = self._ratios[which] = 0


def lower_bound(belief: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """(R,) the factor that holds but for RISK, given each state's (R, STATES) factors on the range."""
    return np.where(belief @ (factors[:, :, None] <= factors[:, None, :]) > RISK, factors, np.inf).min(1)


def _added_up(sums: np.ndarray) -> np.ndarray:
    """(ONSETS, STATES) the objects' mean log-likelihood ratios, added up."""
    return (sums[:, :, 1:] / (sums[:, :, :1] + GLIMPSE)).sum(0)


def _weighted(prior: np.ndarray, ratios: np.ndarray) -> np.ndarray:
    belief = prior * np.exp(np.maximum(ratios - ratios.max(), -_LARGEST_RATIO))
    return belief / belief.sum()
