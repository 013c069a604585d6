"""`pcd compare`: is the candidate detector worse than the baseline on the same drive?"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from pcd_ros.cli import options


def register(commands: argparse._SubParsersAction) -> None:
    """Add the command."""
    summary = "compare two runs of one drive object by object; exit status 1 if a class or the ghosts are worse"
    parser = commands.add_parser("compare", help=summary, description=summary)
    add = parser.add_argument
    add("baseline", type=Path, metavar="BASELINE", help="a replay's folder or a sample table")
    add("candidate", type=Path, metavar="CANDIDATE", help="the same drive with the other detector")
    add("--json", action="store_true", help="print JSON in place of the tables")
    add("--out", type=Path, metavar="DIR", help="write report.html, compare.json and JUnit's compare.xml here")
    add("--config", metavar="YAML", help="settings file, for the rules (default: those of the baseline's replay)")
    add("--tolerance", type=options.positive, default=0.1, metavar="M", help="a loss that is accepted (default: 0.1)")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    """Compare, print and save."""
    from pcd_ros.settings.file import load_settings
    from pcd_ros.tools.compare import outputs, tables
    from pcd_ros.tools.compare.result import compare_runs
    from pcd_ros.tools.compare.runs import read_run
    from pcd_ros.tools.replay.finished import settings_of
    from pcd_ros.tools.report.page import PAGE
    from pcd_ros.tools.report.text_table import printable

    if args.out:
        outputs.check_folder(args.out)
    baseline, candidate = read_run(args.baseline), read_run(args.candidate)
    settings = settings_of(baseline.summary) if baseline.summary and not args.config else load_settings(args.config)
    compared = compare_runs(baseline, candidate, settings, args.tolerance)
    print(outputs.as_json(compared) if args.json else tables.terminal_text(compared))
    for note in compared.notes:
        print(printable(f"note: {note}"), file=sys.stderr)
    if args.out:
        outputs.write_folder(args.out, compared)
        print(f"Report: {args.out / PAGE}", file=sys.stderr)
    return int(bool(compared.worse) or compared.has_more_ghosts)
