"""How often `pcd compare` fails a detector that is slightly worse, and one that is just as good.

Run: python -m benchmarks.accuracy.compare [TRIALS]
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.timing import DATA
from benchmarks.two_detectors import detected, scaled, traffic
from pcd_ros.recordings.tables import read_samples
from pcd_ros.samples import Samples
from pcd_ros.settings import Settings
from pcd_ros.tools.compare.pairing import pair
from pcd_ros.tools.compare.result import compare_runs
from pcd_ros.tools.compare.runs import Run

CLASSES = ("vehicle", "pedestrian", "cyclist")
Case = Callable[[int], tuple[Samples, Samples]]  # the baseline and the candidate of a seed


def generated(objects: int, factor: float) -> Case:
    """Three classes. With a factor of 1 the detectors are two draws of the same one."""

    def case(seed: int) -> tuple[Samples, Samples]:
        drive = traffic(objects * len(CLASSES), seed, CLASSES)
        baseline = detected(replace(drive, height=np.ones(len(drive))), 2 * seed)  # one size is less to measure
        return baseline, scaled(baseline, factor) if factor < 1 else detected(baseline, 2 * seed + 1)

    return case


def real(objects: int, factor: float) -> Case:
    """KITTI's cars. With a factor of 1, a coin gives each car's RRC result to one side, YOLOv3's to the other."""
    pairs = pair(*(read_samples(DATA / "series" / name) for name in ("rrc_car.csv", "yolov3_car.csv")))

    def case(seed: int) -> tuple[Samples, Samples]:
        random, count = np.random.default_rng(seed), pairs.baseline.track.max() + 1
        some = pairs[random.permutation(count)[pairs.baseline.track] < objects]
        rrc, yolo = some.baseline, some.candidate
        if factor < 1:
            return yolo, scaled(yolo, factor)
        heads = (random.random(count) < 0.5)[rrc.track]
        first, second = (replace(rrc, quality=np.where(side, rrc.quality, yolo.quality)) for side in (heads, ~heads))
        return first, second

    return case


def measure(case: Case, trials: int) -> tuple[float, float]:
    """The share of trials that fail, and the share of classes whose interval of aPCD holds 0."""
    failed, holds_zero = [], []
    for seed in range(trials):
        compared = compare_runs(*(Run(Path("run"), each) for each in case(seed)), Settings(), 0.1)
        failed.append(bool(compared.worse))
        intervals = (each.whole.apcd.interval for each in compared.classes.values())
        holds_zero += [low <= 0 <= high for low, high in intervals]
    return float(np.mean(failed)), float(np.mean(holds_zero))


def main(trials: int) -> None:
    """Print a Markdown table."""
    print("| Traffic | Objects a class | Candidate | Trials | Fails | Interval holds 0 |\n|---|---|---|---|---|---|")
    for source in (generated, real) if DATA.is_dir() else (generated,):
        for objects in (10, 60):
            for title, factor, count in (("as good", 1.0, trials), ("confidence times 0.95", 0.95, trials // 4)):
                fails, holds = measure(source(objects, factor), count)
                print(f"| {source.__name__} | {objects} | {title} | {count} | {fails:.1%} | {holds:.0%} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 120)
