"""The simulated LiDAR. It turns clockwise, seen from above."""

from __future__ import annotations

import math

import numpy as np

from pcd_ros.simulation import scenery
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.scene import SCENERY, Scene, World
from pcd_ros.simulation.weather import HEAVY_RAIN

_RATED_REFLECTIVITY = 0.1  # data sheets state the reach for this
_RANGE_NOISE = 0.02  # m
_FOLIAGE_DEPTH = 0.15  # m that a beam gets into leaves, on average
_DROPOUTS = 0.01
_NIGHT_GAIN = 0.3  # without the sun's noise, weaker echoes are detected
_SCATTERED_AWAY = 0.5  # of the light that drops scatter; the rest goes on with the beam
_AIRBORNE_ECHOES = 0.25  # their share of the beams, per 1/m of extinction
_AIRBORNE_RANGE = 4.0  # m, on average
_SLICE = 30.0  # degrees of a sweep that are cast into one scene
_SPRAY_POINTS = 50  # behind a vehicle 20 m away at 10 m/s in heavy rain


def fan(bearings: np.ndarray, elevations: np.ndarray) -> np.ndarray:
    """(3, N) float32 unit rays for every pair of these angles in degrees, bearing by bearing."""
    bearing, elevation = np.radians(np.meshgrid(bearings, elevations, indexing="ij")).reshape(2, -1)
    level = np.cos(elevation)
    return np.array([level * np.cos(bearing), level * np.sin(bearing), np.sin(elevation)], np.float32)


class Lidar:
    """Casts the scenario's beams into scenes."""

    position = np.array([0.6, 0.0, 1.85], np.float32)

    def __init__(self, scenario: Scenario) -> None:
        self._spec = spec = scenario.lidar
        self._reach = spec.reach
        self._half_view = np.radians(spec.field_of_view / 2)
        bearings = np.arange(-spec.field_of_view / 2, spec.field_of_view / 2, spec.step)
        count = math.ceil(spec.field_of_view / _SLICE) if spec.sweep_time else 1
        elevations, road = np.linspace(spec.lowest, spec.highest, spec.beams), scenery.Road.of(scenario)
        fans = [fan(each, elevations) for each in np.array_split(bearings[:: -1 if spec.sweep_time else 1], count)]
        self._slices = [(rays, scenery.backdrop(self.position, rays, road)) for rays in fans]

    def sweep(self, world: World, start: float, random: np.random.Generator) -> np.ndarray:
        """(N, 5) float32 x, y, z, intensity from 0 to 255, and seconds after `start`.

        Each point is in the frame that the LiDAR had at its time, as from a driver that corrects no motion.
        """
        slices = []
        for rays, backdrop in self._slices:
            middle = float(self._time_of(rays[:2, [0, -1]].T).mean())
            slices.append(self._scan(world.at(start + middle), middle, rays, backdrop, random))
        return np.vstack(slices).astype(np.float32)

    def _time_of(self, points: np.ndarray) -> np.ndarray:
        """Seconds into the sweep at which the beams pass (N, 2 or more) points."""
        turned = (self._half_view - np.arctan2(points[:, 1], points[:, 0])) % (2 * np.pi)
        return self._spec.sweep_time * np.minimum(turned / (2 * self._half_view), 1)

    def _scan(
        self, scene: Scene, time: float, rays: np.ndarray, backdrop: scenery.Backdrop, random: np.random.Generator
    ) -> np.ndarray:
        hits, weather = scene.cast(self.position, rays, backdrop), scene.weather
        count = len(hits.range)
        echo = hits.reflectivity / _RATED_REFLECTIVITY * np.square(self._reach / hits.range)
        echo *= np.exp(-2 * _SCATTERED_AWAY * weather.extinction * hits.range) * (
            1 + _NIGHT_GAIN * (1 - weather.daylight)
        )
        chance = (1 - _DROPOUTS) * (1 - 1 / (1 + np.square(np.square(echo, dtype=float))))
        returned = (random.random(count) < chance) & (hits.range < scenery.FAR)

        leafy = np.array([body.actor.kind == "hedge" for body in scene.bodies] + [False])[hits.body]
        leafy |= (hits.body == SCENERY) & ~backdrop.on_ground
        ranges = hits.range + _RANGE_NOISE * random.standard_normal(count, np.float32)
        ranges[leafy] += random.exponential(_FOLIAGE_DEPTH, leafy.sum())
        intensity = np.minimum(100 * hits.reflectivity, 255)

        airborne = random.integers(count, size=round(count * min(_AIRBORNE_ECHOES * weather.extinction, 0.5)))
        ranges[airborne] = np.minimum(ranges[airborne], 1 + random.exponential(_AIRBORNE_RANGE, len(airborne)))
        returned[airborne], intensity[airborne] = True, 1
        points = np.vstack([rays * ranges, intensity]).T[returned]
        spray = self._spray(scene, random)
        if not self._spec.sweep_time:
            return np.pad(np.vstack([points, spray]), ((0, 0), (0, 1)))
        times, on_body = self._time_of(points), hits.body[returned] != SCENERY
        # The scene is that of the slice's middle. Bodies move on from there; the even scenery slides in itself.
        velocity = scene.velocities(hits.body[returned][on_body]) + scene.flow(points[on_body, :3] + self.position)
        points[on_body, :3] += velocity * (times[on_body, None] - time)
        spray = np.column_stack([spray, self._time_of(spray)])
        in_slice = np.abs(spray[:, 4] - time) <= self._spec.sweep_time / len(self._slices) / 2
        return np.vstack([np.column_stack([points, times]), spray[in_slice]])

    def _spray(self, scene: Scene, random: np.random.Generator) -> np.ndarray:
        """The plume behind each moving vehicle on a wet road."""
        plumes = [np.empty((0, 4))]
        for body in scene.bodies:
            if scene.weather.rain and body.actor.class_name == "vehicle":
                thrown = scene.weather.rain / HEAVY_RAIN * body.speed / 10
                count = random.poisson(_SPRAY_POINTS * thrown * min((20 / max(body.distance, 1)) ** 2, 4))
                behind = body.shape.low[0] - random.exponential(0.2 * body.speed, count)
                plume = np.column_stack([behind, random.normal(0, 0.7, count), random.exponential(0.45, count)])
                points = body.placed(plume) - self.position
                points = points[np.abs(np.arctan2(points[:, 1], points[:, 0])) < self._half_view]
                plumes.append(np.column_stack([points, np.ones(len(points))]))
        return np.vstack(plumes)
