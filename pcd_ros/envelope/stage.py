"""The envelope stage: samples and health in, the range that a planner may rely on out."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pcd_ros.causes import Cause
from pcd_ros.envelope.bearings import covers
from pcd_ros.envelope.braking import Braking
from pcd_ros.envelope.detector import DetectorModel
from pcd_ros.envelope.limits.coverage import Covering, sectors
from pcd_ros.envelope.limits.easing import eased
from pcd_ros.envelope.limits.limit import Limit, least
from pcd_ros.envelope.profile import load_profile
from pcd_ros.envelope.profile.stored import Profile, pool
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

    def __init__(self, settings: Settings, now: float, source: SourceKind = LiveSource) -> None:
        self._settings, self._source, self._started = settings, source, now
        self._profile = load_profile(settings.envelope.profile, settings) if settings.envelope.profile else Profile()
        self._required = settings.required()
        self._recalled: dict[str, Any] = {"regime": 0, "cameras": {}}
        self._course = 0.0
        self._detectors: dict[str, DetectorModel] = {}
        self._ahead = self._detector("")  # stands in until one is named
        self._lowered, self._updated_at = math.inf, now

    @property
    def profile_refusal(self) -> str:
        """Why the profile is for none of the detectors; empty if it is for one, or until each has been heard."""
        refusals = [detector.source.refusal for detector in self._detectors.values()]
        return refusals[0] if all(refusals) else ""

    def add_report(self, report: QualityReport, now: float) -> None:
        """Take what the quality stage has scored for one detector."""
        self._course = report.course
        for name in report.cameras:
            self._detector(name)
        self._detector(report.camera).add_report(report, now)

    def add_image_health(self, health: ImageHealth, now: float) -> None:
        """Take the statistics of one camera frame."""
        self._detector(health.camera).add_image_health(health, now)

    def require(self, classes: Sequence[str]) -> None:
        """Change `required_classes`; empty means the default. An unknown class is an InputError and changes nothing."""
        changed = self._settings.model_dump() | {"required_classes": tuple(classes)}
        self._required, self._lowered = validated(Settings, changed).required(), math.inf

    def update(self, now: float) -> Envelope:
        """The envelope at `now`: that of the best detector which looks in the direction of travel."""
        detectors = list(self._detectors.values())
        for detector in detectors:
            detector.update(now, self._course)
        facing = [each for each in detectors if each.has_view and covers(each.report.field_of_view, self._course)]
        facing = facing or [each for each in detectors if not each.has_view]
        best = max(facing or detectors[:1], key=lambda each: self._top(each).distance)
        braking = Braking.of(self._settings, best.report)
        last = self._lowered if best is self._ahead else math.inf
        top = self._with_failures(best, last, now - self._updated_at, braking)
        self._ahead, self._lowered, self._updated_at = best, top.distance, now
        estimates = tuple(estimate for each in best.classes.values() for estimate in each.estimates)
        if not facing:
            top = COURSE_UNSEEN
            if len(detectors) > 1 or self._course:  # a side camera that runs alone still reports on its own view
                estimates = tuple(_unseen(each) for each in estimates)
        margin = 0.0 if best.speed is None else braking.time_margin(top.distance, best.speed)
        return Envelope(
            status=top.status,
            reason=top.explanation.sentence,
            assured_range=top.distance,
            max_speed=braking.max_speed(top.distance),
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
        looking = [each for each in self._detectors.values() if each.has_view and each.classes]
        around = []
        for name in self._settings.classes:
            coverings = [
                Covering(each.name, each.report.field_of_view, each.classes[name].limits, each.classes[name].binding)
                for each in looking
            ]
            around += sectors(coverings, name)
        return tuple(around)

    def curves(self) -> tuple[QualityCurve, ...]:
        """The spline and the variance change points of each class that has evidence in the direction of travel."""
        return tuple(curve for model in self._ahead.knowledge.models if (curve := model.recent.curve(model.name)))

    def profile(self, alone: bool = False) -> Profile:
        """What this drive has measured, added to the starting profile unless it is wanted `alone`."""
        measured = pool(detector.measured() for detector in self._detectors.values())
        if alone:
            return measured
        # What another detector did in one of our cameras no longer holds.
        kept = {
            known: conditions
            for known, conditions in self._profile.cameras.items()
            if not any(known.same_camera(ours) and known.detector != ours.detector for ours in measured.cameras)
        }
        return pool([Profile(kept), measured])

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
        """The most limiting required class. An outage is that of all classes, so it names none."""
        limits = {name: detector.classes[name].binding for name in self._required}
        return least(limits.values()) if detector.outage else _least_by_class(limits)

    def _with_failures(self, detector: DetectorModel, last: float, elapsed: float, braking: Braking) -> Limit:
        """The top level. A class that is not required lowers it where its evidence fails, but not for lack of any."""
        top = self._top(detector)
        failures = {
            name: each.failure
            for name, each in detector.classes.items()
            if each.failure and name not in self._required and each.failure.distance < top.distance
        }
        if not failures:
            return top
        failure = _least_by_class(failures)
        return failure._replace(distance=eased(min(last, top.distance), failure.distance, elapsed, braking))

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
