"""Weather on a picture whose depth is known, be it rendered or recorded."""

from __future__ import annotations

import math
from functools import lru_cache

import cv2
import numpy as np

from pcd_ros.simulation.weather import HEAVY_RAIN, Weather

_AIRLIGHT_PERCENTILE = 95  # fog takes the brightness of the sky: white by day, dark by night
_MAX_AIRLIGHT = 205
_MOONLIGHT = 0.05  # of the day's grey levels, after the camera has opened up
_HEADLIGHT_REACH = 15.0  # m at which dipped beams give half of their light
_BEAM_EDGE = (15.0, 70.0)  # degrees from straight ahead between which a camera loses sight of the beams
_LAMP_HEADROOM = 4.0  # lamps are this much brighter than white, so they shine farther through fog
DAY_NOISE, _NIGHT_NOISE = 1.6, 7.0  # grey levels
_OVERCAST = 0.78  # of the light is left under rain clouds
_REFERENCE_WIDTH = 960  # px; sizes in pixels below are for a picture this wide
_WET_GLASS_BLUR = 1.3  # px in heavy rain
_STREAKS = 900  # in heavy rain
_DROPS = 26  # on the glass in heavy rain


def apply_weather(
    bgr: np.ndarray,
    depth: np.ndarray,
    weather: Weather,
    random: np.random.Generator,
    street_light: np.ndarray | float = 0.0,
    lamps: np.ndarray | None = None,
    headlights: float = 1.0,
    row_step: int = 1,
    sky: np.ndarray | None = None,
) -> np.ndarray:
    """`bgr` in this weather, before the sensor's noise. Each of its rows stands for `row_step` rows.

    `depth` is (H, W) float32 metres, `lamps` a picture of what shines by itself. `sky` is a picture of the
    sky by day, which lights the fog even where scenery hides it; without one, the top of `bgr` is taken for it.
    """
    clouds = 1 - (1 - _OVERCAST) * weather.wetness
    if weather.rain:
        bgr = cv2.convertScaleAbs(bgr, alpha=clouds)
    if weather.daylight < 1:
        bgr = _darken(bgr, depth, weather.daylight, street_light, headlights)
    above, light = (bgr, 1.0) if sky is None else (sky, clouds * (_MOONLIGHT + (1 - _MOONLIGHT) * weather.daylight))
    brightest = float(np.percentile(above[: len(above) // 3 + 1 : 8, ::16], _AIRLIGHT_PERCENTILE))
    airlight = min(light * brightest, _MAX_AIRLIGHT)
    clear = cv2.exp(depth * np.float32(-weather.extinction)) if weather.extinction else None
    if clear is not None:
        bgr = cv2.blendLinear(bgr, np.full_like(bgr, round(airlight)), clear, 1 - clear)
    if lamps is not None:
        through = lamps if clear is None else _scaled(lamps, np.minimum(_LAMP_HEADROOM * clear, 1))
        bgr = cv2.add(bgr, _bloom(through, weather.wetness, row_step))
    if weather.rain:
        bgr = _rain(bgr, weather.rain / HEAVY_RAIN, airlight, random, row_step)
    return bgr


def sensor_noise(weather: Weather, by_day: float = DAY_NOISE) -> float:
    """Grey levels, which grow with the darkness."""
    return math.hypot(by_day, _NIGHT_NOISE * (1 - weather.daylight))


def headlight_share(yaw: float) -> float:
    """How much of the headlights' beam a camera has in view that looks `yaw` radians from straight ahead."""
    return float(np.interp(abs(math.degrees(math.remainder(yaw, math.tau))), _BEAM_EDGE, (1, 0)))


def add_noise(bgr: np.ndarray, sigma: float, random: np.random.Generator) -> np.ndarray:
    """Sensor noise of `sigma` grey levels."""
    bank = _noise_bank(bgr.size)
    start = random.integers(len(bank) - bgr.size)
    return cv2.addWeighted(bgr, 1, bank[start : start + bgr.size].reshape(bgr.shape), sigma / 32, -4 * sigma)


@lru_cache(maxsize=2)
def _noise_bank(size: int) -> np.ndarray:
    """Normal noise as bytes around 128 with a spread of 32. Drawing it anew would cost more than a whole frame."""
    return (
        (np.random.default_rng(0).standard_normal(size + 2**18, np.float32) * 32 + 128.5).clip(0, 255).astype(np.uint8)
    )


@lru_cache(maxsize=2)
def _dipped_beam(height: int, width: int) -> np.ndarray:
    """The headlights' share of light in each pixel: most ahead, and little above the horizon."""
    down, right = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    return (np.exp(-1.3 * right**2) * np.clip(0.4 + 4 * down, 0.15, 0.9)).astype(np.float32)


def _darken(
    bgr: np.ndarray, depth: np.ndarray, daylight: float, street_light: np.ndarray | float, share: float
) -> np.ndarray:
    headlights = share * _dipped_beam(*depth.shape) / (1 + np.square(depth / np.float32(_HEADLIGHT_REACH)))
    light = np.minimum(daylight + (1 - daylight) * (_MOONLIGHT + headlights + street_light), 1)
    return _scaled(bgr, light)


def _scaled(bgr: np.ndarray, gain: np.ndarray) -> np.ndarray:
    return cv2.multiply(bgr, cv2.merge([gain] * 3), dtype=cv2.CV_8U)


def _bloom(lamps: np.ndarray, wetness: float, row_step: int) -> np.ndarray:
    """Lamps with their halo, which wet glass widens."""
    small = cv2.resize(lamps, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA).astype(np.float32)
    sigma = (1.2 + 1.5 * wetness) * lamps.shape[1] / _REFERENCE_WIDTH
    halo = cv2.GaussianBlur(small, (0, 0), sigma, sigmaY=sigma / row_step)
    return cv2.add(lamps, cv2.resize(cv2.convertScaleAbs(halo, alpha=1.5 + 2 * wetness), lamps.shape[1::-1]))


def _rain(bgr: np.ndarray, heaviness: float, airlight: float, random: np.random.Generator, row_step: int) -> np.ndarray:
    """Falling streaks, then a film of water and drops on the glass."""
    height, width = bgr.shape[:2]
    scale = width / _REFERENCE_WIDTH
    count = round(_STREAKS * heaviness)
    top = random.random((count, 2)) * (width, height)
    fall = random.uniform(8, 40, (count, 1)) * scale * np.column_stack([(top[:, 0] / width - 0.4) / 2, np.ones(count)])
    fall[:, 1] /= row_step
    streaks = np.zeros_like(bgr)
    lines = list(np.stack([top, top + fall], axis=1).astype(np.int32))
    cv2.polylines(streaks, lines, False, (12 + 0.1 * airlight,) * 3, max(round(scale), 1))
    sigma = _WET_GLASS_BLUR * scale * heaviness**0.5
    bgr = cv2.GaussianBlur(cv2.add(bgr, streaks), (0, 0), sigma, sigmaY=sigma / row_step)

    small = (width // 8 + 1, height * row_step // 8 + 1)
    drops = np.zeros(small[::-1], np.float32)
    for x, y, size in random.random((round(_DROPS * heaviness), 3)):
        cv2.circle(drops, (int(x * small[0]), int(y * small[1])), round((1 + 2 * size) * scale), (0.9,), -1)
    drops = cv2.resize(cv2.GaussianBlur(drops, (3, 3), 0), (width, height))
    smeared = cv2.resize(cv2.blur(cv2.resize(bgr, small), (3, 3)), (width, height))
    return cv2.blendLinear(smeared, bgr, drops, 1 - drops)
