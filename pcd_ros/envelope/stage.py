"""The envelope stage: samples and health in, the range that a planner may rely on out."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pcd_ros.envelope.braking import STANDING, Braking
from pcd_ros.envelope.conditions import SETTLING, ConditionWatch
from pcd_ros.envelope.logbook import Logbook, merged
from pcd_ros.envelope.model import ClassModel
from pcd_ros.envelope.prior import Prior
from pcd_ros.envelope.profile import Profile, camera_of
from pcd_ros.envelope.ranges import ClassRanges, Range
from pcd_ros.envelope.types import Envelope, Estimate, QualityCurve, Sector, Status
from pcd_ros.envelope.watchdog import Health, Spoils, Watchdog
from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.types import ImageHealth
from pcd_ros.settings import Settings
from pcd_ros.settings.file import validated

CHANGED_FOR = 10.0  # s after a drop is detected
GATHERING_FOR = 1.0  # s after a sample in which evidence counts as coming in
TOP_RULE = "braking"
# Among equal ranges the top level takes the status that says most about what is wrong.
URGENCY = (Status.FAULT, Status.CHANGED, Status.NO_EVIDENCE, Status.PRIOR, Status.OK)


class EnvelopeStage:
    """Deterministic: `now` is steady time of receipt, and no clock is read."""

    def __init__(self, settings: Settings, now: float, watch_inputs: bool = True) -> None:
        """Without `watch_inputs`, for sample tables, nothing is a fault and the reference has no reach."""
        self._settings = settings
        self._watchdog = Watchdog(now) if watch_inputs else None
        self._prior = Prior(settings)
        self._logbook = Logbook(settings)
        self._conditions = ConditionWatch()
        self._ranges = {name: ClassRanges(settings) for name in settings.classes}
        self._report: QualityReport | None = None
        self._running = Profile()  # the detector and the camera, with nothing measured
        self._now = now
        self._clock = 0.0  # ages the evidence; it stands while the vehicle does
        self._ageing = True
        self._regime = 0
        self._latest: list[Estimate] = []
        self._change = ""
        self._changed_at = self._sampled_at = -math.inf
        self._rematched = False
        self._start_afresh()

    @property
    def profile_refusal(self) -> str:
        """Why the profile is not for the running detector or camera; empty if it is, or until the first image."""
        return self._prior.refusal

    def add_report(self, report: QualityReport, now: float) -> None:
        """Take what the quality stage has scored, and what it says of its inputs."""
        self._advance(now)
        if self._report and report.epoch != self._report.epoch:
            if self._report.calibration_fault:  # the quality stage has forgotten it, but the camera is still askew
                self._prior.contradict(self._models[0].name)
            self._reset()
        self._report = report
        view = round(math.degrees(abs(report.field_of_view[1] - report.field_of_view[0])), 1)
        if view and view != self._running.field_of_view and self._running.camera:
            self._identify(field_of_view=view)
        if self._watchdog:
            self._watchdog.add_report(report, now)
            self._miscalibrated.mark(report.stamp, bool(report.calibration_fault))
        scored, provisional = self._usable(report.samples), self._usable(report.provisional)
        for model in self._models:
            model.add(_of(model.name, *scored), _of(model.name, *provisional), report.stamp, self._clock)
        if not len(report.samples):
            return
        self._sampled_at = now
        if self._conditions.present is not None and self._logbook.note(self._conditions.present):
            self._logbook.close(self._models, report.stamp)
        for model in self._models:
            if (onset := model.test.drop()) is not None:
                self._prior.contradict(model.name)
                self._begin_regime(onset, f"the quality of {model.name} dropped")

    def add_image_health(self, health: ImageHealth, now: float) -> None:
        """Take the statistics of one camera frame."""
        self._advance(now)
        if self._watchdog:
            self._watchdog.add_image_health(health, now)
        if (health.detector, camera_of(health)) != (self._running.detector, self._running.camera):
            if self._running.camera:  # what was measured holds for another detector or camera
                self._reset()
                self._logbook, self._conditions = Logbook(self._settings), ConditionWatch()
            self._identify(detector=health.detector, camera=camera_of(health))
        self._blind.mark(health.stamp, health.blank or health.repeated)
        if health.blank or health.repeated:
            return
        gathering = self._ageing and now - self._sampled_at < GATHERING_FOR
        if fallen := self._conditions.add(health, now, gathering):
            self._begin_regime(health.stamp + SETTLING, f"the image's {fallen} dropped")

    def update(self, now: float) -> Envelope:
        """The envelope at `now`."""
        self._advance(now)
        health = self._watchdog.check(now) if self._watchdog else Health()
        report = self._report or QualityReport(0.0)
        speed = abs(report.speed) if report.speed is not None and math.isfinite(report.speed) else None
        self._ageing = speed is None or speed >= STANDING or bool(health.faults)
        self._refresh()
        braking = Braking.of(self._settings, report)
        reach = max(0.0, report.reach) if self._watchdog else math.inf
        estimates = [each for model in self._models for each in self._estimates(model, health, reach, braking)]
        self._latest = [each for each in estimates if each.rule == TOP_RULE]
        self._rematched &= bool(health.faults or health.awaited)
        required = self._settings.required()
        top = min(
            (each for each in estimates if each.rule == TOP_RULE and each.class_name in required),
            key=lambda each: (each.assured_range, URGENCY.index(each.status)),
        )
        margin = 0.0 if speed is None else braking.time_margin(top.assured_range, speed)
        return Envelope(
            status=top.status,
            reason=top.limited_by if health.faults or health.awaited else f"{top.class_name}: {top.limited_by}",
            assured_range=top.assured_range,
            max_speed=top.max_speed,
            regime=self._regime,
            estimates=tuple(estimates),
            required_classes=required,
            detector=self._running.detector,
            field_of_view=report.field_of_view,
            speed_known=speed is not None,
            speed=speed or 0.0,
            time_margin=margin,
            outrunning=margin < 0,
            warnings=tuple(filter(None, [*health.warnings, self._prior.refusal])),
        )

    def require(self, classes: Sequence[str]) -> None:
        """Change `required_classes`; empty means the default. An unknown class is an InputError and changes nothing."""
        self._settings = validated(Settings, self._settings.model_dump() | {"required_classes": tuple(classes)})

    def coverage(self) -> tuple[Sector, ...]:
        """The range all around as of the last `update`: for each class, from -pi to pi without a gap."""
        report = self._report or QualityReport(0.0)
        right, left = report.field_of_view
        unseen = "", Status.NO_EVIDENCE, 0.0, "no camera looks this way"
        return tuple(
            sector
            for each in self._latest
            for sector in (
                Sector(-math.pi, right, each.class_name, *unseen),
                Sector(right, left, each.class_name, report.camera, each.status, each.assured_range, each.limited_by),
                Sector(left, math.pi, each.class_name, *unseen),
            )
            if sector.right < sector.left
        )

    def curves(self) -> tuple[QualityCurve, ...]:
        """The spline and the variance change points of each class that has evidence."""
        return tuple(curve for model in self._models if (curve := model.curve(self._clock)))

    def profile(self) -> Profile:
        """What this drive has measured, with the conditions of the starting profile that still stand."""
        # A table has no camera, so a camera's conditions cannot go into its profile.
        stored = self._prior.trusted() if self._watchdog or not self._prior.profile.camera else []
        conditions = merged([*stored, *self._logbook.conditions(self._models)])
        return self._running.model_copy(update={"conditions": tuple(conditions)})

    def memory(self) -> dict[str, Any]:
        """What a respawned stage must be told, as JSON data, for its range not to rise."""
        last = {name: ranges.last for name, ranges in self._ranges.items() if math.isfinite(ranges.last[0])}
        return {"regime": self._regime, "ranges": last, "contradicted": list(self._prior.contradicted.items())}

    def recall(self, memory: dict[str, Any]) -> None:
        """Carry on from the `memory` of a stage with the same settings."""
        self._regime = memory["regime"]
        self._prior.contradicted = dict(memory["contradicted"])
        self._prior.doubted = set(self._prior.contradicted.values())
        for name, last in memory["ranges"].items():
            self._ranges[name].hold(last)

    def _advance(self, now: float) -> None:
        if self._ageing:
            self._clock += max(now - self._now, 0)
        self._now = now

    def _identify(self, **known: str | float) -> None:
        self._running = self._running.model_copy(update=known)
        self._prior.identify(self._running)

    def _start_afresh(self) -> None:
        self._models = [ClassModel(name, self._settings) for name in self._settings.classes]
        self._blind, self._miscalibrated = Spoils(), Spoils()
        self._onset = -math.inf

    def _reset(self) -> None:
        """Stamps and track ids mean something else from here on, and a looping bag would be counted twice."""
        self._logbook.close(self._models, math.inf)
        self._start_afresh()
        for model in self._models:
            self._ranges[model.name].hold(self._ranges[model.name].last)
            stored = self._prior.stored(model.name)
            model.expect(stored.counts() if stored else None)

    def _begin_regime(self, onset: float, change: str) -> None:
        """For every class: what has hidden the vehicles has hidden the pedestrians, of whom there may be none."""
        self._onset = max(self._onset, onset)
        self._logbook.close(self._models, self._onset)
        for model in self._models:
            model.begin_regime(self._onset, self._clock)
        self._regime += 1
        self._change, self._changed_at = change, self._now

    def _usable(self, samples: Samples) -> tuple[Samples, np.ndarray]:
        """Samples, and which of them are numbers from a sound frame of this regime."""
        if not len(samples):
            return samples, np.zeros(0, bool)
        usable = np.isfinite(samples.time + samples.distance + samples.quality) & (samples.distance >= 0)
        spoilt = self._blind.cover(samples.time) | self._miscalibrated.cover(samples.time)
        return samples, usable & (samples.time >= self._onset) & np.logical_not(spoilt)

    def _refresh(self) -> None:
        self._rematched |= self._prior.match(self._conditions.present, has_camera=self._watchdog is not None)
        busy = False
        for model in self._models:
            busy = model.refresh(self._clock, self._now, busy)
            if model.overtaken is not None:
                self._logbook.close(self._models, model.overtaken)
                model.log.discard_before(model.overtaken)
                model.overtaken = None
        self._prior.review(self._models)

    def _estimates(self, model: ClassModel, health: Health, reach: float, braking: Braking) -> list[Estimate]:
        rules = self._settings.rules_of(model.name)
        if health.faults:
            ranges = [Range(Status.FAULT, 0.0, 0.0, "; ".join(health.faults))] * len(rules)
        elif health.awaited:
            ranges = [Range(Status.NO_EVIDENCE, 0.0, 0.0, f"waiting for {health.awaited}")] * len(rules)
        else:
            ranges = self._ranges[model.name].update(model, self._prior, self._clock, model.fresh or self._rematched)
        model.fresh = False
        estimates = []
        for (title, rule), found in zip(rules.items(), ranges, strict=True):
            status, limit = found.status, found.limited_by
            if found.assured > reach:
                limit = "the reach of the reference"
            if status in (Status.OK, Status.NO_EVIDENCE) and self._now - self._changed_at < CHANGED_FOR:
                status, limit = Status.CHANGED, f"{self._change}; {limit}"
            stored = self._prior.stored(model.name) if status == Status.PRIOR else None
            basis = stored or model.fit
            estimates.append(
                Estimate(
                    class_name=model.name,
                    rule=title,
                    quality=rule.quality,
                    probability=rule.probability,
                    status=status,
                    pcd=found.pcd,
                    assured_range=min(found.assured, reach),
                    max_speed=braking.max_speed(min(found.assured, reach)),
                    objects=basis.objects,
                    samples=basis.samples,
                    evidence_near=basis.near,
                    evidence_far=basis.far,
                    evidence_age=self._clock - model.fit.oldest if model.fit.samples and not stored else 0.0,
                    limited_by=limit,
                )
            )
        return estimates


def _of(name: str, samples: Samples, usable: np.ndarray) -> Samples:
    """The usable samples of one class."""
    if not len(samples):
        return samples
    rows = usable & (samples.class_name == name)
    return samples if rows.all() else samples[rows] if rows.any() else NO_SAMPLES
