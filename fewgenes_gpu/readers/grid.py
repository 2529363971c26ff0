"""A table of cells, before anyone knows which are genes, samples or labels."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..dataset import clean_text

_COLUMN_BITS = 32


@dataclass(frozen=True)
class Grid:
    """Every cell as a number, and as written where that can matter. Row 0 is the header.

    Attributes:
        named: the header is known to hold names, even if they look like numbers.
        values: NaN where a cell is missing or text.
        written: the text of some cells, which `addresses` locates.
        lines: each row's line in the file.
    """

    header: list[str]
    named: bool
    values: NDArray[np.float64]
    is_text: NDArray[np.bool_]
    written: pa.Array
    addresses: NDArray[np.int64]
    lines: NDArray[np.intp]
    notes: list[str] = field(default_factory=list)

    def text(self, rows: int | NDArray[np.intp], columns: int | NDArray[np.intp]) -> list[str]:
        """The cells of part of a row or a column."""
        at_rows, at_columns = np.broadcast_arrays(np.atleast_1d(rows), columns)
        wanted = address(at_rows, at_columns)
        places = np.searchsorted(self.addresses, wanted).clip(max=len(self.addresses) - 1)
        texts = self.written.take(places).to_pylist()
        for cell in np.flatnonzero(self.addresses[places] != wanted):
            row, column = at_rows[cell], at_columns[cell]
            texts[cell] = self.header[column] if row == 0 else clean_text(self.values[row, column]) or ""
        return texts


def address(rows: NDArray[np.intp], columns: NDArray[np.intp]) -> NDArray[np.int64]:
    return (rows.astype(np.int64) << _COLUMN_BITS) + columns


def as_index(ascending: NDArray[np.intp]) -> slice | NDArray[np.intp]:
    """A slice if the positions have no gaps, since that indexes without a copy."""
    unbroken = len(ascending) and ascending[-1] - ascending[0] == len(ascending) - 1
    return slice(ascending[0], ascending[-1] + 1) if unbroken else ascending


def as_area(rows: NDArray[np.intp], columns: NDArray[np.intp]) -> tuple[Any, ...]:
    down, across = as_index(rows), as_index(columns)
    return (down, across) if isinstance(down, slice) or isinstance(across, slice) else np.ix_(rows, columns)


def in_order(written: list[pa.Array], addresses: list[NDArray[np.int64]]) -> tuple[pa.Array, NDArray[np.int64]]:
    """Written cells and their addresses as a Grid keeps them: sorted, and never empty."""
    joined = np.concatenate([[-1], *addresses])
    order = np.argsort(joined, kind="stable")
    return pa.concat_arrays([pa.array([""]), *written]).take(order), joined[order]
