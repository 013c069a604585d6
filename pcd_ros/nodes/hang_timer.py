"""Turns a node that hangs into one that has ended, which its launcher respawns."""

import ctypes
import faulthandler
import os
import signal
import struct
import time

from pcd_ros.environment import RUN

HUNG_AFTER = 4.0  # s; with the journal's period and a respawn, under 10 s of a drive go unrecorded
LOADING = 600.0  # s for the imports and a large profile, from a cold disk on a busy computer
COMPILING = 3600.0  # s for a node that may download or compile: a TensorRT engine takes many minutes
_EVENT_SIZE, _SIGEV_SIGNAL = 64, 0  # of Linux's struct sigevent


class HangTimer:
    """A timer of the kernel's that sends SIGKILL, which also ends a process that is stopped or holds the GIL.

    It runs only under a launcher. A node that nobody would respawn is better left to recover.
    """

    def __init__(self) -> None:
        self._timer = ctypes.c_void_p()
        self._library = ctypes.CDLL("librt.so.1", use_errno=True) if os.environ.get(RUN) else None
        if self._library:
            event = struct.pack("Pii", 0, signal.SIGKILL, _SIGEV_SIGNAL).ljust(_EVENT_SIZE, b"\0")
            if self._library.timer_create(time.CLOCK_MONOTONIC, event, ctypes.byref(self._timer)):
                raise OSError(f"no timer against hangs: {os.strerror(ctypes.get_errno())}")

    def allow(self, seconds: float) -> None:
        """End this process in so many seconds, unless this is called again. Just before, it prints where it hangs."""
        if self._library:
            once = struct.pack("4l", 0, 0, *divmod(round(seconds * 1e9), 10**9))
            self._library.timer_settime(self._timer, 0, once, None)
            faulthandler.dump_traceback_later(seconds - 0.1)
