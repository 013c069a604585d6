"""A radar's returns as the tracks take them: few, on the ground, with their speed over it."""

from __future__ import annotations

from typing import Annotated

import numpy as np

from pcd_ros.compiled import array_of
from pcd_ros.world.ego import EgoState
from pcd_ros.world.radar.scans import SPEED_NOISE, Scan

POOL = 1.5  # m, and m/s; an imaging radar's returns are pooled in cells this large
MOST_RETURNS = 200
CELLS = 2048  # of those along each axis

RETURN = np.dtype(
    [
        ("place", np.complex128),  # on the ground
        ("sight", np.complex128),  # from the radar to it
        ("speed", np.float64),  # m/s over the ground along `sight`
        ("moving", np.bool_),
    ],
    align=True,
)
Returns = Annotated[np.ndarray, array_of(RETURN)]


def pooled(scan: Scan, speed: np.ndarray, ego: EgoState) -> np.ndarray:
    """The nearest first, given each one's `speed` over the ground. Of too many, those that move are kept."""
    cell = np.round(scan.sight / POOL)
    key = (cell.real * CELLS + cell.imag) * CELLS + np.round(speed / POOL)
    _, pool, count = np.unique(key, return_inverse=True, return_counts=True)
    sight = (np.bincount(pool, scan.sight.real) + 1j * np.bincount(pool, scan.sight.imag)) / count
    returns, pose = np.zeros(len(count), RETURN), ego.at(scan.stamp).pose
    returns["place"], returns["sight"] = pose.outward(scan.origin + sight), sight * pose.heading
    returns["speed"] = np.bincount(pool, speed) / count
    returns["moving"] = np.abs(returns["speed"]) > 2 * SPEED_NOISE
    kept = np.lexsort((np.abs(sight), ~returns["moving"]))[:MOST_RETURNS]
    return returns.take(kept[np.abs(sight[kept]).argsort(kind="stable")])
