import pytest
from support.sensors import street

from pcd_ros.cli.main import main
from pcd_ros.messages import Packet
from pcd_ros.recordings.bag_writer import BagWriter

SCENARIO = """
duration: 2.5
camera: {rate: 2, width: 640, height: 360}
faults:
  cable: {kind: silent, sensor: image, start: 1.2}
expectations:
  fault: {status: FAULT, after: cable, within: 1}
  transport: {max_latency: 1}
"""


def verdicts(capsys):
    return dict(line.split()[:2] for line in capsys.readouterr().out.splitlines()[1:])


def test_a_scenario_passes_on_a_replay_and_fails_without_its_fault(tmp_path, capsys):
    path = tmp_path / "cable.yaml"
    path.write_text(SCENARIO)
    assert main(["check", str(path), "--junit", str(tmp_path / "checks.xml")]) == 0
    assert verdicts(capsys) == {"fault": "PASS", "transport": "SKIP"}
    assert 'failures="0"' in (tmp_path / "checks.xml").read_text()

    path.write_text(SCENARIO.replace("sensor: image", "sensor: radar"))
    assert main(["check", str(path), "--scripted"]) == 1
    assert verdicts(capsys)["fault"] == "FAIL"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["traffic"], "nothing to check"),
        (["nowhere"], "nowhere is neither a file nor a built-in scenario"),
        (["traffic", "--live", "--model", "other.onnx"], "give them to `pcd run`"),
        (["mud", "--scripted", "--model", "other.onnx"], "--model would not be run"),
    ],
)
def test_a_check_that_could_tell_nothing_is_refused(capsys, arguments, cause):
    assert main(["check", *arguments]) == 2
    assert cause in capsys.readouterr().err


def test_a_log_with_neither_images_nor_detections_is_refused_live_with_the_cause(tmp_path, capsys):
    with BagWriter(tmp_path / "log") as writer:
        for topic, time, message in street(frames=2):
            if topic != "/front/image_raw":
                writer.write(Packet.of(topic, time, message))
    assert main(["check", f"{tmp_path}/log", "--live"]) == 2
    assert "no camera" in capsys.readouterr().err
