"""The conditions of air, light and lens that a camera works in, and which part of its view is obscured.

Conditions are a vector with one entry for each of `CUES`, on a log scale, on which they may be averaged.
An entry is NaN where it was not measured.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from pcd_ros.sensors.lens_cover import runs
from pcd_ros.sensors.types import STRIPS, ImageHealth


class Cue(NamedTuple):
    """One statistic of the image, and what its changes mean."""

    floor: float  # added before the logarithm, so that a change among very small values counts little
    factor: float  # by which it changes in another condition, and not just in another street
    worse: int  # the sign of a change for the worse; 0 if it may be either
    fall: str
    rise: str


_DARKER, _BRIGHTER = "it has become darker", "it has become brighter"
_VEILED, _CLEARED = "fog, rain or glare veils the view", "the air has cleared"
_BLURRED, _SHARPER = "the image is blurred, as by a wet or dirty lens", "the image has become sharper"
CUES = {
    "skylight": Cue(0.03, 1.8, -1, _DARKER, _BRIGHTER),
    "optical_depth": Cue(1.0, 1.28, 1, _CLEARED, _VEILED),
    "edge_height": Cue(0.05, 2.5, 0, _VEILED, _CLEARED),
    "edge_width": Cue(0.01, 1.5, 1, _SHARPER, _BLURRED),
    "noise": Cue(2.0, 1.65, 1, "the image has become less noisy", "the image is noisy, as in poor light"),
    # A profile of format 1 has only these three. They also follow the scenery, so nothing else is matched by them.
    "brightness": Cue(0.01, 2.0, -1, _DARKER, _BRIGHTER),
    "contrast": Cue(0.001, 1.85, -1, _VEILED, _CLEARED),
    "sharpness": Cue(0.01, 1.5, 0, _BLURRED, "the image has become sharper or noisier"),
}
_FORMAT_1 = np.isin(list(CUES), ("brightness", "contrast", "sharpness"))
_FLOORS = np.array([cue.floor for cue in CUES.values()])
_TOLERANCES = np.log([cue.factor for cue in CUES.values()])
_WORSE = np.array([cue.worse for cue in CUES.values()])

THICKEST_VEIL = 0.97  # beyond it, what is left of the scene is a few grey levels
WINDOW = 0.55  # s of frames whose median is taken: a wiper or a flash fills less than half of it
OBSCURED_AFTER = 1.2  # s for which a strip must look covered, or clear again; a passing truck is gone sooner
LONGEST_FRAME = 0.7  # s that one frame may count towards that, so that it never decides alone


def conditions_of(health: ImageHealth) -> np.ndarray:
    """The conditions that one frame shows."""
    depth = -math.log1p(-min(health.veil, THICKEST_VEIL))  # by Koschmieder's law, distance times extinction
    conditions = restored({**vars(health), "optical_depth": depth})
    return conditions if health.edge_width else np.where(_FORMAT_1, conditions, math.nan)


def stored(conditions: np.ndarray) -> dict[str, float]:
    """The form in which a profile keeps conditions."""
    values = np.maximum(np.exp(conditions) - _FLOORS, 0).tolist()
    return {name: round(value, 5) for name, value in zip(CUES, values, strict=True) if not math.isnan(value)}


def restored(statistics: Mapping[str, float]) -> np.ndarray:
    """The inverse of `stored`. It also takes the three statistics of a profile of format 1."""
    return np.log(np.array([statistics.get(name, math.nan) for name in CUES]) + _FLOORS)


def departure(present: np.ndarray, known: np.ndarray) -> float:
    """How far two conditions are apart. Below 1 they are the same condition."""
    return _length(_changes(known, present)[0])


def between(present: np.ndarray, one: np.ndarray, other: np.ndarray) -> bool:
    """Whether conditions lie on the way from one known condition to another, as dusk does from day to night.

    One of the two must be the worse in every respect. Fog and night are not so, and a foggy night is worse than both.
    """
    gone, way = _changes(one, present, other)
    if (way * _WORSE).max() > 1 and (way * _WORSE).min() < -1:
        return False
    share = np.clip(gone @ way / (way @ way or 1.0), 0, 1)
    return _length(gone - share * way) < 1


def difference(present: np.ndarray, known: np.ndarray) -> str:
    """How the present conditions differ most from known ones, in a driver's words."""
    [change] = _changes(known, present)
    index = int(np.abs(change).argmax())
    cue = list(CUES.values())[index]
    return cue.rise if change[index] > 0 else cue.fall


def _changes(origin: np.ndarray, *others: np.ndarray) -> np.ndarray:
    """A row for each of the others, in tolerances. It is 0 in the cues by which they are not compared."""
    changes = (np.array(others) - origin) / _TOLERANCES
    return np.where(_FORMAT_1 if np.isnan(changes).any() else ~_FORMAT_1, changes, 0.0)


def _length(change: np.ndarray) -> float:
    """Changes add up, since rain moves several cues a little. Those of format 1 count singly, as when it was saved."""
    return float(max(np.linalg.norm(change[~_FORMAT_1]), np.abs(change[_FORMAT_1]).max()))


class ViewWatch:
    """Follows the conditions of one camera, and which part of its view is obscured."""

    def __init__(self) -> None:
        self.present: np.ndarray | None = None  # None until a frame has shown something
        self.obscured: tuple[tuple[float, float], ...] = ()  # from and to, in shares of the width from the left
        self._recent: deque[tuple[float, np.ndarray]] = deque()
        self._covered_for = np.zeros(STRIPS)  # s, which run down again while the strip looks clear
        self._hidden = np.zeros(STRIPS, bool)

    def add(self, health: ImageHealth, now: float) -> None:
        """Take one frame, received at the steady time `now`."""
        if health.blank or health.repeated:
            return
        if self._recent and (health.covered or self._covered_for.any()):
            self._follow_cover(health.covered, min(now - self._recent[-1][0], LONGEST_FRAME))
        self._recent.append((now, conditions_of(health)))
        while self._recent[0][0] < now - WINDOW:
            self._recent.popleft()
        # Of an odd number of frames, so that a sudden change never shows as something halfway.
        frames = [conditions for _, conditions in self._recent][1 - len(self._recent) % 2 :]
        self.present = np.sort(frames, axis=0)[len(frames) // 2]

    def _follow_cover(self, covered: int, elapsed: float) -> None:
        looks_covered = covered >> np.arange(STRIPS, dtype=np.int64) & 1
        self._covered_for = np.clip(self._covered_for + np.where(looks_covered, elapsed, -elapsed), 0, OBSCURED_AFTER)
        self._hidden = (self._covered_for >= OBSCURED_AFTER) | (self._hidden & (self._covered_for > 0))
        # The rim of a cover has detail of its own, so it hides about a strip more on each side than looks covered.
        widened = np.convolve(self._hidden, np.ones(3, bool), "same")
        self.obscured = tuple((start / STRIPS, end / STRIPS) for start, end in runs(widened))
