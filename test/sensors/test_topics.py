"""Finding the inputs among a vehicle's topics."""

import numpy as np
import pytest
from support.sensors import camera_info, cloud, compressed, detections, image, radar_cloud, tf, xyz

from pcd_ros.messages import build
from pcd_ros.recordings.bag import Bag
from pcd_ros.sensors.topics import choose_inputs
from pcd_ros.sensors.types import CameraTopics, Role
from pcd_ros.settings.inputs import InputSettings

IMAGE, JPEG, INFO = image(np.zeros((2, 2, 3), np.uint8)), compressed([1], "jpeg"), camera_info()
LIDAR, RADAR = cloud(xyz([1, 2, 3])), radar_cloud([1, 2, 3], doppler=[1])
TWIST, REFERENCES = build("geometry_msgs/msg/TwistStamped"), build("pcd_ros/msg/ReferenceArray")
OBJECTS = build("vision_msgs/msg/Detection3DArray")
VEHICLE = {"/cam/image_raw": IMAGE, "/cam/camera_info": INFO, "/a": LIDAR, "/b": RADAR, "/speed": TWIST, "/tf": tf()}
ROLES = dict(zip(VEHICLE, (Role.IMAGE, Role.CAMERA_INFO, Role.LIDAR, Role.RADAR, Role.MOTION, Role.TF), strict=True))


def choose(messages, silent=(), **inputs):
    types = {topic: message.__msgtype__ for topic, message in messages.items()}
    return choose_inputs(types, InputSettings(**inputs), lambda topic: None if topic in silent else messages[topic])


@pytest.mark.parametrize("name", ["kitti_city", "kitti_road", "night_highway", "radar_snapshots", "lyft_street"])
def test_every_topic_of_the_real_bags_gets_its_role(data, name):
    with Bag(data / "bags" / name) as bag:
        selection = choose_inputs(bag.topics, InputSettings(), bag.peek)
    assert (selection.roles.keys(), selection.problems) == (bag.topics.keys(), {})
    assert all("radar" in topic for topic in selection.topics(Role.RADAR))


@pytest.mark.parametrize(
    "others",
    [
        {},
        {"/cam/image_raw/compressed": JPEG, "/cam/image_raw/compressedDepth": JPEG},
        {"/pcd/overlay": IMAGE, "/pcd/overlay/compressed": JPEG, "/pcd/detections": detections()},
        {"/left/overlay": IMAGE, "/left/envelope": build("pcd_ros/msg/SafetyEnvelope")},
        {"/cam/depth/image_raw": IMAGE, "/cam/depth/camera_info": INFO},
        {"/tof/image": image(np.zeros((2, 2), np.float32), "32FC1"), "/tof/camera_info": INFO},
        {"/ouster/signal_image": IMAGE, "/ouster/range_image": IMAGE},
        {"/roof/rgb_image": IMAGE, "/roof/range_image": IMAGE, "/roof/camera_info": INFO},
        {"/ouster/rgb_image": IMAGE, "/ouster/camera_info": INFO},
        {"/roof/colours": image(np.zeros((64, 1024, 3), np.uint8)), "/roof/camera_info": INFO},
        {"/cam/image_raw/ffmpeg": build("ffmpeg_image_transport_msgs/msg/FFMPEGPacket")},
        {"/cam/h264": build("foxglove_msgs/msg/CompressedVideo")},
        {"/objects": radar_cloud([1, 2, 3], dynamics_abs_vel_x=[1], dynamics_abs_vel_y=[1])},
        {"/targets": radar_cloud([1, 2, 3], rcs=[1]), "/radar/front/points": LIDAR},
        {"/wheels": build("autoware_vehicle_msgs/msg/VelocityReport")},
        {"/cmd_vel": TWIST, "/robot2/tf": tf(), "/targets": REFERENCES},
        {"/objects": build("vision_msgs/msg/Detection3DArray"), "/yolo": detections()},
    ],
    ids=lambda others: " ".join(others),
)
def test_what_is_no_input_is_ignored(others):
    selection = choose(VEHICLE | others)
    assert (selection.roles, selection.problems) == (ROLES, {})


@pytest.mark.parametrize(("role", "message"), [(Role.LIDAR, LIDAR), (Role.RADAR, RADAR), (Role.MOTION, TWIST)])
def test_several_that_fit_are_listed_with_the_setting_that_picks(role, message):
    selection = choose(VEHICLE | {"/z/other": message})
    (first,) = (topic for topic in ROLES if ROLES[topic] is role)
    assert list(selection.problems) == [role]
    assert f"{first}, /z/other; set inputs.{role.value}" in selection.problems[role]
    assert not selection.topics(role)


@pytest.mark.parametrize("side", ["/cam/left", "/cam/right", "/cam"])
def test_each_camera_gets_its_own_camera_info(side):
    sides = ("/cam", "/cam/left", "/cam/right")
    cameras = {f"{s}/image_raw/compressed": JPEG for s in sides} | {f"{s}/camera_info": INFO for s in sides}
    selection = choose(cameras | {"/a": LIDAR}, image=f"{side[1:]}/image_raw")
    assert selection.topics(Role.IMAGE) == [f"{side}/image_raw/compressed"]
    assert selection.topics(Role.CAMERA_INFO) == [f"{side}/camera_info"]


def test_a_depth_cameras_colour_image_is_a_camera_and_its_distances_only_when_named():
    assert choose({"/depth_camera/color/image_raw": IMAGE}).topics(Role.IMAGE)
    thermal = {"/thermal": image(np.zeros((2, 2), np.uint16), "16UC1")}
    assert "none of /thermal looks like one" in choose(thermal).problems[Role.IMAGE]
    assert "overlay" not in choose({"/pcd/overlay": IMAGE}).problems[Role.IMAGE]
    assert choose(thermal, image="/thermal").topics(Role.IMAGE)


def test_the_only_camera_info_is_taken_unless_it_is_another_cameras():
    assert choose({"/image": IMAGE, "/calibration/info": INFO, "/a": LIDAR}).topics(Role.CAMERA_INFO)
    assert "no CameraInfo" in choose(VEHICLE | {"/rear/image": IMAGE}, image="/rear/image").problems[Role.CAMERA_INFO]


def test_images_of_one_camera_share_its_camera_info():
    camera = VEHICLE | {"/cam/rect/image": IMAGE, "/cam/image_rect/compressed": JPEG}
    for topic in ("/cam/image_raw", "/cam/rect/image", "/cam/image_rect"):
        assert choose(camera, image=topic).topics(Role.CAMERA_INFO) == ["/cam/camera_info"]


def test_several_named_range_sensors_and_a_lidar_that_measures_doppler():
    selection = choose(VEHICLE | {"/fmcw": RADAR}, lidar=("/a", "/fmcw"))
    assert (selection.topics(Role.LIDAR), selection.topics(Role.RADAR)) == (["/a", "/fmcw"], ["/b"])
    assert not choose(VEHICLE, radar=("none",)).topics(Role.RADAR)


def test_none_leaves_the_built_in_detector_on_and_cannot_remove_the_camera():
    assert InputSettings(detections="none", objects="none") == InputSettings(detections="", objects="")
    with pytest.raises(ValueError, match="camera cannot be left out"):
        InputSettings(image="none")


def test_a_cloud_has_no_role_until_a_message_tells_which():
    assert "no range sensor" in choose(VEHICLE, silent=("/a", "/b")).problems[Role.LIDAR]
    assert not choose(VEHICLE, silent=("/a",)).topics(Role.LIDAR)


def test_a_named_topic_that_is_absent_or_of_another_type():
    problems = choose(VEHICLE, image="/cam/image", lidar=("/speed",)).problems
    assert problems[Role.IMAGE].endswith("/cam/image, which is not there; topics of its type: /cam/image_raw")
    assert "which is a geometry_msgs/msg/TwistStamped" in problems[Role.LIDAR]


def test_references_stand_in_for_range_sensors_and_need_nothing_else():
    selection = choose({"/image": IMAGE, "/pcd/references": REFERENCES})
    assert (selection.roles, selection.problems) == ({"/image": Role.IMAGE, "/pcd/references": Role.REFERENCES}, {})


def test_named_image_boxes_replace_the_range_sensors():
    selection = choose(VEHICLE | {"/own": REFERENCES}, references="/own")
    assert (selection.topics(Role.REFERENCES), selection.topics(Role.LIDAR), selection.problems) == (["/own"], [], {})


def test_a_cloud_serves_beside_3d_boxes_but_is_not_waited_for():
    one, two = VEHICLE | {"/own": OBJECTS}, VEHICLE | {"/own": OBJECTS, "/c": LIDAR}
    assert choose(one, objects="/own").topics(Role.LIDAR) == ["/a"]
    assert choose(two, objects="/own", lidar="/c").topics(Role.LIDAR) == ["/c"]
    selection = choose(two, objects="/own")
    assert (selection.topics(Role.LIDAR), selection.problems, list(selection.left_out)) == ([], {}, ["/a", "/c"])


def test_a_3d_detector_needs_no_camera_and_no_range_sensor():
    selection = choose({"/objects": OBJECTS}, detections_3d="objects")
    assert (selection.detectors_3d, selection.cameras, selection.problems) == (("/objects",), (), {})
    assert selection.roles == {"/objects": Role.DETECTIONS_3D}
    absent = choose(VEHICLE, detections_3d="/objects", image="none")
    assert (absent.detectors_3d, list(absent.problems)) == (("/objects",), [Role.DETECTIONS_3D])


def test_beside_3d_detectors_only_named_cameras_are_read_and_the_range_sensors_are_found():
    topics = VEHICLE | {"/objects": OBJECTS, "/tracks": build("radar_msgs/msg/RadarTracks"), "/boxes": detections()}
    alone = choose(topics, detections_3d=["/objects", "/tracks"])
    assert (alone.cameras, alone.topics(Role.LIDAR), alone.topics(Role.RADAR)) == ((), ["/a"], ["/b"])
    assert (alone.detectors_3d, alone.problems) == (("/objects", "/tracks"), {})
    witnessed = choose(topics, detections_3d=["/objects", "/tracks"], detections="/boxes")
    assert witnessed.cameras == (CameraTopics("/cam/image_raw", "/cam/camera_info", "/boxes"),)


def test_a_3d_detector_is_not_its_own_reference():
    with pytest.raises(ValueError, match="its own reference"):
        InputSettings(detections_3d="/objects", objects="objects")


def ring(*sides):
    return {
        f"/{side}/{name}": message for side in sides for name, message in (("image_raw", IMAGE), ("camera_info", INFO))
    }


def test_every_camera_is_found_and_the_forward_one_comes_first():
    overlays = {"/pcd/overlay": IMAGE, "/pcd/cameras/back/image_raw/overlay": IMAGE}
    selection = choose(ring("back", "front_left", "front") | overlays | {"/a": LIDAR})
    expected = [CameraTopics(f"/{side}/image_raw", f"/{side}/camera_info") for side in ("front", "front_left", "back")]
    assert (list(selection.cameras), selection.problems, selection.left_out) == (expected, {}, {})


def test_cameras_in_one_namespace_are_told_apart_by_name():
    topics = {"/left_image": IMAGE, "/right_image": IMAGE, "/left_camera_info": INFO, "/right_camera_info": INFO}
    assert [each.camera_info for each in choose(topics | {"/a": LIDAR}).cameras] == [
        "/left_camera_info",
        "/right_camera_info",
    ]


def test_the_forms_of_one_image_are_one_camera_and_a_detectors_drawing_is_none():
    forms = dict.fromkeys(("/cam/image_rect", "/cam/image_mono", "/cam/image_rect_color"), IMAGE)
    drawings = dict.fromkeys(("/cam/debug_image", "/yolo/dbg_image"), IMAGE)
    selection = choose(VEHICLE | forms | drawings)
    assert selection.cameras == (CameraTopics("/cam/image_rect_color", "/cam/camera_info"),)
    assert (selection.left_out.keys(), selection.problems) == (drawings.keys(), {})


def test_the_user_says_whether_their_boxes_are_on_the_raw_or_the_rectified_image():
    selection = choose(VEHICLE | {"/cam/image_rect": IMAGE, "/boxes": detections()}, detections="/boxes")
    assert selection.several == {Role.IMAGE: ["/cam/image_raw", "/cam/image_rect"]}


def test_lists_go_by_camera_and_one_camera_may_keep_the_built_in_detector():
    topics = ring("front", "back") | {"/a": LIDAR, "/boxes": detections()}
    selection = choose(topics, image=["/back/image_raw", "/front/image_raw"], detections=["none", "/boxes"])
    assert selection.cameras == (
        CameraTopics("/back/image_raw", "/back/camera_info"),
        CameraTopics("/front/image_raw", "/front/camera_info", "/boxes"),
    )
    assert "set inputs.image" in choose(topics, detections="/boxes").problems[Role.IMAGE]
    with pytest.raises(ValueError, match="image has 2, detections has 1"):
        InputSettings(image=["/a", "/b"], detections="/boxes")
    with pytest.raises(ValueError, match="cannot share"):
        InputSettings(image=["/a", "a"])


def test_a_log_without_images_is_known_by_its_camera_info(data):
    inputs = InputSettings(detections="/rrc/detections", objects="/lidar/objects")
    with Bag(data / "bags" / "kitti_log") as bag:
        selection = choose_inputs(bag.topics, inputs, bag.peek)
    assert (selection.cameras, selection.problems) == (
        (CameraTopics("", "/camera/camera_info", "/rrc/detections"),),
        {},
    )


@pytest.mark.parametrize(
    ("topic", "type_name", "remedy"),
    [
        ("/roof/cloud", "sensor_msgs/msg/PointCloud", "as PointCloud2"),
        ("/roof/packets", "velodyne_msgs/msg/VelodyneScan", "decoder"),
    ],
)
def test_a_lidar_that_cannot_be_read_is_named_unless_it_is_read_in_another_form(topic, type_name, remedy):
    def chosen(sensors, **inputs):
        messages = {"/cam/image_raw": IMAGE, "/cam/camera_info": INFO} | sensors
        types = {name: message.__msgtype__ for name, message in messages.items()} | {topic: type_name}
        return choose_inputs(types, InputSettings(**inputs), messages.get)

    assert remedy in chosen({"/roof/radar": RADAR}).left_out[topic]
    assert remedy in chosen({"/bumper/points": LIDAR}).left_out[topic]
    assert remedy in chosen({}).problems[Role.LIDAR]
    assert remedy in chosen({}, lidar=(topic,)).problems[Role.LIDAR]
    assert not chosen({"/roof/points": LIDAR}).left_out
    assert not chosen({"/radar": RADAR}, lidar=("none",)).left_out


@pytest.mark.parametrize(
    ("topic", "type_name"),
    [
        ("/roof/points/zlib", "point_cloud_interfaces/msg/CompressedPointCloud2"),
        ("/roof/lidar", "livox_ros_driver2/msg/CustomMsg"),
    ],
)
def test_a_packed_cloud_is_read_unless_there_is_a_plain_one(topic, type_name):
    def chosen(sensors):
        types = {name: message.__msgtype__ for name, message in sensors.items()} | {topic: type_name}
        return choose_inputs(types, InputSettings(), sensors.get)

    assert chosen({"/roof/radar": RADAR}).topics(Role.LIDAR) == [topic]
    assert list(chosen({"/bumper/points": LIDAR}).left_out) == [topic]
    same = chosen({"/roof/points": LIDAR})
    assert (same.topics(Role.LIDAR), same.left_out) == (["/roof/points"], {})


def test_of_a_depth_cameras_topics_one_image_is_read_with_its_own_camera_info():
    depth = image(np.zeros((2, 2), np.uint16), "16UC1")
    topics = {f"/camera/{name}/camera_info": INFO for name in ("color", "depth", "aligned_depth_to_color")} | {
        "/camera/color/image_raw": IMAGE,
        "/camera/depth/image_rect_raw": depth,
        "/camera/depth/image_rect_raw/compressedDepth": compressed([1], "16UC1; compressedDepth"),
        "/camera/aligned_depth_to_color/image_raw": depth,
    }
    selection = choose(topics)
    assert (selection.topics(Role.LIDAR), selection.problems) == (["/camera/depth/image_rect_raw"], {})
    assert selection.topics(Role.CAMERA_INFO) == ["/camera/color/camera_info", "/camera/depth/camera_info"]
    assert choose(topics | {"/camera/depth/points": LIDAR}).topics(Role.LIDAR) == ["/camera/depth/points"]


def test_our_own_permit_for_nav2_is_no_scanner():
    scan = build("sensor_msgs/msg/LaserScan")
    robot = {"/cam/image_raw": IMAGE, "/cam/camera_info": INFO, "/scan": scan, "/tf": tf()}
    for others in ({}, {"/points": LIDAR}):
        assert choose(robot | others | {"/pcd/nav2_permit": scan}) == choose(robot | others)
