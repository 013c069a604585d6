"""When the range sensors really saw what an image shows, found from where moving things appear in it.

A LiDAR takes a tenth of a second to turn, and stamps its sweep with the start, the end or the time of receipt. A
detector may stamp late. So each camera has its own offset against the LiDAR, and one against the radar.
"""

from __future__ import annotations

import math

import numpy as np

from pcd_ros.compiled import FlagTable, Floats, Matrix, inner, kernel
from pcd_ros.scoring.camera.frames import Frame
from pcd_ros.scoring.camera.hypotheses import Hypotheses
from pcd_ros.scoring.camera.occlusion import span_of
from pcd_ros.scoring.camera.projection import Boxes3D
from pcd_ros.scoring.camera.sightings import Sightings, half_turn_in, rows_of, seen_from
from pcd_ros.scoring.camera.view import Placement, outermost
from pcd_ros.world.geometry import along, pair
from pcd_ros.world.moment import Moment
from pcd_ros.world.tracking.size import BETWEEN_RETURNS
from pcd_ros.world.tracking.tracks import GATE

STEP = 0.02  # s between the offsets that are tried, up to a second either way
OFFSETS = np.arange(-1, 1 + STEP / 2, STEP).round(2)  # to add to an image's stamp
PLACE_NOISE = 0.12  # of an object's width, between it and its detection; twice that in the logarithm of the width
DECAY = 0.99  # of the support, from one look to the next
RADAR_WORTH = 0.05  # of an object that only a radar places, whose errors last for seconds
# What an offset must explain better than none: so many objects, and a share of those that tell. The share is that of
# a second, and grows with the root of the offset, since a row of parked cars lines up again at each car.
PRICE, PRICE_SHARE = 1.5, 0.2
SETTLED_LOOKS, THEN_EVERY = 50, 4  # frames


class Timing:
    """The support for every offset, summed over the frames before the one that is being scored."""

    def __init__(self) -> None:
        self.offsets = np.zeros(2)  # against the LiDAR, and against the radar
        self._support = np.zeros((2, len(OFFSETS)))
        self._frames = 0

    @property
    def offset(self) -> float:
        """Against the LiDAR, or the 3D boxes."""
        return float(self.offsets[0])

    def learn(self, frame: Frame, now: Moment, hypotheses: Hypotheses, rows: np.ndarray, columns: np.ndarray) -> bool:
        """Take in some hypotheses and some detections. True if that changes an offset by more than a step."""
        self._frames += 1
        if self._frames > SETTLED_LOOKS and self._frames % THEN_EVERY:
            return False
        sightings = rows_of(frame.sightings, hypotheses.row[rows])
        found = outermost(frame.edge_rays.take(columns, axis=0))
        same_class = frame.counts_for.take(hypotheses.label[rows], axis=0).take(columns, axis=1)
        boxes, camera = rows_of(hypotheses.boxes, rows), frame.view.placement
        self._support = DECAY * self._support + _support(sightings, boxes, found, same_class, camera, now, self.offsets)
        before, self.offsets = self.offsets.tolist(), _best_offsets(self._support)
        return any(round(abs(new - old) / STEP) > 1 for new, old in zip(self.offsets.tolist(), before, strict=True))


@kernel
def _best_offsets(support: Matrix) -> np.ndarray:
    offsets = np.zeros(len(support))
    for sensor in range(len(support)):
        telling, most = support[sensor].max() - support[sensor].sum() / len(OFFSETS), -math.inf
        for number, offset in enumerate(OFFSETS):
            net = support[sensor, number] - (PRICE * (offset != 0) + PRICE_SHARE * math.sqrt(abs(offset)) * telling)
            if net > most:
                offsets[sensor], most = offset, net
    return offsets


@kernel
def _support(
    sightings: Sightings,
    boxes: Boxes3D,
    found: Matrix,
    same_class: FlagTable,
    camera: Placement,
    now: Moment,
    offsets: Floats,
) -> np.ndarray:
    """(2, OFFSETS) how many of the objects have a detection at their bearings, which `found` has for each."""
    support = np.zeros((2, len(OFFSETS)))
    for at, box in enumerate(boxes):
        sensor = int(sightings[at]["by_radar"])
        place, velocity = camera.origin + box["centre"] * camera.facing, sightings[at]["velocity"] * camera.facing
        right, left = span_of(box["centre"], box["heading"], pair(box["sides"]))
        width = left - right
        for number, offset in enumerate(OFFSETS):
            step = offset - offsets[sensor]
            centre = seen_from(place + velocity * step, camera, now, step, half_turn_in(step, now))
            right, left = span_of(centre, along(box["heading"], complex(1, now.turn_rate * step)), pair(box["sides"]))
            fit = _best_fit((right + left) / 2, width, found, same_class[at])
            support[sensor, number] += fit * (RADAR_WORTH if sensor else 1)
    return support


@inner
def _best_fit(bearing: float, width: float, found: np.ndarray, same_class: np.ndarray) -> float:
    """From 0 to 1, of any detection with an object.

    Its `width` is the same for all offsets. Else a person who is thinner than we think would seem to be farther away,
    and so the image to be older.
    """
    noise, least = BETWEEN_RETURNS + PLACE_NOISE * width, math.inf
    for column in range(len(found)):
        apart = ((found[column, 0] + found[column, 1]) / 2 - bearing) / noise
        if same_class[column] and apart**2 < min(least, GATE):
            wider = math.log((found[column, 1] - found[column, 0]) / width) / (2 * PLACE_NOISE)
            least = min(least, apart**2 + wider**2)
    return math.exp(-least / 2)
