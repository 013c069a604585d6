"""The simulated sensors' data as the messages that real drivers publish."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np

from pcd_ros.messages import build, header
from pcd_ros.simulation.lidar import Lidar
from pcd_ros.simulation.pinhole import Pinhole
from pcd_ros.simulation.radar import Radar
from pcd_ros.simulation.scene import Body, Scene
from pcd_ros.simulation.scenery import Road

ODOM, BASE, LIDAR, RADAR = "odom", "base_link", "lidar", "radar"
_JPEG_QUALITY = 92
_FLOAT32 = 7  # PointField's code
_OPTICAL = (-0.5, 0.5, -0.5, 0.5)  # z forward, x right, y down
_RETURN_FIELDS = ("range", "azimuth", "elevation", "doppler_velocity", "amplitude")


def optical_frame(camera: str) -> str:
    """The frame of a camera of the scenario."""
    return f"{camera or 'camera'}_optical"


def image(head: Any, bgr: np.ndarray, compressed: bool) -> Any:
    """A CompressedImage or an Image with this header."""
    if compressed:
        data = cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY))[1]
        return build("sensor_msgs/msg/CompressedImage", header=head, format="bgr8; jpeg compressed bgr8", data=data)
    height, width = bgr.shape[:2]
    return build(
        "sensor_msgs/msg/Image", header=head, height=height, width=width, encoding="bgr8", step=3 * width, data=bgr
    )


def camera_info(head: Any, lens: Pinhole) -> Any:
    """A CameraInfo."""
    k = np.array([[lens.focal, 0, lens.width / 2], [0, lens.focal, lens.height / 2], [0, 0, 1]])
    return build(
        "sensor_msgs/msg/CameraInfo",
        header=head,
        height=lens.height,
        width=lens.width,
        distortion_model="plumb_bob",
        d=np.zeros(5),
        k=k,
        r=np.eye(3),
        p=np.column_stack([k, np.zeros(3)]),
    )


def cloud(stamp: float, points: np.ndarray) -> Any:
    """A PointCloud2 of (N, 4 or 5) float32 x, y, z, intensity and seconds after the stamp."""
    names = ("x", "y", "z", "intensity", "time")[: points.shape[1]]
    return build(
        "sensor_msgs/msg/PointCloud2",
        header=header(stamp, LIDAR),
        height=1,
        width=len(points),
        fields=[{"name": name, "offset": 4 * at, "datatype": _FLOAT32, "count": 1} for at, name in enumerate(names)],
        point_step=4 * len(names),
        row_step=points.nbytes,
        data=np.frombuffer(points.tobytes(), np.uint8),
        is_dense=True,
    )


def radar_scan(stamp: float, returns: np.ndarray) -> Any:
    """A RadarScan of the radar's (N, 5) returns."""
    rows = [dict(zip(_RETURN_FIELDS, row, strict=True)) for row in returns.tolist()]
    return build("radar_msgs/msg/RadarScan", header=header(stamp, RADAR), returns=rows)


def twist(stamp: float, speed: float, road: Road) -> Any:
    """A TwistStamped."""
    velocity = {"linear": {"x": speed}, "angular": {"z": speed * road.curvature}}
    return build("geometry_msgs/msg/TwistStamped", header=header(stamp, BASE), twist=velocity)


def odometry_tf(stamp: float, travelled: float, road: Road) -> Any:
    """The vehicle's place, as wheel odometry gives it."""
    pose = (*road.place(travelled, 0.0), 0.0), _turn(travelled * road.curvature)
    return build("tf2_msgs/msg/TFMessage", transforms=[_transform(stamp, ODOM, BASE, *pose)])


def mounts_tf(stamp: float, lenses: Mapping[str, Pinhole]) -> Any:
    """Where the sensors are."""
    mounts = [(optical_frame(name), lens.position, _turn(lens.yaw, _OPTICAL)) for name, lens in lenses.items()]
    mounts += [(LIDAR, Lidar.position, _turn(0.0)), (RADAR, Radar.position, _turn(0.0))]
    return build("tf2_msgs/msg/TFMessage", transforms=[_transform(stamp, BASE, *mount) for mount in mounts])


def truth(stamp: float, scene: Scene) -> Any:
    """A Detection3DArray of every road user, seen or not."""
    head = header(stamp, BASE)
    boxes = [_box(body) | {"header": head} for body in scene.bodies if body.actor.class_name]
    return build("vision_msgs/msg/Detection3DArray", header=head, detections=boxes)


def _turn(yaw: float, rotation: tuple[float, ...] = (0.0, 0.0, 0.0, 1.0)) -> tuple[float, ...]:
    """The quaternion of `rotation`, turned by `yaw` about z."""
    (x, y, z, w), cos, sin = rotation, math.cos(yaw / 2), math.sin(yaw / 2)
    return cos * x - sin * y, cos * y + sin * x, cos * z + sin * w, cos * w - sin * z


def _xyzw(values: Any) -> dict[str, float]:
    return dict(zip("xyzw", values, strict=False))


def _transform(stamp: float, parent: str, child: str, position: Any, rotation: Any) -> dict[str, Any]:
    transform = {"translation": _xyzw(position), "rotation": _xyzw(rotation)}
    return {"header": header(stamp, parent), "child_frame_id": child, "transform": transform}


def _box(body: Body) -> dict[str, Any]:
    turn = cv2.Rodrigues(body.rotation)[0].ravel()
    angle = math.hypot(*turn)
    quaternion = (*(turn * (math.sin(angle / 2) / (angle or 1))).tolist(), math.cos(angle / 2))
    return {
        "id": str(body.track),
        "results": [{"hypothesis": {"class_id": body.actor.class_name, "score": 1.0}}],
        "bbox": {
            "center": {"position": _xyzw(body.centre), "orientation": _xyzw(quaternion)},
            "size": _xyzw(body.size),
        },
    }
