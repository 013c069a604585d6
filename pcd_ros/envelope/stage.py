"""The envelope stage: samples and health in, the range that a planner may rely on out."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pcd_ros.envelope.bearings import covers
from pcd_ros.envelope.braking import Braking
from pcd_ros.envelope.detector import DetectorModel
from pcd_ros.envelope.limits.coverage import UNCOVERED, sectors
from pcd_ros.envelope.limits.limit import Limit, eased, least
from pcd_ros.envelope.profile import load_profile
from pcd_ros.envelope.profile.stored import Profile, pool
from pcd_ros.envelope.types import Envelope, QualityCurve, Sector
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.types import ImageHealth
from pcd_ros.settings import Settings
from pcd_ros.settings.file import validated

NOT_COVERED = UNCOVERED._replace(words="no camera looks in the direction of travel")


class EnvelopeStage:
    """For any number of cameras. Deterministic: `now` is steady time of receipt, and no clock is read."""

    def __init__(self, settings: Settings, now: float, watch_inputs: bool = True) -> None:
        """Without `watch_inputs`, for sample tables, nothing is a fault and the reference has no reach."""
        self._settings, self._watch_inputs, self._started = settings, watch_inputs, now
        self._profile = load_profile(settings.envelope.profile) if settings.envelope.profile else Profile()
        self._required = settings.required()
        self._recalled: dict[str, Any] = {"regime": 0, "cameras": {}}
        self._course = 0.0
        self._cameras: dict[str, DetectorModel] = {}
        self._ahead = self._camera("")  # stands in until a camera is named
        self._lowered, self._updated_at = math.inf, now

    @property
    def profile_refusal(self) -> str:
        """Why the profile is for none of the running cameras; empty if it is for one, or until each has been heard."""
        refusals = [camera.knowledge.refusal for camera in self._cameras.values()]
        return refusals[0] if all(refusals) else ""

    def add_report(self, report: QualityReport, now: float) -> None:
        """Take what the quality stage has scored for one camera, or rows of a table from any."""
        self._course = report.course
        for name in report.cameras:
            self._camera(name)
        for part in [report] if self._watch_inputs else self._by_camera(report):
            self._camera(part.camera).add_report(part, now)

    def add_image_health(self, health: ImageHealth, now: float) -> None:
        """Take the statistics of one camera frame."""
        self._camera(health.camera).add_image_health(health, now)

    def require(self, classes: Sequence[str]) -> None:
        """Change `required_classes`; empty means the default. An unknown class is an InputError and changes nothing."""
        changed = self._settings.model_dump() | {"required_classes": tuple(classes)}
        self._required, self._lowered = validated(Settings, changed).required(), math.inf

    def update(self, now: float) -> Envelope:
        """The envelope at `now`: that of the best camera which looks in the direction of travel."""
        cameras = list(self._cameras.values())
        for camera in cameras:
            camera.update(now, self._course)
        facing = [each for each in cameras if each.has_view and covers(each.report.field_of_view, self._course)]
        is_lone_table = len(cameras) == 1 and not self._watch_inputs  # its view is only where it had objects
        facing = facing or [each for each in cameras if is_lone_table or not each.has_view]
        before, self._ahead = self._ahead, max(facing or cameras[:1], key=lambda each: self._top(each).distance)
        camera, braking = self._ahead, Braking.of(self._settings, self._ahead.report)
        last = self._lowered if camera is before else math.inf
        top = self._with_failures(camera, last, now - self._updated_at, braking)
        estimates = tuple(each for view in camera.views.values() for each in view.estimates)
        if not facing:
            top = NOT_COVERED
            if len(cameras) > 1 or self._course:  # a side camera that runs alone still reports on its own view
                nothing: dict[str, Any] = {"pcd": 0.0, "assured_range": 0.0, "max_speed": 0.0}
                estimates = tuple(
                    replace(each, status=top.status, limited_by=top.words, **nothing) for each in estimates
                )
        margin = 0.0 if camera.speed is None else braking.time_margin(top.distance, camera.speed)
        self._updated_at = now
        return Envelope(
            status=top.status,
            reason=top.words,
            assured_range=top.distance,
            max_speed=braking.max_speed(top.distance),
            regime=self._regime(),
            estimates=estimates,
            required_classes=self._required,
            detector=camera.knowledge.identity.detector,
            field_of_view=camera.report.field_of_view,
            speed_known=camera.speed is not None,
            speed=camera.speed or 0.0,
            time_margin=margin,
            outrunning=margin < 0,
            warnings=tuple(dict.fromkeys(filter(None, self._warnings()))),
        )

    def coverage(self) -> tuple[Sector, ...]:
        """The range all around as of the last `update`: for each class, from -pi to pi without a gap."""
        return tuple(each for name in self._settings.classes for each in sectors(list(self._cameras.values()), name))

    def curves(self) -> tuple[QualityCurve, ...]:
        """The spline and the variance change points of each class that has evidence in the direction of travel."""
        return tuple(curve for model in self._ahead.knowledge.models if (curve := model.recent.curve(model.name)))

    def profile(self, alone: bool = False) -> Profile:
        """What this drive has measured, added to the starting profile unless it is wanted `alone`."""
        measured = pool(camera.measured() for camera in self._cameras.values())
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
        for name, camera in self._cameras.items():
            for class_name, last in camera.knowledge.last.items():
                if math.isfinite(last[0]):
                    cameras.setdefault(name, {})[class_name] = list(last)
        return {"regime": self._regime(), "cameras": cameras}

    def recall(self, memory: dict[str, Any]) -> None:
        """Carry on from the `memory` of a stage with the same settings."""
        self._recalled = {"cameras": {}} | memory
        for name, camera in self._cameras.items():
            camera.knowledge.hold(self._recalled["cameras"].get(name, {}))

    def _camera(self, name: str) -> DetectorModel:
        """A message that names no camera is the first one's."""
        if self._cameras and not name:
            return next(iter(self._cameras.values()))
        if name not in self._cameras:
            self._cameras.pop("", None)
            self._cameras[name] = DetectorModel(name, self._settings, self._profile, self._started, self._watch_inputs)
            self._cameras[name].knowledge.hold(self._recalled["cameras"].get(name, {}))
        return self._cameras[name]

    def _by_camera(self, report: QualityReport) -> Iterator[QualityReport]:
        """A table's rows, camera by camera. Each one's view is the span of its bearings."""
        names = dict.fromkeys(report.samples.camera.tolist())
        if not any(names):
            yield report
            return
        for name in names:
            samples, view = report.samples[report.samples.camera == name], self._camera(name).report.field_of_view
            bearings = np.append(samples.bearing[np.isfinite(samples.bearing)], view if any(view) else ())
            if len(bearings):
                turns = np.unwrap(np.append(bearings[-1], bearings))
                view = float(turns.min()), float(turns.max())
            yield replace(report, samples=samples, camera=name, field_of_view=view)

    def _top(self, camera: DetectorModel) -> Limit:
        """The most limiting required class."""
        whole = camera.health.state.faults or camera.health.state.awaited
        return least(
            Limit(top.assured_range, top.limited_by if whole else f"{name}: {top.limited_by}", top.status)
            for name in self._required
            if (top := camera.views[name].top)
        )

    def _with_failures(self, camera: DetectorModel, last: float, elapsed: float, braking: Braking) -> Limit:
        """The top level. A class that is not required lowers it where its evidence fails, but not for lack of any."""
        top = self._top(camera)
        failures = [
            view.failure._replace(words=f"{name}: {view.failure.words}")
            for name, view in camera.views.items()
            if view.failure and name not in self._required and view.failure.distance < top.distance
        ]
        if failures:
            failure = least(failures)
            top = failure._replace(distance=eased(min(last, top.distance), failure.distance, elapsed, braking))
        self._lowered = top.distance
        return top

    def _regime(self) -> int:
        return int(self._recalled["regime"]) + sum(camera.knowledge.regime for camera in self._cameras.values())

    def _warnings(self) -> Iterator[str]:
        for name, camera in self._cameras.items():
            yield from (*camera.health.state.warnings, camera.knowledge.refusal)
            if camera.health.state.faults and not self._ahead.health.state.faults:
                yield f"{name}: {camera.health.state.faults[0]}"
