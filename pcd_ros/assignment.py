"""Pairing two sets one to one, the best pair first: clusters with tracks, and objects with detections."""

import numpy as np


def best_pairs(gain: np.ndarray, rows: np.ndarray, columns: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` rows its column or -1, given the gain, row and column of each pair that is possible."""
    column_of, taken = [-1] * count, set()
    order = np.argsort(-gain, kind="stable")
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if column_of[row] < 0 and column not in taken:
            column_of[row] = column
            taken.add(column)
    return np.array(column_of, np.int64)


def match(gain: np.ndarray) -> np.ndarray:
    """For each row of (N, M) `gain` its column or -1. A pair with no gain is not possible."""
    rows, columns = np.nonzero(gain > 0)
    return best_pairs(gain[rows, columns], rows, columns, len(gain))
