"""RadarScan, RadarTracks and a radar's PointCloud2 to returns."""

import re
from typing import Any

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.sensors.clouds import field_names, is_return, read_fields
from pcd_ros.sensors.headers import list_head, stamp_and_frame
from pcd_ros.sensors.limits import MAX_RADAR_RETURNS, require_at_most
from pcd_ros.sensors.types import RadarReturns

# What drivers call the radial speed.
_DOPPLER_NAME = re.compile(r"doppler|range_?rate|radial_?(speed|vel)|(speed|vel[a-z]*)_?radial|^(velocity|speed|v_?r)$")
_DERIVED_NAME = re.compile(r"comp|ground|abs|std|var|err|rms|bin")  # with the ego motion removed, or about the speed
# Radars that report a vector instead, and radars' object lists: vx, dynamics_rel_vel_x, or a speed and its heading.
_VELOCITY_X = re.compile(r"(^v|vel|velocity|speed)_?x$")
_SPEED_AND_HEADING = ("speed_absolute", "heading")
_OBJECT_FIELDS = {"box_length", "mileage"}
_VALUES_PER_RETURN = 5  # range, azimuth, elevation, doppler_velocity, amplitude


def doppler_fields(message: Any) -> tuple[str, ...]:
    """The fields that hold a PointCloud2's radial speed, as measured if it has several. A LiDAR's has none."""
    names = field_names(message)
    if found := [name for name in names if _DOPPLER_NAME.search(name)]:
        return (min(found, key=lambda name: bool(_DERIVED_NAME.search(name))),)
    if found := [name for name in names if _VELOCITY_X.search(name) and f"{name[:-1]}y" in names]:
        name = min(found, key=lambda name: bool(_DERIVED_NAME.search(name)))
        return name, f"{name[:-1]}y"
    return _SPEED_AND_HEADING if set(_SPEED_AND_HEADING) <= set(names) else ()


def is_radar_cloud(message: Any) -> bool:
    """Whether a PointCloud2 has fields that only a radar gives. A speed is not one: some LiDARs measure Doppler."""
    return "rcs" in field_names(message) or is_object_list(message)


def is_object_list(message: Any) -> bool:
    """Whether a PointCloud2 has a point for each object that a radar tracks, rather than for each return."""
    return any(name in _OBJECT_FIELDS or name.startswith(("dynamics_", "speed_abs")) for name in field_names(message))


def decode_radar_cloud(message: Any) -> RadarReturns:
    """The returns in a PointCloud2 with a Doppler field."""
    require_at_most(message.height * message.width, MAX_RADAR_RETURNS, "radar returns")
    doppler = doppler_fields(message)
    if not doppler and message.height * message.width:
        raise InputError("the radar's cloud has no Doppler field, such as radial_speed, range_rate or doppler")
    xyz, speed = np.split(read_fields(message, ("x", "y", "z", *doppler)), [3])
    if doppler == _SPEED_AND_HEADING:
        with np.errstate(invalid="ignore"):
            speed = speed[0] * np.stack([np.cos(speed[1]), np.sin(speed[1])])
    radial_speed = speed[0] if len(speed) == 1 else _along_sight(xyz[: len(speed)], speed)
    return _real_returns(*stamp_and_frame(message), xyz, radial_speed)


def decode_radar_scan(raw: bytes) -> RadarReturns:
    """The returns in a serialised RadarScan, read as one array instead of an object for each."""
    head = list_head(raw)
    require_at_most(head.length, MAX_RADAR_RETURNS, "radar returns")
    values = np.frombuffer(raw, f"{head.byte_order}f4", head.length * _VALUES_PER_RETURN, head.offset)
    distance, azimuth, elevation, doppler, _ = values.reshape(-1, _VALUES_PER_RETURN).T.astype(np.float32)
    if 2 * np.count_nonzero(np.abs(azimuth) > 2 * np.pi) > len(azimuth):
        raise InputError("the radar's azimuths are not in radians")
    with np.errstate(invalid="ignore"):
        elevation = np.where(np.isnan(elevation), np.float32(0), elevation)  # a radar that does not measure it
        level = distance * np.cos(elevation)
        xyz = np.stack([level * np.cos(azimuth), level * np.sin(azimuth), distance * np.sin(elevation)])
    return _real_returns(head.stamp, head.frame_id, xyz, doppler)


def decode_radar_tracks(message: Any) -> RadarReturns:
    """A radar's own tracks, with their velocities and sizes."""
    vectors = [(v.x, v.y, v.z) for track in message.tracks for v in (track.position, track.velocity, track.size)]
    with np.errstate(over="ignore"):
        values = np.array(vectors, np.float32).reshape(-1, 3, 3)
    values[:, :, 2] = np.nan_to_num(values[:, :, 2])  # a radar that sees in a plane
    values = values[is_return(values[:, 0].T) & np.isfinite(values[:, 1]).all(axis=1)]
    points, velocity, size = values[:, 0], values[:, 1], values[:, 2]
    radial_speed = _along_sight(points.T, velocity.T)
    return RadarReturns(*stamp_and_frame(message), points, radial_speed, velocity, np.nan_to_num(size, posinf=0))


def _real_returns(stamp: float, frame_id: str, xyz: np.ndarray, radial_speed: np.ndarray) -> RadarReturns:
    real = is_return(xyz) & np.isfinite(radial_speed)
    return RadarReturns(stamp, frame_id, xyz.compress(real, axis=1).T, radial_speed[real])


def _along_sight(position: np.ndarray, velocity: np.ndarray) -> np.ndarray:
    """The part of (D, N) velocities along the line of sight."""
    with np.errstate(all="ignore"):
        return (position / np.linalg.norm(position, axis=0) * velocity).sum(axis=0)
