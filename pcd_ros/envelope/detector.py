"""One camera: each class's estimates, as the least of the limits that its health and its evidence set."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

from pcd_ros.envelope.bearings import ALL_AROUND, covers, width
from pcd_ros.envelope.braking import STANDING, Braking
from pcd_ros.envelope.camera_health import CameraHealth
from pcd_ros.envelope.evidence.knowledge import Knowledge
from pcd_ros.envelope.evidence.model import ClassModel, Support
from pcd_ros.envelope.limits.limit import Limit, eased, least, limit_of
from pcd_ros.envelope.profile.stored import Identity, Profile
from pcd_ros.envelope.types import Estimate, Status
from pcd_ros.metric.assessment import ordered
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.types import ImageHealth, Role
from pcd_ros.settings import Settings

CHANGED_FOR = 10.0  # s after a change is detected
PATH = math.radians(10)  # to either side of the direction of travel: a lane at 10 m, or a bend
FAILURE_COUNTS_FOR = 120.0  # s of driving since a class that is not required was last met


class ClassView(NamedTuple):
    """One class in one camera at one time."""

    estimates: list[Estimate]
    top: Estimate  # that under the top rule
    limits: list[Limit]  # under the top rule, with their bearings
    failure: Limit | None  # how far the detector was seen to fail, which counts even if the class is not required


class DetectorModel:
    """Deterministic: `now` is steady time of receipt, and no clock is read."""

    def __init__(self, name: str, settings: Settings, profile: Profile, now: float, watch_inputs: bool) -> None:
        self.report = QualityReport(0.0, camera=name)
        self.health = CameraHealth(now, watch_inputs)
        self.knowledge = Knowledge(settings, profile, name, is_table=not watch_inputs)
        self.views: dict[str, ClassView] = {}
        self._settings, self._is_table = settings, not watch_inputs
        self._has_reported = False
        self._has_misses = watch_inputs  # a table may hold hits alone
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
            self.knowledge.restart(report.stamp, distrust=bool(self.report.calibration_fault))
        self.report, self._has_reported = report, True
        if not (report.has_images or self._is_table):
            detector = next((each.topic for each in report.inputs if each.role == Role.DETECTIONS), "")
            self._identify(Identity(detector, report.camera, topic=report.camera))
        elif self.knowledge.identity.camera:
            self._identify(self.knowledge.identity)
        self._has_misses = self._has_misses or bool((report.samples.quality == 0).any())
        self.health.add_report(report, {name: view.top.assured_range for name, view in self.views.items()}, now)
        samples, provisional = self.health.usable(report.samples), self.health.usable(report.provisional)
        self.knowledge.add(samples, provisional, report.stamp, self._clock, now)

    def add_image_health(self, health: ImageHealth, now: float) -> None:
        """Take the statistics of one frame."""
        self._advance(now)
        self._identify(Identity.of(health))
        self.health.add_image_health(health, now)
        if self.health.view.present is not None and not (health.blank or health.repeated):
            self.knowledge.follow(self.health.view.present, health.stamp, now)

    def update(self, now: float, course: float) -> None:
        """Work out `views` at `now`."""
        self._advance(now)
        elapsed, self._updated_at = now - self._updated_at, now
        braking, sudden = Braking.of(self._settings, self.report), self.health.limits(now)
        if self.health.has_found and not (self._has_misses or self.knowledge.has_profile):
            sudden.append(
                Limit(0.0, "the table has had no misses so far, and hits alone assure nothing", Status.NO_EVIDENCE)
            )
        supports = self.knowledge.supports(self._clock, now)
        # What blinds one class at a bearing is in the lens or the detector, and blinds the others too.
        blind = [
            [
                limit
                for each in under_rule
                for limit in each.failures
                if limit.bearings != ALL_AROUND and not limit.distance
            ]
            for under_rule in zip(*supports, strict=True)
        ]
        for model, ours in zip(self.knowledge.models, supports, strict=True):
            limits = [[*each.failures, *theirs, each.bound] for each, theirs in zip(ours, blind, strict=True)]
            gradual = self._eased(model, limits, elapsed, braking)
            at_once = sudden if self._is_table else [*sudden, self._reach(model.name)]
            ahead = at_once
            if covers(self.report.field_of_view, course):
                ahead = [each for each in at_once if covers(each.bearings, course, PATH)]
            estimates = [
                self._estimate(model, rule, ours[rule], _binding(ahead, limit), braking)
                for rule, limit in enumerate(gradual)
            ]
            floor = gradual[model.top].distance
            around = [each._replace(distance=floor) if each.distance < floor else each for each in limits[model.top]]
            failure = self._failure(model, limits[model.top])
            self.views[model.name] = ClassView(estimates, estimates[model.top], at_once + around, failure)

    def measured(self) -> Profile:
        """What this drive alone has measured."""
        return self.knowledge.measured() if self._has_misses else Profile()

    def _advance(self, now: float) -> None:
        if self.speed is None or self.speed >= STANDING or self.health.state.faults:
            self._clock += max(now - self._now, 0)
        self._now = now

    def _identify(self, identity: Identity) -> None:
        view = round(math.degrees(width(self.report.field_of_view)), 1)
        if self.knowledge.identify(replace(identity, field_of_view=view), self.report.has_images):
            self.health.note_other_detector()

    def _eased(self, model: ClassModel, limits: list[list[Limit]], elapsed: float, braking: Braking) -> list[Limit]:
        """Under each rule, the least of the limits that the evidence sets, as far as the range has fallen to it."""
        found = [least(each) for each in limits]
        targets = zip(
            self.knowledge.last[model.name], ordered(model.rules, [each.distance for each in found]), strict=True
        )
        ranges = [eased(last, target, elapsed, braking) for last, target in targets]
        if not (self.health.state.faults or self.health.state.awaited):
            self.knowledge.publish(model.name, [0.0] * len(ranges) if self.health.unproven else ranges)
        return [each._replace(distance=distance) for each, distance in zip(found, ranges, strict=True)]

    def _reach(self, name: str) -> Limit:
        reach = next((each.distance for each in self.report.class_reach if each.class_name == name), self.report.reach)
        if reach > 0:
            return Limit(reach, "the range sensors do not reach far enough to notice a miss beyond", Status.OK)
        return Limit(0.0, "the range sensors cannot see this class", Status.NO_EVIDENCE)

    def _failure(self, model: ClassModel, limits: list[Limit]) -> Limit | None:
        failures = [each for each in limits if each.failed]
        if model.recent.refuted:
            failures.append(limit_of(model.recent.refuted, Status.OK))
        return least(failures) if failures and self._clock - model.sampled_at < FAILURE_COUNTS_FOR else None

    def _estimate(self, model: ClassModel, rule: int, support: Support, limit: Limit, braking: Braking) -> Estimate:
        status, words, knowledge, basis = limit.status, limit.words, self.knowledge, support.basis
        is_out = bool(self.health.state.faults or self.health.state.awaited)
        if status == Status.NO_EVIDENCE and words == support.bound.words and (absence := knowledge.absence(model.name)):
            words = f"{words}; {absence}"
        if self._now - knowledge.changed_at < CHANGED_FOR and not is_out and status != Status.FAULT:
            words = f"{knowledge.change}; {words}" if knowledge.change else words
            # A range that the profile has for the new conditions is the profile's, like any other.
            status = status if status == Status.PRIOR and knowledge.change else Status.CHANGED
        return Estimate(
            class_name=model.name,
            rule=model.titles[rule],
            quality=model.rules[rule].quality,
            probability=model.rules[rule].probability,
            status=status,
            pcd=0.0 if is_out else max(support.pcd, limit.distance),
            assured_range=limit.distance,
            max_speed=braking.max_speed(limit.distance),
            objects=basis.objects,
            samples=basis.samples,
            evidence_near=basis.near,
            evidence_far=basis.far,
            evidence_age=support.age,
            limited_by=words,
        )


def _binding(sudden: list[Limit], gradual: Limit) -> Limit:
    """The least of all. Under a limit that only cuts the range short, the status still says what the range rests on."""
    limit = least(sudden) if sudden else gradual
    if gradual.distance < limit.distance:
        return gradual
    return limit._replace(status=gradual.status) if limit.status == Status.OK else limit
