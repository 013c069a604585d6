"""The three radar messages give the same returns."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.sensors import STAMP, decode, radar_cloud, vector

from pcd_ros.messages import build, header, typestore
from pcd_ros.sensors.radar import decode_radar_scan
from pcd_ros.sensors.types import Role

POINTS = np.array([[30.0, 40, 0], [60, 0, 0]])
VELOCITY = np.array([[-10.0, 0, 0], [2, 5, 0]])
RADIAL = np.array([-6.0, 2])


def assert_returns(message):
    returns = decode(Role.RADAR, message)
    assert (returns.stamp, returns.frame_id) == (STAMP, "radar")
    assert returns.points == pytest.approx(POINTS, abs=1e-4)
    assert returns.radial_speed == pytest.approx(RADIAL, abs=1e-4)
    return returns


def scan(rows, frame_id="/radar"):
    returns = [dict(zip(("range", "azimuth", "elevation", "doppler_velocity"), row, strict=True)) for row in rows]
    return build("radar_msgs/msg/RadarScan", header=header(STAMP, frame_id), returns=returns)


@given(count=st.integers(0, 30), frame_id=st.text("abcé_", max_size=9), little_endian=st.booleans())
def test_a_scan_read_from_its_bytes_equals_the_message(count, frame_id, little_endian):
    rows = np.random.default_rng(count).uniform((1, -1, -0.3, -30), (200, 1, 0.3, 30), (count, 4))
    raw = typestore().serialize_cdr(scan(rows, frame_id), "radar_msgs/msg/RadarScan", little_endian=little_endian)
    returns = decode_radar_scan(bytes(raw))
    (x, y, z), distance = returns.points.T, np.linalg.norm(returns.points, axis=1)
    assert (returns.stamp, returns.frame_id) == (STAMP, frame_id)
    assert np.c_[distance, np.arctan2(y, x), np.arcsin(z / distance), returns.radial_speed] == pytest.approx(
        rows, abs=1e-4
    )


def test_a_scan_loses_only_its_empty_returns():
    assert_returns(scan([(50, np.arctan2(4, 3), np.nan, -6), (0, 0, 0, 0), (60, 0, 0, 2), (9, np.inf, 0, 0)]))


@pytest.mark.parametrize(
    "name",
    ["radial_speed", "range_rate", "velocity", "Doppler", "v_doppler_mps", "radar_relative_radial_velocity", "v_r"],
)
def test_each_name_of_the_doppler_field(name):
    assert_returns(radar_cloud(POINTS, rcs=[1, 1], **{name: RADIAL}))


def test_the_measured_doppler_is_preferred_to_what_was_derived_from_it():
    assert_returns(radar_cloud(POINTS, doppler_std=[1, 1], ground_relative_radial_velocity=[0, 0], range_rate=RADIAL))


def test_a_cloud_with_velocity_vectors():
    assert_returns(radar_cloud(POINTS, vx=VELOCITY[:, 0], vy=VELOCITY[:, 1]))


def test_a_radars_object_list_is_a_radar_and_never_a_lidar():
    nebula = {
        f"dynamics_{kind}_vel_{axis}": VELOCITY[:, at] * (kind == "rel")
        for kind in ("abs", "rel")
        for at, axis in enumerate("xy")
    }
    smartmicro = {"speed_absolute": np.linalg.norm(VELOCITY, axis=1), "heading": np.arctan2(*VELOCITY.T[1::-1])}
    for fields in (nebula, smartmicro):
        assert_returns(radar_cloud(POINTS, **fields))
        assert "name it under inputs.radar" in decode(Role.LIDAR, radar_cloud(POINTS, **fields))


def test_azimuths_in_degrees_are_refused():
    assert "not in radians" in decode(Role.RADAR, scan([(50, 53, 0, -6), (60, 0, 0, 2), (20, -30, 0, 1)]))


def test_a_cloud_without_doppler_is_named():
    assert "no Doppler field" in decode(Role.RADAR, radar_cloud(POINTS, intensity=[1, 1]))


def test_tracks_keep_their_velocity_and_size():
    rows = [*zip(POINTS, VELOCITY, strict=True), ((np.nan, 0, 0), (0, 0, 0))]
    tracks = [{"position": vector(p), "velocity": vector(v), "size": vector((4, 2, np.nan))} for p, v in rows]
    returns = assert_returns(build("radar_msgs/msg/RadarTracks", header=header(STAMP, "radar"), tracks=tracks))
    assert returns.velocity == pytest.approx(VELOCITY)
    assert returns.size.tolist() == [[4, 2, 0]] * 2
    assert decode(Role.RADAR, build("radar_msgs/msg/RadarTracks")).velocity.shape == (0, 3)
