"""Hours behind one car through the quality and envelope stages: memory, and how many ids that car gets.

One simulated stretch of street is driven over and over with rising stamps. Every minute the LiDAR drops out for
5 s, and every third minute the radar with it. Give the number of hours; 8 take about a quarter of an hour.
"""

import gc
import os
import sys
from dataclasses import replace
from pathlib import Path

from benchmarks.range_data import simulated
from pcd_ros.envelope.stage import EnvelopeStage
from pcd_ros.sensors.types import Cloud, ImageHealth, Links, RadarReturns
from pcd_ros.settings import Settings

LAP = 20  # s
GAP = 30  # m to the car ahead
STREET = {
    "duration": LAP,
    "camera": {"rate": 2},
    "lidar": {"beams": 32, "lowest": -9, "field_of_view": 66, "step": 0.3},
    "actors": [{"kind": "sedan", "x": GAP, "speed": 12}],
    "traffic": {"parked": 40, "oncoming": 20, "pedestrians": 20, "hedges": 20},
}


def silent(data, elapsed):
    in_dropout = 30 <= elapsed % 60 < 35
    return in_dropout and (isinstance(data, Cloud) or (isinstance(data, RadarReturns) and elapsed % 180 < 60))


def main(hours):
    street = simulated(STREET).seen(within=70)
    quality, envelope = street.stage(Settings()), EnvelopeStage(Settings(), street.start)
    ids, samples, updated = set(), 0, street.start
    print("| Driven | Samples | Ids of the car ahead | Resident memory | Python allocations |\n|---|---|---|---|---|")
    for lap in range(round(hours * 3600 / LAP)):
        for now, topic, data in street.events:
            now += lap * LAP
            if silent(data, now - street.start) or (lap and isinstance(data, Links)):
                continue
            data = data if isinstance(data, Links) else replace(data, stamp=data.stamp + lap * LAP)
            quality.receive(topic, data, now)
            if isinstance(data, ImageHealth):
                envelope.add_image_health(data, now)
            for report in quality.poll(now):
                envelope.add_report(report, now)
                samples += len(report.samples)
                ids |= {view.track for view in report.references if not view.unscored and is_ahead(view)}
            if now - updated >= 0.1:
                envelope.update(now)
                updated = now
        minutes = (lap + 1) * LAP / 60
        if minutes == 10 or minutes % 60 == 0:
            gc.collect()
            memory = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
            print(
                f"| {minutes:.0f} min | {samples} | {len(ids)} | {memory:.1f} MB | {sys.getallocatedblocks()} |",
                flush=True,
            )


def is_ahead(view):
    centre = 480  # of the image
    return view.box[0] < centre < view.box[2] and abs(view.distance - GAP) < 5


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 8)
