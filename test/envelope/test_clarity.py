import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.envelope import CLEAR, NIGHT, Vehicle, ranges, vehicles_only

from pcd_ros.envelope.clarity import Clarity
from pcd_ros.envelope.profile import pool, save_profile

SCENERY = 33.0  # m to the things near the horizon, in an ordinary street


def in_fog(vehicle, visibility, scenery=SCENERY, lidar=True):
    depth = 3 * scenery / visibility
    vehicle.image = replace(CLEAR, veil=1 - 0.8 * math.exp(-depth))
    vehicle.report = replace(vehicle.report, extinction=3 / visibility if lidar else math.nan)
    return vehicle


def surveyed(visibility, seed=1, lidar=True):
    """With a detector that reaches half of the visibility."""
    vehicle = in_fog(Vehicle(), visibility, lidar=lidar)
    vehicle.meet(40, seed, reach=min(visibility / 2, 70))
    return vehicle.stage.profile()


@pytest.fixture(scope="module")
def profiles():
    return {visibility: surveyed(visibility, visibility) for visibility in (150, 90, 75, 40)}


@pytest.fixture
def starting(tmp_path):
    def vehicle(*profiles):
        save_profile(pool(profiles), path := tmp_path / "profile.yaml")
        return Vehicle(vehicles_only(profile=str(path)))

    return vehicle


def settled(vehicle):
    return vehicle.drive(2.4)[-1]


def test_thicker_air_shortens_the_range_with_the_visibility_and_thinner_air_keeps_it(profiles, starting):
    vehicle = starting(profiles[90])
    measured = settled(in_fog(vehicle, 90)).assured_range
    thicker = settled(in_fog(vehicle, 72))
    assert thicker.assured_range == pytest.approx(0.8 * measured, rel=0.02) and measured > 25
    assert "the air is thicker" in thicker.reason and thicker.regime == 0
    for visibility in (100, 200, 10_000):
        assert 0.95 * measured < settled(in_fog(vehicle, visibility)).assured_range <= measured


def test_a_moment_of_thinner_air_does_not_lengthen_the_range(profiles, starting):
    vehicle = starting(profiles[90])
    thicker = in_fog(vehicle, 72).drive(4)[-1].assured_range
    assert ranges(in_fog(vehicle, 200).drive(1)).max() == thicker


def test_without_a_lidar_the_veil_has_to_do(starting):
    vehicle = starting(surveyed(90, lidar=False))
    measured = settled(in_fog(vehicle, 90, lidar=False)).assured_range
    assert 0.7 * measured < settled(in_fog(vehicle, 72, lidar=False)).assured_range < 0.85 * measured


def test_a_turn_in_fog_is_not_thinner_air_and_a_white_wall_is_no_fog(profiles, starting):
    vehicle = starting(profiles[150], profiles[75])
    measured = settled(in_fog(vehicle, 75)).assured_range
    for scenery in (12, 70):
        envelope = settled(in_fog(vehicle, 75, scenery))
        assert (envelope.assured_range, envelope.regime) == (measured, 0)


def test_fog_that_thickens_through_the_known_ones_always_has_a_range_and_never_too_long(profiles, starting):
    vehicle, visibilities = starting(profiles[150], profiles[75], profiles[40]), np.geomspace(150, 34, 30)
    found = np.array([in_fog(vehicle, visibility).drive(1)[-1].assured_range for visibility in visibilities])
    assert (0.22 * visibilities < found).all() and (found < 0.45 * visibilities).all()
    assert (found[1:] > 2 / 3 * found[:-1]).all()


def test_pooled_evidence_holds_for_its_mean_visibility_and_other_air_is_kept_apart(profiles):
    [[pooled]] = pool([profiles[90], profiles[75]]).cameras.values()
    assert 79 < pooled.image["mean_visibility"] < 86
    [apart] = pool([profiles[90], surveyed(65)]).cameras.values()
    assert len(apart) == 2


def test_objects_met_in_thinner_air_do_not_lend_their_range_to_the_profiles_air(profiles, starting):
    vehicle = in_fog(starting(profiles[75]), 100)
    thinner = vehicle.meet(30, seed=7, reach=50)[-1].assured_range
    assert settled(in_fog(vehicle, 75)).assured_range <= 0.77 * thinner


def test_less_light_shortens_the_range_but_a_duller_day_does_not():
    vehicle = Vehicle()
    by_day = vehicle.meet(30)[-1].assured_range
    vehicle.image = replace(CLEAR, skylight=0.55)
    assert ranges(vehicle.drive(2)).min() > 0.95 * by_day
    vehicle.image = replace(NIGHT, skylight=0.19)
    at_dusk = vehicle.meet(30, seed=2, reach=40)[-1].assured_range
    vehicle.image = replace(NIGHT, skylight=0.12)
    later = settled(vehicle)
    assert 0.75 * at_dusk < later.assured_range < 0.92 * at_dusk and "less light" in later.reason


FIGURES = st.builds(Clarity, *[st.one_of(st.just(math.nan), st.floats(0, 1000))] * 3)


@given(FIGURES, FIGURES)
def test_no_figures_lengthen_a_range(now, then):
    assert 0 <= now.thinning(then).share <= 1 and now.thinning(now).share == 1
