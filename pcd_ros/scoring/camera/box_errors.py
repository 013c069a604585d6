"""The errors that displace all of a camera's boxes alike, each with the correction that undoes it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from pcd_ros import boxes
from pcd_ros.scoring.matching import FITS
from pcd_ros.sensors.camera import Camera

LEAST_TURN = np.radians(1)  # a vehicle that brakes, or a road that rises, shifts the boxes by less
WIDEST_TURN = np.radians(15)  # of a knocked camera; beyond it, any box is some object's

# What went wrong, and the true middle and size from those that were sent and the image's width and height.
_CONVENTIONS: dict[str, Callable[..., tuple[np.ndarray, ...]]] = {
    "give the top left corner as the centre": lambda x, y, w, h, *_: (x + w / 2, y + h / 2, w, h),
    "give the bottom right corner as the size": lambda x, y, w, h, *_: (x, y, 2 * (w - x), 2 * (h - y)),
    "give two corners as the centre and the size": lambda x, y, w, h, *_: ((x + w) / 2, (y + h) / 2, w - x, h - y),
    "give half the size": lambda x, y, w, h, *_: (x, y, 2 * w, 2 * h),
    "give twice the size": lambda x, y, w, h, *_: (x, y, w / 2, h / 2),
    "have width and height swapped": lambda x, y, w, h, *_: (x, y, h, w),
    "have x and y swapped": lambda x, y, w, h, *_: (y, x, h, w),
    "are mirrored left to right against the range sensors": lambda x, y, w, h, width, _: (width - x, y, w, h),
    "count y from the bottom of the image": lambda x, y, w, h, _, height: (x, height - y, w, h),
    "are those of the image upside down": lambda x, y, w, h, width, height: (width - x, height - y, w, h),
    "are those of the image turned left": lambda x, y, w, h, width, _: (width - y, x, h, w),
    "are those of the image turned right": lambda x, y, w, h, _, height: (y, height - x, h, w),
    "lie half their height too high; see that no 2D box gives a corner, and no 3D box its bottom, as the centre": (
        lambda x, y, w, h, *_: (x, y + h / 2, w, h)
    ),
}


class BoxError(NamedTuple):
    """One way in which every detection may be in the wrong place."""

    words: str
    correct: Callable[[np.ndarray], np.ndarray]  # (..., 4) boxes as sent, to where they belong
    is_turn: bool = False  # the camera has moved; otherwise the detector's output is at fault


def conventions(camera: Camera) -> Iterator[BoxError]:
    """Boxes that are right, but written down in another way."""
    for words, read in _CONVENTIONS.items():
        yield BoxError(f"its boxes {words}", partial(_read_as, read, camera))


def turns(expected: np.ndarray, found: np.ndarray, camera: Camera) -> Iterator[BoxError]:
    """For N pairs of an object's box and a detection of its size, the turn that puts the one on the other."""
    (middle, size), (its_middle, its_size) = boxes.middle_and_size(expected), boxes.middle_and_size(found)
    shifts = its_middle - middle
    angles = np.hypot(*(shifts / camera.focal).T)
    possible = _are_alike(size, its_size) & (angles > LEAST_TURN) & (angles < WIDEST_TURN)
    for shift in shifts[possible]:
        right, down = np.degrees(shift / camera.focal)
        words = (
            f"the camera has turned {abs(right):.1f}° {'left' if right > 0 else 'right'} and "
            f"{abs(down):.1f}° {'up' if down > 0 else 'down'} against the LiDAR"
        )
        yield BoxError(words, partial(_moved_back, np.ones(2), shift), is_turn=True)


def other_pixels(expected: np.ndarray, found: np.ndarray, camera: Camera) -> Iterator[BoxError]:
    """For N such pairs of unlike size, the image in whose pixels the detection would be on the object.

    A network's pixels start at the image's left edge, and may have bars above and below.
    """
    (middle, size), (its_middle, its_size) = boxes.middle_and_size(expected), boxes.middle_and_size(found)
    scales = np.column_stack([its_middle[:, 0] / middle[:, 0], its_size[:, 1] / size[:, 1]])
    possible = ~_are_alike(size, its_size) & _are_alike(size * scales, its_size)
    for scale, shift in zip(scales[possible], (its_middle - middle * scales)[possible], strict=True):
        words = (
            f"its boxes do not fit the image of {camera.width} x {camera.height} pixels, but one of about "
            f"{scale[0] * camera.width:.0f} x {scale[1] * camera.height:.0f}; publish the image's pixels"
        )
        yield BoxError(words, partial(_moved_back, scale, shift))


def _are_alike(size: np.ndarray, other: np.ndarray) -> np.ndarray:
    """(N,) whether boxes of these (N, 2) sizes would fit each other, were they to differ so in both directions."""
    smaller, larger = np.minimum(size, other), np.maximum(size, other)
    return (smaller > np.sqrt(FITS) * larger).all(axis=1)


def _read_as(read: Callable[..., tuple[np.ndarray, ...]], camera: Camera, sent: np.ndarray) -> np.ndarray:
    middle, size = boxes.middle_and_size(sent)
    meant = np.transpose(read(*middle.T, *size.T, camera.width, camera.height))
    return boxes.around(meant[..., :2], meant[..., 2:])


def _moved_back(scale: np.ndarray, shift: np.ndarray, sent: np.ndarray) -> np.ndarray:
    middle, size = boxes.middle_and_size(sent)
    return boxes.around((middle - shift) / scale, size / scale)
