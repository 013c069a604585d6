"""How the default detector fares on the simulator's four approaches, against its labels."""

import argparse
from itertools import pairwise

import numpy as np

from pcd_ros.detector.stage import DetectorStage
from pcd_ros.metric import evaluate
from pcd_ros.samples import Samples
from pcd_ros.sensors.images import decode_image
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Settings
from pcd_ros.simulation.drive import Drive
from pcd_ros.simulation.scenario import load_scenario
from pcd_ros.tools.evaluation.labelled import score_labels

CONDITIONS = ("clear_day", "rainy_day", "rainy_night_lit", "rainy_night")
NEAR = {"vehicle": (8, 40), "pedestrian": (8, 20)}  # m; on a clear day quality should be above 0.6 here
BANDS = (8, 20, 40, 60, 100, 250)  # m


def labelled_samples(condition: str, seed: int, detector: DetectorStage) -> Samples:
    drive = Drive(load_scenario(condition, seed))
    images = (packet for packet in drive.packets() if drive.roles[packet.topic] is Role.IMAGE)
    return score_labels(drive.labels(), [detector.detect(decode_image(packet.message)) for packet in images])


def between(samples: Samples, near: float, far: float) -> np.ndarray:
    return samples.quality[(samples.distance >= near) & (samples.distance <= far)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed, detector = parser.parse_args().seed, DetectorStage(Settings())
    bands = list(pairwise(BANDS))
    print("| Scenario | Class | aPCD | Lowest quality near |", *(f"{near} to {far} m |" for near, far in bands))
    print("|---" * (4 + len(bands)) + "|")
    for condition in CONDITIONS:
        samples = labelled_samples(condition, seed, detector)
        for name, near in NEAR.items():
            own = samples.of_class(name)
            apcd = evaluate(own.distance, own.quality).apcd
            means = (f"{between(own, *band).mean():.2f} |" for band in bands)
            print(f"| `{condition}` | {name} | {apcd:.1f} m | {between(own, *near).min():.2f} |", *means, flush=True)


if __name__ == "__main__":
    main()
