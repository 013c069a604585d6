"""The simulated LiDAR. It turns clockwise, seen from above."""

from __future__ import annotations

import math

import numpy as np

from pcd_ros.simulation.backdrop import FixedRays
from pcd_ros.simulation.echoes import Receiver
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.scene import SCENERY, Scene, World
from pcd_ros.simulation.weather import HEAVY_RAIN

_ROW_REFLECTIVITY = 0.35
_PER_GREY_LEVEL = 0.0014  # the ground's reflectivity, which makes asphalt 0.16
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
        columns = 5 if spec.point_times else 4
        self._slices = [
            (Receiver(own, spec.reach, columns), FixedRays(self.position, self._axes @ own, road)) for own in fans
        ]

    def sweep(self, world: World, start: float, random: np.random.Generator) -> np.ndarray:
        """(N, 4 or 5) float32 x, y, z, intensity from 0 to 255, and with `point_times` the seconds after `start`.

        Each point is in the frame that the LiDAR had at its time, as from a driver that corrects no motion.
        """
        slices = []
        for receiver, beams in self._slices:
            middle = float(self._time_of(receiver.beams[:2, [0, -1]].T).mean()) if self.spec.sweep_time else 0.0
            slices += self._scan(world.at(start + middle), middle, receiver, beams, random)
        return slices[0] if len(slices) == 1 else np.concatenate(slices, dtype=np.float32)

    def _turned(self, points: np.ndarray) -> np.ndarray:
        """The share of the field of view that the beams cross before they pass (N, 2 or more) points."""
        first = self._half_view + math.radians(self.spec.facing)
        return (first - np.arctan2(points[:, 1], points[:, 0])) % (2 * np.pi) / (2 * self._half_view)

    def _time_of(self, points: np.ndarray) -> np.ndarray:
        return self.spec.sweep_time * np.minimum(self._turned(points), 1)

    def _scan(
        self, scene: Scene, time: float, receiver: Receiver, beams: FixedRays, random: np.random.Generator
    ) -> list[np.ndarray]:
        backdrop, roster = beams.backdrop(scene.travelled), scene.bodies.roster
        limits, grey = backdrop.solid(scene.travelled)
        hits = scene.cast(self.position, beams.rays, limits, self.spec.beams)
        surface = roster.figures.bank.surface(scene.bodies.placed, self.position, beams.rays, hits)
        tracks = scene.bodies.track[hits.body[surface.ray]]

        dry = np.float32(_PER_GREY_LEVEL * (1 - 0.6 * scene.weather.wetness))  # a wet road is a mirror
        reflectivity, leafy = np.sqrt(np.abs(beams.rays[2])) * dry * grey, ~backdrop.on_ground
        reflectivity[leafy] = _ROW_REFLECTIVITY
        reflectivity[surface.ray] = roster.reflectivity[tracks, surface.material] * surface.incidence
        leafy[surface.ray] = roster.is_hedge[tracks]
        points, returned = receiver.points(hits.t, reflectivity, leafy, scene.weather, random)
        if self.spec.sweep_time:
            times, owner = self._time_of(points), hits.body[returned]
            moving = owner != SCENERY
            # The scene is that of the slice's middle. Bodies move on from there; the even scenery slides in itself.
            velocity = scene.velocities(owner[moving]) + scene.flow(points[moving, :3] @ self._axes.T + self.position)
            points[moving, :3] += velocity @ self._axes * (times[moving, None] - time)
            points[:, 4:] = times[:, None]
        else:
            points[:, 4:] = 0
        if not scene.weather.rain:
            return [points]
        spray = self._spray(scene, random)
        in_slice = np.abs(spray[:, 4] - time) <= self.spec.sweep_time / len(self._slices) / 2
        return [points, spray[in_slice, : points.shape[1]]]

    def _spray(self, scene: Scene, random: np.random.Generator) -> np.ndarray:
        """(N, 5) the plume behind each moving vehicle on a wet road."""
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
