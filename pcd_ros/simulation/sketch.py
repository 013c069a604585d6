"""Pictures that serve for their statistics alone, at a small part of the cost."""

from __future__ import annotations

import math

import numpy as np

from pcd_ros.sensors.image_health import ROWS
from pcd_ros.simulation.camera import Renderer
from pcd_ros.simulation.image_weather import DAY_NOISE, add_noise, sensor_noise
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.scene import Scene
from pcd_ros.simulation.weather import Weather

_HOLD = 0.5  # s for which one drawing serves
_MOST_TURN = 0.02  # rad by which the vehicle may have turned since; the LiDAR's depth must still fit the drawing
_SMALLEST = 0.04  # rad; a body that looks lower than this is not drawn, nor is a pole, unless its lamps may be on
_JPEG_NOISE = 0.5  # grey levels that a JPEG keeps of the day's noise; a profile made from a bag must suit a sketch
_NOTICEABLE = (0.002, 0.05, 0.05)  # changes of extinction in 1/m, wetness and daylight that need a new drawing


class Sketcher:
    """Draws only the rows that the statistics read, and only twice a second, in a turn, or when the weather changes.

    Every frame has its own noise.
    """

    def __init__(self, scenario: Scenario, name: str = "") -> None:
        self._height, self._street_lights = scenario.ring[name].height, scenario.street_lights
        self._day_noise = _JPEG_NOISE if scenario.ring[name].encoding == "jpeg" else DAY_NOISE
        self._row_step = max(self._height // ROWS, 1)
        self._renderer = Renderer(scenario, name, self._row_step)
        self._drawn, self._weather, self._drawing = -math.inf, Weather(), np.empty(0, np.uint8)

    def render(self, scene: Scene, random: np.random.Generator) -> np.ndarray:
        """(H, W, 3) uint8 BGR, in which each row that was drawn is repeated."""
        now, then = ((each.extinction, each.wetness, each.daylight) for each in (scene.weather, self._weather))
        age = scene.time - self._drawn
        is_old = age > _HOLD - 1e-6 or age * abs(scene.yaw_rate) > _MOST_TURN
        if is_old or (np.abs(np.subtract(now, then)) > _NOTICEABLE).any():
            bodies = scene.bodies
            slight = (bodies.size[:, 2] < _SMALLEST * bodies.distance) | (bodies.roster.kind[bodies.track] == "pole")
            shines = (bodies.speed > 0) | self._street_lights
            self._drawing = self._renderer.draw(
                scene.without(slight & ~(shines & (scene.weather.daylight < 1))), random
            )
            self._drawn, self._weather = scene.time, scene.weather
        noise = sensor_noise(scene.weather, self._day_noise)
        return add_noise(self._drawing, noise, random).repeat(self._row_step, axis=0)[: self._height]
