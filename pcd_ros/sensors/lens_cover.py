"""Where mud or a sticker seems to cover the part of an image that shows the path.

Whatever sits on the lens is out of focus and moves with the camera, so it is smooth and still. Fog, darkness, a
road and a wall may be both as well, but they go on beside the smooth patch, whereas a cover interrupts the scene.
"""

from __future__ import annotations

import re

import cv2
import numpy as np

from pcd_ros.sensors.types import STRIPS

# Rows, in shares of the height down from the horizon
ACROSS = (-0.055, 0.1)  # they show the road from far away to about 15 m, and what stands on it
BELOW = (0.045, 0.18)  # the road alone. No bonnet reaches up to the first, and no shadow under a car fills them all.
SMOOTH = 7.0  # grey levels of detail that uneven mud stays under
FEATURELESS = 1.5  # grey levels of detail that even bare asphalt exceeds
STILL = 2.0  # grey levels by which noise changes a covered column from frame to frame
SMOOTHER = 4.0  # times less detail than the rest of the view has; fog and darkness take it from all alike
NARROWEST = 0.08  # of the width; the gap between two trees or two lane markings is often nearly as wide
NARROWEST_BELOW = 0.15  # there a narrower patch may be a lane, or the side of a van
RIM, SURROUNDINGS = 0.025, 0.15  # of the width, from a patch: where its blurred rim ends, and how far beyond is looked
DISTINCT = 12.0  # grey levels by which two surfaces differ
UNEVEN = 2.0  # times as far from a patch's colour as its own pixels are; noise and headlights spread those
SKY = 0.8  # of the skylight; a brighter patch may be the sky
BORDER_LEVEL, BORDER_WIDTH = 20, 0.25  # a darker and narrower patch at the image's edge is a border or a lens hood


class CoverFinder:
    """Looks at the frames of one camera, in order."""

    def __init__(self) -> None:
        self._across, self._below = _Band(NARROWEST), _Band(NARROWEST_BELOW)
        self._low_strips = 0

    def find(self, picture: np.ndarray, horizon: tuple[int, int], skylight: float, moving: bool) -> int:
        """The strips that look covered, as bits.

        `picture` is a BGR thumbnail of the rows from well above the horizon to well below it. `horizon` is its row
        in it, and the number of rows in the whole height.
        """
        first, upper, lower, last = (horizon[0] + round(down * horizon[1]) for down in (*ACROSS, *BELOW))
        grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY).astype(np.float32)
        across, below = slice(max(first, 0), upper + 1), slice(min(lower, len(grey) - 1), last + 1)

        strips = 0
        for start, end in self._across.patches(grey[across]):
            level, width = grey[across, start:end].mean(), grey.shape[1]
            may_be_sky = level > SKY * skylight and abs(level - grey[-1, start:end].mean()) > DISTINCT
            if not may_be_sky and self._across.is_cover(picture[across], grey[: across.stop], start, end):
                strips |= _strips(start, end, width)

        # A road widens towards us, so in the lower rows it goes on beside the patch.
        nearest, low_strips = picture[(below.start + below.stop) // 2 - 1 : below.stop], 0
        for start, end in self._below.patches(grey[below]):
            level, width = grey[below, start:end].mean(), grey.shape[1]
            may_be_snow_or_night = end - start == width and not BORDER_LEVEL < level < SKY * skylight
            if not may_be_snow_or_night and self._below.is_cover(nearest, grey[: horizon[0] + 1], start, end):
                low_strips |= _strips(start, end, width)
        # To a camera that stands, bare asphalt between two cars looks the same as such a cover.
        self._low_strips = low_strips if moving or low_strips & self._low_strips else 0
        return strips | self._low_strips


class _Band:
    """Some rows of the picture, from frame to frame."""

    def __init__(self, narrowest: float) -> None:
        self._narrowest = narrowest
        self._grey = self._detail = np.empty(0, np.float32)

    def patches(self, rows: np.ndarray) -> list[tuple[int, int]]:
        """Take the next frame's grey rows, and give the wide runs of columns that are smooth and still."""
        before = self._grey
        self._grey, self._detail = _smoothed(rows)
        lifeless, narrowest = self._detail < SMOOTH, self._narrowest * rows.shape[1]
        if np.count_nonzero(lifeless) < narrowest:
            return []
        if self._grey.shape == before.shape:
            # The spread leaves out what the exposure or a passing shadow does to a whole column.
            change = self._grey - before
            lifeless &= (_column_means(change * change) - _column_means(change) ** 2) < STILL**2
        return [(start, end) for start, end in runs(lifeless) if end - start >= narrowest]

    def is_cover(self, colours: np.ndarray, scene: np.ndarray, start: int, end: int) -> bool:
        """Whether a patch is. `colours` are BGR rows of it, and `scene` grey rows that go higher."""
        if end - start < len(self._detail):
            return _interrupts(colours, self._detail, start, end)
        return _spans(scene, self._detail)


def runs(flags: np.ndarray) -> list[tuple[int, int]]:
    """The start and the exclusive end of each run of true flags."""
    return [match.span() for match in re.finditer(b"\x01+", flags.astype(bool).tobytes())]


def _strips(start: int, end: int, width: int) -> int:
    """The bits of the strips that these columns touch."""
    return (1 << -(-end * STRIPS // width)) - (1 << start * STRIPS // width)


def _median(values: np.ndarray) -> float:
    """Of a few values, at a tenth of the cost of `np.median`."""
    return float(np.sort(values, axis=None)[values.size // 2])


def _column_means(rows: np.ndarray) -> np.ndarray:
    return cv2.reduce(rows, 0, cv2.REDUCE_AVG)[0]


def _smoothed(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Grey rows with little noise, and the strongest detail in each of their columns."""
    grey = cv2.blur(rows, (3, 3))
    return grey, cv2.absdiff(grey, cv2.blur(grey, (7, 7))).max(axis=0)


def _interrupts(path: np.ndarray, detail: np.ndarray, start: int, end: int) -> bool:
    """Whether the patch in these columns is far smoother than the others, and unlike what lies on each side of it."""
    if SMOOTHER * _median(detail[start:end]) >= _median(np.concatenate([detail[:start], detail[end:]])):
        return False
    width, colour = len(detail), np.array(cv2.mean(path[:, start:end])[:3])
    near, far = round(RIM * width), round(SURROUNDINGS * width)
    beside = (path[:, max(start - far, 0) : max(start - near, 0)], path[:, end + near : end + far])
    sides = [side for side in beside if side.size]
    if len(sides) == 1 and colour.max() < BORDER_LEVEL and end - start < BORDER_WIDTH * width:
        return False
    own, *others = (_median(np.abs(each - colour).max(axis=2)) for each in (path[:, start:end], *sides))
    return all(other > max(DISTINCT, UNEVEN * own) for other in others)


def _spans(scene: np.ndarray, detail: np.ndarray) -> bool:
    """Whether a patch from edge to edge is a cover: it has no texture at all, and the air above it is clear."""
    return bool(_median(detail) < FEATURELESS and _median(_smoothed(scene)[1]) > SMOOTH)
