"""A bag's detections against its label tables, for `pcd evaluate`. No LiDAR is needed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.files import scratch_folder
from pcd_ros.pipeline import Event, Pipeline
from pcd_ros.progress import with_progress
from pcd_ros.recordings.bag import Bag
from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.sensors.topics import choose_inputs
from pcd_ros.sensors.types import Detections, Role
from pcd_ros.settings import Settings
from pcd_ros.steps import CameraStep, Shot, needs_detector
from pcd_ros.timing import Timings
from pcd_ros.tools.replay.detection_cache import DetectionCache
from pcd_ros.tools.replay.detectors import Detectors
from pcd_ros.tools.replay.faults import with_faults
from pcd_ros.tools.replay.frames import SAME_STAMP, no_detections
from pcd_ros.tools.replay.job import Job
from pcd_ros.tools.replay.labels import LabelScorer
from pcd_ros.tools.replay.read_ahead import run_ahead

ROLES = (*CameraStep.ROLES, Role.DETECTIONS)
USUAL_GAP = 1.5  # times a detector's median time between answers, within which it only skipped frames


def score_bag(path: Path, labels: Sequence[Path], settings: Settings, cache: Path | None = None) -> Samples:
    """A sample for each scorable label, with `settings.faults` injected."""
    settings = settings.model_copy(update={"envelope": settings.envelope.model_copy(update={"profile": ""})})
    with ExitStack() as stack:
        bag = stack.enter_context(Bag(path))
        everything = choose_inputs(bag.topics, settings.inputs, bag.peek)
        if problems := [text for role, text in everything.problems.items() if role in (Role.IMAGE, Role.DETECTIONS)]:
            raise InputError(f"{path}: {'; '.join(problems)}")
        roles = {topic: role for topic, role in everything.roles.items() if role in ROLES}
        detectors = None
        if needs_detector(settings):
            stored = stack.enter_context(closing(DetectionCache(cache or stack.enter_context(scratch_folder()))))
            detectors = stack.enter_context(closing(Detectors(settings, stored, Timings())))
        pipeline = Pipeline(settings, replace(everything, roles=roles, lacking={}), bag.span[0], detectors)
        cameras = tuple(pipeline.cameras.values())
        scorer = LabelScorer(Job(path, Path(), settings, tuple(labels)), cameras)
        read = everything.roles if settings.faults else roles  # fog takes its depth from the LiDAR
        packets = (each for each in with_faults(bag, settings, read, everything.cameras) if each.topic in roles)
        images, answers = defaultdict(list), defaultdict(list)
        watched = stack.enter_context(closing(with_progress(packets, np.ptp(bag.span), "Detecting")))
        for event in run_ahead(pipeline, watched, detectors):
            scorer.receive(event)
            if isinstance(event.data, Shot):
                images[event.topic].append(event.data.frame.stamp)
            elif isinstance(event.data, Detections):
                answers[event.topic].append((event.data.stamp, len(event.data.box)))
    for camera in cameras:
        for stamp in _found_nothing(
            np.array(images[camera.image]), np.reshape(sorted(answers[camera.detections]), (-1, 2))
        ):
            scorer.receive(Event(stamp, camera.detections, no_detections(stamp)))
    return scorer.results(NO_SAMPLES)[0]


def _found_nothing(images: np.ndarray, answers: np.ndarray) -> Iterator[float]:
    """The stamps of the unanswered images that are misses. `answers` is (A, 2): each stamp, and its number of boxes.

    A detector that never sends an empty message may be silent when it finds nothing, or may skip frames at its own
    pace. Only a silence longer than that pace is taken for the first.
    """
    if (answers[:, 1] == 0).any():
        return
    stamps = np.concatenate([[-np.inf], answers[:, 0], [np.inf]])
    after = stamps.searchsorted(images - SAME_STAMP)
    pace = np.median(np.diff(answers[:, 0])) if len(answers) > 1 else 0.0
    silent = (stamps[after] > images + SAME_STAMP) & (stamps[after] - stamps[after - 1] > USUAL_GAP * pace)
    yield from images[silent].tolist()
