"""What a replay knows of a drive, as the plain data that its findings and its page are made from."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pcd_ros.metric.objects import TrackJoiner
from pcd_ros.outputs.history import History
from pcd_ros.samples import Samples
from pcd_ros.settings import Settings
from pcd_ros.tools.report.blind_spots import find_blind_spots, limiting_failures
from pcd_ros.tools.report.incidents import changes_by_tick, during_faults, find_incidents
from pcd_ros.tools.report.parts import fails_braking
from pcd_ros.tools.report.planner import planner_figures
from pcd_ros.tools.report.text_table import duration

MOST_REGIMES = 12  # that are looked at one by one: those with most samples
UNCERTAIN_ONSET = 2.0  # s before a change was noticed, whose frames may be of either regime and count for neither


class Regime(NamedTuple):
    """A stretch of the drive between two changes."""

    rows: np.ndarray  # (N,) bool, among the usable samples
    cause: str  # of the change that began it; empty for the first


@dataclass(frozen=True)
class ReplayedDrive:
    """The samples are on their cameras' clocks and the history on the recording's."""

    settings: Settings
    samples: Samples
    history: History

    @cached_property
    def failed(self) -> np.ndarray:
        """(N,) bool: the samples that do not meet their class's braking rule."""
        return fails_braking(self.samples, self.settings)

    @cached_property
    def incidents(self) -> list[dict[str, Any]]:
        """In order of time."""
        return find_incidents(self.history, self.samples[self.failed])

    @cached_property
    def usable(self) -> Samples:
        """The samples from which a range may be drawn, with broken tracks joined as the metric joins them."""
        sound = self.samples[self.samples.evidence & ~during_faults(self.samples, self.incidents)]
        by_class = map(sound.of_class, self.settings.classes)
        return Samples.join([replace(each, track=TrackJoiner().objects(each)) for each in by_class])

    @cached_property
    def regimes(self) -> dict[str, Regime]:
        """By a name that says when each was."""
        history, samples = self.history, self.usable
        starts = np.flatnonzero(np.diff(history.regime, prepend=-1))
        regime = np.full(len(samples), -1)
        for camera, stamps in history.stamps.items():
            rows = (samples.camera == camera) | (not camera)
            onsets = np.fmax.accumulate(np.nan_to_num(stamps))[starts[1:]]
            now, soon = (onsets.searchsorted(samples.time[rows] + ahead, "right") for ahead in (0, UNCERTAIN_ONSET))
            regime[rows] = np.where(now == soon, now, -1)
        times = [duration(time - history.time[0]) for time in history.time[np.append(starts, -1)]]
        causes = changes_by_tick(history)
        counts = np.bincount(regime[regime >= 0])
        return {
            f"regime {history.regime[starts[at]]}, {times[at]} to {times[at + 1]}": Regime(
                regime == at, causes.get(starts[at], "")
            )
            for at in sorted(np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), MOST_REGIMES)])
        }

    def findings(self) -> dict[str, Any]:
        """The keys of summary.json that answer what the planner got, and why."""
        regimes = {name: regime.rows for name, regime in self.regimes.items()} if len(self.regimes) > 1 else {}
        losses = {f"{key}s": sum(each[key] for each in self.incidents) for key in ("stop", "fall")}
        return {
            "planner": planner_figures(self.history) | losses,
            "incidents": self.incidents,
            "blind_spots": find_blind_spots(self.usable, regimes, limiting_failures(self.history), self.settings),
        }
