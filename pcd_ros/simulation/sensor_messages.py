"""The simulated sensors' data as the messages that real drivers publish."""

from __future__ import annotations

import math
from typing import Any

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from pcd_ros.messages import build, header
from pcd_ros.simulation.optics import Optics
from pcd_ros.simulation.road import Road
from pcd_ros.simulation.scenario import ODOMETRY_FRAME, Scenario
from pcd_ros.simulation.scene import Scene
from pcd_ros.simulation.sensor_specs import OPTICAL_AXES, CameraSpec, VehicleSpec

_JPEG_QUALITY = 92
_FLOAT32 = 7  # PointField's code
_COEFFICIENTS = {"rational_polynomial": 8, "plumb_bob": 5}  # that CameraInfo has at least; the other models have four
_RETURN_FIELDS = ("range", "azimuth", "elevation", "doppler_velocity", "amplitude")


def image(head: Any, bgr: np.ndarray, compressed: bool) -> Any:
    """A CompressedImage or an Image with this header."""
    if compressed:
        data = cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY))[1]
        return build("sensor_msgs/msg/CompressedImage", header=head, format="bgr8; jpeg compressed bgr8", data=data)
    height, width = bgr.shape[:2]
    return build(
        "sensor_msgs/msg/Image", header=head, height=height, width=width, encoding="bgr8", step=3 * width, data=bgr
    )


def camera_info(head: Any, optics: Optics, spec: CameraSpec) -> Any:
    """A CameraInfo."""
    (fx, fy), (cx, cy) = optics.focal, optics.centre
    k = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
    missing = _COEFFICIENTS.get(spec.distortion_model, 4) - len(spec.distortion)
    return build(
        "sensor_msgs/msg/CameraInfo",
        header=head,
        height=spec.height,
        width=spec.width,
        distortion_model=spec.distortion_model,
        d=[*spec.distortion, *[0.0] * missing],
        k=k,
        r=np.eye(3),
        p=np.column_stack([k, np.zeros(3)]),
    )


def cloud(head: Any, points: np.ndarray) -> Any:
    """A PointCloud2 of (N, 4 or 5) float32 x, y, z, intensity and seconds after the stamp."""
    names = ("x", "y", "z", "intensity", "time")[: points.shape[1]]
    return build(
        "sensor_msgs/msg/PointCloud2",
        header=head,
        height=1,
        width=len(points),
        fields=[{"name": name, "offset": 4 * at, "datatype": _FLOAT32, "count": 1} for at, name in enumerate(names)],
        point_step=4 * len(names),
        row_step=points.nbytes,
        data=np.ascontiguousarray(points).view(np.uint8),
        is_dense=True,
    )


def radar_scan(head: Any, returns: np.ndarray) -> Any:
    """A RadarScan of the radar's (N, 5) returns."""
    rows = [dict(zip(_RETURN_FIELDS, row, strict=True)) for row in returns.tolist()]
    return build("radar_msgs/msg/RadarScan", header=head, returns=rows)


def twist(head: Any, speed: float, yaw_rate: float) -> Any:
    """A TwistStamped."""
    return build(
        "geometry_msgs/msg/TwistStamped", header=head, twist={"linear": {"x": speed}, "angular": {"z": yaw_rate}}
    )


def odometry_tf(stamp: float, frame: str, travelled: float, road: Road) -> Any:
    """The vehicle's place, as wheel odometry gives it."""
    place, heading = road.pose(travelled)
    pose = (place.real, place.imag, 0.0), (0.0, 0.0, math.sin(heading / 2), math.cos(heading / 2))
    return build("tf2_msgs/msg/TFMessage", transforms=[_transform(stamp, ODOMETRY_FRAME, frame, *pose)])


def mounts_tf(stamp: float, scenario: Scenario) -> Any:
    """Where the sensors are."""
    vehicle, transforms = scenario.vehicle, []
    for frame, sensor in scenario.mounts():
        axes = sensor.axes() @ OPTICAL_AXES if isinstance(sensor, CameraSpec) else sensor.axes()
        position = sensor.place_on(vehicle) - (0, 0, vehicle.origin_height)
        transforms.append(_transform(stamp, vehicle.frame, frame, position, Rotation.from_matrix(axes).as_quat()))
    return build("tf2_msgs/msg/TFMessage", transforms=transforms)


def truth(stamp: float, scene: Scene, vehicle: VehicleSpec) -> Any:
    """A Detection3DArray of every road user, seen or not."""
    head, roster = header(stamp, vehicle.frame), scene.bodies.roster
    bodies = scene.bodies[roster.is_road_user[scene.bodies.track]]
    turns = Rotation.from_matrix(bodies.placed.rotation).as_quat().tolist() if len(bodies) else []
    centres = (bodies.centre - (0, 0, vehicle.origin_height)).tolist()
    no_pose = build("geometry_msgs/msg/PoseWithCovariance")  # the slowest part of a row to build
    boxes = [
        {
            "header": head,
            "id": str(track),
            "results": [{"hypothesis": {"class_id": roster.class_name[track], "score": 1.0}, "pose": no_pose}],
            "bbox": {"center": {"position": _xyzw(centre), "orientation": _xyzw(turn)}, "size": _xyzw(size)},
        }
        for track, centre, turn, size in zip(bodies.track.tolist(), centres, turns, bodies.size.tolist(), strict=True)
    ]
    return build("vision_msgs/msg/Detection3DArray", header=head, detections=boxes)


def _xyzw(values: Any) -> dict[str, float]:
    return dict(zip("xyzw", values, strict=False))


def _transform(stamp: float, parent: str, child: str, position: Any, rotation: Any) -> dict[str, Any]:
    transform = {"translation": _xyzw(position), "rotation": _xyzw(rotation)}
    return {"header": header(stamp, parent), "child_frame_id": child, "transform": transform}
