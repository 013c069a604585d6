"""A vehicle with nobody to mend it: its nodes hang, their user has no home, and an operator has only `pcd`."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from autoware_internal_planning_msgs.msg import VelocityLimit
from nav2_msgs.msg import SpeedLimit
from pcd_ros.msg import QualityReport, SafetyEnvelope
from support.feed import healthy_chain
from support.ros import Domain, children_of, wait_for

from pcd_ros.envelope.profile import load_profile
from pcd_ros.nodes import wire

ENVELOPE, NAV2 = "/pcd/envelope", "/speed_limit"
AUTOWARE = "/planning/scenario_planning/max_velocity_candidates"
PLANNERS = {"planner__nav2": True, "planner__autoware": True, "planner__top_speed": 4}
NO_HOME = {"HOME": "/dev/null", "ROS_HOME": "", "XDG_CACHE_HOME": ""}
UNIT = Path(__file__).parents[2] / "config" / "pcd.service"


@pytest.fixture
def domain(tmp_path):
    with Domain(tmp_path) as domain:
        domain.listen(ENVELOPE, SafetyEnvelope)
        yield domain


def said(process, status=0):
    assert process.wait(60) == status, process.log.read_text()
    return process.log.read_text().strip()


def test_pcd_run_respawns_hung_nodes_for_a_user_with_no_home_and_keeps_orders_for_one_run(domain, tmp_path):
    def run():
        return domain.start(sys.executable, "-m", "pcd_ros", "run", "--config", "settings.yaml", environment=NO_HOME)

    (tmp_path / "settings.yaml").write_text("inputs: {detections: /boxes}")
    domain.listen("/pcd/samples", QualityReport)
    supervisor = run()
    assert "vehicle" in said(domain.pcd("require", "vehicle", "--wait", 60))
    assert not domain.next(ENVELOPE, lambda e: e.required_classes == ["vehicle"])[1].warnings
    wait_for(lambda: '["vehicle"]' in next(tmp_path.rglob("memory-*.json")).read_text(), "the classes to be kept")
    domain.next("/pcd/samples")

    hung = {name: children_of(supervisor)[name] for name in ("envelope_node", "quality_node")}
    for pid in hung.values():
        os.kill(pid, signal.SIGSTOP)
    wait_for(lambda: not hung.items() & children_of(supervisor).items(), "the hung nodes to be killed")
    _, envelope = domain.next(ENVELOPE)
    assert envelope.required_classes == ["vehicle"]
    assert "before a respawn" in envelope.warnings[0]
    domain.next("/pcd/samples")

    supervisor.send_signal(signal.SIGINT)
    assert "Traceback" not in said(supervisor)
    run()
    assert domain.next(ENVELOPE, after=time.monotonic() + 0.2)[1].required_classes == ["vehicle", "pedestrian"]


def test_a_hung_planner_node_leaves_no_limit_standing_unless_it_was_released(domain):
    limits = domain.listen(AUTOWARE, VelocityLimit, wire.LATCHED_NEWEST)
    domain.listen(NAV2, SpeedLimit)
    domain.node_process("envelope_node", required_classes="[vehicle]", **PLANNERS)
    planner = domain.node_process("planner_node", "-r", "__node:=adapter", **PLANNERS)
    with healthy_chain(domain):
        domain.next(AUTOWARE, lambda limit: limit.max_velocity == 4)
        saving = domain.pcd("save")
        planner.send_signal(signal.SIGSTOP)
        assert domain.next(AUTOWARE, lambda limit: limit.max_velocity == 0)[1].sender == "/pcd/adapter"
        domain.next(NAV2, lambda limit: 0 < limit.speed_limit < 0.1)
        domain.next(ENVELOPE, lambda e: e.max_speed > 4 and "planner node is silent" in " ".join(e.warnings))
        planner.send_signal(signal.SIGCONT)
        domain.next(ENVELOPE, lambda e: not e.warnings)
        domain.next(AUTOWARE, lambda limit: limit.max_velocity == 4)
        assert not load_profile(said(saving)).empty

        assert said(domain.pcd("release")).endswith("the speed limit is released")
        planner.kill()
        domain.next(ENVELOPE, after=time.monotonic() + 0.6)
        assert limits[-1][1].max_velocity > 4


def test_a_call_that_nobody_takes_is_one_line(domain):
    (line,) = said(domain.pcd("release", "--undo", "--wait", 0.1), status=2).splitlines()
    assert "/pcd/release_limit" in line and "ROS_DOMAIN_ID" in line


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_finds_nothing_wrong_with_the_unit():
    checked = subprocess.run(["systemd-analyze", "verify", UNIT], capture_output=True, text=True, check=False)
    assert UNIT.name not in checked.stderr and checked.returncode == 0
