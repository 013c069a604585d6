"""How far the reference could notice a miss."""

import numpy as np
import pytest
from support.rays import AHEAD, AROUND, Vehicle

from pcd_ros.simulation.lidar import fan
from pcd_ros.world.reach import LATEST_OBJECTS, LIDAR_MEMORY, BoxReach, Reach
from pcd_ros.world.tracking.tracks import TRACK, State

FRONT, LEFT, REAR = (-0.45, 0.45), (0.4, 1.2), (np.pi - 0.45, np.pi + 0.45)
TO_THE_LEFT = fan(np.arange(20, 110, 0.4), np.linspace(-15, 3, 32)).T.astype(float)


def reach(vehicle, view):
    return vehicle.reference.reach(view, vehicle.now)["vehicle"]


def test_returns_at_the_edge_of_the_view_do_not_speak_for_the_path():
    vehicle = Vehicle()
    vehicle.drive(1, speed=5, rays=AHEAD)
    assert reach(vehicle, FRONT) > 30
    vehicle.drive(LIDAR_MEMORY + 0.2, speed=5, rays=TO_THE_LEFT)
    assert reach(vehicle, FRONT) == 0 and reach(vehicle, LEFT) > 30
    vehicle.drive(0.1, speed=5, rays=AHEAD)
    assert reach(vehicle, FRONT) > 30


def test_the_path_is_behind_in_reverse():
    vehicle, beside = Vehicle(), AROUND[(AROUND[:, 0] > 0) | (np.abs(AROUND[:, 1]) > 0.3)]
    vehicle.drive(1, rays=beside)
    assert reach(vehicle, REAR) > 30
    vehicle.drive(1, speed=-1, rays=beside)
    assert reach(vehicle, REAR) == 0


def test_a_truck_close_ahead_does_not_shorten_the_reach():
    vehicle = Vehicle()
    vehicle.drive(1, [(10, 0, 8, 2.5, 3.5)])
    assert reach(vehicle, FRONT) > 30


def test_a_radar_that_looks_aside_does_not_speak_for_the_path():
    radar = Reach(memory=60)
    radar.add_returns(1.0, 80 * np.exp(1j * np.array([0.3, 0.9])))
    assert radar.within(FRONT, 0.0) == 0
    radar.add_returns(1.1, np.array([20 + 1j]))
    assert radar.within(FRONT, 0.0) == pytest.approx(80)


def test_the_reach_of_boxes_follows_their_latest_objects_into_fog():
    boxes = BoxReach(1, 250.0)

    def hold(first, distances):
        tracks = np.zeros(len(distances), TRACK)
        tracks["state"], tracks["identity"] = State.ROAD_USER, first + np.arange(len(distances))
        tracks["farthest"] = distances
        boxes.add(tracks, 0.0)
        return boxes.of_label(0)

    assert hold(0, np.full(200, 70.0)) == 70
    assert hold(200, np.full(LATEST_OBJECTS - 1, 30.0)) == 70
    assert hold(300, [30.0]) == 30
    assert hold(400, [65.0]) == 65
