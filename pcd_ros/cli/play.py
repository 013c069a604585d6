"""`pcd play`: a bag on DDS, without `ros2 bag`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from pcd_ros.cli import options


def register(commands: Any) -> None:
    parser = commands.add_parser("play", help="publish a bag and /clock on DDS")
    parser.add_argument("bag", type=Path, metavar="BAG")
    parser.add_argument("--config", metavar="YAML", help="settings file, whose faults are injected")
    parser.add_argument("--rate", type=options.positive, default=1.0, help="times real time (default: 1)")
    parser.add_argument("--loop", action="store_true", help="start again at the end, until interrupted")
    parser.add_argument(
        "--wait", action="store_true", help="begin only when a node has subscribed to the camera or 3D detector"
    )
    options.add_window(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from pcd_ros.nodes.player import play_bag
    from pcd_ros.recordings.bag import Bag
    from pcd_ros.settings.file import load_settings

    settings = load_settings(args.config)
    with Bag(args.bag, args.start, args.end) as bag:
        print(f"Playing {bag.span[1] - bag.span[0]:.1f} s of {args.bag}", file=sys.stderr)
        try:
            play_bag(bag, settings, args.rate, args.loop, args.wait)
        except KeyboardInterrupt:
            print("Stopped", file=sys.stderr)
        for warning in bag.warnings:
            print(f"warning: {warning}", file=sys.stderr)
    return 0
