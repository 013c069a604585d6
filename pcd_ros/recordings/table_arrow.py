"""CSV through pyarrow, with NumPy arrays on our side."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

NUMBER, TEXT = pa.float64(), pa.dictionary(pa.int32(), pa.string())
_DIGITS = 38  # the most that a decimal holds


class Texts(NamedTuple):
    """A column of text, each distinct value held once."""

    values: list[str]
    code: np.ndarray  # (N,) int, index into `values`


def read_csv(path: Path, skip: int, width: int, kinds: Mapping[int, Any], separator: str, decimal: str) -> pa.Table:
    """The columns of `kinds`, by position, of rows that all have `width` cells. Else ValueError."""
    pa.set_cpu_count(len(os.sched_getaffinity(0)))  # it would follow OMP_NUM_THREADS, which is set for NumPy's sake
    types = {str(at): kind for at, kind in kinds.items()}
    # The reader's threads may let go of the bytes after it has returned. If those were Python's, that would need the
    # interpreter, and abort a process that is ending.
    with pa.memory_map(os.fsencode(path)) as file:
        data = file.read_buffer()
    return csv.read_csv(
        data,
        csv.ReadOptions(skip_rows=skip, column_names=list(map(str, range(width)))),
        csv.ParseOptions(delimiter=separator),
        csv.ConvertOptions(column_types=types, include_columns=list(types), null_values=[""], decimal_point=decimal),
    )


def numbers_in(column: pa.ChunkedArray) -> np.ndarray:
    """A column of numbers, with NaN for an empty cell."""
    values: np.ndarray = column.to_numpy()
    return values


def texts_in(column: pa.ChunkedArray) -> Texts:
    """A column of text."""
    if not len(column):
        return Texts([], np.empty(0, np.int32))
    whole = column.combine_chunks()
    return Texts(whole.dictionary.to_pylist(), whole.indices.to_numpy())


def number_cells(values: np.ndarray, decimals: int) -> pa.Array:
    """Numbers to be written with so many decimals. NaN gives an empty cell."""
    if values.dtype.kind != "f":
        return pa.array(values)
    cells = pa.array(values, NUMBER, mask=np.isnan(values))
    if (np.abs(values) >= 10.0 ** (_DIGITS - decimals - 1)).any():
        return cells
    return cells.cast(pa.decimal128(_DIGITS, decimals))


def text_cells(texts: Texts) -> pa.Array:
    """Text to be written."""
    encoded = [text.encode(errors="replace") for text in texts.values]
    return pa.DictionaryArray.from_arrays(texts.code, pa.array(encoded, pa.string()))


def write_rows(file: BinaryIO, columns: Sequence[pa.Array], quoted: bool) -> None:
    """Write rows without a header. With `quoted`, every text stands in quotes."""
    table = pa.Table.from_arrays(list(columns), list(map(str, range(len(columns)))))
    csv.write_csv(table, file, csv.WriteOptions(include_header=False, quoting_style="needed" if quoted else "none"))
