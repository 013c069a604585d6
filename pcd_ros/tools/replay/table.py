"""A sample table through the envelope stage."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np

from pcd_ros.envelope.table import TableEnvelope
from pcd_ros.errors import InputError
from pcd_ros.outputs.topics import ENVELOPE_RATE
from pcd_ros.pipeline import SAME_TIME, Timer
from pcd_ros.progress import with_progress
from pcd_ros.recordings.bag_writer import BagWriter
from pcd_ros.recordings.tables import read_samples
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import QualityReport
from pcd_ros.settings import Settings
from pcd_ros.timing import Timings
from pcd_ros.tools.replay.job import Job
from pcd_ros.tools.replay.outcome import Outcome
from pcd_ros.tools.replay.timeline import Timeline


def replay_table(job: Job, outputs: BagWriter, timings: Timings, doing: str) -> Outcome:
    """Release each row at its `scored_at`, or else at its `time`."""
    samples, skipped = _in_our_classes(read_samples(job.path, need_time=True), job.settings, job.path)
    since_start = samples.time - samples.time.min()
    samples = samples[(since_start >= (job.start or 0)) & (since_start <= (np.inf if job.end is None else job.end))]
    if not len(samples):
        raise InputError(f"{job.path} has no rows between --start and --end")
    samples = samples[np.lexsort((samples.distance, samples.track, samples.time, samples.scored_at))]
    first, last = float(samples.time.min()), float(samples.scored_at[-1])
    table = TableEnvelope(job.settings, first)
    timeline = Timeline(job.settings, table.stage, (first, last), outputs)
    released = 0
    for _, now in with_progress(Timer(ENVELOPE_RATE, first).due(last + 1 / ENVELOPE_RATE), last - first, doing):
        due = int(np.searchsorted(samples.scored_at, now + SAME_TIME, side="right"))
        if due > released:
            timings.call("envelope", table.add_report, QualityReport(now, samples[released:due]), now)
            released = due
        timeline.reports.note_frame("", now)
        timeline.add(now, timings.call("envelope", table.stage.update, now))
        timings.end_frame("envelope")
    return Outcome(samples, timeline, skipped)


def _in_our_classes(samples: Samples, settings: Settings, path: Path) -> tuple[Samples, dict[str, int]]:
    """The rows whose class is, or counts as, one of the settings' classes; and the number of others by class."""
    if not len(samples):
        raise InputError(f"{path} has no rows")
    names, which, counts = np.unique(samples.class_name, return_inverse=True, return_counts=True)
    ours = np.array([settings.class_of(name) for name in names])
    if not any(ours):
        raise InputError(f"{path} has the classes {', '.join(names)}; the `classes` setting has none of them")
    others = zip(names[ours == ""], counts[ours == ""].tolist(), strict=True)
    skipped = {f"class {name} is not in the `classes` setting": count for name, count in others}
    return replace(samples, class_name=ours[which])[(ours != "")[which]], skipped
