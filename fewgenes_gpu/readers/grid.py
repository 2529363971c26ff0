"""A table of cells, before anyone knows which are genes, samples or labels."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..dataset import clean_text
from ..errors import InputError
from . import numbers
from .cells import Block, Run, Splitter
from .header import Header, find_header
from .limits import check_size

# Ids such as 007 look like numbers, so the first columns are always kept as written too.
_ID_COLUMNS = 3
_LEAST_RUN = 8
_TRIAL_CELLS = 20_000
_ROW_BITS = 32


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
    return (columns.astype(np.int64) << _ROW_BITS) + rows


def as_index(ascending: NDArray[np.intp]) -> slice | NDArray[np.intp]:
    """A slice if the positions have no gaps, since that indexes without a copy."""
    unbroken = len(ascending) and ascending[-1] - ascending[0] == len(ascending) - 1
    return slice(ascending[0], ascending[-1] + 1) if unbroken else ascending


def in_order(written: list[pa.Array], addresses: list[NDArray[np.int64]]) -> tuple[pa.Array, NDArray[np.int64]]:
    """Written cells and their addresses as a Grid keeps them: sorted, and never empty."""
    joined = np.concatenate([[-1], *addresses])
    order = np.argsort(joined, kind="stable")
    return pa.concat_arrays([pa.array([""]), *written]).take(order), joined[order]


def read_grid(blocks: Iterable[Block]) -> Grid:
    header, body = find_header(blocks)
    first = next(body, None)
    if first is None:
        raise InputError("the table is empty: it has one row, and nothing below it.")
    trial = first.cells[first.starts[0] :][:_TRIAL_CELLS]
    builder = _Builder(header, numbers.has_decimal_commas(trial, first.separator))
    builder.add(Block.of_rows([header.cells], header.line))
    builder.wordy[_ID_COLUMNS:] = False
    # One row first, so that the rest know which columns hold text.
    for block in chain([first.select(slice(1)), first.select(slice(1, None))], body):
        builder.add(block)
        if isinstance(blocks, Splitter):
            blocks.run = builder.numeric_run()
    grid = builder.finish()
    pa.default_memory_pool().release_unused()  # Arrow would keep its scratch space while the matrix is copied.
    return grid


class _Builder:
    def __init__(self, header: Header, decimal_comma: bool) -> None:
        self.header, self.width = header, len(header.cells)
        self.decimal_comma = decimal_comma
        # Columns with text are parsed apart, so that the rest can take the fast way.
        self.wordy = np.arange(self.width) < _ID_COLUMNS
        self.rows = 0
        self.values = np.empty((0, self.width))
        self.is_text = np.empty((0, self.width), bool)
        self.written: list[pa.Array] = []
        self.addresses: list[NDArray[np.int64]] = []
        self.lines: list[NDArray[np.intp]] = []
        self.remarks: list[int] = []

    def numeric_run(self) -> Run | None:
        """The longest stretch of columns without words."""
        fences = np.r_[np.flatnonzero(self.wordy), self.width]
        if len(fences) < 2 or (gaps := np.diff(fences) - 1).max() < _LEAST_RUN:
            return None
        before, width = int(fences[gaps.argmax()]) + 1, int(gaps.max())
        return Run(before, width, self.width - before - width, "," if self.decimal_comma else ".")

    def add(self, block: Block) -> None:
        run = block.run
        block = block if run else self._rectangular(block)
        if not len(block):
            return
        check_size(self.rows + len(block), self.width)
        for array in (self.values, self.is_text):  # Growing in place spares a second copy of the matrix.
            array.resize((self.rows + len(block), self.width), refcheck=False)
        values, is_text = self.values[self.rows :], self.is_text[self.rows :]
        split = np.r_[: run.before, run.before + run.width : self.width] if run else np.arange(self.width)
        if run:
            values[:, run.before : run.before + run.width] = block.run_values
        positions = block.starts[:, None] + np.arange(len(split))
        for places in (np.flatnonzero(self.wordy[split]), np.flatnonzero(~self.wordy[split])):
            parsed = numbers.parse(block.cells.take(positions[:, as_index(places)].ravel()), self.decimal_comma)
            columns = as_index(split[places])
            values[:, columns], is_text[:, columns] = (part.reshape(len(block), -1) for part in parsed)
        texts = is_text[:, as_index(split)]
        self.wordy[split] = np.count_nonzero(texts, axis=0) > len(block) / 2
        self.wordy[:_ID_COLUMNS] = True
        if self.rows:
            places, rows = np.nonzero((texts | self.wordy[split]).T)
            self.written.append(block.written(positions[rows, places]))
            self.addresses.append(address(rows + self.rows, split[places]))
        self.lines.append(block.lines)
        self.rows += len(block)

    def _rectangular(self, block: Block) -> Block:
        """The block without its comment lines; a row of the wrong length is an error."""
        regular = block.lengths == self.width
        if regular.all():
            return block
        extents = block.extents()
        regular = (block.lengths >= self.width) & (extents <= self.width)
        for row in np.flatnonzero(~regular).tolist():
            cells, line = block.row(row), int(block.lines[row])
            if cells[0].startswith("#") or not any(cells):
                continue
            if extents[row] == 1 and " " in cells[0] and self.lines and self.width > 2:
                self.remarks.append(line)
                continue
            raise InputError(
                f"line {line}: the row has {len(cells)} cells, but line {self.header.line} has {self.width}. "
                "The row is ragged, or the file is cut off."
            )
        return block.select(regular)

    def finish(self) -> Grid:
        notes = []
        if self.header.titles:
            notes.append(f"The table starts on line {self.header.line}; the titles or comments above are skipped.")
        if self.header.shifted:
            notes.append("The header is one cell short, as R writes it, so the first column holds the row names.")
        if self.remarks:
            notes.append(f"Skipped {len(self.remarks)} line(s) of plain text, from line {self.remarks[0]} on.")
        if self.decimal_comma:
            notes.append("Commas in numbers are decimal commas.")
        return Grid(
            self.header.cells,
            self.header.shifted,
            self.values,
            self.is_text,
            *in_order(self.written, self.addresses),
            np.concatenate(self.lines),
            notes,
        )
