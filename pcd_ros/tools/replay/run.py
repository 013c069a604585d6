"""One replay, from its input to the files of its output folder."""

from __future__ import annotations

import shutil
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from pcd_ros.envelope.profile import require_replaceable, save_profile, write_profile
from pcd_ros.errors import InputError
from pcd_ros.recordings.bag_writer import BagWriter
from pcd_ros.recordings.results import staged
from pcd_ros.recordings.tables import write_samples
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import WGS84
from pcd_ros.timing import Timings
from pcd_ros.tools.checks.outputs import write_junit
from pcd_ros.tools.replay import detection_cache
from pcd_ros.tools.replay.bag import replay_bag
from pcd_ros.tools.replay.folder import (
    ENCOUNTERS,
    EVIDENCE,
    GEOJSON,
    GHOSTS,
    OPTIONAL_OUTPUTS,
    OUTPUTS,
    REPORT,
    ROUTE,
    SAMPLES,
    move_aside,
    write_summary,
)
from pcd_ros.tools.replay.frames import overlays_at
from pcd_ros.tools.replay.job import Job
from pcd_ros.tools.replay.outcome import Outcome
from pcd_ros.tools.replay.scored import FirstHalf, scored
from pcd_ros.tools.replay.summary import assessments, summarise
from pcd_ros.tools.replay.table import replay_table
from pcd_ros.tools.replay.text import agreement
from pcd_ros.tools.replay.timeline import write_history
from pcd_ros.tools.report.drive import ReplayedDrive
from pcd_ros.tools.report.replay import Painter, replay_page
from pcd_ros.tools.report.risk import tracker_of
from pcd_ros.tools.report.route import write_geojson


def replay(
    job: Job, progress: bool = False, profile_to: Path | None = None, begun: FirstHalf | None = None
) -> dict[str, Any]:
    """Replay one input and return its summary. Earlier results in `job.out` are replaced only on success.

    `begun` is the first half of a bag's replay, if that is under way elsewhere.
    """
    if not job.path.exists():
        raise InputError(f"{job.path} does not exist")
    if job.labels and job.is_table:
        raise InputError(f"{job.path} is a sample table, and labels need the images of a bag")
    if profile_to:
        require_replaceable(profile_to)
    return write_folder(job, partial(_run, job, progress, begun), profile_to=profile_to)


def write_folder(
    job: Job, run: Callable[[Path, Timings], Outcome], also: tuple[str, ...] = (), profile_to: Path | None = None
) -> dict[str, Any]:
    """Call `run` with the folder that will become `job.out`, add the results to it, and return the summary.

    `also` names what `run` may write there besides the bag of outputs.
    """
    _refuse_to_lose_input(job, profile_to)
    fingerprint, timings = job.fingerprint(), Timings()
    with staged(job.out, OUTPUTS + OPTIONAL_OUTPUTS + also) as folder:
        outcome = run(folder, timings)
        outcome.timeline.stage.drive_name = job.path.absolute().name
        history, judge, ghosts = outcome.timeline.history(), outcome.timeline.judge, outcome.ghosts
        if ghosts is not None:
            judge.add_ghosts(len(ghosts.firsts()), len(ghosts.braked_for(tracker_of(job.settings))))
        checks = judge.results()
        measured = assessments(outcome.samples, job.settings, not job.is_table)
        summary = summarise(job, outcome, history, measured, checks, timings, fingerprint)
        write_samples(folder / SAMPLES, outcome.samples)
        write_history(folder, history)
        write_profile(outcome.timeline.stage.profile(alone=True), folder / EVIDENCE)
        if outcome.labelled is not None:
            write_samples(folder / "labelled.csv", outcome.labelled)
            summary |= outcome.agreement
        if checks:
            write_junit(checks, folder / "checks.xml")
        drive = ReplayedDrive(job.settings, outcome.samples, history, ghosts)
        summary |= drive.findings()
        _write_findings(folder, drive)
        paint: Painter = partial(overlays_at, summary, outcome.samples, folder / "envelope")
        if loop := outcome.closed_loop:
            summary |= {"drive": loop.figures, "cost": None}  # the drives themselves show what obeying cost
            paint = _pictures_of_a_drive(summary, outcome.samples, folder, job.out, loop.pictures)
        section = loop.section if loop else None
        page = replay_page(summary, drive, measured, paint, outcome.labelled, agreement(summary), section)
        (folder / REPORT).write_text(page, encoding="utf-8")
        summary["warnings"] += move_aside(job.out, OUTPUTS + OPTIONAL_OUTPUTS)
        write_summary(folder, summary)
    if profile_to:
        save_profile(outcome.timeline.stage.profile(), profile_to)
    return summary


def _write_findings(folder: Path, drive: ReplayedDrive) -> None:
    drive.met.write(folder / ENCOUNTERS)
    if drive.ghosts is not None:
        drive.ghosts.write(folder / GHOSTS)
    if route := drive.route:
        route.write(folder / ROUTE)
        if route.frame == WGS84:  # GeoJSON has no other coordinates
            write_geojson(folder / GEOJSON, route, drive.pins)


def _pictures_of_a_drive(summary: dict[str, Any], samples: Samples, folder: Path, out: Path, bag: str) -> Painter:
    """A closed loop has no input to read again. The bag of its images, if it kept one, stands in for that."""
    if not bag:
        return lambda frames: iter(())
    summary["input_path"] = str((out / bag).absolute())
    return partial(overlays_at, summary | {"input_path": folder / bag}, samples, folder / "envelope")


def _run(job: Job, progress: bool, begun: FirstHalf | None, folder: Path, timings: Timings) -> Outcome:
    doing = "Replaying" if progress else ""
    with BagWriter(folder / "envelope") as outputs:
        if job.is_table:
            return replay_table(job, outputs, timings, doing)
        if not job.cache and (earlier := job.out / detection_cache.FILE_NAME).is_file():
            shutil.copy(earlier, folder)
        with closing(scored(job, job.cache or folder)) as here:
            return replay_bag(job, begun or here, outputs, timings, doing)


def _refuse_to_lose_input(job: Job, profile_to: Path | None) -> None:
    replaced = {(job.out / name).resolve() for name in OUTPUTS + OPTIONAL_OUTPUTS}
    for path in map(Path, filter(None, (job.path, *job.labels, job.settings.envelope.profile, profile_to))):
        if replaced & {path.resolve(), *path.resolve().parents}:
            raise InputError(f"the results would replace {path}; choose another --out")
