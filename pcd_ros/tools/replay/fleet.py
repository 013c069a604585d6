"""Many replays on Dask. Each is a plain replay into a folder of its own."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from distributed import as_completed
from tqdm import tqdm

from pcd_ros.errors import InputError, one_line
from pcd_ros.steps import load_quality_stage
from pcd_ros.tools.cluster import client_of
from pcd_ros.tools.replay.folder import FLEET_OUTPUTS, OUTPUTS, read_summary
from pcd_ros.tools.replay.job import Job
from pcd_ros.tools.replay.run import replay


@dataclass(frozen=True)
class FleetDrive:
    """How one job of a fleet ended."""

    job: Job
    summary: dict[str, Any] | None = None
    error: str = ""
    reused: bool = False  # it was finished before this run

    @property
    def name(self) -> str:
        """The name of its folder."""
        return self.job.out.name


def folders_for(paths: Sequence[Path], out: Path) -> list[Path]:
    """A folder under `out` for each input: its name, with as many parents before it as tell the inputs apart."""
    resolved = [path.resolve() for path in paths]
    for path, count in Counter(resolved).items():
        if count > 1:
            raise InputError(f"{path} is given {count} times, which would count its objects {count} times")
    depth = dict.fromkeys(resolved, 1)
    while True:
        names = ["_".join(path.parts[1:][-depth[path] :]) for path in resolved]
        clashes = [path for path, name in zip(resolved, names, strict=True) if (*names, *FLEET_OUTPUTS).count(name) > 1]
        if not clashes:
            return [out / name for name in names]
        if all(depth[path] >= len(path.parts) for path in clashes):
            raise InputError(f"the results of {clashes[0]} have no name of their own; rename it")
        depth |= {path: depth[path] + 1 for path in clashes}


def replay_fleet(jobs: Sequence[Job], scheduler: str | None = None, workers: int | None = None) -> list[FleetDrive]:
    """Run the jobs that are not finished yet, on local processes or on the cluster at `scheduler`."""
    drives = {job.out: FleetDrive(job, summary, reused=True) for job in jobs if (summary := _finished(job))}
    if waiting := [job for job in jobs if job.out not in drives]:
        cores = len(os.sched_getaffinity(0))
        workers = min(workers or cores, len(waiting))
        # Dask counts a task as one thread; on local workers the cores that are left over are ours too.
        share = 1 if scheduler else max(cores // workers, 1)
        if not scheduler and not all(job.is_table for job in waiting):
            load_quality_stage()  # or each worker would compile its kernels
        with client_of(scheduler, workers) as client:
            futures = {client.submit(replay, replace(job, cores=share), pure=False): job for job in waiting}
            for future in tqdm(as_completed(futures, loop=client.loop), "Replaying", len(futures), unit="drive"):
                drives[futures[future].out] = _ended(futures[future], future)
    return [drives[job.out] for job in jobs]


def _finished(job: Job) -> dict[str, Any] | None:
    summary = read_summary(job.out)
    if not summary or not all((job.out / name).exists() for name in OUTPUTS):
        return None
    return summary if summary.get("provenance", {}).get("fingerprint") == job.fingerprint() else None


def _ended(job: Job, future: Any) -> FleetDrive:
    try:
        return FleetDrive(job, future.result())
    except (InputError, OSError) as error:
        return FleetDrive(job, error=one_line(error))
    except Exception as error:  # a drive that kills its workers, or a fault of ours, must not lose the other drives
        return FleetDrive(job, error=f"{job.path}: {type(error).__name__}: {one_line(error)}")
