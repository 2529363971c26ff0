"""A table of cells, before anyone knows which are genes, samples or labels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress, count

import numpy as np
from numpy.typing import NDArray

from ..data.dataset import clean_text
from ..support.errors import InputError
from ..support.threads import one_ahead
from . import numbers, vocabulary
from .cells import Row, Rows, split
from .growing import GrowingMatrix
from .header import Header, evened, find_header

_NOT_ROWS = ("#", "!", "```", "~~~", "\x1a")  # comments, GEO's marks, Markdown's fences, and DOS's end of file
_SHORT_ROWS_TO_JUDGE = 100


@dataclass
class Grid:
    """Every cell as a number, and as written where that can matter. Row 0 is the header.

    Attributes:
        values: NaN where a cell is missing or text.
        lines: each row's line in the file.
        columns, rows: those that are kept as written, since they have text or are named as ids or labels.
        named: the header is known to hold names, even if they look like numbers.
        headings: as in `Header`.
    """

    values: NDArray[np.float64]
    is_text: NDArray[np.bool_]
    lines: Sequence[int]
    columns: dict[int, list[str]]
    rows: dict[int, list[str]]
    named: bool = False
    headings: Sequence[str] = ()
    notes: list[str] = field(default_factory=list)

    @property
    def header(self) -> list[str]:
        return self.rows[0]

    def cell(self, row: int, column: int) -> str:
        if column in self.columns:
            return self.columns[column][row]
        return self.rows[row][column] if row in self.rows else clean_text(self.values[row, column]) or ""

    def across(self, row: int, columns: NDArray[np.intp]) -> list[str]:
        return [self.cell(row, column) for column in columns.tolist()]

    def down(self, column: int, rows: NDArray[np.intp]) -> list[str]:
        if column in self.columns:
            return list(map(self.columns[column].__getitem__, rows.tolist()))
        return [self.cell(row, column) for row in rows.tolist()]


def names_of_codes(requested: Sequence[str]) -> set[str]:
    """The keys of the rows and columns whose numbers may be ids or labels, in which 007 is not 7."""
    return {*vocabulary.LABELS, *vocabulary.IDS, *vocabulary.GENE_IDS, *vocabulary.keys(requested)}


def read_grid(lines: Iterable[str], separator: str, requested: Sequence[str], skipped: int = 0) -> Grid:
    """The grid of a file's lines, of which `skipped` are already taken. `requested` are names of annotations."""
    batches, looked_at = one_ahead(split(lines, separator, skipped)), []

    def first_rows() -> Iterator[Row]:
        for rows in batches:
            looked_at.append(rows)
            yield from rows

    builder = _Builder(*find_header(first_rows()), separator, requested)
    for rows in chain(looked_at, batches):
        builder.add(rows)
    return builder.finish()


class _Builder:
    """Gathers the rows below a header. `head` is the first of them."""

    def __init__(self, header: Header, head: list[Row], separator: str, requested: Sequence[str]) -> None:
        names = header.cells
        self.header, self.width, self.coded = header, len(names), names_of_codes(requested)
        self.decimal = numbers.decimal_mark([cells for _, cells in head], separator)
        named = compress(count(), map(self.coded.__contains__, vocabulary.keys(names)))
        self.columns = {column: [names[column]] for column in (0, *named, *self._wordy_columns(head))}
        self.rows, self.lines = {0: names}, [header.line]
        self.values, self.is_text = GrowingMatrix(self.width), GrowingMatrix(self.width, bool)
        values, is_text = numbers.parse_texts(names, self.decimal)
        self.values.add(values[None])
        self.is_text.add(is_text[None])
        self.remarks: list[int] = []
        self.short: list[tuple[int, int]] = []  # lengths and lines
        self.ends_empty = self.has_gaps = False  # whether some row's last cell is empty, and some short row's other

    def _wordy_columns(self, head: list[Row]) -> list[int]:
        """Those that have text, or nothing, in the later half of these rows, which is past any rows of labels."""
        if not head:
            return []
        cells = list(chain.from_iterable(evened(row, self.width) for _, row in head[len(head) // 2 :]))
        values, is_text = (array.reshape(-1, self.width) for array in numbers.parse_texts(cells, self.decimal))
        return np.flatnonzero((is_text.sum(axis=0) > 1) | np.isnan(values).all(axis=0)).tolist()

    def add(self, rows: Rows) -> None:
        rows = self._of_table(rows.where(rows.lines > self.header.line))
        before = len(self.lines)
        values, is_text = (rows.arrange(array, self.width) for array in numbers.parse(rows.cells, self.decimal))
        self.values.add(values)
        self.is_text.add(is_text)
        self.lines += rows.lines.tolist()
        for column, texts in self.columns.items():
            texts += rows.column(column)
        first_keys = vocabulary.keys(self.columns[0][before:])
        with_other_text = np.flatnonzero(np.delete(is_text, list(self.columns), axis=1).any(axis=1)).tolist()
        for row in [*with_other_text, *map(first_keys.index, self.coded.intersection(first_keys))]:
            self.rows[before + row] = evened(rows.row(row), self.width)
        self.coded.difference_update(first_keys)

    def _of_table(self, rows: Rows) -> Rows:
        """All but the empty rows, comments and remarks."""
        extents = rows.extents()
        kept = extents > 0
        self.ends_empty |= bool((kept & (extents < rows.lengths)).any())
        uneven = kept & ((rows.lengths < self.width) | (extents > self.width))
        for row, first_cell in zip(np.flatnonzero(uneven).tolist(), rows.where(uneven).column(0), strict=True):
            line, extent = int(rows.lines[row]), extents[row]
            after_gap = not kept[row - 1] if row else line > self.lines[-1] + 1
            if first_cell.startswith(_NOT_ROWS):
                kept[row] = False
            elif extent < self.width / 2 and _is_remark(rows.row(row)[:extent], after_gap, self.decimal):
                kept[row] = False
                self.remarks.append(line)
            elif extent > self.width:
                raise self._uneven(extent, line, "Put quotes around cells that have the separator in them.")
            else:
                self.short.append((rows.lengths[row], line))
                self.has_gaps |= len(self.short) < _SHORT_ROWS_TO_JUDGE and "" in rows.row(row)
        return rows.where(kept)

    def finish(self) -> Grid:
        values, is_text = self.values.finish(), self.is_text.finish()
        grid = Grid(values, is_text, self.lines, self.columns, self.rows, self.header.shifted, self.header.headings)
        grid.notes += _notes(self.header, self.remarks, self.decimal)
        if self.short:
            self._check_short_rows(grid)
        return grid

    def _check_short_rows(self, grid: Grid) -> None:
        """A row may lack its last annotations, and its last values too if all rows are stripped of empty ends."""
        lengths, lines = np.array(self.short).T
        numeric = (~np.isnan(grid.values[1:])).sum(axis=0) > grid.is_text[1:].sum(axis=0)
        slipped = grid.is_text[np.searchsorted(grid.lines, lines), lengths - 1] & numeric[lengths - 1]
        faulty = slipped | (lengths <= np.flatnonzero(numeric).max(initial=-1))
        if self.has_gaps and not self.ends_empty and faulty.sum() > 2 and not slipped.any():
            grid.notes.append(f"{len(self.short)} rows end early, and their last cells are taken as empty.")
            return
        if lines[-1] == grid.lines[-1] and (faulty[-1] or lengths[-1] < lengths[:-1].min(initial=self.width)):
            raise self._uneven(*self.short[-1], "It is the last row, so the file may be cut off.")
        if faulty.any():
            raise self._uneven(*self.short[int(faulty.argmax())], "Write NA for any value that is left out.")

    def _uneven(self, length: int, line: int, advice: str) -> InputError:
        return InputError(f"line {line}: the row has {length} cells, but the header has {self.width}. {advice}")


def _is_remark(cells: list[str], after_gap: bool, decimal: str) -> bool:
    """Whether a short row is a sentence or, after an empty line, a few words or a setting, as qPCR machines write."""
    is_phrase = " " in cells[0]
    if after_gap:
        return is_phrase or bool(np.isnan(numbers.parse_texts(cells, decimal)[0]).all())
    return is_phrase and len(cells) == 1


def _notes(header: Header, remarks: list[int], decimal: str) -> Iterator[str]:
    if len(header.titles) > bool(header.headings):
        yield f"The table starts on line {header.line}; the titles or comments above are skipped."
    if header.shifted:
        yield "The header is one cell short, as R writes it, so the first column holds the row names."
    if remarks:
        yield f"Skipped {len(remarks)} line(s) of plain text, from line {remarks[0]} on."
    if decimal == ",":
        yield "Commas in numbers are read as decimal commas."
