"""LaserScan to the points of one plane."""

from typing import Any

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.sensors.headers import stamp_and_frame
from pcd_ros.sensors.limits import MAX_SCAN_RANGES, require_at_most
from pcd_ros.sensors.types import Cloud

LASER_SCAN = "sensor_msgs/msg/LaserScan"
PERMIT = "nav2_permit"  # the topic of the empty scans that we send Nav2, in the nodes' namespace
_DARK = 0.5  # of range_max, within which a scanner also finds dark things
_LONGEST_SCAN = 1.0  # s
_FARTHEST = 1e3  # m, for a driver that states no range_max


def decode_scan(message: Any) -> Cloud:
    """The returns, and the beams that REP 117 marks with +inf as having met nothing."""
    require_at_most(len(message.ranges), MAX_SCAN_RANGES, "ranges in a scan")
    ranges, number = np.asarray(message.ranges, float), np.arange(len(message.ranges))
    if not (np.isfinite(message.angle_min) and 0 < abs(message.angle_increment) * len(ranges) < 4 * np.pi):
        raise InputError("the scan's angles do not make a turn or part of one in radians")
    bearing = message.angle_min + message.angle_increment * number
    rays = np.column_stack([np.cos(bearing), np.sin(bearing), np.zeros(len(ranges))])
    reach = message.range_max if 0 < message.range_max < _FARTHEST else 0.0
    real = (ranges > 0) & ~(ranges < message.range_min) & (ranges < (reach or _FARTHEST))
    is_open = ranges >= reach if reach else np.zeros(len(ranges), bool)
    has_times = 0 < message.time_increment * len(ranges) < _LONGEST_SCAN
    return Cloud(
        *stamp_and_frame(message),
        points=(rays[real] * ranges[real, None]).astype(np.float32),
        time=(number[real] * message.time_increment).astype(np.float32) if has_times else None,
        is_plane=True,
        open_ends=(rays[is_open] * _DARK * reach).astype(np.float32),
    )
