"""A detector that floods the image with boxes has a box on every object, and has found nothing."""

import numpy as np

from pcd_ros.compiled import Flags, Floats, Matrix, kernel
from pcd_ros.scoring.camera.overlaps import overlap_of

DECOYS = 8  # places along an object's row of the image, where it is not


@kernel
def by_chance(
    box: Matrix, quality: Floats, found: Matrix, confidence: Floats, spare: Flags, width: float
) -> np.ndarray:
    """(N,) whether most boxes like each of (N, 4), on nothing, would get half its quality.

    Of the M detections that were `found`, only the `spare` ones count, which are on no track.
    """
    chance = np.zeros(len(box), np.bool_)
    for row in range(len(box)):
        rivals = 0
        for column in range(len(found)):
            rivals += spare[column] and confidence[column] > quality[row] / 2
        if quality[row] <= 0 or 2 * rivals < DECOYS:
            continue
        middle, hits = (box[row, 0] + box[row, 2]) / 2, 0
        for decoy in range(1, DECOYS + 1):
            aside, best = (middle + decoy * width / (DECOYS + 1)) % width - middle, 0.0
            for column in range(len(found)):
                if spare[column]:
                    best = max(best, overlap_of(box[row], aside, 0.0, found[column]) * confidence[column])
            hits += best > quality[row] / 2
        chance[row] = 2 * hits >= DECOYS
    return chance
