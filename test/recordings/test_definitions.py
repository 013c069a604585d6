"""A message is read by the definition that its sender had."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from mcap.writer import Writer as McapWriter
from rosbags import rosbag1, rosbag2
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from support.bags import EPOCH, cut, read, write_sqlite

from pcd_ros.definitions import OURS, UNKNOWN, candidates, installed, typestore
from pcd_ros.errors import InputError
from pcd_ros.messages import Packet, build, header
from pcd_ros.recordings.bag_writer import BagWriter

ARRAY = "vision_msgs/msg/Detection2DArray"
DETECTION = (
    "std_msgs/Header header\nObjectHypothesisWithPose[] results\nBoundingBox2D bbox\nsensor_msgs/Image source_img"
)
VISION = {
    "BoundingBox2D": "geometry_msgs/Pose2D center\nfloat64 size_x\nfloat64 size_y",
    "Detection2DArray": "std_msgs/Header header\nDetection2D[] detections",
}
FOXY = VISION | {
    "ObjectHypothesisWithPose": "string id\nfloat64 score\ngeometry_msgs/PoseWithCovariance pose",
    "Detection2D": DETECTION + "\nbool is_tracking\nstring tracking_id",
}
NOETIC = VISION | {
    "ObjectHypothesisWithPose": "int64 id\nfloat64 score\ngeometry_msgs/PoseWithCovariance pose",
    "Detection2D": DETECTION,
}


def store(release, package, texts):
    types = get_typestore(release)
    for name, text in texts.items():
        types.register(get_types_from_msg(text, f"{package}/msg/{name}"))
    return types


def old_detections(types, head, label, *tracking):
    def new(name, *values):
        return types.types[name.replace("/", "/msg/")](*values)

    guess = new("vision_msgs/ObjectHypothesisWithPose", label, 0.75, build("geometry_msgs/msg/PoseWithCovariance"))
    box = new("vision_msgs/BoundingBox2D", new("geometry_msgs/Pose2D", 320.0, 200.0, 0.0), 40.0, 30.0)
    image = replace(build("sensor_msgs/msg/Image"), header=head)
    return new(
        "vision_msgs/Detection2DArray", head, [new("vision_msgs/Detection2D", head, [guess], box, image, *tracking)]
    )


def todays_detections(label, track):
    box = {"center": {"position": {"x": 320, "y": 200}}, "size_x": 40, "size_y": 30}
    found = {"results": [{"hypothesis": {"class_id": label, "score": 0.75}}], "bbox": box, "id": track}
    return build(ARRAY, header=header(5, "camera"), detections=[found | {"header": header(5, "camera")}])


def raw(message):
    return Packet.of("", 0, message).raw


def write_with_definitions(path, types, message, plugin=rosbag2.StoragePlugin.MCAP):
    with rosbag2.Writer(path, version=9, storage_plugin=plugin) as writer:
        connection = writer.add_connection("/topic", message.__msgtype__, typestore=types)
        writer.write(connection, EPOCH * 10**9, types.serialize_cdr(message, message.__msgtype__))
    return path


@pytest.mark.parametrize("form", ["MCAP", "SQLITE3", "no definitions"])
def test_foxy_detections_read_and_play_as_todays(tmp_path, form):
    types = store(Stores.ROS2_FOXY, "vision_msgs", FOXY)
    old = old_detections(types, build("std_msgs/msg/Header", **header(5, "camera")), "car", True, "7")
    today = raw(todays_detections("car", "7"))
    if form == "no definitions":
        sent = (bytes(types.serialize_cdr(old, ARRAY)), today)
        path = write_sqlite(tmp_path / "bag.db3", [Packet("/topic", ARRAY, EPOCH, each) for each in sent])
    else:
        path = write_with_definitions(tmp_path / "bag", types, old, rosbag2.StoragePlugin[form])
    packets, _ = read(path)
    assert {raw(packet.message) for packet in packets} == {packet.raw_as(OURS) for packet in packets} == {today}


def test_a_type_that_we_do_not_know_has_its_senders_fields_and_can_be_written_again(tmp_path):
    types = store(Stores.EMPTY, "acme_msgs", {"Wheel": "float32 speed", "Wheels": "string unit\nWheel[] wheels"})
    sent = types.types["acme_msgs/msg/Wheels"]("m/s", [types.types["acme_msgs/msg/Wheel"](2.5)])
    (packet,), _ = read(write_with_definitions(tmp_path / "bag", types, sent))
    with BagWriter(tmp_path / "again") as writer:
        writer.write(Packet.of("/topic", EPOCH, replace(packet.message, unit="km/h")))
    (again,), _ = read(tmp_path / "again")
    assert (again.message.unit, again.message.wheels[0].speed) == ("km/h", 2.5)
    with pytest.raises(SerdeError, match="not a acme_msgs/msg/Wheels"):
        _ = replace(packet, definition=UNKNOWN).message


def test_another_release_of_a_known_type_is_not_filled_up_with_zeros(tmp_path):
    types = store(Stores.ROS2_HUMBLE, "nav2_msgs", {"SpeedLimit": "float32 limit\nbool percentage"})
    sent = types.types["nav2_msgs/msg/SpeedLimit"](3.0, True)
    (packet,), _ = read(write_with_definitions(tmp_path / "bag", types, sent))
    assert (packet.message.limit, hasattr(packet.message, "speed_limit")) == (3.0, False)


def test_a_definition_in_idl_is_used_and_a_damaged_one_is_passed_over():
    idl = "=" * 80 + "\nIDL: acme_msgs/msg/Count\nmodule acme_msgs { module msg { struct Count { uint32 n; }; }; };\n"
    assert Packet("", "acme_msgs/msg/Count", 0, b"\0\1\0\0\7\0\0\0", idl).message.n == 7
    for damaged in ("uint32 \0?", "Header itself", "wstring frame_id", "absent_msgs/Absent field"):
        packet = Packet.of("", 0, build("std_msgs/msg/Header", frame_id="map"))
        assert replace(packet, definition=damaged).message.frame_id == "map"


@pytest.fixture
def noetic_bag(tmp_path):
    types = store(Stores.ROS1_NOETIC, "vision_msgs", NOETIC)
    types.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf/msg/tfMessage"))
    head = types.types["std_msgs/msg/Header"](99, types.types["builtin_interfaces/msg/Time"](5, 0), "camera")
    info = build("sensor_msgs/msg/CameraInfo", k=np.arange(9))
    fields = {name: getattr(info, name.lower()) for name, _ in types.fielddefs[info.__msgtype__][1]}
    link = replace(build("geometry_msgs/msg/TransformStamped", child_frame_id="lidar"), header=head)
    messages = {
        "detections": old_detections(types, head, 3),
        "/camera_info": types.types[info.__msgtype__](**fields | {"header": head}),
        "/tf": types.types["tf/msg/tfMessage"]([link]),
    }
    with rosbag1.Writer(tmp_path / "drive.bag") as writer:
        for number, (topic, message) in enumerate(messages.items()):
            connection = writer.add_connection(topic, message.__msgtype__, typestore=types)
            writer.write(connection, (EPOCH + number) * 10**9, types.serialize_ros1(message, message.__msgtype__))
    return tmp_path / "drive.bag"


def test_a_ros_1_bag_reads_as_ros_2_would_have_recorded_it(noetic_bag):
    (detections, info, links), warnings = read(noetic_bag)
    assert (detections.topic, raw(detections.message), warnings) == ("/detections", raw(todays_detections("3", "")), [])
    assert info.raw == raw(build("sensor_msgs/msg/CameraInfo", header=header(5, "camera"), k=np.arange(9)))
    assert (links.type_name, links.message.transforms[0].child_frame_id) == ("tf2_msgs/msg/TFMessage", "lidar")
    assert read(noetic_bag.parent, start=2) == ([replace(info, time=EPOCH + 2), links], [])


def test_ros_1_messages_in_mcap(noetic_bag, tmp_path):
    with rosbag1.Reader(noetic_bag) as reader, (tmp_path / "converted.mcap").open("wb") as stream:
        writer = McapWriter(stream)
        writer.start("ros1")
        for connection, time, data in reader.messages():
            name, text = connection.msgtype.replace("/msg/", "/"), connection.msgdef.data.encode()
            channel = writer.register_channel(connection.topic, "ros1", writer.register_schema(name, "ros1msg", text))
            writer.add_message(channel, time, data, time)
        writer.finish()
    assert read(tmp_path / "converted.mcap") == read(noetic_bag)


def test_a_ros_1_bag_without_its_index_is_refused_with_the_remedy(noetic_bag):
    with pytest.raises(InputError, match="rosbag reindex"):
        read(cut(noetic_bag, 0.6))


@pytest.mark.parametrize("name", ["sensor_msgs/msg/CameraInfo", "diagnostic_msgs/msg/DiagnosticArray", ARRAY])
def test_generated_classes_give_the_definitions_that_they_were_built_from(name):
    assert installed(name) != OURS
    assert candidates(name, installed(name)) == (typestore(),)


def test_a_workspaces_type_is_read_live_and_from_a_bag_without_definitions():
    from rcl_interfaces.msg import FloatingPointRange, ParameterDescriptor
    from rclpy.serialization import serialize_message

    sent = ParameterDescriptor(name="speed", floating_point_range=[FloatingPointRange(step=0.5)])
    name = "rcl_interfaces/msg/ParameterDescriptor"
    for definition in (installed(name), UNKNOWN):
        assert Packet("", name, 0, serialize_message(sent), definition).message.floating_point_range[0].step == 0.5


def test_a_types_name_imports_nothing_but_a_message_package():
    assert installed("this/msg/Zen") == OURS
    assert "this" not in sys.modules
