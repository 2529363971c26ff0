"""Runs of plain numbers, which are nearly all of a matrix, straight from text to floats."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from ..dataset import MISSING

MISSING_SPELLINGS = sorted({spell(word) for word in MISSING for spell in (str.lower, str.upper, str.title)} | {"NaN"})
_BYTES_FOR_A_THREAD = 1 << 16
_ONE_COLUMN = csv.ParseOptions(delimiter="\x1f", quote_char=False, ignore_empty_lines=False)
_NUMBERS = {
    mark: csv.ConvertOptions(column_types={"value": pa.float64()}, null_values=MISSING_SPELLINGS, decimal_point=mark)
    for mark in ".,"
}


def parse_runs(runs: list[str], separator: str, width: int, decimal_mark: str = ".") -> NDArray[np.float64] | None:
    """One row for each run of `width` cells; None if a cell, or a run's length, needs a closer look.

    Arrow gets the cells as a single column, so that a wide table costs no more than a tall one.
    """
    data = np.frombuffer("\n".join([*runs, ""]).encode(), np.uint8)
    breaks = data == ord(separator)
    starts = np.cumsum([0, *map(len, runs[:-1])]) + np.arange(len(runs))
    if (np.add.reduceat(breaks, starts, dtype=np.int32) != width - 1).any():
        return None
    lines = data - breaks.view(np.uint8) * np.uint8((ord(separator) - ord("\n")) % 256)
    options = csv.ReadOptions(column_names=["value"], block_size=_BYTES_FOR_A_THREAD)
    try:
        column = csv.read_csv(pa.py_buffer(lines), options, _ONE_COLUMN, _NUMBERS[decimal_mark])["value"]
    except pa.ArrowInvalid:
        return None
    values = _as_floats(column)
    return values.reshape(-1, width) if len(values) == len(runs) * width and not np.isinf(values).any() else None


def _as_floats(column: pa.ChunkedArray) -> NDArray[np.float64]:
    """Arrow's own `to_numpy` imports pandas, which takes longer than reading most files."""
    parts = []
    for chunk in column.chunks:
        valid, data = chunk.buffers()
        values = np.frombuffer(data, np.float64, len(chunk))
        if chunk.null_count:
            known = np.unpackbits(np.frombuffer(valid, np.uint8), count=len(chunk), bitorder="little")
            values = np.where(known, values, np.nan)
        parts.append(values)
    return np.concatenate(parts)
