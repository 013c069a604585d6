"""The risk for each encounter, on generated traffic and against labels: python -m benchmarks.accuracy.encounters"""

from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.accuracy.real_range import BAG, recorded
from benchmarks.known_traffic import steady, traffic
from pcd_ros.metric.risk import Risk
from pcd_ros.samples import Samples
from pcd_ros.settings import Settings
from pcd_ros.tools.report.parts import fails_braking
from pcd_ros.tools.report.risk import met_in

SETTINGS = Settings()
SPEED = 12.0  # m/s
DRIVES, SECONDS = 200, 300
SPEEDS = (8.3, 13.9)  # m/s: 30 and 50 km/h


def risk_of(samples: Samples, speed: float, class_name: str = "") -> Risk:
    samples = replace(samples, camera=np.full(len(samples), ""))
    return met_in(samples, ~fails_braking(samples, SETTINGS), speed, SETTINGS).risk("", class_name)


def with_spells(seed: int) -> Samples:
    """The reach halves for 10 s at a time, for a twentieth of the time, as it would against a low sun."""
    is_poor = np.random.default_rng([seed, 1]).random(SECONDS // 10 + 4) < 0.05
    return traffic(seed, SECONDS, lambda time: np.where(is_poor[(time // 10).astype(int) + 1], 30.0, 65.0))


def in_groups(seed: int) -> Samples:
    """Four side by side, who are found or missed together."""
    one = traffic(seed, SECONDS, steady(55), arrivals=0.25)
    return Samples.join([replace(one, track=4 * one.track + member) for member in range(4)])


def coverage() -> None:
    """The truth is the share over all drives together."""
    print("| Traffic | True share | Late a drive | The bound holds: share | in 100 km | if all were independent |")
    print("|---|--:|--:|--:|--:|--:|")
    kinds = {f"reach {reach} m": partial(traffic, seconds=SECONDS, reach=steady(reach)) for reach in (45, 55, 65)}
    for name, drive in {**kinds, "groups of four": in_groups, "poor spells": with_spells}.items():
        risks = [risk_of(drive(seed), SPEED) for seed in range(DRIVES)]
        whole = Risk.pooled(risks)
        share, count = whole.late / whole.judged, whole.late / DRIVES
        holds = [
            np.mean([each.upper_share() >= share for each in risks]),
            np.mean([each.upper_count() >= count for each in risks]),
            np.mean([each._replace(clustering=1.0).upper_share() >= share for each in risks]),
        ]
        print(f"| {name} | {share:.1%} | {count:.1f} |", " | ".join(f"{each:.1%}" for each in holds), "|")


def against_labels() -> None:
    print("\n| Detector | Class | m/s | Labels: late | PointRCNN as the reference: late | Its bound |")
    print("|---|---|--:|--:|--:|--:|")
    for detector in ("yolox", "rrc"):
        reports, labelled, _ = recorded(detector, "lidar")
        samples = Samples.join([report.samples for _, report in reports])
        for name, speed in ((name, speed) for name in ("vehicle", "pedestrian") for speed in SPEEDS):
            truth, ours = risk_of(labelled, speed, name), risk_of(samples, speed, name)
            cells = (f"{each.late} of {each.judged}, {each.late / each.judged:.1%}" for each in (truth, ours))
            print(f"| {detector} | {name} | {speed} |", " | ".join(cells), f"| {ours.upper_share():.1%} |")


if __name__ == "__main__":
    coverage()
    if BAG.exists():
        against_labels()
