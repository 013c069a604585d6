"""Which of a LiDAR's beams come back, and from how far."""

from __future__ import annotations

import math
from functools import cache
from typing import Annotated

import numpy as np

from pcd_ros.compiled import Flags, array_of, kernel, load_kernels
from pcd_ros.simulation.scenery import FAR
from pcd_ros.simulation.weather import Weather

Singles = Annotated[np.ndarray, array_of(np.float32)]
Rays = Annotated[np.ndarray, array_of(np.float32, 2)]
Points = Annotated[np.ndarray, array_of(np.float32, 2, writable=True)]

_RATED_REFLECTIVITY = 0.1  # data sheets state the reach for this
_RANGE_NOISE = 0.02  # m
_FOLIAGE_DEPTH = 0.15  # m that a beam gets into leaves, on average
_DROPOUTS = 0.01
_NIGHT_GAIN = 0.3  # without the sun's noise, weaker echoes are detected
_SCATTERED_AWAY = 0.5  # of the light that drops scatter; the rest goes on with the beam
_AIRBORNE_ECHOES = 0.25  # their share of the beams, per 1/m of extinction
_AIRBORNE_RANGE = 4.0  # m, on average
_SPARE_NUMBERS = 2**17


class Receiver:
    """Turns what (3, N) unit beams meet into points with `columns` values, of which it fills x, y, z and intensity."""

    def __init__(self, beams: np.ndarray, reach: float, columns: int) -> None:
        load_kernels()
        self.beams, self._reach, self._columns = beams, reach, columns

    def points(
        self,
        ranges: np.ndarray,
        reflectivity: np.ndarray,
        leafy: np.ndarray,
        weather: Weather,
        random: np.random.Generator,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The (M, columns) float32 points, and (M,) the beam of each."""
        count = len(ranges)
        starts = random.integers(_SPARE_NUMBERS, size=4).tolist()
        luck, air, noise, depth = (bank[at : at + count] for bank, at in zip(_numbers(count), starts, strict=True))
        gain = (1 + _NIGHT_GAIN * (1 - weather.daylight)) / _RATED_REFLECTIVITY * self._reach**2
        points, beams = np.empty((count, self._columns), np.float32), np.empty(count, np.int64)
        found = _receive(
            self.beams,
            ranges,
            reflectivity,
            leafy,
            gain,
            weather.extinction,
            FAR,
            luck,
            air,
            noise,
            depth,
            points,
            beams,
        )
        return points[:found], beams[:found]


@cache
def _numbers(count: int) -> tuple[np.ndarray, ...]:
    """Two uniform banks, a normal and an exponential one. Drawing numbers anew would cost more than using them."""
    random, size = np.random.default_rng(0), count + _SPARE_NUMBERS
    uniform = random.random(size, np.float32), random.random(size, np.float32)
    return *uniform, random.standard_normal(size, np.float32), random.standard_exponential(size, np.float32)


@kernel
def _receive(
    rays: Rays,
    ranges: Singles,
    reflectivity: Singles,
    leafy: Flags,
    gain: float,
    extinction: float,
    sky: float,
    luck: Singles,
    air: Singles,
    noise: Singles,
    depth: Singles,
    points: Points,
    beams: Annotated[np.ndarray, array_of(np.int64, writable=True)],
) -> int:
    found, airborne = 0, min(_AIRBORNE_ECHOES * extinction, 0.5)
    for beam in range(len(ranges)):
        distance = ranges[beam] + _RANGE_NOISE * noise[beam] + (_FOLIAGE_DEPTH * depth[beam] if leafy[beam] else 0.0)
        if air[beam] < airborne:
            distance, intensity = min(distance, 1 + _AIRBORNE_RANGE * depth[beam]), 1.0
        else:
            echo = gain * reflectivity[beam] / ranges[beam] ** 2
            if extinction > 0:
                echo *= math.exp(-2 * _SCATTERED_AWAY * extinction * ranges[beam])
            if ranges[beam] >= sky or luck[beam] * (1 + echo**4) >= (1 - _DROPOUTS) * echo**4:
                continue
            intensity = min(100.0 * reflectivity[beam], 255.0)
        for axis in range(3):
            points[found, axis] = rays[axis, beam] * distance
        points[found, 3], beams[found] = intensity, beam
        found += 1
    return found
