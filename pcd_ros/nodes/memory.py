"""What the envelope node leaves for its successor, so that a respawn cannot raise the range."""

from __future__ import annotations

import hashlib
import json
import os
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from pcd_ros.environment import RUN
from pcd_ros.errors import one_line
from pcd_ros.places import copies, write_somewhere
from pcd_ros.settings import Settings

MAX_AGE = 60.0  # s after a stop or a power cut, from which on a start is that of a new drive
REFRESH = 5.0  # s after which an unchanged memory is written again, to show that it is recent
ORDERS = "orders"  # the part of a memory that a deliberate start forgets: what an operator has changed
DRIVE = "drive"  # the part that a deliberate stop ends: the file of the evidence to go on with
LAST_DRIVE = "last drive"  # the part that nothing ends: the same file, for whether that drive ended with a failure
BOOT = Path("/proc/sys/kernel/random/boot_id")


class Memory:
    """One small file, written from a thread so that a slow disk never delays the envelope."""

    def __init__(self, path: Path, settings: Settings) -> None:
        profile = Path(settings.envelope.profile).read_bytes() if settings.envelope.profile else b""
        self._path, self._owner = path, settings.sha256() + hashlib.sha256(profile).hexdigest()
        self._boot, self._run = BOOT.read_text("ascii").strip(), os.environ.get(RUN, "")
        self.problem = ""  # why the last write failed
        self.lost = False  # a node before this one may have known something that it could not pass on
        self.recalled: dict[str, Any] = {}  # what a node with the same settings and profile has kept on this drive
        self.last_drive: Path | None = None  # that such a node has written to, however long ago
        self._writer = ThreadPoolExecutor(1, "memory")
        self._writing: Future[None] | None = None
        self._kept: dict[str, Any] = {}
        self._kept_at = 0.0
        for latest in copies(path)[-1:]:
            self._recall(latest)
        # Where this node cannot write, the one before it could not have either.
        self._write(self.recalled)
        self.lost |= bool(self.problem)

    def keep(self, memory: dict[str, Any]) -> None:
        """Write `memory` if it is news, unless the last write is still under way."""
        now = time.monotonic()
        if (memory != self._kept or now - self._kept_at > REFRESH) and (not self._writing or self._writing.done()):
            if self._writing:
                self._writing.result()
            self._kept, self._kept_at = memory, now
            self._writing = self._writer.submit(self._write, memory)

    def close(self, memory: dict[str, Any]) -> None:
        """Write it for the last time, and that this node was stopped."""
        self._writer.shutdown()
        self._write(memory, stopped=True)

    def _recall(self, path: Path) -> None:
        """A node that crashed or hung is taken up however long ago it last wrote."""
        age = time.time() - path.stat().st_mtime
        try:
            stored = json.loads(path.read_bytes())
            if stored["owner"] != self._owner:
                return
            if LAST_DRIVE in stored["memory"]:
                self.last_drive = Path(stored["memory"][LAST_DRIVE])
            crashed = stored["boot"] == self._boot and not stored["stopped"]
            respawned = stored["run"] == self._run and (crashed or bool(self._run))
            if crashed or respawned or age < MAX_AGE:
                self.recalled, self.lost = dict(stored["memory"]), stored["lost"]
                if not respawned:
                    self.recalled.pop(ORDERS, None)
                    if stored["stopped"]:
                        self.recalled.pop(DRIVE, None)
        except (OSError, ValueError, LookupError, TypeError):
            self.lost = age < max(MAX_AGE, time.clock_gettime(time.CLOCK_BOOTTIME))

    def _write(self, memory: dict[str, Any], stopped: bool = False) -> None:
        """Without a flush to the disk, which ten times a second would wear it: only a respawn needs the latest."""
        origin = {"owner": self._owner, "boot": self._boot, "run": self._run, "stopped": stopped}
        text = json.dumps(origin | {"lost": self.lost, "memory": memory})

        def write(place: Path) -> None:
            unfinished = place.with_suffix(".unfinished")
            unfinished.write_text(text, "utf-8")
            unfinished.replace(place)

        try:
            write_somewhere(self._path, write)
            self.problem = ""
        except OSError as error:
            self.problem = one_line(error)
            for stale in (self._path, *copies(self._path)):
                with suppress(OSError):  # an empty file takes no room, and tells a successor that it has lost something
                    stale.write_bytes(b"")
