"""Parquet tables."""

import re
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from ..data.table import Hints, Table, check_size
from ..support.errors import InputError
from . import numbers
from .cells import Row
from .grid import Grid
from .layout import to_table
from .text import one_line, open_bytes

NAME = "Parquet"
_UNNAMED_INDEX = re.compile(r"^__index_level_\d+__$")


def read(path: Path, hints: Hints) -> Table:
    names, columns = _columns(path)
    values = np.full((len(columns[0]) + 1, len(columns)), np.nan, order="F")
    grid = Grid(values, np.zeros(values.shape, bool), range(len(values)), {}, {0: names}, named=True)
    for index, column in enumerate(columns):
        if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
            values[1:, index] = column.to_numpy()
        else:
            grid.columns[index] = [names[index], *_texts(column)]
            values[1:, index], grid.is_text[1:, index] = numbers.parse_texts(grid.columns[index][1:])
    return to_table(grid, hints)


def read_rows(path: Path, hints: Hints, holds_matrix: bool) -> dict[str, Iterator[Row]]:
    names, columns = _columns(path)
    return {path.name: enumerate(chain([names], map(list, zip(*map(_texts, columns), strict=True))))}


def _columns(path: Path) -> tuple[list[str], list[pa.ChunkedArray]]:
    """Names and columns, with the index first; pandas stores it last."""
    with open_bytes(path) as stream:
        file = parquet.ParquetFile(stream)
        check_size(file.metadata.num_rows, file.metadata.num_columns, copies=3)
        table = file.read(use_threads=False)
    if not table.num_columns:
        raise InputError("the table is empty.")
    by_pandas = table.schema.pandas_metadata or {}
    index = by_pandas.get("index_columns", [])
    periods = {c["field_name"] for c in by_pandas.get("columns", []) if str(c["numpy_type"]).startswith("period")}
    pairs = sorted(zip(table.column_names, table.columns, strict=True), key=lambda pair: pair[0] not in index)
    pairs = [(name, _as_words(column) if name in periods else column) for name, column in pairs]
    for counted in index:  # A range of ids is stored as its ends alone.
        if isinstance(counted, dict) and counted["name"] is not None:
            ids = counted["start"] + counted["step"] * np.arange(len(table))
            pairs.insert(0, (str(counted["name"]), pa.chunked_array([ids])))
    return [_UNNAMED_INDEX.sub("", name).strip() for name, _ in pairs], [column for _, column in pairs]


def _as_words(periods: pa.ChunkedArray) -> pa.ChunkedArray:
    """pandas stores months and quarters as whole numbers, which would pass for a gene."""
    return pa.chunked_array([[text and f"period {text}" for text in _texts(periods)]], pa.string())


def _texts(column: pa.ChunkedArray) -> list[str]:
    """Python writes durations, dates and lists so that none passes for a number."""
    cells = (cell.decode(errors="replace") if isinstance(cell, bytes) else cell for cell in column.to_pylist())
    return ["" if cell is None else sys.intern(one_line(str(cell)).strip()) for cell in cells]
