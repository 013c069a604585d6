"""The ground, and the two rows of trees and houses that line the road. Both repeat along it."""

from __future__ import annotations

from functools import cache

import cv2
import numpy as np

from pcd_ros.simulation.layout import KERB, LANE, PAVEMENT

PERIOD = 128.0  # m
ALONG = 16  # texels per metre along the road
ACROSS = 28  # texels per metre across the road and up the rows
ROWS = (-12.0, 15.5)  # y of the right and the left row
ROW_HEIGHT = 12.0  # m
FAR = 2000.0  # m, the depth of the sky

COLUMNS = round(PERIOD * ALONG)  # a power of two
GROUND_TEXELS = round((ROWS[1] - ROWS[0]) * ACROSS)
ROW_TEXELS = round(ROW_HEIGHT * ACROSS)


@cache
def texture() -> np.ndarray:
    """(rows, columns, 4) uint8 BGRA, premultiplied: the ground, then the right and the left row from the ground up."""
    random = np.random.default_rng(0)
    return np.vstack([_ground(random), _row(random, 0.75), _row(random, 1.05)]).clip(0, 255).astype(np.uint8)


@cache
def greys() -> np.ndarray:
    """(rows, columns) uint8: the texture's green, and 0 where it is open. It is small enough to stay in the cache."""
    return np.where(texture()[..., 3] > 0, np.maximum(texture()[..., 1], 1), 0)


def noise(random: np.random.Generator, shape: tuple[int, int], *cells: tuple[float, float]) -> np.ndarray:
    """Smooth noise of about unit variance that repeats sideways, summed over (rows, columns) sizes of cell."""
    total = np.zeros(shape, np.float32)
    for rows, columns in cells:
        coarse = random.standard_normal((round(shape[0] / rows) + 1, round(shape[1] / columns)), np.float32)
        margin = round(2 * shape[1] / coarse.shape[1])
        wrapped = np.pad(coarse, ((0, 0), (2, 2)), "wrap")
        total += cv2.resize(wrapped, (shape[1] + 2 * margin, shape[0]), interpolation=cv2.INTER_CUBIC)[
            :, margin:-margin
        ]
    return total / len(cells) ** 0.5


def _ground(random: np.random.Generator) -> np.ndarray:
    shape = (GROUND_TEXELS, COLUMNS)
    y = ROWS[0] + np.arange(shape[0]) / ACROSS
    x = np.arange(shape[1]) / ALONG
    off_road = np.maximum(KERB[0] - y, y - KERB[1])
    grass = off_road > 2 * (KERB[0] - PAVEMENT[0])
    colour = np.full((shape[0], 3), (116, 114, 113), np.float32)
    colour *= (1 + 0.05 * np.cos((y - 0.87) * 4 * np.pi / LANE))[:, None]  # wheel tracks
    colour[off_road > -0.12] = (78, 78, 80)
    colour[off_road > 0] = (176, 178, 180)
    colour[off_road > 0.2] = (142, 148, 154)
    colour[grass] = (62, 112, 92)

    ground = np.repeat(colour[:, None], shape[1], axis=1)
    ground[np.ix_(np.abs(y - LANE / 2) < 0.07, x % 8 < 3)] = 215
    ground[np.abs(np.abs(y - LANE / 2) - LANE - 0.1) < 0.06] = 200
    ground[np.ix_((off_road > 0) & ~grass, x % 2 < 0.06)] *= 0.8
    wear = noise(random, shape, (1, 1), (5, 6), (12, 200), (60, 70)) * np.where(grass, 0.14, 0.04)[:, None]
    dapple = noise(random, shape, (10, 10), (60, 50), (200, 130)) - 0.45 * (y[:, None] - KERB[0]) - 0.6
    ground *= ((1 + wear) * (1 - 0.35 * np.clip(2 * dapple, 0, 1)))[..., None]
    return np.dstack([ground, np.full(shape, 255, np.float32)])


def _row(random: np.random.Generator, light: float) -> np.ndarray:
    """Trees, with a few houses between them. Crowns are drawn long, since they are seen at a glancing angle."""
    shape = (ROW_TEXELS, COLUMNS)
    z = np.arange(shape[0], dtype=np.float32)[:, None] / ACROSS
    leaves = noise(random, shape, (3, 5), (8, 14), (22, 40))
    crowns = noise(random, shape, (70, 110))
    skyline = 7.0 + 1.5 * noise(random, (1, shape[1]), (1, 130), (1, 300))
    solid = (z < np.minimum(skyline + 0.6 * leaves + 0.6 * crowns, ROW_HEIGHT - 0.5)).astype(np.float32)
    shade = np.clip(0.62 + 0.05 * z + 0.2 * leaves + 0.15 * crowns, 0.2, 1.6)
    hue = noise(random, shape, (150, 160))[..., None] * np.array((0, 5, 9), np.float32)
    row = shade[..., None] * (np.array((62, 104, 84), np.float32) + hue)
    for start in (8, 50, 92):
        left = round((start + random.uniform(0, 14)) * ALONG)
        house = _house(random)
        area = np.s_[: len(house), left : left + house.shape[1]]
        row[area], solid[area] = house * (1 + 0.03 * leaves[area][..., None]), 1
    return np.dstack([row * light * solid[..., None], 255 * solid])


def _house(random: np.random.Generator) -> np.ndarray:
    eaves = random.choice((3.4, 6.2))
    z = np.arange(round((eaves + 1.8) * ACROSS)) / ACROSS
    x = np.arange(round(random.choice((12, 15, 18)) * ALONG)) / ALONG
    walls = ((170, 190, 205), (95, 110, 160), (200, 203, 205), (150, 165, 175))
    house = np.full((len(z), len(x), 3), walls[random.integers(len(walls))], np.float32)
    for half_width, half_height, colour in ((0.75, 0.75, 220), (0.62, 0.66, (66, 58, 52))):
        house[np.ix_(np.abs(z % 2.8 - 1.7) < half_height, np.abs(x % 3 - 1.5) < half_width)] = colour
    house[(z < 0.4) | (z > eaves - 0.3)] *= 0.6
    house[z > eaves] = (72, 80, 112)
    return house
