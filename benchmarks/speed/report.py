"""The report, `pcd compare`, `pcd export` and `pcd watch`, each on a small and a large input."""

import io
import math
import tempfile
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from support.recorded_misses import RATE, bag_with_misses, replayed

from benchmarks.long_drive import long_drive, page_of
from benchmarks.timing import Timing, median_ms, pcd_ms
from benchmarks.two_detectors import FRAMES, detected, scaled, traffic
from pcd_ros.envelope.stage import EnvelopeStage
from pcd_ros.envelope.types import Sector, Status
from pcd_ros.messages import Packet
from pcd_ros.outputs import pack, topics
from pcd_ros.recordings.tables import write_samples
from pcd_ros.scoring.types import InputHealth, QualityReport
from pcd_ros.settings import Settings
from pcd_ros.tools.watch.heard import Heard
from pcd_ros.tools.watch.screen import screen


def measure() -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as scratch:
        yield from (_report(hours, drops) for hours, drops in ((0.05, 3), (8, 1_000)))
        yield from (_compare(Path(scratch), objects) for objects in (30, 10_000))
        yield from (_export(Path(scratch), seconds) for seconds in (30, 200))
        yield from (_watch(cameras) for cameras in (1, 6))


def _report(hours: float, drops: int) -> Timing:
    drive = long_drive(hours, drops)
    start = time.perf_counter()
    size = f"{60 * hours:g} min, {len(drive.samples):,} samples, a page of {len(page_of(drive)) / 1e3:.0f} kB"
    return Timing("a replay's metric, findings and page", "Python", size, 1e3 * (time.perf_counter() - start))


def _compare(folder: Path, objects: int) -> Timing:
    """With ids that do not agree, which is the harder pairing."""
    before = detected(traffic(objects), 0)
    write_samples(folder / "before.csv", scaled(before, 0.95))
    write_samples(folder / "after.csv", replace(before, track=before.track + 1))
    took = pcd_ms("compare", folder / "before.csv", folder / "after.csv", "--out", folder / "compared")
    return Timing("pcd compare --out", "CLI", f"{objects:,} objects, {objects * FRAMES:,} samples", took)


def _export(folder: Path, seconds: int) -> Timing:
    with redirect_stdout(io.StringIO()):
        out = replayed(bag_with_misses(folder / f"{seconds}.mcap", seconds), folder / f"out{seconds}")
    took = pcd_ms("export", out, "--out", folder / "set")
    return Timing("pcd export", "CLI", f"{len(list(folder.glob('set/*.jpg')))} of {seconds * RATE:,} frames", took)


def _watch(cameras: int) -> Timing:
    """What it does in a second: decode every message, and draw five screens."""
    settings, heard = Settings(), Heard("/pcd", 0.0)
    inputs = tuple(InputHealth("image", f"/camera{number}", 0.0, 0.1) for number in range(cameras))
    edges = list(pairwise(np.linspace(-math.pi, math.pi, 3 * cameras + 1)))
    sectors = [
        Sector(*edge, name, "/camera", Status.OK, at, "") for name in settings.classes for at, edge in enumerate(edges)
    ]
    report = QualityReport(0.0, traffic(1), inputs=inputs)
    messages = [
        (topics.ENVELOPE, pack.envelope_message(EnvelopeStage(settings, 0.0).update(0.0), 0.0, ""), 10),
        (topics.COVERAGE, pack.coverage_message(sectors, 0.0, ""), 1),
        (topics.SAMPLES, pack.report_message(report, ""), 10 * cameras),
    ]
    packets = [Packet.of(topic, 0.0, message) for topic, message, rate in messages for _ in range(rate)]

    def second() -> None:
        for packet in packets:
            heard.add(replace(packet), 0.0)
        for _ in range(5):
            screen(heard, 0.0, 120, 40)

    return Timing("pcd watch, for each second", "Python", f"cameras: {cameras}", median_ms(second))
