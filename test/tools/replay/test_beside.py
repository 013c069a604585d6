"""A replay in two processes gives what one gives, and leaves nothing behind however it ends."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.replays import BETWEEN_TWO_CARS, FRONT, REAR, summary

from pcd_ros.settings import Settings
from pcd_ros.simulation.drive import write_bag
from pcd_ros.simulation.scenario import Scenario
from pcd_ros.tools.replay.job import Job
from pcd_ros.tools.replay.run import replay

pytestmark = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core keeps to one process")
INPUTS = {"image": [FRONT, REAR], "detections": ["/camera/front/detections", "/camera/rear/detections"]}


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    path = tmp_path_factory.mktemp("bags") / "drive"
    write_bag(Scenario.model_validate(BETWEEN_TWO_CARS), path)
    return path


def started(bag, folder, inputs=INPUTS):
    """`pcd replay` in a process group of its own, as a shell would start it, and the id of its child."""
    (folder / "settings.yaml").write_text(f"inputs: {inputs}")
    command = [sys.executable, "-m", "pcd_ros", "replay", bag, "--config", "settings.yaml", "--out", "out"]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": str(Path(__file__).parents[3])}
    process = subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    )
    while process.poll() is None:
        for stat in Path("/proc").glob("[0-9]*/stat"):
            if parent_of(stat) == process.pid:
                return process, int(stat.parent.name)
        time.sleep(0.01)
    return process, 0


def parent_of(stat):
    try:
        return int(stat.read_text().rpartition(")")[2].split()[1])
    except OSError:
        return 0


def test_two_processes_write_what_one_writes(bag, tmp_path):
    process, child = started(bag, tmp_path)
    alone = replay(Job(bag, tmp_path / "alone", Settings(inputs=INPUTS)))
    assert (process.communicate(), process.returncode)[1] == 0 and child and alone["samples"]
    for name in ("samples.csv", "envelope.csv", "ghosts.csv", "envelope/envelope.mcap"):
        assert (tmp_path / "out" / name).read_bytes() == (tmp_path / "alone" / name).read_bytes()
    beside = summary(tmp_path / "out")
    assert [beside[key] for key in ("frames", "warnings")] == [alone[key] for key in ("frames", "warnings")]
    assert all(beside["timing_ms"][step] for step in ("decode", "reference", "envelope"))


def test_bad_input_that_the_child_meets_is_one_line(bag, tmp_path):
    process, _ = started(bag, tmp_path, INPUTS | {"lidar": "/nothing"})
    (line,) = process.communicate()[1].splitlines()
    assert process.returncode == 2 and "/nothing" in line and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("end", "status", "words"),
    [
        (lambda process, child: os.killpg(process.pid, signal.SIGINT), 130, ""),
        (lambda process, child: os.kill(child, signal.SIGKILL), 2, "was killed by SIGKILL"),
        (lambda process, child: process.kill(), -signal.SIGKILL, ""),
    ],
    ids=["Ctrl-C", "the child is killed", "the parent is killed"],
)
def test_neither_process_outlives_the_other(bag, tmp_path, end, status, words):
    process, child = started(bag, tmp_path)
    end(process, child)
    said = process.communicate(timeout=120)[1]  # it returns once both have closed their stderr
    assert process.returncode == status and words in said and "Traceback" not in said
    assert status < 0 or not (tmp_path / "out").exists()  # a parent that is killed cannot clear up
