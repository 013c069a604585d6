"""Every layout of a cloud gives the same points."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.sensors import DATATYPES, STAMP, XYZ, cloud, decode, xyz

from pcd_ros.sensors.types import Role

POINTS = np.random.default_rng(0).uniform(-100, 100, (24, 3)).astype(np.float32)
DRIVERS = {
    "velodyne": (XYZ | {"intensity": ("f4", 12), "ring": ("u2", 16), "time": ("f4", 18)}, 22),
    "ouster": (XYZ | {"intensity": ("f4", 16), "t": ("u4", 20), "ring": ("u2", 26), "range": ("u4", 32)}, 48),
    "hesai": (XYZ | {"intensity": ("f4", 12), "ring": ("u2", 16), "timestamp": ("f8", 18)}, 26),
    "livox": (XYZ | {"intensity": ("f4", 12), "tag": ("u1", 16), "line": ("u1", 17), "timestamp": ("f8", 18)}, 26),
    "autoware": (XYZ | {"intensity": ("u1", 12), "return_type": ("u1", 13), "channel": ("u2", 14)}, 16),
}


def points(message):
    return decode(Role.LIDAR, message).points


@pytest.mark.parametrize("driver", DRIVERS)
def test_driver_layouts(driver):
    assert np.array_equal(points(cloud(xyz(POINTS), *DRIVERS[driver], rows=4 if driver == "ouster" else 1)), POINTS)


@given(
    names=st.permutations(["x", "y", "z", "intensity", "ring"]),
    types=st.lists(st.sampled_from(list(DATATYPES)), min_size=5, max_size=5),
    gaps=st.lists(st.integers(0, 5), min_size=5, max_size=5),
    rows=st.sampled_from([1, 2, 8, 24]),
    padding=st.integers(0, 7),
    big_endian=st.booleans(),
)
def test_any_order_type_padding_and_byte_order(names, types, gaps, rows, padding, big_endian):
    layout, step = {}, 0
    for name, kind, gap in zip(names, types, gaps, strict=True):
        layout[name], step = (kind, step), step + int(kind[1]) + gap
    whole = np.ceil(np.abs(POINTS))
    found = points(cloud(xyz(whole), layout, step, rows, padding, big_endian))
    assert found.dtype == np.float32
    assert np.array_equal(found, whole)


@pytest.mark.parametrize("is_dense", [True, False])
def test_points_without_a_return_go_whatever_is_dense_says(is_dense):
    missing = [[np.nan] * 3, [0, 0, 0], [1, np.inf, 1], [1, 1, np.nan], [3e38, 0, 0]]
    assert np.array_equal(points(cloud(xyz(np.insert(POINTS, 5, missing, axis=0)), is_dense=is_dense)), POINTS)


@pytest.mark.parametrize("row_step", [0, 12, 9999])
def test_a_row_step_that_a_filter_left_wrong(row_step):
    assert np.array_equal(points(cloud(xyz(POINTS), rows=2, row_step=row_step)), POINTS)


def test_a_cloud_without_returns_is_no_sign_of_a_working_lidar():
    for message in (cloud(xyz([]), fields=[], point_step=0), cloud(xyz([(0, 0, 0), (np.nan, 1, 1)]))):
        assert decode(Role.LIDAR, message) == "the cloud has no points"


@pytest.mark.parametrize(
    ("fields", "cause"), [({"width": 25}, "less data"), ({"fields": []}, "field 'x'"), ({"point_step": 8}, "outside")]
)
def test_an_unusable_cloud_is_named(fields, cause):
    assert cause in decode(Role.LIDAR, cloud(xyz(POINTS), **fields))


SWEEP = np.linspace(0, 0.1, 6)


@pytest.mark.parametrize(
    ("name", "kind", "values", "expected"),
    [
        pytest.param("t", "u4", np.round(SWEEP * 1e9), SWEEP, id="Ouster"),
        pytest.param("time", "f4", SWEEP - 0.1, SWEEP - 0.1, id="Velodyne, stamped at the last packet"),
        pytest.param("timestamp", "f8", STAMP + SWEEP, SWEEP, id="Hesai"),
        pytest.param("timestamp", "f8", (STAMP + SWEEP) * 1e9, SWEEP, id="Livox"),
        pytest.param("time_stamp", "u4", np.round(SWEEP * 1e9), SWEEP, id="Autoware"),
        pytest.param("time", "f4", SWEEP * 1e3, SWEEP, id="milliseconds"),
        pytest.param("timestamp", "f8", 5000 + SWEEP, None, id="another clock than the header's"),
        pytest.param("t", "u4", 0 * SWEEP, None, id="left at zero"),
        pytest.param("time", "f4", SWEEP * np.nan, None, id="NaN"),
    ],
)
def test_each_points_time_becomes_seconds_after_the_stamp(name, kind, values, expected):
    points = np.ones((6, 3))
    points[2] = 0
    time = decode(Role.LIDAR, cloud(xyz(points) | {name: values}, XYZ | {name: (kind, 12)}, 20)).time
    assert time is None if expected is None else time == pytest.approx(np.delete(expected, 2), abs=1e-6)


def test_a_large_cloud_keeps_each_point_with_its_time():
    points, time = np.random.default_rng(0).uniform(1, 9, (100_000, 3)), np.linspace(0, 0.1, 100_000)
    sky = points[:, 0] < 2
    points[sky] = np.nan
    found = decode(Role.LIDAR, cloud(xyz(points) | {"time": time}, XYZ | {"time": ("f4", 12)}, 16, rows=100))
    assert np.allclose(np.c_[found.points, found.time], np.c_[points, time][~sky])
