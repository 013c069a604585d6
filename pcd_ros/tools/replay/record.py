"""What a run of the pipeline leaves behind: the bag of outputs, and the outcome."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from pcd_ros.envelope.types import Envelope
from pcd_ros.pipeline import Event, Pipeline
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.topics import Selection
from pcd_ros.tools.replay.inputs import InputLog, InputsRead
from pcd_ros.tools.replay.job import Job
from pcd_ros.tools.replay.outcome import Outcome
from pcd_ros.tools.replay.sent import sent_for
from pcd_ros.tools.replay.timeline import Timeline

if TYPE_CHECKING:
    from pcd_ros.tools.replay.detectors import Detectors


class OutputLog:
    """Keeps what the results need."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._samples: list[Samples] = []

    def add(self, event: Event) -> None:
        if isinstance(data := event.data, Envelope):
            self._timeline.add(event.time, data)
        elif isinstance(data, QualityReport):
            self._timeline.reports.add(data)
            if len(data.samples):
                self._samples.append(data.samples)

    def outcome(self, read: InputsRead) -> Outcome:
        of_inputs, samples = read._asdict(), Samples.join(self._samples)
        # Marked in the table itself, so that no later command draws a range from it either.
        samples = replace(samples, evidence=samples.evidence & ~np.isin(samples.camera, of_inputs.pop("unassured")))
        return Outcome(samples, self._timeline, ghosts=self._timeline.reports.ghosts(), **of_inputs)


class Record:
    """Both logs and the bag of outputs, of a pipeline that runs in one process."""

    def __init__(self, job: Job, pipeline: Pipeline, timeline: Timeline) -> None:
        self._inputs, self._outputs = InputLog(job, pipeline), OutputLog(timeline)
        self._base_frame, self._bag = job.settings.base_frame, timeline.bag

    def add(self, event: Event) -> None:
        self._inputs.add(event)
        self._outputs.add(event)
        if packet := sent_for(event, self._base_frame):
            self._bag.write(packet)

    def outcome(self, selection: Selection, detectors: Detectors | None, warnings: list[str]) -> Outcome:
        return self._outputs.outcome(self._inputs.read(selection, detectors, warnings))
