"""What today's objects show binds at once, whatever the profile says, and on the next day too."""

from dataclasses import replace

import numpy as np
import pytest
from support.envelope import CLEAR, Vehicle, joined, ranges, traffic, vehicles_only

from pcd_ros.envelope.profile import load_profile, pool, profile_of, save_profile
from pcd_ros.envelope.types import Status
from pcd_ros.samples import Samples
from pcd_ros.settings import Settings


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    path = tmp_path_factory.mktemp("profile") / "large.yaml"
    save_profile(profile_of(traffic(1, 500), Settings(), CLEAR), path)
    return path


def started(path, **settings):
    return Vehicle(vehicles_only(profile=str(path), **settings))


def saved(vehicle, path):
    save_profile(vehicle.stage.profile(), path)
    return path


def losing(samples, is_lost):
    return replace(samples, quality=np.where(is_lost, 0, samples.quality))


def test_a_large_profile_does_not_outvote_a_detector_that_flickers_today_or_tomorrow(large, tmp_path):
    vehicle, today = started(large), traffic(2, 70)
    envelopes = vehicle.drive(70, losing(today, np.random.default_rng(0).random(len(today)) > 0.72))
    assert envelopes[0].assured_range > 45 and ranges(envelopes[250:]).max() == 0
    tomorrow = started(saved(vehicle, tmp_path / "grown.yaml"))
    assert ranges(tomorrow.drive(2)).max() == 0
    assert tomorrow.meet(90, seed=3)[-1].assured_range > 30


def test_luck_close_by_gives_a_flickering_detector_no_range_back(large):
    today = traffic(4, 200)
    envelopes = started(large).drive(200, losing(today, np.random.default_rng(1).random(len(today)) > 0.72))
    assert ranges(envelopes[400:]).max() == 0


def test_two_objects_that_are_never_found_do_not_make_a_shorter_reach_a_range_of_0(large):
    cars = traffic(2, 40)
    is_lost = (cars.distance > 24) | np.isin(cars.track, [2001, 2003])
    assert ranges(started(large).drive(40, losing(cars, is_lost))).min() > 7


def test_three_odd_objects_that_come_nearer_than_the_rest_leave_the_range(tmp_path):
    cars = traffic(1, 200)
    is_odd, is_close = np.isin(cars.track, [1020, 1070, 1120]), cars.distance < 13
    samples = losing(cars, is_odd)[~is_close | is_odd | np.isin(cars.track, [1040, 1090])]
    save_profile(profile_of(samples, Settings(), CLEAR), tmp_path / "odd.yaml")
    assert started(tmp_path / "odd.yaml").drive(1)[-1].assured_range > 45


def test_a_failure_binds_in_the_tick_that_names_it(large):
    cars = traffic(2, 40)
    ahead = cars.track % 5 == 0
    envelopes = started(large).drive(40, replace(losing(cars, ahead), bearing=np.where(ahead, 0.0, 0.2)))
    named = [each for each in envelopes if "straight ahead" in each.reason]
    assert named[-1].assured_range == 0
    assert all(each.assured_range == each.explanation.fact("failure").holds_to for each in named)


def test_three_tall_objects_among_hundreds_leave_the_range(large, tmp_path):
    vehicle, cars = started(large), traffic(2, 40)
    tall = np.isin(cars.track, [2005, 2015, 2025])
    envelopes = vehicle.drive(40, replace(losing(cars, tall), height=np.where(tall, 3.0, 1.5)))
    assert ranges(envelopes).min() > 35 and started(saved(vehicle, tmp_path / "p.yaml")).drive(1)[-1].assured_range > 45


@pytest.mark.parametrize("reach", [1, 15])
def test_a_class_that_failed_yesterday_limits_before_one_is_met(tmp_path, reach):
    monday = [traffic(1, 60), traffic(2, 60, class_name="pedestrian"), traffic(3, 60, reach, class_name="cyclist")]
    save_profile(profile_of(joined(*monday), Settings(), CLEAR), tmp_path / "monday.yaml")
    envelopes = Vehicle(Settings(envelope={"profile": str(tmp_path / "monday.yaml")}), step=1.0).drive(200)
    assert ranges(envelopes).max() <= 1.1 * reach and envelopes[-1].reason.startswith("cyclist")


def test_poor_frames_in_runs_lower_the_speed_more_than_as_many_scattered_ones():
    cars = traffic(1, 100, reach=200)
    frame = np.rint(cars.time * 5) + 7 * cars.track
    runs, scattered, none = (
        Vehicle().drive(100, losing(cars, poor))[-1] for poor in (frame % 50 < 4, frame % 12.5 < 1, frame < 0)
    )
    assert min(runs.assured_range, scattered.assured_range) > 0.9 * none.assured_range
    assert runs.time_margin < scattered.time_margin - 0.15 and scattered.time_margin < none.time_margin - 0.1


def past_a_van(day, frame):
    """The profile after a drive along x, past a van that stands at 100 m and is never found."""
    vehicle = Vehicle(vehicles_only())
    for tick in range(40):
        time, x = tick / 5, day + 2.0 * tick
        vehicle.report = replace(vehicle.report, place_frame=frame, place=(x, 0.0, 0.0))
        vehicle.drive(0.2, Samples.of([100 - x], 0, time=time, bearing=0.0, height=2.5, track=1))
    return vehicle.stage.profile()


@pytest.mark.parametrize(("frame", "objects"), [("map", 1), ("odom", 6), ("", 6)])
def test_the_same_parked_van_on_a_daily_route_is_one_object_where_the_place_is_known(frame, objects):
    assert [each.objects for _, each in pool(past_a_van(day, frame) for day in range(6)).classes()] == [objects]


@pytest.mark.parametrize(
    ("creep_speed", "free_path", "silent", "speed"),
    [(0, 30, (), 0), (1.5, 30, (), 1.5), (1.5, 5.5, (), 0.51), (1.5, 5, (), 0), (1.5, 30, ("detections",), 0)],
)
def test_creeping_stops_within_the_free_path_and_never_in_a_fault(creep_speed, free_path, silent, speed):
    vehicle = Vehicle(vehicles_only(creep_speed=creep_speed))
    vehicle.report, vehicle.silent = replace(vehicle.report, free_path=free_path), set(silent)
    envelope = vehicle.drive(3)[-1]
    assert envelope.max_speed == pytest.approx(speed, abs=0.01) and envelope.assured_range == 0
    assert envelope.status == (Status.FAULT if silent else Status.NO_EVIDENCE)


@pytest.mark.parametrize("radius", [-30, 12, 30, 45])
def test_the_top_level_ends_where_the_swept_path_leaves_the_view(large, radius):
    vehicle = started(large)
    straight = vehicle.drive(1)[-1]
    vehicle.report = replace(vehicle.report, curvature=1 / radius)
    (envelope,) = vehicle.drive(0.2)
    middle_leaves = 2 * abs(radius) * np.sin(0.5)
    assert 0.55 * middle_leaves < envelope.assured_range < middle_leaves < straight.assured_range
    assert (envelope.reason, envelope.status) == ("the path leaves the view beyond", straight.status)
    assert envelope.max_speed > 2 and envelope.estimates == straight.estimates


def test_a_journal_of_the_latest_objects_adds_up_to_the_whole_drive(tmp_path):
    vehicle = Vehicle()
    vehicle.meet(30)
    first, since = vehicle.stage.profile(alone=True), vehicle.now
    vehicle.meet(15, seed=2, reach=30)
    save_profile(pool([first, vehicle.stage.profile(alone=True, since=since)]), tmp_path / "parts.yaml")
    (_, parts), (_, whole) = (
        next(load_profile(each).classes())
        for each in (tmp_path / "parts.yaml", saved(vehicle, tmp_path / "whole.yaml"))
    )
    np.testing.assert_array_equal(parts.evidence, whole.evidence)
