"""`pcd doctor`: what is wrong with a live system or a bag, and how to mend it."""

import argparse
from pathlib import Path
from typing import Any

from pcd_ros.cli import options

LIVE_SECONDS = 5.0  # fifty sweeps of a LiDAR
BAG_SECONDS = 60.0  # long enough for sensors that start late, and quick for a bag of hours


def register(commands: Any) -> None:
    parser = commands.add_parser("doctor", help="check a live system or a bag before a drive")
    parser.add_argument("bag", nargs="?", metavar="BAG", help="leave it out to look at the live system")
    options.add_settings(parser)
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("pcd-doctor"),
        metavar="DIR",
        help="for the starting settings, the calibration picture and the sensors as a scenario (default: %(default)s)",
    )
    parser.add_argument("--start", type=float, default=0.0, metavar="S", help="begin this many seconds into the bag")
    parser.add_argument(
        "--seconds",
        type=options.positive,
        metavar="S",
        help=f"how long to look (default: {LIVE_SECONDS:g} live, {BAG_SECONDS:g} of a bag)",
    )
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from pcd_ros.recordings.bag import Bag
    from pcd_ros.recordings.results import require_folder
    from pcd_ros.tools.doctor.examination import Recording, examine
    from pcd_ros.tools.doctor.files import write_files
    from pcd_ros.tools.doctor.findings import Level, render

    settings = options.settings(args)
    require_folder(args.out)
    if args.bag is None:
        from pcd_ros.nodes.listener import listening

        with listening(args.seconds or LIVE_SECONDS) as listener:
            examination = examine(listener, settings)
    else:
        with Bag(args.bag, args.start, args.start + (args.seconds or BAG_SECONDS)) as bag:
            examination = examine(Recording(bag), settings)
    print(render(examination.findings))
    for path in write_files(examination, settings, args.out):
        print(f"Wrote {path}")
    return int(any(finding.level is Level.FAULT for finding in examination.findings))
