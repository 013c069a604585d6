"""Slow work on a snapshot of this process.

A thread would need a copy of all that it reads, and would contend with the envelope's tick for the GIL. A fork has
neither cost, and a disk that hangs holds only the fork. It must not use ROS, whose threads it lacks.
"""

import gc
import os
import signal
from collections.abc import Callable
from typing import NamedTuple

from pcd_ros.errors import one_line
from pcd_ros.nodes.signals import end_with_parent, stop_postponed

NICENESS = 5  # the nodes come first
LONGEST_TEXT = 4096  # bytes, which a pipe takes without a reader


class Outcome(NamedTuple):
    """How the work has ended."""

    success: bool
    text: str  # what it returned, or else its error


class Fork:
    """Runs `work` in a child, which sees everything as it is now."""

    def __init__(self, work: Callable[[], str]) -> None:
        self._outcome: Outcome | None = None
        self._reader, writer = os.pipe()
        try:
            # Python's own hooks around a fork would swallow the KeyboardInterrupt. The child never leaves the block,
            # so it also outlasts a Ctrl-C, which reaches every process.
            with stop_postponed():
                self._pid = os.fork()
                if not self._pid:
                    _run(work, writer)
        except OSError as error:
            os.close(self._reader)
            self._outcome = Outcome(False, f"no process could be started: {error.strerror}")
        finally:
            os.close(writer)

    def outcome(self, wait: bool = False) -> Outcome | None:
        """None while it runs."""
        if not self._outcome:
            ended, status = os.waitpid(self._pid, 0 if wait else os.WNOHANG)
            if ended:
                text = os.read(self._reader, LONGEST_TEXT).decode(errors="replace")
                os.close(self._reader)
                self._outcome = Outcome(not status, "its process was killed" if os.WIFSIGNALED(status) else text)
        return self._outcome


def _run(work: Callable[[], str], writer: int) -> None:
    status = 1
    try:
        gc.disable()  # a collected ROS object would call into DDS
        end_with_parent(signal.SIGKILL)  # or it might write over what a respawned node has written
        os.nice(NICENESS)
        try:
            text, status = work(), 0
        except Exception as error:
            text = one_line(error)
        os.write(writer, text.encode(errors="replace")[:LONGEST_TEXT])
    finally:
        os._exit(status)
