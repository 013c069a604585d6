"""Prints every measured figure: `python -m benchmarks [NAME ...]`. All of it takes hours, on an idle machine.

A name is `speed`, `accuracy`, `unattended`, one module such as `accuracy.encounters`, or an area of speed such as
`detector`. One that fails does not stop the others, and makes the exit status 1.
"""

import argparse
import os
import pkgutil
import subprocess
import sys
import traceback
from importlib import import_module
from pathlib import Path

from benchmarks.timing import DATA
from pcd_ros.environment import tuned

SPEED_TITLES = "| Feature | Interface | Input | ms | Peer | Its ms | Ratio |\n|---|---|---|--:|---|--:|--:|"
# The first rewrites a file of the package. The second compares the product with variants of itself.
NO_FIGURES = ("accuracy.detector_ranges", "accuracy.ablation")


def every_benchmark() -> list[str]:
    """By name, the quick ones first."""
    found = [
        each.name
        for group in ("speed", "accuracy")
        for each in pkgutil.iter_modules([str(Path(__file__).with_name(group))], f"{group}.")
    ]
    return [name for name in found if name not in NO_FIGURES] + ["unattended"]


def named(name: str) -> list[str]:
    """The benchmarks that a name on the command line stands for."""
    every = every_benchmark()
    if found := [each for each in every if each in (name, f"speed.{name}") or each.startswith(f"{name}.")]:
        return found
    raise argparse.ArgumentTypeError(f"there is no benchmark {name}; there are {', '.join(every)}")


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def print_speed(name: str) -> bool:
    """Its rows of the speed table. False if it failed."""
    try:
        for row in import_module(f"benchmarks.{name}").measure():
            peer = [row.peer, figure(row.peer_ms), figure(row.peer_ms / row.ms)] if row.peer_ms else [""] * 3
            print("|", " | ".join([row.feature, row.interface, row.size, figure(row.ms), *peer]), "|", flush=True)
    except Exception:
        traceback.print_exc()
        return False
    return True


def print_figures(name: str) -> bool:
    """Under its own command, in a process of its own. False if it failed."""
    print(f"\n## python -m benchmarks.{name}\n", flush=True)
    return not subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", type=named, metavar="NAME")
    chosen = [name for names in parser.parse_args().names for name in names] or every_benchmark()
    os.environ.update(tuned(os.environ), ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
    if not DATA.is_dir():
        print("PCD_TEST_DATA names no folder, so what needs the recordings is left out or fails.", file=sys.stderr)
    timed = [name for name in chosen if name.startswith("speed.")]
    if timed:
        print(SPEED_TITLES)
    failed = [name for name in timed if not print_speed(name)]
    failed += [name for name in chosen if name not in timed and not print_figures(name)]
    if failed:
        print(f"Failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
