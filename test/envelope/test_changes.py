import numpy as np
import pytest
from support.envelope import Vehicle, joined, ranges, traffic, true_pcd

from pcd_ros.envelope.types import Status
from pcd_ros.samples import Samples
from pcd_ros.settings import Settings


def test_a_drop_leaves_a_range_and_the_old_one_returns_when_it_is_over():
    samples = traffic(1, 120, lambda time: np.where((time >= 60) & (time < 100), 30, 60))
    envelopes = Vehicle().drive(120, samples)
    during = envelopes[300:500]
    assert 0 < ranges(during[15:]).min() <= ranges(during[15:]).max() <= true_pcd(30, 0.8)
    assert (during[25].status, during[25].regime) == (Status.CHANGED, 1)
    assert during[25].reason == "vehicle: detection has become worse"
    assert during[-1].status == Status.OK and during[-1].assured_range > 0.7 * true_pcd(30, 0.8)
    assert ranges(envelopes[550:]).min() > 0.7 * true_pcd(60, 0.8) and envelopes[-1].regime == 1


@pytest.fixture(scope="module")
def relapse():
    """The nominal range of a drive whose reach is 30 m, but for 60 m from 60 to 100 s."""
    samples = traffic(2, 115, lambda time: np.where((time >= 60) & (time < 100), 60, 30))
    return [each.estimates[1].assured_range for each in Vehicle().drive(115, samples)]


def test_a_drive_that_begins_badly_recovers_and_a_relapse_is_caught(relapse):
    assert relapse[495] > 40
    assert np.median(relapse[525:]) <= 30


def test_the_range_keeps_under_a_relapse(relapse):
    assert max(relapse[525:]) <= 30


def test_a_detector_that_was_dead_from_the_start_can_earn_a_range():
    samples = traffic(2, 90, lambda time: np.where(time < 40, 1, 60))
    envelopes = Vehicle().drive(90, samples)
    assert ranges(envelopes[:200]).max() == 0
    assert 0.5 < envelopes[-1].assured_range / true_pcd(60, 0.8) <= 1


@pytest.fixture(scope="module")
def slide():
    """The range over the true PCD while the reach slides to half in two minutes, in three drives."""

    def reach(time):
        return np.interp(time, [60, 180], [60, 30])

    drives = [ranges(Vehicle().drive(180, traffic(seed, 180, reach))[300:]) for seed in (3, 4, 5)]
    return np.array(drives) / true_pcd(reach(np.arange(300, 900) / 5), 0.8)


def test_the_range_follows_a_slow_slide(slide):
    assert 0.75 < np.median(slide) < 1 and slide.max() < 1.2


def test_the_range_keeps_under_a_slow_slide(slide):
    assert np.mean(slide > 1) <= 0.1


@pytest.mark.parametrize(("odd", "distance"), [(1, 20.0), (1, 45.0), (2, 30.0)])
def test_an_odd_object_or_two_are_no_fall_and_no_new_regime_for_any_class(odd, distance):
    vehicle = Vehicle(Settings())
    before = vehicle.drive(60, joined(traffic(1, 60), traffic(2, 60, class_name="pedestrian")))[-1]
    time = np.repeat(np.arange(60, 80, 0.2), odd)
    missed = Samples.of(np.full(len(time), distance), 0, time=time, track=9000 + np.arange(len(time)) % odd)
    envelopes = vehicle.drive(20, missed)
    assert ranges(envelopes).min() > (0.9 if odd == 1 else 2 / 3) * before.assured_range and envelopes[-1].regime == 0
    assert envelopes[-1].estimates[5].assured_range >= 0.95 * before.estimates[5].assured_range


def test_a_drop_in_one_class_shortens_the_others_until_their_own_objects_say_otherwise():
    vehicle = Vehicle(Settings())
    before = vehicle.drive(50, joined(traffic(1, 50), traffic(2, 50, class_name="pedestrian")))[-1].estimates[5]
    during = vehicle.meet(10, seed=3, reach=20)[-1].estimates[5]
    assert during.assured_range < 0.5 * before.assured_range
    assert during.limited_by.endswith("since detection of the class vehicle has become worse")
    both = joined(traffic(4, 20, 20, start=60), traffic(5, 20, start=60, class_name="pedestrian"))
    after = vehicle.drive(20, both)[-1].estimates
    assert after[5].assured_range > 0.8 * before.assured_range and after[2].assured_range <= true_pcd(20, 0.8)


def test_boxes_that_are_found_but_have_become_poor_are_a_drop_too():
    def objects(start, quality):
        time = start + np.arange(100) / 5
        return Samples.of(np.tile([50.0, 40, 30, 20], 25), quality, time=time, track=start * 100 + np.arange(100) // 4)

    vehicle = Vehicle()
    assert vehicle.drive(20, objects(0, 0.9))[-1].assured_range == 50
    assert vehicle.drive(5, objects(20, 0.4))[-1].assured_range == 0
