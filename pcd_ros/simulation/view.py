"""What one camera makes of a scene: its picture, and the boxes of a scripted detector."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from pcd_ros.boxes import iou
from pcd_ros.sensors.types import Detections
from pcd_ros.settings.faults import Fault
from pcd_ros.simulation.camera import Renderer
from pcd_ros.simulation.pinhole import Pinhole
from pcd_ros.simulation.scenario import DetectorSpec, Scenario
from pcd_ros.simulation.scene import Body, Scene
from pcd_ros.simulation.scenery import Road
from pcd_ros.simulation.situation import Located
from pcd_ros.simulation.truth import label
from pcd_ros.simulation.weather import Weather

_GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples spread evenly, so that even a few objects have the share asked for
_ON_IT = 0.3  # IoU from which a box is on a road user
_CONFIDENCE = 0.95
# How the default detector fares on simulated pictures, roughly.
_LEAST_CONTRAST = 0.09  # that it needs, which is left at 0.8 of the visibility
_REACH_BY_NIGHT = 0.55  # of that by day


class View:
    """One camera of a scenario, with the faults that leave road users out of its sight."""

    def __init__(self, scenario: Scenario, name: str) -> None:
        self.lens = Pinhole(scenario.ring[name])
        self._scenario, self._name, self._faults = scenario, name, scenario.faults_of(name)

    def picture(self, scene: Scene, random: np.random.Generator) -> np.ndarray:
        """(H, W, 3) uint8 BGR, before the faults that any recording can have."""
        return self._renderer.render(self._shown(scene), random)

    def detections(self, scene: Scene, stamp: float) -> Detections:
        """The exact box of each road user that is in the picture, within reach, and not behind mud or a cover."""
        reach = (self._scenario.detector or DetectorSpec()).model_dump()
        near = [body for body in self._shown(scene).bodies if body.distance < max(reach.values())]
        labels = label(replace(scene, bodies=near), self.lens, Road.of(self._scenario), stamp)
        weather = Weather.at([*self._scenario.weather.values(), *self._faults], scene.time)
        by_day = np.array([reach[name] for name in labels.class_name])
        found = labels.distance < by_day * np.interp(weather.daylight, (0, 0.5), (_REACH_BY_NIGHT, 1))
        found &= np.exp(-weather.extinction * labels.distance) > _LEAST_CONTRAST
        middle = (labels.box[:, :2] + labels.box[:, 2:]) / 2 / (self.lens.width, self.lens.height)
        for fault in self._faults:
            if fault.kind in ("mud", "covered") and fault.active(scene.time):
                area = fault.area if fault.kind == "mud" else (0, 0, 1, 1)
                found &= ((middle < area[:2]) | (middle > area[2:])).any(axis=1)
        return Detections(stamp, "", labels.box[found], np.full(found.sum(), _CONFIDENCE), labels.class_name[found])

    def locate(self, scene: Scene, boxes: np.ndarray) -> Located:
        """The road user that each of (N, 4) boxes overlaps most, or else the ground at its foot."""
        outlines = [(body, self.lens.box(body)) for body in scene.bodies if body.actor.class_name and len(boxes)]
        bodies = [body for body, box in outlines if box is not None]
        overlap = iou(boxes, self.lens.cut(np.reshape([box for _, box in outlines if box is not None], (-1, 4))))
        track, place = np.full(len(boxes), -1), np.full(len(boxes), complex(math.nan, math.nan))
        for row, (x1, _, x2, y2) in enumerate(boxes):
            if overlap[row].max(initial=0) > _ON_IT:
                body = bodies[overlap[row].argmax()]
                track[row], place[row] = body.track, body.place
            elif (ray := self.lens.rays(np.array([(x1 + x2) / 2]), np.array([y2])).ravel())[2] < 0:
                foot = self.lens.position - ray * self.lens.position[2] / ray[2]
                along, across = Road.of(self._scenario).coordinates(foot[:1], foot[1:2])
                place[row] = complex(scene.travelled + along[0], across[0])
        return Located(track, place.real, place.imag)

    def _shown(self, scene: Scene) -> Scene:
        faults = [fault for fault in self._faults if fault.kind == "invisible" and fault.active(scene.time)]
        return replace(scene, bodies=[body for body in scene.bodies if not any(_hides(each, body) for each in faults)])

    @cached_property
    def _renderer(self) -> Renderer:
        return Renderer(self._scenario, self._name)


def _hides(fault: Fault, body: Body) -> bool:
    actor, (right, left) = body.actor, fault.bearings
    bearing = math.degrees(math.atan2(body.centre[1], body.centre[0]))
    return (
        bool(actor.class_name)
        and (not fault.actors or actor.kind in fault.actors or actor.class_name in fault.actors)
        and fault.farther_than <= body.distance < (fault.nearer_than or math.inf)
        and (bearing - right) % 360 <= ((left - right) % 360 or 360)
        and body.track * _GOLDEN % 1 < fault.share
    )
