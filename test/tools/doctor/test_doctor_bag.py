"""`pcd doctor BAG` names each fault, and writes settings that mend what settings can."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from support.sensors import OPTICAL, STAMP, camera_info, detection, detections, image, street, tf, transform

from pcd_ros.cli.main import main
from pcd_ros.messages import Packet, build, header
from pcd_ros.recordings.bag_writer import BagWriter
from pcd_ros.recordings.tables import read_samples
from pcd_ros.settings.file import load_settings

LIDAR_MOUNT = transform("base_link", "lidar", (1, 0, 2))
ROIS, TRACKS = (f"/perception/object_recognition/{end}" for end in ("detection/rois0", "tracking/objects"))
MOUNTS = [LIDAR_MOUNT, transform("base_link", "camera", rotation=OPTICAL)]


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
    assert "points fall on /front/image_raw, out to 2" in words
    assert "/**:\n  ros__parameters:\n" in (tmp_path / "out" / "settings.yaml").read_text()
    inputs = load_settings(tmp_path / "out" / "settings.yaml").inputs
    assert (inputs.image, inputs.lidar, inputs.detections) == (("/front/image_raw",), ("/points",), ("/boxes",))
    assert cv2.imread(str(tmp_path / "out" / "calibration.png")).shape == (900, 1600, 3)


@pytest.mark.parametrize(
    ("messages", "status", "expected"),
    [
        (street(lidar_clock=37), 0, "/points: its clock is 37.0 s ahead of the camera's"),
        (street(lidar_clock=-0.5), 0, "0.5 s behind the camera's, which is taken for latency"),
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
            "no point of /points falls on /front/image_raw",
        ),
        (changed("/front/image_raw", lambda t, m: None), 0, "has no images"),
        (changed("/front/image_raw", lambda t, m: m if round((t - STAMP) * 10) % 2 else None), 0, "messages are lost"),
        (changed("/points", lambda t, m: None if 0.45 < t - STAMP < 0.95 else m), 0, "messages are lost"),
        (changed("/front/image_raw", lambda t, m: replace(m, encoding="32FC3")), 1, "'32FC3' is not supported"),
        (changed("/front/image_raw", lambda t, m: image(np.zeros((45, 80, 3), np.uint8), stamp=t)), 1, "flat colour"),
        (changed("/front/camera_info", lambda t, m: camera_info(t, k=np.zeros(9), p=np.zeros(12))), 1, "not calibr"),
        (changed("/front/camera_info", lambda t, m: camera_info(t, height=480)), 0, "640 x 480, another shape"),
        (changed("/points", lambda t, m: replace(m, header=camera_info(0, "lidar").header)), 0, "stamps are zero"),
        (
            street(mounts=[*MOUNTS, transform("lidar", "camera", rotation=OPTICAL)]),
            1,
            "two parents, base_link and lidar",
        ),
        (changed("/boxes", lambda t, m: detections(detection("car", 80), stamp=t)), 1, "outside 0 to 1"),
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
    assert "several topics fit: /front/image_raw, /back/image_raw" in words
    assert "base_frame is base_link, which is in no transform" in words
    assert load_settings(tmp_path / "out" / "settings.yaml").inputs.camera_info == ("/front/camera_info",)
    assert doctor(messages, "out/settings.yaml")[0] == 0


def test_every_camera_of_a_real_ring_is_checked_drawn_and_written(data, tmp_path, capsys):
    model = data / "models" / "yolox_nano.onnx"
    arguments = [data / "bags" / "lyft_street", "--seconds", 2, "--model", model, "--out", tmp_path]
    assert main(["doctor", *map(str, arguments)]) == 0
    assert "Faults: 0. Warnings: 0." in capsys.readouterr().out
    inputs, sides = load_settings(tmp_path / "settings.yaml").inputs, ("front", "front_right", "back_left")
    assert inputs.image == tuple(f"/camera/{side}/image_rect/compressed" for side in sides)
    assert inputs.camera_info == tuple(f"/camera/{side}/camera_info" for side in sides)
    assert cv2.imread(str(tmp_path / "calibration.png")).shape[0] > 3 * 800


def autoware():
    """The street under Autoware's names and types, with a tracked car in the map's frame."""
    car = {"existence_probability": 0.9, "classification": [{"label": 1, "probability": 1}]}
    pose = {"pose_with_covariance": {"pose": {"position": {"x": 5020, "z": 0.75}, "orientation": {"w": 1}}}}
    track = car | {"kinematics": pose, "shape": {"dimensions": {"x": 4, "y": 1.8, "z": 1.5}}}
    roi = {"object": car, "feature": {"roi": {"x_offset": 37, "y_offset": 17, "width": 6, "height": 5}}}
    for topic, time, message in street():
        if topic == "/boxes":
            kind = "tier4_perception_msgs/msg/DetectedObjectsWithFeature"
            yield ROIS, time, build(kind, header=message.header, feature_objects=[roi])
            yield "/tf", time, tf(transform("map", "base_link", (5000, 0, 0), stamp=time))
            yield (
                TRACKS,
                time,
                build("autoware_perception_msgs/msg/TrackedObjects", header=header(time, "map"), objects=[track]),
            )
            report = build("autoware_vehicle_msgs/msg/VelocityReport", header=header(time, "base_link"))
            yield "/vehicle/status/velocity_status", time, report
        else:
            yield topic.replace("/front", "/sensing/camera/camera0").replace("raw", "rect_color"), time, message


def test_autowares_topics_are_offered_and_a_cameras_rois_are_scored_against_its_tracks(doctor, tmp_path):
    (tmp_path / "no_model.yaml").write_text("detector: {model: absent.onnx}")
    words = doctor(autoware(), "no_model.yaml")[1]
    assert f"{ROIS} (tier4_perception_msgs/msg/DetectedObjectsWithFeature) can replace the built-in detector" in words
    assert f"# inputs.objects could name {TRACKS}" in (tmp_path / "out" / "settings.yaml").read_text()
    (named := tmp_path / "named.yaml").write_text(f"inputs: {{detections: {ROIS}, objects: {TRACKS}, lidar: none}}")
    status, words = doctor((), named)
    assert (status, f"{TRACKS}: 476 points fall on" in words) == (0, True), words
    assert main(["replay", str(tmp_path / "bag"), "--config", str(named), "--out", str(tmp_path / "replay")]) == 0
    samples = read_samples(tmp_path / "replay" / "samples.csv")
    assert len(samples) >= 15
    assert samples.quality.min() > 0.5


def test_a_log_without_images_gets_settings_that_replay_takes(doctor, tmp_path):
    (tmp_path / "empty.yaml").touch()
    status, words = doctor((each for each in autoware() if not each[0].endswith(("color", "points"))), "empty.yaml")
    assert (status, "Faults: 2." in words) == (1, True), words
    inputs = load_settings(tmp_path / "out" / "settings.yaml").inputs
    assert (inputs.image, inputs.detections, inputs.objects) == ((), (ROIS,), TRACKS)
    assert doctor((), "out/settings.yaml")[0] == 0


def test_a_vehicle_without_a_camera_gets_its_3d_detector_scored(doctor, tmp_path):
    (tmp_path / "empty.yaml").touch()
    words = doctor((each for each in autoware() if "camera" not in each[0] and each[0] != ROIS), "empty.yaml")[1]
    assert f"set inputs.detections_3d. The checks and the settings file use {TRACKS}" in words
    inputs = load_settings(tmp_path / "out" / "settings.yaml").inputs
    assert (inputs.detections_3d, inputs.lidar) == ((TRACKS,), ("/points",))
    status, words = doctor((), "out/settings.yaml")
    assert (status, f"detections_3d {TRACKS}: 10.0 Hz" in words) == (0, True), words


def test_an_output_that_cannot_be_written_is_refused_first(tmp_path, capsys):
    (tmp_path / "taken").touch()
    assert main(["doctor", str(tmp_path / "no_bag"), "--out", str(tmp_path / "taken" / "checked")]) == 2
    assert "checked cannot be written" in capsys.readouterr().err


def test_no_file_is_replaced_and_none_is_written_twice(doctor, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "settings.yaml").write_text("mine")
    for _ in range(2):
        assert "settings-2.yaml" in doctor(street())[1]
    assert (tmp_path / "out" / "settings.yaml").read_text() == "mine"
    assert len(list((tmp_path / "out").iterdir())) == 4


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
