"""How much of an object the detections cover, where none of them need fit it, as on a group of people."""

import numpy as np

from pcd_ros.compiled import FlagTable, Matrix, kernel

COLUMNS = 10  # across an object at which its cover is looked up
SAME_FOOT = 0.25  # of its height, by which a detection's foot may lie above or below its own; else that is elsewhere


@kernel
def covered_share(box: Matrix, found: Matrix, counts: FlagTable) -> np.ndarray:
    """(N, 2) the share of each box's width that is covered by the detections that count for it, and by any one."""
    shares = np.zeros((len(box), 2))
    for row in range(len(box)):
        left, top, right, foot = box[row, 0], box[row, 1], box[row, 2], box[row, 3]
        covered = np.zeros(COLUMNS, np.bool_)
        for column in range(len(found)):
            stands_there = abs(found[column, 3] - foot) < SAME_FOOT * (foot - top) and 2 * found[column, 1] < top + foot
            if counts[row, column] and stands_there:
                own = 0
                for at in range(COLUMNS):
                    if found[column, 0] < left + (at + 0.5) / COLUMNS * (right - left) < found[column, 2]:
                        covered[at], own = True, own + 1
                shares[row, 1] = max(shares[row, 1], own / COLUMNS)
        shares[row, 0] = covered.sum() / COLUMNS
    return shares
