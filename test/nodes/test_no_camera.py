"""The nodes on a vehicle that has a 3D detector and no camera."""

import signal

import pytest
from pcd_ros.msg import QualityReport, SafetyEnvelope
from support.ros import PATIENCE, Domain, children_of, launch, needs_launch

from pcd_ros.envelope.profile import load_profile
from pcd_ros.recordings.bag_writer import BagWriter
from pcd_ros.simulation.drive import Drive
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.simulation.sources import TRUTH_TOPIC

STREET = {
    "duration": 4,
    "lidar": {"beams": 32, "step": 0.3},
    "actors": [{"kind": "sedan", "x": 25, "speed": 12}, {"kind": "van", "x": 40, "y": -3}],
}
SETTINGS = f"""
inputs: {{detections_3d: {TRUTH_TOPIC}}}
expectations:
  answered: {{max_latency: 30, min_delivered: 0.3}}
"""


@pytest.fixture
def domain(tmp_path):
    (tmp_path / "settings.yaml").write_text(SETTINGS)
    with BagWriter(tmp_path / "drive") as bag:
        for packet in Drive(Scenario.model_validate(STREET), images=False).packets():
            if not packet.topic.startswith("/camera"):
                bag.write(packet)
    with Domain(tmp_path) as domain:
        domain.listen("/pcd/samples", QualityReport)
        domain.listen("/pcd/envelope", SafetyEnvelope)
        yield domain


def assert_scored(domain):
    _, report = domain.next("/pcd/samples", lambda report: any(each > 0.5 for each in report.samples.quality), after=0)
    assert report.cameras == [TRUTH_TOPIC]
    _, envelope = domain.next("/pcd/envelope", lambda e: e.status != e.FAULT and e.estimates[0].objects, after=0)
    assert envelope.detector == TRUTH_TOPIC


def test_a_3d_detector_is_scored_timed_watched_and_journalled(domain, tmp_path):
    supervisor = domain.pcd("run", "--config", "settings.yaml")
    bench = domain.pcd("check", "drive", "--live", "--config", "settings.yaml", f"--wait={PATIENCE}")
    assert bench.wait(2 * PATIENCE) == 0, bench.log.read_text()
    assert "of 40 frames" in bench.log.read_text()
    assert_scored(domain)
    assert set(children_of(supervisor)) == {"envelope_node", "quality_node"}

    watch = domain.pcd("watch", "--once", f"--wait={PATIENCE}")
    assert watch.wait(2 * PATIENCE) == 0
    assert TRUTH_TOPIC in watch.log.read_text() and "camera" not in watch.log.read_text()

    supervisor.send_signal(signal.SIGINT)
    assert supervisor.wait(PATIENCE) == 0
    (drive,) = tmp_path.rglob("drive-*.yaml")
    assert [identity.detector for identity in load_profile(drive).cameras] == [TRUTH_TOPIC]


@needs_launch
def test_the_replay_launch_file_plays_to_a_3d_detector(domain):
    assert launch(domain, "replay.launch.py", "bag:=drive", "config:=settings.yaml").wait(2 * PATIENCE) == 0
    assert_scored(domain)
