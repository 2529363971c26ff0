"""Rows of text cells, in blocks. A block is one flat Arrow array, so a wide table costs no more than a tall one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from ..errors import InputError
from .runs import parse_runs
from .text import Lines, peek

_BLOCK_CHARACTERS = 1 << 20
_SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons", " ": "spaces", "|": "bars"}
_ROW_END = "\x1e"
_NO_SEPARATOR = "\x1f"


@dataclass(frozen=True)
class Run:
    """Adjacent columns of numbers, and how many other columns stand on each side."""

    before: int
    width: int
    after: int
    decimal_mark: str


@dataclass(frozen=True)
class Block:
    """Row r is `cells[starts[r] : starts[r] + lengths[r]]`, and stands on line `lines[r]` of the file.

    With a `run`, its columns are in `run_values`, and the cells are those on either side.
    """

    cells: pa.Array
    starts: NDArray[np.intp]
    lengths: NDArray[np.intp]
    lines: NDArray[np.intp]
    separator: str = "\n"
    run: Run | None = None
    run_values: NDArray[np.float64] | None = None

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]], first_line: int) -> Self:
        lengths = np.array([len(row) for row in rows], dtype=np.intp)
        cells = pa.array([cell for row in rows for cell in row], pa.string())
        return cls(cells, np.cumsum(lengths) - lengths, lengths, np.arange(len(rows)) + first_line)

    def __len__(self) -> int:
        return len(self.starts)

    def select(self, rows: slice | NDArray[np.bool_]) -> Self:
        values = None if self.run_values is None else self.run_values[rows]
        return replace(
            self, starts=self.starts[rows], lengths=self.lengths[rows], lines=self.lines[rows], run_values=values
        )

    def written(self, positions: NDArray[np.intp]) -> pa.Array:
        """The cells at these positions as the file has them, trimmed."""
        return pc.utf8_trim_whitespace(_restore(self.cells.take(positions), self.separator))

    def row(self, row: int) -> list[str]:
        return self.written(self.starts[row] + np.arange(self.lengths[row])).to_pylist()

    def extents(self) -> NDArray[np.intp]:
        """Each row's length without its trailing empty cells."""
        last_cells = self.cells.take(np.maximum(self.starts + self.lengths - 1, 0))
        if pc.binary_length(last_cells).to_numpy().all():
            return self.lengths
        filled = np.flatnonzero(np.r_[True, pc.binary_length(self.cells).to_numpy() > 0]) - 1
        last = filled[np.searchsorted(filled, self.starts + self.lengths) - 1]
        return np.maximum(last + 1 - self.starts, 0)


def find_separator(lines: Lines) -> tuple[str, Lines]:
    """The separator, and all the lines again."""
    from clevercsv import Detector

    head, lines = peek(lines, 30)
    if not head:
        raise InputError("the file is empty.")
    sample = "".join(line for line in head if not line.startswith("#"))[-4000:]
    dialect = Detector().detect(sample.replace("\0", ""), delimiters=list(_SEPARATORS), method="consistency")
    if dialect is None or dialect.delimiter not in _SEPARATORS:
        raise InputError("found no table: its columns must be separated by tabs, commas, semicolons or spaces.")
    return dialect.delimiter, lines


def describe_separator(separator: str) -> str:
    return f"text separated by {_SEPARATORS[separator]}"


class Splitter:
    """The lines' cells, block by block.

    Its reader may set `run` once it knows which columns hold only numbers. Those are then parsed at once, in every
    block where they are plain.
    """

    def __init__(self, lines: Lines, separator: str) -> None:
        self._batches, self._separator = _batches(lines, separator), separator
        self.run: Run | None = None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Block:
        texts, numbers = next(self._batches)
        block = self.run and _split_around(self.run, texts, numbers, self._separator)
        return block or _split_block("".join(texts), numbers, self._separator)


def _batches(lines: Lines, separator: str) -> Iterator[tuple[list[str], list[int]]]:
    numbers: list[int] = []
    texts: list[str] = []
    characters = quotes = 0
    for number, line in lines:
        if line.isspace():
            continue
        numbers.append(number)
        texts.append(" ".join(line.split()) + "\n" if separator == " " else line)
        characters += len(line)
        if '"' in line:
            quotes += line.count('"')
        # An odd count of quotes may mean that a cell goes on in the next line.
        if characters >= _BLOCK_CHARACTERS and (quotes % 2 == 0 or characters >= 2 * _BLOCK_CHARACTERS):
            yield texts, numbers
            numbers, texts, characters, quotes = [], [], 0, 0
    if texts:
        yield texts, numbers


def _split_around(run: Run, texts: list[str], numbers: list[int], separator: str) -> Block | None:
    """None if any line is not as `run` has it."""
    middles = [line.split(separator, run.before)[-1] for line in texts]
    edges = [line[: -len(middle) - 1] for line, middle in zip(texts, middles, strict=True)]
    middles = [middle.rstrip("\n") for middle in middles]
    if run.after:
        ends, middles = middles, [middle.rsplit(separator, run.after)[0] for middle in middles]
        edges = [edge + end[len(middle) :] for edge, end, middle in zip(edges, ends, middles, strict=True)]
    values = parse_runs(middles, separator, run.width, run.decimal_mark)
    if values is None or (joined := "\n".join(edges)).count('"') % 2:
        return None
    block = _split_block(joined, numbers, separator)
    regular = len(block) == len(texts) and (block.lengths == run.before + run.after).all() and block.extents().all()
    return replace(block, run=run, run_values=values) if regular else None


def _split_block(text: str, numbers: list[int], separator: str) -> Block:
    """Let Arrow parse the text as a single column: each separator becomes a line end, and each line end a mark."""
    if any(control in text for control in ("\0", _ROW_END, _NO_SEPARATOR)):
        raise InputError("the file holds binary data: it is damaged, or not a table.")
    if separator != " " and '"' in text:
        text = text.replace(f'{separator} "', f'{separator}"')
    data = (text if text.endswith("\n") else text + "\n").encode()
    data = data.replace(b"\n", f"\n{_ROW_END}\n".encode()).replace(separator.encode(), b"\n")
    table = csv.read_csv(
        pa.py_buffer(data),
        csv.ReadOptions(column_names=["cell"], use_threads=False, block_size=len(data) + 1),
        csv.ParseOptions(delimiter=_NO_SEPARATOR, newlines_in_values=True, ignore_empty_lines=False),
        csv.ConvertOptions(column_types={"cell": pa.string()}, check_utf8=False),
    )
    cells = table["cell"].combine_chunks()
    ends = pc.indices_nonzero(pc.equal(cells, _ROW_END)).to_numpy().astype(np.intp)
    starts = np.r_[0, ends + 1][:-1]
    lines = np.array(numbers)
    if len(ends) < len(numbers):
        lines = _first_lines(cells, starts, ends, lines)
    return Block(cells, starts, ends - starts, lines, separator)


def _first_lines(
    cells: pa.Array, starts: NDArray[np.intp], ends: NDArray[np.intp], lines: NDArray[np.intp]
) -> NDArray[np.intp]:
    """The line on which each row begins, where quoted cells span lines."""
    breaks = pc.count_substring(cells, _ROW_END).to_numpy()
    line_of_cell = lines[np.cumsum(breaks) - breaks]
    separators = pc.count_substring(cells, "\n").to_numpy() - 2 * breaks
    # A quote that is never closed, or that takes in a row's worth of cells, is a slip.
    runaway = (breaks > 0) & (separators >= max((ends - starts).max(initial=0) - 1, 2))
    runaway[-1] |= len(cells) - 1 not in ends
    if runaway.any():
        raise InputError(f"line {line_of_cell[runaway.argmax()]}: a quote is not closed.")
    return line_of_cell[starts]


def _restore(cells: pa.Array, separator: str) -> pa.Array:
    return pc.replace_substring(pc.replace_substring(cells, f"\n{_ROW_END}\n", " "), "\n", separator)
