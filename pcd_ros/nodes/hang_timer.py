"""Turns a node that hangs into one that has ended, which its launcher respawns."""

import ctypes
import faulthandler
import os
import signal
import struct
import threading
import time
from contextlib import suppress
from pathlib import Path

from pcd_ros.environment import RUN

HUNG_AFTER = 4.0  # s; with the journal's period and a respawn, under 10 s of a drive go unrecorded
LOADING = 600.0  # s for the imports and a large profile, from a cold disk on a busy computer
COMPILING = 3600.0  # s for a node that may download or compile: a TensorRT engine takes many minutes
CREDIT_PERIOD = 0.5  # s
LAST_WORDS = 0.1  # s for printing where it hangs
_EVENT_SIZE, _SIGEV_SIGNAL = 64, 0  # of Linux's struct sigevent


class HangTimer:
    """A timer of the kernel's that sends SIGKILL, which also ends a process that is stopped or holds the GIL.

    Time spent waiting for a core does not count, since a respawn would only add to the load of a busy computer.
    The timer runs only under a launcher. A node that nobody would respawn is better left to recover.
    """

    def __init__(self) -> None:
        self._timer, self._lock, self._deadline = ctypes.c_void_p(), threading.Lock(), _own_time() + LOADING
        self._library = ctypes.CDLL("librt.so.1", use_errno=True) if os.environ.get(RUN) else None
        if self._library:
            event = struct.pack("Pii", 0, signal.SIGKILL, _SIGEV_SIGNAL).ljust(_EVENT_SIZE, b"\0")
            if self._library.timer_create(time.CLOCK_MONOTONIC, event, ctypes.byref(self._timer)):
                raise OSError(f"no timer against hangs: {os.strerror(ctypes.get_errno())}")
            self._set()
            threading.Thread(target=self._give_credit, name="hang timer", daemon=True).start()

    def allow(self, seconds: float) -> None:
        """End this process in so many seconds, unless this is called again. Just before, it prints where it hangs."""
        self._deadline = _own_time() + seconds
        self._set()

    def _give_credit(self) -> None:
        while True:
            time.sleep(CREDIT_PERIOD)
            self._set()

    def _set(self) -> None:
        with self._lock:
            if self._library and (left := self._deadline - _own_time()) > LAST_WORDS:
                once = struct.pack("4l", 0, 0, *divmod(round(left * 1e9), 10**9))
                self._library.timer_settime(self._timer, 0, once, None)
                faulthandler.dump_traceback_later(left - LAST_WORDS)


def _own_time() -> float:
    """A steady clock that stands while the main thread is ready to run and has no core."""
    with suppress(OSError):  # a kernel may be built without these statistics
        return time.monotonic() - int(Path("/proc/self/schedstat").read_bytes().split()[1]) * 1e-9
    return time.monotonic()
