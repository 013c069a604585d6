"""Named columns from a CSV file as people save it. Rows are numbered as a spreadsheet shows them."""

from __future__ import annotations

import csv
import mmap
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from pcd_ros.errors import InputError
from pcd_ros.recordings.table_arrow import NUMBER, TEXT, Texts, numbers_in, read_csv, texts_in

MAX_ROWS = 10_000_000  # eight hours of 30 objects at 10 Hz are 8.6 million
MAX_COLUMNS = 1_000
HEADER_WITHIN = 50  # rows; a title or an export's details take a few
SEPARATORS = ",;\t"

_CHUNK_ROWS = 1_000  # held as Python strings at one time
_OUR_UNIT = re.compile(r"[ _]*[(\[](m|s|px|rad)[)\]]$|[ _](m|s|px|rad)$")
_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)$"


def column_key(title: str) -> str:
    """A column's title without its letter case, spacing and unit."""
    title = unicodedata.normalize("NFKC", title).casefold().strip(" \t\r\n#")
    return re.sub(r"[\s-]+", "_", _OUR_UNIT.sub("", title))


@dataclass(frozen=True)
class Table:
    """The columns that were asked for and found. An empty cell is NaN in a column of numbers."""

    path: Path
    separator: str
    header_row: int
    titles: list[str]
    header_line: int  # later than `header_row` where a quoted cell above has a line break
    numbers: dict[str, np.ndarray] = field(default_factory=dict)
    texts: dict[str, Texts] = field(default_factory=dict)

    def __contains__(self, name: str) -> bool:
        return name in self.numbers or name in self.texts

    def __len__(self) -> int:
        return len(next(iter([*self.numbers.values(), *(texts.code for texts in self.texts.values())])))

    def require(self, *names: str, hint: str = "") -> None:
        """Refuse the table unless it has all these columns."""
        if missing := [name for name in names if name not in self]:
            found = ", ".join(repr(title[:40]) for title in self.titles[:30])
            raise InputError(f"{self.path}: no column {', '.join(missing)} (row {self.header_row} has {found}){hint}")

    def refuse(self, wrong: np.ndarray, problem: str, values: np.ndarray | None = None) -> None:
        """Name the first row where `wrong` holds, if any. `{}` in `problem` stands for that row's value."""
        if wrong.any():
            index = int(wrong.argmax())
            raise self.error(index, problem if values is None else problem.replace("{}", f"{values[index]:.15g}", 1))

    def error(self, index: int, problem: str) -> InputError:
        """The error for one row of data."""
        return InputError(f"{self.path}, row {next(islice(_records(self), index, None))[0]}: {problem}")

    def within(self, name: str, low: float, high: float, hint: str = "", empty_is: float | None = None) -> np.ndarray:
        """A column of numbers from `low` to `high`. It may be absent or have gaps only if `empty_is` fills them."""
        if empty_is is not None and name not in self:
            return np.full(len(self), empty_is)
        self.require(name)
        values = self.numbers[name]
        if low <= values.min(initial=high) and values.max(initial=low) <= high:
            return values
        self.refuse((values < low) | (values > high), f"{name} is {{}}, outside {low:g} to {high:g}{hint}", values)
        if empty_is is None:
            self.refuse(np.isnan(values), f"{name} has no value{hint}")
        return np.where(np.isnan(values), empty_is or 0.0, values)


def read_table(
    path: str | Path, numbers: Collection[str], texts: Collection[str], aliases: Mapping[str, str] | None = None
) -> Table:
    """Read the named columns that the file has. `aliases` gives the name, or none, that a title stands for."""
    table, names = _find_header(Path(path), [*numbers, *texts], aliases or {})
    if len(names) > MAX_COLUMNS:
        raise InputError(f"{path} has more than {MAX_COLUMNS:,} columns")
    if twice := sorted({name for name in names if name and names.count(name) > 1}):
        raise InputError(f"{path}, row {table.header_row}: more than one column is {twice[0]}")
    kinds = {at: NUMBER if name in numbers else TEXT for at, name in enumerate(names) if name in (*numbers, *texts)}
    columns = dict(zip((names[at] for at in kinds), _regular(table, kinds) or _irregular(table, kinds), strict=True))
    return replace(
        table,
        numbers={name: numbers_in(column) for name, column in columns.items() if name in numbers},
        texts={name: texts_in(column) for name, column in columns.items() if name not in numbers},
    )


def columns_in(path: Path, names: Collection[str], aliases: Mapping[str, str]) -> set[str]:
    """Which of the named columns the file's header has."""
    return set(_find_header(path, names, aliases)[1]) - {""}


def _rows(path: Path, separator: str) -> Iterator[tuple[int, list[str], int]]:
    """Each row's number, cells and last line. An empty row ends them, unless an open quote takes that in too."""
    row = 0
    try:
        with path.open(encoding="utf-8-sig") as file:
            reader = csv.reader(chain(file, ["\n"]), delimiter=separator, skipinitialspace=True)
            for row, cells in enumerate(reader, 1):
                yield row, cells, reader.line_num
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV UTF-8") from None
    except csv.Error as error:
        raise InputError(f"{path}, row {row + 1}: {error}; is a quote left open?") from None


def _find_header(path: Path, wanted: Collection[str], aliases: Mapping[str, str]) -> tuple[Table, list[str]]:
    """The row and separator that give the most known titles, and the name, or none, of each column."""
    name_of = {name: name for name in wanted} | {column_key(title): name for title, name in aliases.items()}
    best, known, first = None, 0, ""
    for separator in SEPARATORS:
        for row, cells, line in islice(_rows(path, separator), HEADER_WITHIN):
            keys, first = list(map(column_key, cells)), first or separator.join(cells).strip()
            if (found := len(name_of.keys() & keys)) > known:
                best, known = (Table(path, separator, row, cells, line), [name_of.get(key, "") for key in keys]), found
                if found == len(cells) > 2:
                    return best
    if best is None:
        problem = f"has no header naming any of {', '.join(wanted)}; it starts {first[:200]!r}"
        raise InputError(f"{path} {problem if first else 'is empty'}")
    return best


def _regular(table: Table, kinds: Mapping[int, Any]) -> list[pa.ChunkedArray] | None:
    """The columns of a table as programs write it, with a full row on each line; None for any other."""
    with table.path.open("rb") as file:
        data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    width, quoted = len(table.titles), data.find(b'"') >= 0
    lines = max(_count(data, b"\n"), _count(data, b"\r")) if quoted or len(data) > MAX_ROWS * width else 0
    if lines > MAX_ROWS + HEADER_WITHIN:
        raise InputError(f"{table.path} has more than {MAX_ROWS:,} rows; split it")
    if quoted and (_count(data, b'"') % 2 or data.find(b' "') >= 0):
        return None
    for decimal in ".,".replace(table.separator, ""):
        with suppress(ValueError):
            read = read_csv(table.path, table.header_line, width, kinds, table.separator, decimal)
            # pyarrow lets a quote that is left open swallow rows, and takes a row of bare separators for data.
            swallowed = quoted and len(read) != lines + (data[-1:] not in b"\r\n") - table.header_line
            if not swallowed and any(column.type == NUMBER and not column.null_count for column in read.columns):
                return read.columns
    return None


def _count(data: mmap.mmap, byte: bytes, block: int = 1 << 20) -> int:
    codes = np.frombuffer(data, np.uint8)
    return sum(int(np.count_nonzero(codes[at : at + block] == ord(byte))) for at in range(0, len(codes), block))


def _records(table: Table) -> Iterator[tuple[int, list[str]]]:
    """The rows below the header that are not blank, with a cell for each title. Empty cells at the end are free."""
    width, row, cells = len(table.titles), 0, list[str]()
    for row, cells, _ in islice(_rows(table.path, table.separator), table.header_row, None):
        if len(cells) > width and "".join(cells[width:]).strip():
            hint = "; with decimal commas, separate cells by semicolons" if table.separator == "," else ""
            raise InputError(f"{table.path}, row {row}: {len(cells)} cells under {width} column titles{hint}")
        if "".join(cells).strip():
            yield row, cells + [""] * (width - len(cells))
    if cells:
        raise InputError(f"{table.path}, row {row}: a quote is never closed")


def _irregular(table: Table, kinds: Mapping[int, Any]) -> list[pa.ChunkedArray]:
    """The columns of any table, with its rows taken by Python's csv module."""
    chunks, records = {at: list[pa.Array]() for at in kinds}, _records(table)
    while chunk := list(islice(records, _CHUNK_ROWS)):
        for at, parts in chunks.items():
            parts.append(pa.array([cells[at] for _, cells in chunk], pa.string()))
    cells = {at: pa.chunked_array(parts, pa.string()) for at, parts in chunks.items()}
    numbers = _as_numbers(table, {at: column for at, column in cells.items() if kinds[at] == NUMBER})
    return [numbers[at] if at in numbers else column.dictionary_encode() for at, column in cells.items()]


def _as_numbers(table: Table, cells: Mapping[int, pa.ChunkedArray]) -> dict[int, pa.ChunkedArray]:
    """Numbers with a decimal point or a decimal comma. A table that has both could be grouping thousands."""
    from pyarrow import compute

    def first(pattern: str) -> tuple[int, str] | None:
        found = (
            (compute.match_substring_regex(column, pattern).index(True).as_py(), column) for column in cells.values()
        )
        return min(((index, column[index].as_py()) for index, column in found if index >= 0), default=None)

    numbers = {}
    for at, column in cells.items():
        plain = compute.utf8_trim_whitespace(compute.utf8_normalize(column, "NFKC"))
        for old, new in ((",", "."), ("\N{MINUS SIGN}", "-"), ("^$", "nan")):
            plain = compute.replace_substring_regex(plain, old, new)
        if (index := compute.match_substring_regex(plain, _NUMBER).index(False).as_py()) >= 0:
            cell = column[index].as_py()
            hint = "; write it without thousands separators" if re.fullmatch(r"-?\d[\d.,'\s]+", cell) else ""
            raise table.error(index, f"{column_key(table.titles[at])} is {cell[:40]!r}, not a number{hint}")
        numbers[at] = plain.cast(NUMBER)
    if comma := first(","):
        if point := first(r"\."):
            advice = "use one decimal mark and no thousands separators"
            raise table.error(comma[0], f"{comma[1]!r} has a comma, but {point[1]!r} a point; {advice}")
        if table.separator == "," and not first(r"^\s*-?(0|\d{4,})?,|,(\d{0,2}|\d{4,})(\D|$)|,\d+[eE]"):
            raise table.error(comma[0], f"{comma[1]!r} could be decimals or thousands; use a decimal point")
    return numbers
