"""Things in the vehicle's path, as actors of a scenario file.

Each is there in time for a vehicle that drives at the wanted speed with a sound detector, stays until the vehicle has
stood before it, and then leaves. So luck never spares a vehicle, and a careful one arrives.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from pcd_ros.settings.envelope import EnvelopeSettings
from pcd_ros.simulation.layout import PARKING, PAVEMENT

Actors = list[dict[str, Any]]

_STOOD = 2.0  # s
_NOTICING = 0.7  # s from the first sight of something in the path until a driver is sure of it
_OFF_THE_ROAD = 40.0  # m that take a vehicle behind the trees


def hazard(random: np.random.Generator, x: float, speed: float) -> Actors:
    """One hazard at this place, for a vehicle that wants to drive at this speed."""
    kinds: list[Callable[..., Actors]] = [_stalled, _queue, _standing, _stepping_out, _behind_parked_cars]
    return kinds[random.integers(len(kinds))](random, x, speed)


def _drives_off(heading: float) -> dict[str, Any]:
    """A vehicle that points along the road pulls off to the right."""
    move = {"stood": _STOOD, "speed": 5, "acceleration": 2, "travel": _OFF_THE_ROAD}
    return move if abs(heading) > 25 else move | {"heading": -25}


def _walks_off() -> dict[str, Any]:
    return {"stood": _STOOD, "speed": 1.5, "heading": -90, "travel": -PAVEMENT[0]}


def _stalled(random: np.random.Generator, x: float, _: float) -> Actors:
    kind = random.choice(("sedan", "hatchback", "suv", "van", "van", "truck", "truck"))
    heading = random.choice((0, random.uniform(-90, 90)))
    return [{"kind": kind, "x": x, "y": random.uniform(-1, 1), "heading": heading, "then": [_drives_off(heading)]}]


def _queue(random: np.random.Generator, x: float, _: float) -> Actors:
    kinds = random.choice(("sedan", "hatchback", "suv", "van"), 3)
    return [{"kind": kind, "x": x + 7 * place, "then": [_drives_off(0)]} for place, kind in enumerate(kinds)]


def _standing(random: np.random.Generator, x: float, _: float) -> Actors:
    kind = random.choice(("pedestrian", "pedestrian", "child", "cyclist", "motorcycle"))
    rides = kind in ("cyclist", "motorcycle")
    heading = random.uniform(-90, 90) if rides else random.uniform(-180, 180)
    leaves = _drives_off(heading) if rides else _walks_off()
    return [{"kind": kind, "x": x, "y": random.uniform(-0.7, 0.7), "heading": heading, "then": [leaves]}]


def _stepping_out(random: np.random.Generator, x: float, speed: float) -> Actors:
    kind, pace = (("pedestrian", 1.4), ("runner", 3.0), ("cyclist", 3.5))[random.integers(3)]
    return [_entering(random, kind, x, PAVEMENT[0], pace, speed)]


def _behind_parked_cars(random: np.random.Generator, x: float, speed: float) -> Actors:
    child = _entering(random, "child", x, PARKING[0], random.uniform(1.5, 3), speed)
    cars = [{"kind": kind, "x": x - before, "y": PARKING[0]} for kind, before in (("van", 3.8), ("suv", 9.8))]
    return [child | {"height": random.uniform(0.9, 1.4)}, *cars]


def _entering(random: np.random.Generator, kind: str, x: float, y: float, pace: float, speed: float) -> dict[str, Any]:
    """Someone who comes from the right, and is in the lane with a little more room than the vehicle needs to stop."""
    brakes = EnvelopeSettings()
    stopping = brakes.bumper_offset + speed * (_NOTICING + brakes.reaction_time) + speed**2 / (2 * brakes.deceleration)
    starts_at = x - stopping - speed * -y / pace - random.uniform(2, 12)
    moves = {"speed": pace, "starts_at": starts_at, "travel": -y + random.uniform(-0.4, 0.4), "then": [_walks_off()]}
    return {"kind": kind, "x": x, "y": y, "heading": 90} | moves
