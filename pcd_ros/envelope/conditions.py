"""The image conditions: whether they have worsened, and whether they are those of a profile."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Mapping

import numpy as np

from pcd_ros.sensors.types import ImageHealth

STATISTICS = ("brightness", "contrast", "sharpness")
# The fall of each statistic, on the log scale, that is another condition and not just another street.
TOLERANCE = np.log([2.0, 1.85, 1.5])
FLOOR = np.array([0.01, 0.001, 0.01])  # added before the logarithm; below it only noise is measured
WORDS = (
    ("it has become darker", "it has become brighter"),
    ("fog, rain or glare veils the image", "the air has cleared"),
    ("the image is blurred, as by a wet or dirty lens", "the image has become sharper or noisier"),
)
WINDOW = 0.55  # s of frames whose median is taken, so that a wiper or a flash is no change
SMOOTHING = 0.3  # s, so that a wiper or a flash is no change
SETTLING = 1.5  # s after a change in which the picture may go on changing, as one change
FOLLOW_UP, FOLLOW_DOWN = 30.0, 120.0  # s of evidence in which the usual conditions follow the present ones


def on_log_scale(brightness: float, contrast: float, sharpness: float) -> np.ndarray:
    """(3,) conditions, in the form in which they are averaged and compared."""
    return np.log(np.array([brightness, contrast, sharpness]) + FLOOR)


def statistics_of(conditions: np.ndarray) -> dict[str, float]:
    """The inverse of `on_log_scale`."""
    return dict(zip(STATISTICS, np.maximum(np.exp(conditions) - FLOOR, 0).tolist(), strict=True))


def departure(present: np.ndarray, measured: np.ndarray) -> float:
    """How far conditions are from those that something was measured in; they match below 1."""
    return float(np.abs((present - measured) / TOLERANCE).max())


def conditions_of(health: ImageHealth) -> np.ndarray:
    """The conditions that one frame shows."""
    return on_log_scale(health.brightness, health.contrast, health.sharpness)


def stored(conditions: np.ndarray) -> dict[str, float]:
    """The form in which a profile keeps conditions."""
    return {name: round(value, 5) for name, value in statistics_of(conditions).items()}


def restored(statistics: Mapping[str, float]) -> np.ndarray:
    """The inverse of `stored`. It also takes the three statistics of a profile of format 1."""
    return on_log_scale(*(statistics[name] for name in STATISTICS))


def between(present: np.ndarray, one: np.ndarray, other: np.ndarray) -> bool:
    """Whether conditions lie between two known ones, as dusk lies between day and night."""
    return departure(present, np.clip(present, np.minimum(one, other), np.maximum(one, other))) < 1


def difference(present: np.ndarray, known: np.ndarray) -> str:
    """How the present conditions differ most from known ones, in a driver's words."""
    change = (present - known) / TOLERANCE
    index = int(np.abs(change).argmax())
    return WORDS[index][int(change[index] > 0)]


class ViewWatch:
    """Follows the conditions of one camera, and which part of its view is obscured."""

    def __init__(self) -> None:
        self.present: np.ndarray | None = None  # None until a frame has shown something
        self.obscured: tuple[tuple[float, float], ...] = ()  # from and to, in shares of the width from the left
        self._recent: deque[tuple[float, np.ndarray]] = deque()

    def add(self, health: ImageHealth, now: float) -> None:
        """Take one frame, received at the steady time `now`."""
        if health.blank or health.repeated:
            return
        self._recent.append((now, conditions_of(health)))
        while self._recent[0][0] < now - WINDOW:
            self._recent.popleft()
        self.present = np.median([conditions for _, conditions in self._recent], axis=0)


class ConditionWatch:
    """Compares the present conditions with those in which the evidence was gathered."""

    def __init__(self) -> None:
        self.present: np.ndarray | None = None
        self._usual = np.zeros(len(STATISTICS))
        self._last = -math.inf
        self._settled_at = -math.inf

    def add(self, health: ImageHealth, now: float, gathering: bool) -> str:
        """Take one live frame, and name the statistic that has fallen, if any.

        Only while `gathering` evidence do the usual conditions follow, so a slow change on an empty road adds up.
        """
        measured = on_log_scale(health.brightness, health.contrast, health.sharpness)
        elapsed, self._last = min(max(now - self._last, 0), SMOOTHING), now
        if self.present is None:
            self.present, self._settled_at = measured, now + SMOOTHING
        self.present = self.present + (measured - self.present) * -math.expm1(-elapsed / SMOOTHING)
        if now < self._settled_at:
            self._usual = self.present
        fall = self._usual - self.present
        if (fall > TOLERANCE).any():
            self._usual, self._settled_at = self.present, now + SETTLING
            return STATISTICS[(fall / TOLERANCE).argmax()]
        if gathering:
            self._usual = self._usual - fall * elapsed / np.where(fall > 0, FOLLOW_DOWN, FOLLOW_UP)
        return ""
