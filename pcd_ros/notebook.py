"""Replay a recording from Python, and get its results as tables."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from pcd_ros.errors import InputError
from pcd_ros.files import scratch_folder
from pcd_ros.recordings.table_file import Table, column_key, read_table
from pcd_ros.recordings.tables import CORNERS, plain_text, times_of, tracks_of
from pcd_ros.settings.file import load_settings
from pcd_ros.tools.replay import run
from pcd_ros.tools.replay.finished import require_summary
from pcd_ros.tools.replay.folder import OPTIONAL_OUTPUTS, OUTPUTS, REPORT, not_from
from pcd_ros.tools.replay.job import Job

__all__ = ["InputError", "Results", "read", "replay"]

PathName = str | os.PathLike[str]

# The columns of a replay's tables, so that each has the same type whatever its rows are.
_TEXTS = ("class", "camera", "rule", "status", "reason", "outcome", "place_frame")
_WHOLE = ("regime", "evidence", "in_path", "ghost", "frame")
_FLOATS = (
    *("time", "scored_at", "distance", "iou", "confidence", "quality", *CORNERS, "bearing", "height"),
    *("pcd", "assured_range", "max_speed", "speed", "right", "left", "x", "y"),
    *("first_distance", "confirmed_at", "longest_gap", "needed"),
)
_MOST_WHOLE = 2**53  # which a float still holds exactly


@dataclass(frozen=True)
class Results:
    """What one replay gave."""

    summary: dict[str, Any]  # summary.json
    tables: dict[str, pa.Table]  # each CSV file, by its name without `.csv`
    report: str  # the HTML of report.html

    def __repr__(self) -> str:
        rows = ", ".join(f"{name}: {len(table):,} rows" for name, table in self.tables.items())
        return f"<Results of {self.summary['input']}; {rows}>"


def replay(
    recording: PathName,
    out: PathName | None = None,
    *,
    config: PathName | None = None,
    settings: Mapping[str, Any] | None = None,
    labels: PathName | Sequence[PathName] = (),
    start: float | None = None,
    end: float | None = None,
    progress: bool = False,
) -> Results:
    """Do what `pcd replay` does with a bag or a sample table. Bad input raises InputError.

    Without `out` no file is kept. `settings` are by dotted name, such as `envelope.profile`, over those in `config`.
    `start` and `end` are seconds from the recording's beginning.
    """
    if not 0 <= (start or 0) < (float("inf") if end is None else end):
        raise InputError(f"start is {start} and end is {end}; they are seconds from the beginning, in that order")
    given = {
        name: os.fspath(each) if isinstance(each, os.PathLike) else each for name, each in (settings or {}).items()
    }
    chosen = load_settings(Path(config) if config else None, given)
    tables = tuple(map(Path, [labels] if isinstance(labels, str | os.PathLike) else labels))
    with ExitStack() as stack:
        folder = Path(out) if out else stack.enter_context(scratch_folder()) / "replay"
        run.replay(Job(Path(recording), folder, chosen, tables, start, end), progress)
        return read(folder)


def read(folder: PathName) -> Results:
    """The results in the output folder of a replay, of this release or an earlier one."""
    summary = require_summary(Path(folder))
    paths = [Path(folder, name) for name in (*OUTPUTS, *OPTIONAL_OUTPUTS) if name not in not_from(summary)]
    tables = {path.stem: _table(path) for path in paths if path.suffix == ".csv" and path.exists()}
    page = Path(folder, REPORT)
    return Results(summary, tables, page.read_text(encoding="utf-8") if page.exists() else "")


def _table(path: Path) -> pa.Table:
    """Our columns in the file's order, also after a spreadsheet has saved it. Others are left out."""
    table = read_table(path, (*_FLOATS, *_WHOLE), (*_TEXTS, "track"))
    return pa.table({name: _column(table, name) for name in map(column_key, table.titles) if name in table})


def _column(table: Table, name: str) -> pa.Array:
    if name == "track":
        return pa.array(tracks_of(table))
    if name in _TEXTS:
        texts, code = table.texts[name]
        return pa.array([*map(plain_text, texts)], pa.string()).take(code)
    if name in _WHOLE:
        return pa.array(table.within(name, 0, _MOST_WHOLE).astype(np.int64))
    values = times_of(table, name) if name == "time" else table.numbers[name]
    return pa.array(values, mask=np.isnan(values))
