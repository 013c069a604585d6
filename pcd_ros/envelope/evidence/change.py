"""The model of change: whether the detector's reach has left what was measured, when, and for which other.

It weighs every pair of an onset and a state. Each object contributes the mean log-likelihood ratio of its frames since
the onset. By Jensen's inequality that is a fair bet however its frames are correlated, so objects can be added up, and
the evidence for a jump is a cumulative sum. A slight decline only scales the range, by what its odds leave of it.
"""

from __future__ import annotations

import math

import numpy as np

from pcd_ros.envelope.evidence.expectation import LEVEL, STATES, UNCHANGED
from pcd_ros.envelope.evidence.rows import SERIAL, TIME
from pcd_ros.metric.bound import RISK

ONSETS = 16  # candidates, dense in the recent past and sparse in the distant one
SPACING = 0.25  # s between new candidates
CANDIDATE_LIFE = 400  # candidates that an onset outlives: time with objects in view, so an empty road forgets nothing
DRIFT_TAKES = 24  # candidates before it is established, since a jump looks like a drift at first
SLOTS = 128  # objects this far apart in number count as one, which only makes the model more cautious
GLIMPSE = 0.7  # frames that tell nothing, added to each object, so that one seen only once counts less
JUMP = 0.77  # a state that leaves no more than this share of the range, or its inverse, is another regime
DRIFT_ODDS = 2e-2  # before any object, that a slightly poorer state began at a candidate; that is too little for a fall
WARY = 3.0  # times those odds with which a drift is suspected, since that costs less than to establish one wrongly
SURE = 2.75  # log-likelihood ratio for a jump. It is more than one object can give, so a jump takes three at least.
SHARED = 0.5  # a drop that leaves no more than this is a failure that may touch other classes; a milder one is scenery

_LARGEST_RATIO = 200  # log-likelihood ratio; it keeps the odds finite
_RATIO = LEVEL / LEVEL[:, None]  # from each state to each
_IS_JUMP = np.minimum(_RATIO, 1 / _RATIO) <= JUMP
_IS_DRIFT = ~_IS_JUMP & ((_RATIO < 1) | (np.arange(len(STATES)) == UNCHANGED))
_CERTAIN = np.eye(len(STATES))[UNCHANGED]


class Change:
    """For one class of one detector. Times are the sensor's. Beliefs are (STATES,) probabilities."""

    def __init__(self) -> None:
        self.onset: float | None = None  # of the established state; None while the detector is as it was
        self.established = _CERTAIN  # that state
        self.suspected = _CERTAIN  # the state now, with the drifts that are not established
        self._regime, self._prior = -1, _CERTAIN  # its candidate, and the belief before its objects
        self._onsets = np.full(ONSETS, np.inf)  # infinite while unused
        self._born = np.full(ONSETS, -np.inf)  # how many candidates there had been
        self._proposed, self._latest = 0, -math.inf
        self._best = 1.0  # the highest level since a regime last began
        self._sums = np.zeros((SLOTS, ONSETS, 1 + len(STATES)))
        self._ratios = np.zeros((ONSETS, len(STATES)))
        self._support = np.zeros((ONSETS, len(STATES)))  # for a change to each state at each onset, against none

    @property
    def level(self) -> float:
        """The share of the earlier reach that the established state leaves."""
        return float(LEVEL[self.established.argmax()])

    @property
    def dropped(self) -> bool:
        """Whether the established state is another regime than the evidence before it, and a poorer one."""
        return self.level <= JUMP

    def add(self, evidence: np.ndarray, scores: np.ndarray) -> bool:
        """Count samples, hindsight ones too, for each onset at or before their frame. True if a regime begins."""
        self._count(evidence, scores)
        state = int(self.established.argmax())
        self._weigh(state)
        jumps = (self._support * _IS_JUMP[state]).max(1)
        drifts = self._drifts(state).sum(1) * (self._proposed - self._born >= DRIFT_TAKES)
        if is_new := (is_jump := jumps.max() > SURE) or drifts.sum() > 1:
            self._regime = int((jumps if is_jump else drifts).argmax())
            self.onset = float(self._onsets[self._regime])
            self._prior = is_jump | ~_IS_JUMP[state]
            self._forget(self._onsets < self.onset)
        if self.onset is not None:
            self.established = _weighted(self._prior, self._ratios[self._regime])
            if self.level == 1 and self.established @ _IS_JUMP[UNCHANGED] < RISK:
                self.onset, self.established, self._regime = None, _CERTAIN, -1
        if is_new or self.established.argmax() != state:
            self._weigh(int(self.established.argmax()))
        drifts = WARY * self._drifts(int(self.established.argmax())).sum(0)
        self.suspected = (self.established + drifts) / (1 + drifts.sum())
        begins = self.dropped and self.level <= JUMP * self._best
        self._best = self.level if begins else max(self._best, self.level)
        return begins

    def given(self, other: Change) -> np.ndarray:
        """The belief if another class's drop is as likely as not to be ours too, until our own objects tell."""
        since = np.where(self._onsets >= other.onset, self._onsets, np.inf)
        ratios = self._ratios[since.argmin()] * math.isfinite(since.min())
        return _weighted(np.eye(len(STATES))[other.established.argmax()] + self.established, ratios)

    def forget_suspicions(self) -> None:
        """Keep only what is established."""
        self._forget(np.arange(ONSETS) != self._regime)
        self.suspected = self.established

    def _count(self, evidence: np.ndarray, scores: np.ndarray) -> None:
        if (newest := evidence[TIME].max()) >= self._latest + SPACING:
            self._propose(evidence[TIME, evidence[TIME] >= self._latest + SPACING].min())
            self._latest = newest
        slot = evidence[SERIAL].astype(np.intp) % SLOTS
        slots = np.flatnonzero(np.bincount(slot))
        self._sums[slots] += ((slots[:, None, None] == slot) & (self._onsets[:, None] <= evidence[TIME])) @ scores

    def _weigh(self, state: int) -> None:
        """Bring the ratios up to date, and the support for leaving a state.

        The object that speaks most for a change is left out, since one odd object is no change. Only what the others
        add counts, so that a road with few of them does not wear the range down.
        """
        sums = self._sums[self._sums[:, :, 0].any(1)]
        ratios = sums[:, :, 1:] / (sums[:, :, :1] + GLIMPSE)
        self._ratios = ratios.sum(0)
        ratios -= ratios[:, :, state, None]
        self._support = np.clip(ratios.sum(0) - ratios.max(0, initial=0), 0, _LARGEST_RATIO)
        if self._regime >= 0:  # `established` has weighed these
            self._support[self._regime, self._prior > 0] = 0

    def _drifts(self, state: int) -> np.ndarray:
        """(ONSETS, STATES) the odds of a drift to each state at each onset, against none."""
        return DRIFT_ODDS * _IS_DRIFT[state] * np.expm1(self._support)

    def _propose(self, onset: float) -> None:
        """A new candidate replaces one that is too old, or else the one whose neighbours stand in best for it."""
        self._proposed += 1
        order = self._born.argsort()
        order = order[order != self._regime]
        ages = self._proposed - self._born[order]
        place = order[0]
        if ages[0] <= CANDIDATE_LIFE:
            gaps = (ages[:-2] + 1) / (ages[2:] + 1)
            gaps[order[1:-1] == self._support.max(1).argmax()] = np.inf  # the likeliest onset stays
            place = order[1 + gaps.argmin()]
        self._forget(place)
        self._onsets[place], self._born[place] = onset, self._proposed

    def _forget(self, which: np.ndarray) -> None:
        self._onsets[which], self._born[which] = np.inf, -np.inf
        self._sums[:, which] = self._ratios[which] = self._support[which] = 0


def lower_bound(belief: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """(R,) the factor that holds but for RISK, given each state's (R, STATES) factors on the range."""
    return np.where(belief @ (factors[:, :, None] <= factors[:, None, :]) > RISK, factors, np.inf).min(1)


def _weighted(prior: np.ndarray, ratios: np.ndarray) -> np.ndarray:
    belief = prior * np.exp(np.maximum(ratios - ratios[prior > 0].max(), -_LARGEST_RATIO).clip(max=0))
    return belief / belief.sum()
