"""The first half of a bag's replay: its packets through the steps before the envelope."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pcd_ros.errors import InputError
from pcd_ros.messages import Packet, typestore
from pcd_ros.pipeline import Event, Scoring, Tick
from pcd_ros.recordings.bag import Bag
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.camera import Camera
from pcd_ros.sensors.topics import choose_inputs
from pcd_ros.sensors.types import CameraTopics, Detections, Links
from pcd_ros.steps import Shot, needs_detector
from pcd_ros.timing import Timings
from pcd_ros.tools.replay.beside import beside, can_fork
from pcd_ros.tools.replay.faults import with_faults
from pcd_ros.tools.replay.inputs import InputLog, InputsRead
from pcd_ros.tools.replay.job import Job
from pcd_ros.tools.replay.read_ahead import run_ahead
from pcd_ros.tools.replay.sent import sent_for

if TYPE_CHECKING:
    from pcd_ros.tools.replay.detectors import Detectors


class Opening(NamedTuple):
    """What is known of a bag before its first packet."""

    span: tuple[float, float]
    cameras: tuple[CameraTopics, ...]


class Ending(NamedTuple):
    """What is known after its last."""

    inputs: InputsRead
    timings: Timings


Item = Opening | Event | Packet | Ending  # between the first and the last, events and packets for the bag of outputs
FirstHalf = Iterator[Item]


@contextmanager
def scored_beside(job: Job) -> Iterator[FirstHalf | None]:
    """`scored` on a second core; None where there is none to be had. The built-in detector takes them all itself."""
    if job.is_table or needs_detector(job.settings) or not can_fork():
        yield None
    else:
        typestore()  # both processes need it
        with beside(partial(scored, job, job.out)) as items:
            yield items


def scored(job: Job, cache: Path) -> Generator[Item, None, None]:
    """Find the bag's topics by type and score them. `cache` is the folder of the built-in detector's answers."""
    timings = Timings()
    with ExitStack() as stack:
        bag = stack.enter_context(Bag(job.path, job.start, job.end))
        selection = choose_inputs(bag.topics, job.settings.inputs, bag.peek)
        if selection.problems:
            raise InputError(f"{job.path}: {'; '.join(selection.problems.values())}")
        detectors = _detectors(job, cache, timings, stack) if needs_detector(job.settings) else None
        scoring = Scoring(job.settings, selection, bag.span[0], detectors, timings)
        yield Opening(bag.span, tuple(scoring.cameras.values()))
        log = InputLog(job, scoring)
        packets = with_faults(bag, job.settings, selection.roles, selection.cameras)
        for event in run_ahead(scoring, packets, detectors, bag.span[1]):
            log.add(event)
            if packet := sent_for(event, job.settings.base_frame):
                yield packet
            if kept := _for_the_results(event, bool(job.labels)):
                yield kept
    log.require_usable(selection)
    yield Ending(log.read(selection, detectors, bag.warnings), timings)


def _detectors(job: Job, cache: Path, timings: Timings, stack: ExitStack) -> Detectors:
    from pcd_ros.tools.replay.detection_cache import DetectionCache  # a log of detections needs neither
    from pcd_ros.tools.replay.detectors import Detectors

    stored = stack.enter_context(closing(DetectionCache(cache)))
    return stack.enter_context(closing(Detectors(job.settings, stored, timings, job.cores)))


def _for_the_results(event: Event, has_labels: bool) -> Event | None:
    """Pixels, points and what only an overlay would draw stay here."""
    data = event.data
    if isinstance(data, QualityReport):
        return event._replace(data=replace(data, references=())) if data.is_frame else event
    if isinstance(data, Shot):
        return event._replace(data=replace(data, frame=replace(data.frame, bgr=data.frame.bgr[:0])))
    is_for_labels = has_labels and isinstance(data, Detections | Camera | Links)
    return event._replace(shot=None) if isinstance(data, Tick) or is_for_labels else None
