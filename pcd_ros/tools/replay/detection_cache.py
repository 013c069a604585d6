"""Detections by image, so that a second replay with other thresholds needs no inference."""

from __future__ import annotations

import json
import sqlite3
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np

from pcd_ros.errors import one_line
from pcd_ros.sensors.types import Detections, Frame

FILE_NAME = "detections.sqlite"
LOCK_TIMEOUT = 60.0  # s to wait for another replay that writes to the same cache


class DetectionCache:
    """One file that replays may share. A key covers everything that the detections depend on.

    Whatever goes wrong with it costs only the time to detect again.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._database: sqlite3.Connection | None = None
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self._path, LOCK_TIMEOUT, isolation_level=None)
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)
        self._execute("PRAGMA synchronous = OFF")  # a cache is not worth a flush for each frame
        self._execute("CREATE TABLE IF NOT EXISTS detections (key BLOB PRIMARY KEY, found TEXT)")

    def get(self, key: bytes, frame: Frame) -> Detections | None:
        """The detections stored for this frame, if they are whole."""
        for (stored,) in self._execute("SELECT CAST(found AS BLOB) FROM detections WHERE key = ?", key):
            with suppress(ValueError, TypeError):
                box, confidence, class_name = json.loads(stored)
                count = len(class_name)
                return Detections(
                    frame.stamp,
                    frame.frame_id,
                    np.array(box, float).reshape(count, 4),
                    np.array(confidence, float).reshape(count),
                    np.array(class_name, str).reshape(count),
                )
        return None

    def put(self, key: bytes, found: Detections) -> None:
        """Store detections. JSON keeps every digit, so a replay from the cache gives the same files."""
        text = json.dumps([found.box.tolist(), found.confidence.tolist(), found.class_name.tolist()])
        self._execute("INSERT OR REPLACE INTO detections VALUES (?, ?)", key, text)

    def close(self) -> None:
        """Release the file."""
        if self._database:
            self._database.close()
        self._database = None

    def _execute(self, statement: str, *values: object) -> list[tuple[bytes]]:
        try:
            return self._database.execute(statement, values).fetchall() if self._database else []
        except (sqlite3.Error, UnicodeDecodeError) as error:  # an error's text can quote a damaged part of the file
            self._give_up(error)
            return []

    def _give_up(self, error: Exception) -> None:
        """Go on without the file. A damaged one is removed, so that the next run starts another."""
        self.close()
        print(f"warning: going on without the cache {self._path}: {one_line(error)}", file=sys.stderr)
        if not isinstance(error, OSError | sqlite3.OperationalError):  # those are of a locked, full or read-only one
            with suppress(OSError):
                self._path.unlink()
