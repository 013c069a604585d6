"""The frames of a drive's ghosts as columns, and as ghosts.csv."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from pcd_ros.ghosts import Ghost
from pcd_ros.metric.encounters import Tracker
from pcd_ros.recordings import tables
from pcd_ros.recordings.table_file import read_table

MOST_NUMBER = 2**31


@dataclass(frozen=True)
class Ghosts:
    """N refuted detections, in order of time."""

    time: np.ndarray  # (N,) s, the frame's stamp
    camera: np.ndarray  # (N,) str, the detector under test
    class_name: np.ndarray  # (N,) str
    confidence: np.ndarray  # (N,)
    x: np.ndarray  # (N,) m, its centre in base_frame
    y: np.ndarray
    in_path: np.ndarray  # (N,) bool
    number: np.ndarray  # (N,) int64, one for each false object of the drive
    frame: np.ndarray  # (N,) int64, the detector's frames since the first of that object
    box: np.ndarray  # (N, 4) in source pixels; 0 for a 3D detection

    @classmethod
    def of(cls, refuted: Sequence[Ghost], periods: Sequence[float]) -> Ghosts:
        """Each comes with the seconds between its detector's frames. Its number must be its object's alone."""

        def column(name: str, dtype: type = float) -> np.ndarray:
            return np.array([getattr(each, name) for each in refuted], dtype)

        time, number = column("time"), column("number", np.int64)
        first = np.full(number.max(initial=0) + 1, np.inf)
        np.minimum.at(first, number, time)
        frame = np.rint((time - first[number]) / periods).astype(np.int64)
        named = column("camera", str), column("class_name", str), column("confidence"), column("x"), column("y")
        ghosts = cls(time, *named, column("in_path", bool), number, frame, column("box").reshape(-1, 4))
        return ghosts[np.argsort(time, kind="stable")]

    @classmethod
    def read(cls, path: Path) -> Ghosts:
        """From ghosts.csv."""
        numbers = ("time", "confidence", "x", "y", "in_path", "ghost", "frame")
        table = read_table(path, (*numbers, *tables.CORNERS), ("camera", "class"))
        table.require(*numbers, *tables.CORNERS, "camera", "class")
        x, y = (table.within(name, -tables.MAX_DISTANCE, tables.MAX_DISTANCE) for name in "xy")
        number, frame = (table.within(name, 0, MOST_NUMBER).astype(np.int64) for name in ("ghost", "frame"))
        named = tables.times_of(table, "time"), tables.cameras_of(table), tables.classes_of(table)
        confidence, in_path = table.within("confidence", 0, 1), table.within("in_path", 0, 1) > 0
        ghosts = cls(*named, confidence, x, y, in_path, number, frame, tables.boxes_of(table, 0.0))
        return ghosts[np.argsort(ghosts.time, kind="stable")]

    def write(self, path: Path) -> None:
        """As ghosts.csv."""
        columns = {
            "time": (self.time, 6),
            "camera": (self.camera, 0),
            "class": (self.class_name, 0),
            "confidence": (self.confidence, 6),
            "x": (self.x, 2),
            "y": (self.y, 2),
            "in_path": (self.in_path.astype(np.int64), 0),
            "ghost": (self.number, 0),
            "frame": (self.frame, 0),
            **{name: (self.box[:, at], 2) for at, name in enumerate(tables.CORNERS)},
        }
        tables.write_table(path, columns)

    def firsts(self) -> Ghosts:
        """The first frame of each false object."""
        return self[np.sort(np.unique(self.number, return_index=True)[1])]

    def braked_for(self, tracker: Tracker) -> Ghosts:
        """Of each that a tracker would confirm in the path, the frame in which it does."""
        rows = self[self.in_path]
        order = np.lexsort((rows.frame, rows.number))
        last = order[tracker.hits - 1 :]
        first = order[: len(last)]
        confirms = (rows.number[last] == rows.number[first]) & (rows.frame[last] - rows.frame[first] < tracker.frames)
        return rows[np.sort(last[confirms])].firsts()

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: np.ndarray) -> Ghosts:
        return Ghosts(*(getattr(self, field.name)[rows] for field in fields(self)))
