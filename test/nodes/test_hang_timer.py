"""Real processes that hang, or are only starved."""

import os
import signal
import subprocess
import sys

import pytest

from pcd_ros.environment import RUN

START = """import os, re, signal, time
from pcd_ros.nodes.hang_timer import HangTimer
HangTimer().allow({})
"""
STARVED = """
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
began = time.monotonic()
for _ in range(7):
    if not os.fork():
        break
while time.monotonic() < began + 2.5:
    pass
os._exit(0)
"""


def started(script, seconds, run="one"):
    command = [sys.executable, "-c", START.format(seconds) + script]
    return subprocess.Popen(command, env=os.environ | {RUN: run}, stderr=subprocess.PIPE, text=True)


def test_a_process_that_sleeps_spins_holds_the_gil_or_is_stopped_is_killed_and_says_where():
    hangs = [
        "time.sleep(60)",
        "while True: pass",
        "re.match('(a+)+b', 60 * 'a')",
        "signal.raise_signal(signal.SIGSTOP)",
    ]
    processes, left_alone = [started(each, 0.4) for each in hangs], started("time.sleep(0.6)", 0.4, run="")
    assert [each.wait(60) for each in processes] == [-signal.SIGKILL] * len(hangs)
    assert any("line 4 in <module>" in each.stderr.read() for each in processes)
    assert left_alone.wait(60) == 0


@pytest.mark.skipif(not os.access("/proc/self/schedstat", os.R_OK), reason="this kernel does not count waiting")
def test_a_process_that_waits_for_a_core_is_not():
    assert started(STARVED, 2.0).wait(60) == 0
