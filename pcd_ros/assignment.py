"""Pairing two sets one to one, the best pair first: clusters with tracks, and objects with detections."""

from collections.abc import Iterable
from operator import itemgetter

import numpy as np


def best_pairs(pairs: Iterable[tuple[float, int, int]]) -> dict[int, int]:
    """By row its column, given the gain, row and column of each pair that is possible. Of equal ones the first wins."""
    column_of, taken = {}, set()
    for _, row, column in sorted(pairs, key=itemgetter(0), reverse=True):
        if row not in column_of and column not in taken:
            column_of[row] = column
            taken.add(column)
    return column_of


def columns_of(rows: Iterable[int], pairs: dict[int, int]) -> np.ndarray:
    """The column of each row, or -1."""
    return np.array([pairs.get(row, -1) for row in rows], np.int64)


def match(gain: np.ndarray) -> np.ndarray:
    """For each row of (N, M) `gain` its column or -1. A pair with no gain is not possible."""
    rows, columns = np.nonzero(gain > 0)
    pairs = zip(gain[rows, columns].tolist(), rows.tolist(), columns.tolist(), strict=True)
    return columns_of(range(len(gain)), best_pairs(pairs))
