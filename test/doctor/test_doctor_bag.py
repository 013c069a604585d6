"""`pcd doctor BAG` names each fault, and writes settings that mend what settings can."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from support.sensors import OPTICAL, STAMP, camera_info, detection, detections, image, street, transform

from pcd_ros.cli.main import main
from pcd_ros.messages import Packet
from pcd_ros.recordings.bag_writer import BagWriter
from pcd_ros.settings.file import load_settings

LIDAR_MOUNT = transform("base_link", "lidar")


@pytest.fixture
def doctor(tmp_path, capsys):
    """Runs the command with the recording's own detections, which need no model. Gives its status and words."""
    (tmp_path / "own.yaml").write_text("inputs: {detections: /boxes}")

    def run(messages, config="own.yaml", *options):
        if not (tmp_path / "bag").exists():
            with BagWriter(tmp_path / "bag") as writer:
                for message in messages:
                    writer.write(Packet.of(*message))
        arguments = [tmp_path / "bag", "--config", tmp_path / config, "--out", tmp_path / "out", *options]
        return main(["doctor", *map(str, arguments)]), " ".join(capsys.readouterr().out.split())

    return run


def changed(topic, change):
    """The street with `change(time, message)` in place of each message of `topic`; None leaves it out."""
    for name, time, message in street():
        if (message := change(time, message) if name == topic else message) is not None:
            yield name, time, message


def test_a_sound_bag_has_no_finding_and_gets_its_settings_and_a_picture_of_the_wall(doctor, tmp_path):
    status, words = doctor(street())
    assert status == 0
    assert "Faults: 0. Warnings: 0." in words
    assert "lidar /points: 10.0 Hz" in words
    assert "points fall on the image, out to 2" in words
    assert "/**:\n  ros__parameters:\n" in (tmp_path / "out" / "settings.yaml").read_text()
    inputs = load_settings(tmp_path / "out" / "settings.yaml").inputs
    assert (inputs.image, inputs.lidar, inputs.detections) == (("/front/image_raw",), ("/points",), ("/boxes",))
    assert cv2.imread(str(tmp_path / "out" / "calibration.png")).shape == (900, 1600, 3)


@pytest.mark.parametrize(
    ("messages", "status", "expected"),
    [
        (street(lidar_clock=37), 0, "/points has its own clock, 37.000 s ahead of the camera's"),
        (street(lidar_clock=-0.5), 0, "0.500 s behind the camera's, which is taken for latency"),
        (street(mounts=[LIDAR_MOUNT]), 1, "no link between base_link and camera"),
        (street(mounts=[LIDAR_MOUNT, transform("base_link", "camera")]), 1, "an optical frame"),
        (
            street(
                mounts=[
                    transform("base_link", "lidar", rotation=(0, 0, 1, 0)),
                    transform("base_link", "camera", rotation=OPTICAL),
                ]
            ),
            1,
            "/points: no point falls on the image",
        ),
        (changed("/front/image_raw", lambda t, m: None), 1, "no camera"),
        (changed("/front/image_raw", lambda t, m: m if round((t - STAMP) * 10) % 2 else None), 0, "10 of 20 messages"),
        (changed("/points", lambda t, m: None if 0.45 < t - STAMP < 0.95 else m), 0, "5 of 20 messages were lost"),
        (changed("/front/image_raw", lambda t, m: replace(m, encoding="32FC3")), 1, "'32FC3' is not supported"),
        (changed("/front/image_raw", lambda t, m: image(np.zeros((45, 80, 3), np.uint8), stamp=t)), 1, "flat colour"),
        (changed("/front/camera_info", lambda t, m: camera_info(t, k=np.zeros(9), p=np.zeros(12))), 1, "not calibr"),
        (changed("/front/camera_info", lambda t, m: camera_info(t, height=480)), 0, "640 x 480, another shape"),
        (changed("/points", lambda t, m: replace(m, header=camera_info(0, "lidar").header)), 0, "stamps are zero"),
        (changed("/boxes", lambda t, m: detections(detection("2"), stamp=t)), 1, "known class: '2'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_fault_is_named_with_its_remedy(doctor, messages, status, expected):
    found, words = doctor(messages)
    assert expected in words
    assert "To mend:" in words
    assert found == status


def test_the_written_settings_mend_several_cameras_and_another_base_frame(doctor, tmp_path):
    mounts = [transform("ego_vehicle", "lidar"), transform("ego_vehicle", "camera", rotation=OPTICAL)]
    messages = list(street(mounts=mounts))
    messages += [(topic.replace("front", "back"), *rest) for topic, *rest in messages if "front" in topic]
    status, words = doctor(messages)
    assert status == 1
    assert "several topics fit image: /back/image_raw, /front/image_raw" in words
    assert "base_frame is base_link, which is in no transform" in words
    assert load_settings(tmp_path / "out" / "settings.yaml").inputs.camera_info == ("/front/camera_info",)
    assert doctor(messages, "out/settings.yaml")[0] == 0


def test_no_file_is_replaced_and_none_is_written_twice(doctor, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "settings.yaml").write_text("mine")
    for _ in range(2):
        assert "settings-2.yaml" in doctor(street())[1]
    assert (tmp_path / "out" / "settings.yaml").read_text() == "mine"
    assert len(list((tmp_path / "out").iterdir())) == 3


def test_names_stay_text(doctor, tmp_path):
    name = "/a\x1b[2J\nbase_frame: moon"
    messages = [*street(), *((name, *rest) for topic, *rest in street() if topic == "/points")]
    assert "\x1b" not in doctor(messages)[1]
    settings = load_settings(tmp_path / "out" / "settings.yaml")
    assert (settings.base_frame, settings.inputs.lidar) == ("base_link", (name,))


def test_a_broken_model_is_one_finding_among_the_others(doctor, tmp_path):
    (tmp_path / "model.onnx").write_text("not a model")
    (tmp_path / "empty.yaml").touch()
    status, words = doctor(street(), "empty.yaml", "--model", tmp_path / "model.onnx")
    assert status == 1
    assert "FAULT model" in words
    assert "Faults: 1." in words


def test_a_real_recording_with_the_default_model(data, tmp_path, capsys):
    assert main(["doctor", str(data / "bags" / "night_highway"), "--out", str(tmp_path)]) == 0
    words = " ".join(capsys.readouterr().out.split())
    assert "the default DETR runs on" in words
    assert "taken as raw, with distortion" in words
    assert load_settings(tmp_path / "settings.yaml").inputs.radar == ("/sensing/radar/front/scan",)
