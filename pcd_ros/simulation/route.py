"""The drive of a vehicle that keeps to the scenario's speeds."""

from __future__ import annotations

import math

import numpy as np

from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.trace import Trace, VehicleState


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

    def schedule(self, distance: float) -> float:
        """When the vehicle is there, were each leg of its `speed` driven evenly."""
        return float(np.interp(distance, self._distances, self._times))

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
