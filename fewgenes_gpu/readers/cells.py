"""Rows of text cells, in blocks. A block is one flat Arrow array, so a wide table costs no more than a tall one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .buffers import first_bytes


@dataclass(frozen=True)
class Block:
    """Row r is `cells[starts[r] : starts[r] + lengths[r]]`, and stands on line `lines[r]` of the file.

    `separator` is empty if the cells are not from text.
    """

    cells: pa.Array
    starts: NDArray[np.intp]
    lengths: NDArray[np.intp]
    lines: NDArray[np.intp]
    separator: str = ""

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]], first_line: int) -> Self:
        lengths = np.array([len(row) for row in rows], dtype=np.intp)
        cells = pa.array([cell for row in rows for cell in row], pa.string())
        return cls(cells, np.cumsum(lengths) - lengths, lengths, np.arange(len(rows)) + first_line)

    def __len__(self) -> int:
        return len(self.starts)

    def select(self, rows: slice | NDArray[np.bool_]) -> Self:
        return replace(self, starts=self.starts[rows], lengths=self.lengths[rows], lines=self.lines[rows])

    def written(self, positions: NDArray[np.intp]) -> pa.Array:
        """The cells at these positions as the file has them, trimmed."""
        return pc.utf8_trim_whitespace(self.cells.take(positions))

    def row(self, row: int) -> list[str]:
        return self.written(self.starts[row] + np.arange(self.lengths[row])).to_pylist()

    def extents(self) -> NDArray[np.intp]:
        """Each row's length without its trailing empty cells."""
        if first_bytes(self.cells.take(np.maximum(self.starts + self.lengths - 1, 0))).all():
            return self.lengths
        filled = np.flatnonzero(np.r_[True, first_bytes(self.cells) > 0]) - 1
        last = filled[np.searchsorted(filled, self.starts + self.lengths) - 1]
        return np.maximum(last + 1 - self.starts, 0)
