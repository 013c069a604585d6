"""Detections by image, so that a second replay with other thresholds needs no inference."""

from __future__ import annotations

import json
import sqlite3
from pathlib import Path

import numpy as np

from pcd_ros.errors import InputError
from pcd_ros.sensors.types import Detections, Frame

FILE_NAME = "detections.sqlite"
LOCK_TIMEOUT = 60.0  # s to wait for another replay that writes to the same cache


class DetectionCache:
    """One file that replays may share. A key covers everything that the detections depend on."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._path = folder / FILE_NAME
        self._database = self._connect()

    def get(self, key: bytes, frame: Frame) -> Detections | None:
        """The detections stored for this frame, if any."""
        for (text,) in self._execute("SELECT found FROM detections WHERE key = ?", key):
            box, confidence, class_name = json.loads(text)
            columns = np.array(box, float).reshape(-1, 4), np.array(confidence, float), np.array(class_name, str)
            return Detections(frame.stamp, frame.frame_id, *columns)
        return None

    def put(self, key: bytes, found: Detections) -> None:
        """Store detections. JSON keeps every digit, so a replay from the cache gives the same files."""
        text = json.dumps([found.box.tolist(), found.confidence.tolist(), found.class_name.tolist()])
        self._execute("INSERT OR REPLACE INTO detections VALUES (?, ?)", key, text)

    def close(self) -> None:
        """Release the file."""
        self._database.close()

    def _connect(self) -> sqlite3.Connection:
        try:
            database = sqlite3.connect(self._path, LOCK_TIMEOUT, isolation_level=None)
            database.execute("PRAGMA synchronous = OFF")  # a cache is not worth a flush for each frame
            database.execute("CREATE TABLE IF NOT EXISTS detections (key BLOB PRIMARY KEY, found TEXT)")
        except sqlite3.Error as error:
            raise self._unusable(error) from None
        return database

    def _execute(self, statement: str, *values: object) -> list[tuple[str]]:
        try:
            return self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise self._unusable(error) from None

    def _unusable(self, error: sqlite3.Error) -> InputError:
        return InputError(f"the cache {FILE_NAME} in --out or --cache is unusable ({error}); delete it")
