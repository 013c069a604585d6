"""The world at one instant, in the vehicle's frame: x forward, y left, z up, the origin on the ground."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from pcd_ros.simulation import materials, people, riders, roadside, scenery, vehicles
from pcd_ros.simulation.actors import Actor
from pcd_ros.simulation.movement import Movement, Poses
from pcd_ros.simulation.population import HORIZON, Route, populate
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.shapes import Shape, Surface
from pcd_ros.simulation.situation import Outline, Situation
from pcd_ros.simulation.trace import Trace, VehicleState
from pcd_ros.simulation.weather import Weather

SCENERY = -1  # in place of a body's index
_BEHIND = 60.0  # m; nothing farther behind is simulated, unless the vehicle looks or drives that way
_HEADROOM = 4.0  # m; a vehicle passes under what is higher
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
    speed: float
    place: complex  # along the road from the start, and across it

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

    def __init__(self, scenario: Scenario, trace: Trace | None = None) -> None:
        """Without the `trace` of a vehicle that someone moves, it keeps to the scenario's speeds."""
        self._scenario = scenario
        self.route, self.road = Route(scenario), scenery.Road.of(scenario)
        self._trace = trace or self.route.trace
        self._actors = populate(scenario, self.route)
        self._movement = Movement(self._actors, self._trace)
        self._kinds = np.array([actor.kind for actor in self._actors], str)
        self._classes = np.array([actor.class_name for actor in self._actors], str)
        self._footprints = np.reshape([actor.scale * _footprint(actor.kind) for actor in self._actors], (-1, 3))
        self._latest: Scene | None = None
        looks_back = self.route.reverses or any(camera.yaw for camera in scenario.ring.values())
        half_turn = math.pi * abs(scenario.bend) or math.inf  # a longer road would run into itself
        self._span = -min(HORIZON if looks_back else _BEHIND, half_turn), min(HORIZON, half_turn)

    def at(self, time: float) -> Scene:
        """The scene `time` seconds into the drive."""
        if self._latest is None or self._latest.time != time:
            vehicle, poses = self._trace.at(time), self._movement.at(time)
            bodies = [self._body(track, poses, vehicle) for track in self._present(poses, vehicle).tolist()]
            weather = Weather.at(self._scenario.weather.values(), time)
            self._latest = Scene(
                time, vehicle.distance, vehicle.speed, vehicle.speed * self.road.curvature, weather, bodies
            )
        return self._latest

    def situation(self, vehicle: VehicleState, outline: Outline) -> Situation:
        """The actors' footprints around a vehicle in a state of its trace."""
        poses = self._movement.at(vehicle.time)
        tracks = self._present(poses, vehicle)
        heading, (ahead, length, width) = poses.heading[tracks], self._footprints[tracks].T
        direction = np.exp(1j * heading)
        middle, velocity = poses.place[tracks] + ahead * direction, poses.speed[tracks] * direction
        names = self._kinds[tracks], self._classes[tracks]
        velocities = np.column_stack([velocity.real, velocity.imag])
        return Situation(vehicle, outline, tracks, *names, middle.real, middle.imag, heading, length, width, velocities)

    def _present(self, poses: Poses, vehicle: VehicleState) -> np.ndarray:
        x, y = poses.place.real - vehicle.distance, poses.place.imag
        present = (x > self._span[0]) & (x < self._span[1]) & (y > scenery.ROWS[0]) & (y < scenery.ROWS[1])
        return np.flatnonzero(present & (self.road.bowl[0] * x * x < scenery.HILL_HEIGHT))

    def _body(self, track: int, poses: Poses, vehicle: VehicleState) -> Body:
        actor, road, place = self._actors[track], self.road, complex(poses.place[track])
        along, across = place.real - vehicle.distance, place.imag
        heading, speed = float(poses.heading[track]), float(poses.speed[track])
        (x, y), (bend, bank) = road.place(along, across), road.bowl
        yaw, climb = heading + road.curvature * along, math.atan(2 * x * bend)
        cos, sin, level, up = math.cos(yaw), math.sin(yaw), math.cos(climb), math.sin(climb)
        rotation = np.array([[level * cos, -level * sin, -up], [sin, cos, 0], [up * cos, -up * sin, level]])
        if bank and actor.class_name == "vehicle":  # people and poles stay upright
            lean = math.atan(2 * y * bank)
            rotation = cv2.Rodrigues(np.array([lean, 0.0, 0.0]))[0] @ rotation
        velocity = speed * rotation[:, 0]
        if road.curvature:  # actors keep abreast of a point on the vehicle's lane, so the outer ones are faster
            gain = -road.curvature * across * speed * math.cos(heading)
            velocity += gain * (math.cos(heading) * rotation[:, 0] - math.sin(heading) * rotation[:, 1])
        position = np.array([x, y, scenery.ground_height(x, road.slope) + bank * y * y])
        shape = _shape(actor.kind, actor.scale, actor.x + poses.covered[track] if speed else None)
        return Body(track, actor, shape, position, rotation, velocity, speed, place)


@cache
def _footprint(kind: str) -> np.ndarray:
    """How far ahead of its origin the middle lies, the length and the width, of what a vehicle could hit."""
    corners = _shape(kind, 1.0, None).corners
    corners = corners[corners[:, 2] < _HEADROOM]
    low, high = corners.min(axis=0), corners.max(axis=0)
    return np.array([(low[0] + high[0]) / 2, high[0] - low[0], high[1] - low[1]])


def _shape(kind: str, scale: float, covered: float | None) -> Shape:
    """In the pose that it has after so many metres, or standing for None."""

    def phase(stride: float) -> int | None:
        return None if covered is None else int(covered / stride % 1 * people.PHASES)

    match kind:
        case "pedestrian":
            return people.person(phase(people.STRIDE))
        case "child":
            return people.person(phase(people.STRIDE * scale), child=True)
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
    return others[kind]() if kind in others else vehicles.vehicle(kind)
