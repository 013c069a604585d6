"""A detector that floods the image with boxes has a box on every object, and has found nothing."""

import numpy as np

from pcd_ros import boxes

DECOYS = 8  # places along an object's row of the image, where it is not


def by_chance(
    box: np.ndarray, quality: np.ndarray, spare: np.ndarray, confidence: np.ndarray, width: int
) -> np.ndarray:
    """(N,) whether most boxes like each of (N, 4), on nothing, would get half its quality.

    `spare` are the (M, 4) detections that are on no track, with their `confidence`.
    """
    chance = np.zeros(len(box), bool)
    if 2 * len(spare) < DECOYS:
        return chance
    rivals = np.count_nonzero(confidence > quality[:, None] / 2, axis=1)
    for row in np.flatnonzero((quality > 0) & (2 * rivals >= DECOYS)):
        middle = (box[row, 0] + box[row, 2]) / 2
        elsewhere = (middle + np.arange(1, DECOYS + 1) * width / (DECOYS + 1)) % width
        decoys = box[row] + (elsewhere - middle)[:, None] * (1, 0, 1, 0)
        best = (boxes.iou(decoys, spare) * confidence).max(axis=1)
        chance[row] = 2 * np.count_nonzero(best > quality[row] / 2) >= DECOYS
    return chance
