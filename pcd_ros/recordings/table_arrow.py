"""CSV through pyarrow, with NumPy arrays on our side.

Arrays cross as buffers, because `to_numpy` and `pyarrow.array` import pandas wherever it is installed, and that
takes longer than reading a million rows.
"""

import os
from collections.abc import Mapping, Sequence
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


def read_csv(data: Any, skip: int, width: int, kinds: Mapping[int, Any], separator: str, decimal: str) -> pa.Table:
    """The columns of `kinds`, by position, of rows that all have `width` cells. Else ValueError."""
    pa.set_cpu_count(len(os.sched_getaffinity(0)))  # it would follow OMP_NUM_THREADS, which is set for NumPy's sake
    types = {str(at): kind for at, kind in kinds.items()}
    return csv.read_csv(
        pa.py_buffer(data),
        csv.ReadOptions(skip_rows=skip, column_names=list(map(str, range(width)))),
        csv.ParseOptions(delimiter=separator),
        csv.ConvertOptions(column_types=types, include_columns=list(types), null_values=[""], decimal_point=decimal),
    )


def numbers_in(column: pa.ChunkedArray) -> np.ndarray:
    """A column of numbers, with NaN for an empty cell."""
    if not len(column):
        return np.empty(0)
    filled, data = column.combine_chunks().buffers()
    values = np.frombuffer(data, np.float64, len(column))
    if not column.null_count:
        return values
    return np.where(
        np.unpackbits(np.frombuffer(filled, np.uint8), count=len(values), bitorder="little"), values, np.nan
    )


def texts_in(column: pa.ChunkedArray) -> Texts:
    """A column of text."""
    if not len(column):
        return Texts([], np.empty(0, np.int32))
    whole = column.combine_chunks()
    return Texts(whole.dictionary.to_pylist(), np.frombuffer(whole.indices.buffers()[1], np.int32, len(whole)))


def number_cells(values: np.ndarray, decimals: int) -> pa.Array:
    """Numbers to be written with so many decimals. NaN gives an empty cell."""
    values = np.ascontiguousarray(values, np.float64 if values.dtype.kind == "f" else values.dtype)
    filled = pa.py_buffer(np.packbits(~np.isnan(values), bitorder="little"))
    cells = pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [filled, pa.py_buffer(values)])
    if values.dtype.kind != "f" or (np.abs(values) >= 10.0 ** (_DIGITS - decimals - 1)).any():
        return cells
    return cells.cast(pa.decimal128(_DIGITS, decimals))


def text_cells(texts: Texts) -> pa.Array:
    """Text to be written."""
    encoded = [text.encode(errors="replace") for text in texts.values]
    ends = pa.py_buffer(np.cumsum([0, *map(len, encoded)], dtype=np.int32))
    values = pa.Array.from_buffers(pa.string(), len(encoded), [None, ends, pa.py_buffer(b"".join(encoded))])
    return pa.DictionaryArray.from_arrays(number_cells(texts.code, 0), values)


def write_rows(file: BinaryIO, columns: Sequence[pa.Array], quoted: bool) -> None:
    """Write rows without a header. With `quoted`, every text stands in quotes."""
    table = pa.Table.from_arrays(list(columns), list(map(str, range(len(columns)))))
    csv.write_csv(table, file, csv.WriteOptions(include_header=False, quoting_style="needed" if quoted else "none"))
