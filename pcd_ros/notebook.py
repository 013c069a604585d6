"""Replay a recording from Python, and get its results as tables."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import csv

from pcd_ros.errors import InputError
from pcd_ros.files import scratch_folder
from pcd_ros.recordings.tables import plain_text
from pcd_ros.settings.file import load_settings
from pcd_ros.tools.replay import run
from pcd_ros.tools.replay.finished import require_summary
from pcd_ros.tools.replay.folder import OPTIONAL_OUTPUTS, OUTPUTS, REPORT, not_from
from pcd_ros.tools.replay.job import Job

__all__ = ["InputError", "Results", "read", "replay"]

PathName = str | os.PathLike[str]

# Every other column holds floats, so that a table has the same types whatever its rows are.
_TEXTS = ("class", "camera", "rule", "status", "reason", "outcome", "place_frame")
_WHOLE = ("track", "regime", "evidence", "in_path", "ghost", "frame")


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
    try:
        with path.open(encoding="utf-8") as file:
            names = file.readline().strip().split(",")
        types = {
            name: pa.string() if name in _TEXTS else pa.int64() if name in _WHOLE else pa.float64() for name in names
        }
        parsing, converting = csv.ParseOptions(newlines_in_values=True), csv.ConvertOptions(column_types=types)
        table = csv.read_csv(path, parse_options=parsing, convert_options=converting)
    except ValueError as error:
        raise InputError(f"{path} is not as the replay wrote it: {error}") from None
    return pa.table({name: _plain(table[name]) if name in _TEXTS else table[name] for name in table.column_names})


def _plain(column: pa.ChunkedArray) -> pa.Array:
    """Without the marks that keep a spreadsheet from reading text as a formula."""
    coded = column.combine_chunks().dictionary_encode()
    return pa.array([*map(plain_text, coded.dictionary.to_pylist())], pa.string()).take(coded.indices)
