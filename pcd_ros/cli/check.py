"""`pcd check`: the expectations of a scenario or a settings file, on a replay or against live nodes."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pcd_ros.cli import options
from pcd_ros.errors import InputError
from pcd_ros.files import require_writable, scratch_folder

if TYPE_CHECKING:
    from pcd_ros.settings import Settings
    from pcd_ros.simulation.scenario import Scenario
    from pcd_ros.tools.checks.result import Result
    from pcd_ros.tools.checks.transport import Transport


def register(commands: Any) -> None:
    parser = commands.add_parser("check", help="judge expectations on a scenario or a bag")
    parser.add_argument("source", metavar="INPUT", help="a built-in scenario, a scenario's YAML file, or a bag")
    parser.add_argument("--live", action="store_true", help="play to nodes on the DDS domain instead of replaying")
    options.add_settings(parser)
    add_scripted_option(parser)
    add_bench_options(parser)
    parser.set_defaults(run=run)


def add_scripted_option(parser: argparse.ArgumentParser) -> None:
    """--scripted, which `scenario_of` reads."""
    scripted = "take a scenario's detections from its labels, to try the rest of the chain quickly"
    parser.add_argument("--scripted", action="store_true", help=scripted)


def add_bench_options(parser: argparse.ArgumentParser) -> None:
    """What `pcd check` and `pcd simulate` share."""
    parser.add_argument("--seed", type=int, help="in place of the scenario's")
    parser.add_argument("--junit", metavar="XML", help="write the verdicts to this file too")
    parser.add_argument("--namespace", default="/pcd", type=options.namespace, help="of live nodes (default: /pcd)")
    waits = "seconds to wait for live nodes that are to be judged (default: 30)"
    parser.add_argument("--wait", type=options.positive, default=30.0, metavar="S", help=waits)


def run(args: argparse.Namespace) -> int:
    from pcd_ros.simulation.scenario import is_scenario

    if args.junit:
        require_writable(Path(args.junit))
    if args.live and (args.model or args.profile):
        raise InputError("--model and --profile cannot reach live nodes; give them to `pcd run`")
    scenario = scenario_of(args) if is_scenario(args.source) else None
    if (args.seed is not None or args.scripted) and not scenario:
        raise InputError(f"{'--scripted' if args.scripted else '--seed'} applies to a scenario, not to a bag")
    settings = scenario.settings(options.settings(args)) if scenario else options.settings(args)
    if not (settings.expectations or args.live):
        raise InputError(f"there is nothing to check: neither {args.source} nor a --config states expectations")
    return check_scenario(scenario, settings, args) if scenario else _check_bag(Path(args.source), settings, args)


def scenario_of(args: argparse.Namespace) -> Scenario:
    """The scenario that the source, --seed and --scripted name."""
    from pcd_ros.simulation.scenario import load_scenario

    scenario = load_scenario(args.source, args.seed)
    if args.scripted:
        scenario = scenario.scripted()
    if scenario.under_test and args.model:
        raise InputError(f"--model would not be run: {args.source} gets its detections from the labels")
    return scenario


def check_scenario(scenario: Scenario, settings: Settings, args: argparse.Namespace) -> int:
    """Render first, so that playing keeps real time and leaves the processor to the nodes."""
    from pcd_ros.simulation.drive import write_bag
    from pcd_ros.tools.checks.judge import Judge

    Judge(settings)  # refuses a wrong name before the long part
    with scratch_folder() as folder:
        write_bag(scenario, folder / "drive", progress=True, labels=False)
        return _check_bag(folder / "drive", settings, args)


def _check_bag(path: Path, settings: Settings, args: argparse.Namespace) -> int:
    from pcd_ros.tools.checks import outputs

    results, transport = _play(path, settings, args) if args.live else (_replay(path, settings), None)
    if results:
        print(outputs.table(results))
    if transport and transport.envelopes:
        print(outputs.transport_table(transport))
    if args.junit:
        outputs.write_junit(results, Path(args.junit), transport)
    return outputs.exit_status(results)


def _play(path: Path, settings: Settings, args: argparse.Namespace) -> tuple[list[Result], Transport]:
    from pcd_ros.nodes.bench import run_bench
    from pcd_ros.recordings.bag import Bag

    with Bag(path) as bag:
        return run_bench(bag, settings, args.namespace, args.wait if settings.expectations else 0.0)


def _replay(path: Path, settings: Settings) -> list[Result]:
    from pcd_ros.tools.checks.result import Result
    from pcd_ros.tools.replay.job import Job
    from pcd_ros.tools.replay.run import replay

    with scratch_folder() as out:
        return [Result(**row) for row in replay(Job(path, out, settings))["checks"]]
