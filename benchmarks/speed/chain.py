"""The three stages together: the cost of a frame, and of a replay."""

import gc
import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from support.replays import passing_cars

from benchmarks.timing import DATA, Timing, median_ms, pcd_ms
from pcd_ros.detector.stage import DetectorStage
from pcd_ros.envelope.stage import EnvelopeStage
from pcd_ros.scoring.stage import QualityStage
from pcd_ros.sensors.image_health import ImageMonitor
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.types import Frame, Role
from pcd_ros.settings import Settings
from pcd_ros.simulation.drive import Drive, write_bag
from pcd_ros.simulation.scenario import Scenario

STREET = {
    "duration": 10,
    "seed": 11,
    "traffic": {"parked": 120, "oncoming": 50, "crossing": 5, "pedestrians": 80, "hedges": 20},
}
HEAVY = STREET | {
    "camera": {"width": 1920, "height": 1080, "encoding": "bgr8"},
    "lidar": {"field_of_view": 360, "step": 0.16},
}
WARM_UP = 5  # frames


def measure() -> Iterator[Timing]:
    yield from _frames(STREET | {"camera": {"encoding": "bgr8"}})
    yield from _frames(HEAVY)
    yield Timing("pcd --help", "CLI", "", median_ms(lambda: pcd_ms("--help"), 7))
    with tempfile.TemporaryDirectory() as scratch:
        yield from _replays(Path(scratch))


def _frames(scenario: dict) -> Iterator[Timing]:
    """From serialised messages to the envelope, with the time inside onnxruntime taken off."""
    settings, drive = Settings(detector={"threads": 1}), Drive(Scenario.model_validate(scenario))
    packets = [packet for packet in drive.packets() if packet.topic in drive.roles]
    intake, detector, monitor = Intake(settings), DetectorStage(settings), ImageMonitor("")
    quality, envelope = QualityStage(settings, packets[0].time), EnvelopeStage(settings, packets[0].time)
    gc.freeze()  # as the nodes do
    costs, points, objects = [0.0], [], []
    for packet in packets:
        role, now = drive.roles[packet.topic], packet.time
        start = time.perf_counter()
        data = intake.decode(role, packet)
        if isinstance(data, Frame):
            health = monitor.measure(data)
            envelope.add_image_health(health, now)
            quality.receive(packet.topic, health, now)
            quality.receive("detections", detector.detect(data), now)
            envelope.update(now)
            costs.append(-detector.timing_ms["inference"])
        else:
            quality.receive(packet.topic, data, now)
            if role in (Role.CAMERA_INFO, Role.TF_STATIC):
                detector.receive(data)
        for report in quality.poll(now):
            envelope.add_report(report, now)
            objects += [len(report.references)] * report.is_frame
        costs[-1] += 1e3 * (time.perf_counter() - start)
        points += [len(data.points)] if role is Role.LIDAR else []
    gc.unfreeze()
    size = f"raw {health.height}p, {np.mean(points):,.0f} points, radar, {np.mean(objects):.0f} objects in view"
    for name, share in (("median", 50), ("99th percentile", 99)):
        yield Timing(f"all but inference, {name}", "Python", size, float(np.percentile(costs[WARM_UP:-1], share)))


def _replays(scratch: Path) -> Iterator[Timing]:
    write_bag(Scenario.model_validate(STREET | {"duration": 40}), scratch / "street", labels=False)
    for bag in filter(Path.exists, [DATA / "bags" / "night_highway", DATA / "bags" / "kitti_city", scratch / "street"]):
        out = scratch / f"{bag.name}-out"
        ms = pcd_ms("replay", bag, "--out", out)
        summary = json.loads((out / "summary.json").read_bytes())
        frames = summary["frames"]["images"]
        size = f"{bag.name}, {frames} frames"
        yield Timing(
            "replay", "CLI", size, ms, "its inference alone, in turn", frames * summary["timing_ms"]["inference"]
        )
        yield Timing("replay again, from the cache", "CLI", size, pcd_ms("replay", bag, "--out", out))
    for minutes in (1, 30):
        table = passing_cars(scratch / "table.csv", cars=60 * minutes)
        yield Timing("replay", "CLI", f"a table of {minutes} min", pcd_ms("replay", table, "--out", scratch / "table"))
    tables = [passing_cars(scratch / f"{number}.csv", cars=600) for number in range(4)]
    singly = sum(pcd_ms("replay", table, "--out", scratch / "table") for table in tables)
    ms = pcd_ms("replay", *tables, "--out", scratch / "fleet")
    yield Timing("fleet replay", "CLI", "4 tables of 10 min", ms, "one after another", singly)
