"""Simulated streets, and mud, stickers and automatic exposure to put on any picture."""

from functools import cache

import cv2
import numpy as np

from pcd_ros.simulation.image_weather import add_noise

STREETS = {
    "town": {"seed": 1, "traffic": {"parked": 35, "oncoming": 25, "pedestrians": 50}},
    "hedges": {"seed": 5, "traffic": {"parked": 55, "crossing": 7, "hedges": 25}},
    "empty": {"poles": False},
    "behind a truck": {"actors": [{"kind": "truck", "x": 9, "speed": 12}]},
}
MUD = (50, 60, 70)
# Name: where it lies, in shares of the width and height; its colour; the blur of its rim; how uneven it is.
COVERS = {
    "mud over the middle half": (lambda x, y: abs(x - 0.5) < 0.25, MUD, 0, 0),
    "mud over the left": (lambda x, y: x < 0.6, MUD, 0, 0),
    "mud over the lower part": (lambda x, y: y > 0.35, MUD, 0, 0),
    "soft, uneven splash": (lambda x, y: np.hypot((x - 0.5) / 0.16, (y - 0.52) / 0.2) < 1, MUD, 3, 8),
    "small grey sticker": (lambda x, y: (abs(x - 0.5) < 0.07) & (abs(y - 0.52) < 0.12), (110, 110, 110), 0, 0),
    "white sticker": (lambda x, y: abs(x - 0.5) < 0.15, (225, 230, 230), 0, 0),
    "black tape": (lambda x, y: abs(y - 0.52) < 0.12, (8, 8, 8), 0, 0),
}
# These leave the horizon free, and are found only once the camera moves.
LOW_COVERS = {
    "mud below the horizon": (lambda x, y: (abs(x - 0.5) < 0.25) & (y > 0.505), MUD, 0, 0),
    "slush from edge to edge": (lambda x, y: y > 0.52, (120, 125, 130), 0, 0),
    "low, uneven splash": (lambda x, y: np.hypot((x - 0.5) / 0.22, (y - 0.72) / 0.24) < 1, MUD, 2, 6),
}


def covered(bgr, name, random):
    """The picture behind one of `COVERS` or `LOW_COVERS`, with the sensor's noise on the cover too."""
    opacity, cover = _cover(name, *bgr.shape[:2])
    return cv2.blendLinear(add_noise(cover, 2, random), bgr, opacity, 1 - opacity)


def exposed(bgr, mean):
    """The picture with the gain that brings it to this mean grey level."""
    return cv2.convertScaleAbs(bgr, alpha=mean / np.mean(cv2.mean(bgr)[:3]))


@cache
def _cover(name, height, width):
    where, colour, rim, unevenness = (COVERS | LOW_COVERS)[name]
    y, x = np.mgrid[0:1:90j, 0:1:160j]
    shape = where(x, y).astype(np.float32)
    opacity = cv2.resize(cv2.GaussianBlur(shape, (0, 0), rim) if rim else shape, (width, height))
    patches = np.random.default_rng(0).normal(0, unevenness, (14, 24))
    texture = cv2.resize(patches, (width, height), interpolation=cv2.INTER_CUBIC)
    return opacity, np.clip(texture[..., None] + colour, 0, 255).astype(np.uint8)
