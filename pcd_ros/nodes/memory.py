"""What the envelope node leaves for its successor, so that a respawn cannot raise the range."""

from __future__ import annotations

import hashlib
import json
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from pcd_ros.settings import Settings

MAX_AGE = 60.0  # s; a node that starts later than this is a new drive, not a respawn
REFRESH = 5.0  # s after which an unchanged memory is written again, to show that it is recent


class Memory:
    """One small file, written from a thread so that a slow disk never delays the envelope."""

    def __init__(self, path: Path, settings: Settings) -> None:
        profile = Path(settings.envelope.profile).read_bytes() if settings.envelope.profile else b""
        self._path, self._owner = path, settings.sha256() + hashlib.sha256(profile).hexdigest()
        self.problem = ""  # why the last write failed
        self.lost = False  # a node before this one may have known something that it could not pass on
        self.recalled: dict[str, Any] = {}  # what a node with the same settings and profile has kept lately
        self._writer = ThreadPoolExecutor(1, "memory")
        self._writing: Future[None] | None = None
        self._kept: dict[str, Any] = {}
        self._kept_at = 0.0
        self._recall()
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

    def _recall(self) -> None:
        try:
            if time.time() - self._path.stat().st_mtime < MAX_AGE:
                stored = json.loads(self._path.read_bytes())
                if stored["owner"] == self._owner:
                    self.recalled, self.lost = stored["memory"], stored["lost"]
        except FileNotFoundError:
            pass
        except (OSError, ValueError, LookupError, TypeError):
            self.lost = True

    def _write(self, memory: dict[str, Any]) -> None:
        """Without a flush to the disk, which ten times a second would wear it: only a respawn reads the file."""
        unfinished = self._path.with_suffix(".unfinished")
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            unfinished.write_text(json.dumps({"owner": self._owner, "lost": self.lost, "memory": memory}), "utf-8")
            unfinished.replace(self._path)
            self.problem = ""
        except OSError as error:
            self.problem = f"{self._path}: {error.strerror}"
            with suppress(OSError):  # an empty file takes no room, and tells a successor that the old one is stale
                self._path.write_bytes(b"")
