"""The envelope stage: samples and health in, the range that a planner may rely on out."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pcd_ros.causes import Cause
from pcd_ros.envelope.bearings import covers
from pcd_ros.envelope.chores import Chores
from pcd_ros.envelope.detector import DetectorModel
from pcd_ros.envelope.limits.coverage import Covering, sectors
from pcd_ros.envelope.limits.limit import Limit, least
from pcd_ros.envelope.limits.path import SweptPath, limit_along
from pcd_ros.envelope.limits.sudden import STAND_OFF
from pcd_ros.envelope.profile import load_profile
from pcd_ros.envelope.profile.drives import as_drive, number_of_drive
from pcd_ros.envelope.profile.stored import Profile, grown, pool
from pcd_ros.envelope.sources import SourceKind
from pcd_ros.envelope.sources.live import LiveSource
from pcd_ros.envelope.types import Envelope, Estimate, QualityCurve, Sector, Status
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.types import ImageHealth
from pcd_ros.settings import Settings
from pcd_ros.settings.file import validated

COURSE_UNSEEN = Limit(0.0, Cause.COURSE_UNSEEN.given(), Status.NO_EVIDENCE)


class EnvelopeStage:
    """For any number of detectors. Deterministic: `now` is steady time of receipt, and no clock is read."""

    def __init__(
        self, settings: Settings, now: float, source: SourceKind = LiveSource, earlier: Profile | None = None
    ) -> None:
        """`earlier` is what the vehicle has kept by itself. It counts like the profile, and is never refused."""
        self._settings, self._source, self._started = settings, source, now
        named = load_profile(settings.envelope.profile, settings) if settings.envelope.profile else Profile()
        self._profile = grown(earlier, named) if earlier else named
        for name, stored in self._profile.classes():  # a change of conditions must not wait for it
            stored.fit(list(settings.rules_of(name).values()))
        self.drive_name = ""  # what a profile calls this drive; by default its time
        self._drive: float | None = None
        self._required, self._chores = settings.required(), Chores()
        self._recalled: dict[str, Any] = {"regime": 0, "cameras": {}}
        self._latest = QualityReport(0.0)
        self._detectors: dict[str, DetectorModel] = {}
        self._ahead = self._detector("")  # stands in until one is named

    @property
    def profile_refusal(self) -> str:
        """Why the profile is for none of the detectors; empty if it is for one, or until each has been heard."""
        refusals = [detector.source.refusal for detector in self._detectors.values()]
        return refusals[0] if all(refusals) else ""

    def add_report(self, report: QualityReport, now: float) -> None:
        """Take what the quality stage has scored for one detector."""
        self._latest = report
        if self._drive is None and len(report.samples):
            self._drive = number_of_drive(report.samples, self._profile)
        for name in report.cameras:
            self._detector(name)
        self._detector(report.camera).add_report(report, now)

    def add_image_health(self, health: ImageHealth, now: float) -> None:
        """Take the statistics of one camera frame."""
        self._detector(health.camera).add_image_health(health, now)

    def require(self, classes: Sequence[str]) -> None:
        """Change `required_classes`; empty means the default. An unknown class is an InputError and changes nothing."""
        changed = self._settings.model_dump() | {"required_classes": tuple(classes)}
        self._settings = validated(Settings, changed)
        self._required = self._settings.required()

    def update(self, now: float) -> Envelope:
        """The envelope at `now`: that of the best detector which looks in the direction of travel."""
        detectors, course = list(self._detectors.values()), self._latest.course
        for detector in detectors:
            detector.refresh(self._chores, self._required, now)
        self._chores.work()
        for detector in detectors:
            detector.update(now, course, self._required, others_waived=bool(self._settings.required_classes))
        facing = [each for each in detectors if each.has_view and covers(each.report.field_of_view, course)]
        facing = facing or [each for each in detectors if not each.has_view]
        self._ahead = best = max(facing or detectors[:1], key=lambda each: self._top(each).distance)
        top, braking = self._along_the_path(self._top(best)), best.braking
        estimates = tuple(estimate for each in best.classes.values() for estimate in each.estimates())
        if not facing:
            top = COURSE_UNSEEN
            if len(detectors) > 1 or course:  # a side camera that runs alone still reports on its own view
                estimates = tuple(_unseen(each) for each in estimates)
        margin = 0.0 if best.speed is None else braking.time_margin(top.distance, best.speed)
        return Envelope(
            status=top.status,
            reason=top.explanation.sentence,
            assured_range=top.distance,
            max_speed=max(braking.max_speed(top.distance), self._creeping(top)),
            regime=self._regime(),
            estimates=estimates,
            required_classes=self._required,
            detector=best.source.identity.detector,
            field_of_view=best.report.field_of_view,
            speed_known=best.speed is not None,
            speed=best.speed or 0.0,
            time_margin=margin,
            outrunning=margin < 0,
            warnings=tuple(dict.fromkeys(filter(None, self._warnings()))),
            explanation=top.explanation,
        )

    def coverage(self) -> tuple[Sector, ...]:
        """The range all around as of the last `update`: for each class, from -pi to pi without a gap."""
        return tuple(each for name in self._settings.classes for each in sectors(self._coverings(name), name))

    def curves(self) -> tuple[QualityCurve, ...]:
        """The spline and the variance change points of each class that has evidence in the direction of travel."""
        models = self._ahead.knowledge.models
        return tuple(QualityCurve(model.name, *model.recent.curve) for model in models if model.recent.curve)

    def profile(self, alone: bool = False, since: float = -math.inf) -> Profile:
        """What this drive has measured, added to the starting profile unless it is wanted `alone`.

        With `since`, it has only the objects that have had a sample at that steady time or later.
        """
        measured = pool(detector.measured(since) for detector in self._detectors.values())
        if self._drive is not None:
            measured = as_drive(measured, self._drive, self.drive_name)
        return measured if alone else grown(self._profile, measured)

    def memory(self) -> dict[str, Any]:
        """What a respawned stage must be told, as JSON data, for its range not to rise."""
        cameras = {name: dict(ranges) for name, ranges in self._recalled["cameras"].items()}
        for name, detector in self._detectors.items():
            for class_name, last in detector.knowledge.last.items():
                if math.isfinite(last[0]):
                    cameras.setdefault(name, {})[class_name] = list(last)
        return {"regime": self._regime(), "cameras": cameras}

    def recall(self, memory: dict[str, Any]) -> None:
        """Carry on from the `memory` of a stage with the same settings."""
        self._recalled = {"cameras": {}} | memory
        for name, detector in self._detectors.items():
            detector.knowledge.hold(self._recalled["cameras"].get(name, {}))

    def _detector(self, name: str) -> DetectorModel:
        """A message that names none is the first one's."""
        if self._detectors and not name:
            return next(iter(self._detectors.values()))
        if name not in self._detectors:
            self._detectors.pop("", None)
            source = self._source(name, self._settings, self._profile, self._started)
            self._detectors[name] = DetectorModel(name, self._settings, source, self._started)
            self._detectors[name].knowledge.hold(self._recalled["cameras"].get(name, {}))
        return self._detectors[name]

    def _top(self, detector: DetectorModel) -> Limit:
        """The most limiting class. One that is not required counts where it fails, but not for lack of evidence."""
        limits = {name: detector.classes[name].binding for name in self._required}
        if detector.outage:  # it is that of all classes, so it names none
            return least(limits.values())
        shortest = min(each.distance for each in limits.values())
        for name, each in detector.classes.items():
            if each.failure and name not in self._required and each.failure.distance < shortest:
                limits[name] = each.failure
        return _least_by_class(limits)

    def _coverings(self, class_name: str) -> list[Covering]:
        return [
            Covering(each.name, each.report.field_of_view, ranges.limits, ranges.binding)
            for each in self._detectors.values()
            if each.has_view and (ranges := each.classes.get(class_name))
        ]

    def _along_the_path(self, top: Limit) -> Limit:
        """Cut short where the swept path leaves what the detectors cover."""
        if not (top.distance and self._ahead.has_view and self._ahead.source.knows_its_view):
            return top
        curvature = self._latest.curvature if math.isfinite(self._latest.curvature) else 0.0
        path = SweptPath(
            self._latest.course, curvature, self._settings.reference.path_width, self._ahead.braking.bumper_offset
        )
        limit = limit_along(path, top.distance, {name: self._coverings(name) for name in self._required})
        if limit is None or limit.distance >= top.distance:
            return top
        return limit._replace(status=top.status) if limit.status == Status.OK else limit

    def _creeping(self, top: Limit) -> float:
        """The speed that stops within the free path, which needs no detector."""
        creep_speed, ahead = self._settings.envelope.creep_speed, self._ahead
        if not creep_speed or top.status == Status.FAULT or ahead.outage or not ahead.report.free_path > 0:
            return 0.0
        return min(creep_speed, ahead.braking.max_speed(ahead.report.free_path - STAND_OFF))

    def _regime(self) -> int:
        return int(self._recalled["regime"]) + sum(each.knowledge.regime for each in self._detectors.values())

    def _warnings(self) -> Iterator[str]:
        for name, detector in self._detectors.items():
            yield from (*detector.health.warnings, detector.source.refusal)
            if detector.health.faults and not self._ahead.health.faults:
                yield f"{name}: {detector.health.faults[0].sentence}"


def _least_by_class(limits: Mapping[str, Limit]) -> Limit:
    """The least of them, with its class named."""
    limit = least(limits.values())
    name = next(name for name, each in limits.items() if each is limit)
    return limit._replace(explanation=replace(limit.explanation, class_name=name))


def _unseen(estimate: Estimate) -> Estimate:
    status, sentence = COURSE_UNSEEN.status, COURSE_UNSEEN.explanation.sentence
    return replace(estimate, status=status, limited_by=sentence, pcd=0.0, assured_range=0.0, max_speed=0.0)
