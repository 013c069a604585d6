"""Sample tables, and the columns and the way of writing that all our tables share."""

from __future__ import annotations

import csv
import io
import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

import numpy as np

from pcd_ros.recordings.table_arrow import Texts, number_cells, text_cells, write_rows
from pcd_ros.recordings.table_file import Table, read_table
from pcd_ros.samples import Samples

MAX_DISTANCE = 2_000.0  # m; no camera on a vehicle sees an object this far, so more means another unit
MAX_TIME = 1e10  # s; past the year 2286, so more means milliseconds or nanoseconds
MAX_PIXEL = 1e6
MAX_HEIGHT = 100.0  # m; more means another unit
MAX_CLASS_LENGTH = 100  # characters; every row holds as many as the longest name
MAX_TOPIC_LENGTH = 255  # characters, as in DDS
TIME_RESOLUTION = 1e-3  # s, the coarsest that a table may have
NO_TRACK = -1
CORNERS = ("x1", "y1", "x2", "y2")
ALIASES = {"track_id": "track", "class_name": "class"}
_OUR_CLASSES = ("vehicle", "pedestrian", "cyclist")
_TRUTH = {"1": True, "1.0": True, "true": True, "": True, "0": False, "0.0": False, "false": False}

# A spreadsheet set to another separator also starts a cell after a semicolon or a tab.
_AFTER_SEPARATOR = r"(?<=[;\t\r\n])"
_CELL_START = rf"(?:^|{_AFTER_SEPARATOR})"
_NO_WORD = r"(?=[^\w/]|\d)"
_SIGN = r"(?=\s*[^\w/\s])"  # a spreadsheet may trim the spaces before it


def spreadsheet_text(text: str) -> str:
    """`text` as a cell that a spreadsheet takes neither for a formula nor for a number."""
    return re.sub(f"^{_NO_WORD}|{_AFTER_SEPARATOR}{_SIGN}", "'", text)


def plain_text(cell: str) -> str:
    """The text that `spreadsheet_text` was given."""
    return re.sub(_CELL_START + "'", "", cell.strip())


def read_samples(path: str | Path, need_time: bool = False) -> Samples:
    """A sample table, in the file's order. `quality` counts where the table also has `iou` and `confidence`."""
    numbers = ("distance", "quality", "iou", "confidence", "time", "scored_at", *CORNERS, "bearing", "height")
    table = read_table(path, numbers, ("track", "class", "camera", "evidence", "width"), ALIASES)
    table.require("distance")
    if need_time:
        table.require("time", hint="; a replay needs each sample's time")

    def share(name: str) -> np.ndarray:
        return table.within(name, 0, 1, "; it runs from 0, a miss, to 1")

    if "iou" in table and "confidence" in table:
        iou, confidence = share("iou"), share("confidence")
        quality = share("quality") if "quality" in table else iou * confidence
    else:
        table.require("quality", hint="; give quality, or both iou and confidence")
        iou = quality = share("quality")
        confidence = np.ones(len(table))
    time = times_of(table, "time", None if need_time else 0.0)
    scored_at = times_of(table, "scored_at", np.nan)
    table.refuse(scored_at < time - TIME_RESOLUTION, "scored_at is {}, before the row's time", scored_at)
    return Samples(
        time=time,
        scored_at=np.fmax(scored_at, time),
        track=tracks_of(table) if "track" in table else np.zeros(len(table), np.int64),
        class_name=classes_of(table) if "class" in table else np.full(len(table), "vehicle"),
        distance=distances_of(table),
        iou=iou,
        confidence=confidence,
        quality=quality,
        box=boxes_of(table, 0.0),
        camera=cameras_of(table),
        bearing=table.within("bearing", -math.tau, math.tau, "; bearings are in radians", np.nan),
        height=_heights_of(table),
        evidence=_evidence_of(table),
    )


def write_samples(path: str | Path, samples: Samples) -> None:
    """Write a sample table with all its columns."""
    columns = {
        "time": (samples.time, 6),
        "scored_at": (samples.scored_at, 6),
        "track": (samples.track, 0),
        "class": (samples.class_name, 0),
        "distance": (samples.distance, 3),
        "iou": (samples.iou, 6),
        "confidence": (samples.confidence, 6),
        "quality": (samples.quality, 6),
        **{name: (samples.box[:, at], 2) for at, name in enumerate(CORNERS)},
        "camera": (samples.camera, 0),
        "bearing": (samples.bearing, 4),
        "height": (samples.height, 2),
        "evidence": (samples.evidence.astype(np.int64), 0),
    }
    write_table(path, columns)


def write_table(path: str | Path, columns: Mapping[str, tuple[np.ndarray, int]]) -> None:
    """Write columns given as (values, decimals). NaN gives an empty cell, and text stays text in a spreadsheet."""
    texts = {name: _as_texts(values) for name, (values, _) in columns.items() if values.dtype.kind not in "fiu"}
    cells = [text_cells(texts[name]) if name in texts else number_cells(*column) for name, column in columns.items()]
    header = io.StringIO()
    csv.writer(header).writerow(map(spreadsheet_text, columns))
    with Path(path).open("wb") as file:
        file.write(header.getvalue().encode()[:-2] + b"\n")
        write_rows(file, cells, quoted=any(re.search('[,"\r\n]', "".join(each.values)) for each in texts.values()))


def _as_texts(values: np.ndarray) -> Texts:
    code_of: dict[object, int] = {}
    code = np.array([code_of.setdefault(value, len(code_of)) for value in values.tolist()], np.int32)
    return Texts([spreadsheet_text(value) if isinstance(value, str) else str(value) for value in code_of], code)


def times_of(table: Table, name: str, empty_is: float | None = None) -> np.ndarray:
    """A column of times."""
    return table.within(name, -MAX_TIME, MAX_TIME, "; times are in seconds", empty_is)


def distances_of(table: Table, empty_is: float | None = None) -> np.ndarray:
    """The column `distance`."""
    return table.within("distance", 0, MAX_DISTANCE, "; distances are in metres", empty_is)


def boxes_of(table: Table, empty_is: float | None = None) -> np.ndarray:
    """(N, 4) boxes from the columns x1, y1, x2 and y2."""
    return np.stack([table.within(name, -MAX_PIXEL, MAX_PIXEL, "", empty_is) for name in CORNERS], axis=1)


def cameras_of(table: Table) -> np.ndarray:
    """The column `camera`; empty where the table does not say."""
    if "camera" not in table:
        return np.full(len(table), "")
    _refuse_long(table, "camera", MAX_TOPIC_LENGTH)
    values, code = table.texts["camera"]
    return _spread([plain_text(value) for value in values], code, str)


def _heights_of(table: Table) -> np.ndarray:
    if "width" in table:  # then `height` is that of a box, in pixels
        return np.zeros(len(table))
    return table.within("height", 0, MAX_HEIGHT, "; it is the object's, in metres", 0.0)


def _evidence_of(table: Table) -> np.ndarray:
    if "evidence" not in table:
        return np.ones(len(table), bool)
    values, code = table.texts["evidence"]
    truth = [_TRUTH.get(name_key(value).replace(",", ".")) for value in values]
    table.refuse(_spread([each is None for each in truth], code), "evidence is neither 1 nor 0")
    return _spread(truth, code)


def tracks_of(table: Table) -> np.ndarray:
    """The column `track`."""
    values, code = table.texts["track"]
    return track_numbers(values).take(code)


def track_numbers(ids: Sequence[str]) -> np.ndarray:
    """Whole numbers as they are, NO_TRACK for an empty id, and a new number for each name."""
    with suppress(ValueError, OverflowError):
        return np.array(list(map(int, ids)), np.int64)
    keys = [_track_key(each) for each in ids]
    first_free = max((key for key in keys if isinstance(key, int) and key < 2**62), default=0) + 1
    names = sorted({key for key in keys if isinstance(key, str)})
    number_of = {name: number for number, name in enumerate(names, max(first_free, 0))}
    return np.array([number_of[key] if isinstance(key, str) else key for key in keys], np.int64)


def _track_key(cell: str) -> int | str:
    """Spellings of one id (7, 7.0, 7e0) share a key: an object counted twice would overstate the evidence."""
    with suppress(ArithmeticError):
        number = Decimal(cell.replace(",", ".").strip() or NO_TRACK)
        if -(2**63) <= number < 2**63 and number == int(number):
            return int(number)
    return name_key(cell)


def classes_of(table: Table) -> np.ndarray:
    """The column `class`. Spellings of one name that differ only as `name_key` allows take the first one's."""
    values, code = table.texts["class"]
    names = [unicodedata.normalize("NFC", plain_text(value)) for value in values]
    table.refuse(_spread([not name for name in names], code), "class has no value")
    _refuse_long(table, "class", MAX_CLASS_LENGTH)
    spelling = {name: name for name in _OUR_CLASSES}
    return _spread([spelling.setdefault(name_key(name), name) for name in names], code, str)


def _refuse_long(table: Table, name: str, limit: int) -> None:
    values, code = table.texts[name]
    too_long = _spread([len(plain_text(value)) > limit for value in values], code)
    table.refuse(too_long, f"{name} is longer than {limit} characters; is a quote left open?")


def _spread(values: Sequence[object], code: np.ndarray, dtype: type = bool) -> np.ndarray:
    """Each row's value. Where all rows share one, as they do a single camera's name, it is held once."""
    distinct: np.ndarray = np.array(values, dtype)
    return np.broadcast_to(distinct[0], code.shape) if len(set(values)) == 1 else distinct.take(code)


def name_key(name: str) -> str:
    """A name without its letter case, the width of its letters, its padding and a final full stop."""
    return unicodedata.normalize("NFKC", name).casefold().strip().rstrip(".\0")
