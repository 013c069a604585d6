"""The simulated radar: a few noisy returns from each thing in its line of sight, with their Doppler speed."""

from __future__ import annotations

import numpy as np

from pcd_ros.simulation import scenery
from pcd_ros.simulation.backdrop import FixedRays
from pcd_ros.simulation.lidar import fan
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.scene import SCENERY, Scene
from pcd_ros.simulation.weather import HEAVY_RAIN

_RAY_STEP = 0.2  # degrees, fine enough to meet a car at the limit of the reach
_ELEVATIONS = (-2.0, -0.7, 0.1, 0.9, 2.5)  # degrees
_BEARING_CELL = 2.0  # degrees; what lies in one cell gives one return
_RANGE_CELL = 2.0  # m
_CAR = 10.0  # cross-section in dB over a square metre
_CROSS_SECTION = {
    **{"pedestrian": -6.0, "runner": -6.0, "child": -10.0, "cyclist": -2.0, "motorcycle": 3.0},
    **{"pole": 0.0, "bollard": -4.0, "wall": -5.0, "hedge": -12.0, "truck": 18.0},
}
_SCENERY_CROSS_SECTION = -18.0
_FADING = 4.0  # dB of change from one cycle to the next
_DROPOUTS = 0.1
_RAIN_LOSS = 0.045  # dB per metre of range, out and back, in heavy rain at 77 GHz
_NOISE = (0.15, np.radians(0.25), np.radians(1.0), 0.1)  # range, azimuth, elevation, Doppler speed
_GHOSTS = 1.5  # false returns in one cycle; twice as many in heavy rain


class Radar:
    """Scans scenes. Its returns are in its own frame."""

    def __init__(self, scenario: Scenario) -> None:
        spec = scenario.radar
        self.position, self._reach, self._half_view = (
            spec.place_on(scenario.vehicle),
            spec.reach,
            spec.field_of_view / 2,
        )
        self._own = fan(np.arange(-self._half_view, self._half_view, _RAY_STEP), np.array(_ELEVATIONS))
        self._beams = FixedRays(self.position, spec.axes() @ self._own, scenario.road())

    def scan(self, scene: Scene, random: np.random.Generator) -> np.ndarray:
        """(N, 5) range, azimuth, elevation, Doppler speed (receding positive, own motion included) and amplitude."""
        backdrop = self._beams.backdrop(scene.travelled)
        hits = scene.cast(self.position, self._beams.rays, backdrop.solid(scene.travelled)[0], len(_ELEVATIONS))
        seen = np.flatnonzero((hits.t < scenery.FAR) & ((hits.body != SCENERY) | ~backdrop.on_ground))
        seen = random.permutation(seen)
        azimuth = np.arctan2(self._own[1, seen], self._own[0, seen])
        cells = np.degrees(azimuth) // _BEARING_CELL * scenery.FAR + hits.t[seen] // _RANGE_CELL
        _, first = np.unique(cells, return_index=True)
        rays, ranges, owner = self._beams.rays[:, seen[first]], hits.t[seen[first]], hits.body[seen[first]]

        heaviness = scene.weather.rain / HEAVY_RAIN
        kinds = scene.bodies.roster.kind[scene.bodies.track].tolist()
        sections = [_CROSS_SECTION.get(kind, _CAR) for kind in kinds] + [_SCENERY_CROSS_SECTION]
        amplitude = np.array(sections)[owner] + random.normal(0, _FADING, len(owner))
        margin = amplitude - _CAR + 40 * np.log10(self._reach / ranges) - _RAIN_LOSS * heaviness * ranges
        velocity = scene.velocities(owner) + scene.flow(self.position[None].astype(float))
        returns = np.column_stack(
            [ranges, azimuth[first], np.arcsin(self._own[2, seen[first]]), (velocity * rays.T).sum(axis=1), amplitude]
        )
        returns[:, :4] += random.normal(0, _NOISE, (len(returns), 4))
        detected = (margin > 0) & (random.random(len(margin)) > _DROPOUTS)

        half_view = np.radians(self._half_view)
        slowest, fastest = min(-scene.speed, 0) - 5, max(-scene.speed, 0) + 5
        low, high = (2, -half_view, -0.03, slowest, -20), (self._reach / 2, half_view, 0.05, fastest, -10)
        ghosts = random.uniform(low, high, (random.poisson(_GHOSTS * (1 + heaviness)), 5))
        return np.vstack([returns[detected], ghosts])
