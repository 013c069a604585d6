"""The scripted detector's true PCD, worked out from its eyesight and not measured."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from pcd_ros.settings import Rule
from pcd_ros.simulation.actors import CLASS_OF_KIND, Actor
from pcd_ros.simulation.eyesight import Eyesight, Sightings, bearings_of
from pcd_ros.simulation.optics import Optics
from pcd_ros.simulation.road import HORIZON
from pcd_ros.simulation.scene import Roster

_STEP = 0.5  # m
_MOST = 60  # road users of a class that stand for all of them
_ON_THE_ROAD = 12.0  # m from the vehicle's lane; what starts farther out is going to cross it

InView = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]  # of (N, 3) points: `Sightings.middle`, and (N,) bool


@dataclass(frozen=True)
class _Approaches:
    """M road users, each at D distances on a straight road."""

    seen: Sightings  # of M times D
    in_view: np.ndarray  # (M, D)
    along: np.ndarray  # (M, 1) m/s at which each moves along the road
    distances: np.ndarray  # (D,)


class TrueRange:
    """How far the detector meets a rule on road users that the vehicle approaches from afar, with a clear view.

    Its boxes are exact, so a hit's quality is its confidence. The `roster` must hold each class that is asked for.
    """

    def __init__(self, eyesight: Eyesight, view: Optics | InView, roster: Roster) -> None:
        self._eyesight, self._roster = eyesight, roster
        self._in_view = partial(_in_the_picture, view) if isinstance(view, Optics) else view
        self._approaches: dict[tuple[str, bool], _Approaches] = {}
        self._latest: dict[tuple[str, Rule, bool], tuple[tuple[float, ...], float | None, float]] = {}

    def pcd(self, class_name: str, rule: Rule, time: float, speed: float, in_path: bool) -> float:
        """m, over all road users of a class in their own lanes, or for the worst of them `in_path`."""
        key, state = (class_name, rule, in_path), self._eyesight.state(time)
        known_state, known_speed, pcd = self._latest.get(key, (None, None, 0.0))
        if state == known_state and known_speed in (None, speed):
            return pcd
        if (class_name, in_path) not in self._approaches:
            self._approaches[class_name, in_path] = self._approaches_of(class_name, in_path)
        approaches = self._approaches[class_name, in_path]
        seen, shape = approaches.seen, approaches.in_view.shape
        ability = self._eyesight.ability(seen, time)
        closing = np.broadcast_to(np.maximum(speed - approaches.along, 0), shape).ravel()
        meets = (seen.distance < ability.reach - closing * ability.pick_up) & (ability.confidence > rule.quality)
        # The same objects rank lowest for every failure that lasts for ever.
        lasting = [self._eyesight.invisible(seen, time), *(each for each, span in ability.lapses if span == math.inf)]
        chance = meets * (1 - np.max(lasting, axis=0))
        for missed, seconds in ability.lapses:
            if seconds < math.inf:
                chance *= 1 - missed
        margin, judged = (chance.reshape(shape) - rule.probability) * approaches.in_view, approaches.in_view
        if not in_path:
            margin, judged = margin.sum(axis=0, keepdims=True), np.array([judged.any(axis=0)])
        so_far_met = ~np.logical_or.accumulate(judged & (margin < 1e-9), axis=1)
        pcd = float((approaches.distances * (so_far_met & judged)).max(axis=1).min())
        self._latest[key] = state, speed if ability.pick_up.any() else None, pcd
        return pcd

    def _approaches_of(self, class_name: str, in_path: bool) -> _Approaches:
        roster = self._roster
        tracks = np.flatnonzero(roster.class_name == class_name)
        if in_path:  # the lowest and the tallest of each kind
            by_kind = [tracks[roster.kind[tracks] == kind] for kind in np.unique(roster.kind[tracks])]
            tracks = np.array([own[pick(roster.height[own])] for own in by_kind for pick in (np.argmin, np.argmax)])
        else:
            tracks = tracks[np.linspace(0, len(tracks) - 1, min(len(tracks), _MOST)).astype(int)]
        actors = [roster.actors[track] for track in tracks.tolist()]
        across = np.array([[0.0 if in_path or abs(actor.y) > _ON_THE_ROAD else actor.y] for actor in actors])
        along = np.array([[0.0 if in_path else actor.speed * math.cos(actor.heading)] for actor in actors])
        distances = np.arange(_STEP, min(self._eyesight.by_day[tracks].max() + 2 * _STEP, HORIZON), _STEP)
        _, length, width = roster.footprint[tracks].T[:, :, None]
        beside = np.maximum(np.abs(across) - width / 2, 0)
        ahead = np.sqrt(np.maximum(distances**2 - beside**2, 0)) + length / 2
        centres = np.dstack(np.broadcast_arrays(ahead, across, roster.height[tracks, None] / 2)).reshape(-1, 3)
        middle, in_view = self._in_view(centres)
        seen = Sightings(tracks.repeat(len(distances)), np.tile(distances, len(tracks)), bearings_of(centres), middle)
        return _Approaches(seen, in_view.reshape(ahead.shape), along, distances)


def _in_the_picture(optics: Optics, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    middle = optics.project(centres) / (optics.width, optics.height)
    return middle, ((middle > 0) & (middle < 1)).all(axis=1) & (optics.depth(centres) > 1)


def with_usual_kinds(roster: Roster) -> Roster:
    """A class that a drive lacks is taken to be of its usual kind."""
    lacking = [kind for kind in ("sedan", "pedestrian", "cyclist") if CLASS_OF_KIND[kind] not in roster.class_name]
    return Roster([*roster.actors, *(Actor(kind, 0, 0, 0, 0, (0, 0, 0), (0, 0, 0), 1) for kind in lacking)])
