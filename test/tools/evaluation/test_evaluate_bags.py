import json
from xml.etree import ElementTree

import numpy as np
import pytest
from support.bags import write_mcap
from support.labelled_images import numbers, pcd, refusal
from support.replays import passing_cars

from pcd_ros.recordings.bag import Bag
from pcd_ros.recordings.labels import read_labels
from pcd_ros.recordings.tables import read_samples
from pcd_ros.simulation.drive import write_bag
from pcd_ros.simulation.scenario import Scenario

SCENARIO = {
    "duration": 4,
    "speed": 12,
    "camera": {"rate": 4, "width": 160, "height": 90},
    "lidar": {"beams": 16, "field_of_view": 60},
    "actors": [{"kind": "sedan", "x": 60}],
    "detector": {},
}


@pytest.fixture(scope="module")
def drive(tmp_path_factory):
    """The bag, its label table and its settings."""
    return write_bag(Scenario.model_validate(SCENARIO), tmp_path_factory.mktemp("simulated") / "drive")


def test_what_the_simulator_writes_is_evaluated_however_it_is_named(capsys, drive, tmp_path):
    bag, labels, settings = drive
    printed = numbers(capsys, bag, "--config", settings, "--out", tmp_path)
    assert printed["samples"] == read_labels(labels).scorable.sum()
    assert printed["apcd"] > 30
    assert len(read_samples(tmp_path / "scored-recorded-drive.csv")) == printed["samples"]
    assert numbers(capsys, bag, labels, "--config", settings) == printed
    assert "name its bag too" in refusal(capsys, "evaluate", labels)
    assert "nothing to run on" in refusal(capsys, "evaluate", bag, "--config", settings, "--model", "default")


@pytest.mark.parametrize(("answers", "misses"), [(lambda frame: frame >= 8, 8), (lambda frame: frame % 2 == 0, 1)])
def test_silence_is_a_miss_and_a_steady_skipping_is_not_and_no_lidar_is_needed(
    capsys, drive, tmp_path, answers, misses
):
    bag, labels, settings = drive
    with Bag(bag) as source:
        packets = [each for each in source.packets() if "PointCloud2" not in each.type_name]
    found = [each for each in packets if "Detection2DArray" in each.type_name]
    silent = {id(each) for frame, each in enumerate(found) if not (answers(frame) and each.message.detections)}
    copy = write_mcap(tmp_path / "copy.mcap", [each for each in packets if id(each) not in silent])
    assert "--labels" in refusal(capsys, "evaluate", copy, "--config", settings)
    numbers(capsys, copy, "--labels", labels, "--config", settings, "--out", tmp_path / "out")
    assert np.count_nonzero(read_samples(tmp_path / "out" / "scored-recorded-copy.mcap.csv").quality == 0) == misses


def expecting(tmp_path, **expectation):
    (tmp_path / "s.yaml").write_text(json.dumps({"expectations": {"enough": expectation}}))
    return "evaluate", passing_cars(tmp_path / "cars.csv"), "--config", tmp_path / "s.yaml"


def test_expectations_are_judged_on_the_assured_range(capsys, tmp_path):
    assert pcd(capsys, *expecting(tmp_path, at_least=40, below=65, class_name="vehicle"))[0] == 0
    status, output, _ = pcd(capsys, *expecting(tmp_path, at_least=70, class_name="vehicle"), "--out", tmp_path / "out")
    assert (status, "FAIL" in output) == (1, True)
    assert ElementTree.parse(tmp_path / "out" / "checks.xml").find("*/testcase/failure") is not None
    status, output, errors = pcd(capsys, *expecting(tmp_path, at_least=1), "--json")
    assert (status, json.loads(output)["class"]) == (1, "vehicle")
    assert "pedestrian, which has no samples" in errors


@pytest.mark.parametrize(
    "expectation",
    [{"status": ["OK"]}, {"at_least": 5, "start": 3}, {"max_latency": 1}, {"at_least": 5, "class_name": "x"}],
)
def test_expectations_that_cannot_be_judged_are_refused(capsys, tmp_path, expectation):
    assert "the expectation enough" in refusal(capsys, *expecting(tmp_path, **expectation))
