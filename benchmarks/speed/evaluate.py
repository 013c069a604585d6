"""`pcd evaluate` and `pcd import`."""

import io
import json
import tempfile
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from statistics import median

import cv2
import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from benchmarks.timing import Timing, median_ms, pcd_ms
from pcd_ros.recordings.annotated.types import Layout
from pcd_ros.recordings.tables import write_samples
from pcd_ros.samples import Samples
from pcd_ros.settings import Settings
from pcd_ros.simulation.drive import write_bag
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.tools.evaluation.images import Judged, image_runs

SENSORRAINFALL_IMAGES = 1_231
RESULTS_PER_IMAGE = 20
IMPORTED_IMAGES = 100


def measure() -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        yield from _tables(folder, 10_000, repeats=3)
        yield from _tables(folder, 1_000_000, repeats=1)
        yield from (_labelled_bag(folder, seconds) for seconds in (2, 20))
        yield _coco_results(folder)
        yield _import(folder)


def _tables(folder: Path, rows: int, repeats: int) -> Iterator[Timing]:
    random, path, size = np.random.default_rng(0), folder / "samples.csv", f"{rows:,} rows"
    distance = random.uniform(4, 150, rows)
    iou = 0.95 / (1 + np.exp((distance - 80) / 15 + random.normal(size=rows)))
    time, box = 1.7e9 + np.arange(rows) / 100, random.uniform(0, 1000, (rows, 4))
    samples = Samples.of(distance, iou, 0.9, time=time, track=np.arange(rows) // 50, box=box)
    write_samples(path, samples)
    for title, more in (("pcd evaluate", ()), ("pcd evaluate --out", ("--out", folder / "page"))):
        yield Timing(title, "CLI", size, median(pcd_ms("evaluate", path, *more) for _ in range(repeats)))


def _labelled_bag(folder: Path, seconds: int) -> Timing:
    """With recorded detections, since inference has rows of its own."""
    sensors = {"camera": {"rate": 5, "width": 160, "height": 90}, "lidar": {"beams": 16, "field_of_view": 60}}
    scenario = Scenario.model_validate(sensors | {"duration": seconds, "traffic": {"parked": 60}, "detector": {}})
    bag, _, settings = write_bag(scenario, folder / f"drive{seconds}")
    return Timing("pcd evaluate BAG", "CLI", f"{5 * seconds} frames", pcd_ms("evaluate", bag, "--config", settings))


def _labels(path: Path, images: int) -> list[dict]:
    """An approach to one car."""
    annotations = [
        {"id": n, "image_id": n, "category_id": 1, "bbox": [900, 500, 1800 / d, 1500 / d], "distance": d}
        | {"area": 1.0, "iscrowd": 0}
        for n, d in enumerate(np.linspace(250, 4, images).tolist(), 1)
    ]
    listed = [{"id": n, "file_name": f"{n}.jpg", "width": 1920, "height": 1080} for n in range(1, images + 1)]
    content = {"info": {}, "images": listed, "annotations": annotations, "categories": [{"id": 1, "name": "car"}]}
    path.write_text(json.dumps(content))
    return annotations


def _coco_results(folder: Path) -> Timing:
    random, labels, results = np.random.default_rng(0), folder / "labels.json", folder / "results.json"
    found = [
        {"image_id": label["image_id"], "category_id": 1, "score": random.random()}
        | {"bbox": (label["bbox"] + random.uniform(0, 3, 4)).tolist()}
        for label in _labels(labels, SENSORRAINFALL_IMAGES) * RESULTS_PER_IMAGE
    ]
    results.write_text(json.dumps(found))

    def ours() -> None:
        list(image_runs([labels], Judged(results=[results]), Layout(Settings())))

    def theirs() -> None:
        with redirect_stdout(io.StringIO()):
            truth = COCO(str(labels))
            judge = COCOeval(truth, truth.loadRes(str(results)), "bbox")
            judge.evaluate()
            judge.accumulate()

    size = f"{SENSORRAINFALL_IMAGES:,} images, {len(found):,} results"
    return Timing(
        "samples and AP from results", "Python", size, median_ms(ours, 1), "pycocotools", median_ms(theirs, 1)
    )


def _import(folder: Path) -> Timing:
    download = folder / "download"
    download.mkdir()
    _labels(download / "labels.json", IMPORTED_IMAGES)
    picture = cv2.resize(np.random.default_rng(0).integers(0, 255, (135, 240, 3), np.uint8), (1920, 1080))
    data = cv2.imencode(".jpg", picture)[1].tobytes()
    for number in range(1, IMPORTED_IMAGES + 1):
        (download / f"{number}.jpg").write_bytes(data)
    run = partial(pcd_ms, "import", "sensorrainfall", download, "--out", folder / "bags")
    return Timing("pcd import sensorrainfall", "CLI", f"{IMPORTED_IMAGES} images of 1080p", median_ms(run, 1))
