"""From blocks of cells to a grid."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..errors import InputError
from . import numbers
from .ahead import map_ahead
from .cells import Block
from .grid import Grid, address, in_order
from .growing import GrowingMatrix
from .header import Header, find_header

_ID_COLUMNS = 3
_TRIAL_CELLS = 20_000


@dataclass(frozen=True)
class _Part:
    """Some rows of a grid, as `Grid` has them. `remarks` are the lines of plain text among them."""

    values: NDArray[np.float64]
    is_text: NDArray[np.bool_]
    written: pa.Array
    addresses: NDArray[np.int64]
    lines: NDArray[np.intp]
    remarks: list[int]


def read_grid(blocks: Iterable[Block]) -> Grid:
    header, body = find_header(blocks)
    first = next(body, None)
    if first is None:
        raise InputError("the table is empty: it has one row, and nothing below it.")
    parser = _Parser(header, first)
    values, is_text = GrowingMatrix(parser.width), GrowingMatrix(parser.width, bool)
    written, addresses, lines, remarks = [], [], [], []
    for part in map_ahead(parser.parse, chain([Block.of_rows([header.cells], header.line), first], body)):
        written.append(part.written)
        addresses.append(part.addresses + address(np.array(values.rows), np.array(0)))
        lines.append(part.lines)
        remarks += part.remarks
        values.extend(part.values)
        is_text.extend(part.is_text)
    cells = values.finish(), is_text.finish(), *in_order(written, addresses)
    grid = Grid(
        header.cells, header.shifted, *cells, np.concatenate(lines), _notes(header, remarks, parser.decimal_comma)
    )
    pa.default_memory_pool().release_unused()
    return grid


class _Parser:
    def __init__(self, header: Header, first: Block) -> None:
        self.header, self.width = header, len(header.cells)
        self.decimal_comma = numbers.has_decimal_commas(first.cells[first.starts[0] :][:_TRIAL_CELLS], first.separator)
        # The columns that had only plain numbers in the latest block. Just speed depends on it, so threads may race.
        self.plain = np.arange(self.width) > 0
        self.parse(first.select(slice(_TRIAL_CELLS // self.width)))

    def parse(self, block: Block) -> _Part:
        if self.header.line in block.lines[:1]:  # the grid has its text already, and it says nothing about the rest
            values, is_text = numbers.parse(block.cells, self.decimal_comma)
            return _Part(values[None], is_text[None], block.cells[:0], np.empty(0, np.int64), block.lines, [])
        block, remarks = self._rectangular(block)
        values = self._plain_values(block)
        is_text, rest = np.zeros(values.shape, bool), _places(np.isnan(values))
        cells = block.cells.take(block.starts[rest[0]] + rest[1])
        values[rest], is_text[rest] = numbers.parse(cells, self.decimal_comma)
        wordy = np.bincount(rest[1][is_text[rest]], minlength=self.width) > len(block) / 2
        if len(block):
            plain = ~wordy
            plain[0] = plain[rest[1][is_text[rest] & numbers.start_like_numbers(cells)]] = False
            self.plain = plain
        rows, columns = _places(_may_be_ids(values) | is_text | wordy)
        written = block.written(block.starts[rows] + columns)
        return _Part(values, is_text, written, address(rows, columns), block.lines, remarks)

    def _plain_values(self, block: Block) -> NDArray[np.float64]:
        if not len(block):
            return np.empty((0, self.width))
        likely = np.zeros(len(block.cells), bool)
        sliding_window_view(likely, self.width, writeable=True)[block.starts] = self.plain
        values = numbers.parse_plain(block.cells, likely, self.decimal_comma)
        return sliding_window_view(values, self.width)[block.starts]

    def _rectangular(self, block: Block) -> tuple[Block, list[int]]:
        """The block without its comments, and its lines of plain text; a row of the wrong length is an error."""
        if (block.lengths == self.width).all():
            return block, []
        extents, remarks = block.extents(), []
        regular = (block.lengths >= self.width) & (extents <= self.width)
        for row in np.flatnonzero(~regular).tolist():
            cells, line = block.row(row), int(block.lines[row])
            if cells[0].startswith("#") or not any(cells):
                continue
            if extents[row] == 1 and " " in cells[0] and self.width > 2:
                remarks.append(line)
                continue
            raise InputError(
                f"line {line}: the row has {len(cells)} cells, but line {self.header.line} has {self.width}. "
                "The row is ragged, or the file is cut off."
            )
        return block.select(regular), remarks


def _places(marked: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    return np.divmod(np.flatnonzero(marked), marked.shape[1])  # several times faster than `nonzero`


def _may_be_ids(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Ids such as 007 look like numbers, so the first column, and whole numbers beside it, are kept as written too."""
    ids, leading = np.zeros(values.shape, bool), values[:, :_ID_COLUMNS]
    ids[:, :_ID_COLUMNS], ids[:, 0] = ~(leading > np.floor(leading)), True
    return ids


def _notes(header: Header, remarks: list[int], decimal_comma: bool) -> list[str]:
    notes = []
    if header.titles:
        notes.append(f"The table starts on line {header.line}; the titles or comments above are skipped.")
    if header.shifted:
        notes.append("The header is one cell short, as R writes it, so the first column holds the row names.")
    if remarks:
        notes.append(f"Skipped {len(remarks)} line(s) of plain text, from line {remarks[0]} on.")
    if decimal_comma:
        notes.append("Commas in numbers are decimal commas.")
    return notes
