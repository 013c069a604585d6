"""A bag through the pipeline, in the order in which it was recorded. The first half is in scored.py."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace

from pcd_ros.messages import Packet
from pcd_ros.pipeline import Event, concluded
from pcd_ros.progress import with_progress
from pcd_ros.recordings.bag_writer import BagWriter
from pcd_ros.steps import EnvelopeStep
from pcd_ros.timing import Timings
from pcd_ros.tools.replay.job import Job
from pcd_ros.tools.replay.labels import LabelScorer
from pcd_ros.tools.replay.outcome import Outcome
from pcd_ros.tools.replay.record import OutputLog
from pcd_ros.tools.replay.scored import Ending, FirstHalf, Opening
from pcd_ros.tools.replay.timeline import Timeline


def replay_bag(job: Job, scored: FirstHalf, outputs: BagWriter, timings: Timings, doing: str) -> Outcome:
    """Run the envelope over what has been scored. `doing` is the title of the progress bar."""
    opening = next(scored)
    assert isinstance(opening, Opening)
    first, last = opening.span
    envelope = EnvelopeStep(job.settings, first)
    scorer = LabelScorer(job, opening.cameras) if job.labels else None
    log = OutputLog(Timeline(job.settings, envelope.stage, opening.span, outputs))
    with closing(with_progress(scored, last - first, doing, lambda item: getattr(item, "time", last))) as items:
        for item in items:
            if isinstance(item, Packet):
                outputs.write(item)
            elif isinstance(item, Event):
                log.add(concluded(item, envelope, timings))
                if scorer:
                    scorer.receive(item)
    assert isinstance(item, Ending)
    timings.include(item.timings)
    outcome = log.outcome(item.inputs)
    if scorer:
        labelled, agreement = scorer.results(outcome.samples)
        return replace(outcome, labelled=labelled, agreement=agreement)
    return outcome
