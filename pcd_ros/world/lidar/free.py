"""How far the vehicle's path is shown to be free: beams have passed low over all of it, and nothing stands in it.

A LiDAR on the roof looks over a child beside the bumper, and a depth camera does not see the path's edges there. That
stretch counts as free unless something was seen to go into it.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from pcd_ros.compiled import Floats, Matrix, Places, kernel
from pcd_ros.world.ego import EgoState
from pcd_ros.world.geometry import along, length
from pcd_ros.world.kinds import A_PERSON, HEIGHT
from pcd_ros.world.lidar.beams import RING, Beams
from pcd_ros.world.lidar.cells import Cells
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

    @cached_property
    def things(self) -> np.ndarray:
        """The places of its cells on the ground."""
        return self.ego.pose.outward(self.cells["place"])

    def lowest_over(self, places: np.ndarray) -> np.ndarray:
        """The height of the lowest beam over each place on the ground."""
        own = self.ego.pose.inward(places)
        return reduce(np.minimum, [each.over(own) for each in self.beams])


class FreePath:
    """Remembers what stood near the vehicle until beams show its place to be empty."""

    def __init__(self, front: float, width: float) -> None:
        self._front, self._width = front, width
        self._aside = np.linspace(-width / 2, width / 2, math.ceil(width / RING) + 1)
        self._near = np.zeros(0, HIDDEN)
        self._measured: tuple[object, float] = None, 0.0  # from what, and the length: each camera asks for it

    def remember(self, view: View, others: Sequence[View]) -> None:
        """Take in a new view. The `others` are the latest of the other sensors."""
        ego, near = view.ego, self._near
        within = max(self._front, OWN_BODY) + BLIND + self._width
        lowest = reduce(np.minimum, [each.lowest_over(near["place"]) for each in {view, *others}])
        # What we have driven up to cannot have left unseen, however long we wait.
        has_left = (ego.stamp - near["stamp"] > LINGERS) & (np.abs(near["seen_from"] - ego.pose.origin) < RING)
        is_passed = np.abs(near["place"] - ego.pose.origin) > within
        near = near.compress((lowest > near["height"] - WELL_BELOW) & ~has_left & ~is_passed)

        new = _within(view.cells, within, ego.pose.origin, ego.pose.heading, ego.stamp)
        both = np.concatenate([new, near], dtype=HIDDEN)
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
        pose = ego.pose
        places = _along_path(bumper + ahead, self._aside, pose.origin, pose.heading, curvature, forward)
        shown = _shown(reduce(np.minimum, [each.lowest_over(places) for each in views]))
        arc = pose.origin, pose.heading, curvature, forward, bumper, self._width
        things = self._near["place"].copy(), *(each.things for each in views)
        nearest = min(_first_in_path(each, *arc) for each in things) - RING / 2
        free = min(shown, nearest)
        return bumper + free if free > 0 else 0.0


@kernel
def _within(cells: Cells, within: float, origin: complex, heading: complex, stamp: float) -> np.ndarray:
    """HIDDEN for the cells that are nearer than `within`, each as high as its piece."""
    tops, near, count = np.zeros(len(cells)), np.empty(len(cells), HIDDEN), 0
    for cell in cells:
        tops[cell["piece"]] = max(tops[cell["piece"]], cell["height"])
    for cell in cells:
        if cell["distance"] < within:
            each, count = near[count], count + 1
            each["place"], each["height"] = origin + cell["place"] * heading, tops[cell["piece"]]
            each["stamp"], each["seen_from"] = stamp, origin
    return near[:count]


@kernel
def _along_path(
    ahead: Floats, aside: Floats, origin: complex, heading: complex, curvature: float, forward: float
) -> np.ndarray:
    """(ahead, aside) places on the ground."""
    places = np.empty((len(ahead), len(aside)), np.complex128)
    for row in range(len(ahead)):
        turn = cmath.rect(1.0, curvature * forward * ahead[row])
        for column in range(len(aside)):
            places[row, column] = origin + 1j * ((1 - turn) * (1 / curvature) + turn * aside[column]) * heading
    return places


@kernel
def _shown(lowest: Matrix) -> float:
    """The metres beyond the bumper that are shown to be free, given the lowest beam over each place along the path."""
    has_come_down = False
    for row in range(len(lowest)):
        is_shown, is_passed_over = True, False
        for height in lowest[row]:
            is_shown, is_passed_over = is_shown and height < LOW_ENOUGH, is_passed_over or height < math.inf
        if has_come_down and not is_shown:
            return RING * row
        if not has_come_down and (RING * (row + 1) > BLIND or not is_passed_over):
            return 0.0
        has_come_down = is_shown
    return RING * len(lowest) if has_come_down else 0.0


@kernel
def _first_in_path(
    things: Places, origin: complex, heading: complex, curvature: float, forward: float, bumper: float, width: float
) -> float:
    """The metres along the arc from the bumper to the nearest of some places on the ground; inf if none is on it."""
    nearest = math.inf
    for thing in things:
        turned = 1 + 1j * curvature * along(thing - origin, heading)  # from the arc's centre, in radii, with us at 1
        if abs(length(turned) - 1) < abs(curvature) * width / 2:
            ahead = forward * math.atan2(turned.imag, turned.real) / curvature - bumper
            nearest = min(nearest, ahead) if ahead > 0 else nearest
    return nearest
