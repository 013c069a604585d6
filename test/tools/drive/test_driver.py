"""The driver with the scripted detector alone, under limits that the tests give."""

import math

import numpy as np
import pytest

from pcd_ros.envelope.braking import Braking
from pcd_ros.scoring.types import QualityReport
from pcd_ros.settings import Settings
from pcd_ros.simulation.scenario import Scenario, load_scenario
from pcd_ros.tools.drive.driver import STAND_OFF
from pcd_ros.tools.drive.lookout import Lookout
from pcd_ros.tools.drive.loop import drive_through
from pcd_ros.tools.drive.onboard import DetectorAlone
from pcd_ros.tools.drive.sight import Sighting

ROAD = {"length": 130, "speed": 14, "poles": False, "detector": {}}
WALKER = {"kind": "pedestrian", "x": 100, "heading": 90, "then": [{"stood": 1, "speed": 2, "travel": 6}]}


def driven(scenario, limit=None, settings=None):
    scenario = Scenario.model_validate(ROAD | scenario) if isinstance(scenario, dict) else scenario
    settings = scenario.settings(settings or Settings())
    onboard = DetectorAlone(scenario, settings, limit=lambda simulator: math.inf if limit is None else limit)
    return drive_through(scenario, settings, onboard, obeys=limit is not None)


@pytest.mark.parametrize("road", [{}, {"bend": 150}, {"slope": 0.04}, {"camera": {"pitch": 4, "rate": 5}}], ids=str)
def test_it_stops_before_what_the_detector_finds_and_goes_on_when_that_has_left(road):
    journey = driven({"actors": [WALKER], **road})
    (stop,) = journey.stops()
    assert journey.arrived and not journey.collisions
    assert stop.gap == pytest.approx(STAND_OFF, abs=0.7)
    assert stop.cause == "the driver brakes for a pedestrian"
    assert np.diff(journey.speed).min() >= -0.4 - 1e-9


@pytest.mark.parametrize("road", [{}, {"bend": 150}], ids=str)
def test_it_drives_on_a_3d_detector_and_not_on_its_witness(road):
    healthy = driven({"actors": [WALKER], "detector": None, "detector_3d": {}, **road})
    assert healthy.arrived and not healthy.collisions
    assert healthy.stops()[0].gap == pytest.approx(STAND_OFF, abs=0.7)
    assert len(driven({"actors": [WALKER], "detector_3d": {"pedestrian": 0}, **road}).collisions) == 1


@pytest.mark.parametrize(
    "trouble",
    [
        {"detector": {"pedestrian": 0}},
        {"detector": {"failures": {"low": {"kind": "low_confidence", "confidence": 0.3}}}},
        {"faults": {"dead": {"kind": "empty"}}},
    ],
    ids=str,
)
def test_it_knows_nothing_but_what_the_detector_gives_it(trouble):
    journey = driven({"actors": [WALKER], **trouble})
    (hit,) = journey.collisions
    assert (hit.kind, hit.speed, journey.least_gap) == ("pedestrian", 14, 0)
    assert hit.x == pytest.approx(100 - 4, abs=1.5)
    assert np.isnan(journey.gap[-1])


def test_it_holds_its_speed_past_all_that_is_beside_the_path():
    traffic = {"parked": 80, "oncoming": 40, "pedestrians": 60, "cyclists": 30}
    truck = {"kind": "truck", "x": 10, "y": -3}
    assert set(driven({"traffic": traffic, "actors": [truck], "length": 250}).speed) == {14}


def test_it_slows_for_a_turn():
    journey = driven({"bends": [{"start": 70, "radius": 12, "angle": 90}]})
    assert journey.speed[(journey.x > 71) & (journey.x < 88)] == pytest.approx(6, abs=0.3)


@pytest.mark.parametrize(
    "planner",
    [{}, {"nav2": True, "top_speed": 14}, {"autoware": True}, {"autoware": True, "deceleration": 2.5}],
    ids=str,
)
def test_under_the_limit_for_a_short_reach_every_planner_stops_in_time_and_none_does_without_it(planner):
    settings, scene = Settings(planner=planner), {"actors": [WALKER], "detector": {"pedestrian": 25}}
    limit = Braking.of(settings, QualityReport(0.0)).max_speed(23.5)  # less the way covered in one more frame
    journey = driven(scene, limit, settings)
    assert journey.arrived and not journey.collisions
    assert journey.speed.max() == pytest.approx(limit, abs=0.05)
    assert driven(scene, None, settings).collisions


def test_a_vehicle_that_is_walked_into_while_it_stands_has_hit_nothing_and_gives_up_its_route():
    journey = driven({"actors": [{"kind": "pedestrian", "x": 3, "y": -4, "heading": 90, "speed": 1.5}]}, limit=0.0)
    assert not journey.collisions and not journey.arrived
    assert 30 < journey.time[-1] < 35


def test_a_scenario_without_a_length_lasts_its_duration_and_can_reverse_into_something():
    journey = driven({"length": None, "duration": 5, "speed": -3, "actors": [{"kind": "pedestrian", "x": -10}]})
    assert (len(journey.time), len(journey.collisions), journey.figures()["distance"]) == (51, 1, 15)


@pytest.mark.parametrize("name", ["ncap_ccrs", "ncap_cpna", "ncap_cpfa", "ncap_cpla", "ncap_cbna", "ncap_cpnco"])
def test_each_ncap_target_is_hit_by_a_blind_vehicle(name):
    scenario = load_scenario(name).scripted()
    blind = scenario.detector.model_copy(update={"vehicle": 0, "pedestrian": 0, "cyclist": 0})
    assert len(driven(scenario.model_copy(update={"detector": blind})).collisions) == 1


@pytest.mark.parametrize("name", ["ncap_cpna", "ncap_cpfa", "ncap_cbna"])
def test_it_brakes_for_one_who_crosses_before_they_are_in_the_path(name):
    journey = driven(load_scenario(name).scripted())
    assert journey.arrived and not journey.collisions


@pytest.mark.parametrize(
    ("hits", "confirmed"), [("11", 0), ("111", 1), ("10101", 1), ("1001001", 0), ("111" + "0" * 12, 0)]
)
def test_three_hits_in_five_frames_confirm_an_object_until_it_is_lost(hits, confirmed):
    lookout, seen = Lookout(), Sighting("vehicle", 30, 31, 1, -1, False, False)
    for frame, hit in enumerate(hits):
        lookout.add([seen] * int(hit), frame / 10)
    assert len(lookout.confirmed) == confirmed
