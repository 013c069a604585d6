"""The verdicts of the built-in scenarios that have expectations, on a replay. About a minute for each."""

import argparse
import tempfile
from pathlib import Path

from pcd_ros.settings import Settings
from pcd_ros.simulation.drive import write_bag
from pcd_ros.simulation.scenario import built_in_names, load_scenario
from pcd_ros.tools.replay.job import Job
from pcd_ros.tools.replay.run import replay


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=built_in_names(), help="default: all")
    parser.add_argument("--scripted", action="store_true", help="in place of the default detector")
    args = parser.parse_args()
    print("| Scenario | Check | Result | Measured |\n|---|---|---|---|")
    for name in args.names:
        scenario = load_scenario(name)
        if not any(each.on_envelope for each in scenario.expectations.values()):
            continue
        if args.scripted:
            scenario = scenario.scripted()
        with tempfile.TemporaryDirectory() as folder:
            write_bag(scenario, Path(folder, "drive"), labels=False)
            checks = replay(Job(Path(folder, "drive"), Path(folder, "out"), scenario.settings(Settings())))["checks"]
        for check in checks:
            print(f"| `{name}` | {check['name']} | {check['outcome']} | {check['measured']} |", flush=True)


if __name__ == "__main__":
    main()
