"""The world at one instant, in the vehicle's frame: x forward, y left, z up, the origin on the ground."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from pcd_ros.simulation import materials, people, riders, roadside, scenery, vehicles
from pcd_ros.simulation.population import HORIZON, Actor, Route, populate
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.shapes import Shape, Surface
from pcd_ros.simulation.weather import Weather

SCENERY = -1  # in place of a body's index
_BEHIND = 60.0  # m; nothing farther behind is simulated, unless the vehicle looks or drives that way
_ROW_REFLECTIVITY = 0.35
_PER_GREY_LEVEL = 0.0014  # the ground's reflectivity, which makes asphalt 0.16


@dataclass(frozen=True)
class Body:
    """An actor where it is now."""

    track: int
    actor: Actor
    shape: Shape
    position: np.ndarray  # (3,)
    rotation: np.ndarray  # (3, 3) the vehicle's frame from the shape's
    velocity: np.ndarray  # (3,) over the ground

    def placed(self, points: np.ndarray) -> np.ndarray:
        """(N, 3) points of the shape in the vehicle's frame."""
        return self.actor.scale * points @ self.rotation.T + self.position

    @cached_property
    def centre(self) -> np.ndarray:
        """(3,) the middle of its bounding box."""
        return self.placed((self.shape.low + self.shape.high) / 2)

    @cached_property
    def size(self) -> np.ndarray:
        """(3,) length, width, height."""
        return self.actor.scale * (self.shape.high - self.shape.low)

    @property
    def distance(self) -> float:
        """Along the ground from the vehicle's origin to the nearest point of its bounding box."""
        outside = np.maximum(np.abs(self.centre @ self.rotation) - self.size / 2, 0)
        return math.hypot(outside[0], outside[1])

    def cast(self, origin: np.ndarray, rays: np.ndarray) -> Surface:
        """Where (3, N) rays in the vehicle's frame meet it."""
        inward = (self.rotation.T / self.actor.scale).astype(np.float32)
        return self.shape.cast(inward @ (origin - self.position).astype(np.float32), inward @ rays)


@dataclass(frozen=True)
class Hits:
    """What each of N unit rays meets first."""

    range: np.ndarray  # (N,) m; scenery.FAR for nothing
    body: np.ndarray  # (N,) index into the scene's bodies, or SCENERY
    reflectivity: np.ndarray  # (N,) in the near infrared, at this angle of incidence


@dataclass(frozen=True)
class Scene:
    """All that the sensors can see at one time."""

    time: float
    travelled: float  # m
    speed: float  # m/s, negative in reverse
    yaw_rate: float  # rad/s
    weather: Weather
    bodies: list[Body]

    def flow(self, points: np.ndarray) -> np.ndarray:
        """(N, 3) m/s at which (N, 3) points that stand on the ground move through the vehicle's frame."""
        x, y = points[:, 0], points[:, 1]
        return np.column_stack([self.yaw_rate * y - self.speed, -self.yaw_rate * x, np.zeros(len(x))])

    def velocities(self, owner: np.ndarray) -> np.ndarray:
        """(N, 3) m/s over the ground of the bodies with these indices, or of the SCENERY."""
        return np.array([body.velocity for body in self.bodies] + [np.zeros(3)])[owner]

    def cast(self, origin: np.ndarray, rays: np.ndarray, backdrop: scenery.Backdrop) -> Hits:
        """Follow (3, N) float32 unit rays, whose `backdrop` is known, to the first thing in their way."""
        texture = scenery.texture()
        column = ((backdrop.x + self.travelled % scenery.PERIOD) * scenery.ALONG).astype(np.intp) % texture.shape[1]
        texel = texture.reshape(-1, 4).take(backdrop.texel_row.astype(np.intp) * texture.shape[1] + column, axis=0)
        ranges = np.where(texel[:, 3] > 0, backdrop.t, np.float32(scenery.FAR))
        glancing = np.sqrt(np.abs(rays[2])) * (1 - 0.6 * self.weather.wetness)  # a wet road is a mirror
        reflectivity = np.where(backdrop.on_ground, _PER_GREY_LEVEL * texel[:, 1] * glancing, _ROW_REFLECTIVITY)
        owner = np.full(len(ranges), SCENERY)

        for index, body in enumerate(self.bodies):
            offset = (body.centre - origin).astype(np.float32)
            tangent_squared = float(offset @ offset - body.size @ body.size / 4)
            near = np.flatnonzero(offset @ rays > (math.sqrt(tangent_squared) if tangent_squared > 0 else -math.inf))
            if not len(near):
                continue
            surface = body.cast(origin, rays.take(near, axis=1))
            hit = near[surface.ray]
            incidence = np.abs((body.rotation @ surface.normal * rays.take(hit, axis=1)).sum(axis=0))
            returned = materials.reflectivity(body.actor.colour)[surface.material] * incidence
            first = surface.t < ranges[hit]
            hit = hit[first]
            ranges[hit], owner[hit], reflectivity[hit] = surface.t[first], index, returned[first]
        return Hits(ranges, owner, reflectivity)


class World:
    """A scenario's actors and weather over time."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self.route, self.road = Route(scenario), scenery.Road.of(scenario)
        self._actors = populate(scenario, self.route)
        motion = [(a.x, a.y, a.speed * math.cos(a.heading), a.speed * math.sin(a.heading)) for a in self._actors]
        self._start, self._velocity = np.hsplit(np.reshape(motion, (-1, 4)), 2)
        looks_back = self.route.reverses or any(camera.yaw for camera in scenario.ring.values())
        half_turn = math.pi * abs(scenario.bend) or math.inf  # a longer road would run into itself
        self._span = -min(HORIZON if looks_back else _BEHIND, half_turn), min(HORIZON, half_turn)

    def at(self, time: float) -> Scene:
        """The scene `time` seconds into the drive."""
        travelled, speed = self.route.distance(time), self.route.speed(time)
        x, y = (self._start + time * self._velocity - (travelled, 0)).T
        present = (x > self._span[0]) & (x < self._span[1]) & (y > scenery.ROWS[0]) & (y < scenery.ROWS[1])
        present &= self.road.bowl[0] * x * x < scenery.HILL_HEIGHT
        bodies = [self._body(track, x[track], y[track], time) for track in np.flatnonzero(present).tolist()]
        weather = Weather.at(self._scenario.weather.values(), time)
        return Scene(time, travelled, speed, speed * self.road.curvature, weather, bodies)

    def _body(self, track: int, along: float, across: float, time: float) -> Body:
        actor, road = self._actors[track], self.road
        (x, y), (bend, bank) = road.place(along, across), road.bowl
        yaw, climb = actor.heading + road.curvature * along, math.atan(2 * x * bend)
        cos, sin, level, up = math.cos(yaw), math.sin(yaw), math.cos(climb), math.sin(climb)
        rotation = np.array([[level * cos, -level * sin, -up], [sin, cos, 0], [up * cos, -up * sin, level]])
        if bank and actor.class_name == "vehicle":  # people and poles stay upright
            lean = math.atan(2 * y * bank)
            rotation = cv2.Rodrigues(np.array([lean, 0.0, 0.0]))[0] @ rotation
        velocity = actor.speed * rotation[:, 0]
        if road.curvature:  # actors keep abreast of a point on the vehicle's lane, so the outer ones are faster
            gain = -road.curvature * across * actor.speed * math.cos(actor.heading)
            velocity += gain * (math.cos(actor.heading) * rotation[:, 0] - math.sin(actor.heading) * rotation[:, 1])
        position = np.array([x, y, scenery.ground_height(x, road.slope) + bank * y * y])
        return Body(track, actor, _shape(actor, time), position, rotation, velocity)


def _shape(actor: Actor, time: float) -> Shape:
    def phase(stride: float) -> int | None:
        return int((actor.x + actor.speed * time) / stride % 1 * people.PHASES) if actor.speed else None

    match actor.kind:
        case "pedestrian":
            return people.person(phase(people.STRIDE))
        case "child":
            return people.person(phase(people.STRIDE * actor.scale), child=True)
        case "runner":
            return people.person(phase(2 * people.STRIDE), running=True)
        case "cyclist":
            return riders.cyclist(phase(riders.PEDAL_TURN) or 0)
    others = {
        "motorcycle": riders.motorcyclist,
        "pole": roadside.pole,
        "hedge": roadside.hedge,
        "covered": vehicles.covered_vehicle,
    }
    return others[actor.kind]() if actor.kind in others else vehicles.vehicle(actor.kind)
