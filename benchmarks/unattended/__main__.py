"""`pcd run` under random kills, hangs, silent topics and a full disk, in real time.

A scripted detector drives past traffic, and loses most of its reach half-way. The vehicle has a growing profile, which
by then speaks for the detector. The exit status is 1 if the limit was ever too high, or over 10 s of evidence were
lost. The disk is a small file system in a mount namespace, so this needs `unshare -rm`. Run it on an idle machine.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support.ros import Domain

from benchmarks.unattended.judge import Record, problems, table
from benchmarks.unattended.vehicle import FAULTS, Vehicle
from pcd_ros.envelope.profile import load_profile
from pcd_ros.places import IN_MEMORY
from pcd_ros.simulation.drive import write_bag
from pcd_ros.simulation.scenario import Scenario

REACH, REACH_LEFT = 70.0, 25.0  # m, before and after the detector's failure
WARM_UP, LAST_STRETCH = 30.0, 15.0  # s without faults
PAUSE = 2.0, 6.0  # s between a recovery and the next fault
FULL_DISK_SHARE = 0.4  # of the faults
DISK = "PCD_BENCHMARK_DISK"
# A memory of its own too, so that a power cut can wipe what the nodes have put there.
MOUNT = f'mount -t tmpfs -o size=32m none "${DISK}" && mount -t tmpfs none {IN_MEMORY} && exec "$@"'


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600.0)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if DISK not in os.environ:
            again = ["unshare", "-rm", "sh", "-c", MOUNT, "sh", sys.executable, "-m", __package__, *sys.argv[1:]]
            return subprocess.run(again, env=os.environ | {DISK: folder}, check=False).returncode
        record = driven(Path(folder), Path(os.environ[DISK]), args.seconds, args.seed)
    found = problems(record)
    print(table(record), *found or ["The limit was never too high, and no fault lost over 10 s."], sep="\n")
    return bool(found)


def driven(folder: Path, disk: Path, seconds: float, seed: int) -> Record:
    scenario = {
        "duration": seconds,
        "seed": seed,
        "camera": {"rate": 5, "width": 640, "height": 360},
        "lidar": {"beams": 32, "step": 0.3},
        "traffic": {"parked": 60, "oncoming": 30},
        "detector": {
            "vehicle": REACH,
            "failures": {"worn": {"kind": "short_reach", "reach": REACH_LEFT, "start": seconds / 2}},
        },
    }
    write_bag(Scenario.model_validate(scenario), folder / "drive", progress=True, labels=False)
    draw, faults = random.Random(seed), []
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    with Domain(folder) as domain, Vehicle(domain, disk, folder / "drive") as vehicle:
        time.sleep(WARM_UP)
        deck: list[str] = []  # every fault comes before any comes again
        while time.monotonic() < vehicle.began + seconds - LAST_STRETCH:
            deck = deck or draw.sample(list(FAULTS), len(FAULTS))
            faults.append(vehicle.suffer(deck.pop(), on_a_full_disk=draw.random() < FULL_DISK_SHARE))
            time.sleep(draw.uniform(*PAUSE))
        vehicle.finish()
    reaches = (REACH, REACH_LEFT, vehicle.began + seconds / 2)
    return Record(vehicle.settings, faults, *vehicle.heard, load_profile(vehicle.profile), *reaches)


if __name__ == "__main__":
    sys.exit(main())
