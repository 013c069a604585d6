"""The live range against a known truth and on real detectors' tables: python -m benchmarks.accuracy.envelope [PART...]

The parts are steady, step, slide, image, tables and kinds. No seed from 100,000 up was used in tuning.
"""

import itertools
import sys
from dataclasses import replace

import numpy as np

from benchmarks.known_traffic import envelopes, real_tables, steady, traffic
from benchmarks.traffic import true_pcd
from pcd_ros.envelope.stage import EnvelopeStage
from pcd_ros.scoring.types import InputHealth, QualityReport
from pcd_ros.sensors.types import ImageHealth
from pcd_ros.settings import DEFAULT_RULES, Settings
from pcd_ros.tools.report.falls import falls
from pcd_ros.tools.report.planner import sharp_drops

RULES = [DEFAULT_RULES["nominal"], DEFAULT_RULES["braking"]]
VEHICLES = Settings(classes={"vehicle": ("car",)})
OTHER_KINDS = [(50, 10, 0.7), (100, 25, 0.7), (80, 8, 0.7), (80, 15, 2.0), (80, 15, 0.2)]  # reach, width, arrivals
DAYLIGHT = ImageHealth(
    0.0, "camera", 960, 540, 0.5, 0.05, 0.5, False, skylight=0.85, veil=0.2, edge_height=0.45, edge_width=1.6, noise=2.0
)
TUNNEL = replace(DAYLIGHT, brightness=0.1, skylight=0.2)


def drive(samples, seconds, settings=VEHICLES):
    """(ticks, 2) assured ranges under RULES, the numbers of sharp drops and of falls, and that of regime changes."""
    rows = np.array(
        [
            (each.estimates[1].assured_range, each.estimates[2].assured_range, each.max_speed, each.regime)
            for each in envelopes(samples, seconds, settings)
        ]
    )
    return rows[:, :2], (len(sharp_drops(rows[:, 2])), len(falls(rows[:, 1]))), int(rows[-1, 3])


def truth(reach, width=15.0):
    return np.array([true_pcd(reach, rule.quality, rule.probability, width) for rule in RULES])


def seconds_until(holds, ticks):
    """For each rule, until (ticks, 2) `holds` is true for so many ticks on end; the whole time if it never is."""
    lasting = np.lib.stride_tricks.sliding_window_view(holds, ticks, axis=0).all(2)
    return np.where(lasting.any(0), lasting.argmax(0), len(holds)) / 10


def pair(values, form):
    return " / ".join(format(value, form) for value in values)


def starts(count, first_seed):
    """Seeds, each with the time of a change, so that young and full models are both tried."""
    return zip(range(first_seed, first_seed + count), itertools.cycle([60, 120, 180, 240]))


def steady_traffic(reach=80, width=15.0, arrivals=0.7, count=18):
    seeds = range(100_000, 100_000 + count)
    ranges, drops, changes = zip(
        *(drive(traffic(seed, 600, steady(reach), width, arrivals), 600) for seed in seeds), strict=True
    )
    share = np.array(ranges) / truth(reach, width)
    print(
        f"steady, reach {reach}, width {width:g}, arrivals {arrivals}: "
        f"above the truth {pair((share > 1).mean((0, 1)), '.1%')}, "
        f"median share {pair(np.median(share[:, 600:], (0, 1)), '.3f')}; "
        f"{pair(np.sum(drops, 0), 'd')} sharp drops / falls and {sum(changes)} false changes in {count / 6:.1f} h"
    )


def other_kinds():
    for kind in OTHER_KINDS:
        steady_traffic(*kind, count=3)


def step():
    reactions, shares, recoveries = [], [], []
    for seed, start in starts(48, 110_000):
        times = [start - 1e-3, start, start + 40 - 1e-3, start + 40]
        ranges = drive(traffic(seed, start + 80, _through(times, [80, 40, 40, 80])), start + 80)[0][start * 10 :]
        reactions.append(seconds_until(ranges[:400] <= truth(40), 50))
        shares.append(np.median(ranges[:400], 0) / truth(40))
        recoveries.append(seconds_until(ranges[400:] >= 0.7 * truth(80), 1))
    print(
        f"reach halved, {len(reactions)} runs: reaction median {pair(np.median(reactions, 0), '.1f')} s, "
        f"90th percentile {pair(np.percentile(reactions, 90, axis=0), '.1f')} s; "
        f"then {pair(np.median(shares, 0), '.2f')} of the truth; "
        f"back to 0.7 in {pair(np.median(recoveries, 0), '.0f')} s"
    )


def slide():
    for width in (15.0, 8.0):
        sliding = np.array([truth(reach, width) for reach in np.linspace(80, 40, 1200)])
        shares = [
            drive(traffic(seed, start + 120, _through([start, start + 120], [80, 40]), width), start + 120)[0][
                start * 10 :
            ]
            / sliding
            for seed, start in starts(16, 120_000)
        ]
        print(
            f"reach slides to half in 2 minutes, width {width:g}, {len(shares)} runs: above the truth "
            f"{pair(np.mean(np.array(shares) > 1, (0, 1)), '.1%')}, mean share {pair(np.mean(shares, (0, 1)), '.2f')}"
        )


def image():
    """A tunnel from 90 to 180 s, and again on an empty road from 200 to 210 s."""
    samples = traffic(130_000, 190, lambda time: np.where((time >= 90) & (time < 180), 40, 80))
    inputs = (InputHealth("lidar", "/lidar", 0.0, 0.1),)
    stage, ranges = EnvelopeStage(VEHICLES, 0.0), []
    for tick in range(2200):
        now, dark = tick / 10, 900 <= tick < 1800 or 2000 <= tick < 2100
        stage.add_image_health(replace(TUNNEL if dark else DAYLIGHT, stamp=now), now)
        report = QualityReport(now, samples[np.rint(samples.time * 10) == tick], inputs=inputs, reach=200.0)
        stage.add_report(replace(report, is_frame=True), now)
        ranges.append(stage.update(now).assured_range)
    short = np.array(ranges) <= truth(40)[1]
    print(
        f"an unknown tunnel: short enough after {short[900:].argmax() / 10} s; the same tunnel again: "
        f"{ranges[2050]:.0f} m after {short[2000:].argmax() / 10} s, "
        f"and {ranges[-1]:.0f} m {short[2100:].argmin() / 10} s after it"
    )


def real_detectors():
    for name, samples in real_tables():
        kind = "pedestrian" if "pedestrian" in name else "vehicle"  # the tables have no column for it
        settings, named = Settings(classes={kind: ()}), replace(samples, class_name=np.full(len(samples), kind))
        rules = [settings.rules_of(kind)[title] for title in ("nominal", "braking")]
        ranges, drops, changes = drive(named, samples.time.max() + 0.1, settings)
        before = ranges[np.maximum(np.rint(samples.time * 10).astype(int) - 1, 0)]
        inside = samples.distance[:, None] <= before
        met = [
            np.mean(samples.quality[rows] > rule.quality)
            for rule, rows in zip(rules, inside.T, strict=True)
            if rows.any()
        ]
        print(
            f"{name}: inside the range {pair(inside.mean(0), '.0%')} of samples, of which {pair(met, '.1%')} meet the "
            f"rule; median {pair(np.median(ranges, 0), '.0f')} m; "
            f"{pair(drops, 'd')} sharp drops / falls and {changes} changes in {len(ranges) / 10:.0f} s"
        )


def _through(times, reaches):
    return lambda time: np.interp(time, times, reaches)


PARTS = {
    "steady": steady_traffic,
    "step": step,
    "slide": slide,
    "image": image,
    "tables": real_detectors,
    "kinds": other_kinds,
}

if __name__ == "__main__":
    print("Pairs are nominal / braking.")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
