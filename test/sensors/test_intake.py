"""Motion, a user's own objects, and that no message whatever stops the intake."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.sensors import (
    STAMP,
    camera_info,
    cloud,
    compressed,
    decode,
    detection,
    detections,
    image,
    radar_cloud,
    tf,
    transform,
    vector,
    xyz,
)

from pcd_ros.messages import Packet, build, header, serialize
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Settings

TWIST = {"linear": vector((12, 0, 0)), "angular": vector((0, 0, 0.1))}
HEADER = header(STAMP, "base_link")
PIXELS = np.arange(48, dtype=np.uint8).reshape(4, 4, 3)


def odometry(stamp=STAMP, **fields):
    return build("nav_msgs/msg/Odometry", header=header(stamp, "odom"), child_frame_id="/base_link", **fields)


def box_3d(label, size=(4, 2, 1.5)):
    centre = {"position": vector((30, 1, 0.7)), "orientation": vector((0, 0, 1, 1))}
    return {"results": detection(label)["results"], "bbox": {"center": centre, "size": vector(size)}, "id": label}


def references(*items):
    return build("pcd_ros/msg/ReferenceArray", header=HEADER, references=items)


@pytest.mark.parametrize(
    "message",
    [
        build("geometry_msgs/msg/TwistStamped", header=HEADER, twist=TWIST),
        build("geometry_msgs/msg/TwistWithCovarianceStamped", header=HEADER, twist={"twist": TWIST}),
        odometry(twist={"twist": TWIST}),
        build("autoware_vehicle_msgs/msg/VelocityReport", header=HEADER, longitudinal_velocity=12, heading_rate=0.1),
    ],
)
def test_each_motion_message(message):
    motion = decode(Role.MOTION, message)
    assert (motion.stamp, motion.frame_id) == (STAMP, "base_link")
    assert [*motion.linear, *motion.angular] == pytest.approx([12, 0, 0, 0, 0, 0.1])


def test_odometry_without_a_twist_gives_the_velocity_of_its_poses():
    intake = Intake(Settings())
    for time in (10.0, 10.125):
        yaw = 0.1 * time
        position, turn = (120 * np.sin(yaw), -120 * np.cos(yaw), 0), (0, 0, np.sin(yaw / 2), np.cos(yaw / 2))
        pose = {"pose": {"position": vector(position), "orientation": vector(turn)}}
        motion = decode(Role.MOTION, odometry(time, pose=pose), intake)
    assert [*motion.linear, *motion.angular] == pytest.approx([12, 0, 0, 0, 0, 0.1], abs=1e-3)


def test_a_missing_or_zero_stamp_becomes_the_time_of_receipt():
    assert decode(Role.MOTION, build("geometry_msgs/msg/Twist", **TWIST)).stamp == STAMP + 1
    assert decode(Role.IMAGE, image(PIXELS, stamp=0)).stamp == STAMP + 1
    assert decode(Role.TF, tf(transform("a", "b", stamp=0))).links[0].stamp == STAMP + 1


def test_detections_take_their_likeliest_class_and_drop_the_rest():
    unsure = detection("dog", 0.2)
    unsure["results"] += detection("Person", 0.6)["results"]
    turned = detection("truck", 0.5, theta=np.pi / 2)
    unusable = [detection("kite"), detection("car", size=(0, 5)), detection("car", centre=(np.nan, 0)), {}]
    found = decode(Role.DETECTIONS, detections(detection("car"), unsure, turned, *unusable))
    assert found.class_name.tolist() == ["vehicle", "pedestrian", "vehicle"]
    assert found.confidence.tolist() == [0.9, 0.6, 0.5]
    assert found.box == pytest.approx(np.array([[40, 35, 60, 45], [40, 35, 60, 45], [45, 30, 55, 50]]))
    assert decode(Role.DETECTIONS, detections()).box.shape == (0, 4)


@pytest.mark.parametrize("label", ["2", ""])
def test_boxes_whose_labels_cannot_be_ours_are_refused_until_one_is(label):
    def boxes(*labels):
        return build("vision_msgs/msg/Detection3DArray", header=HEADER, detections=[box_3d(each) for each in labels])

    intake = Intake(Settings())
    for message in (boxes(label), boxes()):
        assert f"{label!r}; list them under `classes`" in decode(Role.OBJECTS, message, intake)
    for message in (boxes("car"), boxes(label)):
        assert len(decode(Role.OBJECTS, message, intake).name) == 1


def test_other_unknown_labels_are_named_and_no_error():
    intake = Intake(Settings(classes={"vehicle": ("2",)}))
    for label in ("9", "kite"):
        assert not len(decode(Role.DETECTIONS, detections(detection(label)), intake).box)
        assert intake.warnings == {"/topic": f"no label so far is of a known class: {label!r}"}
    assert not intake.problems
    assert len(decode(Role.DETECTIONS, detections(detection("2")), intake).box) == 1
    assert not intake.warnings


def test_3d_boxes_of_other_classes_stay():
    items = [box_3d("car"), box_3d("trailer"), box_3d("car", (np.nan, 1, 1))]
    found = decode(Role.OBJECTS, build("vision_msgs/msg/Detection3DArray", header=HEADER, detections=items))
    assert (found.class_name.tolist(), found.name.tolist()) == (["vehicle", ""], ["car", "trailer"])
    assert found.pose[0] @ [1, 0, 0, 1] == pytest.approx([30, 2, 0.7, 1])
    assert decode(Role.OBJECTS, build("vision_msgs/msg/Detection3DArray")).pose.shape == (0, 4, 4)


def test_references_need_a_class_a_box_and_a_distance():
    good = {"track": 7, "class_name": "Car", "distance": 80, "box": (1, 2, 30, 40)}
    bad = [good | change for change in ({"class_name": "tree"}, {"distance": np.nan}, {"box": (5, 5, 5, 9)})]
    found = decode(Role.REFERENCES, references(good, *bad))
    assert (found.track.tolist(), found.class_name.tolist(), found.distance.tolist()) == ([7], ["vehicle"], [80])


def test_causes_are_counted_and_stay_few():
    intake = Intake(Settings())
    for number in (0, 0, *range(1, 300)):
        decode(Role.IMAGE, image(PIXELS, f"odd{number}"), intake)
    assert intake.skipped["/topic: the image encoding 'odd0' is not supported"] == 2
    assert (intake.skipped.total(), len(intake.skipped)) == (301, 101)
    assert "cannot be used as radar" in decode(Role.RADAR, image(PIXELS), intake)
    decode(Role.IMAGE, image(PIXELS), intake)
    assert not intake.problems


EXAMPLES = [
    (Role.IMAGE, image(PIXELS)),
    (Role.IMAGE, image(PIXELS[..., 0].astype(np.uint16), "bayer_rggb16")),
    (Role.IMAGE, compressed(cv2.imencode(".jpg", PIXELS)[1], "jpeg")),
    (Role.IMAGE, compressed(cv2.imencode(".png", PIXELS)[1], "png")),
    (Role.CAMERA_INFO, camera_info(d=[-0.3, 0.1, 0, 0, 0])),
    (Role.LIDAR, cloud(xyz(PIXELS), rows=2)),
    (Role.RADAR, radar_cloud([1, 2, 3], vx=[1], vy=[1])),
    (Role.RADAR, build("radar_msgs/msg/RadarScan", header=HEADER, returns=[{"range": 9}] * 3)),
    (Role.RADAR, build("radar_msgs/msg/RadarTracks", header=HEADER, tracks=[{"position": {"x": 9}}])),
    (Role.MOTION, odometry()),
    (Role.TF, tf(transform("a", "b"))),
    (Role.DETECTIONS, detections(detection("car"))),
    (Role.OBJECTS, build("vision_msgs/msg/Detection3DArray", header=HEADER, detections=[box_3d("car")])),
    (Role.REFERENCES, references({"class_name": "car", "box": (1, 2, 3, 4)})),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("role", "message"), EXAMPLES, ids=[message.__msgtype__ for _, message in EXAMPLES])
@settings(max_examples=4)
@given(seed=st.integers(0, 1 << 30))
def test_damaged_bytes_give_finite_data_or_a_counted_cause(role, message, seed):
    random, intake = np.random.default_rng(seed), Intake(Settings())
    for _ in range(100):
        raw = bytearray(serialize(message))
        for at in random.integers(len(raw), size=random.integers(1, 4)):
            raw[at : at + 2] = [b"\xff\x7f", b"\xef\x7f", b"\0\0", random.bytes(2)][random.integers(4)]
        size = random.integers(len(raw)) if random.random() < 0.2 else len(raw)
        data = intake.decode(role, Packet("/topic", message.__msgtype__, STAMP, bytes(raw[:size])))
        if data is None:
            assert intake.skipped and "\n" not in intake.problems["/topic"]
        else:
            numbers = [value for value in vars(data).values() if np.asarray(value).dtype.kind == "f"]
            assert all(np.isfinite(value).all() for value in numbers)
