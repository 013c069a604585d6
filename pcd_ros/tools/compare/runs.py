"""The two runs, cut to the part of the drive that both were given."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.recordings.tables import read_samples
from pcd_ros.samples import Samples
from pcd_ros.tools.compare.pairing import SAME_FRAME, last_paired
from pcd_ros.tools.replay.finished import detectors_of, input_of, km_of, read_finished, read_ghosts
from pcd_ros.tools.replay.ghost_table import Ghosts

SAME_SPAN = 2.0  # s; an object that only one detector saw can make one table this much longer than the other


@dataclass(frozen=True)
class Run:
    """A replay's folder, or a sample table, which has no summary."""

    path: Path
    samples: Samples
    summary: dict[str, Any] | None = None
    ghosts: Ghosts | None = None

    @property
    def cameras(self) -> set[str]:
        """The cameras that it was given. One that it does not name is an empty text."""
        named = detectors_of(self.summary) if self.summary else []
        return set(named or np.unique(self.samples.camera).tolist())


def read_run(path: Path) -> Run:
    """The run in a replay's folder or a sample table."""
    if path.is_dir():
        summary, samples = read_finished(path)
        return Run(path, samples, summary, read_ghosts(path, summary))
    if not len(samples := read_samples(path)):
        raise InputError(f"{path} has no samples")
    return Run(path, samples)


def same_input(baseline: Run, candidate: Run) -> bool:
    """Whether both replayed the same stretch of the same file, so that even one without samples can be compared."""
    if not (baseline.summary and candidate.summary and _same_span(baseline, candidate)):
        return False
    return input_of(baseline.summary) == input_of(candidate.summary)


def _same_span(one: Run, other: Run) -> bool:
    first, second = one.summary, other.summary
    return bool(first and second and all(abs(first[key] - second[key]) < SAME_SPAN for key in ("start", "end")))


def shared_part(baseline: Run, candidate: Run) -> tuple[Samples, Samples, list[str]]:
    """The samples of each that the other could have had too, and a note on each kind that was left out."""
    if max(len(baseline.cameras), len(candidate.cameras)) <= 1:  # one camera, whatever its topic was called
        name = max(baseline.cameras | candidate.cameras, default="")
        baseline, candidate = (_with_camera(run, name) for run in (baseline, candidate))
    elif baseline.cameras and candidate.cameras and not baseline.cameras & candidate.cameras:
        first, second = (", ".join(sorted(run.cameras)) or "none" for run in (baseline, candidate))
        raise InputError(f"{baseline.path} names the cameras {first}, and {candidate.path} names {second}")
    kept, notes = [], []
    for run, other in ((baseline, candidate), (candidate, baseline)):
        rows = np.ones(len(run.samples), bool)
        for given, what in _given_to(other, run):
            if count := np.count_nonzero(rows & ~given):
                notes.append(f"{count:,} samples of {run.path} are left out: {other.path} does not cover their {what}")
            rows &= given
        kept.append(run.samples[rows])
    if not (baseline.summary and candidate.summary):
        for side, last in enumerate(last_paired(kept[0], kept[1])):
            run, other = (baseline, candidate)[side], (candidate, baseline)[side]
            if not other.summary and (lost := _lost_with_the_end(kept[side], last, other.samples)).any():
                notes.append(f"{lost.sum():,} samples of {run.path} are left out: {other.path} seems to be cut off")
                kept[side] = kept[side][~lost]
    return kept[0], kept[1], notes


def shared_ghosts(baseline: Run, candidate: Run) -> tuple[Ghosts, Ghosts] | None:
    """The ghosts of each that the other could have had too; None unless both were searched for them."""
    if baseline.ghosts is None or candidate.ghosts is None:
        return None
    runs, kept = (baseline, candidate), []
    for ghosts, other in ((baseline.ghosts, candidate), (candidate.ghosts, baseline)):
        assert other.summary
        rows = np.isin(ghosts.class_name, list(other.summary["provenance"]["settings"]["classes"]))
        if any(len(run.cameras) > 1 for run in runs):
            rows &= np.isin(ghosts.camera, list(other.cameras))
        if not _same_span(*runs):
            times = other.samples.time
            rows &= (times.min(initial=np.inf) <= ghosts.time) & (ghosts.time <= times.max(initial=-np.inf))
        kept.append(ghosts[rows])
    return kept[0], kept[1]


def shared_km(baseline: Run, candidate: Run) -> float | None:
    """The length of the drive, if both runs cover all of it."""
    return km_of(baseline.summary) if _same_span(baseline, candidate) else None


def _lost_with_the_end(samples: Samples, last_shared: int, table: Samples) -> np.ndarray:
    """Which samples a table lacks because it ends early, in whatever order both are. It has no summary to tell.

    One object may be the last by chance, and a class that the table lacks altogether may have been missed.
    """
    lost = (np.arange(len(samples)) > last_shared) & np.isin(samples.class_name, table.class_name)
    is_cut_off = last_shared >= 0 and len(np.unique(samples.track[lost])) > 1
    return lost if is_cut_off else np.zeros(len(samples), bool)


def _with_camera(run: Run, name: str) -> Run:
    summary = run.summary and run.summary | {"cameras": [{"name": name}], "detectors_3d": []}
    return Run(run.path, replace(run.samples, camera=np.full(len(run.samples), name)), summary)


def _given_to(other: Run, run: Run) -> Iterator[tuple[np.ndarray, str]]:
    """Which of a run's samples the other was in a position to score, for each reason why it may not have been."""
    samples = run.samples
    yield np.isin(samples.camera, list(other.cameras)), "camera"
    if other.summary:
        yield np.isin(samples.class_name, list(other.summary["provenance"]["settings"]["classes"])), "class"
    if len(other.samples) and not _same_span(run, other):
        for beyond in (other.samples.time.min() - samples.time, samples.time - other.samples.time.max()):
            if beyond.max(initial=0) > SAME_SPAN:
                yield beyond < SAME_FRAME, "time"
