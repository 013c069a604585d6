"""Whether one camera and its detector work at all: the limits on every class, and which samples say nothing."""

from __future__ import annotations

import math

import numpy as np

from pcd_ros.envelope.bearings import ALL_AROUND, covers, width
from pcd_ros.envelope.conditions import ViewWatch
from pcd_ros.envelope.limits.limit import Limit
from pcd_ros.envelope.types import Status
from pcd_ros.envelope.watchdog import Health, Spoils, Watchdog
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.types import ImageHealth

UNPROVEN_FOR = 1.0  # s for which a detector that has found nothing yet may miss objects within its range
WIDEST_PINHOLE = math.radians(80)  # from the axis; a wider lens is taken to stretch its image as this one would


class CameraHealth:
    """Without `watch_inputs`, for sample tables, nothing is a fault."""

    def __init__(self, now: float, watch_inputs: bool) -> None:
        self.view = ViewWatch()
        self.state = Health()
        self.has_found = False  # anything, of any class
        self._watchdog = Watchdog(now) if watch_inputs else None
        self._report = QualityReport(0.0)
        self._blind, self._miscalibrated = Spoils(), Spoils()
        self._missing = (math.inf, -math.inf)  # the first and last frame with a miss within the range

    @property
    def unproven(self) -> bool:
        """Whether the detector has only missed. A profile must not vouch for a model that failed to load."""
        return not self.has_found and self._missing[1] - self._missing[0] >= UNPROVEN_FOR

    def add_report(self, report: QualityReport, ranges: dict[str, float], now: float) -> None:
        """Take a report, given each class's present range."""
        if report.epoch != self._report.epoch:
            self._blind, self._miscalibrated = Spoils(), Spoils()
        self._report, samples = report, report.samples
        if self._watchdog:
            self._watchdog.add_report(report, now)
            self._miscalibrated.mark(report.stamp, bool(report.calibration_fault))
        if self.has_found:
            return
        self.has_found = bool((samples.quality > 0).any())
        for name, distance in ranges.items():
            if len(times := samples.time[(samples.class_name == name) & (samples.distance < distance)]):
                self._missing = min(self._missing[0], times.min()), max(self._missing[1], times.max())
            if 0 < report.missed_obstacle < distance:
                self._missing = (-math.inf, math.inf)

    def add_image_health(self, health: ImageHealth, now: float) -> None:
        """Take the statistics of one frame."""
        if self._watchdog:
            self._watchdog.add_image_health(health, now)
        self._blind.mark(health.stamp, health.blank or health.repeated)
        self.view.add(health, now)

    def note_other_detector(self) -> None:
        """It has to prove itself too."""
        self.has_found, self._missing = False, (math.inf, -math.inf)

    def usable(self, samples: Samples) -> Samples:
        """The samples that are evidence: numbers from a sound frame, in a clear part of the view."""
        if not len(samples):
            return samples
        usable = samples.evidence & np.isfinite(samples.time + samples.distance + samples.quality + samples.height)
        spoilt = self._blind.cover(samples.time) | self._miscalibrated.cover(samples.time)
        usable &= (samples.distance >= 0) & np.logical_not(spoilt)
        for bearings in self._obscured():
            usable &= [not covers(bearings, bearing) for bearing in samples.bearing.tolist()]
        return samples if usable.all() else samples[usable]

    def limits(self, now: float) -> list[Limit]:
        """Check the inputs at `now`. These limits take effect at once."""
        self.state = self._watchdog.check(now) if self._watchdog else Health()
        if self.state.faults:
            return [Limit(0.0, "; ".join(self.state.faults), Status.FAULT)]
        if self.state.awaited:
            return [Limit(0.0, f"waiting for {self.state.awaited}", Status.NO_EVIDENCE)]
        words = "the camera's view is covered; clean the lens or the windscreen"
        limits = [Limit(0.0, words, Status.FAULT, bearings=bearings) for bearings in self._obscured()]
        if (obstacle := self._report.missed_obstacle) > 0:
            limits.append(Limit(obstacle, f"something in the path {obstacle:.0f} m away is not detected", Status.OK))
        if self.unproven:
            words = "the detector has found nothing yet, and has missed what it should have found"
            limits.append(Limit(0.0, words, Status.NO_EVIDENCE))
        return limits

    def _obscured(self) -> list[tuple[float, float]]:
        """The bearings of the covered parts of the image."""
        view = self._report.field_of_view
        if not (self.view.obscured and (half := width(view) / 2)):
            return [ALL_AROUND for _ in self.view.obscured]
        edge = min(half, WIDEST_PINHOLE)

        def bearing(share: float) -> float:
            return view[0] + half + math.atan((1 - 2 * share) * math.tan(edge)) * half / edge

        return [(bearing(stop), bearing(start)) for start, stop in self.view.obscured]
