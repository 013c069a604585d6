import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.simulation import SEDAN, decoded, scenario

from pcd_ros.sensors.types import Role
from pcd_ros.simulation.drive import Drive
from pcd_ros.simulation.simulator import EPOCH, Simulator
from pcd_ros.simulation.trace import VehicleState

BUSY = {"parked": 40, "oncoming": 30, "crossing": 10, "pedestrians": 40, "cyclists": 10}


def truths(speed_at, seconds, **changes):
    """The truth at 10 Hz, of a vehicle whose speed is a function of the time."""
    simulator, state = Simulator(scenario(duration=seconds, **changes), roles=()), VehicleState(0, 0, speed_at(0))
    for step in range(1, round(10 * seconds) + 2):
        assert simulator.step(state) == []
        yield simulator.truth()
        speed = speed_at(step / 10)
        state = VehicleState(step / 10, state.distance + (state.speed + speed) / 20, speed)


def test_steps_of_any_length_give_the_recording_and_nothing_from_the_future():
    faults = {"late": {"kind": "delay", "sensor": "radar", "seconds": 0.12}, "mist": {"kind": "fog"}}
    drive = scenario(duration=0.5, speed=8, actors=[SEDAN], detector={}, lidar={"sweep_time": 0.1}, faults=faults)
    simulator, stepped = Simulator(drive, end=0.5), []
    for time in (0, 0.013, 0.25, 0.26, 0.75):
        stepped += simulator.step(VehicleState(time, 8 * time, 8))
        assert stepped[-1].time <= EPOCH + time + 1e-6
    recorded = list(Drive(drive).packets())
    assert [(each.topic, each.time) for each in stepped] == [(each.topic, each.time) for each in recorded]
    clouds = (decoded(packets, simulator.roles, Role.LIDAR)[-1].points for packets in (stepped, recorded))
    assert np.allclose(*clouds, atol=1e-3)
    assert simulator.finished


def test_a_sensor_that_is_left_out_changes_no_other_and_its_faults_are_no_error():
    faults = {"cable": {"kind": "silent", "sensor": "lidar"}, "boxes": {"kind": "flood", "boxes": 3, "start": 0.1}}
    drive = scenario(duration=0.2, actors=[SEDAN], detector={}, faults=faults)
    simulator = Simulator(drive, roles={Role.DETECTIONS}, end=0.2)
    alone = simulator.step(VehicleState(0, 0, 0)) + simulator.step(VehicleState(0.2, 0, 0))
    assert alone == [packet for packet in Drive(drive).packets() if packet.topic == "/camera/detections"]


def test_the_gap_closes_and_the_vehicle_touches_what_it_drives_through():
    actors = [SEDAN | {"x": 21.8}, {"kind": "van", "x": 10, "y": -3}]
    steps = list(truths(lambda _: 10, 3, actors=actors, poles=True))
    assert [step.gap for step in steps[:16]] == pytest.approx(15.5 - np.arange(16))
    assert [index for index, step in enumerate(steps) if step.touching.tolist() == [0]] == list(range(16, 26))
    assert steps[-1].gap == math.inf
    assert steps[-1].gaps_behind[0] == pytest.approx(4.9)


@given(st.floats(-180, 180), st.floats(-5, 5))
def test_the_gap_is_to_the_nearest_point_of_a_footprint_within_the_vehicles_width(heading, y):
    truth = next(truths(lambda _: 0, 0.1, actors=[{"kind": "truck", "x": 30, "y": y, "heading": heading}]))
    grid = np.linspace(-0.5, 0.5, 300)
    points = (grid[:, None] * truth.length + 1j * grid * truth.width) * np.exp(1j * truth.heading)
    points += truth.along + 1j * truth.across
    loose, tight = (points.real[np.abs(points.imag) < half].min(initial=math.inf) - 4 for half in (0.93, 0.87))
    assert loose - 0.05 <= truth.gap <= tight + 0.05


@pytest.mark.parametrize("speed", [5, 10])
def test_an_actor_starts_by_the_vehicles_place_and_leaves_once_it_has_stood(speed):
    moves = {"starts_at": 20, "travel": 4, "then": [{"stood": 2, "speed": 2, "heading": -90, "travel": 5}]}
    child = {"kind": "child", "x": 60, "y": -4, "heading": 90, "speed": 2} | moves
    start, stop = 20 / speed, 50 / speed
    steps = list(truths(lambda time: speed if time < stop else 0, stop + 6, actors=[child]))
    expected = np.interp(
        [step.vehicle.time for step in steps], [start, start + 2, stop + 2, stop + 4.5], [-4, 0, 0, -5]
    )
    assert [step.across[0] for step in steps] == pytest.approx(expected, abs=0.08)


def test_a_car_ahead_brakes_evenly():
    ahead = SEDAN | {"speed": 12, "then": [{"wait": 1, "speed": 0, "acceleration": 6}]}
    steps = list(truths(lambda _: 0, 4, actors=[ahead]))
    assert [steps[at].velocity[0, 0] for at in (10, 20, 30, 40)] == pytest.approx([12, 6, 0, 0])
    assert steps[-1].along[0] == pytest.approx(SEDAN["x"] + 24)


def test_a_slow_vehicle_meets_the_same_traffic_along_a_route_and_hits_none():
    def met(speed):
        steps = list(truths(lambda _: speed, 600 / speed, length=600, speed=12, traffic=BUSY))
        assert not any(len(step.touching) for step in steps)
        near = [step.track[np.abs(step.along - step.vehicle.distance - 30) < 30] for step in steps]
        return set(np.concatenate(near).tolist())

    fast, slow = met(12), met(6)
    assert len(fast & slow) > 0.85 * len(fast | slow) > 50


def test_a_recording_ends_with_its_route():
    assert Drive(scenario(length=30, duration=60, speed=10)).duration == pytest.approx(3)
