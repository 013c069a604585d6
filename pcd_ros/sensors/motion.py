"""Twists and odometry to the vehicle's velocity, and a NavSatFix to its position."""

from typing import Any

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.sensors.headers import frame_name, stamp_and_frame
from pcd_ros.sensors.poses import pose_matrices, pose_values, turn_between
from pcd_ros.sensors.types import Fix, Motion

_VAGUEST_FIX = 10.0  # m of deviation; a vaguer one would not tell one parked van from the next


class MotionReader:
    """Decodes one topic of Twist, TwistStamped, TwistWithCovarianceStamped, Odometry or VelocityReport."""

    def __init__(self) -> None:
        self._gives_twist = False
        self._last_pose: tuple[float, np.ndarray] | None = None

    def decode(self, message: Any) -> Motion:
        """The velocity in `message`. A Twist's stamp is 0."""
        stamp, frame_id = stamp_and_frame(message) if hasattr(message, "header") else (0.0, "")
        velocity, pose, pose_frame = _stated_velocity(message), tuple[float, ...](), frame_id
        if hasattr(message, "pose"):
            frame_id = frame_name(message.child_frame_id)  # the header's frame is that of the pose alone
            pose = pose_values(message.pose.pose.position, message.pose.pose.orientation)
            self._gives_twist = self._gives_twist or bool(velocity.any())
            if not self._gives_twist:
                velocity = self._from_poses(stamp, pose)
        if not np.isfinite(velocity).all():
            raise InputError("the velocity is not finite")
        is_placed = any(pose[:3]) and np.isfinite(pose).all()  # wheel odometry may fill in only the twist
        return Motion(stamp, frame_id, velocity[0], velocity[1], pose if is_placed else (), pose_frame)

    def _from_poses(self, stamp: float, values: tuple[float, ...]) -> np.ndarray:
        """LiDAR and visual odometry often leave the twist at zero, which would pass for a parked vehicle."""
        pose = pose_matrices(np.array([values]))[0]
        if not np.isfinite(pose).all():
            raise InputError("the odometry's pose is not finite")
        last_stamp, last = self._last_pose or (stamp, pose)
        self._last_pose = stamp, pose
        if stamp <= last_stamp:
            return np.zeros((2, 3))
        midway = (last[:3, :3] + pose[:3, :3]) / 2
        return np.stack([midway.T @ (pose[:3, 3] - last[:3, 3]), turn_between(last, pose)]) / (stamp - last_stamp)


def decode_fix(message: Any) -> Fix | None:
    """None while the receiver has no fix. Some then send zeros."""
    longitude, latitude = float(message.longitude), float(message.latitude)
    is_vague = message.position_covariance[0] + message.position_covariance[4] > 2 * _VAGUEST_FIX**2
    if (
        message.status.status < 0
        or is_vague
        or not (abs(longitude) + abs(latitude) > 0 and abs(longitude) <= 180 and abs(latitude) < 90)
    ):
        return None
    return Fix(*stamp_and_frame(message), longitude, latitude)


def _stated_velocity(message: Any) -> np.ndarray:
    """Linear and angular velocity as (2, 3)."""
    if hasattr(message, "heading_rate"):
        return np.array([(message.longitudinal_velocity, message.lateral_velocity, 0), (0, 0, message.heading_rate)])
    while hasattr(message, "twist"):
        message = message.twist
    return np.array([(vector.x, vector.y, vector.z) for vector in (message.linear, message.angular)])
