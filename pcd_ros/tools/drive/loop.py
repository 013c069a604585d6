"""The closed loop: the simulator, what runs on board, and the driver, one step at a time."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import closing

from pcd_ros.progress import with_progress
from pcd_ros.settings import Settings
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.trace import VehicleState
from pcd_ros.tools.drive.driver import Driver
from pcd_ros.tools.drive.journey import Journey, Logbook
from pcd_ros.tools.drive.onboard import Onboard, Reading

NEARLY = 0.05  # m/s below its limit, at which a vehicle counts as held by it


def drive_through(scenario: Scenario, settings: Settings, onboard: Onboard, obeys: bool, doing: str = "") -> Journey:
    """Drive to the end. A vehicle that obeys stands at first, as it has no limit yet. `doing` titles a progress bar."""
    simulator, logbook = onboard.simulator, Logbook(scenario.length or 0.0, scenario.duration)
    driver = Driver(scenario, settings, simulator.lenses, simulator.road_at, rolling_start=not obeys)

    def states() -> Iterator[VehicleState]:
        while not logbook.is_over:
            yield driver.state

    if scenario.length:
        steps = with_progress(states(), scenario.length, doing, lambda state: state.distance, "m")
    else:
        steps = with_progress(states(), scenario.duration, doing)
    with closing(steps):
        for state in steps:
            reading = onboard.step(state)
            for camera, found in reading.frames:
                driver.see(camera, found)
            driver.drive_on(reading.max_speed if obeys else math.inf)
            logbook.add(simulator.truth(), reading.max_speed, _cause(driver, reading, obeys))
    return logbook.journey()


def _cause(driver: Driver, reading: Reading, obeys: bool) -> str:
    """What sets the vehicle's speed, in words; empty if it is the scenario."""
    if driver.braking_for:
        return f"the driver brakes for a {driver.braking_for}"
    if obeys and abs(driver.state.speed) > reading.max_speed - NEARLY:
        return f"the limit: {reading.reason}".removesuffix(": ")
    return ""
