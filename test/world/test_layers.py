"""3D boxes and point clouds as one reference."""

import numpy as np
from support.rays import Vehicle

from pcd_ros.sensors.types import Objects, Role
from pcd_ros.world.tracking.tracks import State

ROLES = {"/points": Role.LIDAR, "/objects": Role.OBJECTS}


def cars(vehicle, since):
    """Two that drive away, as x, y, length, width and height."""
    onward = 5 * (vehicle.now - since)
    return [(12 + onward, 3.5, 4.2, 1.8, 1.5), (14 + onward, -3.5, 4.2, 1.8, 1.5)]


def boxes(stamp, listed):
    rows = np.reshape(listed, (-1, 5))
    pose = np.tile(np.eye(4), (len(rows), 1, 1))
    pose[:, :2, 3], pose[:, 2, 3] = rows[:, :2], rows[:, 4] / 2
    return Objects(stamp, "base_link", pose, rows[:, 2:], np.full(len(rows), "vehicle"), np.full(len(rows), ""))


def drive(seconds, boxed, clouds=lambda time: True):
    """`boxed(time)` is a slice of the cars that have a box, or None while no message comes. Yields the road users."""
    vehicle = Vehicle(roles=ROLES)
    start = vehicle.now
    for time in np.arange(0, seconds, 0.1):
        vehicle.move()
        if clouds(time):
            vehicle.look(cars(vehicle, start))
        if (which := boxed(time)) is not None:
            vehicle.send("/objects", boxes(vehicle.now, cars(vehicle, start)[which]))
        tracks = vehicle.snapshot.tracks
        assert (np.diff(tracks["id"]) > 0).all()
        yield vehicle, tracks[tracks["state"] == State.ROAD_USER]


def test_the_clouds_add_what_the_boxes_lack_and_nothing_twice():
    *_, (vehicle, found) = drive(3, lambda _: slice(1))
    assert sorted(zip(found["place"].imag > 0, found["is_whole"], strict=True)) == [(False, False), (True, True)]
    assert len(vehicle.snapshot.cells)
    assert vehicle.snapshot.moment.lidar_sees > 0
    assert vehicle.free_path > 15


def test_an_object_keeps_its_identity_whichever_source_holds_it():
    steps = list(drive(7, lambda time: None if time > 6 else slice(2 if time > 3 else 0)))
    assert len({identity for _, found in steps for identity in found["identity"]}) == 2
    assert [steps[at][1]["is_whole"].tolist() for at in (29, 58, 69)] == [[False] * 2, [True] * 2, [False] * 2]


def test_the_boxes_go_on_without_the_clouds():
    *_, (vehicle, found) = drive(3, lambda _: slice(2), clouds=lambda time: time < 1)
    assert (len(found), vehicle.snapshot.stamp, vehicle.free_path) == (2, vehicle.now, 0)
    assert vehicle.reference.reach(None, vehicle.now)["vehicle"] > 0
