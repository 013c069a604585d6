"""When the range sensors really saw what an image shows, found from where moving things appear in it.

A LiDAR takes a tenth of a second to turn, and stamps its sweep with the start, the end or the time of receipt. A
detector may stamp late. So each camera has its own offset, for each third of its view and for the radar.
"""

from __future__ import annotations

import math
from typing import Annotated

import numpy as np

from pcd_ros.compiled import Integers, Matrix, array_of, kernel
from pcd_ros.scoring.camera.frames import CONFIDENT, FlagTable, Frame
from pcd_ros.scoring.camera.hypotheses import Hypotheses
from pcd_ros.scoring.camera.occlusion import span_of
from pcd_ros.scoring.camera.projection import Boxes3D
from pcd_ros.scoring.camera.sightings import BY_RADAR, Sightings, seen_from
from pcd_ros.world.geometry import along

_LATER = np.concatenate([np.arange(1, 8) * 0.02, np.arange(3, 21) * 0.05 + 0.025])
OFFSETS = np.concatenate([-_LATER[::-1], [0], _LATER])  # s to add to an image's stamp
# s more for an object's own motion: a driver that corrects a sweep for our motion cannot correct for theirs.
OWN_OFFSETS = np.array([-0.1, -0.05, 0, 0.05, 0.1])
NOISE = (0.005, 0.12)  # rad between a detection and its object, and this share of its width
WIDTH_NOISE = 0.25  # of the logarithm
MEMORY = 0.99  # from one look to the next
RADAR_WORTH = 0.05  # of an object that only a radar places, whose errors last for seconds
SHARED = 0.3  # the weight of the rest of the view, in each third
# What an offset must explain better: in objects, and as a share of those that tell. The share grows with the offset,
# since a row of parked cars lines up again at each car.
PRICE = (1.5, 0.03, 0.2)
SETTLED_LOOKS = 50  # after which every fourth frame is enough

_SIZE = np.abs(OFFSETS)[:, None] + np.abs(OWN_OFFSETS)
_COST = (_SIZE > 0) * PRICE[0] + (OWN_OFFSETS != 0) * PRICE[0], (_SIZE > 0) * PRICE[1] + _SIZE * PRICE[2]
Support = Annotated[np.ndarray, array_of(np.float64, 3, writable=True)]


class Timing:
    """The support for every offset, summed over the frames before the one that is being scored."""

    def __init__(self) -> None:
        self.offsets = np.zeros((BY_RADAR + 1, 2))  # by group: the offset, and the one for an object's own motion
        self._support = np.zeros((BY_RADAR + 1, len(OFFSETS), len(OWN_OFFSETS)))
        self._frames = 0

    @property
    def offset(self) -> float:
        """In the middle of the view."""
        return float(self.offsets[1, 0])

    def learn(self, frame: Frame, hypotheses: Hypotheses, witnesses: np.ndarray) -> bool:
        """Take in the hypotheses that are well measured. True if that changes an offset by much."""
        columns = np.flatnonzero(frame.detections.confidence >= CONFIDENT)
        if not len(witnesses) or not len(columns):
            return False
        self._frames += 1
        if self._frames > SETTLED_LOOKS and self._frames % 4:
            return False
        view, ego = frame.view, frame.ego
        self._support *= MEMORY
        _add_support(
            self._support, frame.sightings, hypotheses.boxes, hypotheses.row, hypotheses.label, witnesses,
            view.bearings_of(frame.detections.box[columns]), np.ascontiguousarray(frame.counts_for[:, columns]),
            view.origin, view.facing, ego.velocity, ego.turn_rate, self.offsets,
        )  # fmt: skip
        support: np.ndarray = self._support.copy()
        support[:BY_RADAR] = (1 - SHARED) * support[:BY_RADAR] + SHARED * support[:BY_RADAR].sum(axis=0)
        support = support.reshape(len(support), -1)
        telling = support.max(axis=1, keepdims=True) - support.mean(axis=1, keepdims=True)
        common, own = np.divmod(
            (support - _COST[0].ravel() - telling * _COST[1].ravel()).argmax(axis=1), len(OWN_OFFSETS)
        )
        before, self.offsets = self.offsets, np.column_stack([OFFSETS[common], OWN_OFFSETS[own]])
        return bool(np.abs(self.offsets - before).max() > OWN_OFFSETS[-2] / 2)


@kernel
def _add_support(
    support: Support, sightings: Sightings, boxes: Boxes3D, rows: Integers, label: Integers, witnesses: Integers,
    found: Matrix, counts: FlagTable, camera: complex, facing: complex, velocity: complex, turn_rate: float,
    offsets: Matrix,
) -> None:  # fmt: skip
    for at in witnesses:
        box, each = boxes[at], sightings[rows[at]]
        group, place, own = each["group"], camera + box["centre"] * facing, each["velocity"] * facing
        for common in range(len(OFFSETS)):
            step, best = OFFSETS[common] - offsets[group, 0], 0.0
            for extra in range(len(OWN_OFFSETS)):
                if extra == 0 or own != 0:
                    moved = place + own * (step + OWN_OFFSETS[extra] - offsets[group, 1])
                    centre = seen_from(moved, camera, facing, velocity, turn_rate, step)
                    right, left = span_of(centre, along(box["heading"], complex(1, turn_rate * step)), box["sides"])
                    noise, best = NOISE[0] + NOISE[1] * (left - right), 0.0
                    for column in range(len(found)):
                        apart = (found[column, 0] + found[column, 1] - right - left) / (2 * noise)
                        if abs(apart) < 3 and counts[label[at], column]:
                            wider = math.log((found[column, 1] - found[column, 0]) / (left - right)) / WIDTH_NOISE
                            best = max(best, math.exp(-0.5 * (apart * apart + wider * wider)))
                support[group, common, extra] += best * (RADAR_WORTH if group == BY_RADAR else 1.0)
