"""The bench scenarios stage what they claim. Their verdicts take minutes: `benchmarks.accuracy.bench_scenarios`."""

import pytest

from pcd_ros.settings import Settings
from pcd_ros.simulation.drive import Drive
from pcd_ros.simulation.scenario import built_in_names, load_scenario
from pcd_ros.simulation.scene import World
from pcd_ros.simulation.view import View
from pcd_ros.tools.checks.judge import Judge

SCENARIOS = {name: load_scenario(name) for name in built_in_names()}


@pytest.mark.parametrize("name", [name for name, each in SCENARIOS.items() if each.faults and name != "sensor_faults"])
def test_neither_a_range_of_0_nor_a_long_one_passes(name):
    settings = SCENARIOS[name].settings(Settings())
    Judge(settings)
    assert any(each.at_least for each in settings.expectations.values())
    assert any(each.below for each in settings.expectations.values())


@pytest.mark.parametrize("name", [name for name in SCENARIOS if name.startswith("missed_")])
def test_the_fault_takes_something_from_a_good_detector(name):
    scenario = SCENARIOS[name]
    camera, fault, world = list(scenario.ring)[-1], scenario.faults["missed"], World(scenario)
    faulty, sound = (
        View(each, camera, world.roster).detector() for each in (scenario, scenario.model_copy(update={"faults": {}}))
    )
    scenes = (world.at((fault.end or scenario.duration) - before) for before in range(11, 0, -1))
    assert any(len(faulty.detect(scene, 0).box) < len(sound.detect(scene, 0).box) for scene in scenes)


@pytest.mark.parametrize(
    ("name", "camera", "time", "check"),
    [
        ("missed_car_ahead", "", 50, "ends_at_the_car"),
        ("missed_motorcycle", "", 50, "ends_at_the_rider"),
        ("missed_child", "", 55, "ends_at_the_child"),
        ("missed_behind", "rear", 56, "ends_at_the_person"),
    ],
)
def test_the_missed_obstacle_is_in_clear_view_just_inside_the_expected_range(name, camera, time, check):
    labels = Drive(SCENARIOS[name]).frame_labels(time, camera)
    (distance,) = labels.distance[(labels.track == 0) & (labels.occluded == 0) & (labels.truncated == 0)]
    assert 0 < SCENARIOS[name].expectations[check].below - distance < 2.5
