"""The `pcd` command: exit status 0 is success, 1 a failed check, 2 bad input."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from pcd_ros.environment import tuned
from pcd_ros.errors import BAD_INPUT, InputError, one_line

COMMANDS = (
    "demo",
    "replay",
    "evaluate",
    "profile",
    "compare",
    "export",
    "watch",
    "run",
    "operate",
    "play",
    "simulate",
    "check",
    "drive",
    "campaign",
    "import_",
    "doctor",
    "model",
)
INTERRUPTED = 130  # what shells report for SIGINT
# Objects between two collections. At Python's 700, importing the libraries alone sets off hundreds.
YOUNG_OBJECTS = 100_000


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """One line, as for any other bad input."""
        self.exit(BAD_INPUT, f"{self.prog}: {message}; see `{self.prog} --help`\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    parser = _Parser(prog="pcd", description="How far can the camera detector be trusted?")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        import_module(f"pcd_ros.cli.{name}").register(commands)
    args = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the terminal cannot show is no error
    os.environ.update(tuned(os.environ))  # before numpy, OpenCV or DDS is loaded, here or in a child
    gc.set_threshold(YOUNG_OBJECTS)
    try:
        return args.run(args)
    except (InputError, OSError) as error:
        print(f"pcd: {one_line(error)}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
