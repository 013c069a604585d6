"""The conditions of air, light and lens that a camera works in, and which part of its view is obscured.

Conditions are a vector with one entry for each of `STATISTICS`. An entry is NaN where it was not measured.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from pcd_ros.causes import Cause
from pcd_ros.sensors.lens_cover import runs
from pcd_ros.sensors.types import STRIPS, ImageHealth

# What a profile records of an image
STATISTICS = (
    *("skylight", "optical_depth", "edge_height", "edge_width", "noise", "brightness", "contrast", "sharpness"),
    "extinction",  # 1/m. It comes from the quality stage, and only with a LiDAR.
)
SKYLIGHT, DEPTH, EXTINCTION = map(STATISTICS.index, ("skylight", "optical_depth", "extinction"))
EXTINCTION_FLOOR, EXTINCTION_FACTOR = 0.01, 1.25  # as in a `Cue`; so tight that in real fog the veil decides
CLEARING = 3.0  # s of frames whose median must show thinner air; a vehicle that passes close by feigns it
EXTINCTION_HOLDS = 5.0  # s for which the last measurement serves while the LiDAR has nothing far enough in view
THICKEST_VEIL = 0.97  # beyond it, what is left of the scene is a few grey levels
WINDOW = 0.55  # s of frames whose median is taken: a wiper or a flash fills less than half of it
OBSCURED_AFTER = 1.2  # s for which a strip must look covered, or clear again; a passing truck is gone sooner
LONGEST_FRAME = OBSCURED_AFTER / 2  # s that one frame may count towards that, so that it never decides alone

Figures = TypeVar("Figures", float, np.ndarray)


class Cue(NamedTuple):
    """What the changes of one statistic mean."""

    floor: float  # added before the logarithm, so that a change among very small values counts little
    factor: float  # by which it changes in another condition, and not just in another street
    worse: int  # the sign of a change for the worse; 0 if it may be either
    fall: Cause
    rise: Cause


class Cues:
    """The statistics by which conditions are told apart."""

    def __init__(self, by_name: Mapping[str, Cue], norm: float) -> None:
        """`norm` is the order of the vector norm by which their changes add up."""
        self.names, self.each, self.norm = tuple(by_name), tuple(by_name.values()), norm
        self.worse = np.array([cue.worse for cue in self.each])
        self._entries = [STATISTICS.index(name) for name in by_name]
        self._veil = self.names.index("optical_depth") if "optical_depth" in by_name else None
        self._floors = np.array([cue.floor for cue in self.each])
        self._tolerances = np.log([cue.factor for cue in self.each])

    def change(self, origin: np.ndarray, other: np.ndarray) -> np.ndarray:
        """Of each cue, on a log scale, in tolerances.

        The veil also depends on how far off the scenery is, so it counts only as far as the extinction bears it out.
        """
        ratio = (other[self._entries] + self._floors) / (origin[self._entries] + self._floors)
        change = np.log(ratio) / self._tolerances
        thicker = (other[EXTINCTION] + EXTINCTION_FLOOR) / (origin[EXTINCTION] + EXTINCTION_FLOOR)
        if self._veil is not None and not math.isnan(thicker):
            change[self._veil] = sorted([0.0, change[self._veil], math.log(thicker, EXTINCTION_FACTOR)])[1]
        return change

    def length(self, change: np.ndarray) -> float:
        """Of all changes together."""
        return float(np.linalg.norm(change, self.norm))

    def shared_with(self, other: Cues) -> Cues:
        """Those by which two stored conditions can be compared: the cues of the one of which less is known."""
        return min(self, other, key=lambda cues: len(cues.names))


CUES = Cues(
    {
        "skylight": Cue(0.03, 1.8, -1, Cause.DARKER, Cause.BRIGHTER),
        "optical_depth": Cue(1.0, 1.28, 1, Cause.CLEARED, Cause.VEILED),
        "edge_height": Cue(0.05, 2.5, 0, Cause.VEILED, Cause.CLEARED),
        "edge_width": Cue(0.01, 1.5, 1, Cause.SHARPER, Cause.BLURRED),
        "noise": Cue(2.0, 1.65, 1, Cause.LESS_NOISY, Cause.NOISIER),
    },
    norm=2,  # the changes add up, since rain moves several cues a little
)


def conditions_of(health: ImageHealth) -> np.ndarray:
    """The conditions that one frame shows."""
    depth = -math.log1p(-min(health.veil, THICKEST_VEIL))  # by Koschmieder's law, distance times extinction
    return restored({**vars(health), "optical_depth": depth})


def stored(conditions: np.ndarray) -> dict[str, float]:
    """The form in which a profile keeps conditions."""
    pairs = zip(STATISTICS, conditions.tolist(), strict=True)
    return {name: round(value, 5) for name, value in pairs if not math.isnan(value)}


def restored(statistics: Mapping[str, float]) -> np.ndarray:
    """The inverse of `stored`."""
    return np.array([statistics.get(name, math.nan) for name in STATISTICS])


def departure(present: np.ndarray, known: np.ndarray, cues: Cues = CUES) -> float:
    """How far two conditions are apart. Below 1 they are the same condition."""
    return cues.length(cues.change(known, present))


def covered_by(present: np.ndarray, known: np.ndarray, cues: Cues = CUES) -> bool:
    """Whether conditions are the same as known ones, but for air that may be clearer."""
    change = cues.change(known, present)
    causes = [cue.rise if step > 0 else cue.fall for cue, step in zip(cues.each, change.tolist(), strict=True)]
    return cues.length(change * [cause is not Cause.CLEARED for cause in causes]) < 1


def between(present: np.ndarray, one: np.ndarray, other: np.ndarray, cues: Cues = CUES) -> bool:
    """Whether conditions lie on the way from one known condition to another, as dusk does from day to night.

    One of the two must be the worse in every respect. Fog and night are not so, and a foggy night is worse than both.
    """
    gone, way = cues.change(one, present), cues.change(one, other)
    if (way * cues.worse).max() > 1 and (way * cues.worse).min() < -1:
        return False
    # Each cue goes at its own pace: at dusk the noise has risen before the sky is dark.
    return cues.length(gone - np.clip(gone, np.minimum(way, 0), np.maximum(way, 0))) < 1


def difference(present: np.ndarray, known: np.ndarray, cues: Cues = CUES) -> Cause:
    """How the present conditions differ most from known ones."""
    change = cues.change(known, present)
    most = int(np.abs(change).argmax())
    return cues.each[most].rise if change[most] > 0 else cues.each[most].fall


def _median(recent: deque[tuple[float, Figures]], latest: Figures, now: float, window: float = WINDOW) -> np.ndarray:
    """Add a frame to the recent ones, and give their median."""
    recent.append((now, latest))
    while recent[0][0] < now - window:
        recent.popleft()
    # Of an odd number of frames, so that a sudden change never shows as something halfway.
    frames = [figures for _, figures in recent][1 - len(recent) % 2 :]
    return np.sort(np.array(frames), axis=0)[len(frames) // 2]


class ViewWatch:
    """Follows the conditions of one camera, and which part of its view is obscured."""

    def __init__(self) -> None:
        self.present: np.ndarray | None = None  # None until a frame has shown something
        self.obscured: tuple[tuple[float, float], ...] = ()  # from and to, in shares of the width from the left
        self._recent: deque[tuple[float, np.ndarray]] = deque()
        self._extinctions: deque[tuple[float, float]] = deque()
        self._longer: deque[tuple[float, float]] = deque()
        self._extinction = math.nan
        self._covered_for = np.zeros(STRIPS)  # s, which run down again while the strip looks clear
        self._hidden = np.zeros(STRIPS, bool)

    def add(self, health: ImageHealth, now: float) -> None:
        """Take one frame, received at the steady time `now`."""
        if health.blank or health.repeated:
            return
        if self._recent and (health.covered or self._covered_for.any()):
            self._follow_cover(health.covered, min(now - self._recent[-1][0], LONGEST_FRAME))
        self.present = _median(self._recent, conditions_of(health), now)
        if self._extinctions and now < self._extinctions[-1][0] + EXTINCTION_HOLDS:
            self.present[EXTINCTION] = self._extinction

    def add_extinction(self, extinction: float, now: float) -> None:
        """Take what the quality stage has measured in one frame; NaN if it could not."""
        if 0 <= extinction < math.inf:
            lasting = _median(self._longer, extinction, now, CLEARING)
            self._extinction = max(float(_median(self._extinctions, extinction, now)), float(lasting))

    def _follow_cover(self, covered: int, elapsed: float) -> None:
        looks_covered = covered >> np.arange(STRIPS, dtype=np.int64) & 1
        self._covered_for = np.clip(self._covered_for + np.where(looks_covered, elapsed, -elapsed), 0, OBSCURED_AFTER)
        self._hidden = (self._covered_for >= OBSCURED_AFTER) | (self._hidden & (self._covered_for > 0))
        # The rim of a cover has detail of its own, so it hides about a strip more on each side than looks covered.
        widened = np.convolve(self._hidden, np.ones(3, bool), "same")
        self.obscured = tuple((start / STRIPS, end / STRIPS) for start, end in runs(widened))
