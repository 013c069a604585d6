"""The frames of the scripted detector: exact boxes from the truth, less what its eyesight loses, and its ghosts."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from pcd_ros.sensors.types import Detections
from pcd_ros.simulation.eyesight import CONFIDENCE, Ability, Eyesight, Sightings, bearings_of, rank_of
from pcd_ros.simulation.optics import Optics
from pcd_ros.simulation.scene import Scene
from pcd_ros.simulation.truth import probes_in_sight

GHOST_SIZES = {"vehicle": (4.4, 1.8, 1.5), "pedestrian": (0.6, 0.6, 1.75), "cyclist": (1.8, 0.7, 1.8)}  # m
_GHOST_AREA = ((15.0, -4.0), (60.0, 7.0))  # m ahead and to the left, from and to: the whole road
_CHANCES = 4099  # a prime, so that a walk through the table in steps of any size takes long to repeat


@dataclass(frozen=True)
class _Ghost:
    class_name: str
    place: complex  # along and across the road
    end: float


class Script:
    """What a scripted detector of any kind finds, and its ghosts. It is given each of its scenes, in order.

    Whether a frame falls in a run of misses depends on the object and the time alone, not on what the vehicle does.
    """

    def __init__(self, eyesight: Eyesight, random: np.random.Generator) -> None:
        self._eyesight, self._random = eyesight, random
        self._chances = random.permutation((np.arange(_CHANCES) + 0.5) / _CHANCES)
        self._had_since = np.full(len(eyesight.by_day), math.inf)  # s, by track: in reach and in sight without a break
        self._ghosts: list[_Ghost] = []
        self._previous = 0.0  # s, the time of the frame before

    def finds(self, seen: Sightings, in_sight: np.ndarray, scene: Scene) -> tuple[np.ndarray, np.ndarray]:
        """(N,) whether it finds each of the road users in its view, and (N,) with what confidence."""
        ability, tracks = self._eyesight.ability(seen, scene.scheduled), seen.track
        has = (seen.distance < ability.reach) & in_sight
        since = np.minimum(self._had_since[tracks], scene.time)
        self._had_since[:] = math.inf
        self._had_since[tracks[has]] = since[has]
        found = has & (scene.time - since >= ability.pick_up - 1e-6) & ~self._lapses(ability, tracks, scene.time)
        return found, ability.confidence

    def ghosts(self, scene: Scene) -> list[_Ghost]:
        """They stand on the road, so that a vehicle would brake for those in its path."""
        self._ghosts = [ghost for ghost in self._ghosts if ghost.end > scene.time]
        for failure in self._eyesight.ghosts:
            expected = (failure.rate or 0) * failure.strength(scene.scheduled) * (scene.time - self._previous)
            for _ in range(self._random.poisson(expected)):
                place = scene.travelled + complex(*self._random.uniform(*_GHOST_AREA))
                class_name = str(self._random.choice(list(GHOST_SIZES)))
                self._ghosts.append(_Ghost(class_name, place, scene.time + (failure.seconds or 0)))
        self._previous = scene.time
        return self._ghosts

    def _lapses(self, ability: Ability, tracks: np.ndarray, time: float) -> np.ndarray:
        missed = np.zeros(len(tracks), bool)
        for chance, seconds in ability.lapses:
            if seconds == math.inf:
                missed |= rank_of(tracks) < chance
            else:
                own = self._chances[tracks % _CHANCES]  # objects begin their runs at different times
                run = (time / seconds + own).astype(np.int64) + round(1000 * seconds)
                missed |= self._chances[(run + (own * _CHANCES).astype(np.int64)) % _CHANCES] < chance
        return missed


class ScriptedDetector:
    """One camera's detector. It is given each scene that the camera takes, in order."""

    def __init__(self, eyesight: Eyesight, optics: Optics, random: np.random.Generator) -> None:
        self._eyesight, self._optics, self._script = eyesight, optics, Script(eyesight, random)

    def detect(self, scene: Scene, stamp: float) -> Detections:
        """Its answer to the picture of this scene."""
        scene = scene.without(self._eyesight.left_out(scene.bodies, scene.scheduled))
        bodies, optics = scene.bodies, self._optics
        rows, whole = optics.outlines(bodies, bodies.distance < self._eyesight.by_day[bodies.track])
        boxes, tracks = optics.cut(whole), bodies.track[rows]
        middle = (boxes[:, :2] + boxes[:, 2:]) / (2 * optics.width, 2 * optics.height)
        seen = Sightings(tracks, bodies.distance[rows], bearings_of(bodies.centre[rows]), middle)
        found, confidence = self._script.finds(seen, probes_in_sight(scene, optics, rows, boxes) > 0, scene)
        real = Detections(stamp, "", boxes[found], confidence[found], bodies.roster.class_name[tracks[found]])
        return self._with_ghosts(real, scene) if self._eyesight.ghosts else real

    def _with_ghosts(self, real: Detections, scene: Scene) -> Detections:
        ghosts = self._script.ghosts(scene)
        shown = [(ghost.class_name, box) for ghost in ghosts if (box := self._box_of(ghost, scene)) is not None]
        return Detections(
            real.stamp,
            real.frame_id,
            np.vstack([real.box, *(box for _, box in shown)]),
            np.append(real.confidence, np.full(len(shown), CONFIDENCE)),
            np.array([*real.class_name, *(class_name for class_name, _ in shown)], str),
        )

    def _box_of(self, ghost: _Ghost, scene: Scene) -> np.ndarray | None:
        (_, width, height), (bend, bank) = GHOST_SIZES[ghost.class_name], scene.road.bowl
        sides = scene.road.seen_from(scene.travelled, ghost.place + np.array([0.5j, -0.5j]) * width)[0]
        ground = bend * sides.real**2 + bank * sides.imag**2
        corners = np.column_stack([sides.real, sides.imag, ground + np.array([height, 0])])
        pixels = self._optics.project(corners)
        box = self._optics.cut(np.concatenate([pixels.min(axis=0), pixels.max(axis=0)]))
        return box if self._optics.depth(corners).min() > 1 and (box[2:] > box[:2]).all() else None
