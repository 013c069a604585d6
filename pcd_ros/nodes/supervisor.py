"""Runs the chain's nodes as child processes, for machines without `ros2 launch`."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from pcd_ros.environment import of_a_run
from pcd_ros.errors import BAD_INPUT
from pcd_ros.nodes.signals import end_with_parent, interrupt_on_signals
from pcd_ros.settings import Settings
from pcd_ros.settings.file import parameters_of, write_parameters

RESPAWN_DELAY = 0.5  # s
STOP_TIMEOUT = 5.0  # s before a node that does not leave is killed
WATCH_PERIOD = 0.1  # s


def nodes_for(settings: Settings) -> list[str]:
    """The executables that these settings need."""
    optional = {"detector_node": settings.inputs.reads_cameras, "planner_node": settings.planner.wanted}
    return ["envelope_node", "quality_node", *(name for name, is_needed in optional.items() if is_needed)]


def supervise(settings: Settings, namespace: str, use_sim_time: bool) -> int:
    """Run the nodes until a stop signal, respawning any that ends or hangs. One that refuses its input ends all."""
    interrupt_on_signals()
    children: dict[str, subprocess.Popen[bytes]] = {}
    environment = of_a_run(os.environ)
    # The settings stay in memory, where neither a full disk nor a cleaner of /tmp can keep a node from starting.
    with os.fdopen(os.memfd_create("settings")) as held:
        file = Path(f"/proc/self/fd/{held.fileno()}")
        write_parameters(file, parameters_of(settings) | {"autostart": True, "use_sim_time": use_sim_time})
        arguments = ["--ros-args", "--params-file", str(file), "-r", f"__ns:=/{namespace.strip('/')}"]
        due = dict.fromkeys(nodes_for(settings), 0.0)
        try:
            while True:
                for name in [name for name, when in due.items() if when <= time.monotonic()]:
                    children[name] = _spawn(name, arguments, environment, held.fileno())
                    del due[name]
                for name, child in children.items():
                    if child.poll() == BAD_INPUT:
                        return BAD_INPUT
                    if child.returncode is not None and name not in due:
                        _say_ended(name, child.returncode)
                        due[name] = time.monotonic() + RESPAWN_DELAY
                time.sleep(WATCH_PERIOD)
        except KeyboardInterrupt:
            return 0
        finally:
            _stop(list(children.values()))


def _spawn(name: str, arguments: Sequence[str], environment: Mapping[str, str], file: int) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "pcd_ros.nodes.main", name, *arguments]
    return subprocess.Popen(
        command, env=environment, pass_fds=[file], preexec_fn=partial(end_with_parent, signal.SIGTERM)
    )


def _say_ended(name: str, status: int) -> None:
    how = "was killed, as a node that hangs is" if status == -signal.SIGKILL else f"ended with status {status}"
    with suppress(OSError):  # the log may be on a full disk
        print(f"pcd: {name} {how}; respawning it", file=sys.stderr)


def _stop(children: Sequence[subprocess.Popen[bytes]]) -> None:
    for child in children:
        child.terminate()
    for child in children:
        try:
            child.wait(STOP_TIMEOUT)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
