"""`pcd campaign`: random drives in closed loop, judged against the truth."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import Any

from pcd_ros.cli import options
from pcd_ros.errors import BAD_INPUT, InputError

ROUTES = (100.0, 100_000.0)  # m, the shortest and the longest


def register(commands: Any) -> None:
    parser = commands.add_parser("campaign", help="measure what the limit gains and costs on random drives")
    parser.add_argument("--drives", type=options.count, default=20, metavar="N", help="default: 20")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="each gives other drives (default: 0)")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="folder for the results")
    parser.add_argument("--length", type=float, default=1000.0, metavar="M", help="of each route (default: 1000)")
    parser.add_argument("--detector-3d", action="store_true", help="drive on a 3D detector, not on the camera's")
    parser.add_argument("--config", metavar="YAML", help="settings file")
    options.add_workers(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from pcd_ros.settings.file import load_settings
    from pcd_ros.tools.campaign.page import campaign_text
    from pcd_ros.tools.campaign.run import campaign

    if args.seed < 0:
        raise InputError("--seed must not be negative")
    if not ROUTES[0] <= args.length <= ROUTES[1]:
        raise InputError(f"--length must be from {ROUTES[0]:g} to {ROUTES[1]:g} m")
    settings = load_settings(args.config)
    for name, value in {"envelope.profile": settings.envelope.profile, "faults": settings.faults}.items():
        if value:
            raise InputError(f"{args.config} sets {name}, but a campaign makes its own profiles and faults")
    summary = campaign(
        args.drives, args.seed, args.length, settings, args.out, args.scheduler, args.workers, args.detector_3d
    )
    print(campaign_text(summary), f"Report: {args.out / 'report.html'}", sep="\n")
    for error in summary["errors"]:
        print(f"pcd: {error}", file=sys.stderr)
    return BAD_INPUT if summary["errors"] else 0
