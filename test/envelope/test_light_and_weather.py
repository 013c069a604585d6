from dataclasses import replace

import numpy as np
import pytest
from support.envelope import BLURRED, CLEAR, FOG, NIGHT, TUNNEL, Vehicle, ranges, true_pcd

from pcd_ros.envelope.types import Status
from pcd_ros.samples import Samples


@pytest.mark.parametrize("image", [FOG, TUNNEL, BLURRED])
def test_unknown_conditions_have_no_range_and_the_known_ones_get_theirs_back(image):
    vehicle = Vehicle()
    before = vehicle.meet(30)[-1].assured_range
    vehicle.image = image
    envelopes = vehicle.drive(15)
    assert (envelopes[2].status, envelopes[2].assured_range) == (Status.CHANGED, 0)
    assert (envelopes[-1].status, envelopes[-1].regime) == (Status.NO_EVIDENCE, 1)
    vehicle.image = CLEAR
    assert vehicle.drive(1)[2].assured_range >= before > 0


def test_conditions_between_two_known_ones_get_the_lower_range():
    vehicle = Vehicle()
    vehicle.meet(40)
    vehicle.image = NIGHT
    vehicle.meet(60, seed=2, reach=35)
    vehicle.image = TUNNEL
    dusk = vehicle.drive(15)
    assert 0.6 * true_pcd(35, 0.8) < ranges(dusk).min() <= ranges(dusk).max() <= true_pcd(35, 0.8)
    assert "between two known" in dusk[-1].reason
    vehicle.image = FOG
    assert vehicle.drive(1)[-1].assured_range == 0


def test_samples_scored_in_hindsight_go_to_the_conditions_of_their_frame():
    vehicle = Vehicle()
    before = vehicle.meet(20)[-1].estimates[0].objects
    vehicle.image = FOG
    vehicle.drive(5)
    late = Samples.of(np.full(21, 50.0), 0.9, time=[18.0] * 20 + [24.0], scored_at=26.0, track=9000 + np.arange(21))
    assert vehicle.drive(2, late)[-1].estimates[0].objects == 1
    vehicle.image = CLEAR
    assert vehicle.drive(1)[-1].estimates[0].objects >= before + 20


def test_fog_that_creeps_in_on_an_empty_road_adds_up():
    vehicle = Vehicle()
    vehicle.meet(30)
    for veil in np.linspace(CLEAR.veil, 0.55, 60):
        vehicle.image = replace(CLEAR, veil=veil)
        envelope = vehicle.drive(1)[-1]
    assert (envelope.regime, envelope.assured_range) == (1, 0)


def test_a_wiper_is_no_change():
    vehicle = Vehicle(step=0.1)
    vehicle.drive(2)
    for image, seconds in [(TUNNEL, 0.1), (CLEAR, 2)]:
        vehicle.image = image
        assert vehicle.drive(seconds)[-1].regime == 0


def test_other_light_does_not_undo_a_drop_that_the_image_did_not_show():
    vehicle = Vehicle()
    vehicle.meet(40)
    vehicle.image = FOG
    vehicle.meet(40, seed=2)
    vehicle.meet(10, seed=3, reach=8)
    vehicle.image = CLEAR
    assert ranges(vehicle.drive(5)).max() < 15
