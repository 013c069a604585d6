"""Runs the chain's nodes as child processes, for machines without `ros2 launch`."""

from __future__ import annotations

import ctypes
import signal
import subprocess
import sys
import time
from collections.abc import Sequence

from pcd_ros.errors import BAD_INPUT
from pcd_ros.files import scratch_folder
from pcd_ros.nodes.signals import interrupt_on_signals
from pcd_ros.settings import Settings
from pcd_ros.settings.file import parameters_of, write_parameters

RESPAWN_DELAY = 1.0  # s
STOP_TIMEOUT = 5.0  # s before a node that does not leave is killed
WATCH_PERIOD = 0.1  # s
PR_SET_PDEATHSIG = 1


def nodes_for(settings: Settings) -> list[str]:
    """The executables that these settings need."""
    return ["envelope_node", "quality_node", "detector_node"] + ["planner_node"] * settings.planner.wanted


def supervise(settings: Settings, namespace: str, use_sim_time: bool) -> int:
    """Run the nodes until a stop signal, respawning any that ends. One that refuses its input ends them all."""
    interrupt_on_signals()
    children: dict[str, subprocess.Popen[bytes]] = {}
    with scratch_folder() as folder:
        file = folder / "settings.yaml"
        write_parameters(file, parameters_of(settings) | {"autostart": True, "use_sim_time": use_sim_time})
        arguments = ["--ros-args", "--params-file", str(file), "-r", f"__ns:=/{namespace.strip('/')}"]
        due = dict.fromkeys(nodes_for(settings), 0.0)
        try:
            while True:
                for name in [name for name, when in due.items() if when <= time.monotonic()]:
                    children[name] = _spawn(name, arguments)
                    del due[name]
                for name, child in children.items():
                    if child.poll() == BAD_INPUT:
                        return BAD_INPUT
                    if child.returncode is not None and name not in due:
                        print(f"pcd: {name} ended with status {child.returncode}; respawning it", file=sys.stderr)
                        due[name] = time.monotonic() + RESPAWN_DELAY
                time.sleep(WATCH_PERIOD)
        except KeyboardInterrupt:
            return 0
        finally:
            _stop(list(children.values()))


def _spawn(name: str, arguments: Sequence[str]) -> subprocess.Popen[bytes]:
    def end_with_parent() -> None:
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)

    command = [sys.executable, "-m", "pcd_ros.nodes.main", name, *arguments]
    return subprocess.Popen(command, preexec_fn=end_with_parent)


def _stop(children: Sequence[subprocess.Popen[bytes]]) -> None:
    for child in children:
        child.terminate()
    for child in children:
        try:
            child.wait(STOP_TIMEOUT)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
