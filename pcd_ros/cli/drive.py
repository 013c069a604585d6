"""`pcd drive`: a scenario in closed loop, with a vehicle that obeys the limit."""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pcd_ros.cli import check, options
from pcd_ros.errors import InputError
from pcd_ros.files import require_writable

if TYPE_CHECKING:
    from pcd_ros.simulation.scenario import Scenario
    from pcd_ros.tools.replay.job import Job

PROFILE = "profile.yaml"


def register(commands: Any) -> None:
    parser = commands.add_parser("drive", help="drive a scenario in closed loop, under the limit")
    parser.add_argument("source", metavar="SCENARIO", help="a built-in scenario, or a scenario's YAML file")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="folder for the results")
    parser.add_argument("--ignore-limit", action="store_true", help="work the limit out, but do not obey it")
    options.add_settings(parser)
    making = f"first drive along a busy street in the same weather, and start from that as DIR/{PROFILE}"
    parser.add_argument("--make-profile", action="store_true", help=making)
    live = "be a node that follows your planner's commands, and judge the nodes on the DDS domain"
    parser.add_argument("--live", action="store_true", help=live)
    command = "with --live: a Twist, TwistStamped or Control (default: /cmd_vel or /control/command/control_cmd)"
    parser.add_argument("--command", dest="command_topic", type=options.namespace, metavar="TOPIC", help=command)
    parser.add_argument("--use-sim-time", action="store_true", help="with --live: follow /clock, not real time")
    check.add_scripted_option(parser)
    check.add_bench_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from pcd_ros.recordings.results import require_folder
    from pcd_ros.simulation.scenario import is_scenario
    from pcd_ros.tools.checks.judge import Judge
    from pcd_ros.tools.checks.outputs import exit_status, write_junit
    from pcd_ros.tools.checks.result import Result
    from pcd_ros.tools.drive.onboard import with_profile
    from pcd_ros.tools.drive.run import drive
    from pcd_ros.tools.drive.survey import make_profile
    from pcd_ros.tools.drive.text import drive_text
    from pcd_ros.tools.replay.job import Job

    if not is_scenario(args.source):
        raise InputError(f"{args.source} is not a scenario; a recording cannot be driven, only replayed")
    if args.make_profile and args.profile:
        raise InputError("give --make-profile or --profile, not both")
    if args.live and (args.ignore_limit or args.make_profile):
        raise InputError("--ignore-limit and --make-profile do not go with --live, where your own nodes drive")
    if not args.live and (args.command_topic or args.use_sim_time):
        raise InputError("--command and --use-sim-time need --live")
    if args.junit:
        require_writable(Path(args.junit))
    require_folder(args.out)
    scenario = check.scenario_of(args)
    settings = scenario.settings(options.settings(args))
    Judge(settings)  # refuses a wrong name before the long part
    if args.make_profile:
        make_profile(scenario, settings, args.out / PROFILE, progress=True)
        settings = with_profile(settings, args.out / PROFILE)
    job = Job(Path(args.source), args.out, settings)
    summary = _live(scenario, job, args) if args.live else drive(scenario, job, not args.ignore_limit, progress=True)
    print(drive_text(summary), f"Report: {args.out / 'report.html'}", sep="\n")
    results = [Result(**each) for each in summary["checks"]]
    if args.junit:
        write_junit(results, Path(args.junit))
    return exit_status(results)


def _live(scenario: Scenario, job: Job, args: argparse.Namespace) -> dict[str, Any]:
    from pcd_ros.nodes.simulator_node import Hookup, drive_live
    from pcd_ros.tools.drive.run import OUTPUTS, checked
    from pcd_ros.tools.replay.run import write_folder

    job, hookup = checked(scenario, job), Hookup(args.namespace, args.command_topic or "", args.use_sim_time, args.wait)
    return write_folder(job, partial(drive_live, scenario, job.settings, hookup), OUTPUTS)
