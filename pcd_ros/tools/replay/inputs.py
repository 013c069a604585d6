"""How the inputs of a replay fared: what was used, what was skipped, and what is amiss."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any, NamedTuple

from pcd_ros.errors import InputError
from pcd_ros.pipeline import ENVELOPE_TOPIC, Event, Scoring
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.monitor import InputHealth
from pcd_ros.sensors.topics import Selection
from pcd_ros.sensors.types import CameraTopics, Role
from pcd_ros.tools.replay.job import Job

if TYPE_CHECKING:
    from pcd_ros.tools.replay.detectors import Detectors


class InputsRead(NamedTuple):
    """The fields of an `Outcome` that tell of the inputs, and the detectors that are assured no range."""

    skipped: dict[str, int]
    warnings: list[str]
    inputs: dict[str, str]
    detector: dict[str, Any]
    frames: dict[str, int]
    cameras: tuple[CameraTopics, ...]
    detectors_3d: tuple[str, ...]
    unassured: list[str]


class InputLog:
    """Takes each event at its time."""

    def __init__(self, job: Job, scoring: Scoring) -> None:
        self._job, self._scoring = job, scoring
        self._warnings: dict[tuple[str, str], str] = {}  # the last words of each that stood, by topic and subject
        self._decoded: Counter[str] = Counter()  # messages by topic
        self._latest: dict[str, QualityReport] = {}  # by camera
        self._judged = 0

    def add(self, event: Event) -> None:
        self._decoded[event.topic] += event.data is not None
        if event.topic == ENVELOPE_TOPIC:
            self._warnings |= self._scoring.warnings
        elif isinstance(report := event.data, QualityReport):
            self._judged += report.is_frame
            self._latest[report.camera] = report

    def require_usable(self, selection: Selection) -> None:
        """A bag is bad input if no frame could be used, or no message of a topic that the settings name."""
        job, scoring = self._job, self._scoring
        frames = selection.detectors_3d or [camera.image or camera.detections for camera in selection.cameras]
        if not any(self._decoded[topic] for topic in frames):
            kind = "image" if selection.topics(Role.IMAGE) and not selection.detectors_3d else "detections"
            raise InputError(f"{job.path}: no {kind} can be used: {'; '.join(scoring.skipped) or 'there is none'}")
        # The quality stage knows an input's period once it has used two of its messages.
        refused = {each.topic: each.problem for each in self._health() if not each.period}
        for topic, role in selection.roles.items():
            problem = refused.get(topic) if self._decoded[topic] else scoring.intake.problems.get(topic)
            if problem and getattr(job.settings.inputs, role.value, None):
                raise InputError(f"{job.path}: no message of {topic} (inputs.{role.value}) can be used: {problem}")

    def read(self, selection: Selection, detectors: Detectors | None, warnings: list[str]) -> InputsRead:
        """All so far, after the recording's own `warnings`."""
        scoring = self._scoring
        remarks = [(each.topic or each.role, each.problem) for each in self._health() if each.problem]
        remarks += scoring.intake.faults.items()
        remarks += [(topic, text) for (topic, _), text in self._warnings.items()]
        remarks += [(f"{topic} is left out", why) for topic, why in selection.left_out.items()]
        unassured = {name: report.unassured for name, report in self._latest.items() if report.unassured}
        remarks += [(f"{name} is assured no range", why) for name, why in unassured.items()]
        used = [camera.detections or (detectors and detectors.identity) or "" for camera in selection.cameras]
        detector: dict[str, Any] = {"detector": ", ".join(dict.fromkeys(selection.detectors_3d or used))}
        frames = {"images": sum(self._decoded[topic] for topic in selection.topics(Role.IMAGE)), "judged": self._judged}
        if detectors:
            detector |= {"model_sha256": detectors.stage.model_hash, "provider": detectors.stage.provider}
            frames |= {"inferred": detectors.inferred, "from_cache": detectors.reused}
        return InputsRead(
            skipped=dict(scoring.skipped),
            warnings=[*warnings, *(f"{subject}: {remark}" for subject, remark in dict.fromkeys(remarks))],
            inputs={topic: role.value for topic, role in selection.roles.items()},
            detector=detector,
            frames=frames,
            cameras=tuple(scoring.cameras.values()),
            detectors_3d=selection.detectors_3d,
            unassured=list(unassured),
        )

    def _health(self) -> list[InputHealth]:
        return [each for report in self._latest.values() for each in report.inputs]
