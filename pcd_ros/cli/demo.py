"""`pcd demo`: the whole chain, with default settings, on a simulated drive that turns from clear to rain."""

import argparse
import signal
from pathlib import Path
from typing import Any

PROFILE = "demo-profile.yaml"
SETTLED = 3.0  # s that are left out of the figures after the start, and after the rain is at its full


def register(commands: Any) -> None:
    parser = commands.add_parser("demo", help="try the whole chain on a simulated drive into rain")
    parser.add_argument("--out", type=Path, default=Path("out/demo"), metavar="DIR", help="default: out/demo")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from multiprocessing import get_context

    from pcd_ros.files import scratch_folder
    from pcd_ros.recordings.results import require_folder
    from pcd_ros.settings.file import load_settings
    from pcd_ros.simulation.drive import write_bag
    from pcd_ros.simulation.scenario import load_scenario
    from pcd_ros.tools.replay.job import Job
    from pcd_ros.tools.replay.run import replay

    require_folder(args.out)
    earlier, today, profile = load_scenario("demo_profile"), load_scenario("demo"), args.out / PROFILE
    rain = today.weather["rain"]
    # The simulator uses one core, so a second process renders the second drive. An interrupt is left to this one.
    with (
        scratch_folder() as folder,
        get_context("spawn").Pool(1, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool,
    ):
        rendering = pool.apply_async(write_bag, (today, folder / "demo"), {"labels": False})
        print(
            f"First, a simulated drive of {earlier.duration:g} s in sun and rain makes a profile. No labels are used."
        )
        write_bag(earlier, folder / "earlier", progress=True, labels=False)
        replay(Job(folder / "earlier", folder / "out", load_settings(None)), progress=True, profile_to=profile)
        print(f"Then {today.duration:g} s on another street, with that profile and with rain from {rain.start:g} s on.")
        rendering.get()
        settings = load_settings(None, {"envelope.profile": str(profile)})
        summary = replay(Job(folder / "demo", args.out, settings), progress=True)
    spans = {"clear": (SETTLED, rain.start), "rain": (rain.start + rain.ramp + SETTLED, today.duration)}
    print(planner_table(args.out / "planner.csv", summary["start"], spans))
    print(f"Report: {(args.out / 'report.html').absolute()}")
    return 0


def planner_table(path: Path, start: float, spans: dict[str, tuple[float, float]]) -> str:
    """What the planner got between each pair of seconds after `start`."""
    import csv
    from statistics import median

    from pcd_ros.tools.report.text_table import TextTable, aligned

    with path.open(encoding="utf-8", newline="") as file:
        ticks = list(csv.DictReader(file))
    rows = []
    for name, (first, last) in spans.items():
        within = [tick for tick in ticks if first <= float(tick["time"]) - start < last]
        ranges, speeds = ([float(tick[column]) for tick in within] for column in ("assured_range", "max_speed"))
        rows.append([name, f"{median(ranges):.1f} m", f"{min(ranges):.1f} m", f"{median(speeds):.1f} m/s"])
    return aligned(TextTable(["The planner gets", "Median range", "Lowest", "Median speed limit"], rows, names=1))
