"""How well a track's size and speed suit each kind of road user."""

from __future__ import annotations

import math

import numpy as np

from pcd_ros.compiled import IntegerTable, Record, inner, kernel
from pcd_ros.world.geometry import length
from pcd_ros.world.kinds import HEIGHT, LENGTH, RUNNING, WIDTH, Shape
from pcd_ros.world.tracking.size import BETWEEN_RETURNS, by_axis
from pcd_ros.world.tracking.tracks import FEWEST_POINTS, NO_LABEL, SETTLED, Tracks

SIZE_NOISE = 0.12  # m
UNUSUAL_SPEED = 0.4  # the fit of what is too slow or too fast for its kind's habits


@inner
def fit_of(track: Record, kind: Record, distance: float) -> float:
    """From 0 to 1."""
    speed = length(track["velocity"]) if track["moves"] else 0.0
    if speed > kind["fastest"]:
        return 0.0
    # In fog, on black paint or behind a truck, a LiDAR gets little of a vehicle but its lamps and its plate.
    only_heard = track["doppler"] > SETTLED and speed > RUNNING and track["points"] < 2 * FEWEST_POINTS
    if not track["sweeps"] or (only_heard and kind["shape"] == Shape.VEHICLE and not _too_large(track, kind)):
        return 1.0 if kind["shape"] == Shape.VEHICLE else 0.0
    by_speed = 1.0 if kind["usual_speeds"][0] <= speed <= kind["usual_speeds"][1] else UNUSUAL_SPEED
    squares = _too_large(track, kind) ** 2 + _too_small(track, kind, BETWEEN_RETURNS * distance) ** 2
    return kind["prior"] * by_speed * math.exp(-squares / (2 * SIZE_NOISE**2))


@inner
def _too_large(track: Record, kind: Record) -> float:
    sides, most = track["sides"], kind["most"]
    longer, shorter = max(sides[0], sides[1]), min(sides[0], sides[1])
    return max(longer - most[LENGTH], shorter - most[WIDTH], track["height"] - most[HEIGHT], 0.0)


@inner
def _too_small(track: Record, kind: Record, unseen: float) -> float:
    """Only its side or only its end may show. Which of them that is, is known only while it moves."""
    sides, latest = track["sides"], track["latest_sides"]  # a car that comes out from behind another grows quickly
    least, (long, wide) = kind["least"], by_axis(track, max(sides[0], latest[0]), max(sides[1], latest[1]))
    too_short = min(least[LENGTH] - long, least[WIDTH] - (wide if track["moves"] else max(long, wide))) - unseen
    return max(too_short, least[HEIGHT] - track["height"] - max(unseen, track["unseen_height"]), 0.0)


@kernel
def fit_of_choices(tracks: Tracks, choices: IntegerTable) -> np.ndarray:
    """(tracks, choices) for rows of a kind and a class. A track whose source gives its class fits that alone."""
    fits = np.zeros((len(tracks), len(choices)))
    for row, track in enumerate(tracks):
        for column in range(len(choices)):
            kind, label = choices[column, 0], choices[column, 1]
            if track["label"] == NO_LABEL:
                fits[row, column] = track["fit"][kind]
            elif track["label"] == label and track["kind"] == kind:
                fits[row, column] = 1.0
    return fits
