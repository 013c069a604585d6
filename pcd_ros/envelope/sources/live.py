"""A detector under test in the running chain, live or in a bag's replay."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pcd_ros.causes import Cause
from pcd_ros.envelope.bearings import ALL_AROUND, covers, width
from pcd_ros.envelope.conditions import ViewWatch
from pcd_ros.envelope.evidence.rows import capped, is_evidence
from pcd_ros.envelope.limits.limit import Limit
from pcd_ros.envelope.profile.stored import Condition, Identity, Profile, Stored
from pcd_ros.envelope.sources.faulty_frames import FaultyFrames
from pcd_ros.envelope.types import Status
from pcd_ros.envelope.watchdog import Health, Watchdog
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.types import ImageHealth, Role
from pcd_ros.settings import Settings

ANSWERS = (Role.DETECTIONS, Role.DETECTIONS_3D)
WIDEST_PINHOLE = math.radians(80)  # from the axis; a wider lens is taken to stretch its image as this one would


class LiveSource:
    """Its inputs are watched, and it says itself which detector it is. One with images also has a lens."""

    knows_its_view = True

    def __init__(self, name: str, settings: Settings, profile: Profile, now: float) -> None:
        self.identity, self.has_images = Identity(topic=name), True
        self.stored: Sequence[Condition] = ()
        self.refusal = ""
        self._profile, self._profile_path = profile, settings.envelope.profile
        self._watchdog, self._view = Watchdog(now, has_images=not settings.inputs.detections_3d), ViewWatch()
        self._report = QualityReport(0.0)
        self._blind, self._miscalibrated = FaultyFrames(), FaultyFrames()

    def add_report(self, report: QualityReport, now: float) -> None:
        """Without images, the topics are all that names the detector."""
        if report.epoch != self._report.epoch:
            self._blind, self._miscalibrated = FaultyFrames(), FaultyFrames()
        self._report, self.has_images = report, report.has_images
        self._watchdog.add_report(report, now)
        self._miscalibrated.mark(report.stamp, bool(report.calibration_fault))
        if report.is_frame:
            self._view.add_extinction(report.extinction, now)
        if not report.has_images:
            detector = next((each.topic for each in report.inputs if each.role in ANSWERS), "")
            self._identify(Identity(detector, report.camera, topic=report.camera))
        elif self.identity.camera:
            self._identify(self.identity)

    def add_image_health(self, health: ImageHealth, now: float) -> np.ndarray | None:
        """A blank or repeated frame shows neither the conditions nor what the detector can do."""
        is_blind = health.blank or health.repeated
        self._identify(Identity.of(health))
        self._watchdog.add_image_health(health, now)
        self._blind.mark(health.stamp, is_blind)
        self._view.add(health, now)
        return None if is_blind else self._view.present

    def usable(self, samples: Samples) -> Samples:
        """Those from a sound frame, in a clear part of the view."""
        if not len(samples):
            return samples
        is_faulty = self._blind.include(samples.time) | self._miscalibrated.include(samples.time)
        usable = is_evidence(samples) & np.logical_not(is_faulty)
        for bearings in self._covered():
            usable &= [not covers(bearings, bearing) for bearing in samples.bearing.tolist()]
        return samples if usable.all() else samples[usable]

    def check(self, now: float) -> Health:
        """By the watchdog."""
        return self._watchdog.check(now)

    def limits(self) -> list[Limit]:
        """A cover on the lens takes its bearings."""
        return [Limit(0.0, Cause.VIEW_COVERED.given(), Status.FAULT, bearings=each) for each in self._covered()]

    def profile_of(self, measured: Sequence[Condition]) -> Profile:
        """Nothing until it is known whose evidence it is, and nothing from a reference that can assure no range."""
        if not self.identity.camera or self._report.unassured:
            return Profile()
        kept = [
            replace(
                condition, classes={name: Stored(capped(each.evidence)) for name, each in condition.classes.items()}
            )
            for condition in measured
        ]
        return Profile({self.identity: kept})

    def _identify(self, running: Identity) -> None:
        has_lens = all(each.role != Role.DETECTIONS_3D for each in self._report.inputs)  # else its view is learnt
        degrees = round(math.degrees(width(self._report.field_of_view)), 1) if has_lens else 0.0
        running = replace(running, field_of_view=degrees or self.identity.field_of_view)
        if running == self.identity:
            return
        known = self._profile.cameras
        self.identity, self.refusal = running, ""
        self.stored = [condition for each in known if not each.mismatch(running) for condition in known[each]]
        if running.camera and self._profile_path and not self.stored:
            nearest = max(known, key=lambda each: each.camera == running.camera, default=None)
            mismatch = nearest.mismatch(running) if nearest else "holds no objects"
            self.refusal = f"profile {self._profile_path} {mismatch}"

    def _covered(self) -> list[tuple[float, float]]:
        """The bearings of the covered parts of the image."""
        view = self._report.field_of_view
        if not (self._view.obscured and (half := width(view) / 2)):
            return [ALL_AROUND for _ in self._view.obscured]
        edge = min(half, WIDEST_PINHOLE)

        def bearing(share: float) -> float:
            return view[0] + half + math.atan((1 - 2 * share) * math.tan(edge)) * half / edge

        return [(bearing(stop), bearing(start)) for start, stop in self._view.obscured]
