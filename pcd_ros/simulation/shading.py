"""The colour of a surface by day: diffuse light, grain, and the surroundings mirrored in paint and glass."""

from __future__ import annotations

from functools import cache

import cv2
import numpy as np

from pcd_ros.simulation import materials
from pcd_ros.simulation.scene import Body
from pcd_ros.simulation.scenery import noise
from pcd_ros.simulation.shape_bank import Surface

SUN = np.array([-0.35, -0.5, 0.79], np.float32)  # high, behind the vehicle and to its right
_SUNLIGHT = 0.62
_SKYLIGHT = 0.62
_GRAIN_SIZE = 256  # texels each way
_GRAIN_RESOLUTION = 60  # texels per metre


def shade(body: Body, surface: Surface, rays: np.ndarray, sunshine: float) -> np.ndarray:
    """(M, 3) float32 blue, green, red from 0 to 255, where the (3, N) `rays` meet the surface."""
    x, y, z = surface.point
    normal = body.rotation.astype(np.float32) @ surface.normal
    view = rays.take(surface.ray, axis=1)
    view /= np.sqrt((view * view).sum(axis=0))
    facing = np.clip(-(view * normal).sum(axis=0), 0, 1)

    open_sky = (0.72 + 0.28 * normal[2]) * np.minimum(0.45 + 0.75 * z, 1)  # the ground shades what is low
    light = (_SKYLIGHT + 0.4 * (1 - sunshine)) * open_sky + _SUNLIGHT * sunshine * np.maximum(SUN @ normal, 0)
    texel = ((z + 0.3 * x) * _GRAIN_RESOLUTION).astype(np.intp) * _GRAIN_SIZE
    texel += ((0.7 * x + y) * _GRAIN_RESOLUTION).astype(np.intp) + 37 * body.track
    grain = _grain().take(texel % _GRAIN_SIZE**2)
    light *= np.maximum(1 + 0.45 * materials.GRAIN.take(surface.material) * grain, 0.12)

    mirrored = view + 2 * facing * normal
    surroundings = _surroundings()
    rows, columns = surroundings.shape[:2]
    row = ((mirrored[2].clip(-1, 1) + 1) * (rows - 1) / 2).astype(np.intp)
    column = ((np.arctan2(mirrored[1], mirrored[0]) + 0.04 * body.position[0]) * columns / (2 * np.pi)).astype(np.intp)
    fresnel = materials.GLOSS.take(surface.material) * (0.055 + 0.6 * np.square(np.square(1 - facing)))

    colour = materials.albedo(body.actor.colour, body.actor.trousers).take(surface.material, axis=0)
    colour *= (light * (1 - fresnel))[:, None]
    colour += surroundings.reshape(-1, 3).take(row * columns + column % columns, axis=0) * fresnel[:, None]
    return 255 * np.sqrt(np.minimum(colour, 1))


@cache
def _grain() -> np.ndarray:
    return noise(np.random.default_rng(1), (_GRAIN_SIZE, _GRAIN_SIZE), (3, 3), (8, 6), (24, 20))


@cache
def _surroundings() -> np.ndarray:
    """Linear light from each direction, by its z (rows) and bearing (columns): road, trees, a cloudy sky."""
    random, shape = np.random.default_rng(2), (128, 256)
    z = np.linspace(-1, 1, shape[0], dtype=np.float32)[:, None, None]
    patches = noise(random, shape, (4, 4), (14, 18))[..., None]
    sky = np.array((2.0, 1.7, 1.45), np.float32) * (1.15 - 0.5 * z + 0.15 * patches)
    trees = np.array((0.1, 0.15, 0.12), np.float32) * np.exp(0.6 * patches)
    sharp = np.where(z > 0.2 + 0.05 * patches, sky, np.where(z > -0.03, trees, np.float32(0.2)))
    return cv2.blur(sharp, (5, 5))  # paint is no perfect mirror
