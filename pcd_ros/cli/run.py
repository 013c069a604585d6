"""`pcd run`: the nodes, active, without `ros2 launch`."""

import argparse
from typing import Any

from pcd_ros.cli import options


def register(commands: Any) -> None:
    parser = commands.add_parser("run", help="run the nodes, where ros2 launch is not installed")
    options.add_settings(parser)
    parser.add_argument(
        "--namespace", default="/pcd", type=options.namespace, help="of the nodes and their topics (default: /pcd)"
    )
    parser.add_argument("--use-sim-time", action="store_true", help="stamp the envelope with /clock")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from pcd_ros.nodes.supervisor import supervise

    return supervise(options.settings(args), args.namespace, args.use_sim_time)
