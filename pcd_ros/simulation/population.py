"""Who is on the road: the scenario's own actors, and seeded traffic around the vehicle's route."""

from __future__ import annotations

import math
from bisect import bisect
from dataclasses import dataclass

import numpy as np

from pcd_ros.simulation.materials import Colour
from pcd_ros.simulation.people import HEIGHT
from pcd_ros.simulation.roadside import POLE_SPACING
from pcd_ros.simulation.scenario import CLASS_OF_KIND, Scenario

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
_HEADWAY = 14.0  # m between oncoming vehicles, at least
_VEHICLES = {"sedan": 0.35, "hatchback": 0.27, "suv": 0.23, "van": 0.11, "truck": 0.04}
_PAINTS = (
    *((228, 228, 225), (175, 178, 182), (175, 178, 182), (105, 108, 114), (30, 30, 34), (55, 57, 62)),
    *((165, 28, 30), (35, 62, 130), (90, 125, 165), (45, 75, 60), (185, 172, 145)),
)
_JACKETS = ((45, 70, 130), (170, 45, 40), (50, 50, 55), (205, 205, 200), (190, 150, 50), (120, 95, 70))
_TROUSERS = ((50, 65, 100), (35, 35, 40), (75, 95, 130), (135, 120, 95))


@dataclass(frozen=True)
class Actor:
    """One object, moving evenly along and across the road. Its place is that at time 0."""

    kind: str
    x: float
    y: float
    heading: float  # rad
    speed: float
    colour: Colour
    trousers: Colour
    scale: float

    @property
    def class_name(self) -> str:
        """Its class, or empty for what is no road user."""
        return CLASS_OF_KIND[self.kind]


class Route:
    """How far and how fast the vehicle has driven."""

    def __init__(self, scenario: Scenario) -> None:
        knots, speeds = np.array(scenario.speed).T
        self._times = np.unique([0.0, *knots, scenario.duration])
        self._speeds = np.interp(self._times, knots, speeds)
        legs = np.diff(self._times) * (self._speeds[1:] + self._speeds[:-1]) / 2
        self._distances = np.concatenate([[0.0], np.cumsum(legs)])
        self.reverses = bool((speeds < 0).any())
        passed = [self.distance(time) for time in np.linspace(0, scenario.duration, 200)]
        self.rearmost, self.foremost = min(passed), max(passed)

    def speed(self, time: float) -> float:
        """m/s."""
        return float(np.interp(time, self._times, self._speeds))

    def distance(self, time: float) -> float:
        """m from the start."""
        leg = bisect(self._times, time) - 1
        return float(self._distances[leg] + (time - self._times[leg]) * (self._speeds[leg] + self.speed(time)) / 2)

    def time_at(self, distance: float) -> float:
        """About when the vehicle gets there; beyond the drive's end, as if it went on."""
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
        self._route = route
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
        at: float = 0.0,
    ) -> None:
        """An object that is at (x, y) at time `at`."""
        colours = _JACKETS if CLASS_OF_KIND[kind] in ("pedestrian", "cyclist") else _PAINTS
        colour = colour or colours[self._random.integers(len(colours))]
        trousers = _TROUSERS[self._random.integers(len(_TROUSERS))]
        angle = math.radians(heading)
        x, y = x - speed * at * math.cos(angle), y - speed * at * math.sin(angle)
        self.actors.append(Actor(kind, x, y, angle, speed, colour, trousers, scale or self._random.uniform(0.94, 1.05)))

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
        for start in self._gaps_in_oncoming_lane(density):
            self.add(self._vehicle(), start, LANE + self._random.uniform(-0.25, 0.25), 180, self._oncoming_speed)

    def add_motorcycles(self, density: float) -> None:
        for start in self._gaps_in_oncoming_lane(density):
            self.add("motorcycle", start, LANE + self._random.uniform(-0.6, 0.6), 180, self._oncoming_speed)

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

    def _gaps_in_oncoming_lane(self, density: float) -> list[float]:
        """Take places at time 0 that are clear of those taken before, and of whatever will cross the lane."""
        speed, before = self._oncoming_speed, len(self._oncoming)
        crossed = self._crossings[:, 0] + speed * self._crossings[:, 1]
        for x in self._places(density, _BAY):
            start = x + speed * self._route.time_at(x)
            if (np.abs(start - np.append(crossed, self._oncoming)) >= _HEADWAY).all():
                self._oncoming.append(start)
        return self._oncoming[before:]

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
