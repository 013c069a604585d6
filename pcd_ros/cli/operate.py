"""`pcd save`, `pcd release` and `pcd require`: what an operator asks of a running chain."""

import argparse
from typing import Any

from pcd_ros.cli import options


def register(commands: Any) -> None:
    def add(name: str, summary: str, run: Any) -> argparse.ArgumentParser:
        parser = commands.add_parser(name, help=summary, description=summary)
        parser.add_argument("--namespace", default="/pcd", type=options.namespace, help="of the nodes (default: /pcd)")
        waits = "seconds to wait for the node (default: 10)"
        parser.add_argument("--wait", type=options.positive, default=10.0, metavar="S", help=waits)
        parser.set_defaults(run=run)
        return parser

    add("save", "have the running nodes save a profile, and print its path", run_save)
    release = add("release", "let the planner drive without the running nodes' speed limit", run_release)
    release.add_argument("--undo", action="store_true", help="put the limit back in force")
    require = add("require", "set the running nodes' required classes, until they are started anew", run_require)
    require.add_argument("classes", nargs="+", metavar="CLASS", help="those without which there is no range")


def run_save(args: argparse.Namespace) -> int:
    from pcd_ros.nodes.caller import save_profile

    print(save_profile(args.namespace, args.wait))
    return 0


def run_release(args: argparse.Namespace) -> int:
    from pcd_ros.nodes.caller import release_limit

    print(release_limit(args.namespace, not args.undo, args.wait))
    return 0


def run_require(args: argparse.Namespace) -> int:
    from pcd_ros.nodes.caller import require_classes

    require_classes(args.namespace, args.classes, args.wait)
    print(f"the required classes are {', '.join(args.classes)}")
    return 0
