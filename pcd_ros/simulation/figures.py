"""The shapes of each kind of actor: standing first, and then each phase of its stride if it has one."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import numpy as np

from pcd_ros.simulation import people, riders, roadside, vehicles
from pcd_ros.simulation.actors import Actor
from pcd_ros.simulation.shape_bank import ShapeBank
from pcd_ros.simulation.shapes import Shape

_HEADROOM = 4.0  # m; a vehicle passes under what is higher
_STRIDES = {
    "pedestrian": people.STRIDE,
    "child": people.STRIDE,
    "runner": 2 * people.STRIDE,
    "cyclist": riders.PEDAL_TURN,
}
_RIGID = {
    "motorcycle": riders.motorcyclist,
    "covered": vehicles.covered_vehicle,
    "pole": roadside.pole,
    "hedge": roadside.hedge,
    "bollard": roadside.bollard,
    "wall": roadside.wall,
}


class Figures:
    """The shapes of a drive's actors."""

    def __init__(self, actors: Sequence[Actor]) -> None:
        striding = {actor.kind for actor in actors if actor.kind in _STRIDES and (actor.speed or actor.then)}
        shapes, first = [roadside.pole()], {}  # a bank is never empty
        for kind in sorted({actor.kind for actor in actors}):
            first[kind] = len(shapes)
            shapes += [shape_of(kind, phase) for phase in (None, *(range(people.PHASES) if kind in striding else ()))]
        self.bank = ShapeBank(shapes)
        self._first = np.array([first[actor.kind] for actor in actors], np.int64)
        self._strides = np.array([actor.kind in striding for actor in actors], bool)
        self._stride = np.array([_STRIDES.get(a.kind, 1) * (a.scale if a.kind == "child" else 1) for a in actors])
        self._start = np.array([actor.x for actor in actors])  # which keeps walkers out of step

    def shapes(self, tracks: np.ndarray, covered: np.ndarray, speed: np.ndarray) -> np.ndarray:
        """Indices into the bank, for actors that have covered so many metres."""
        phase = ((self._start[tracks] + covered) / self._stride[tracks] % 1 * people.PHASES).astype(np.int64)
        return self._first[tracks] + np.where(self._strides[tracks] & (speed > 0), 1 + phase % people.PHASES, 0)


def shape_of(kind: str, phase: int | None = None) -> Shape:
    """In one phase of its stride, or standing for None."""
    if kind == "cyclist":
        return riders.cyclist(phase or 0)
    if kind in _STRIDES:
        return people.person(phase, child=kind == "child", running=kind == "runner")
    return _RIGID[kind]() if kind in _RIGID else vehicles.vehicle(kind)


@cache
def footprint(kind: str) -> np.ndarray:
    """How far ahead of its origin the middle lies, the length and the width, of what a vehicle could hit."""
    corners = shape_of(kind).corners
    corners = corners[corners[:, 2] < _HEADROOM]
    low, high = corners.min(axis=0), corners.max(axis=0)
    return np.array([(low[0] + high[0]) / 2, high[0] - low[0], high[1] - low[1]])
