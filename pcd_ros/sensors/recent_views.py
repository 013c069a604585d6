"""What a camera saw a moment ago, for when the scenery hides a cue.

In a tight turn a row of trees fills the picture. It has no sky then, and may have no sharp edge, but neither the light
nor the lens has changed.
"""

from __future__ import annotations

import math
from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

PERIOD = 0.5  # s between the views that are kept
KEPT = 30  # views, which is 15 s of driving: enough for a slow turn. Standing uses up none.
CHANGED_LEVEL, CHANGED_SHARE = 4, 0.1  # grey levels by which so many pixels differ once the camera has moved
SAME_LIGHT = 0.7  # ratio of the road's grey levels in two views under one sky
MOST_HIDDEN = 2.0  # the sky is at most so many times as bright as the brightest scenery; any more is darkness


class Glance(NamedTuple):
    """The cues of one frame, as they were measured."""

    skylight: float  # grey levels
    road: float  # grey levels
    shadows: float  # grey levels of the darkest things near the horizon
    edge_height: float  # grey levels
    edge_width: float  # pixels


class RecentViews:
    """Follows the frames of one camera, in order."""

    def __init__(self) -> None:
        self.moving = False  # whether the latest two views differ
        self._glances: deque[Glance] = deque(maxlen=KEPT)
        self._picture: np.ndarray = np.empty(0, np.uint8)
        self._stamp = -math.inf

    def add(self, stamp: float, picture: np.ndarray, glance: Glance) -> None:
        """Take a frame. `picture` is a grey thumbnail with little noise."""
        if stamp < self._stamp or picture.shape != self._picture.shape:
            self._glances.clear()
        elif stamp < self._stamp + PERIOD:
            return
        self._stamp = stamp
        if self._glances:
            changed = cv2.absdiff(picture, self._picture) > CHANGED_LEVEL
            self.moving = bool(np.count_nonzero(changed) > CHANGED_SHARE * picture.size)
        if self.moving or not self._glances:
            self._picture = picture
            self._glances.append(glance)

    def skylight(self, now: Glance) -> float:
        """The brightest sky of late, as far as the road is still lit as it was then.

        Rain can dim the sky and leave the road as bright. Unlike scenery it also lightens the shadows, so what they
        have gained is taken off: against the old sky the air would measure too thin.
        """
        carried, lit_now = 0.0, now.road + 1
        for each in self._glances:
            lit = each.road + 1
            alike = lit / lit_now if lit < lit_now else lit_now / lit
            if alike > SAME_LIGHT:
                carried = max(carried, alike * each.skylight - max(now.shadows - each.shadows, 0))
        return min(max(now.skylight, carried), MOST_HIDDEN * now.skylight)

    def edges(self) -> tuple[float, float]:
        """The height and the width that the edges had where the scenery showed them well: the better quartiles."""
        heights = sorted(each.edge_height for each in self._glances)
        widths = sorted(each.edge_width for each in self._glances)
        return heights[-1 - len(heights) // 4], widths[len(widths) // 4]
