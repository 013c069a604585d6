"""A fixed, varied set of pictures, for calibrating a quantised detector without any recording."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pcd_ros.simulation.actors import Traffic
from pcd_ros.simulation.camera import Renderer
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.scene import World
from pcd_ros.simulation.weather import CLEAR, HEAVY_RAIN, Weather

_WEATHERS = (
    *(CLEAR, Weather(rain=HEAVY_RAIN / 2), CLEAR, Weather(daylight=0.1)),
    *(CLEAR, Weather(fog=0.02), CLEAR, Weather(rain=HEAVY_RAIN, daylight=0.0)),
)
_INTERVAL = 4.3  # s, after which the nearest objects are new ones


def varied_frames(count: int = 24) -> Iterator[np.ndarray]:
    """BGR pictures of busy traffic near and far: half by clear day, the rest in rain, fog and darkness."""
    traffic = Traffic(parked=50, oncoming=30, crossing=8, pedestrians=50, hedges=25)
    scenario = Scenario(duration=count * _INTERVAL, traffic=traffic, street_lights=True)
    world, renderer, random = World(scenario), Renderer(scenario), np.random.default_rng(0)
    for index in range(count):
        yield renderer.render(replace(world.at(index * _INTERVAL), weather=_WEATHERS[index % len(_WEATHERS)]), random)
