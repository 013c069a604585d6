"""The real DETR, which `pcd model fetch` has put in the cache."""

import os
import subprocess
import sys

import cv2
import numpy as np
import onnx
import pytest
from support.detector import with_graphs

from pcd_ros import boxes
from pcd_ros.detector.default_model import RANGES, default_model, float_model
from pcd_ros.detector.export.footage import spread_frames
from pcd_ros.detector.quantise import integer_tensors
from pcd_ros.detector.session import Session
from pcd_ros.detector.stage import DetectorStage
from pcd_ros.detector.views import View
from pcd_ros.recordings.labels import read_labels
from pcd_ros.scoring.matching import match_detections
from pcd_ros.sensors.types import Frame
from pcd_ros.settings import Settings
from pcd_ros.settings.file import read_yaml
from pcd_ros.simulation.varied_frames import varied_frames


def default_stage(threads=1):
    return DetectorStage(Settings(detector={"provider": "cpu", "threads": threads}))


@pytest.fixture(scope="module")
def stage():
    return default_stage()


@pytest.fixture(scope="module")
def street():
    return Frame(0.0, "camera", next(varied_frames()))


def fetch_offline(cache, tmp_path):
    offline = {"PCD_CACHE": str(cache), "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    command = [sys.executable, "-m", "pcd_ros", "model", "fetch", "--precision", "int8"]
    return subprocess.run(command, env=os.environ | offline, capture_output=True, text=True)


@pytest.mark.parametrize(("bag", "within"), [("night_highway", 45), ("kitti_city", 30)])
def test_near_vehicles_are_found_in_real_frames(stage, data, bag, within):
    labels, qualities = read_labels(data / "bags" / f"{bag}.labels.csv"), []
    for frame in spread_frames(data / "bags" / bag, Settings(), 4):
        here = labels[np.abs(labels.time - frame.stamp) < 1e-3]
        matches = match_detections(here.box, here.class_name, stage.detect(frame))
        near = here.scorable & (here.class_name == "vehicle") & (here.distance < within)
        qualities.extend((matches.iou * matches.confidence)[near])
    assert len(qualities) >= 3
    assert min(qualities) > 0.5


def test_results_do_not_depend_on_the_run_or_the_threads(stage, street):
    first = stage.detect(street)
    for again in (stage.detect(street), default_stage(threads=3).detect(street)):
        assert np.array_equal(again.box, first.box)
        assert np.array_equal(again.confidence, first.confidence)


def test_int8_sees_what_the_float_weights_see(stage, street):
    model = float_model(for_int8=True)
    assert list(read_yaml(RANGES)) == integer_tensors(model)
    inputs, placement = stage.prepare(street)
    exact = stage.signature.decode(Session(model.SerializeToString()).run(inputs), placement.canvas)
    cars = placement.to_frame(exact.box[exact.scores[:, 3] > 0.95])
    found = stage.detect(street)
    assert len(cars) >= 2
    assert boxes.iou(cars, found.box[found.confidence > 0.8]).max(axis=1).mean() > 0.9


def test_profiles_of_the_first_release_still_name_this_detector(stage):
    assert stage.identity == "f3105b11e1b2de78-0.34MP-c5ea"


def test_the_half_precision_model_finds_the_same_as_a_gpu_runs_it(stage, street, tmp_path, monkeypatch):
    monkeypatch.setenv("PCD_CACHE", str(tmp_path))
    monkeypatch.setattr("pcd_ros.detector.cuda_graphs.WARM_UPS", 0)  # a CPU has nothing to capture
    half = DetectorStage(Settings(detector={"provider": "cpu", "precision": "fp16", "threads": 1, "megapixels": 0.1}))
    assert half.model_hash.startswith("3a0d6d5ae9215e81")  # as in the profiles of the first release
    frame, view = Frame(0.0, "camera", cv2.resize(street.bgr, (1921, 1081))), View(rows=(100, 1000))
    frame.bgr.flags.writeable = False
    expected, found = half.detect(frame, view), with_graphs(half).detect(frame, view)
    assert half.graphs.captured == 1
    sure = expected.box[expected.confidence > 0.9]
    assert boxes.iou(sure, found.box[found.confidence > 0.85]).max(axis=1).min() > 0.93
    assert boxes.iou(sure[:2], stage.detect(frame).box).max(axis=1).min() > 0.7


def test_no_weight_can_saturate_a_cpu_without_vnni():
    constants = onnx.load(default_model("int8")).graph.initializer
    weights = [onnx.numpy_helper.to_array(each) for each in constants if each.data_type == onnx.TensorProto.INT8]
    assert 2 * 255 * max(np.abs(each.astype(int)).max() for each in weights) <= np.iinfo(np.int16).max


def test_a_vehicle_with_no_network_starts_from_the_one_copied_file(tmp_path):
    model = default_model("int8")
    (tmp_path / model.name).write_bytes(model.read_bytes())
    result = fetch_offline(tmp_path, tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert str(tmp_path / model.name) in result.stdout


def test_with_no_network_and_no_cache_one_line_says_what_to_do(tmp_path):
    result = fetch_offline(tmp_path / "cache", tmp_path)
    assert result.returncode == 2
    (line,) = result.stderr.splitlines()
    assert "pcd model fetch" in line
