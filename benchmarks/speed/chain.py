"""The three stages together: the cost of a frame, and of a replay."""

import gc
import json
import os
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from support.replays import passing_cars

from benchmarks.timing import DATA, Timing, median_ms, pcd_ms
from pcd_ros.detector.session import Session
from pcd_ros.detector.stage import DetectorStage
from pcd_ros.pipeline import Pipeline
from pcd_ros.recordings.bag import Bag
from pcd_ros.sensors.topics import Selection, choose_inputs
from pcd_ros.settings import Settings
from pcd_ros.simulation.drive import Drive
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.steps import Shot

STREET = {
    "duration": 5,
    "seed": 11,
    "camera": {"width": 1920, "height": 1080, "encoding": "bgr8"},
    "lidar": {"field_of_view": 360, "step": 0.16},
    "traffic": {"parked": 120, "oncoming": 50, "crossing": 5, "pedestrians": 80, "hedges": 20},
    "detector": {},
}
WARM_UP = 5  # frames
TIMED_PER_CORE = 16  # inferences, from which those of a whole bag are scaled
LOG = "inputs: {detections: /yolox/detections, objects: /lidar/objects}"


def measure() -> Iterator[Timing]:
    yield from _frames()
    yield Timing("pcd --help", "CLI", "", median_ms(lambda: pcd_ms("--help"), 7))
    with tempfile.TemporaryDirectory() as scratch:
        if DATA.exists():
            yield from _bags(Path(scratch))
        yield from _tables(Path(scratch))


def _frames() -> Iterator[Timing]:
    """From serialised messages to the envelope, with a scripted detector's boxes among the messages."""
    scenario = Scenario.model_validate(STREET)
    drive = Drive(scenario)
    packets = [packet for packet in drive.packets() if packet.topic in drive.roles]
    selection = Selection(drive.roles, cameras=tuple(drive.cameras))
    pipeline = Pipeline(scenario.settings(Settings()), selection, packets[0].time)
    gc.freeze()  # as the nodes do
    shot_at = [time.perf_counter() for event in pipeline.run(packets) if isinstance(event.data, Shot)]
    gc.unfreeze()
    costs = 1e3 * np.diff(shot_at[WARM_UP:])
    for name, cost in {"median": np.median(costs), f"worst of {len(costs)}": costs.max()}.items():
        yield Timing(f"a frame without the detector, {name}", "Python", "raw 1080p, full sweeps, radar", float(cost))


def _bags(scratch: Path) -> Iterator[Timing]:
    cores = len(os.sched_getaffinity(0))
    for name in ("night_highway", "kitti_city"):
        bag, out = DATA / "bags" / name, scratch / name
        each = inference_ms(bag, cores)
        ms = pcd_ms("replay", bag, "--out", out)
        frames = json.loads((out / "summary.json").read_bytes())["frames"]["images"]
        size = f"{name}, {frames} frames"
        yield Timing("replay", "CLI", size, ms, f"onnxruntime alone, on the same {cores} cores", frames * each)
    yield Timing("replay again, from the cache", "CLI", size, pcd_ms("replay", bag, "--out", out))
    (scratch / "log.yaml").write_text(LOG)
    log = [DATA / "bags" / "kitti_log", "--config", scratch / "log.yaml", "--end", 120]
    yield Timing("replay", "CLI", "kitti_log, 2 min without images", pcd_ms("replay", *log, "--out", scratch / "log"))


def inference_ms(path: Path, cores: int) -> float:
    """For each frame, with the model loaded, the tensors ready, and a frame on each core, which is the quickest way."""
    settings = Settings(detector={"threads": 1, "provider": "cpu"})
    stage = DetectorStage(settings)
    with Bag(path, end=0.5) as bag:
        selection = choose_inputs(bag.topics, settings.inputs, bag.peek)
        events = Pipeline(settings, selection, bag.span[0]).run(bag.packets(selection.roles))
        shot = [event.data for event in events if isinstance(event.data, Shot)][-1]
    session, tensors = Session(stage.path, threads=1), [stage.prepare(shot.frame, shot.view)[0]]
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(session.run, tensors * cores))
        start = time.perf_counter()
        count = len(list(pool.map(session.run, tensors * cores * TIMED_PER_CORE)))
        return 1e3 * (time.perf_counter() - start) / count


def _tables(scratch: Path) -> Iterator[Timing]:
    for minutes in (1, 10):
        table = passing_cars(scratch / "table.csv", cars=60 * minutes)
        yield Timing("replay", "CLI", f"a table of {minutes} min", pcd_ms("replay", table, "--out", scratch / "table"))
