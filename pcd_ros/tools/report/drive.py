"""What a replay knows of a drive, as the plain data that its findings and its page are made from."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pcd_ros.envelope.braking import STANDING
from pcd_ros.envelope.types import Status
from pcd_ros.metric.objects import TrackJoiner
from pcd_ros.outputs.history import History
from pcd_ros.outputs.topics import ENVELOPE_RATE
from pcd_ros.samples import Samples
from pcd_ros.settings import Settings
from pcd_ros.tools.replay.ghost_table import Ghosts
from pcd_ros.tools.report.blind_spots import find_blind_spots, limiting_failures
from pcd_ros.tools.report.cost import cost_of_obeying
from pcd_ros.tools.report.ghosts import ghost_figures
from pcd_ros.tools.report.incidents import changes_by_tick, during_faults, find_incidents
from pcd_ros.tools.report.parts import fails_braking
from pcd_ros.tools.report.pins import ghost_pins, incident_pins
from pcd_ros.tools.report.planner import metres_driven, planner_figures
from pcd_ros.tools.report.risk import Met, met_in
from pcd_ros.tools.report.route import Pin, Route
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
    ghosts: Ghosts | None = None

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

    @cached_property
    def limit(self) -> np.ndarray:
        """(T,) m/s for which objects are judged. In a fault the vehicle may not move, whatever speed is stated."""
        history, stated = self.history, self.settings.risk.speed_limit
        return np.where(history.top_status == Status.FAULT, 0.0, stated or history.top_speed)

    @cached_property
    def met(self) -> Met:
        """Each object's encounter with each detector."""
        samples, limit = self.samples, np.zeros(len(self.samples))
        for camera in np.unique(samples.camera).tolist():
            rows = samples.camera == camera
            limit[rows] = self.limit[self.history.ticks_of(camera, samples.time[rows])]
        return met_in(samples, ~self.failed, limit * ~during_faults(samples, self.incidents), self.settings)

    @cached_property
    def route(self) -> Route | None:
        """None where the place is unknown."""
        return Route.of(self.history)

    @cached_property
    def pins(self) -> list[Pin]:
        """The incidents, the ghosts that would make the vehicle brake, and the others."""
        return [*incident_pins(self.incidents, self.history), *ghost_pins(self.ghosts, self.history, self.settings)]

    def findings(self) -> dict[str, Any]:
        """The keys of summary.json that answer what the planner got, and why."""
        regimes = {name: regime.rows for name, regime in self.regimes.items()} if len(self.regimes) > 1 else {}
        losses = {f"{key}s": sum(each[key] for each in self.incidents) for key in ("stop", "fall")}
        planner, ghosts = planner_figures(self.history) | losses, None
        if self.ghosts is not None:
            seconds = len(self.history.time) / ENVELOPE_RATE
            ghosts = ghost_figures(self.ghosts, self.usable or self.samples, self.settings, seconds, planner["km"])
        return {
            "planner": planner,
            "cost": cost_of_obeying(self.history, self.settings),
            "encounters": self._risks(),
            "ghosts": ghosts,
            "incidents": self.incidents,
            "blind_spots": find_blind_spots(self.usable, regimes, limiting_failures(self.history), self.settings),
        }

    def _risks(self) -> list[dict[str, Any]]:
        """For each detector, of all classes together and of each."""
        km = float(metres_driven(self.history)[self.limit >= STANDING].sum()) / 1000 or None
        first, wanted = self.met.first, self.settings.risk.late_share
        return [
            {"camera": camera, "class": name} | self.met.risk(camera, name).figures(wanted, km)
            for camera in np.unique(first.camera).tolist()
            for name in ("", *self.settings.classes)
            if not name or name in first.class_name[first.camera == camera]
        ]
