"""The simulated LiDAR. It turns clockwise, seen from above."""

from __future__ import annotations

import math

import numpy as np

from pcd_ros.simulation import scenery
from pcd_ros.simulation.backdrop import Backdrop, FixedRays
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.scene import SCENERY, Scene, World
from pcd_ros.simulation.shape_bank import Hits
from pcd_ros.simulation.weather import HEAVY_RAIN, Weather

_RATED_REFLECTIVITY = 0.1  # data sheets state the reach for this
_ROW_REFLECTIVITY = 0.35
_PER_GREY_LEVEL = 0.0014  # the ground's reflectivity, which makes asphalt 0.16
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
    """Casts the beams of one of the scenario's LiDARs into scenes."""

    def __init__(self, scenario: Scenario, name: str = "") -> None:
        self.spec = spec = scenario.all_lidars[name]
        self.position, self._axes = spec.place_on(scenario.vehicle), spec.axes()
        self._half_view = math.radians(spec.field_of_view / 2)
        bearings = spec.facing + np.arange(-spec.field_of_view / 2, spec.field_of_view / 2, spec.step)
        count = math.ceil(spec.field_of_view / _SLICE) if spec.sweep_time else 1
        elevations, road = np.linspace(spec.lowest, spec.highest, spec.beams), scenario.road()
        fans = [fan(each, elevations) for each in np.array_split(bearings[:: -1 if spec.sweep_time else 1], count)]
        self._slices = [(own, FixedRays(self.position, self._axes @ own, road)) for own in fans]

    def sweep(self, world: World, start: float, random: np.random.Generator) -> np.ndarray:
        """(N, 4 or 5) float32 x, y, z, intensity from 0 to 255, and with `point_times` the seconds after `start`.

        Each point is in the frame that the LiDAR had at its time, as from a driver that corrects no motion.
        """
        slices = []
        for own, beams in self._slices:
            middle = float(self._time_of(own[:2, [0, -1]].T).mean())
            slices += self._scan(world.at(start + middle), middle, own, beams, random)
        return np.concatenate(slices, dtype=np.float32)

    def _turned(self, points: np.ndarray) -> np.ndarray:
        """The share of the field of view that the beams cross before they pass (N, 2 or more) points."""
        first = self._half_view + math.radians(self.spec.facing)
        return (first - np.arctan2(points[:, 1], points[:, 0])) % (2 * np.pi) / (2 * self._half_view)

    def _time_of(self, points: np.ndarray) -> np.ndarray:
        return self.spec.sweep_time * np.minimum(self._turned(points), 1)

    def _scan(
        self, scene: Scene, time: float, own: np.ndarray, beams: FixedRays, random: np.random.Generator
    ) -> list[np.ndarray]:
        backdrop = beams.backdrop(scene.travelled)
        hits = scene.cast(self.position, beams.rays, backdrop, self.spec.beams)
        reflectivity, count = self._reflectivity(scene, beams.rays, backdrop, hits), len(hits.t)
        returned = self._returns(hits.t, reflectivity, scene.weather, random)

        is_hedge = np.append(scene.bodies.roster.kind[scene.bodies.track] == "hedge", False)
        leafy = np.flatnonzero(is_hedge.take(hits.body) | ((hits.body == SCENERY) & ~backdrop.on_ground))
        ranges = hits.t + np.float32(_RANGE_NOISE) * random.standard_normal(count, np.float32)
        ranges[leafy] += np.float32(_FOLIAGE_DEPTH) * random.standard_exponential(len(leafy), np.float32)
        beam_points = np.zeros((count, 5 if self.spec.point_times else 4), np.float32)
        beam_points[:, 3] = np.minimum(100 * reflectivity, 255)

        airborne = random.integers(count, size=round(count * min(_AIRBORNE_ECHOES * scene.weather.extinction, 0.5)))
        ranges[airborne] = np.minimum(ranges[airborne], 1 + random.exponential(_AIRBORNE_RANGE, len(airborne)))
        returned[airborne], beam_points[airborne, 3] = True, 1
        for axis in range(3):
            np.multiply(own[axis], ranges, out=beam_points[:, axis])
        points, spray = beam_points.compress(returned, axis=0), self._spray(scene, random)
        if self.spec.sweep_time:
            times, owner = self._time_of(points), hits.body[returned]
            moving = owner != SCENERY
            # The scene is that of the slice's middle. Bodies move on from there; the even scenery slides in itself.
            velocity = scene.velocities(owner[moving]) + scene.flow(points[moving, :3] @ self._axes.T + self.position)
            points[moving, :3] += velocity @ self._axes * (times[moving, None] - time)
            points[:, 4:] = times[:, None]
            spray = spray[np.abs(spray[:, 4] - time) <= self.spec.sweep_time / len(self._slices) / 2]
        return [points, spray[:, : points.shape[1]]]

    def _reflectivity(self, scene: Scene, rays: np.ndarray, backdrop: Backdrop, hits: Hits) -> np.ndarray:
        """(N,) in the near infrared, at each ray's angle of incidence."""
        dry = np.float32(_PER_GREY_LEVEL * (1 - 0.6 * scene.weather.wetness))  # a wet road is a mirror
        ground = scene.texels(backdrop)[:, 1] * np.sqrt(np.abs(rays[2])) * dry
        reflectivity, roster = np.where(backdrop.on_ground, ground, np.float32(_ROW_REFLECTIVITY)), scene.bodies.roster
        surface = roster.figures.bank.surface(scene.bodies.placed, self.position, rays, hits)
        tracks = scene.bodies.track[hits.body[surface.ray]]
        reflectivity[surface.ray] = roster.reflectivity[tracks, surface.material] * surface.incidence
        return reflectivity

    def _returns(
        self, ranges: np.ndarray, reflectivity: np.ndarray, weather: Weather, random: np.random.Generator
    ) -> np.ndarray:
        """(N,) whether each beam's echo is detected."""
        gain = (1 + _NIGHT_GAIN * (1 - weather.daylight)) / _RATED_REFLECTIVITY * self.spec.reach**2
        echo = np.float32(gain) * reflectivity / np.square(ranges)
        if weather.extinction:
            echo *= np.exp(np.maximum(np.float32(-2 * _SCATTERED_AWAY * weather.extinction) * ranges, -10))
        strength = np.square(np.square(np.clip(echo, 1e-3, 1e3)))
        detected = random.random(len(echo), np.float32) * (1 + strength) < (1 - _DROPOUTS) * strength
        return detected & (ranges < scenery.FAR)

    def _spray(self, scene: Scene, random: np.random.Generator) -> np.ndarray:
        """(N, 5) the plume behind each moving vehicle on a wet road."""
        if not scene.weather.rain:
            return np.empty((0, 5))
        bodies = scene.bodies
        thrown = scene.weather.rain / HEAVY_RAIN * bodies.speed / 10 * bodies.roster.is_vehicle[bodies.track]
        counts = random.poisson(_SPRAY_POINTS * thrown * np.minimum((20 / np.maximum(bodies.distance, 1)) ** 2, 4))
        behind = bodies[np.repeat(np.arange(len(bodies)), counts)]
        back = bodies.roster.figures.bank.low[behind.placed.shape, 0] - random.exponential(0.2 * behind.speed)
        plume = np.column_stack([back, random.normal(0, 0.7, len(back)), random.exponential(0.45, len(back))])
        turned = (behind.placed.rotation @ (behind.placed.scale[:, None] * plume)[:, :, None])[:, :, 0]
        points = (turned + behind.placed.position - self.position) @ self._axes
        points = points[self._turned(points) < 1]
        return np.column_stack([points, np.ones(len(points)), self._time_of(points)])
