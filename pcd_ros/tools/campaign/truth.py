"""The envelope of one drive, held against what the detector could really do."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pcd_ros.envelope.braking import STANDING
from pcd_ros.envelope.types import TOP_RULE
from pcd_ros.settings import Settings
from pcd_ros.simulation.road import Road
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.simulator import Simulator
from pcd_ros.tools.drive.journey import FREE, STRANDED, Journey, spells
from pcd_ros.tools.drive.planners import STEP
from pcd_ros.tools.report.falls import FALL_TIME, falls

CHANGE = 0.1  # of the true range; less is no change
FORESEEN = 3.0  # s before something is in the path, from which it may limit the range
USABLE = 10.0  # m of true PCD, with which a vehicle has no reason to stand
ENOUGH = 5  # objects of a class that must have been missed before any test could tell
PATH = np.arange(8.0, 150.0)  # m along the lane; no forward camera sees the first few


def true_pcd(simulator: Simulator, settings: Settings) -> float:
    """m, now, under the braking rule, for the worst of the drive's road users straight ahead."""
    rules = {name: settings.rules_of(name)[TOP_RULE] for name in simulator.classes}
    return min((simulator.true_pcd(name, rule, in_path=True) for name, rule in rules.items()), default=math.inf)


def path_in_view(scenario: Scenario, simulator: Simulator, places: np.ndarray) -> np.ndarray:
    """From each of these places on the road, how far the middle of the lane stays in the detector's view."""
    road, lenses = Road(radius=scenario.bend, bends=scenario.bends), simulator.lenses.values()
    metres, index = np.unique(places.round(), return_inverse=True)
    lengths = []
    for here in metres.tolist():
        ahead, _ = road.seen_from(here, here + PATH + 0j)
        points = np.column_stack([ahead.real, ahead.imag, np.ones(len(PATH))])
        if scenario.detector_3d:
            in_view = np.abs(np.angle(ahead, deg=True)) <= scenario.detector_3d.field_of_view / 2
        else:
            in_view = np.any([np.abs(each.project(points)[:, 0] / each.width - 0.5) < 0.5 for each in lenses], axis=0)
        lengths.append(math.inf if in_view.all() else PATH[in_view.argmin()])
    return np.array(lengths)[index]


@dataclass(frozen=True)
class Fall:
    """The range fell."""

    tick: int
    before: float  # m
    after: float
    needless: bool


@dataclass(frozen=True)
class Course:
    """A drive under our limit, with what the envelope said and what was true at each of its T ticks."""

    journey: Journey
    assured_range: np.ndarray  # (T,) m
    reason: tuple[str, ...]  # (T,)
    true_pcd: np.ndarray  # (T,) m
    in_view: np.ndarray  # (T,) m of the path
    missed: Sequence[tuple[int, str, int]] = ()  # the tick, class and track of each poor sample within the range

    @property
    def too_long(self) -> np.ndarray:
        """(T,) whether the range was above the true PCD."""
        return self.assured_range > self.true_pcd

    @property
    def too_long_known(self) -> np.ndarray:
        """(T,) the same, from when enough objects of one class had been missed since it first was."""
        first, tracks = int(self.too_long.argmax()), defaultdict(set)
        for tick, name, track in (each for each in self.missed if each[0] >= first):
            tracks[name].add(track)
            if len(tracks[name]) >= ENOUGH:
                return self.too_long & (np.arange(len(self.too_long)) >= tick)
        return np.zeros_like(self.too_long)

    @property
    def true_range(self) -> np.ndarray:
        """(T,) m along the path for which the detector could be trusted."""
        return np.minimum(self.true_pcd, self.in_view)

    def stranded_at(self) -> int | None:
        """The tick from which it stood for 30 s with a free path and a true PCD over 10 m."""
        idle = (np.abs(self.journey.speed) < STANDING) & ~(self.journey.gap < FREE) & (self.true_pcd > USABLE)
        return next((first for first, _ in spells(idle, STRANDED)), None)

    def falls(self) -> list[Fall]:
        """Each, with whether it was needless."""
        return [Fall(*each, self._is_needless(each.tick, each.before)) for each in falls(self.assured_range)]

    def _is_needless(self, tick: int, peak: float) -> bool:
        """The truth had not changed, and nothing was in the path. A range that had been too long needed to fall."""
        first, last = max(tick - round(FALL_TIME / STEP), 0), tick + round(FORESEEN / STEP)
        truth = self.true_range
        changed = truth[tick] < (1 - CHANGE) * max(truth[first : tick + 1].max(), peak)
        return not changed and not (self.journey.gap[first:last] < peak).any()
