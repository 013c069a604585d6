"""How far the vehicle's path is shown to be free: beams have passed low over all of it, and nothing stands in it.

A LiDAR on the roof looks over a child beside the bumper, and a depth camera does not see the path's edges there. That
stretch counts as free unless something was seen to go into it.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcd_ros.world.ego import EgoState
from pcd_ros.world.kinds import A_PERSON, HEIGHT
from pcd_ros.world.lidar.beams import RING, Beams
from pcd_ros.world.lidar.sweeps import OWN_BODY

LOW_ENOUGH = A_PERSON.least[HEIGHT]  # m; a beam that passes higher could pass over a small child
FARTHEST = 20.0  # m beyond the bumper: the way to stop from 10 m/s, which is no longer creeping
BLIND = 3.0  # m beyond the bumper by which the beams must have come down; a car's roof LiDAR needs about one
FRESH = 0.5  # s by which a sweep may be older than the vehicle's pose
LINGERS = 10.0  # s for which what went out of sight by itself is taken to be still there
WELL_BELOW = 0.2  # m under a thing's top at which a beam would surely have met it
GENTLEST = 1e-6  # per metre: a straight path is an arc too

HIDDEN = np.dtype([("place", complex), ("height", float), ("stamp", float), ("seen_from", complex)])


@dataclass(frozen=True, eq=False)
class View:
    """One sweep or scan."""

    ego: EgoState
    beams: Sequence[Beams]
    cells: np.ndarray  # CELL

    def lowest_over(self, places: np.ndarray) -> np.ndarray:
        """The height of the lowest beam over each place on the ground."""
        own = self.ego.pose.inward(places)
        return np.minimum.reduce([each.over(own) for each in self.beams])


class FreePath:
    """Remembers what stood near the vehicle until beams show its place to be empty."""

    def __init__(self, front: float, width: float) -> None:
        self._front, self._width = front, width
        self._aside = np.linspace(-width / 2, width / 2, math.ceil(width / RING) + 1)
        self._near = np.zeros(0, HIDDEN)
        self._measured: tuple[object, float] = None, 0.0  # from what, and the length: each camera asks for it

    def remember(self, view: View, others: Sequence[View]) -> None:
        """Take in a new view. The `others` are the latest of the other sensors."""
        ego, cells, near = view.ego, view.cells, self._near
        within = max(self._front, OWN_BODY) + BLIND + self._width
        lowest = np.minimum.reduce([each.lowest_over(near["place"]) for each in (view, *others)])
        # What we have driven up to cannot have left unseen, however long we wait.
        has_left = (ego.stamp - near["stamp"] > LINGERS) & (np.abs(near["seen_from"] - ego.pose.origin) < RING)
        is_passed = np.abs(near["place"] - ego.pose.origin) > within
        near = near[(lowest > near["height"] - WELL_BELOW) & ~has_left & ~is_passed]

        tops = np.zeros(cells["piece"].max(initial=-1) + 1, np.float32)  # with another type than the cells', it is slow
        np.maximum.at(tops, cells["piece"], cells["height"])
        cells = cells.compress(cells["distance"] < within)
        new = np.zeros(len(cells), HIDDEN)
        new["place"], new["height"] = ego.pose.outward(cells["place"]), tops[cells["piece"]]
        new["stamp"], new["seen_from"] = ego.stamp, ego.pose.origin
        both = np.concatenate([new, near])
        self._near = both.take(np.unique(np.round(both["place"] / RING), return_index=True)[1])
        self._measured = None, 0.0

    def length(self, ego: EgoState, views: Sequence[View]) -> float:
        """Metres along the path from base_frame; 0 if nothing beyond the bumper is shown to be free."""
        views = [each for each in views if ego.stamp - each.ego.stamp < FRESH]
        if not views:
            return 0.0
        if self._measured[0] != (ego, views):
            self._measured = (ego, views), self._measure(ego, views)
        return self._measured[1]

    def _measure(self, ego: EgoState, views: Sequence[View]) -> float:
        forward, curvature = math.cos(ego.course), ego.curvature or GENTLEST
        bumper = self._front if forward > 0 else OWN_BODY
        ahead = np.arange(RING, min(FARTHEST, math.pi / abs(curvature) - bumper), RING)
        if not len(ahead):  # a turn on the spot
            return 0.0
        heading = np.exp(1j * curvature * forward * (bumper + ahead))[:, None]
        places = ego.pose.outward((heading - 1) / (1j * curvature) + 1j * heading * self._aside)
        lowest = np.minimum.reduce([each.lowest_over(places) for each in views])
        is_shown = (lowest < LOW_ENOUGH).all(axis=1)
        first = int(is_shown.argmax())
        if not is_shown[first] or ahead[first] > BLIND or np.isinf(lowest[:first]).all(axis=1).any():
            return 0.0
        shown = RING * (first + int(np.append(is_shown[first:], False).argmin()))

        things = np.concatenate([self._near["place"], *(each.ego.pose.outward(each.cells["place"]) for each in views)])
        turned = 1 + 1j * curvature * ego.pose.inward(things)  # from the arc's centre, in radii, with us at 1
        in_the_path = turned[np.abs((np.abs(turned) - 1) / curvature) < self._width / 2]
        along = forward * np.angle(in_the_path) / curvature - bumper
        nearest = along[along > 0].min(initial=math.inf) - RING / 2
        free = min(shown, float(nearest))
        return bumper + free if free > 0 else 0.0
