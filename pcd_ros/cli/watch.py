"""`pcd watch`: the live envelope in a terminal."""

from __future__ import annotations

import argparse
import sys
import time
from contextlib import closing, suppress

from pcd_ros.cli import options
from pcd_ros.errors import InputError

GATHERING = 1.5  # s after the first envelope, in which the topics that come once a second arrive too


def register(commands: argparse._SubParsersAction) -> None:
    """Add the command."""
    summary = "show a running chain in the terminal; Ctrl-C ends it"
    parser = commands.add_parser("watch", help=summary, description=summary)
    add = parser.add_argument
    add("--namespace", default="/pcd", type=options.namespace, help="of the nodes (default: /pcd)")
    add("--once", action="store_true", help="print the state once and exit")
    add("--wait", type=options.positive, default=10.0, metavar="S", help="how long --once waits for it (default: 10)")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    """Listen and draw."""
    from pcd_ros.nodes.watcher import watching
    from pcd_ros.tools.watch import terminal

    namespace = "/" + args.namespace.strip("/")
    period = terminal.REDRAW if args.once or terminal.is_interactive(sys.stdout) else terminal.REPRINT
    with closing(watching(namespace, period)) as moments:
        if not args.once:
            with suppress(KeyboardInterrupt, BrokenPipeError):  # both are the user's way of ending it
                terminal.show(moments, sys.stdout)
            return 0
        heard = next(each for each in moments if each.envelope or time.monotonic() - each.envelope_at > args.wait)
        if not heard.envelope:
            raise InputError(f"no envelope from {namespace} in {args.wait:g} s; check --namespace and ROS_DOMAIN_ID")
        until = time.monotonic() + GATHERING
        print(terminal.as_text(next(each for each in moments if time.monotonic() > until)))
    return 0
