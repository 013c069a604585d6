import math

import pytest
from support.simulation import scenario

from pcd_ros.cli.main import main
from pcd_ros.messages import Packet, build
from pcd_ros.recordings.bag_writer import BagWriter
from pcd_ros.settings import Settings
from pcd_ros.tools.drive.live import RATE, LiveDrive

FIELDS = {
    "geometry_msgs/msg/Twist": lambda speed: {"linear": {"x": speed}},
    "geometry_msgs/msg/TwistStamped": lambda speed: {"twist": {"linear": {"x": speed}}},
    "autoware_control_msgs/msg/Control": lambda speed: {"longitudinal": {"velocity": speed}},
}


@pytest.mark.parametrize(("kind", "speed"), list(zip(FIELDS, (2, -2, 2), strict=True)))
def test_the_vehicle_follows_each_kind_of_command_and_brakes_once_they_are_no_numbers(tmp_path, kind, speed):
    quiet = scenario(duration=3, camera={"rate": 0.1, "width": 64, "height": 64}, lidar={"rate": 0}, radar={"rate": 0})
    with BagWriter(tmp_path / "bag") as bag:
        drive, speeds = LiveDrive(quiet, Settings(), bag), []
        while not drive.logbook.is_over:
            drive.step()
            speeds.append(drive.state.speed / speed)
            drive.command(
                Packet.of("/cmd", 0, build(kind, **FIELDS[kind](speed if drive.state.time < 1.5 else math.nan)))
            )
    assert [speeds[round(time * RATE)] for time in (0.5, 1.2, 1.9, 2.24, 2.6)] == pytest.approx(
        [0.5, 1, 1, 0.5, 0], abs=0.05
    )
    assert "no command came for 1." in drive.outcome(tmp_path, []).warnings[0]


@pytest.mark.parametrize("options", [["--live", "--ignore-limit"], ["--live", "--make-profile"], ["--use-sim-time"]])
def test_options_that_would_do_nothing_are_refused(tmp_path, capsys, options):
    assert main(["drive", "traffic", "--out", str(tmp_path / "out"), *options]) == 2
    assert options[-1] in capsys.readouterr().err
