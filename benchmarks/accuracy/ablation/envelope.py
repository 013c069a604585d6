"""Each mechanism of the envelope off in turn: python -m benchmarks.accuracy.ablation.envelope [MECHANISM...]

A cell is the mean difference from the whole envelope, paired by seed or by sequence, with its standard error. All
figures are under the braking rule. Decide on the default runs, and then look at --held-out once.
The runs have no detector that loses a share of its objects or is dead at first, so run the tests before deleting one.
"""

import argparse
import pickle
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.accuracy import real_range
from benchmarks.accuracy.envelope import DAYLIGHT, VEHICLES, truth
from benchmarks.known_traffic import traffic
from pcd_ros.envelope.evidence import change, expectation, knowledge, known_conditions, ledger, model
from pcd_ros.envelope.profile import pool, write_profile
from pcd_ros.envelope.stage import EnvelopeStage
from pcd_ros.envelope.table import TableEnvelope
from pcd_ros.metric import bound
from pcd_ros.samples import NO_SAMPLES, Samples
from pcd_ros.scoring.types import QualityReport
from pcd_ros.settings import Settings
from pcd_ros.tools.report.planner import sharp_drops

RATE = 5  # Hz of the generated drives, which is half the usual rate and half the cost
SEEDS = 14
NEXT_TO_NOTHING = 1e-9


def plain_factors(probability):
    return expectation.LEVEL


# By mechanism: the module, the name in it, and what takes its place.
MECHANISMS = {
    "FADING": (model, "FADING", NEXT_TO_NOTHING),
    "GOING_ON": (model, "GOING_ON", 1.0),
    "exponent by rule": (model, "range_factors", plain_factors),
    "GLIMPSE": (change, "GLIMPSE", NEXT_TO_NOTHING),
    "SHARED": (knowledge, "SHARED", 1.0),
    "DRIFT_ODDS": (change, "DRIFT_ODDS", 0.0),
    "DRIFT_TAKES": (change, "DRIFT_TAKES", 0),
    "KEPT_RISK": (bound, "KEPT_RISK", bound.RISK),
    "LAG": (ledger, "LAG", 0.0),
    "BEYOND": (expectation, "BEYOND", 0.0),
    "ODD_MISSES": (expectation, "ODD_MISSES", expectation.ODD_SHARE / expectation.GRADES),
    "SURPRISES": (expectation, "SURPRISES", 0.0),
    "MIN_OBJECTS": (expectation, "MIN_OBJECTS", 1.0),
    "CLEARLY_INSIDE": (known_conditions, "CLEARLY_INSIDE", 1.0),
}
NOT_IN_GENERATED_TRAFFIC = ("SHARED", "CLEARLY_INSIDE")  # it has one class and no images


def driven(seed, width, times, reaches):
    """The range over the true PCD at each tick, while the reach goes through `reaches` at `times`."""
    samples = traffic(seed, times[-1], lambda time: np.interp(time, times, reaches), width)
    frame, ticks = np.rint(samples.time * 10), np.arange(round(times[-1] * RATE))
    samples = samples[frame % (10 // RATE) == 0]
    ends = samples.time.searchsorted((np.append(ticks, len(ticks)) - 0.5) / RATE)
    table, ranges = TableEnvelope(VEHICLES, 0.0), []
    for tick in ticks:
        table.add_report(QualityReport(tick / RATE, samples[ends[tick] : ends[tick + 1]]), tick / RATE)
        ranges.append(table.stage.update(tick / RATE).assured_range)
    shortfall = 80 - truth(80, width)[1]
    return np.array(ranges) / (np.interp(ticks / RATE, times, reaches) - shortfall)


def seconds_until(holds):
    return (holds.argmax() if holds.any() else len(holds)) / RATE


def generated(seed):
    """A reach that is halved for 30 s, and one that slides to half. Every other seed has a sharp curve."""
    width, start = (15.0, 8.0)[seed % 2], 90
    step = driven(
        seed, width, [0, start - 1e-3, start, start + 30 - 1e-3, start + 30, start + 55], [80, 80, 40, 40, 80, 80]
    )
    slide = driven(seed + 1000, width, [0, 60, 180], [80, 80, 40])[60 * RATE :]
    steady, halved, after = np.split(step, [start * RATE, (start + 30) * RATE])
    return {
        "steady: % of truth": 100 * steady[60 * RATE :].mean(),
        "halved: s too long": np.sum(halved > 1) / RATE,
        "halved: % of truth": 100 * np.median(halved),
        "back in s": seconds_until(after >= 0.7),
        "slide: % too long": 100 * np.mean(slide > 1),
        "slide: % of truth": 100 * slide.mean(),
    }


def at_an_edge(seed):
    """Light that flickers by a few per cent at the edge of a known condition."""
    rng, stage = np.random.default_rng(seed), EnvelopeStage(VEHICLES, 0.0)
    for tick in range(30 * RATE):
        now, light = tick / RATE, 1.0 if tick < 12 * RATE else rng.normal(0.54, 0.02)
        stage.add_image_health(replace(DAYLIGHT, stamp=now, skylight=light * DAYLIGHT.skylight), now)
        stage.add_report(QualityReport(now, Samples.of([50.0], 0.9, time=now) if tick == RATE else NO_SAMPLES), now)
    return {"edge: changes": stage.update(now).regime}


class RealLog:
    """Every other sequence of kitti_log, each with a profile of all the others."""

    def __init__(self, detector, first, kept, folder):
        path = (kept or folder) / f"{detector}.pickle"
        if not path.exists():
            path.write_bytes(pickle.dumps(real_range.recorded(detector, "lidar")))
        reports, labelled, gaps = pickle.loads(path.read_bytes())
        parts = real_range.cut(reports, gaps)
        profiles = [real_range.driven(part, Settings())[0].profile() for part in parts]
        self.pcd = [real_range.labelled_pcd(labelled, name) for name in real_range.CLASSES]
        self.drives = []
        for index in range(first, len(parts), 2):
            others = folder / f"{detector}-{index}.yaml"
            write_profile(pool(profiles[:index] + profiles[index + 1 :]), others)
            self.drives.append((parts[index], Settings(envelope={"profile": str(others)})))

    def figures(self):
        for reports, settings in self.drives:
            envelopes = real_range.driven(reports, settings)[1]
            top, vehicles = np.array([(each.assured_range, each.estimates[2].assured_range) for each in envelopes]).T
            yield {
                "real: % of PCD": 100 * top.mean() / min(self.pcd),
                "real vehicles: % of PCD": 100 * vehicles.mean() / self.pcd[0],
                "real vehicles: s under half": np.sum(vehicles < self.pcd[0] / 2) / 10,
                "real: sharp drops": len(sharp_drops(np.array([each.max_speed for each in envelopes]))),
                "real: s too long": np.sum((top > min(self.pcd)) | (vehicles > self.pcd[0])) / 10,
            }


def measured(seeds, logs, with_traffic=True):
    """By figure, its value in each run."""
    runs = [generated(seed) for seed in seeds if with_traffic] + [at_an_edge(seed) for seed in seeds[:4]]
    runs += [each for log in logs for each in log.figures()]
    names = dict.fromkeys(name for run in runs for name in run)
    return {name: np.array([run[name] for run in runs if name in run]) for name in names}


def row(title, figures, whole):
    def cell(name):
        if name not in figures:
            return ""
        differences = figures[name] - whole[name]
        return f"{differences.mean():+.1f} ± {differences.std(ddof=1) / np.sqrt(len(differences)):.1f}"

    return f"| {title} | {' | '.join(map(cell, whole))} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mechanisms", nargs="*", default=list(MECHANISMS), help="default: all")
    parser.add_argument("--held-out", action="store_true", help="other seeds, the odd sequences, and RRC")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the quality reports, to be used again")
    args = parser.parse_args()
    seeds = np.arange(SEEDS) + (200_000 if args.held_out else 2000)
    with tempfile.TemporaryDirectory() as folder:
        chosen = [("yolox", 1), ("rrc", 0), ("rrc", 1)] if args.held_out else [("yolox", 0)]
        logs = [RealLog(*each, args.keep, Path(folder)) for each in chosen if real_range.BAG.exists()]
        whole = measured(seeds, logs)
        print(f"| Without | {' | '.join(whole)} |\n|---|{'---|' * len(whole)}")
        print(f"| (the whole) | {' | '.join(f'{each.mean():.1f}' for each in whole.values())} |", flush=True)
        for name in args.mechanisms:
            with patch.object(*MECHANISMS[name]):
                print(row(name, measured(seeds, logs, name not in NOT_IN_GENERATED_TRAFFIC), whole), flush=True)


if __name__ == "__main__":
    main()
