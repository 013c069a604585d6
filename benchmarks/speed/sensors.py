"""Decoding sensor messages, from their bytes to arrays, beside the same work with rosbags, OpenCV and NumPy.

The peer is given a view of the bytes, so that neither side copies them. Its results are checked against ours.
"""

import tempfile
from collections.abc import Callable, Iterator
from typing import Any

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.timing import DATA, Timing, median_ms, pcd_ms
from pcd_ros.messages import Packet, build, header, typestore
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Settings

FLOATS_PER_POINT = 8  # as PCL pads a point with intensity and ring
NO_RETURN = 0.1  # the share of a sweep that is sky
HEADER = header(1.0, "sensor")
CLASSES = {"car": "vehicle", "person": "pedestrian"}


def measure() -> Iterator[Timing]:
    random = np.random.default_rng(0)
    yield _row("a JPEG image", "1920 x 1080", Role.IMAGE, _jpeg(random), "bgr", _plain_jpeg)
    for count in (120_000, 1_200_000):
        yield _row("a cloud", f"{count:,} points", Role.LIDAR, _cloud(random, count), "points", _plain_cloud)
    scan = build("radar_msgs/msg/RadarScan", header=HEADER, returns=[{"range": 1 + n / 4} for n in range(800)])
    yield _row("a RadarScan", "800 returns", Role.RADAR, scan, "points", _plain_scan)
    for count in (10, 100):
        size = f"{count} boxes"
        yield _row("a Detection2DArray", size, Role.DETECTIONS, _boxes(2, count), "box", _plain_detections)
        yield _row("a Detection3DArray", size, Role.OBJECTS, _boxes(3, count), "pose", _plain_objects)
    if (bag := DATA / "bags" / "kitti_city").is_dir():
        with tempfile.TemporaryDirectory() as folder:
            yield Timing("pcd doctor, with the model", "CLI", "kitti_city", pcd_ms("doctor", bag, "--out", folder))


def _row(what: str, size: str, role: Role, message: Any, field: str, plain: Callable[[Any], tuple]) -> Timing:
    """`plain` gives all that we do, and first what we call `field`."""
    intake, raw, type_name = Intake(Settings()), Packet.of("", 1.0, message).raw, message.__msgtype__

    def ours() -> Any:
        return intake.decode(role, Packet("/topic", type_name, 1.0, raw))

    def peer() -> tuple:
        return plain(typestore().deserialize_cdr(memoryview(raw), type_name))

    assert np.allclose(getattr(ours(), field), peer()[0], atol=1e-4)
    return Timing(f"decode {what}", "Python", size, median_ms(ours, 41), "rosbags and NumPy", median_ms(peer, 41))


def _jpeg(random: np.random.Generator) -> Any:
    pixels = cv2.resize(random.integers(0, 255, (135, 240, 3), np.uint8), (1920, 1080))
    return build("sensor_msgs/msg/CompressedImage", header=HEADER, format="jpeg", data=cv2.imencode(".jpg", pixels)[1])


def _cloud(random: np.random.Generator, count: int) -> Any:
    values = random.uniform(-80, 80, (count, FLOATS_PER_POINT)).astype(np.float32)
    values[random.random(count) < NO_RETURN] = np.nan
    fields = [{"name": name, "offset": 4 * at, "datatype": 7, "count": 1} for at, name in enumerate("xyz")]
    size = {"height": 1, "width": count, "point_step": 4 * FLOATS_PER_POINT, "row_step": values.nbytes}
    return build("sensor_msgs/msg/PointCloud2", header=HEADER, fields=fields, data=values.view(np.uint8), **size)


def _boxes(dimensions: int, count: int) -> Any:
    flat = {"center": {"position": {"x": 300, "y": 200}}, "size_x": 40, "size_y": 30}
    solid = {"center": {"position": {"x": 30}, "orientation": {"z": 0.6, "w": 0.8}}, "size": {"x": 4, "y": 2, "z": 1}}
    results = [{"hypothesis": {"class_id": "car", "score": 0.9}}]
    items = [{"header": HEADER, "results": results, "bbox": flat if dimensions == 2 else solid}] * count
    return build(f"vision_msgs/msg/Detection{dimensions}DArray", header=HEADER, detections=items)


def _plain_jpeg(message: Any) -> tuple:
    return (cv2.imdecode(message.data, cv2.IMREAD_COLOR),)


def _plain_cloud(message: Any) -> tuple:
    points = message.data.view(np.float32).reshape(-1, FLOATS_PER_POINT)[:, :3]
    x, y, z = points.T
    squared = x * x + y * y + z * z
    return (points.take(np.flatnonzero((squared > 0) & (squared < np.inf)), axis=0),)


def _plain_scan(message: Any) -> tuple:
    distance, azimuth, elevation, doppler = np.array(
        [(each.range, each.azimuth, each.elevation, each.doppler_velocity) for each in message.returns]
    ).T
    level = distance * np.cos(elevation)
    return np.c_[level * np.cos(azimuth), level * np.sin(azimuth), distance * np.sin(elevation)], doppler


def _scores_and_classes(message: Any) -> tuple:
    best = [max(each.results, key=lambda result: result.hypothesis.score).hypothesis for each in message.detections]
    return np.array([each.score for each in best]), np.array([CLASSES.get(each.class_id, "") for each in best])


def _plain_detections(message: Any) -> tuple:
    boxes = [each.bbox for each in message.detections]
    values = np.array([(box.center.position.x, box.center.position.y, box.size_x, box.size_y) for box in boxes])
    centre, half = values[:, :2], values[:, 2:] / 2
    return np.hstack([centre - half, centre + half]), *_scores_and_classes(message)


def _plain_objects(message: Any) -> tuple:
    parts = [(each.bbox.center.position, each.bbox.center.orientation, each.bbox.size) for each in message.detections]
    values = np.array([(at.x, at.y, at.z, q.x, q.y, q.z, q.w, size.x, size.y, size.z) for at, q, size in parts])
    pose = np.tile(np.eye(4), (len(values), 1, 1))
    pose[:, :3, :3], pose[:, :3, 3] = Rotation.from_quat(values[:, 3:7]).as_matrix(), values[:, :3]
    return pose, values[:, 7:], np.array([each.id for each in message.detections]), *_scores_and_classes(message)
