"""Who is on the road: the scenario's own actors, and seeded traffic around the vehicle's route."""

from __future__ import annotations

import cmath
import math
from dataclasses import replace

import numpy as np

from pcd_ros.simulation.actors import CLASS_OF_KIND, Actor
from pcd_ros.simulation.materials import Colour
from pcd_ros.simulation.people import HEIGHT
from pcd_ros.simulation.roadside import POLE_SPACING
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.trace import Trace, VehicleState

HORIZON = 300.0  # m; nothing farther is simulated
LANE = 3.5  # m; the vehicle keeps right, so the oncoming lane's middle is at y = LANE
# y on the right and on the left of the road.
CYCLING = (-1.6, 5.15)
PARKING = (-3.0, 6.5)
KERB = (-4.2, 7.7)
POLES = (-4.5, 8.0)
PAVEMENT = (-5.3, 8.8)
HEDGES = (-7.2, 10.7)

_BAY = 7.5  # m of road that one parked vehicle or hedge takes
_FIRST_BAY = 15.0  # m ahead of the start
_CHILD = 1.15  # m, at about six years
_CHILDREN = (0.8, 1.4)  # m, from the first steps alone to about ten years
_OUT_OF_SIGHT_ACROSS = 16.0  # m from the vehicle's lane, which is behind the trees on either side
_OUT_OF_REACH = 150.0  # m ahead, where a walker or a cyclist may start unnoticed
_RIDING = 8.0  # m/s; what is faster starts at the horizon
_HEADWAY = 14.0  # m between oncoming vehicles, at least
_VEHICLES = {"sedan": 0.35, "hatchback": 0.27, "suv": 0.23, "van": 0.11, "truck": 0.04}
_PAINTS = (
    *((228, 228, 225), (175, 178, 182), (175, 178, 182), (105, 108, 114), (30, 30, 34), (55, 57, 62)),
    *((165, 28, 30), (35, 62, 130), (90, 125, 165), (45, 75, 60), (185, 172, 145)),
)
_JACKETS = ((45, 70, 130), (170, 45, 40), (50, 50, 55), (205, 205, 200), (190, 150, 50), (120, 95, 70))
_TROUSERS = ((50, 65, 100), (35, 35, 40), (75, 95, 130), (135, 120, 95))


class Route:
    """How far and how fast a vehicle drives that keeps to the scenario's speeds."""

    def __init__(self, scenario: Scenario) -> None:
        knots, speeds = np.array(scenario.speed).T
        self._times = np.unique([0.0, *knots, scenario.duration])
        self._speeds = np.interp(self._times, knots, speeds)
        legs = np.diff(self._times) * (self._speeds[1:] + self._speeds[:-1]) / 2
        self._distances = np.concatenate([[0.0], np.cumsum(legs)])
        self.trace = Trace(map(VehicleState, self._times.tolist(), self._distances.tolist(), self._speeds.tolist()))
        self._follows_a_route = scenario.length is not None
        self.reverses = bool((speeds < 0).any())
        passed = [self.distance(time) for time in np.linspace(0, scenario.duration, 200)]
        self.rearmost, self.foremost = min(passed), scenario.length or max(passed)
        self.end = min(scenario.duration, self.trace.reached(scenario.length or math.inf))  # s

    def speed(self, time: float) -> float:
        """m/s."""
        return self.trace.at(time).speed

    def distance(self, time: float) -> float:
        """m from the start."""
        return self.trace.at(time).distance

    def time_at(self, distance: float) -> float:
        """About when the vehicle gets there; beyond the drive's end, as if it went on."""
        if self._follows_a_route:
            return (
                min(self.trace.reached(distance), self._times[-1])
                + max(distance - self.trace.foremost, 0) / self._speeds[-1]
            )
        beyond = max(distance - self._distances.max(), 0) / max(self._speeds[-1], 1.0)
        backwards = distance < 0 and self.reverses
        reached = np.maximum.accumulate(-self._distances if backwards else self._distances)
        return float(np.interp(-distance if backwards else distance, reached, self._times) + beyond)


def populate(scenario: Scenario, route: Route) -> list[Actor]:
    """Every object of the drive. Its index is its track."""
    street = _Street(scenario, route)
    for spec in scenario.actors:
        height = spec.height or (_CHILD if spec.kind == "child" else HEIGHT)
        street.add(spec.kind, spec.x, spec.y, spec.heading, spec.speed, spec.colour, scale=height / HEIGHT)
        street.actors[-1] = replace(street.actors[-1], starts_at=spec.starts_at, travel=spec.travel, then=spec.then)
    traffic = scenario.traffic
    street.add_crossing(traffic.crossing)
    street.add_parked(traffic.parked, traffic.covered)
    street.add_oncoming(traffic.oncoming)
    street.add_on_foot("pedestrian", traffic.pedestrians, (1.0, 1.6))
    street.add_hedges(traffic.hedges)
    if scenario.poles:
        for index in range(
            min(int(street.first / POLE_SPACING), 0), math.ceil((route.foremost + HORIZON) / POLE_SPACING)
        ):
            street.add("pole", index * POLE_SPACING, POLES[index % 2], (90, -90)[index % 2], scale=1.0)
    # These come last, so that asking for them changes neither the tracks nor the places of the others.
    street.add_on_foot("child", traffic.children, (0.6, 1.3))
    street.add_on_foot("runner", traffic.runners, (2.5, 4.5))
    street.add_cyclists(traffic.cyclists)
    street.add_motorcycles(traffic.motorcycles)
    return street.actors


class _Street:
    """Places random objects so that they keep out of each other's way, and out of the vehicle's."""

    def __init__(self, scenario: Scenario, route: Route) -> None:
        self.actors: list[Actor] = []
        self._route, self._by_place = route, scenario.length is not None
        self._random = np.random.default_rng(scenario.seed)
        self._length = scenario.traffic.until or route.foremost + HORIZON
        default = route.rearmost - HORIZON if route.reverses else _FIRST_BAY
        self.first = default if scenario.traffic.since is None else scenario.traffic.since
        self._oncoming_speed = 0.0
        self._oncoming: list[float] = []  # x at time 0
        self._crossings = np.empty((0, 2))  # x, and the time at which the oncoming lane is crossed

    def add(
        self,
        kind: str,
        x: float,
        y: float,
        heading: float,
        speed: float = 0.0,
        colour: Colour | None = None,
        scale: float | None = None,
        at: float | None = None,
    ) -> None:
        """An object that is at (x, y) at time `at`, when the vehicle is near, or else at time 0."""
        colours = _JACKETS if CLASS_OF_KIND[kind] in ("pedestrian", "cyclist") else _PAINTS
        colour = colour or colours[self._random.integers(len(colours))]
        trousers = _TROUSERS[self._random.integers(len(_TROUSERS))]
        angle = math.radians(heading)
        if at:
            x, y = x - speed * at * math.cos(angle), y - speed * at * math.sin(angle)
        actor = Actor(kind, x, y, angle, speed, colour, trousers, scale or self._random.uniform(0.94, 1.05))
        self.actors.append(actor if at is None or not self._by_place else self._waiting(actor, at))

    def _waiting(self, actor: Actor, met: float) -> Actor:
        """An actor that does the same for a vehicle on schedule, but waits for one that is late.

        It starts as shortly before the time `met` as it can: beyond a row of trees if it crosses the road, and
        otherwise where the sensors do not reach.
        """
        velocity = cmath.rect(actor.speed, actor.heading)
        if abs(velocity.imag) > abs(velocity.real):
            lead = _OUT_OF_SIGHT_ACROSS / actor.speed
        else:
            closing = max(self._route.speed(met) - velocity.real, actor.speed)
            lead = (HORIZON if actor.speed > _RIDING else _OUT_OF_REACH) / closing
        if met <= lead:
            return actor
        place = complex(actor.x, actor.y) + velocity * (met - lead)
        return replace(actor, x=place.real, y=place.imag, starts_at=self._route.distance(met - lead))

    def add_crossing(self, density: float) -> None:
        crossings = []
        for x in self._places(density, 4 * _BAY) + 4 * _BAY:
            walks = self._random.random() < 0.5
            speed = self._random.uniform(1.2, 1.7) if walks else self._random.uniform(5, 8)
            direction = self._random.choice((-1, 1))
            at = self._route.time_at(x - self._random.uniform(25, 40))
            self.add("pedestrian" if walks else self._vehicle(), x, 0.0, 90 * direction, speed, at=at)
            crossings.append((x, at + direction * LANE / speed))
        self._crossings = np.reshape(crossings, (-1, 2))

    def add_parked(self, density: float, covered: float) -> None:
        for side, x in self._bays(density + covered):
            kind = "covered" if self._random.random() * (density + covered) < covered else self._vehicle()
            along, across, turned = self._random.uniform(-1, 1, 3) * (0.5, 0.15, 2.5)
            self.add(kind, x + along, PARKING[side] + across, 180 * side + turned)

    def add_oncoming(self, density: float) -> None:
        self._oncoming_speed = self._random.uniform(9, 14)
        for x, at in self._gaps_in_oncoming_lane(density):
            self.add(self._vehicle(), x, LANE + self._random.uniform(-0.25, 0.25), 180, self._oncoming_speed, at=at)

    def add_motorcycles(self, density: float) -> None:
        for x, at in self._gaps_in_oncoming_lane(density):
            self.add("motorcycle", x, LANE + self._random.uniform(-0.6, 0.6), 180, self._oncoming_speed, at=at)

    def add_cyclists(self, density: float) -> None:
        speeds = self._random.uniform(4, 7, 2)  # one for each side, so that none rides through another
        for side, x in self._bays(density):
            self.add("cyclist", x, CYCLING[side], 180 * side, speeds[side], at=self._route.time_at(x))

    def add_on_foot(self, kind: str, density: float, speeds: tuple[float, float]) -> None:
        for side, x in self._bays(density):
            y = PAVEMENT[side] + self._random.uniform(-0.4, 0.4)
            scale = self._random.uniform(*_CHILDREN) / HEIGHT if kind == "child" else None
            if kind != "runner" and self._random.random() < 0.3:
                self.add(kind, x, y, self._random.uniform(0, 360), scale=scale)
            else:
                heading, speed = self._random.choice((0, 180)), self._random.uniform(*speeds)
                self.add(kind, x, y, heading, speed, scale=scale, at=self._route.time_at(x))

    def add_hedges(self, density: float) -> None:
        for side, x in self._bays(density):
            self.add("hedge", x, HEDGES[side], 0, scale=self._random.uniform(0.8, 1.3))

    def _gaps_in_oncoming_lane(self, density: float) -> list[tuple[float, float]]:
        """Take places and times to meet the vehicle, clear of those taken before and of what will cross the lane."""
        speed, meetings = self._oncoming_speed, []
        crossed = self._crossings[:, 0] + speed * self._crossings[:, 1]
        for x in self._places(density, _BAY):
            at = self._route.time_at(x)
            if (np.abs(x + speed * at - np.append(crossed, self._oncoming)) >= _HEADWAY).all():
                self._oncoming.append(x + speed * at)
                meetings.append((x, at))
        return meetings

    def _vehicle(self) -> str:
        return str(self._random.choice(list(_VEHICLES), p=list(_VEHICLES.values())))

    def _places(self, density: float, pitch: float) -> np.ndarray:
        """Random multiples of `pitch` along the road, `density` of them in a kilometre."""
        places = np.arange(self.first, self._length, pitch)
        return places[self._random.random(len(places)) < density * pitch / 1000]

    def _bays(self, density: float) -> list[tuple[int, float]]:
        """Sides and places along both kerbs, clear of the crossings."""
        bays = [(side, x) for side in (0, 1) for x in self._places(density / 2, _BAY)]
        return [(side, x) for side, x in bays if not (np.abs(self._crossings[:, 0] - x) < 0.9 * _BAY).any()]
