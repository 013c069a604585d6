"""One closed-loop drive, from its scenario to the files of its output folder."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pcd_ros.errors import InputError
from pcd_ros.files import scratch_folder
from pcd_ros.messages import Packet
from pcd_ros.recordings.bag_writer import BagWriter
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Settings
from pcd_ros.settings.expectations import Expectation
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.simulator import EPOCH
from pcd_ros.timing import Timings
from pcd_ros.tools.drive.journey import DRIVE, UNLIMITED, Journey
from pcd_ros.tools.drive.loop import drive_through
from pcd_ros.tools.drive.onboard import Chain, DetectorAlone, detectors_for
from pcd_ros.tools.drive.page import section
from pcd_ros.tools.replay.folder import read_summary
from pcd_ros.tools.replay.job import Job
from pcd_ros.tools.replay.outcome import ClosedLoop, Outcome
from pcd_ros.tools.replay.record import Record
from pcd_ros.tools.replay.run import write_folder
from pcd_ros.tools.replay.timeline import Timeline

PICTURES = "pictures"  # the bag of the images that a model saw
OUTPUTS = (DRIVE, UNLIMITED, PICTURES)  # besides those of a replay
NO_PROFILE = (
    "there is no profile, so the range is 0 at the start, and a vehicle that stands meets nothing to learn from: "
    "add --make-profile, or name one with --profile"
)


def drive(
    scenario: Scenario, job: Job, obeys: bool, progress: bool = False, unlimited: Callable[[], Journey] | None = None
) -> dict[str, Any]:
    """Drive, write what a replay writes and drive.csv, and return the summary.

    A drive that obeys is shown beside the same one with the limit ignored. `unlimited` gives that, if it is under way.
    """
    job = checked(scenario, job)
    unlimited = unlimited or partial(drive_unlimited, scenario, job.settings, progress)
    return write_folder(job, partial(_run, scenario, job, unlimited if obeys else None, progress), OUTPUTS)


def checked(scenario: Scenario, job: Job) -> Job:
    """The job with the expectation that every drive has, if it can be judged and would replace nothing else."""
    settings = with_no_collision(job.settings)
    for name, expectation in settings.expectations.items():
        if expectation.longest_time and not scenario.length:
            raise InputError(f"the expectation {name} has a longest_time, for which the scenario needs a length")
    if "drive" not in (read_summary(job.out) or {}):
        for path in filter(Path.exists, (job.out / name for name in OUTPUTS)):
            raise InputError(f"{path} is not from `pcd drive`; move it, or choose another --out")
    return replace(job, settings=settings)


def drive_unlimited(scenario: Scenario, settings: Settings, progress: bool = False, cores: int = 0) -> Journey:
    """The drive with the limit ignored, for which no limit needs to be worked out."""
    with scratch_folder() as cache, detectors_for(scenario, settings, cache, Timings(), cores) as detectors:
        onboard = DetectorAlone(scenario, settings, detectors)
        return drive_through(scenario, settings, onboard, obeys=False, doing="Without the limit" if progress else "")


def with_no_collision(settings: Settings) -> Settings:
    """A collision fails a drive whether or not an expectation says so."""
    if any(each.no_collision for each in settings.expectations.values()):
        return settings
    name = "no_collision"
    while name in settings.expectations:
        name += "_"
    return settings.model_copy(update={"expectations": settings.expectations | {name: Expectation(no_collision=True)}})


def _run(
    scenario: Scenario,
    job: Job,
    unlimited: Callable[[], Journey] | None,
    progress: bool,
    folder: Path,
    timings: Timings,
) -> Outcome:
    """With no `unlimited` drive to show beside it, this one ignores the limit."""
    settings, obeys = job.settings, unlimited is not None
    with ExitStack() as stack:
        detectors = stack.enter_context(detectors_for(scenario, settings, folder, timings, job.cores))
        chain = Chain(scenario, settings, detectors, timings)
        outputs = stack.enter_context(BagWriter(folder / "envelope"))
        timeline = Timeline(settings, chain.pipeline.envelope.stage, (EPOCH, EPOCH + scenario.duration), outputs)
        record = Record(job, chain.pipeline, timeline)
        chain.event_listeners.append(record.add)
        if detectors:
            pictures = stack.enter_context(BagWriter(folder / PICTURES))
            chain.packet_listeners.append(partial(_keep_picture, chain, pictures))
        journey = drive_through(scenario, settings, chain, obeys, "Driving" if progress else "")
        chain.finish()
    journey.write(folder)
    beside = unlimited() if unlimited else None
    if beside:
        beside.write(folder, UNLIMITED)
    figures = journey.figures() | {"limit_obeyed": obeys, "unlimited": beside and beside.figures()}
    timeline.judge.add_drive(figures)
    warnings = [NO_PROFILE] if obeys and not settings.envelope.profile and not journey.x.any() else []
    closed_loop = ClosedLoop(figures, section(figures, journey, beside), PICTURES if detectors else "")
    return replace(record.outcome(chain.selection, detectors, warnings), closed_loop=closed_loop)


def _keep_picture(chain: Chain, bag: BagWriter, packet: Packet) -> None:
    if chain.selection.roles[packet.topic] in (Role.IMAGE, Role.CAMERA_INFO):
        bag.write(packet)
