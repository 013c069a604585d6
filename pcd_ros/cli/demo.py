"""`pcd demo`: one simulated drive into rain with default settings, with the limit and without it."""

import argparse
import signal
from pathlib import Path
from typing import Any

PROFILE = "demo-profile.yaml"


def register(commands: Any) -> None:
    parser = commands.add_parser("demo", help="drive a simulated street into rain, with and without the limit")
    parser.add_argument("--out", type=Path, default=Path("out/demo"), metavar="DIR", help="default: out/demo")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from multiprocessing import get_context

    from pcd_ros.files import scratch_folder
    from pcd_ros.recordings.results import require_folder
    from pcd_ros.settings import Settings
    from pcd_ros.simulation.drive import write_bag
    from pcd_ros.simulation.scenario import load_scenario
    from pcd_ros.tools.drive.onboard import with_profile
    from pcd_ros.tools.drive.run import drive, drive_unlimited
    from pcd_ros.tools.drive.text import drive_text
    from pcd_ros.tools.replay.job import Job
    from pcd_ros.tools.replay.run import replay

    require_folder(args.out)
    earlier, today, profile = load_scenario("demo_profile"), load_scenario("demo"), args.out / PROFILE
    # The drive with no limit needs no profile, so a second process begins it at once. An interrupt is left to this one.
    with get_context("spawn").Pool(1, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        unlimited = pool.apply_async(drive_unlimited, (today, Settings()), {"cores": 1})
        print(f"First, {earlier.duration:g} s of simulated driving in sun and rain make a profile. No labels are used.")
        with scratch_folder() as folder:
            write_bag(earlier, folder / "earlier", progress=True, labels=False)
            replay(Job(folder / "earlier", folder / "out", Settings()), progress=True, profile_to=profile)
        print(f"Then a vehicle drives {today.length:g} m of another street twice, with the limit and without it.")
        print(f"Rain sets in after {today.weather['rain'].start:g} s, and farther on somebody stands in the lane.")
        job = Job(Path("demo"), args.out, with_profile(Settings(), profile))
        summary = drive(today, job, obeys=True, progress=True, unlimited=unlimited.get)
    print(drive_text(summary), f"Report: {(args.out / 'report.html').absolute()}", sep="\n")
    return 0
