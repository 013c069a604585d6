"""How far the path is shown to be free, and how it bends."""

import numpy as np
import pytest
from support.rays import AROUND, Vehicle, points

from pcd_ros.sensors.types import Cloud
from pcd_ros.world.ego import EgoMotion

BUMPER = 4.0


def child(x, y=0.0):
    return x, y, 0.3, 0.4, 0.9


def test_an_open_road_is_free_from_a_standstill():
    assert Vehicle().drive(0.3) > BUMPER + 15


def test_it_never_passes_a_child_and_ends_just_before_one():
    random = np.random.default_rng(0)
    for x, y in random.uniform((5, -0.9), (20, 0.9), (15, 2)):
        assert x - 0.8 < Vehicle().drive(0.2, [child(x, y)]) <= x - 0.15


def test_what_stands_beside_the_path_does_not_end_it():
    assert Vehicle().drive(0.2, [(10, 2.3, 4, 1.8, 1.5)]) > 20
    assert Vehicle(reference={"path_width": 4.0}).drive(0.2, [(10, 2.3, 4, 1.8, 1.5)]) < 8


def test_it_ends_where_the_returns_do():
    assert 8 < Vehicle().drive(0.2, reach=12) < 12.6


def test_it_is_zero_once_the_clouds_stop():
    vehicle = Vehicle()
    vehicle.drive(0.5)
    for _ in range(6):
        vehicle.move()
    assert vehicle.free_path == 0


def test_it_is_zero_behind_a_lidar_that_looks_ahead():
    assert Vehicle().drive(1, speed=-1.0) == 0
    assert 7.4 < Vehicle().drive(1, [child(-9.2)], speed=-1.0, rays=AROUND) < 8.1


def test_it_is_zero_under_a_lidar_that_looks_over_too_much():
    assert Vehicle(mount=(3.0, 0, 3.2)).drive(0.2) == 0


def test_a_merged_cloud_is_not_taken_to_see_along_the_ground():
    vehicle = Vehicle(mount=(0, 0, 0))
    for far, is_free in (([child(12)], True), ([(4.4, 0, 0.2, 9, 2)], False)):
        vehicle.move()
        vehicle.send("/points", Cloud(vehicle.now, "lidar", points(far) + np.float32([0.6, 0, 1.85])))
        assert (11 < vehicle.free_path < 12) if is_free else vehicle.free_path < 4.3


def test_it_follows_the_turned_wheels_at_a_standstill():
    def free(box):
        vehicle = Vehicle()
        for speed in [2.0] * 10 + [1.0, 0.5, 0.1, 0.0]:
            vehicle.move(speed, curvature=1 / 20)
        vehicle.x = 0.0
        return vehicle.drive(0.2, [box])

    assert free(child(12)) > 15
    assert 11.3 < free(child(20 * np.sin(0.6), 20 - 20 * np.cos(0.6))) < 12


def test_a_low_thing_that_we_have_driven_up_to_still_stands_there():
    vehicle, crate = Vehicle(), [(8.25, 0, 0.5, 0.6, 0.5)]
    vehicle.drive(1.7, crate, speed=2.0)
    assert not len(vehicle.snapshot.cells)
    assert vehicle.drive(11, crate) < 8.0 - vehicle.x + 0.05


def test_a_dog_that_went_under_the_beams_holds_the_path_for_a_while_and_an_adult_does_not():
    def after_crossing(height):
        vehicle = Vehicle()
        for x in np.arange(7.5, 4.4, -0.15):
            vehicle.drive(0.1, [(x, 0, 0.5, 0.5, height)])
        return vehicle

    assert after_crossing(1.7).drive(0.2) > 20
    vehicle = after_crossing(0.5)
    assert vehicle.drive(0.2) < 7
    assert vehicle.drive(10) > 20


@pytest.mark.parametrize("speed", [0.4, 1.0, -1.0, 15.0])
def test_the_curvature_is_right_at_any_speed_and_stays_at_a_standstill(speed):
    ego, random, seen = EgoMotion(), np.random.default_rng(0), []
    for step in range(400):
        now = speed * np.clip((200 - step) / 10, 0, 1)
        ego.add_twist(1 + step / 20, complex(now + random.normal(0, 0.03)), now / 25 + random.normal(0, 0.005))
        seen.append(ego.state.curvature)
    assert seen[120:] == pytest.approx([1 / 25] * 280, abs=0.006)
