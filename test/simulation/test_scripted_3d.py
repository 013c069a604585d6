import numpy as np
import pytest

from pcd_ros.errors import InputError
from pcd_ros.sensors.intake import Intake
from pcd_ros.sensors.types import Role
from pcd_ros.settings import Settings
from pcd_ros.simulation.scenario import Scenario, load_scenario
from pcd_ros.simulation.simulator import Simulator
from pcd_ros.simulation.trace import VehicleState

AROUND = [
    {"kind": "truck", "x": 20},
    {"kind": "sedan", "x": 35},  # behind the truck
    {"kind": "sedan", "x": -30, "y": 3.5},
    {"kind": "pedestrian", "x": 30, "y": -6},
    {"kind": "pedestrian", "x": 60, "y": -16},  # beyond its reach
]


def simulator(spec, **more):
    scenario = Scenario.model_validate({"speed": 0, "poles": False, "actors": AROUND, "detector_3d": spec} | more)
    return Simulator(scenario, roles=[Role.DETECTIONS_3D])


@pytest.mark.parametrize(
    ("spec", "found"),
    [
        ({}, [-30, 20, 30]),
        ({"field_of_view": 90}, [20, 30]),
        ({"failures": {"people": {"kind": "blind", "actors": ["pedestrian"]}}}, [-30, 20]),
    ],
)
def test_it_finds_what_is_in_sight_and_in_reach_and_its_messages_say_the_same(spec, found):
    running = simulator(spec)
    (packet,), ((topic, boxes),) = running.step(VehicleState(0.0, 0.0, 0.0)), running.answers_3d()
    decoded = Intake(Settings(), ()).decode(Role.DETECTIONS_3D, packet)
    assert sorted(boxes.pose[:, 0, 3]) == pytest.approx(found, abs=0.5)
    assert topic == packet.topic
    assert np.allclose(decoded.pose, boxes.pose, atol=1e-5)
    assert decoded.class_name.tolist() == boxes.class_name.tolist()


def test_its_true_pcd_follows_its_failures_and_not_the_light():
    failures = {"tired": {"kind": "short_reach", "reach": 25, "start": 1}}
    running, pcds = simulator({"failures": failures}, weather={"dark": {"kind": "darkness"}}), []
    for time in (0.0, 2.0):
        running.step(VehicleState(time, 0.0, 0.0))
        pcds.append(running.true_pcd("vehicle", Settings().rules_of("vehicle")["braking"]))
    assert pcds == pytest.approx([80, 25], abs=1)


def test_a_scenario_file_names_it_as_the_detector_under_test(tmp_path):
    (path := tmp_path / "boxes.yaml").write_text("detector_3d: {topic: /objects}")
    inputs = load_scenario(path).scripted().settings(Settings()).inputs
    assert (inputs.detections_3d, inputs.reads_cameras) == (("/objects",), False)
    path.write_text("detector_3d: {topic: /truth/objects}")
    with pytest.raises(InputError, match="used twice"):
        load_scenario(path)
