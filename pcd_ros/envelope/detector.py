"""One detector under test: each class's estimates, as the least of the limits that its source and its evidence set."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pcd_ros.causes import Cause, Explanation
from pcd_ros.envelope.bearings import ALL_AROUND, covers, width
from pcd_ros.envelope.braking import STANDING, Braking
from pcd_ros.envelope.chores import Chores
from pcd_ros.envelope.evidence.knowledge import Knowledge
from pcd_ros.envelope.evidence.model import ClassModel, Support
from pcd_ros.envelope.limits.limit import Limit, least
from pcd_ros.envelope.limits.proof import Proof
from pcd_ros.envelope.limits.sudden import Present, outage, sudden_limits
from pcd_ros.envelope.profile.stored import Profile
from pcd_ros.envelope.sources import Source
from pcd_ros.envelope.types import Estimate, Status
from pcd_ros.envelope.watchdog import Health
from pcd_ros.metric.assessment import ordered
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.types import ImageHealth
from pcd_ros.settings import Settings

CHANGED_FOR = 10.0  # s after a change is detected
PATH = math.radians(10)  # to either side of the direction of travel: a lane at 10 m, or a bend
MET_LATELY = 120.0  # s of driving for which the reach of a class that the user has waived still counts


class ClassRanges(NamedTuple):
    """One class of one detector at one time. All but `estimates` are under the top rule."""

    estimates: Callable[[], list[Estimate]]  # only those of one detector are published
    binding: Limit
    claimed: float  # m; the range but for an obstacle, before which it always ends
    limits: list[Limit]  # with their bearings
    failure: Limit | None  # how far the detector was seen to fail, which counts even if the class is not required


class DetectorModel:
    """Deterministic: `now` is steady time of receipt, and no clock is read."""

    def __init__(self, name: str, settings: Settings, source: Source, now: float) -> None:
        self.name, self.source = name, source
        self.report = QualityReport(0.0, camera=name)
        self.health = Health()
        self.outage: Limit | None = None
        self.knowledge = Knowledge(settings, source.identity, source.stored, source.has_images)
        self.classes: dict[str, ClassRanges] = {}
        self.braking = Braking.of(settings, self.report)
        self._settings, self._proof = settings, Proof()
        self._has_reported = self._awaits_clock = False
        self._now = now
        self._clock = 0.0  # ages the evidence; it stands while the vehicle does

    @property
    def speed(self) -> float | None:
        """The vehicle's, in m/s, where known."""
        speed = self.report.speed
        return abs(speed) if speed is not None and math.isfinite(speed) else None

    @property
    def has_view(self) -> bool:
        """Whether it is known where the detector looks."""
        return width(self.report.field_of_view) > 0

    def add_report(self, report: QualityReport, now: float) -> None:
        """Take what the quality stage has scored, and what it says of its inputs."""
        self._advance(now)
        if self._has_reported and report.epoch != self.report.epoch:
            # The quality stage has forgotten a calibration fault, but the sensor is still askew.
            self.knowledge.restart(distrust=bool(self.report.calibration_fault))
            self._awaits_clock = True
        if self._awaits_clock and report.stamp:  # a respawned stage has no time to tell until its first frame
            self.knowledge.restart_clock(report.samples.time.min(initial=report.stamp))
            self._awaits_clock = False
        self.report, self._has_reported = report, True
        self.source.add_report(report, now)
        self._identify()
        self.knowledge.trail.add(report)
        self._proof.add_report(report, {name: each.claimed for name, each in self.classes.items()})
        samples, provisional = self.source.usable(report.samples), self.source.usable(report.provisional)
        self.knowledge.add(samples, provisional, report.stamp, self._clock, now)

    def add_image_health(self, health: ImageHealth, now: float) -> None:
        """Take the statistics of one frame."""
        self._advance(now)
        conditions = self.source.add_image_health(health, now)
        self._identify()
        if conditions is not None:
            self.knowledge.follow(conditions, health.stamp, now)

    def refresh(self, chores: Chores, required: Sequence[str], now: float) -> None:
        """Have the statistics brought up to date."""
        self._advance(now)
        self.knowledge.refresh(chores, required, self._clock, now)

    def update(self, now: float, course: float, required: Sequence[str], others_waived: bool) -> None:
        """Work out `classes` at `now`."""
        self.health = self.source.check(now)
        self.outage = outage(self.health)
        classes = list(zip(self.knowledge.models, self.knowledge.supports(self._clock), strict=True))
        lapses = [
            max(model.recent.lapse, ours[model.top].basis.lapses[model.top])
            for model, ours in classes
            if model.name in required
        ]
        self.braking = Braking.of(self._settings, self.report, max(lapses))
        blind = [_blind_sectors(under_rule) for under_rule in zip(*(ours for _, ours in classes), strict=True)]
        for model, ours in classes:
            from_evidence = [[*each.failures, *sectors, each.bound] for each, sectors in zip(ours, blind, strict=True)]
            measured = self._least_by_rule(model, from_evidence)
            sudden = self._sudden(model.name)
            ahead = self._in_the_path(sudden, course)
            binding = self._with_context(_binding(ahead, measured[model.top]), ours[model.top], model.name)
            estimates = partial(self._estimates, model, ours, ahead, measured)
            limits, lifted_to = from_evidence[model.top], measured[model.top].distance
            around = sudden + [each._replace(distance=max(each.distance, lifted_to)) for each in limits]
            is_waived = others_waived and self._clock - model.sampled_at > MET_LATELY
            failures = [each for each in limits if each.failed and not (is_waived and each.distance)]
            failure = least(failures) if failures else None
            others = [each.distance for each in ahead if each.explanation.cause is not Cause.MISSED_OBSTACLE]
            self.classes[model.name] = ClassRanges(estimates, binding, min([*others, lifted_to]), around, failure)

    def measured(self, since: float) -> Profile:
        """What this drive alone has measured of the objects that have had a sample at this steady time or later."""
        return self.source.profile_of(self.knowledge.measured(since))

    def _advance(self, now: float) -> None:
        if self.speed is None or self.speed >= STANDING or self.health.faults:
            self._clock += max(now - self._now, 0)
        self._now = now

    def _identify(self) -> None:
        if self.knowledge.identify(self.source.identity, self.source.stored, self.source.has_images):
            self._proof = Proof()

    def _sudden(self, class_name: str) -> list[Limit]:
        if self.outage:
            return [self.outage]
        return self.source.limits() + sudden_limits(Present(class_name, self.report, self._proof.is_unproven))

    def _in_the_path(self, limits: list[Limit], course: float) -> list[Limit]:
        """All of them, for a detector that looks elsewhere."""
        if not covers(self.report.field_of_view, course):
            return limits
        return [each for each in limits if covers(each.bearings, course, PATH)]

    def _least_by_rule(self, model: ClassModel, limits: list[list[Limit]]) -> list[Limit]:
        """Under each rule, the least of the limits that the evidence sets."""
        found = [least(each) for each in limits]
        ranges = ordered(model.rules, [each.distance for each in found])
        if not self.outage:
            self.knowledge.last[model.name] = [0.0] * len(ranges) if self._proof.is_unproven else ranges
        return [each._replace(distance=distance) for each, distance in zip(found, ranges, strict=True)]

    def _with_context(self, limit: Limit, support: Support, class_name: str) -> Limit:
        """Saying why the profile does not help, and whether there has just been a change."""
        status, explanation, change = limit.status, limit.explanation, self.knowledge.change
        lacks_evidence = status == Status.NO_EVIDENCE and explanation is support.bound.explanation
        if lacks_evidence and (absence := self._absence(class_name)):
            explanation = replace(explanation, also=(absence,))
        if self._now - self.knowledge.changed_at < CHANGED_FOR and not self.outage and status != Status.FAULT:
            explanation = replace(explanation, change=change)
            # A range that the profile has for the new conditions is the profile's, like any other.
            status = status if status == Status.PRIOR and change else Status.CHANGED
        return Limit(limit.distance, explanation, status)

    def _absence(self, class_name: str) -> Explanation | None:
        if self.source.refusal:
            return Cause.PROFILE_REFUSED.given(detail=self.source.refusal)
        return self.knowledge.absence(class_name)

    def _estimates(
        self, model: ClassModel, supports: list[Support], sudden: list[Limit], measured: list[Limit]
    ) -> list[Estimate]:
        return [
            self._estimate(model, rule, support, self._with_context(_binding(sudden, limit), support, model.name))
            for rule, (support, limit) in enumerate(zip(supports, measured, strict=True))
        ]

    def _estimate(self, model: ClassModel, rule: int, support: Support, limit: Limit) -> Estimate:
        return Estimate(
            class_name=model.name,
            rule=model.titles[rule],
            quality=model.rules[rule].quality,
            probability=model.rules[rule].probability,
            status=limit.status,
            pcd=0.0 if self.outage else max(support.pcd, limit.distance),
            assured_range=limit.distance,
            max_speed=self.braking.max_speed(limit.distance),
            objects=support.basis.objects,
            samples=support.basis.samples,
            evidence_near=support.basis.near,
            evidence_far=support.basis.far,
            evidence_age=support.age,
            limited_by=limit.explanation.sentence,
        )


def _blind_sectors(classes: Sequence[Support]) -> list[Limit]:
    """What blinds one class at some bearings only is in the sensor or the detector, and blinds the others too."""
    blind = [[limit for limit in each.failures if not limit.distance] for each in classes]
    return [limit for limits in blind if all(each.bearings != ALL_AROUND for each in limits) for limit in limits]


def _binding(sudden: list[Limit], measured: Limit) -> Limit:
    """The least of all. Under a limit that only cuts the range short, the status still says what the range rests on."""
    limit = least(sudden) if sudden else measured
    if measured.distance < limit.distance:
        return measured
    return limit._replace(status=measured.status) if limit.status == Status.OK else limit
