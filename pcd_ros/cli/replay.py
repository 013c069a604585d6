"""`pcd replay`: bags through all three stages, or sample tables through the last one."""

from __future__ import annotations

import argparse
import atexit
import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pcd_ros.cli import options
from pcd_ros.errors import BAD_INPUT, InputError

if TYPE_CHECKING:
    from pcd_ros.tools.replay.job import Job


def register(commands: Any) -> None:
    parser = commands.add_parser("replay", help="run the chain over bags or sample tables")
    parser.add_argument("inputs", nargs="+", type=Path, metavar="INPUT", help="a bag, or a sample table (.csv)")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="folder for the results")
    options.add_settings(parser)
    parser.add_argument("--labels", action="append", type=Path, metavar="CSV", help="label table; one for each camera")
    parser.add_argument("--save-profile", type=Path, metavar="FILE", help="save what the drives measured as a profile")
    options.add_window(parser)
    parser.add_argument("--cache", type=Path, metavar="DIR", help="share detections between replays (default: --out)")
    options.add_workers(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    if args.labels and len(args.labels) % len(args.inputs):
        raise InputError(f"each of the {len(args.inputs)} inputs needs as many --labels, in the same order")
    if len(args.inputs) > 1 or args.scheduler:
        return _run_fleet(args)
    from pcd_ros.tools.replay.scored import scored_beside

    atexit.register(gc.freeze)  # or Python spends 0.1 s on searching the libraries' objects for garbage
    (job,) = _jobs(args, [args.out])
    with scored_beside(job) as begun:  # first, so that the two processes import their libraries side by side
        from pcd_ros.tools.replay.run import replay
        from pcd_ros.tools.replay.text import replay_text

        summary = replay(job, progress=True, profile_to=args.save_profile, begun=begun)
    print(replay_text(summary), f"Report: {args.out / 'report.html'}", sep="\n")
    return _status([summary])


def _run_fleet(args: argparse.Namespace) -> int:
    from pcd_ros.envelope.profile import require_replaceable
    from pcd_ros.recordings.results import require_folder
    from pcd_ros.tools.replay.fleet import folders_for, replay_fleet
    from pcd_ros.tools.replay.pool import pool, save_pooled_profile
    from pcd_ros.tools.replay.text import fleet_text

    if args.save_profile:
        require_replaceable(args.save_profile)
    require_folder(args.out)
    jobs = [job.anywhere() for job in _jobs(args, folders_for(args.inputs, args.out))]
    drives = replay_fleet(jobs, args.scheduler, args.workers)
    finished = [drive.summary for drive in drives if drive.summary]
    if finished:
        print(fleet_text(pool(drives, args.out), jobs[0].settings), f"Report: {args.out / 'report.html'}", sep="\n")
    for drive in drives:
        if drive.error:
            print(f"pcd: {drive.error}", file=sys.stderr)
    if finished and args.save_profile:
        save_pooled_profile(drives, args.save_profile)
    return _status(finished) if len(finished) == len(drives) else BAD_INPUT


def _jobs(args: argparse.Namespace, folders: list[Path]) -> list[Job]:
    from pcd_ros.tools.replay.job import Job

    settings, tables = options.settings(args), tuple(args.labels or ())
    count = len(tables) // len(args.inputs)
    labels = [tables[at * count : (at + 1) * count] for at in range(len(args.inputs))]
    each = zip(args.inputs, folders, labels, strict=True)
    return [Job(path, out, settings, table, args.start, args.end, args.cache) for path, out, table in each]


def _status(summaries: list[dict[str, Any]]) -> int:
    from pcd_ros.tools.checks.outputs import exit_status
    from pcd_ros.tools.checks.result import Result

    return exit_status([Result(**check) for summary in summaries for check in summary["checks"]])
