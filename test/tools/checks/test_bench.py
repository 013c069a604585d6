import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

pytest.importorskip("rclpy")
from support.detector import detr_model
from support.ros import PATIENCE, Domain, launch, needs_launch, wait_for

PCD = (sys.executable, "-m", "pcd_ros")
# Discovery on localhost adds shared memory whatever the DDS profile says, so it is taken away from the process.
NO_SHARED_MEMORY = ("unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o ro none /dev/shm && exec "$@"', "sh")
SCENARIO = """
duration: 7
camera: {rate: 3}
actors: [{kind: sedan, x: 70, y: -3}]
faults:
  cable: {kind: silent, sensor: image, start: 4}
expectations:
  working: {status: [NO_EVIDENCE, OK], start: 3, end: 4}
  fault: {status: FAULT, after: cable, within: 2}
  transport: {max_latency: 5, min_delivered: 0.7}
"""
WRONG = "  wrong: {at_least: 300, start: 3, end: 4}\n"


def outcomes(path):
    return {case.get("name"): case[0].tag for case in ElementTree.parse(path).iter("testcase")}


def quick_model(folder):
    """With the real detector, a busy machine would make the nodes miss their deadlines."""
    return detr_model(folder / "quick.onnx", [({3: 0.9}, (0.1, 0.1, 0.1, 0.1))])


def uses_shared_memory(process):
    family = psutil.Process(process.pid).children()
    return any("/dev/shm/fast" in Path(f"/proc/{member.pid}/maps").read_text() for member in family)


@pytest.mark.parametrize("shared_memory", [True, False])
def test_a_bench_judges_nodes_in_other_processes_and_a_wrong_expectation_fails(tmp_path, shared_memory):
    prefix = () if shared_memory else NO_SHARED_MEMORY
    if prefix and subprocess.run([*prefix, "true"], capture_output=True, check=False).returncode:
        pytest.skip("this user may not make a mount namespace")
    (tmp_path / "bench.yaml").write_text(SCENARIO + WRONG)

    with Domain(tmp_path) as domain:
        nodes = domain.start(*prefix, *PCD, "run", "--model", quick_model(tmp_path))
        bench = domain.start(*prefix, *PCD, "simulate", "bench.yaml", "--live", "--junit=out.xml", f"--wait={PATIENCE}")
        wait_for(lambda: bench.poll() is not None, "the bench to finish", 2 * PATIENCE)
        assert uses_shared_memory(nodes) == shared_memory
        passed = dict.fromkeys(("working", "fault", "transport"), "system-out")
        assert outcomes(tmp_path / "out.xml") == passed | {"wrong": "failure"}
        assert bench.returncode == 1
        assert "of 12 images" in bench.log.read_text()


def test_with_no_nodes_a_live_check_fails_and_says_why(tmp_path):
    (tmp_path / "bench.yaml").write_text("duration: 0.5\nexpectations: {short: {below: 20}}")
    with Domain(tmp_path) as domain:
        bench = domain.pcd("check", "bench.yaml", "--live", "--wait=0.1")
        assert bench.wait(PATIENCE) == 1
        assert "no complete chain in /pcd" in bench.log.read_text()
        assert "no envelope" in bench.log.read_text()


@needs_launch
@pytest.mark.parametrize(("limit", "status", "outcome"), [("below", 0, "system-out"), ("at_least", 1, "failure")])
def test_the_launch_file_ends_with_the_status_of_its_checks(tmp_path, limit, status, outcome):
    (tmp_path / "bench.yaml").write_text(f"duration: 1\ncamera: {{rate: 3}}\nexpectations: {{it: {{{limit}: 300}}}}")
    with Domain(tmp_path) as domain:
        arguments = ("input:=bench.yaml", f"model:={quick_model(tmp_path)}", "junit:=out.xml")
        assert launch(domain, "bench.launch.py", *arguments).wait(2 * PATIENCE) == status
        assert outcomes(tmp_path / "out.xml") == {"it": outcome}
