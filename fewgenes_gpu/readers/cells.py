"""Splitting lines into rows of cells.

Arrow's CSV reader does it, but is given each cell on a line of its own. Read as one column, a table of a million
columns costs no more than a tall one, and its rows may be ragged.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from pyarrow import compute, csv

from ..data.table import check_size
from ..support.errors import InputError

Row = tuple[int, list[str]]  # the line on which a row ends, and its cells

_BATCH_CHARACTERS = 2_000_000
_LONGEST_QUOTE = 1_000_000  # in characters, past the line on which it opens
_LINE_END = b"\xff"  # UTF-8 has no such byte
_SPACES_BEFORE_QUOTE = re.compile(rb' (?<=\n ) *(?="[^"]|""\n)')  # Arrow would take that quote for text


@dataclass(frozen=True)
class Rows:
    """A batch of rows. `cells` has them end to end, trimmed, with one empty cell after each row."""

    cells: pa.StringArray
    starts: NDArray[np.intp]
    lengths: NDArray[np.intp]
    lines: NDArray[np.intp]

    def __iter__(self) -> Iterator[Row]:
        return ((line, self.row(row)) for row, line in enumerate(self.lines.tolist()))

    def row(self, row: int) -> list[str]:
        return self.cells.slice(self.starts[row], self.lengths[row]).to_pylist()

    def column(self, column: int) -> list[str]:
        places = self.starts + np.minimum(column, self.lengths)
        cells = self.cells.take(pa.Array.from_buffers(pa.int64(), len(places), [None, pa.py_buffer(places)]))
        distinct = cells.dictionary_encode()  # a long table repeats its few names, which need be kept only once
        return list(map(distinct.dictionary.to_pylist().__getitem__, np.from_dlpack(distinct.indices).tolist()))

    def where(self, wanted: NDArray[np.bool_]) -> "Rows":
        return Rows(self.cells, self.starts[wanted], self.lengths[wanted], self.lines[wanted])

    def arrange(self, by_cell: np.ndarray, width: int) -> np.ndarray:
        """An array that goes with `cells`, as [row, column]. What a row lacks is filled as for an empty cell."""
        if len(self.starts) * width > len(by_cell):  # many short rows may stand for a huge matrix
            check_size(len(self.starts), width)
        matrix = sliding_window_view(np.pad(by_cell, (0, width)), width)[self.starts]
        for row in np.flatnonzero(self.lengths < width):
            matrix[row, self.lengths[row] :] = matrix[row, self.lengths[row]]
        return matrix

    def extents(self) -> NDArray[np.intp]:
        """The rows' lengths without their trailing empty cells."""
        offsets = _offsets(self.cells)
        return np.maximum(np.searchsorted(offsets, offsets[self.starts + self.lengths]) - self.starts, 0)


def split(lines: Iterable[str], separator: str, skipped: int = 0) -> Iterator[Rows]:
    """The rows, in batches. Each line ends in a newline, and `skipped` lines of the file came before them."""
    unfinished: list[str] = []
    for batch in _batches(lines):
        unfinished += batch
        rows = _split_batch(unfinished, separator, skipped)
        yield rows
        last_line = int(rows.lines.max(initial=skipped))
        unfinished, skipped = unfinished[last_line - skipped :], last_line
        if sum(map(len, unfinished[1:])) > _LONGEST_QUOTE:
            break
    if unfinished:
        raise _unclosed_quote(skipped + 1)


def each_row(lines: Iterable[str], separator: str, skipped: int = 0) -> Iterator[Row]:
    return chain.from_iterable(split(lines, separator, skipped))


def quoted(cell: str) -> str:
    """As CSV writes a cell."""
    return '"' + cell.replace('"', '""') + '"'


def _batches(lines: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for line in lines:
        batch.append(line)
        size += len(line)
        if size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _split_batch(lines: list[str], separator: str, skipped: int) -> Rows:
    """The rows that end within these lines."""
    cells = _cells_of(lines, separator)
    offsets = _offsets(cells)
    marks = np.flatnonzero(np.frombuffer(cells.buffers()[2], np.uint8, offsets[-1]) == ord(_LINE_END))
    marked = np.searchsorted(offsets, marks, "right") - 1  # the cell in which each line ends
    ends_row = offsets[marked + 1] - offsets[marked] == 1  # the other lines end within quotes
    bounds = np.r_[-1, marked[ends_row]]
    starts, lengths, last_lines = bounds[:-1] + 1, np.diff(bounds) - 1, skipped + 1 + np.flatnonzero(ends_row)
    if not ends_row.all():
        cells = compute.replace_substring(cells, b"\n" + _LINE_END + b"\n", b" ")
    for spanning in np.unique(marked[~ends_row & (marked < bounds[-1])]):
        # A cell may span lines, but one that takes in a row's worth of separators is a slip.
        row = np.searchsorted(starts, spanning, "right") - 1
        if cells[spanning].as_py().count(b"\n") >= max(lengths[row] - 1, 1):
            raise _unclosed_quote(np.r_[skipped, last_lines][row] + 1)
    cells = respelt(cells, b"\n" + _LINE_END, separator.encode() + b" ")
    return Rows(compute.utf8_trim_whitespace(cells), starts, lengths, last_lines)


def _cells_of(lines: list[str], separator: str) -> pa.BinaryArray:
    """The lines' cells, with a mark after each line. Separators within quotes come back as newlines."""
    # The first line gets a newline and a mark before it too, as the others have; Arrow skips those two rows.
    marked = "".join(["\n", *lines]).encode().replace(b"\n", b"\n" + _LINE_END + b"\n")
    text = _SPACES_BEFORE_QUOTE.sub(b"", marked.translate(bytes.maketrans(separator.encode(), b"\n")))
    return csv.read_csv(
        pa.py_buffer(text),
        csv.ReadOptions(column_names=["cell"], skip_rows=2, use_threads=False, block_size=len(text) + 1),
        csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=separator == " "),
        csv.ConvertOptions(column_types={"cell": pa.binary()}),
    )["cell"].chunk(0)


def _unclosed_quote(line: int) -> InputError:
    return InputError(f"line {line}: a quote is not closed.")


# Arrow's own ways to and from lists and NumPy import pandas, which takes longer than reading most files.


def as_cells(texts: Sequence[str]) -> pa.StringArray:
    encoded = [text.strip().encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(len(encoded), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))


def respelt(cells: pa.Array, old: bytes, new: bytes) -> pa.StringArray:
    """The cells with each of the old bytes changed to the new one in its place."""
    _, offsets, data = cells.buffers()
    changed = data.to_pybytes().translate(bytes.maketrans(old, new))
    return pa.StringArray.from_buffers(len(cells), offsets, pa.py_buffer(changed))


def _offsets(cells: pa.Array) -> NDArray[np.int32]:
    return np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1)
