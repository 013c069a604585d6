"""The three nodes as real processes, while one thing after another fails."""

import signal
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from pcd_ros.msg import QualityModel, QualityReport, SafetyEnvelope
from sensor_msgs.msg import Image
from std_srvs.srv import Trigger
from support.rig import Rig
from support.ros import Domain, wait_for
from visualization_msgs.msg import MarkerArray

from pcd_ros.sensors.types import Role

ENVELOPE, FAULT = "/pcd/envelope", SafetyEnvelope.FAULT


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Domain(tmp_path_factory.mktemp("chain")) as domain, Rig(domain) as rig:
        domain.listen(ENVELOPE, SafetyEnvelope)
        domain.listen("/pcd/samples", QualityReport)
        domain.listen("/diagnostics", DiagnosticArray)
        nodes = {name: domain.node_process(name) for name in ("detector_node", "quality_node", "envelope_node")}
        yield SimpleNamespace(domain=domain, rig=rig, nodes=nodes)


@pytest.fixture
def chain(running):
    assert_recovers(running)
    yield running
    running.rig.silent, running.rig.picture = set(), "live"


def assert_recovers(chain):
    chain.domain.next("/pcd/samples", lambda report: len(report.samples.quality))
    chain.domain.next(ENVELOPE, lambda e: e.status != FAULT and not e.warnings and e.estimates[0].samples)


def assert_fault(chain, cause):
    _, envelope = chain.domain.next(ENVELOPE, lambda e: e.status == FAULT and cause in e.reason.split(";")[0])
    assert envelope.assured_range == envelope.max_speed == 0
    assert all(each.status == FAULT and each.assured_range == 0 for each in envelope.estimates)


def test_the_car_ahead_is_scored_and_drawn(chain):
    _, report = chain.domain.next("/pcd/samples", lambda report: len(report.samples.quality))
    assert report.samples.class_name[-1] == "vehicle"
    assert 13 < report.samples.distance[-1] < 19
    assert report.samples.quality[-1] > 0.5
    for topic, kind in (("/pcd/overlay", Image), ("/pcd/markers", MarkerArray), ("/pcd/model", QualityModel)):
        chain.domain.listen(topic, kind)
    assert chain.domain.next("/pcd/overlay")[1].width == 640
    assert "vehicle/nominal" in [marker.ns for marker in chain.domain.next("/pcd/markers")[1].markers]
    assert chain.domain.next("/pcd/model")[1].curves[0].class_name == "vehicle"


@pytest.mark.parametrize(
    ("roles", "cause"), [({Role.IMAGE, Role.CAMERA_INFO}, "camera silent"), ({Role.LIDAR, Role.RADAR}, "silent")]
)
def test_a_silent_sensor_is_a_fault_until_it_returns(chain, roles, cause):
    chain.rig.silent = roles
    assert_fault(chain, cause)
    _, diagnostics = chain.domain.next("/diagnostics", lambda d: d.status[0].message.startswith("FAULT"))
    assert (diagnostics.status[0].name, diagnostics.status[0].level) == (
        "pcd/envelope_node: envelope",
        DiagnosticStatus.ERROR,
    )
    chain.rig.silent = set()
    assert_recovers(chain)


@pytest.mark.parametrize("role", [Role.LIDAR, Role.RADAR])
def test_one_range_sensor_carries_on_without_the_other(chain, role):
    chain.rig.silent = {role}
    chain.domain.next(ENVELOPE, lambda e: e.status != FAULT and chain.rig.topic[role] in " ".join(e.warnings))
    chain.domain.next("/pcd/samples", lambda report: len(report.samples.quality))


@pytest.mark.parametrize(("picture", "cause"), [("frozen", "camera frozen"), ("covered", "camera blind")])
def test_a_frozen_or_covered_camera_is_a_fault(chain, picture, cause):
    chain.rig.picture = picture
    assert_fault(chain, cause)
    chain.rig.picture = "live"
    assert_recovers(chain)


def test_images_that_cannot_be_decoded_are_a_fault_that_names_its_cause(chain):
    chain.rig.picture = "undecodable"
    assert_fault(chain, "h264")
    _, diagnostics = chain.domain.next(
        "/diagnostics", lambda d: "detector_node" in d.status[0].name and "h264" in d.status[0].message
    )
    assert diagnostics.status[0].level == DiagnosticStatus.WARN


@pytest.mark.parametrize("name", ["detector_node", "quality_node"])
def test_a_hung_or_killed_node_is_a_fault_until_it_is_back(chain, name):
    cause = name.replace("_", " ")
    chain.nodes[name].send_signal(signal.SIGSTOP)
    assert_fault(chain, cause)
    chain.nodes[name].send_signal(signal.SIGCONT)
    assert_recovers(chain)
    chain.nodes[name].kill()
    assert_fault(chain, cause)
    chain.nodes[name] = chain.domain.node_process(name)
    assert_recovers(chain)


@pytest.mark.parametrize("jump", [-1000.0, 1000.0])
def test_a_clock_jump_resets_and_keeps_the_static_transforms(chain, jump):
    epoch = chain.domain.next("/pcd/samples")[1].epoch
    chain.rig.clock_offset += jump
    _, report = chain.domain.next("/pcd/samples", lambda r: r.epoch != epoch and len(r.samples.time))
    assert report.samples.time[-1] == pytest.approx(time.time() + chain.rig.clock_offset, abs=100)


def test_one_car_is_too_little_for_a_profile(chain):
    reply = chain.domain.call("/pcd/save_profile", Trigger)
    assert not reply.success
    assert "objects" in reply.message
    assert not list(Path(chain.domain.folder).rglob("profile-*"))


def test_each_node_ends_cleanly_on_either_signal(chain):
    for process, number in zip(chain.nodes.values(), (signal.SIGINT, signal.SIGTERM, signal.SIGINT), strict=True):
        process.send_signal(number)
    wait_for(lambda: all(process.poll() is not None for process in chain.nodes.values()), "the nodes to end")
    assert [process.returncode for process in chain.nodes.values()] == [0, 0, 0]
    assert not any("Traceback" in process.log.read_text() for process in chain.nodes.values())
