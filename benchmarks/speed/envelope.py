"""The envelope stage, without a profile and with the largest that one condition can have."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from support.envelope import joined, traffic

from benchmarks.timing import Timing, median_ms
from pcd_ros.envelope.profile import load_profile, pool, profile_of, save_profile
from pcd_ros.envelope.table import TableEnvelope
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import QualityReport
from pcd_ros.settings import Settings

SECONDS = 120


def measure() -> Iterator[Timing]:
    profile = profile_of(_town(1, 2400), Settings())
    size = "2 classes of 2,048 and 720 objects"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "profile.yaml"
        yield Timing("save a profile", "Python", size, median_ms(partial(save_profile, profile, path), 3))
        yield Timing("load a profile", "Python", size, median_ms(partial(load_profile, path), 3))
        yield Timing("pool two profiles", "Python", size, median_ms(partial(pool, [profile, profile]), 3))
        for start, settings in [
            ("no profile", Settings()),
            ("that profile", Settings(envelope={"profile": str(path)})),
        ]:
            table = TableEnvelope(settings, 0.0)
            costs = _costs(table, _town(20, SECONDS))
            for name, ms in (
                ("mean", np.mean(costs)),
                ("99th percentile", np.percentile(costs, 99)),
                ("longest", max(costs)),
            ):
                yield Timing(f"envelope update, {name}", "Python", f"3 classes, 3 rules, {start}", float(ms))
    yield Timing("spline and change points", "Python", "2 classes", median_ms(table.stage.curves))


def _town(seed: int, seconds: float) -> Samples:
    return joined(
        traffic(seed, seconds, rate=10), traffic(seed + 8, seconds, 40, 0.3, class_name="pedestrian", rate=10)
    )


def _costs(table: TableEnvelope, samples: Samples) -> list[float]:
    ends, costs = samples.time.searchsorted(np.arange(10 * SECONDS + 1) / 10 - 0.05), []
    for tick in range(10 * SECONDS):
        report = QualityReport(tick / 10, samples[ends[tick] : ends[tick + 1]])
        start = time.perf_counter()
        table.add_report(report, report.stamp)
        table.stage.update(report.stamp)
        costs.append(1e3 * (time.perf_counter() - start))
    return costs
