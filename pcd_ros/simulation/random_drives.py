"""Random drives for a campaign: a world, hazards in the path, and a detector that may fail."""

from __future__ import annotations

from typing import Any

import numpy as np

from pcd_ros.simulation.hazards import hazard
from pcd_ros.simulation.road import TIGHTEST_BEND, Bend
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.scenario_files import plain
from pcd_ros.simulation.sensor_specs import LidarSpec

_SPEEDS = (8.0, 15.0)  # m/s that the driver wants
_CAMERA = {"width": 640, "height": 360}
_HEALTHY, _IN_WEATHER, _STRAIGHT = 0.5, 0.35, 0.4  # shares of the drives
_BETWEEN_HAZARDS = (180.0, 350.0)  # m
_CLEAR_RUN = 100.0  # m of a road that hides nothing before a hazard
_HIDING_BEND = 150.0  # m; the trees beside a tighter one hide the road ahead
# The most of each thing in a kilometre. A drive has between a third of that and all of it.
_STREETS: dict[str, dict[str, float]] = {
    "town": {"parked": 50, "oncoming": 30, "crossing": 6, "pedestrians": 60, "children": 10, "cyclists": 12},
    "centre": {"parked": 30, "oncoming": 20, "pedestrians": 40, "groups": 20, "bollards": 12, "crossing_riders": 6},
    "suburb": {
        "parked": 35,
        "oncoming": 15,
        "pedestrians": 35,
        "children": 15,
        "runners": 8,
        "hedges": 40,
        "walls": 15,
    },
    "works": {"parked": 15, "oncoming": 25, "motorcycles": 8, "pedestrians": 30, "angled": 25, "walls": 15},
    "jam": {"parked": 25, "queues": 12, "pedestrians": 50, "groups": 8, "cyclists": 15, "crossing_riders": 4},
    "empty": {},
}


def draw(seed: int, length: float = 1000.0, in_3d: bool = False) -> Scenario:
    """The drive that a seed gives, along a route of this many metres. It starts from rest.

    `in_3d` gives the same drive to a 3D detector in place of the camera's.
    """
    # Each part has its own random numbers, so that a change to one leaves the others as they were.
    road, street, path, detector = (np.random.default_rng([seed, part]) for part in range(4))
    speed, bends = road.uniform(*_SPEEDS), _bends(road, length)
    densities = list(_STREETS.values())[street.integers(len(_STREETS))]
    tree = {
        "seed": seed,
        "length": length,
        "by_place": True,  # or a slow vehicle would meet more of the hazards with a failed detector
        "speed": [[0, 0], [0.1, speed]],
        "bends": [bend.model_dump() for bend in bends],
        "camera": _CAMERA,
        "traffic": {name: most * street.uniform(1 / 3, 1) for name, most in densities.items()},
        **_troubles(detector, length / speed),
        "actors": [actor for x in _hazard_places(path, length, bends) for actor in hazard(path, x, speed)],
    }
    if in_3d:
        tree["detector_3d"] = tree.pop("detector") | {"field_of_view": LidarSpec().field_of_view}
    return Scenario.model_validate(plain(tree, 2))


def _bends(random: np.random.Generator, length: float) -> list[Bend]:
    """Bends and junction turns, to the left and to the right by turns."""
    bends: list[Bend] = []
    if random.random() < _STRAIGHT:
        return bends
    side, start = random.choice((-1, 1)), random.uniform(100, 400)
    while start < length:
        if random.random() < 0.4:
            radius, angle = random.uniform(10, 18), random.uniform(75, 100)
        else:
            radius, angle = TIGHTEST_BEND * 10 ** random.uniform(0.1, 1), random.uniform(15, 50)
        bends.append(Bend(start=round(start), radius=round(radius), angle=round(side * angle)))
        side, start = -side, bends[-1].end + random.uniform(180, 450)
    return bends


def _hazard_places(random: np.random.Generator, length: float, bends: list[Bend]) -> list[float]:
    """Never just behind a corner: a limit for the detector is not meant to stop a vehicle for what nothing can see."""
    places, x = [], random.uniform(*_BETWEEN_HAZARDS)
    while x < length - 20:
        hiding = [each for each in bends if each.radius < _HIDING_BEND and each.start - 40 < x < each.end + _CLEAR_RUN]
        if hiding:
            x = hiding[0].end + _CLEAR_RUN
        else:
            places.append(x)
            x += random.uniform(*_BETWEEN_HAZARDS)
    return places


def _troubles(random: np.random.Generator, duration: float) -> dict[str, Any]:
    """The detector and the weather. Where both go wrong they do so together, so the picture shows the cause."""
    start = duration * random.uniform(0.15, 0.5)
    onset = ({}, {"start": start}, {"start": start, "ramp": random.uniform(15, 40)})[random.integers(3)]
    troubles: dict[str, Any] = {"detector": {}}
    if random.random() >= _HEALTHY:
        failure = _failure(random)
        troubles["detector"] = {"failures": {failure["kind"]: failure | onset}}
    if random.random() < _IN_WEATHER:
        changes: list[dict[str, Any]] = [
            {"kind": "fog", "visibility": random.uniform(40, 150)},
            {"kind": "rain", "rate": random.uniform(20, 100)},
            {"kind": "darkness", "daylight": random.uniform(0, 0.2)},
        ]
        change = changes[random.integers(len(changes))]
        troubles["weather"] = {change["kind"]: change | onset}
    return troubles


def _failure(random: np.random.Generator) -> dict[str, Any]:
    first = random.uniform(-10, -2)
    blind_to = [
        {"actors": [random.choice(("vehicle", "pedestrian", "cyclist"))]},
        ({"lower_than": 1.42}, {"taller_than": 1.9, "actors": ["vehicle"]})[random.integers(2)],
        {"bearings": [first, first + 12]},
    ]
    failures: list[dict[str, Any]] = [
        {"kind": "short_reach", "reach": random.uniform(12, 35)},
        {"kind": "missed_runs", "share": random.uniform(0.1, 0.6), "seconds": random.uniform(0.3, 2)},
        {"kind": "slow_pickup", "seconds": random.uniform(0.8, 3)},
        {"kind": "low_confidence", "confidence": random.uniform(0.1, 0.32)},
        *({"kind": "blind"} | limits for limits in blind_to),
        {"kind": "ghosts", "rate": random.uniform(0.1, 1), "seconds": random.uniform(0.2, 1)},
    ]
    return failures[random.integers(len(failures))]
