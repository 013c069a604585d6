"""What a replay keeps of the quality reports besides their samples: the frames' stamps, the place and the ghosts."""

from __future__ import annotations

import math
from array import array

import numpy as np

from pcd_ros.ghosts import Ghost
from pcd_ros.scoring.types import WGS84, QualityReport
from pcd_ros.settings import Settings
from pcd_ros.tools.replay.ghost_table import Ghosts


class Reports:
    """Takes each report, and is told of each tick of the envelope."""

    def __init__(self, settings: Settings) -> None:
        self._usual_period = settings.envelope.detector_period or 0.1
        self._ticks = 0
        self._latest_stamps: dict[str, float] = {}
        self._stamps: dict[str, array[float]] = {}
        self._latest: QualityReport | None = None
        self._places: dict[str, array[float]] = {}  # by frame: tick, x, y, heading
        self._numbers: dict[tuple[str, int, int], int] = {}  # a detector's own begin anew with each epoch
        self._refuted: list[Ghost] = []
        self._periods: list[float] = []

    def add(self, report: QualityReport) -> None:
        """Take one report."""
        self._latest = report
        if report.is_frame:
            self.note_frame(report.camera, report.stamp)
        for ghost in report.refuted:
            number = self._numbers.setdefault((ghost.camera, report.epoch, ghost.number), len(self._numbers))
            self._refuted.append(ghost._replace(number=number))
            self._periods.append(report.detector_period or self._usual_period)

    def note_frame(self, camera: str, stamp: float) -> None:
        """Tie a detector's clock to the recording's, so that the report can find the frames of an incident."""
        if camera not in self._stamps:
            self._stamps[camera] = array("d", [math.nan] * self._ticks)
        self._latest_stamps[camera] = stamp

    def tick(self) -> None:
        """Keep what is the latest now."""
        for camera, stamp in self._latest_stamps.items():
            self._stamps[camera].append(stamp)
        if (report := self._latest) and report.place_frame:
            self._places.setdefault(report.place_frame, array("d")).extend((self._ticks, *report.place))
        self._ticks += 1

    def stamps(self) -> dict[str, np.ndarray]:
        """By detector, (T,) its latest frame's stamp; NaN before the first."""
        return {camera: np.array(stamps) for camera, stamps in self._stamps.items()}

    def place(self) -> tuple[str, np.ndarray | None]:
        """The frame that was known for longest, and (T, 3) the place in it. WGS84 counts double, as it says more."""
        if not self._places:
            return "", None
        frame = max(self._places, key=lambda name: len(self._places[name]) * (2 if name == WGS84 else 1))
        known, place = np.array(self._places[frame]).reshape(-1, 4), np.full((self._ticks, 3), np.nan)
        place[known[:, 0].astype(int)] = known[:, 1:]
        return frame, place

    def ghosts(self) -> Ghosts:
        """All so far."""
        return Ghosts.of(self._refuted, self._periods)
