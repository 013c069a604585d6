"""Where mud or a sticker seems to cover the part of an image that shows the path.

Whatever sits on the lens is out of focus and moves with the camera, so it is smooth and still. Fog, darkness, a
road and a wall may be both as well, but they go on beside the smooth patch, whereas a cover interrupts the scene.
"""

from __future__ import annotations

import cv2
import numpy as np

from pcd_ros.sensors.types import STRIPS

PATH = 0.45  # the lower share of the rows near the horizon, which shows the road from far away to about 15 m
SMOOTH = 7.0  # grey levels of detail that uneven mud stays under
FEATURELESS = 1.5  # grey levels of detail that even bare asphalt exceeds
STILL = 2.0  # grey levels by which noise changes a covered column from frame to frame
SMOOTHER = 4.0  # times less detail than the rest of the view has; fog and darkness take it from all alike
NARROWEST = 0.08  # of the width; the gap between two trees or two lane markings is often nearly as wide
RIM, SURROUNDINGS = 0.025, 0.15  # of the width, from a patch: where its blurred rim ends, and how far beyond is looked
DISTINCT = 12.0  # grey levels by which two surfaces differ
SKY = 0.8  # of the skylight; a brighter patch may be the sky
BORDER_LEVEL, BORDER_WIDTH = 20, 0.25  # a darker and narrower patch at the image's edge is a border or a lens hood


class CoverFinder:
    """Looks at the frames of one camera, in order."""

    def __init__(self) -> None:
        self._previous = np.empty(0, np.float32)

    def find(self, horizon: np.ndarray, ground: np.ndarray, skylight: float) -> int:
        """The strips that look covered, as bits.

        `horizon` is a BGR thumbnail of the rows near the horizon, and `ground` a grey row of it from well below them.
        """
        path = horizon[int((1 - PATH) * len(horizon)) :]
        grey, detail = _smoothed(path)
        lifeless = detail < SMOOTH
        if grey.shape == self._previous.shape:
            # The spread leaves out what the exposure or a passing shadow does to a whole column.
            lifeless &= (grey - self._previous).std(axis=0) < STILL
        self._previous = grey

        width, strips = len(lifeless), 0
        for start, end in runs(lifeless):
            if end - start < NARROWEST * width:
                continue
            level = grey[:, start:end].mean()
            if level > SKY * skylight and abs(level - ground[start:end].mean()) > DISTINCT:
                continue
            if _interrupts(path, detail, start, end) if end - start < width else _spans(horizon, detail):
                strips |= (1 << -(-end * STRIPS // width)) - (1 << start * STRIPS // width)
        return strips


def runs(flags: np.ndarray) -> list[list[int]]:
    """The start and the exclusive end of each run of true flags."""
    padded = np.concatenate([[False], flags, [False]])
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2).tolist()


def _smoothed(bgr: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The picture in grey with little noise, and the strongest detail in each of its columns."""
    grey = cv2.blur(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY).astype(np.float32), (3, 3))
    return grey, np.abs(grey - cv2.blur(grey, (7, 7))).max(axis=0)


def _interrupts(path: np.ndarray, detail: np.ndarray, start: int, end: int) -> bool:
    """Whether the patch in these columns is far smoother than the others, and unlike what lies on each side of it."""
    if SMOOTHER * np.median(detail[start:end]) >= np.median(np.delete(detail, np.s_[start:end])):
        return False
    width, colour = len(detail), np.array(cv2.mean(path[:, start:end])[:3])
    near, far = round(RIM * width), round(SURROUNDINGS * width)
    beside = (path[:, max(start - far, 0) : max(start - near, 0)], path[:, end + near : end + far])
    sides = [side for side in beside if side.size]
    if len(sides) == 1 and colour.max() < BORDER_LEVEL and end - start < BORDER_WIDTH * width:
        return False
    return all(np.median(np.abs(side - colour).max(axis=2)) > DISTINCT for side in sides)


def _spans(horizon: np.ndarray, detail: np.ndarray) -> bool:
    """Whether a patch from edge to edge is a cover: it has no texture at all, and the air above it is clear."""
    return bool(np.median(detail) < FEATURELESS and np.median(_smoothed(horizon)[1]) > SMOOTH)
