"""The user's 3D boxes into the tracks."""

from __future__ import annotations

import math

import numpy as np

from pcd_ros.compiled import Integers, Record, inner, kernel
from pcd_ros.world.boxes.reader import WEAK, Boxes
from pcd_ros.world.geometry import along, length, pair, parts
from pcd_ros.world.moment import Moment
from pcd_ros.world.tracking.kalman import DRIVING, PLACE, correct, correct_place, start, variances
from pcd_ros.world.tracking.pairs import add_pair, room_for_pairs, track_of_each
from pcd_ros.world.tracking.size import gather_size
from pcd_ros.world.tracking.tracks import GATE, OpenTracks, Tracks

NOISE, NOISE_PER_METRE = 0.25, 0.005  # of a box's place, in metres
LOOSENESS = 1 / 16  # m² for each metre of a side, along which a long box slides
OTHER_CLASS = 4.0  # squared deviations
SPEED_NOISE = 1.0  # m/s, of a velocity that the source gives


def add_boxes(tracks: np.ndarray, used: int, boxes: np.ndarray, now: Moment) -> int:
    """Update the tracks, and return the number of rows then in use."""
    rows = track_of_each(_possible_pairs(tracks[:used], boxes, now), len(boxes))
    return _measure_all(tracks, used, boxes, rows, now)


@kernel
def _possible_pairs(tracks: Tracks, boxes: Boxes, now: Moment) -> np.ndarray:
    pairs, count = room_for_pairs(len(boxes)), 0
    for number, box in enumerate(boxes):
        for row, track in enumerate(tracks):
            count = add_pair(pairs, count, _gain(track, box, now), number, row)
    return pairs[:count]


@inner
def _noise(box: Record, now: Moment) -> float:
    return NOISE + NOISE_PER_METRE * length(box["place"] - now.origin)


@inner
def _gain(track: Record, box: Record, now: Moment) -> float:
    if box["name"] or track["name"]:
        return GATE if box["name"] == track["name"] else -math.inf
    offset = parts(along(box["place"] - track["place"], track["heading"]))
    predicted = variances(track, PLACE, track["heading"])
    miss, vagueness = OTHER_CLASS * (box["label"] != track["label"]), 0.0
    for axis in range(2):
        variance = predicted[axis] + _noise(box, now) ** 2 + LOOSENESS * track["sides"][axis]
        miss, vagueness = miss + offset[axis] ** 2 / variance, vagueness + math.log(variance)
    return box["rank"] - miss - vagueness if miss < GATE + OTHER_CLASS else -math.inf


@kernel
def _measure_all(tracks: OpenTracks, used: int, boxes: Boxes, rows: Integers, now: Moment) -> int:
    for number, box in enumerate(boxes):
        row = rows[number]
        if row < 0:
            start(tracks[used], box["place"], box["heading"], DRIVING, now.stamp)
            row, used = used, used + 1
        _measure(tracks[row], box, now)
        tracks[row]["row"] = number
    return used


@inner
def _measure(track: Record, box: Record, now: Moment) -> None:
    correct_place(track, box["place"], box["heading"], (_noise(box, now), _noise(box, now)), 0.0)
    if not math.isnan(box["velocity"].real):
        correct(track, 0j, 1 + 0j, box["velocity"].real, SPEED_NOISE)
        correct(track, 0j, 1j, box["velocity"].imag, SPEED_NOISE)
    if box["rank"] != WEAK or not track["support"]:
        gather_size(track, pair(box["sides"]), box["height"], 1 / 2)
        track["label"] = box["label"]
    if box["rank"] != WEAK:
        track["measured"], track["farthest"] = now.stamp, max(track["farthest"], length(box["place"] - now.origin))
    track["heading"] = box["heading"]
    track["ground"], track["name"], track["rank"], track["seen"] = box["ground"], box["name"], box["rank"], now.stamp
    track["is_whole"], track["lengthwise"], track["completeness"] = True, True, 1.0
