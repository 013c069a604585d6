"""`pcd run` and the launch files, with bags over DDS."""

import os
import signal
from pathlib import Path

import pytest
from pcd_ros.msg import QualityReport, SafetyEnvelope
from sensor_msgs.msg import Image
from support.rig import CAR_AHEAD, Rig
from support.ros import Domain, children_of, launch, needs_launch, wait_for
from vision_msgs.msg import Detection2DArray

from pcd_ros.sensors.types import Role
from pcd_ros.simulation.drive import write_bag
from pcd_ros.simulation.scenario import Scenario


@pytest.fixture
def domain(tmp_path):
    with Domain(tmp_path) as domain:
        domain.listen("/pcd/detections", Detection2DArray)
        domain.listen("/pcd/samples", QualityReport)
        domain.listen("/pcd/envelope", SafetyEnvelope)
        yield domain


def assert_respawns(domain, supervisor, number=signal.SIGKILL):
    victim = children_of(supervisor)["envelope_node"]
    os.kill(victim, number)
    wait_for(lambda: children_of(supervisor).get("envelope_node", victim) != victim, "a new envelope node")
    domain.next("/pcd/envelope")


def test_a_real_bag_goes_through_pcd_run_with_no_settings(domain, data):
    supervisor = domain.pcd("run")
    player = domain.pcd("play", data / "bags" / "night_highway", "--loop")
    _, found = domain.next("/pcd/detections", lambda message: message.detections)
    assert found.header.stamp.sec - 1_600_000_000 in range(4)
    assert found.detections[0].results[0].hypothesis.class_id in ("vehicle", "pedestrian")
    _, report = domain.next("/pcd/samples", lambda report: len(report.samples.distance))
    assert {"lidar", "radar"} <= {each.role for each in report.inputs}
    domain.next("/pcd/envelope", lambda e: e.status != SafetyEnvelope.FAULT and e.estimates[0].samples)
    domain.next("/pcd/samples", lambda later: later.epoch != report.epoch and len(later.samples.distance))

    assert_respawns(domain, supervisor)
    children = children_of(supervisor)
    supervisor.send_signal(signal.SIGTERM)
    player.send_signal(signal.SIGINT)
    assert (supervisor.wait(60), player.wait(60)) == (0, 0)
    assert not any(Path(f"/proc/{pid}").exists() for pid in children.values())


def test_a_remapped_image_leaves_the_other_cameras_out(domain):
    domain.listen("/left/samples", QualityReport)
    domain.node.create_publisher(Image, "/rear/image_raw", 1)
    with Rig(domain) as rig:
        camera = rig.topic[Role.IMAGE]
        for name in ("quality_node", "detector_node"):
            domain.node_process(name, "-r", "__ns:=/left", "-r", f"image:={camera}")
        assert domain.next("/left/samples", lambda report: len(report.samples.distance))[1].cameras == [camera]


def test_pcd_run_refuses_a_broken_model(domain, tmp_path):
    (tmp_path / "broken.onnx").write_text("not a model")
    supervisor = domain.pcd("run", "--model", "broken.onnx")
    assert supervisor.wait(60) == 2
    assert sum("broken.onnx" in line for line in supervisor.log.read_text().splitlines()) == 1


@needs_launch
def test_the_vehicle_launch_file_activates_and_respawns_the_nodes(domain, tmp_path):
    (tmp_path / "settings.yaml").write_text("required_classes: [vehicle]\nenvelope: {deceleration: 5}")
    with Rig(domain):
        launcher = launch(domain, "vehicle.launch.py", "config:=settings.yaml")
        _, envelope = domain.next("/pcd/envelope", lambda e: e.estimates[0].samples)
        assert envelope.required_classes == ["vehicle"]
        assert_respawns(domain, launcher, signal.SIGSTOP)
        launcher.send_signal(signal.SIGINT)
        assert launcher.wait(60) == 0


@needs_launch
def test_the_replay_launch_file_plays_a_bag_to_its_end(domain, tmp_path):
    write_bag(Scenario.model_validate(CAR_AHEAD | {"duration": 5}), tmp_path / "drive")
    assert launch(domain, "replay.launch.py", "bag:=drive").wait(120) == 0
    assert any(len(report.samples.distance) for _, report in domain.received["/pcd/samples"])
    assert any(envelope.estimates[0].samples for _, envelope in domain.received["/pcd/envelope"])
