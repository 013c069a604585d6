"""The world at one instant, in the vehicle's frame: x forward, y left, z up, the origin on the ground."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pcd_ros.simulation import materials, scenery
from pcd_ros.simulation.actors import Actor
from pcd_ros.simulation.figures import Figures, footprint, shape_of
from pcd_ros.simulation.movement import Movement, Poses
from pcd_ros.simulation.population import populate
from pcd_ros.simulation.road import HILL_HEIGHT, Road
from pcd_ros.simulation.route import Route
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.shape_bank import Hits, Placed
from pcd_ros.simulation.situation import Outline, Situation
from pcd_ros.simulation.trace import Trace, VehicleState
from pcd_ros.simulation.weather import Weather

SCENERY = -1  # in place of a body's index
_BEHIND = 60.0  # m; nothing farther behind is simulated, unless the vehicle looks or drives that way
_FORWARD = 10.0  # degrees of yaw within which a camera looks ahead


class Roster:
    """What never changes of a drive's actors, as arrays by track."""

    def __init__(self, actors: Sequence[Actor]) -> None:
        self.actors, self.figures = actors, Figures(actors)
        self.kind = np.array([actor.kind for actor in actors], str)
        self.class_name = np.array([actor.class_name for actor in actors], str)
        self.is_road_user, self.is_vehicle = self.class_name != "", self.class_name == "vehicle"
        self.is_hedge = self.kind == "hedge"
        self.scale = np.array([actor.scale for actor in actors])
        self.height = self.scale * [shape_of(actor.kind).high[2] for actor in actors]
        self.footprint = self.scale[:, None] * np.reshape([footprint(actor.kind) for actor in actors], (-1, 3))
        reflectivity = [materials.reflectivity(actor.colour) for actor in actors]
        self.reflectivity = np.reshape(reflectivity, (-1, len(materials.Material)))


@dataclass(frozen=True)
class Body:
    """One actor where it is now."""

    track: int
    actor: Actor
    placed: Placed  # of one row
    corners: np.ndarray  # (V, 3) of its shape, in the shape's frame
    speed: float
    centre: np.ndarray
    size: np.ndarray
    distance: float

    @property
    def position(self) -> np.ndarray:
        """(3,) the origin of its shape."""
        return self.placed.position[0]

    @property
    def rotation(self) -> np.ndarray:
        """(3, 3) the vehicle's frame from the shape's."""
        return self.placed.rotation[0]

    def to_vehicle(self, points: np.ndarray) -> np.ndarray:
        """(N, 3) points of the shape in the vehicle's frame."""
        return self.actor.scale * points @ self.rotation.T + self.position


@dataclass(frozen=True)
class Bodies:
    """N actors where they are now."""

    roster: Roster
    track: np.ndarray  # (N,)
    placed: Placed
    place: np.ndarray  # (N,) complex: along the road from the start, and across it
    speed: np.ndarray  # (N,) m/s
    velocity: np.ndarray  # (N, 3) over the ground
    centre: np.ndarray  # (N, 3) the middle of the bounding box
    size: np.ndarray  # (N, 3) length, width, height
    distance: np.ndarray  # (N,) along the ground from the vehicle's origin to the nearest point of the bounding box

    def __len__(self) -> int:
        return len(self.track)

    def __getitem__(self, rows: np.ndarray) -> Bodies:
        columns = self.place, self.speed, self.velocity, self.centre, self.size, self.distance
        return Bodies(self.roster, self.track[rows], self.placed[rows], *(column[rows] for column in columns))

    def __iter__(self) -> Iterator[Body]:
        shapes = self.roster.figures.bank.shapes
        for row, track in enumerate(self.track.tolist()):
            placed, corners = self.placed[row : row + 1], shapes[self.placed.shape[row]].corners
            measures = float(self.speed[row]), self.centre[row], self.size[row], float(self.distance[row])
            yield Body(track, self.roster.actors[track], placed, corners, *measures)


@dataclass(frozen=True)
class Scene:
    """All that the sensors can see at one time."""

    time: float
    scheduled: float  # the time by which weather and failures go
    travelled: float  # m
    speed: float  # m/s, negative in reverse
    yaw_rate: float  # rad/s
    weather: Weather
    road: Road
    bodies: Bodies

    def without(self, left_out: np.ndarray) -> Scene:
        """The same, but for the bodies that are flagged."""
        return replace(self, bodies=self.bodies[~left_out]) if left_out.any() else self

    def flow(self, points: np.ndarray) -> np.ndarray:
        """(N, 3) m/s at which (N, 3) points that stand on the ground move through the vehicle's frame."""
        x, y = points[:, 0], points[:, 1]
        return np.column_stack([self.yaw_rate * y - self.speed, -self.yaw_rate * x, np.zeros(len(x))])

    def velocities(self, owner: np.ndarray) -> np.ndarray:
        """(N, 3) m/s over the ground of the bodies with these indices, or of the SCENERY."""
        return np.vstack([self.bodies.velocity, np.zeros(3)])[owner]

    def cast(self, origin: np.ndarray, rays: np.ndarray, limits: np.ndarray, bundle: int) -> Hits:
        """Follow (3, N) float32 rays to the first body before (N,) `limits`. Each `bundle` has about one bearing."""
        return self.bodies.roster.figures.bank.cast(self.bodies.placed, origin, rays, limits, bundle)


class World:
    """A scenario's actors and weather over time."""

    def __init__(self, scenario: Scenario, trace: Trace | None = None) -> None:
        """Without the `trace` of a vehicle that someone moves, it keeps to the scenario's speeds."""
        self._scenario = scenario
        self.route, self.road = Route(scenario), scenario.road()
        self._trace = trace or self.route.trace
        self.roster = Roster(populate(scenario, self.route))
        self._movement = Movement(self.roster.actors, self._trace)
        looks_back = self.route.reverses or any(abs(camera.yaw) > _FORWARD for camera in scenario.ring.values())
        self._behind = self.road.sight if looks_back else min(_BEHIND, self.road.sight)
        self._latest: Scene | None = None

    def at(self, time: float) -> Scene:
        """The scene `time` seconds into the drive."""
        if self._latest is None or self._latest.time != time:
            vehicle = self._trace.at(time)
            scheduled = self.scheduled(vehicle)
            weather = Weather.at(self._scenario.weather.values(), scheduled)
            yaw_rate = vehicle.speed * float(self.road.curvature(vehicle.distance))
            bodies = self._bodies(self._movement.at(time), vehicle)
            self._latest = Scene(time, scheduled, vehicle.distance, vehicle.speed, yaw_rate, weather, self.road, bodies)
        return self._latest

    def scheduled(self, vehicle: VehicleState) -> float:
        """The time by which weather and failures go for a vehicle in this state."""
        return self.route.schedule(vehicle.distance) if self._scenario.by_place else vehicle.time

    def situation(self, vehicle: VehicleState, outline: Outline) -> Situation:
        """The actors' footprints around a vehicle in a state of its trace."""
        poses = self._movement.at(vehicle.time)
        tracks = self._present(poses, vehicle)
        heading, (ahead, length, width) = poses.heading[tracks], self.roster.footprint[tracks].T
        direction = np.exp(1j * heading)
        middle, velocity = poses.place[tracks] + ahead * direction, poses.speed[tracks] * direction
        names = self.roster.kind[tracks], self.roster.class_name[tracks]
        velocities = np.column_stack([velocity.real, velocity.imag])
        return Situation(vehicle, outline, tracks, *names, middle.real, middle.imag, heading, length, width, velocities)

    def _present(self, poses: Poses, vehicle: VehicleState) -> np.ndarray:
        x, y = poses.place.real - vehicle.distance, poses.place.imag
        present = (x > -self._behind) & (x < self.road.sight) & (y > scenery.ROWS[0]) & (y < scenery.ROWS[1])
        return np.flatnonzero(present & (self.road.bowl[0] * x * x < HILL_HEIGHT))

    def _bodies(self, poses: Poses, vehicle: VehicleState) -> Bodies:
        tracks, roster, (bend, bank) = self._present(poses, vehicle), self.roster, self.road.bowl
        place, heading, speed = poses.place[tracks], poses.heading[tracks], poses.speed[tracks]
        level, turned = self.road.seen_from(vehicle.distance, place)
        position = np.empty((len(tracks), 3))
        position[:, 0], position[:, 1] = x, y = level.real, level.imag
        position[:, 2] = bend * x * x + bank * y * y
        rotation = _turns(2, heading + turned)
        if bend:
            rotation = _turns(1, -np.arctan(2 * x * bend)) @ rotation
        if bank:  # people and poles stay upright
            rotation = _turns(0, np.arctan(2 * y * bank) * roster.is_vehicle[tracks]) @ rotation

        # Actors keep abreast of a point on the vehicle's lane, so on a bend the outer ones are faster.
        gain = -self.road.curvature(place.real) * place.imag * np.cos(heading)
        own = speed * (1 + gain * np.exp(-1j * heading))
        velocity = own.real[:, None] * rotation[:, :, 0] + own.imag[:, None] * rotation[:, :, 1]

        shapes, scale = roster.figures.shapes(tracks, poses.covered[tracks], speed), roster.scale[tracks]
        low, high = (scale[:, None] * ends[shapes] for ends in (roster.figures.bank.low, roster.figures.bank.high))
        centre = position + (rotation @ (low + high)[:, :, None])[:, :, 0] / 2
        outside = np.maximum(np.abs((centre[:, None] @ rotation)[:, 0]) - (high - low) / 2, 0)
        placed, distance = Placed(shapes, position, rotation, scale), np.hypot(outside[:, 0], outside[:, 1])
        return Bodies(roster, tracks, placed, place, speed, velocity, centre, high - low, distance)


def _turns(axis: int, angles: np.ndarray) -> np.ndarray:
    """(N, 3, 3) rotations about x, y or z."""
    matrices, first, second = np.zeros((len(angles), 3, 3)), (axis + 1) % 3, (axis + 2) % 3
    matrices[:, axis, axis] = 1
    matrices[:, first, first] = matrices[:, second, second] = np.cos(angles)
    matrices[:, second, first] = np.sin(angles)
    matrices[:, first, second] = -matrices[:, second, first]
    return matrices
