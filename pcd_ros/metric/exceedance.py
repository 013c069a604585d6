"""How often quality exceeds a threshold along distance, and the PCD that follows.

Nothing is assumed about the distribution of quality: the frequencies themselves are smoothed.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from pcd_ros.metric.spline import ROUGHNESS, SIZE, basis
from pcd_ros.metric.tally import Tally

CONTRADICTION = 3.0  # log-likelihood ratio; what five missed objects out of five give against a probability of 0.55
FEWEST = 4.5  # missed objects that can contradict. Few come close, and the odd ones are most of those.
STIFFNESS = 10.0  # weight of the roughness of the log-odds; more evidence bends the curve more
RIDGE = 1e-3  # keeps the log-odds finite where every sample is a hit, or every one a miss
NEWTON_STEPS = 5
LEEWAY = 3.0  # log-odds by which smoothing may depart from the frequencies of one object; shrinks with their root


class Exceedance:
    """The frequencies with which a tally's samples exceed each of Q qualities."""

    def __init__(self, tally: Tally, qualities: np.ndarray) -> None:
        self._tally = tally
        hits = np.stack([tally.hits(quality) for quality in qualities])
        self._weight = np.einsum("co,co->c", tally.visits, tally.frame_weight).astype(np.float64)
        self._share = np.minimum(np.einsum("qco,co->qc", hits, tally.frame_weight) / self._weight, 1)
        self._widths, self._objects, self._passed = _windows(tally.visits, hits)

    @cached_property
    def log_odds(self) -> np.ndarray:
        """(Q, C) of exceeding each quality in each cell: a penalised logistic spline."""
        centre = self._tally.centre
        design = basis(centre, centre[0], centre[-1])
        products = (design[:, :, None] * design[:, None, :]).reshape(len(design), -1)
        penalty = STIFFNESS * ROUGHNESS + RIDGE * np.eye(SIZE)
        fitted = 0.1 + 0.8 * self._share
        log_odds = np.log(fitted / (1 - fitted))
        for _ in range(NEWTON_STEPS):
            fitted = logistic(log_odds)
            information = self._weight * (fitted * (1 - fitted) + RIDGE)
            target = (information * log_odds + self._weight * (self._share - fitted)) @ design
            normal = (information @ products).reshape(-1, SIZE, SIZE) + penalty
            log_odds = np.linalg.solve(normal, target[:, :, None])[:, :, 0] @ design.T
        return log_odds

    def pcd(self, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(Q, P) where the smooth curve crosses each probability, and whether that is the end of the data.

        The crossing is kept to what the raw frequencies allow.
        """
        tally, last = self._tally, len(self._weight) - 1
        level = np.log(probabilities / (1 - probabilities))[None, :]
        horizon = self._horizon(probabilities)
        weight = self._weight * (np.arange(last + 1) <= horizon[:, :, None])

        def holds_to(share: np.ndarray, log_odds: np.ndarray) -> np.ndarray:
            # The peak of this sum is where the best falling curve through `share` crosses the level; -1 for nowhere.
            surplus = (weight * (share[:, None, :] - logistic(log_odds)[:, :, None] - 1e-7)).cumsum(2)
            return np.where(surplus.max(2) > 0, surplus.argmax(2), -1)

        raw = holds_to(self._share, level)
        leeway = LEEWAY / np.sqrt(self._objects[min(1, len(self._widths) - 1), np.maximum(raw - 1, 0)])
        cell = holds_to(logistic(self.log_odds), level)
        cell = np.clip(cell, holds_to(self._share, level + leeway), holds_to(self._share, level - leeway))

        after = np.minimum(cell + 1, last)
        rows = np.arange(len(cell))[:, None]
        above, below = self.log_odds[rows, cell] - level, level - self.log_odds[rows, after]
        crossing = tally.centre[cell] + (tally.centre[after] - tally.centre[cell]) * above / np.maximum(
            above + below, 1e-9
        )
        # A hit vouches for nothing beyond it: neither a gap in the data nor a cell without hits is entered.
        adjoins = (tally.cells[after] == tally.cells[cell] + 1) & (self._share[rows, after] > 0)
        pcd = np.where(adjoins & (above > 0) & (below >= 0), crossing, tally.far[cell])
        return np.where(cell < 0, 0.0, pcd), cell == last

    def _horizon(self, probabilities: np.ndarray) -> np.ndarray:
        """(Q, P) the cell by which objects have significantly contradicted the rule; C if they never do."""
        objects, cells = self._objects.ravel(), len(self._weight)
        ends = np.minimum(np.arange(cells) + self._widths[:, None], cells).ravel() - 1
        share = np.clip(self._passed.reshape(-1, 1, len(objects)) / objects, 1e-6, 1 - 1e-6)
        p = probabilities.astype(np.float32)[:, None]
        divergence = share * np.log(share) + (1 - share) * np.log(1 - share) - np.log(1 - p)
        divergence -= share * np.log(p / (1 - p))
        contradicts = (divergence > CONTRADICTION / objects) & (share < p) & (objects * (1 - share) > FEWEST)
        return cells - (contradicts * (cells - ends).astype(np.int16)).max(2).astype(np.intp)


def logistic(log_odds: np.ndarray) -> np.ndarray:
    """The probability with these log-odds."""
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def _windows(visits: np.ndarray, hits: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """W windows from each cell outward: their widths in cells, (W, C) objects and (Q, W, C) passes.

    An object counts once in a window, and passes by the share of hits among its frames there. Widths double.
    """
    counts = np.concatenate([visits[None], hits])
    widths, sums = [], []

    def note(width: int, window: np.ndarray) -> None:
        widths.append(width)
        sums.append(np.einsum("qco,co->qc", window, 1 / np.maximum(window[0], 1)))

    note(1, counts)
    for width in (2**power for power in range((len(visits) - 1).bit_length())):
        counts[:, :-width] += counts[:, width:]
        note(2 * width, counts)
    stacked = np.stack(sums, axis=1)
    return np.array(widths), stacked[0].round(), stacked[1:]
