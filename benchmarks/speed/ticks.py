"""The envelope's ticks with twelve cameras and full profiles: python -m benchmarks.speed.ticks [SECONDS]"""

import gc
import math
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from support.envelope import CLEAR, joined, traffic

from benchmarks.timing import Timing
from pcd_ros.envelope.profile import Profile, pool, profile_of, write_profile
from pcd_ros.envelope.stage import EnvelopeStage
from pcd_ros.messages import serialize
from pcd_ros.outputs.ticks import EnvelopeOutputs
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import InputHealth, QualityReport
from pcd_ros.settings import Settings

CAMERAS, SECONDS = 12, 120
REACH = {"vehicle": 60, "pedestrian": 40, "cyclist": 45}
HALF_VIEW = 0.6  # rad


def measure(seconds: int = SECONDS) -> Iterator[Timing]:
    images = [replace(CLEAR, frame_id=f"camera{number}", camera=f"/{number}") for number in range(CAMERAS)]
    (conditions,) = profile_of(_street(1, 2200, 1.0), Settings(), CLEAR).cameras.values()
    cameras = (next(iter(profile_of(_street(1, 5, 1.0), Settings(), image).cameras)) for image in images)
    with tempfile.TemporaryDirectory() as folder:
        write_profile(pool([Profile(dict.fromkeys(cameras, conditions))]), path := Path(folder) / "full.yaml")
        start = time.perf_counter()
        stage = EnvelopeStage(Settings(envelope={"profile": str(path)}), 0.0)
        size = (
            f"{CAMERAS} cameras, 3 classes of {min(each.objects for each in conditions[0].classes.values()):,} objects"
        )
        yield Timing("start the envelope", "Python", size, 1e3 * (time.perf_counter() - start))
    costs = _costs(stage, images, seconds)
    for name, ms in {
        "median": np.median(costs),
        "99th percentile": np.percentile(costs, 99),
        "longest": max(costs),
    }.items():
        yield Timing(f"envelope tick with its messages, {name}", "Python", size, float(ms))


def _street(seed: int, seconds: float, arrivals: float) -> Samples:
    """With bearings and heights, and one poor frame in twenty."""
    classes = enumerate(REACH.items())
    samples = joined(*(traffic(seed + 10 * at, seconds, reach, arrivals, 0, name, 10) for at, (name, reach) in classes))
    bearing, height = np.arctan((samples.track % 7 - 3) * 2 / samples.distance), 1.2 + samples.track % 3 / 2
    quality = samples.quality * (np.random.default_rng(seed).random(len(samples)) > 0.05)
    return replace(samples, bearing=bearing, height=height, quality=quality)


def _costs(stage: EnvelopeStage, images: list, seconds: int) -> list[float]:
    """The processor's milliseconds, so that other work on the machine does not count."""
    outputs, inputs = EnvelopeOutputs(stage, "/envelope", "base_link"), (InputHealth("lidar", "/lidar", 0.0, 0.1),)
    streets = [_street(100 * number + 100, seconds, 0.3) for number in range(CAMERAS)]
    ends = [each.time.searchsorted(np.arange(10 * seconds + 1) / 10 - 0.05) for each in streets]
    for _, message in outputs.messages(stage.update(0.0), 0.0):  # a node's first tick, before it has any input
        serialize(message)
    gc.freeze()  # as the nodes do
    costs = []
    for tick in range(10 * seconds):
        now = tick / 10
        for number, image in enumerate(images):
            facing, samples = math.tau * number / CAMERAS, streets[number][slice(*ends[number][tick : tick + 2])]
            report = QualityReport(now, samples, inputs=inputs, reach=200.0, is_frame=True, camera=image.camera)
            stage.add_image_health(replace(image, stamp=now), now)
            stage.add_report(replace(report, field_of_view=(facing - HALF_VIEW, facing + HALF_VIEW), speed=10.0), now)
        start = time.thread_time()
        envelope = stage.update(now)
        for _, message in outputs.messages(envelope, now):
            serialize(message)
        costs.append(1e3 * (time.thread_time() - start))
    assert envelope.assured_range and envelope.estimates[0].objects > 1700
    return costs


if __name__ == "__main__":
    for timing in measure(*map(int, sys.argv[1:])):
        print(timing)
