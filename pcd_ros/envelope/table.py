"""The adapter through which a sample table drives the envelope stage."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pcd_ros.causes import Cause
from pcd_ros.envelope.evidence.rows import is_evidence
from pcd_ros.envelope.limits.limit import Limit
from pcd_ros.envelope.profile.offline import TableObjects
from pcd_ros.envelope.profile.stored import Condition, Identity, Profile
from pcd_ros.envelope.stage import EnvelopeStage
from pcd_ros.envelope.types import Status
from pcd_ros.envelope.watchdog import Health
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.types import ImageHealth
from pcd_ros.settings import Settings


class TableEnvelope:
    """Gives a stage the reports that a table's rows stand for. The results are read from `stage`."""

    def __init__(self, settings: Settings, now: float) -> None:
        self.stage = EnvelopeStage(settings, now, _TableSource)
        self._views: dict[str, tuple[float, float]] = {}  # by camera, the span of the bearings that it has had
        self.add_report(QualityReport(now), now)

    def add_report(self, report: QualityReport, now: float) -> None:
        """Take a report that has rows of any cameras. A table's reference reaches wherever it has rows."""
        report = replace(report, reach=math.inf, has_images=False)
        names = dict.fromkeys(report.samples.camera.tolist())
        if not any(names):
            self.stage.add_report(report, now)
            return
        for name in names:
            samples = report.samples[report.samples.camera == name]
            view = self._views[name] = _widened(self._views.get(name, (0.0, 0.0)), samples.bearing)
            # The view is only where there were objects, so a lone camera is taken to look where the vehicle goes.
            course = sum(view) / 2 if len(self._views) == 1 else 0.0
            self.stage.add_report(replace(report, samples=samples, camera=name, field_of_view=view, course=course), now)


class _TableSource:
    """A table has no inputs that could fail, and names no detector, so it takes what the profile has."""

    knows_its_view = False

    def __init__(self, name: str, settings: Settings, profile: Profile, now: float) -> None:
        self.identity, self.has_images, self.refusal = Identity(topic=name), False, ""
        fitting = [each for each in profile.cameras if each.topic == name or len(profile.cameras) == 1]
        self.stored = profile.cameras[min(fitting, key=lambda each: each.camera)] if fitting else ()
        self._objects = TableObjects()
        self._has_hits = self._has_misses = False

    def add_report(self, report: QualityReport, now: float) -> None:
        self._has_hits = self._has_hits or bool((report.samples.quality > 0).any())
        self._has_misses = self._has_misses or bool((report.samples.quality == 0).any())

    def add_image_health(self, health: ImageHealth, now: float) -> None:
        return None

    def usable(self, samples: Samples) -> Samples:
        if not len(samples):
            return samples
        usable = is_evidence(samples)
        return self._objects.joined(samples if usable.all() else samples[usable])

    def check(self, now: float) -> Health:
        return Health()

    def limits(self) -> list[Limit]:
        if self._has_hits and not (self._has_misses or self.stored):
            return [Limit(0.0, Cause.NO_MISSES_YET.given(), Status.NO_EVIDENCE)]
        return []

    def profile_of(self, measured: Sequence[Condition]) -> Profile:
        if not self._has_misses:
            return Profile()
        return Profile({self.identity: [self._objects.with_own_keys(each) for each in measured]})


def _widened(view: tuple[float, float], bearings: np.ndarray) -> tuple[float, float]:
    known = np.append(bearings[np.isfinite(bearings)], view if any(view) else ())
    if not len(known):
        return view
    turns = np.unwrap(np.append(known[-1], known))
    return float(turns.min()), float(turns.max())
