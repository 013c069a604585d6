"""A bag through the pipeline, in the order in which it was recorded."""

from __future__ import annotations

from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from pcd_ros.errors import InputError
from pcd_ros.pipeline import Pipeline
from pcd_ros.progress import with_progress
from pcd_ros.recordings.bag import Bag
from pcd_ros.recordings.bag_writer import BagWriter
from pcd_ros.sensors.topics import choose_inputs
from pcd_ros.steps import needs_detector
from pcd_ros.timing import Timings
from pcd_ros.tools.replay.detection_cache import DetectionCache
from pcd_ros.tools.replay.detectors import Detectors
from pcd_ros.tools.replay.faults import with_faults
from pcd_ros.tools.replay.job import Job
from pcd_ros.tools.replay.labels import LabelScorer
from pcd_ros.tools.replay.outcome import Outcome
from pcd_ros.tools.replay.read_ahead import run_ahead
from pcd_ros.tools.replay.record import Record
from pcd_ros.tools.replay.timeline import Timeline


def replay_bag(job: Job, outputs: BagWriter, timings: Timings, doing: str, cache: Path) -> Outcome:
    """Find the bag's topics by type and run the pipeline over them. `doing` is the title of the progress bar."""
    with ExitStack() as stack:
        bag = stack.enter_context(Bag(job.path, job.start, job.end))
        selection = choose_inputs(bag.topics, job.settings.inputs, bag.peek)
        if selection.problems:
            raise InputError(f"{job.path}: {'; '.join(selection.problems.values())}")
        detectors = None
        if needs_detector(job.settings):
            stored = stack.enter_context(closing(DetectionCache(cache)))
            detectors = stack.enter_context(closing(Detectors(job.settings, stored, timings, job.cores)))
        pipeline = Pipeline(job.settings, selection, bag.span[0], detectors, timings)
        cameras = tuple(pipeline.cameras.values())
        scorer = LabelScorer(job, cameras) if job.labels else None
        record = Record(job, pipeline, Timeline(job.settings, pipeline.envelope.stage, bag.span, outputs))
        packets = with_faults(bag, job.settings, selection.roles, selection.cameras)
        packets = stack.enter_context(closing(with_progress(packets, bag.span[1] - bag.span[0], doing)))
        for event in run_ahead(pipeline, packets, detectors, bag.span[1]):
            record.add(event)
            if scorer:
                scorer.receive(event)
    record.require_usable_inputs(selection)
    outcome = record.outcome(selection, detectors, bag.warnings)
    if scorer:
        labelled, agreement = scorer.results(outcome.samples)
        return replace(outcome, labelled=labelled, agreement=agreement)
    return outcome
