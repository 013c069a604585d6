import math
from dataclasses import replace

import numpy as np
import pytest
from support.envelope import CLEAR, Vehicle, joined, ranges, traffic, vehicles_only

from pcd_ros.envelope.conditions import STRIPS
from pcd_ros.envelope.profile import profile_of, save_profile
from pcd_ros.envelope.types import Status
from pcd_ros.errors import InputError
from pcd_ros.samples import Samples
from pcd_ros.scoring.types import ClassReach
from pcd_ros.settings import Settings


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    """Settings with a profile of both required classes."""
    path = tmp_path_factory.mktemp("profile") / "town.yaml"
    samples = joined(traffic(1, 200), traffic(2, 200, 37, class_name="pedestrian"))
    save_profile(profile_of(samples, Settings(), CLEAR), path)
    return Settings(envelope={"profile": str(path)})


def under_way(settings):
    """A vehicle whose detector has found something."""
    vehicle = Vehicle(settings)
    assert vehicle.drive(1, Samples.of([20.0], 0.95, time=0.2, track=9999))[-1].assured_range > 30
    return vehicle


def at(vehicle, bearing, name="vehicle"):
    return next(each for each in vehicle.stage.coverage() if each.class_name == name and each.left > bearing)


def test_a_missed_obstacle_limits_every_estimate_to_a_metre_before_it_while_it_lasts(known):
    vehicle = under_way(known)
    vehicle.report = replace(vehicle.report, missed_obstacle=17.0)
    (envelope,) = vehicle.drive(0.2)
    assert {each.assured_range for each in envelope.estimates[:6]} == {16}
    assert "something in the path 17 m away is not detected" in envelope.reason
    vehicle.report = replace(vehicle.report, missed_obstacle=0.0)
    assert vehicle.drive(0.2)[0].assured_range > 30


def test_each_class_has_its_own_reach(known):
    vehicle = under_way(known)
    vehicle.report = replace(vehicle.report, reach=40.0, class_reach=(ClassReach("pedestrian", 0.0),))
    (envelope,) = vehicle.drive(0.2)
    assert [each.assured_range for each in envelope.estimates[:6]] == [40] * 3 + [0] * 3
    assert (envelope.status, envelope.reason) == (
        Status.NO_EVIDENCE,
        "pedestrian: the range sensors cannot see this class",
    )


def test_a_profile_does_not_vouch_for_a_detector_that_has_only_missed(known):
    vehicle = Vehicle(known)
    time = np.arange(1, 4, 0.2)
    envelopes = vehicle.drive(10, Samples.of(50 - 2 * time, 0, time=time, track=1))
    assert envelopes[2].status == Status.PRIOR
    assert not any(each.assured_range for each in envelopes[-1].estimates)
    assert "found nothing yet" in envelopes[-1].reason
    assert vehicle.meet(15, seed=3)[-1].assured_range > 25


def test_a_road_user_that_already_ends_the_range_as_an_obstacle_still_makes_it_unproven(known):
    vehicle, time = Vehicle(known), np.arange(1, 4, 0.2)
    vehicle.report = replace(vehicle.report, missed_obstacle=20.0)
    assert "found nothing yet" in vehicle.drive(10, Samples.of(20 + 0 * time, 0, time=time, track=1))[-1].reason


def test_one_object_beside_the_road_does_not_make_a_detector_unproven(known):
    time = np.arange(1, 4, 0.2)
    assert ranges(Vehicle(known).drive(10, Samples.of(30 - 2 * time, 0, time=time, track=1, bearing=0.3))).min() > 25


def test_trucks_that_are_never_found_do_not_hide_among_the_cars_or_behind_a_profile(known):
    cars = traffic(3, 60)
    tall = cars.track % 8 == 0
    samples = replace(cars, height=np.where(tall, 3.2, 1.5), quality=np.where(tall, 0, cars.quality))
    for settings in (vehicles_only(), known):
        envelope = Vehicle(settings).drive(60, samples)[-1]
        assert envelope.assured_range == 0 and "objects over 2 m tall" in envelope.reason


@pytest.fixture(scope="module")
def blind_ahead(known):
    """A vehicle that has missed every car straight ahead for a minute, and its last envelope."""
    cars = traffic(3, 60)
    ahead = cars.track % 10 == 0
    bearing = np.where(ahead, 0.01, np.radians(12 + cars.track % 12))
    vehicle = Vehicle(known)
    envelope = vehicle.drive(60, replace(cars, bearing=bearing, quality=np.where(ahead, 0, cars.quality)))[-1]
    return vehicle, envelope


def test_a_blind_patch_leaves_no_range_under_any_rule(blind_ahead):
    assert not any(each.assured_range for each in blind_ahead[1].estimates)


def test_a_blind_patch_takes_its_own_bearings_from_every_class(blind_ahead):
    vehicle, envelope = blind_ahead
    assert envelope.assured_range == 0 and "straight ahead" in envelope.reason
    assert not any(each.assured_range for each in envelope.estimates if each.rule == "braking")
    assert at(vehicle, 0.0).assured_range == at(vehicle, 0.0, "pedestrian").assured_range == 0
    assert at(vehicle, -0.3).assured_range > 10


@pytest.mark.parametrize(("strips", "in_the_path"), [(range(STRIPS // 4, 3 * STRIPS // 4), True), (range(2), False)])
def test_a_covered_view_takes_its_bearings_and_the_top_level_if_it_hides_the_path(known, strips, in_the_path):
    vehicle = under_way(known)
    vehicle.image = replace(CLEAR, covered=sum(1 << strip for strip in strips))
    envelope = vehicle.drive(2)[-1]
    assert (envelope.status == Status.FAULT, envelope.assured_range == 0) == (in_the_path, in_the_path)
    hidden = at(vehicle, 0.0 if in_the_path else 0.49)
    assert hidden.assured_range == 0 and "clean the lens" in hidden.limited_by
    assert at(vehicle, -0.49).assured_range > 30


def test_a_class_that_is_not_required_limits_by_failing_and_not_by_being_rare(known):
    vehicle = under_way(known)
    found = traffic(3, 10, arrivals=0.2, start=1, class_name="cyclist")
    assert ranges(vehicle.drive(10, found[found.distance < 40])).min() > 30
    vehicle = under_way(known)
    envelope = vehicle.meet(25, seed=4, reach=1, arrivals=0.4, class_name="cyclist")[-1]
    assert envelope.assured_range == 0 and envelope.reason.startswith("cyclist: the detector misses")


def test_a_class_that_is_not_required_and_was_missed_only_far_away_limits_to_there(known):
    vehicle = under_way(known)
    vehicle.stage.require(["vehicle"])
    riders = traffic(4, 25, reach=1, arrivals=0.4, start=1, class_name="cyclist")
    envelope = vehicle.drive(25, riders[(riders.distance > 36) & (riders.distance < 50)])[-1]
    assert 30 < envelope.assured_range <= 37 and envelope.reason.startswith("cyclist")


def test_the_required_classes_can_be_changed_under_way(known):
    vehicle = under_way(known)
    before = vehicle.drive(0.2)[0]
    vehicle.stage.require(["vehicle"])
    with pytest.raises(InputError, match="tram"):
        vehicle.stage.require(["tram"])
    (after,) = vehicle.drive(0.2)
    assert after.required_classes == ("vehicle",) and after.assured_range > 1.2 * before.assured_range
    vehicle.stage.require([])
    assert vehicle.drive(0.2)[0].assured_range == before.assured_range


def test_rows_that_are_no_evidence_give_no_range():
    samples = traffic(1, 30)
    envelope = Vehicle().drive(30, replace(samples, evidence=np.zeros(len(samples), bool)))[-1]
    assert (envelope.assured_range, envelope.estimates[0].objects) == (0, 0)


def test_a_table_of_hits_alone_gives_no_range():
    samples = traffic(1, 30)
    envelope = Vehicle(as_table=True).drive(30, samples[samples.quality > 0])[-1]
    assert envelope.assured_range == 0 and "no misses" in envelope.reason


def test_a_camera_that_looks_forward_gives_no_range_in_reverse(known):
    vehicle = under_way(known)
    vehicle.report = replace(vehicle.report, course=math.pi)
    (envelope,) = vehicle.drive(0.2)
    assert (envelope.assured_range, envelope.reason) == (0, "no camera looks in the direction of travel")
    assert not any(each.assured_range for each in envelope.estimates) and at(vehicle, 0.0).assured_range > 30
