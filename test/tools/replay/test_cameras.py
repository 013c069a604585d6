"""`pcd replay` on a ring of cameras, on a log without images, and on inputs that are of no use."""

import math
from dataclasses import replace

import numpy as np
import pytest
from support.replays import BETWEEN_TWO_CARS, FRONT, REAR, pcd, profile_of_another_detector, rows, summary

from pcd_ros.messages import Packet
from pcd_ros.recordings.bag import Bag
from pcd_ros.recordings.bag_writer import BagWriter
from pcd_ros.recordings.labels import read_labels, write_labels
from pcd_ros.recordings.tables import read_samples
from pcd_ros.simulation.drive import write_bag
from pcd_ros.simulation.scenario import Scenario

DETECTIONS = "detections: [/camera/front/detections, /camera/rear/detections]"
CAMERAS = f"image: [{FRONT}, {REAR}], {DETECTIONS}"


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    path = tmp_path_factory.mktemp("ring") / "drive"
    write_bag(Scenario.model_validate(BETWEEN_TWO_CARS), path)
    return path


@pytest.fixture
def replay(bag, tmp_path):
    def run(*options, settings=f"inputs: {{{CAMERAS}}}", source=bag):
        (tmp_path / "s.yaml").write_text(settings)
        return pcd("replay", source, "--out", tmp_path / "out", "--config", tmp_path / "s.yaml", *options)

    return run


def rewritten(bag, path, change):
    with Bag(bag) as source, BagWriter(path) as writer:
        for packet in filter(None, map(change, source.packets())):
            writer.write(packet)
    return path


def table_of(bag, camera, path):
    labels = read_labels(f"{bag}.labels.csv")
    write_labels(path, replace(labels[labels.camera == camera], camera=np.array("")))
    return path


def test_each_camera_gives_samples_at_its_own_bearings_and_the_tables_follow_the_contract(bag, replay, tmp_path):
    assert replay("--labels", f"{bag}.labels.csv") == 0
    out = tmp_path / "out"
    for table in (read_samples(out / name) for name in ("samples.csv", "labelled.csv")):
        assert np.median(table.bearing[table.camera == FRONT]) == pytest.approx(math.atan2(3, 18), abs=0.04)
        assert np.median(table.bearing[table.camera == REAR]) == pytest.approx(math.atan2(3, -15), abs=0.04)
    assert list(summary(out)["labels_by_camera"]) == [each["name"] for each in summary(out)["cameras"]] == [FRONT, REAR]
    assert summary(out)["checks_left_out"] == []

    planner, coverage = rows(out / "planner.csv"), rows(out / "coverage.csv")
    assert list(planner[0]) == ["time", "status", "assured_range", "max_speed", "speed", "reason"]
    assert np.diff([float(row["time"]) for row in planner]) == pytest.approx(0.1, abs=1e-4)
    assert "FAULT" not in {row["status"] for row in planner + coverage}
    assert float(planner[-1]["speed"]) == pytest.approx(0, abs=0.1)
    assert list(coverage[0]) == ["time", "right", "left", "class", "status", "assured_range"]
    assert np.diff(sorted({float(row["time"]) for row in coverage})) == pytest.approx(1)
    last = [row for row in coverage if (row["time"], row["class"]) == (coverage[-1]["time"], "vehicle")]
    assert sum(float(row["left"]) - float(row["right"]) for row in last) == pytest.approx(math.tau, abs=1e-4)


def test_a_fault_of_the_rear_camera_leaves_the_direction_of_travel_alone(replay, tmp_path):
    assert replay(settings=f"inputs: {{{CAMERAS}}}\nfaults: {{lens: {{kind: covered, camera: rear, start: 1}}}}") == 0
    assert "FAULT" not in {row["status"] for row in rows(tmp_path / "out" / "planner.csv")}
    faulty = [row for row in rows(tmp_path / "out" / "coverage.csv") if row["status"] == "FAULT"]
    assert faulty and all(abs(float(row["right"]) + float(row["left"])) / 2 > 2.5 for row in faulty)


@pytest.mark.parametrize(
    "tables", [{"a.csv": FRONT, "b.csv": REAR}, {"d.rear.labels.csv": REAR, "d.Front.csv": FRONT}, {"rear.csv": REAR}]
)
def test_a_label_table_finds_its_camera_by_name_or_else_by_order(bag, replay, tmp_path, tables):
    assert replay(*(f"--labels={table_of(bag, camera, tmp_path / name)}" for name, camera in tables.items())) == 0
    labelled = read_samples(tmp_path / "out" / "labelled.csv")
    assert set(labelled.camera) == set(tables.values())
    assert all(np.median(labelled.quality[labelled.camera == camera]) > 0.5 for camera in tables.values())


@pytest.mark.parametrize(("names", "cause"), [(["a.csv"], "names none"), (["a.csv", "b.front.csv"], "both for")])
def test_a_label_table_is_never_guessed_to_be_a_cameras(bag, replay, tmp_path, capsys, names, cause):
    assert replay(*(f"--labels={table_of(bag, FRONT, tmp_path / name)}" for name in names)) == 2
    assert cause in capsys.readouterr().err


def test_a_profile_of_another_detector_is_refused_by_name(replay, tmp_path, capsys):
    assert replay("--profile", profile_of_another_detector(tmp_path / "old.yaml")) == 2
    assert "last year's" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_log_without_images_replays_and_says_what_is_left_out(bag, replay, tmp_path):
    log = rewritten(bag, tmp_path / "log", lambda packet: None if "Image" in packet.type_name else packet)
    assert replay(settings=f"inputs: {{{DETECTIONS}}}", source=log) == 0
    out = tmp_path / "out"
    assert set(read_samples(out / "samples.csv").camera) == {"/camera/front/camera_info", "/camera/rear/camera_info"}
    assert "FAULT" not in {row["status"] for row in rows(out / "planner.csv")}
    assert any("frozen" in check for check in summary(out)["checks_left_out"])
    assert summary(out)["timing_ms"]["reference"] > 0


@pytest.mark.parametrize("topic", ["/lidar/points", "/camera/rear/detections"])
def test_a_named_input_of_which_no_message_can_be_used_is_bad_input(bag, replay, tmp_path, capsys, topic):
    def cut(packet):
        return Packet(topic, packet.type_name, packet.time, packet.raw[:12]) if packet.topic == topic else packet

    broken = rewritten(bag, tmp_path / "broken", cut)
    assert replay(settings=f"inputs: {{{CAMERAS}, lidar: /lidar/points}}", source=broken) == 2
    assert f"no message of {topic}" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
