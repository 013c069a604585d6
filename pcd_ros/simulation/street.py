"""The room along a street, and the actors that have been placed in it."""

from __future__ import annotations

import cmath
import math
from dataclasses import replace

import numpy as np

from pcd_ros.simulation.actors import CLASS_OF_KIND, Actor
from pcd_ros.simulation.materials import Colour
from pcd_ros.simulation.road import HORIZON, TIGHTEST_BEND
from pcd_ros.simulation.route import Route
from pcd_ros.simulation.scenario import Scenario

BAY = 7.5  # m of road that one parked vehicle or hedge takes
_FIRST_BAY = 15.0  # m ahead of the start
_OUT_OF_SIGHT_ACROSS = 16.0  # m from the vehicle's lane, which is behind the trees on either side
_OUT_OF_REACH = 150.0  # m ahead, where a walker or a cyclist may start unnoticed
_RIDING = 8.0  # m/s; what is faster starts at the horizon
_CLEAR_OF_A_TURN = 10.0  # m before and after it
_CLEAR_OF_AN_ACTOR = (-15.0, 30.0)  # m around one that has moves to make, on a route
_VEHICLES = {"sedan": 0.35, "hatchback": 0.27, "suv": 0.23, "van": 0.11, "truck": 0.04}
_PAINTS = (
    *((228, 228, 225), (175, 178, 182), (175, 178, 182), (105, 108, 114), (30, 30, 34), (55, 57, 62)),
    *((165, 28, 30), (35, 62, 130), (90, 125, 165), (45, 75, 60), (185, 172, 145)),
)
_JACKETS = ((45, 70, 130), (170, 45, 40), (50, 50, 55), (205, 205, 200), (190, 150, 50), (120, 95, 70))
_TROUSERS = ((50, 65, 100), (35, 35, 40), (75, 95, 130), (135, 120, 95))


class Street:
    """Finds places for random objects that keep out of each other's way, and out of the vehicle's."""

    def __init__(self, scenario: Scenario, route: Route) -> None:
        self.actors: list[Actor] = []
        self.route, self._by_place = route, scenario.length is not None
        self.random = np.random.default_rng(scenario.seed)
        self._length = scenario.traffic.until or route.foremost + HORIZON
        default = route.rearmost - HORIZON if route.reverses else _FIRST_BAY
        self.first = default if scenario.traffic.since is None else scenario.traffic.since
        self.crossings = np.empty((0, 2))  # x, and the time at which the oncoming lane is crossed
        turns = [bend for bend in scenario.bends if bend.radius < TIGHTEST_BEND]
        kept = [(turn.start - _CLEAR_OF_A_TURN, turn.end + _CLEAR_OF_A_TURN) for turn in turns]
        if self._by_place:
            kept += [tuple(np.add(spec.x, _CLEAR_OF_AN_ACTOR)) for spec in scenario.actors if spec.then or spec.travel]
        self._kept_clear = np.reshape(kept, (-1, 2))
        self._taken: set[tuple[int, int]] = set()  # the side and the number of each bay in which something is parked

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
        colour = colour or colours[self.random.integers(len(colours))]
        trousers = _TROUSERS[self.random.integers(len(_TROUSERS))]
        angle = math.radians(heading)
        if at:
            x, y = x - speed * at * math.cos(angle), y - speed * at * math.sin(angle)
        actor = Actor(kind, x, y, angle, speed, colour, trousers, scale or self.random.uniform(0.94, 1.05))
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
            closing = max(self.route.speed(met) - velocity.real, actor.speed)
            lead = (HORIZON if actor.speed > _RIDING else _OUT_OF_REACH) / closing
        if met <= lead:
            return actor
        place = complex(actor.x, actor.y) + velocity * (met - lead)
        return replace(actor, x=place.real, y=place.imag, starts_at=self.route.distance(met - lead))

    def vehicle(self) -> str:
        """A kind of vehicle, each as often as on a road."""
        return str(self.random.choice(list(_VEHICLES), p=list(_VEHICLES.values())))

    def places(self, density: float, pitch: float) -> np.ndarray:
        """Random multiples of `pitch` along the road, `density` of them in a kilometre."""
        places = np.arange(self.first, self._length, pitch)
        places = places[self.random.random(len(places)) < density * pitch / 1000]
        return places[[self._is_open(x) for x in places]]

    def _is_open(self, x: float) -> bool:
        return not ((self._kept_clear[:, 0] < x) & (x < self._kept_clear[:, 1])).any()

    def is_free(self, x: float) -> bool:
        """Whether something may stand at this place along the road."""
        return self._is_open(x) and not (np.abs(self.crossings[:, 0] - x) < 0.9 * BAY).any()

    def take(self, side: int, x: float) -> bool:
        """Take the bay at this place, if it is free."""
        bay = side, round((x - self.first) / BAY)
        free = bay not in self._taken and self.is_free(x)
        self._taken.add(bay)
        return free

    def bays(self, density: float) -> list[tuple[int, float]]:
        """Sides and places along both kerbs, clear of the crossings."""
        bays = [(side, x) for side in (0, 1) for x in self.places(density / 2, BAY)]
        return [(side, x) for side, x in bays if self.is_free(x)]
