"""What a run of the pipeline leaves behind: the bag of outputs, and the outcome."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from pcd_ros.envelope.types import Envelope
from pcd_ros.errors import InputError
from pcd_ros.outputs import pack, topics
from pcd_ros.pipeline import Event, Pipeline
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.monitor import InputHealth
from pcd_ros.sensors.topics import Selection
from pcd_ros.sensors.types import Role
from pcd_ros.steps import Shot
from pcd_ros.tools.replay.detectors import Detectors
from pcd_ros.tools.replay.job import Job
from pcd_ros.tools.replay.outcome import Outcome
from pcd_ros.tools.replay.timeline import Timeline


class Record:
    """Writes what the nodes would have sent, and keeps what the results need."""

    def __init__(self, job: Job, pipeline: Pipeline, timeline: Timeline) -> None:
        self._job, self._pipeline, self._timeline = job, pipeline, timeline
        self._warnings: dict[tuple[str, str], str] = {}  # the last words of each that stood, by topic and subject
        self._samples: list[Samples] = []
        self._decoded: Counter[str] = Counter()  # messages by topic
        self._inputs: dict[str, tuple[InputHealth, ...]] = {}  # by camera, as of its latest report
        self._unassured: dict[str, str] = {}  # likewise
        self._judged = 0

    def add(self, event: Event) -> None:
        now, topic, data, answered = event
        self._decoded[topic] += data is not None
        if isinstance(data, Envelope):
            self._timeline.add(now, data)
            self._warnings |= self._pipeline.warnings
        elif isinstance(data, QualityReport):
            self._timeline.record(topic, now, pack.report_message(data, self._job.settings.base_frame))
            self._judged += data.is_frame
            self._timeline.reports.add(data)
            self._inputs[data.camera] = data.inputs
            self._unassured[data.camera] = data.unassured
            if len(data.samples):
                self._samples.append(data.samples)
        elif isinstance(data, Shot):
            health = replace(data.health, thumbnail_width=0, thumbnail=data.health.thumbnail[:0])  # 700 MB an hour
            self._timeline.record(topics.IMAGE_HEALTH, now, pack.image_health_message(health, data.header))
        elif answered:
            self._timeline.record(topic, now, pack.detections_message(data, answered.header))

    def require_usable_inputs(self, selection: Selection) -> None:
        """A bag is bad input if no frame could be used, or no message of a topic that the settings name."""
        job, pipeline = self._job, self._pipeline
        frames = selection.detectors_3d or [camera.image or camera.detections for camera in selection.cameras]
        if not any(self._decoded[topic] for topic in frames):
            kind = "image" if selection.topics(Role.IMAGE) and not selection.detectors_3d else "detections"
            raise InputError(f"{job.path}: no {kind} can be used: {'; '.join(pipeline.skipped) or 'there is none'}")
        # The quality stage knows an input's period once it has used two of its messages.
        refused = {each.topic: each.problem for each in self._health() if not each.period}
        for topic, role in selection.roles.items():
            problem = refused.get(topic) if self._decoded[topic] else pipeline.intake.problems.get(topic)
            if problem and getattr(job.settings.inputs, role.value, None):
                raise InputError(f"{job.path}: no message of {topic} (inputs.{role.value}) can be used: {problem}")

    def outcome(self, selection: Selection, detectors: Detectors | None, warnings: list[str]) -> Outcome:
        pipeline = self._pipeline
        remarks = [(each.topic or each.role, each.problem) for each in self._health() if each.problem]
        remarks += pipeline.intake.faults.items()
        remarks += [(topic, text) for (topic, _), text in self._warnings.items()]
        remarks += [(f"{topic} is left out", why) for topic, why in selection.left_out.items()]
        unassured = {name: why for name, why in self._unassured.items() if why}
        remarks += [(f"{name} is assured no range", why) for name, why in unassured.items()]
        # Marked in the table itself, so that no later command draws a range from it either.
        samples = Samples.join(self._samples)
        samples = replace(samples, evidence=samples.evidence & ~np.isin(samples.camera, list(unassured)))
        used = [camera.detections or (detectors and detectors.identity) or "" for camera in selection.cameras]
        detector: dict[str, Any] = {"detector": ", ".join(dict.fromkeys(selection.detectors_3d or used))}
        frames = {"images": sum(self._decoded[topic] for topic in selection.topics(Role.IMAGE)), "judged": self._judged}
        if detectors:
            detector |= {"model_sha256": detectors.stage.model_hash, "provider": detectors.stage.provider}
            frames |= {"inferred": detectors.inferred, "from_cache": detectors.reused}
        return Outcome(
            samples=samples,
            timeline=self._timeline,
            skipped=dict(pipeline.skipped),
            warnings=[*warnings, *(f"{subject}: {remark}" for subject, remark in dict.fromkeys(remarks))],
            inputs={topic: role.value for topic, role in selection.roles.items()},
            detector=detector,
            frames=frames,
            cameras=tuple(pipeline.cameras.values()),
            detectors_3d=selection.detectors_3d,
            ghosts=self._timeline.reports.ghosts(),
        )

    def _health(self) -> list[InputHealth]:
        return [each for inputs in self._inputs.values() for each in inputs]
