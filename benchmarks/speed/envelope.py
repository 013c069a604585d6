"""The envelope stage, early in a drive and after an hour, and the image statistics."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np
from support.envelope import traffic

from benchmarks.timing import Timing, median_ms
from pcd_ros.envelope.stage import EnvelopeStage
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import QualityReport
from pcd_ros.sensors.image_health import ImageMonitor
from pcd_ros.sensors.types import Frame
from pcd_ros.settings import Settings

HOUR = 3600
MINUTE = 600  # updates


def measure() -> Iterator[Timing]:
    samples = Samples.join(
        [traffic(1, HOUR, arrivals=0.7, rate=10), traffic(9, HOUR, 40, 0.3, class_name="pedestrian", rate=10)]
    )
    samples = samples[samples.time.argsort()]
    ends = samples.time.searchsorted(np.arange(10 * HOUR + 1) / 10 - 0.05)
    stage, costs = EnvelopeStage(Settings(), 0.0, watch_inputs=False), []
    for tick in range(10 * HOUR):
        report = QualityReport(tick / 10, samples[ends[tick] : ends[tick + 1]])
        start = time.perf_counter()
        stage.add_report(report, report.stamp)
        stage.update(report.stamp)
        costs.append(1e3 * (time.perf_counter() - start))
    for size, minute in (("the first minute", costs[:MINUTE]), ("after an hour", costs[-MINUTE:])):
        for name, ms in (("mean", np.mean(minute)), ("99th percentile", np.percentile(minute, 99))):
            yield Timing(f"envelope update, {name}", "Python", f"2 classes, 3 rules, {size}", float(ms))
    yield Timing("spline and change points", "Python", "2 classes, after an hour", median_ms(stage.curves))
    for height, width in ((480, 640), (1080, 1920)):
        frame = Frame(0.0, "camera", np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8))
        yield Timing("image statistics", "Python", f"{height}p", median_ms(partial(ImageMonitor("").measure, frame)))
