"""A track's size: gathered from partial views, and completed to a whole object of a kind."""

from __future__ import annotations

import math

import numpy as np

from pcd_ros.compiled import Record, inner
from pcd_ros.world.geometry import Pair, sign, store
from pcd_ros.world.kinds import HEIGHT, LENGTH, WIDTH
from pcd_ros.world.tracking.tracks import OUTLINES

WHOLE_SIDE = 0.55  # of its known size; less is a fragment, which may be from anywhere on the object
SAMPLING_LOSS = 0.3  # m of a side that is lost between beams and at round corners, evenly at both ends
BETWEEN_RETURNS = 0.007  # rad of an object that even a fine LiDAR may leave unseen


@inner
def gather_size(track: Record, outline: Pair, height: float, quantile: float) -> None:
    """Keep a measured size; once the store is full, every third, so that it spans more time."""
    sweeps, outlines = track["sweeps"], track["outlines"]
    slot = sweeps if sweeps < OUTLINES else sweeps // 3 % OUTLINES
    outlines[0, slot], outlines[1, slot], outlines[2, slot] = outline[0], outline[1], height
    store(track["latest_sides"], outline)
    track["sweeps"] += 1
    count = min(sweeps + 1, OUTLINES)
    larger = int((1 - quantile) * count)
    for axis in range(2):
        track["sides"][axis] = _ranked(outlines[axis, :count], larger)
    track["height"] = _ranked(outlines[2, :count], larger)


@inner
def _ranked(values: np.ndarray, larger: int) -> float:
    """The least of the values that have at most `larger` above them."""
    least = math.inf
    for one in range(len(values)):
        above = 0
        for other in range(len(values)):
            above += values[other] > values[one]
        if above <= larger:
            least = min(least, values[one])
    return least


@inner
def spans(measured: float, size: float) -> bool:
    """Whether a measured side or height is most of the known one."""
    return measured >= WHOLE_SIDE * size - SAMPLING_LOSS / 2


@inner
def far_ends(sight: complex, sides: Pair) -> Pair:
    """+1 or -1 for the end of each axis that faces away, 0 where we look at it from between its ends.

    `sight` is the line from us to the box's centre, in the box's own axes.
    """
    first = sign(sight.real) if abs(sight.real) > sides[0] / 2 else 0.0
    second = sign(sight.imag) if abs(sight.imag) > sides[1] / 2 else 0.0
    return first, second


@inner
def by_axis(box: Record, long: float, wide: float) -> Pair:
    """A length and a width in the order of a box's axes; or what it has by axis, as a length and a width."""
    return (long, wide) if box["lengthwise"] else (wide, long)


@inner
def completed(box: Record, outline: np.ndarray, kind: Record) -> tuple[complex, Pair, float]:
    """A box as a whole object of a kind: the shift of its centre, its sides and its height.

    `outline` has its sides as they were known when its centre was measured.
    """
    sides, toward, typical = box["sides"], box["toward"], kind["typical"]
    if box["is_whole"]:
        return 0j, (sides[0] * kind["fills"], sides[1] * kind["fills"]), box["height"]
    height = max(box["height"] + min(box["unseen_height"], SAMPLING_LOSS) / 2, typical[HEIGHT])  # between two beams
    has_children = kind["least"][HEIGHT] < typical[HEIGHT] / 2
    if has_children and box["height"] + box["unseen_height"] < typical[HEIGHT]:
        height = box["height"] + box["unseen_height"] / 2
    scale = min(height / typical[HEIGHT], 1.0)
    least = by_axis(box, scale * typical[LENGTH], scale * typical[WIDTH])
    whole = max(sides[0], outline[0], least[0]), max(sides[1], outline[1], least[1])
    unseen = max(whole[0] - outline[0] - SAMPLING_LOSS, 0.0), max(whole[1] - outline[1] - SAMPLING_LOSS, 0.0)
    return complex(toward[0] * unseen[0], toward[1] * unseen[1]) / 2 * box["heading"], whole, height
