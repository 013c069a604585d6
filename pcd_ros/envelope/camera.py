"""One camera: its health, its conditions, its classes, and the limits that follow for each."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pcd_ros.envelope.braking import STANDING, Braking
from pcd_ros.envelope.conditions import ViewWatch
from pcd_ros.envelope.limits import ALL_AROUND, Limit, covers, eased, least, width
from pcd_ros.envelope.memory import CameraMemory
from pcd_ros.envelope.model import Support
from pcd_ros.envelope.stored import Identity, Profile
from pcd_ros.envelope.types import Estimate, Status
from pcd_ros.envelope.watchdog import Health, Spoils, Watchdog
from pcd_ros.metric.assessment import NO_MISSES
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.types import ImageHealth, Role
from pcd_ros.settings import Settings

CHANGED_FOR = 10.0  # s after a change is detected
PATH = math.radians(10)  # to either side of the direction of travel: a lane at 10 m, or a bend
UNPROVEN_FOR = 1.0  # s for which a detector that has found nothing yet may miss an object within its range
FAILURE_COUNTS_FOR = 120.0  # s of driving since a class that is not required was last met


@dataclass(frozen=True)
class ClassView:
    """One class in one camera at one time."""

    estimates: tuple[Estimate, ...]
    top: Estimate  # that under the top rule
    limits: tuple[Limit, ...]  # under the top rule, with their bearings
    failure: Limit | None  # how far the detector was seen to fail, which counts even if the class is not required


class CameraModel:
    """Deterministic: `now` is steady time of receipt, and no clock is read."""

    def __init__(self, name: str, settings: Settings, profile: Profile, now: float, watch_inputs: bool) -> None:
        self.report = QualityReport(0.0, camera=name)
        self.health = Health()
        self.memory = CameraMemory(settings, profile, name, is_table=not watch_inputs)
        self.views: dict[str, ClassView] = {}
        self._settings = settings
        self._watchdog = Watchdog(now) if watch_inputs else None
        self._view = ViewWatch()
        self._blind, self._miscalibrated = Spoils(), Spoils()
        self._has_reported = self._has_found = False
        self._has_missed = watch_inputs  # a table may hold hits alone
        self._missing = (math.inf, -math.inf)  # the first and last frame with a miss within the range
        self._now = self._updated_at = now
        self._clock = 0.0  # ages the evidence; it stands while the vehicle does

    @property
    def speed(self) -> float | None:
        """The vehicle's, in m/s, where known."""
        speed = self.report.speed
        return abs(speed) if speed is not None and math.isfinite(speed) else None

    @property
    def has_view(self) -> bool:
        """Whether it is known where the camera looks."""
        return width(self.report.field_of_view) > 0

    def add_report(self, report: QualityReport, now: float) -> None:
        """Take what the quality stage has scored, and what it says of its inputs."""
        self._advance(now)
        if self._has_reported and report.epoch != self.report.epoch:
            # The quality stage has forgotten a calibration fault, but the camera is still askew.
            self.memory.restart(report.stamp, distrust=bool(self.report.calibration_fault))
            self._blind, self._miscalibrated = Spoils(), Spoils()
        self.report, self._has_reported = report, True
        if self._watchdog:
            self._watchdog.add_report(report, now)
            self._miscalibrated.mark(report.stamp, bool(report.calibration_fault))
            if not report.has_images:
                detector = next((each.topic for each in report.inputs if each.role == Role.DETECTIONS), "")
                self._identify(Identity(detector, report.camera or "without images", topic=report.camera), False)
            elif self.memory.identity.camera:
                self._identify(self.memory.identity, True)
        if len(report.samples) and not (self._has_found and self._has_missed):
            self._note_first_signs(report.samples)
        self.memory.add(self._usable(report.samples), self._usable(report.provisional), report.stamp, self._clock, now)

    def add_image_health(self, health: ImageHealth, now: float) -> None:
        """Take the statistics of one frame."""
        self._advance(now)
        if self._watchdog:
            self._watchdog.add_image_health(health, now)
        self._identify(Identity.of(health), True)
        self._blind.mark(health.stamp, health.blank or health.repeated)
        self._view.add(health, now)
        if self._view.present is not None and not (health.blank or health.repeated):
            self.memory.follow(self._view.present, health.stamp, now)

    def update(self, now: float, course: float) -> None:
        """Work out `views` and `health` at `now`."""
        self._advance(now)
        self.health = self._watchdog.check(now) if self._watchdog else Health()
        braking, elapsed, self._updated_at = Braking.of(self._settings, self.report), now - self._updated_at, now
        supports = self.memory.supports(self._clock, now)
        # What blinds one class at a bearing is in the lens or the detector, and blinds the others too.
        blind = [
            limit
            for model in self.memory.models
            for limit in supports[model.name][model.top].limits
            if limit.bearings != ALL_AROUND and not limit.distance
        ]
        common = self._sudden_limits()
        looks_ahead = covers(self.report.field_of_view, course)
        reaches = {each.class_name: each.distance for each in self.report.class_reach}
        for model in self.memory.models:
            sudden = list(common)
            if self._watchdog:
                reach = max(0.0, reaches.get(model.name, self.report.reach))
                words = "the range sensors could not notice a miss farther away"
                sudden.append(Limit(reach, words if reach else "the range sensors cannot see this class", Status.OK))
            on_course = [each for each in sudden if not looks_ahead or covers(each.bearings, course, PATH)]
            last, estimates = self.memory.last[model.name], []
            for index, support in enumerate(supports[model.name]):
                gradual = [*support.limits, *(blind if index == model.top else ())]
                limit = least(gradual)
                limit = limit._replace(distance=eased(last[index], limit.distance, elapsed, braking))
                if not (self.health.faults or self.health.awaited):
                    last[index] = limit.distance
                bound = min([*on_course, limit], key=lambda each: (each.distance, each.status != Status.FAULT))
                if bound.status == Status.OK:
                    bound = bound._replace(status=limit.status if bound.distance else bound.status)
                estimates.append(self._estimate(model.name, model.titles[index], index, support, bound, braking))
                if index == model.top:
                    limits = (
                        *sudden,
                        *(each._replace(distance=max(each.distance, limit.distance)) for each in gradual),
                    )
            failures = [each for each in limits if each.failed and each.bearings in (ALL_AROUND, limit.bearings)]
            if model.refuted:
                failures.append(Limit(model.refuted.holds_to, model.refuted.words, Status.OK))
            is_current = self._clock - model.sampled_at < FAILURE_COUNTS_FOR
            failure = least(failures) if failures and is_current else None
            self.views[model.name] = ClassView(tuple(estimates), estimates[model.top], limits, failure)

    def _advance(self, now: float) -> None:
        if self.speed is None or self.speed >= STANDING or self.health.faults:
            self._clock += max(now - self._now, 0)
        self._now = now

    def _identify(self, identity: Identity, has_images: bool) -> None:
        view = round(math.degrees(width(self.report.field_of_view)), 1)
        if self.memory.identify(replace(identity, field_of_view=view), has_images):
            self._has_found, self._missing = False, (math.inf, -math.inf)

    def _note_first_signs(self, samples: Samples) -> None:
        self._has_found |= bool((samples.quality > 0).any())
        self._has_missed |= bool((samples.quality == 0).any())
        for name, view in self.views.items():
            if len(times := samples.time[(samples.class_name == name) & (samples.distance < view.top.assured_range)]):
                self._missing = min(self._missing[0], times.min()), max(self._missing[1], times.max())

    def _usable(self, samples: Samples) -> Samples:
        """The samples that are evidence: numbers from a sound frame, in a clear part of the view."""
        if not len(samples):
            return samples
        usable = samples.evidence & np.isfinite(samples.time + samples.distance + samples.quality + samples.height)
        usable &= (samples.distance >= 0) & np.logical_not(
            self._blind.cover(samples.time) | self._miscalibrated.cover(samples.time)
        )
        for bearings in self._obscured():
            usable &= [not covers(bearings, bearing) for bearing in samples.bearing.tolist()]
        return samples if usable.all() else samples[usable]

    def _obscured(self) -> Sequence[tuple[float, float]]:
        """The bearings of the covered parts of the image, taken as that of a pinhole camera."""
        if not self.has_view:
            return [ALL_AROUND for _ in self._view.obscured]
        half = width(self.report.field_of_view) / 2
        axis, edge = self.report.field_of_view[0] + half, min(half, math.radians(80))

        def bearing(share: float) -> float:
            return axis + math.atan((1 - 2 * share) * math.tan(edge)) * half / edge

        return [(bearing(stop), bearing(start)) for start, stop in self._view.obscured]

    def _sudden_limits(self) -> list[Limit]:
        """The limits on every class that take effect at once."""
        if self.health.faults:
            return [Limit(0.0, "; ".join(self.health.faults), Status.FAULT)]
        if self.health.awaited:
            return [Limit(0.0, f"waiting for {self.health.awaited}", Status.NO_EVIDENCE)]
        words = "the camera's view is covered; clean the lens or the windscreen"
        limits = [Limit(0.0, words, Status.FAULT, bearings=bearings) for bearings in self._obscured()]
        if (obstacle := self.report.missed_obstacle) > 0:
            limits.append(Limit(obstacle, f"something in the path {obstacle:.0f} m away is not detected", Status.OK))
            if not self._has_found and any(obstacle < ranges[-1] < math.inf for ranges in self.memory.last.values()):
                self._missing = (-math.inf, math.inf)
        if not self._has_found and self._missing[1] - self._missing[0] >= UNPROVEN_FOR:
            words = "the detector has found nothing yet, and has missed what it should have found"
            limits.append(Limit(0.0, words, Status.NO_EVIDENCE))
        if not self._has_missed and self._has_found and not self.memory.has_profile:
            limits.append(Limit(0.0, NO_MISSES, Status.NO_EVIDENCE))
        return limits

    def _estimate(
        self, name: str, title: str, index: int, support: Support, limit: Limit, braking: Braking
    ) -> Estimate:
        status, words, memory = limit.status, limit.words, self.memory
        if not (self.health.faults or self.health.awaited):
            if status == Status.NO_EVIDENCE and words == support.limits[-1].words:
                words = "; ".join(filter(None, [words, memory.absence(name)]))
            if self._now - memory.changed_at < CHANGED_FOR and status != Status.FAULT:
                if memory.change:
                    words = f"{memory.change}; {words}"
                if status != Status.PRIOR or not memory.change:
                    status = Status.CHANGED
        rule, basis = memory.model(name).rules[index], support.basis
        return Estimate(
            class_name=name,
            rule=title,
            quality=rule.quality,
            probability=rule.probability,
            status=status,
            pcd=0.0 if self.health.faults or self.health.awaited else max(support.pcd, limit.distance),
            assured_range=limit.distance,
            max_speed=braking.max_speed(limit.distance),
            objects=basis.objects,
            samples=basis.samples,
            evidence_near=basis.near,
            evidence_far=basis.far,
            evidence_age=support.age,
            limited_by=words,
        )
