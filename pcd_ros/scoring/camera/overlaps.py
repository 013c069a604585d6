"""The IoU of image boxes whose place is known only to within some pixels."""

import numpy as np

from pcd_ros.compiled import Floats, Matrix, inner, kernel


@inner
def overlap_of(box: np.ndarray, aside: float, slack: float, other: np.ndarray) -> float:
    """Once the first box has been moved `aside` to the right, and then toward the other by up to `slack`."""
    shared, own, others = 1.0, 1.0, 1.0
    for axis in range(2):
        moved = 0.0 if axis else aside
        low, high, start, end = box[axis] + moved, box[axis + 2] + moved, other[axis], other[axis + 2]
        shift = min(max((start + end - low - high) / 2, -slack), slack)
        shared *= max(min(high + shift, end) - max(low + shift, start), 0.0)
        own, others = own * (high - low), others * (end - start)
    return shared / (own + others - shared) if shared else 0.0


@kernel
def overlaps(box: Matrix, slack: Floats, found: Matrix) -> np.ndarray:
    """(N, M) of N boxes, each with its slack in pixels, and M detections."""
    table = np.zeros((len(box), len(found)))
    for row in range(len(box)):
        for column in range(len(found)):
            table[row, column] = overlap_of(box[row], 0.0, slack[row], found[column])
    return table
