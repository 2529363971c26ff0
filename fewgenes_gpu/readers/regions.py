"""Dividing a grid into its header, its text and its numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..data.values import counts_up, is_continuous, is_numeric_id, is_whole, repeats_like_classes
from ..support.errors import InputError
from . import vocabulary
from .grid import Grid, names_of_codes

# Such as 1,234.5 or <0.1, or a spreadsheet's error in place of a number.
_NEARLY_NUMBER = re.compile(r"[-+<>(]?\s*(\d{1,3}([.,'\s]\d{3})+|\d+)([.,]\d+)?([eE][-+]?\d+)?\s*[%)]?|#[A-Z/0]+[!?]")
_PADDED, _TRAILING_ZEROS = re.compile(r"0\d+"), re.compile(r"\d+\.\d*[1-9]0+")
_CELLS_TO_JUDGE = 20


class NoValuesError(InputError):
    """The file is a list or a table of words, and no matrix."""


@dataclass(frozen=True)
class Regions:
    """Which rows and columns of a grid hold numbers and which text. The header is in neither kind of row.

    Attributes:
        named: the first row is a header; if not, every name is blank.
    """

    grid: Grid
    named: bool
    names: list[str]
    rows: NDArray[np.intp]
    columns: NDArray[np.intp]
    text_rows: NDArray[np.intp]
    text_columns: NDArray[np.intp]
    _texts: dict[int, list[str]] = field(default_factory=dict)

    def name(self, column: int) -> str:
        return self.names[column] or f"column {column + 1}"

    def column(self, column: int) -> list[str]:
        if column not in self._texts:
            self._texts[column] = self.grid.down(column, self.rows)
        return self._texts[column]

    def row_name(self, row: int) -> str:
        """The first filled cell among the row's leading text."""
        return next(filter(None, self.grid.across(row, np.arange(max(self.columns[0], 1)))), f"row {row + 1}")

    def numbers(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> NDArray[np.float64]:
        """These cells' values. Text or infinity among them is refused, with its line."""
        if not len(columns) or not len(rows):
            raise NoValuesError("the table holds no expression values, only ids and annotations.")
        grid = self.grid
        faulty = _part(grid.is_text | np.isinf(grid.values), rows, columns)
        if not faulty.any():
            return _part(grid.values, rows, columns)
        down, across = np.unravel_index(faulty.argmax(), faulty.shape)
        row, column = rows[down], columns[across]
        where, cell = f"line {grid.lines[row]}: {self.name(column)!r} has", grid.cell(row, column)[:40]
        if not grid.is_text[row, column]:
            raise InputError(f"{where} an infinite value ({cell}). Replace it with a number or NA.")
        raise InputError(
            f"{where} the text {cell!r} among its numbers. Write numbers plainly, with one kind of decimal mark and "
            "no thousands separators or units, and missing values as NA."
        )


def _part(matrix: np.ndarray, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> np.ndarray:
    """A view if the rows and columns have no gaps, else a copy."""
    box = matrix[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    return box if box.shape == (len(rows), len(columns)) else matrix[np.ix_(rows, columns)]


def find_regions(grid: Grid, requested: Sequence[str]) -> Regions:
    """`requested` are names of annotations."""
    is_number, is_text, coded = ~np.isnan(grid.values), grid.is_text, names_of_codes(requested)
    if len(grid.header) == 1:
        raise NoValuesError("found no table: its columns must be separated by tabs, commas, semicolons or spaces.")
    if len(is_text) == 1:
        raise NoValuesError("the table is empty below its header.")
    if not is_number[1:].any():
        example = grid.cell(1, len(grid.header) - 1)[:40]
        raise NoValuesError(f"the table holds no plain numbers, only text such as {example!r}.")
    numbered_rows = 1 + np.flatnonzero(is_number[1:].any(axis=1))
    wordy = np.zeros(len(grid.header), bool)
    for column in np.union1d(list(grid.columns), np.flatnonzero(is_text[numbered_rows].any(axis=0))).astype(int):
        texts, numbers = (numbered_rows[kind[numbered_rows, column]] for kind in (is_text, is_number))
        if len(texts) > len(numbers):
            first_texts = grid.down(column, texts[:_CELLS_TO_JUDGE])
            wordy[column] = column == 0 or _are_words(first_texts, grid.values[numbers, column])
        elif vocabulary.key(grid.header[column]) in coded:
            wordy[column] = _are_codes(grid.down(column, np.arange(1, len(is_text))))
    measured = ~wordy & is_number[1:].any(axis=0)
    is_text_row = np.zeros(len(is_text), bool)
    for row in {*grid.rows, *np.flatnonzero((is_text & measured).any(axis=1)).tolist()}:
        texts, numbers = (np.flatnonzero(kind[row] & measured) for kind in (is_text, is_number))
        if len(texts) > len(numbers):
            first_texts = grid.across(row, texts[:_CELLS_TO_JUDGE])
            is_header = row == 0 and len(texts) > 1  # one sample's file may start with a gene that has <5
            is_text_row[row] = is_header or _are_words(first_texts, grid.values[row, numbers])
        elif row and vocabulary.key(grid.cell(row, 0)) in coded:
            is_text_row[row] = _are_codes(grid.across(row, np.flatnonzero(measured)))
    named = bool(grid.named or is_text_row[0] or _first_row_names_columns(grid, measured))
    filled = np.asarray((is_number | is_text).any(axis=1))  # a row of dashes is only layout
    # Under a header of several rows, pandas gives the heading of the genes' names a row of its own.
    above = numbered_rows[0] - 1
    filled[above] &= is_text_row[above] or vocabulary.key(grid.cell(above, 0)) not in vocabulary.GENE_IDS
    rows = int(named) + np.flatnonzero(filled[int(named) :])
    used = measured | is_text.any(axis=0) | np.fromiter(map(bool, grid.header), bool)
    names = grid.header if named else [""] * len(grid.header)
    if not (~wordy & used).any() or is_text_row[rows].all():
        raise NoValuesError("the table holds no expression values, only ids and annotations.")
    numeric = rows[~is_text_row[rows]], np.flatnonzero(~wordy & used)
    return Regions(grid, named, names, *numeric, rows[is_text_row[rows]], np.flatnonzero(wordy))


def _are_words(texts: list[str], numbers: NDArray[np.float64]) -> bool:
    """Whether a row or column of mostly text is no measurements, which must be reported rather than set aside.

    Those are numbers such as 1,234.5, or have one word, such as <LOD, standing in for most.
    """
    placeholders = len(set(texts)) == 1 and len(np.unique(numbers)) >= 3 and not is_whole(numbers)
    return not placeholders and not all(map(_NEARLY_NUMBER.fullmatch, texts))


def _are_codes(texts: list[str]) -> bool:
    """Whether these ids or labels only look like numbers: 007 is not 7, 1.10 is not 1.1, and None is a dose."""
    distinct = set(texts)
    has_none = any(text.lower() in ("none", "null") for text in distinct) and repeats_like_classes(texts)
    twins = (text for text in distinct if _TRAILING_ZEROS.fullmatch(text) and text.rstrip("0") in distinct)
    return has_none or any(map(_PADDED.fullmatch, distinct)) or any(twins)


def _first_row_names_columns(grid: Grid, measured: NDArray[np.bool_]) -> bool:
    """Whether a first row of numbers is a header, of numeric ids or labels."""
    words = vocabulary.keys(grid.across(0, np.flatnonzero(grid.is_text[0])))
    known = names_of_codes(()) | vocabulary.DESCRIPTIONS
    if grid.headings or vocabulary.key(grid.header[0]) in vocabulary.ROW_NUMBERS or known.intersection(words):
        return True
    first = grid.values[0, measured & ~grid.is_text[0]]
    return counts_up(first) or (len(first) > 2 and is_numeric_id(first) and is_continuous(grid.values[1:]))
