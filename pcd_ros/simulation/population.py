"""Who is on the road: the scenario's own actors, and seeded traffic around the vehicle's route."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from pcd_ros.simulation.actors import Actor
from pcd_ros.simulation.body_styles import STYLES
from pcd_ros.simulation.layout import BOLLARDS, CYCLING, HEDGES, LANE, PARKING, PAVEMENT, POLES, WALLS
from pcd_ros.simulation.people import HEIGHT
from pcd_ros.simulation.road import HORIZON
from pcd_ros.simulation.roadside import POLE_SPACING, WALL_LENGTH
from pcd_ros.simulation.route import Route
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.street import BAY, Street

_CHILD = 1.15  # m, at about six years
_CHILDREN = (0.8, 1.4)  # m, from the first steps alone to about ten years
_HEADWAY = 14.0  # m between oncoming vehicles, at least
_IN_A_ROW = (3, 7)  # from and below: people in a group, vehicles in a queue, pieces of a wall
_LONGEST_ROW = 6 * BAY


def populate(scenario: Scenario, route: Route) -> list[Actor]:
    """Every object of the drive. Its index is its track."""
    street, traffic = Street(scenario, route), scenario.traffic
    for spec in scenario.actors:
        height = spec.height or (_CHILD if spec.kind == "child" else HEIGHT)
        street.add(spec.kind, spec.x, spec.y, spec.heading, spec.speed, spec.colour, scale=height / HEIGHT)
        street.actors[-1] = replace(street.actors[-1], starts_at=spec.starts_at, travel=spec.travel, then=spec.then)
    _add_crossing(street, traffic.crossing)
    if traffic.crossing_riders:  # looking for none would draw random numbers too, and move all that follow
        _add_crossing(street, traffic.crossing_riders, riders=True)
    _add_parked(street, traffic.parked, traffic.covered)
    lane = _OncomingLane(street)
    for x, at in lane.meetings(traffic.oncoming):
        street.add(street.vehicle(), x, LANE + street.random.uniform(-0.25, 0.25), 180, lane.speed, at=at)
    _add_on_foot(street, "pedestrian", traffic.pedestrians, (1.0, 1.6))
    for side, x in street.bays(traffic.hedges):
        street.add("hedge", x, HEDGES[side], 0, scale=street.random.uniform(0.8, 1.3))
    if scenario.poles:
        first, last = min(int(street.first / POLE_SPACING), 0), math.ceil((route.foremost + HORIZON) / POLE_SPACING)
        for index in range(first, last):
            street.add("pole", index * POLE_SPACING, POLES[index % 2], (90, -90)[index % 2], scale=1.0)
    # These come last, so that asking for them changes neither the tracks nor the places of the others.
    _add_on_foot(street, "child", traffic.children, (0.6, 1.3))
    _add_on_foot(street, "runner", traffic.runners, (2.5, 4.5))
    _add_cyclists(street, traffic.cyclists)
    for x, at in lane.meetings(traffic.motorcycles):
        street.add("motorcycle", x, LANE + street.random.uniform(-0.6, 0.6), 180, lane.speed, at=at)
    _add_groups(street, traffic.groups)
    _add_angled(street, traffic.angled)
    _add_queues(street, traffic.queues)
    _add_bollards(street, traffic.bollards)
    _add_walls(street, traffic.walls)
    return street.actors


class _OncomingLane:
    """All that come down it have one speed, so that none drives through another."""

    def __init__(self, street: Street) -> None:
        self._street, self.speed = street, street.random.uniform(9, 14)
        self._taken = list(street.crossings[:, 0] + self.speed * street.crossings[:, 1])  # x at time 0

    def meetings(self, density: float) -> list[tuple[float, float]]:
        """Take places and times to meet the vehicle, clear of those taken before and of what will cross the lane."""
        meetings = []
        for x in self._street.places(density, BAY):
            at = self._street.route.time_at(x)
            if (np.abs(x + self.speed * at - np.array(self._taken)) >= _HEADWAY).all():
                self._taken.append(x + self.speed * at)
                meetings.append((x, at))
        return meetings


def _add_crossing(street: Street, density: float, riders: bool = False) -> None:
    random = street.random
    for x in street.places(density, 4 * BAY) + (3 if riders else 4) * BAY:
        walks = not riders and random.random() < 0.5
        speed = random.uniform(*((1.2, 1.7) if walks else (3, 6) if riders else (5, 8)))
        direction = random.choice((-1, 1))
        at = street.route.time_at(x - random.uniform(25, 40))
        kind = "pedestrian" if walks else "cyclist" if riders else street.vehicle()
        street.add(kind, x, 0.0, 90 * direction, speed, at=at)
        street.crossings = np.vstack([street.crossings, (x, at + direction * LANE / speed)])


def _add_parked(street: Street, density: float, covered: float) -> None:
    for side, x in street.bays(density + covered):
        street.take(side, x)
        kind = "covered" if street.random.random() * (density + covered) < covered else street.vehicle()
        along, across, turned = street.random.uniform(-1, 1, 3) * (0.5, 0.15, 2.5)
        street.add(kind, x + along, PARKING[side] + across, 180 * side + turned)


def _add_cyclists(street: Street, density: float) -> None:
    speeds = street.random.uniform(4, 7, 2)  # one for each side, so that none rides through another
    for side, x in street.bays(density):
        street.add("cyclist", x, CYCLING[side], 180 * side, speeds[side], at=street.route.time_at(x))


def _add_on_foot(street: Street, kind: str, density: float, speeds: tuple[float, float]) -> None:
    random = street.random
    for side, x in street.bays(density):
        y = PAVEMENT[side] + random.uniform(-0.4, 0.4)
        scale = random.uniform(*_CHILDREN) / HEIGHT if kind == "child" else None
        if kind != "runner" and random.random() < 0.3:
            street.add(kind, x, y, random.uniform(0, 360), scale=scale)
        else:
            heading, speed = random.choice((0, 180)), random.uniform(*speeds)
            street.add(kind, x, y, heading, speed, scale=scale, at=street.route.time_at(x))


def _add_groups(street: Street, density: float) -> None:
    """People two abreast, and little more than a shoulder's width apart."""
    random = street.random
    for side, x in street.bays(density):
        speed, heading = random.choice((0, random.uniform(1.0, 1.4))), random.choice((0, 180))
        for member in range(random.integers(*_IN_A_ROW)):
            along, across = random.uniform(-0.1, 0.1, 2) + np.array([0.9 * (member // 2), 0.75 * (member % 2 - 0.5)])
            facing, at = (heading, street.route.time_at(x)) if speed else (random.uniform(0, 360), None)
            street.add("pedestrian", x + along, PAVEMENT[side] + across, facing, speed, at=at)


def _add_angled(street: Street, density: float) -> None:
    for side, x in street.bays(density):
        kind, heading = str(street.random.choice(("van", "truck"))), street.random.uniform(0, math.tau)
        # It reaches no farther into the road than if it were parked.
        further = STYLES[kind].length / 2 * abs(math.sin(heading)) * (-1, 1)[side]
        if street.take(side, x):
            street.add(kind, x, PARKING[side] + 1.05 * further, math.degrees(heading))


def _add_queues(street: Street, density: float) -> None:
    for x in street.places(density, _LONGEST_ROW):
        for _ in range(street.random.integers(*_IN_A_ROW)):
            kind = street.vehicle()
            length = STYLES[kind].length + street.random.uniform(1, 2.5)  # with its gap
            if street.is_free(x + length / 2):
                street.add(kind, x + length / 2, LANE + street.random.uniform(-0.25, 0.25), 180)
            x += length


def _add_bollards(street: Street, density: float) -> None:
    for side, first in street.bays(density):
        for x in (first, first + BAY, first + 2 * BAY):
            if street.take(side, x):
                for along in (-BAY / 3, 0, BAY / 3):
                    street.add("bollard", x + along, BOLLARDS[side], 0, colour=(105, 108, 114), scale=1.0)


def _add_walls(street: Street, density: float) -> None:
    for y in WALLS:
        for first in street.places(density / 2, _LONGEST_ROW):
            for x in first + WALL_LENGTH * np.arange(street.random.integers(*_IN_A_ROW)):
                if street.is_free(x):
                    street.add("wall", x, y, 0, scale=1.0)
