import pytest
from support.replays import APPROACH

from pcd_ros.settings import Settings
from pcd_ros.simulation.drive import write_bag
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.tools.replay.job import Job
from pcd_ros.tools.replay.run import replay

PAST_ONE_CAR = APPROACH | {
    "duration": 4,
    "poles": False,
    "camera": {"rate": 5, "width": 320, "height": 180},
    "lidar": {"rate": 5, "beams": 16, "step": 1},
    "detector": {},
    "actors": [{"kind": "sedan", "x": 22, "y": -3}],
    "faults": {"shy": {"kind": "silent_when_empty"}},
}


@pytest.mark.xfail(strict=True, raises=AssertionError, reason="its silence cannot be told from that of a dead detector")
def test_a_detector_that_sends_nothing_on_an_empty_road_is_no_fault(tmp_path):
    scenario = Scenario.model_validate(PAST_ONE_CAR)
    write_bag(scenario, tmp_path / "drive", labels=False)
    summary = replay(Job(tmp_path / "drive", tmp_path / "out", scenario.settings(Settings())))
    assert [each["reason"] for each in summary["envelope"]["events"] if each["status"] == "FAULT"] == []
