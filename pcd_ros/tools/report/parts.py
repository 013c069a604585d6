"""The parts into which the pages divide a class's samples."""

from __future__ import annotations

import math
from itertools import pairwise

import numpy as np

from pcd_ros.samples import Samples
from pcd_ros.settings import Settings

DISTANCES = (0.0, 15.0, 30.0, 45.0, 60.0, 90.0, math.inf)  # m
HEIGHTS = (0.0, 1.3, 2.0, 2.8, math.inf)  # m: children and low things; adults and cars; vans; trucks and buses
USUAL_SIZE = (0.0, 0.8, 1.25, math.inf)  # as a share of the class's median
USUAL_NAMES = ("lower than usual", "of the usual height", "taller than usual")


def band_name(low: float, high: float) -> str:
    """An interval of metres in words."""
    return f"under {high:g} m" if not low else f"from {low:g} m" if math.isinf(high) else f"{low:g} to {high:g} m"


def bearings_name(right: float, left: float) -> str:
    """An interval of bearings in words, from left to right as a driver sees it."""

    def side(bearing: float) -> str:
        degrees = round(math.degrees(bearing - 2 * math.pi * (bearing > math.pi + 1e-6)))
        return "ahead" if not degrees else f"{abs(degrees)}° {'left' if degrees > 0 else 'right'}"

    return f"{side(left)} to {side(right)}"


def fails_braking(samples: Samples, settings: Settings) -> np.ndarray:
    """(N,) bool: the misses and poor detections, which do not reach the quality of their class's braking rule."""
    failed = np.zeros(len(samples), bool)
    for name in settings.classes:
        failed |= (samples.class_name == name) & (samples.quality <= settings.rules_of(name)["braking"].quality)
    return failed


def by_size(samples: Samples) -> dict[str, np.ndarray]:
    """The rows of each size that occurs. An object stays in one, by its mean height.

    Without heights, its box's height times its distance tells how it stands among its class.
    """
    height, names, edges = samples.height, [f"{band_name(*band)} tall" for band in pairwise(HEIGHTS)], list(HEIGHTS)
    if not height.any():
        height = np.maximum(samples.box[:, 3] - samples.box[:, 1], 0) * samples.distance
        if not height.any():
            return {}
        names, edges = list(USUAL_NAMES), list(np.median(height[height > 0]) * np.array(USUAL_SIZE))
    track = np.unique(samples.track, return_inverse=True)[1]
    mean = (np.bincount(track, height) / np.maximum(np.bincount(track, height > 0), 1))[track]
    parts = {name: (low < mean) & (mean <= high) for name, (low, high) in zip(names, pairwise(edges), strict=True)}
    return {name: rows for name, rows in parts.items() if rows.any()}
