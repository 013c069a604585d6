"""What a run of the pipeline leaves behind: the bag of outputs, and the outcome."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from pcd_ros.envelope.types import Envelope
from pcd_ros.outputs import pack, topics
from pcd_ros.pipeline import Event, Pipeline
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.topics import Selection
from pcd_ros.steps import Shot
from pcd_ros.tools.replay.inputs import InputLog, InputsRead
from pcd_ros.tools.replay.job import Job
from pcd_ros.tools.replay.outcome import Outcome
from pcd_ros.tools.replay.timeline import Timeline

if TYPE_CHECKING:
    from pcd_ros.tools.replay.detectors import Detectors


class OutputLog:
    """Writes what the nodes would have sent, and keeps what the results need."""

    def __init__(self, job: Job, timeline: Timeline) -> None:
        self._base_frame, self._timeline = job.settings.base_frame, timeline
        self._samples: list[Samples] = []

    def add(self, event: Event) -> None:
        now, topic, data, answered = event
        if isinstance(data, Envelope):
            self._timeline.add(now, data)
        elif isinstance(data, QualityReport):
            self._timeline.record(topic, now, pack.report_message(data, self._base_frame))
            self._timeline.reports.add(data)
            if len(data.samples):
                self._samples.append(data.samples)
        elif isinstance(data, Shot):
            health = replace(data.health, thumbnail_width=0, thumbnail=data.health.thumbnail[:0])  # 700 MB an hour
            self._timeline.record(topics.IMAGE_HEALTH, now, pack.image_health_message(health, data.header))
        elif answered:
            self._timeline.record(topic, now, pack.detections_message(data, answered.header))

    def outcome(self, read: InputsRead) -> Outcome:
        of_inputs, samples = read._asdict(), Samples.join(self._samples)
        # Marked in the table itself, so that no later command draws a range from it either.
        samples = replace(samples, evidence=samples.evidence & ~np.isin(samples.camera, of_inputs.pop("unassured")))
        return Outcome(samples, self._timeline, ghosts=self._timeline.reports.ghosts(), **of_inputs)


class Record:
    """Both logs, of a pipeline that runs in one process."""

    def __init__(self, job: Job, pipeline: Pipeline, timeline: Timeline) -> None:
        self._inputs, self._outputs = InputLog(job, pipeline), OutputLog(job, timeline)

    def add(self, event: Event) -> None:
        self._inputs.add(event)
        self._outputs.add(event)

    def outcome(self, selection: Selection, detectors: Detectors | None, warnings: list[str]) -> Outcome:
        return self._outputs.outcome(self._inputs.read(selection, detectors, warnings))
