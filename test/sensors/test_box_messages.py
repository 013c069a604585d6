"""Every message of boxes gives the same detections and objects, and their conventions are mended or named."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.sensors import STAMP, camera_info, decode, detection, detections, image, vector

from pcd_ros.definitions import definition_in, parsed, store_of, typestore
from pcd_ros.messages import Packet, build, header
from pcd_ros.sensors.headers import UNREADABLE
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.types import CameraTopics, Role
from pcd_ros.sensors.vision_lists import read_vision_2d, read_vision_3d
from pcd_ros.settings import Settings

BOX = [40, 35, 60, 45]
TURNED_LEFT = {"position": vector((30, 1, 0.75)), "orientation": vector((0, 0, 0.5**0.5, 0.5**0.5))}
WORDS = st.text("abcé_", max_size=9)
HYPOTHESES = st.lists(st.tuples(WORDS, st.floats(0, 1)), max_size=3)


def autoware(kind, *items):
    return build(f"autoware_perception_msgs/msg/{kind}Objects", header=header(STAMP, "map"), objects=items)


def autoware_object(kind, label, **shape):
    start = "initial_" * (kind == "Predicted")
    motion = {
        f"{start}pose_with_covariance": {"pose": TURNED_LEFT},
        f"{start}twist_with_covariance": {"twist": {"linear": {"x": 5}}},
    }
    return {
        "existence_probability": 0.75,
        "classification": [{"label": 0, "probability": 0.25}, {"label": label, "probability": 0.5}],
        "kinematics": motion | ({"has_twist": True} if kind == "Detected" else {}),
        "shape": {"dimensions": vector((4, 2, 1.5))} | shape,
    } | ({} if kind == "Detected" else {"object_id": {"uuid": [label] * 16}})


def solids(*sizes):
    items = [detection("car") | {"bbox": {"center": TURNED_LEFT, "size": vector(size)}} for size in sizes]
    return build("vision_msgs/msg/Detection3DArray", header=header(STAMP, "base_link"), detections=items)


@given(st.lists(st.tuples(WORDS, WORDS, HYPOTHESES), max_size=4), WORDS, st.booleans(), st.booleans())
def test_each_box_has_its_likeliest_class_and_some_frame(boxes, frame_id, solid, little_endian):
    bbox = {"center": TURNED_LEFT, "size": vector((4, 2, 1))} if solid else detection("")["bbox"]
    items = [
        {
            "header": header(STAMP, own_frame),
            "id": name,
            "bbox": bbox,
            "results": [{"hypothesis": {"class_id": label, "score": score}} for label, score in results],
        }
        for own_frame, name, results in boxes
    ]
    kind = f"vision_msgs/msg/Detection{2 + solid}DArray"
    message = build(kind, header=header(STAMP, frame_id), detections=items)
    raw = bytes(typestore().serialize_cdr(message, kind, little_endian=little_endian))
    found = (read_vision_3d if solid else read_vision_2d)(Packet("/boxes", kind, STAMP, raw))
    best = [max(results, key=lambda each: each[1], default=("", 0)) for *_, results in boxes]
    values = [30, 1, 0.75, 0, 0, 0.5**0.5, 0.5**0.5, 4, 2, 1] if solid else [50, 40, 0, 20, 10]
    assert (found.labels, found.names) == ([label for label, _ in best], [name for _, name, _ in boxes])
    assert found.rows.tolist() == [[score, *values] for _, score in best]
    assert (found.stamp, found.frame_id) == (STAMP, next(filter(None, [frame_id, *(box[0] for box in boxes)]), ""))


def test_autowares_and_yolos_image_boxes():
    roi = {"x_offset": 40, "y_offset": 35, "width": 20, "height": 10}
    rois = [{"object": autoware_object("Detected", label), "feature": {"roi": roi}} for label in (1, 0, 5, 6, 7)]
    bbox = {"center": {"position": vector((50, 40))}, "size": vector((20, 10))}
    names = ("car", "kite", "motorcycle", "Cyclist", "person")
    yolo = [{"class_name": name, "score": 0.75, "bbox": bbox} for name in names]
    for message in (
        build("tier4_perception_msgs/msg/DetectedObjectsWithFeature", header=header(STAMP, "c"), feature_objects=rois),
        build("yolo_msgs/msg/DetectionArray", header=header(STAMP, "c"), detections=yolo),
    ):
        found = decode(Role.DETECTIONS, message)
        assert found.class_name.tolist() == ["vehicle", "cyclist", "cyclist", "pedestrian"]
        assert (found.stamp, found.box.tolist(), found.confidence.tolist()) == (STAMP, [BOX] * 4, [0.75] * 4)


@pytest.mark.parametrize("kind", ["Detected", "Tracked", "Predicted"])
def test_autowares_objects_in_each_shape(kind):
    outline = {"points": [vector(point) for point in ((0, 0), (2, 0), (2, 1))]}
    items = [
        autoware_object(kind, 1),
        autoware_object(kind, 7, type=1, dimensions=vector((0.5, 0, 1.5))),
        autoware_object(kind, 9, type=2, dimensions=vector((0, 0, 1.5)), footprint=outline),
    ]
    found = decode(Role.OBJECTS, autoware(kind, *items))
    assert (found.frame_id, found.class_name.tolist()) == ("map", ["vehicle", "pedestrian", ""])
    assert found.size.tolist() == [[4, 2, 1.5], [0.5, 0.5, 1.5], [2, 1, 1.5]]
    assert found.pose[:, :2, 3] == pytest.approx(np.array([[30, 1], [30, 1], [29.5, 2]]))
    assert found.velocity == pytest.approx(np.array([[0, 5, 0]] * 3))
    assert (found.score.tolist(), len(set(found.name))) == ([0.75] * 3, 1 if kind == "Detected" else 3)
    assert decode(Role.OBJECTS, autoware(kind)).pose.shape == (0, 4, 4)


def test_a_detected_object_without_a_twist_has_no_velocity():
    item = autoware_object("Detected", 1)
    item["kinematics"]["has_twist"] = False
    assert np.isnan(decode(Role.OBJECTS, autoware("Detected", item)).velocity).all()


def test_another_release_is_read_by_its_field_names_and_a_missing_one_is_named():
    kind, intake = "autoware_vehicle_msgs/msg/VelocityReport", Intake(Settings())
    head = build("std_msgs/msg/Header", **header(STAMP, "base_link"))

    def report(**values):
        text = "std_msgs/Header header\n" + "".join(f"float64 {name}\n" for name in values)
        store = store_of(kind, parsed(kind, text))
        raw = bytes(store.serialize_cdr(store.types[kind](head, **values), kind))
        return intake.decode(Role.MOTION, Packet("/topic", kind, STAMP, raw, definition_in(store, kind)))

    assert report(slip=1.0, heading_rate=0.0, lateral_velocity=0.0, longitudinal_velocity=9.0).linear[0] == 9
    assert report(heading_rate=0.0, speed=9.0) is None
    assert "has no field longitudinal_velocity" in intake.problems["/topic"]


def test_boxes_from_0_to_1_are_scaled_to_the_image_or_else_to_camera_info():
    intake = Intake(Settings(), [CameraTopics("/image", "/info", "/topic")])
    message = detections(detection("car", centre=(0.5, 0.5), size=(0.25, 0.5)))
    assert "size is not known" in decode(Role.DETECTIONS, message, intake)
    intake.decode(Role.CAMERA_INFO, Packet.of("/info", STAMP, camera_info()))
    assert decode(Role.DETECTIONS, message, intake).box.tolist() == [[240, 90, 400, 270]]
    intake.decode(Role.IMAGE, Packet.of("/image", STAMP, image(np.zeros((36, 64, 3), np.uint8))))
    assert decode(Role.DETECTIONS, message, intake).box.tolist() == [[24, 9, 40, 27]]
    assert "from 0 to 1" in intake.warnings["/topic"]


def test_negative_sizes_are_mended_with_a_warning():
    intake = Intake(Settings())
    assert decode(Role.DETECTIONS, detections(detection("car", size=(-20, -10))), intake).box.tolist() == [BOX]
    assert "negative sizes" in intake.warnings["/topic"]
    assert decode(Role.OBJECTS, solids((-4, 2, -1))).size.tolist() == [[4, 2, 1]]


@pytest.mark.parametrize(
    ("role", "wrong", "words"),
    [
        (Role.DETECTIONS, detections(detection("car", 35)), "outside 0 to 1"),
        (Role.DETECTIONS, detections(detection("car", 0)), "score is 0"),
        (Role.DETECTIONS, detections(detection("car", size=(0, 0))), "has a size"),
        (Role.OBJECTS, solids((0, 0, 0)), "has a size"),
        (Role.OBJECTS, solids((400, 180, 150)), "metres"),
    ],
)
def test_a_fault_stands_through_empty_messages_until_the_boxes_are_right(role, wrong, words):
    intake = Intake(Settings())
    empty, right = (
        (solids(), solids((4, 2, 1))) if role is Role.OBJECTS else (detections(), detections(detection("car")))
    )
    for message in (wrong, empty):
        decode(role, message, intake)
    assert words in intake.faults["/topic"]
    decode(role, right, intake)
    assert not intake.faults


@given(st.integers(4, 900), st.integers(0, 255), st.booleans())
def test_a_damaged_list_is_refused_or_read_as_its_message_would_be(at, byte, cut):
    whole = Packet.of("/boxes", STAMP, detections(detection("car"), detection("person")))
    raw = whole.raw[:at] if cut else whole.raw[:at] + bytes([byte]) + whole.raw[at + 1 :]
    packet = Packet(whole.topic, whole.type_name, STAMP, raw)
    try:
        names = [each.id for each in packet.message.detections]
    except UNREADABLE:
        with pytest.raises(UNREADABLE):
            read_vision_2d(packet)
    else:
        assert read_vision_2d(packet).names == names
