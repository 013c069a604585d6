"""`pcd drive --live`, with the chain and the planner each in processes of their own."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy")
from autoware_control_msgs.msg import Control
from geometry_msgs.msg import TwistStamped
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String
from support.ros import PATIENCE, Domain, wait_for

from pcd_ros.cli.main import main

SENSORS = "camera: {width: 320, height: 180, rate: 5}\nlidar: {field_of_view: 60, step: 0.3}\nradar: {rate: 0}\n"
SENSORS += "poles: false\ndetector: {}\n"
STREET = "duration: 14\nspeed: 16\ntraffic: {parked: 70, oncoming: 50, pedestrians: 150}"


def results(folder):
    table = np.genfromtxt(folder / "out" / "drive.csv", delimiter=",", names=True)
    return table, json.loads((folder / "out" / "summary.json").read_text())


def test_the_example_planner_drives_under_the_nodes_limit_and_the_vehicle_stops_when_it_dies(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("street.yaml").write_text(SENSORS + STREET)
    Path("scene.yaml").write_text(SENSORS + "duration: 7\nexpectations: {assured: {at_least: 300, start: 2}}")
    Path("nodes.yaml").write_text(
        "{inputs: {detections: /camera/detections}, envelope: {profile: street/evidence.yaml}}"
    )
    assert main(["drive", "street.yaml", "--ignore-limit", "--out", "street"]) == 0

    with Domain(tmp_path) as domain:
        domain.listen("/vehicle/twist", TwistStamped)
        domain.pcd("run", "--config", "nodes.yaml")
        planner = domain.start(sys.executable, Path(__file__).parents[2] / "examples" / "planner.py")
        drive = domain.pcd("drive", "scene.yaml", "--live", "--config=nodes.yaml", "--out=out", f"--wait={PATIENCE}")
        domain.next("/vehicle/twist", lambda message: message.twist.linear.x > 2)
        planner.kill()
        assert drive.wait(PATIENCE) == 1

    table, summary = results(tmp_path)
    assert 2 < table["speed"].max() <= table["max_speed"].max()
    assert (len(table), table["speed"][-1]) == (71, 0)
    assert summary["drive"]["stops"][-1]["cause"] == "no command has come"
    assert {each["name"]: each["outcome"] for each in summary["checks"]} == {"assured": "fail", "no_collision": "pass"}
    assert summary["frames"]["judged"] > 10
    assert summary["envelope"]["assured_range"]["peak"] > 10
    assert "Under the limit, the vehicle hit nothing" in (tmp_path / "out" / "report.html").read_text()


def test_in_step_with_a_clock_it_follows_autoware_into_a_car_and_stands_still_while_the_clock_does(tmp_path):
    (tmp_path / "scene.yaml").write_text(SENSORS + "length: 6\nactors: [{kind: sedan, x: 10}]")
    with Domain(tmp_path) as domain:
        twists = domain.listen("/vehicle/twist", TwistStamped, 500)
        clock = domain.node.create_publisher(Clock, "/clock", 1)
        commands = domain.node.create_publisher(Control, "/control/command/control_cmd", 1)
        drive = domain.pcd("drive", "scene.yaml", "--live", "--use-sim-time", "--out=out", "--wait=3")
        command, now = Control(), Clock()
        command.longitudinal.velocity, now.clock.sec = 3.0, 500

        def has_caught_up():
            clock.publish(now)
            commands.publish(command)
            stamp = twists[-1][1].header.stamp if twists else Clock().clock
            ahead = stamp.sec - now.clock.sec + 1e-9 * (stamp.nanosec - now.clock.nanosec)
            assert ahead < 1e-3
            return ahead > -0.11 or drive.poll() is not None

        while wait_for(has_caught_up) and drive.poll() is None:
            now.clock.sec, now.clock.nanosec = divmod(now.clock.sec * 10**9 + now.clock.nanosec + 10**8, 10**9)
        assert drive.returncode == 1

    table, summary = results(tmp_path)
    assert (table["speed"].max(), table["max_speed"].max()) == (3, 0)
    assert np.diff(table["speed"]).max() == pytest.approx(0.2)
    assert (summary["drive"]["collisions"], summary["drive"]["arrived"]) == (1, True)
    assert "no complete chain" in summary["warnings"][0]


@pytest.mark.parametrize(("topic", "cause"), [("/words", "/words is a std_msgs/msg/String"), ("/none", "no planner")])
def test_without_a_planner_that_it_can_follow_it_says_so_and_writes_nothing(tmp_path, topic, cause):
    with Domain(tmp_path) as domain:
        domain.node.create_publisher(String, "/words", 1)
        patience = PATIENCE if topic == "/words" else 0.1
        drive = domain.pcd("drive", "empty_road", "--live", "--command", topic, "--out=out", f"--wait={patience}")
        assert drive.wait(PATIENCE) == 2
        assert cause in drive.log.read_text()
    assert not (tmp_path / "out" / "summary.json").exists()
