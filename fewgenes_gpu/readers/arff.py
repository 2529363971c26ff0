"""Weka's ARFF, dense or sparse."""

import math
import re
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..dataset import MISSING
from ..errors import InputError, listing
from .limits import check_size
from .runs import parse_runs
from .table import SAMPLES_IN_ROWS, Table
from .text import Lines

_QUOTED = r"'(?:[^'\\]|\\.)*'" + r'|"(?:[^"\\]|\\.)*"'
_CASES = (str.lower, str.upper)
_ATTRIBUTE = re.compile(
    rf"@attribute\s+({_QUOTED}|[^\s{{]+(?:\s+[^\s{{]+)*?)\s*"
    r"(?:\{(.*)\}|(?<=[\s'\"])(?:(numeric|real|integer)(?:\s*[\[(].*)?|string|date(?:\s.*)?))\s*(?:%.*)?",
    re.IGNORECASE,
)
_PLAIN = {(case("@attribute"), spell(kind)) for case in _CASES for spell in _CASES for kind in ("numeric", "real")}
# A quote opens only at the start of a value, so that 5'UTR is a plain word.
_QUOTED_VALUE = re.compile(rf"""(?=['"])(?<![^\s,{{])(?:{_QUOTED})""")
_MASK = re.compile(r"\0(\d+)\0")
_WEIGHT = re.compile(r"(?<=[\s,}])\{\s*[\d.eE+-]+\s*\}$")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
# More nominal attributes than this with numbers for values are discretised genes, not annotations.
_MOST_CODED_ANNOTATIONS = 20
_LEAST_RUN = 64  # fewer cells are quicker one by one


def read(lines: Lines) -> Table:
    content = ((number, text) for number, line in lines if (text := line.strip()) and text[0] != "%")
    header = _Header(content)
    rows = _Rows(header)
    for number, line in content:
        try:
            rows.add(line)
        except InputError as error:
            hint = "" if next(content, None) else " Is the file cut off?"
            raise InputError(f"line {number}: {error}{hint}") from None
    table = Table(rows.matrix(), [header.names[index] for index in header.genes], SAMPLES_IN_ROWS)
    for index, values in rows.texts.items():
        table.annotate(header.names[index], values)
    if rows.weighted:
        table.notes.append("The instance weights are ignored.")
    return table


class _Header:
    """The attributes: their names, which are genes, and the declared values of the nominal ones."""

    def __init__(self, lines: Lines) -> None:
        self.names: list[str] = []
        self.genes: list[int] = []
        self.levels: dict[int, list[str]] = {}
        for number, line in lines:
            words = line.split()
            if len(words) == 3 and (words[0], words[2]) in _PLAIN and words[1][0] not in "'\"":  # the usual line
                self.genes.append(len(self.names))
                self.names.append(words[1])
            elif match := _ATTRIBUTE.fullmatch(line):
                self._add(*match.groups())
            elif line.lower().startswith("@data") and self.names:
                self._take_discretised_genes()
                return
            elif not line.lower().startswith("@relation"):
                raise InputError(
                    f"line {number}: expected a numeric, nominal, string or date @attribute, not {line[:60]!r}."
                )
        raise InputError("there is no @data line: the file is empty, cut off, or not ARFF.")

    def _add(self, name: str, levels: str | None, numeric: str | None) -> None:
        if numeric:
            self.genes.append(len(self.names))
        elif levels is not None:
            masked, quoted = _mask_quotes(levels)
            values = masked.split(",") if "," in masked else masked.split()
            self.levels[len(self.names)] = [_unmask(value, quoted) for value in values]
        self.names.append(_unquote(name) if name[0] in "'\"" and name[-1] == name[0] else name)

    def _take_discretised_genes(self) -> None:
        coded = [
            index
            for index, levels in self.levels.items()
            if index < len(self.names) - 1 and all(re.fullmatch(r"-?\d+(\.\d+)?", level) for level in levels)
        ]
        if len(coded) > _MOST_CODED_ANNOTATIONS:
            self.genes = sorted(self.genes + coded)


class _Rows:
    """The data section, a row at a time. Sparse rows stay sparse until the size is known to be bearable."""

    def __init__(self, header: _Header) -> None:
        self.header = header
        self.width = len(header.names)
        self.column = np.full(self.width, -1)
        self.column[header.genes] = np.arange(len(header.genes))
        self.texts: dict[int, list[str]] = {index: [] for index in np.flatnonzero(self.column < 0).tolist()}
        self.numbers: list[tuple[slice | NDArray[np.intp], NDArray[np.float64]]] = []
        self.weighted = False
        before, self.stop = max(pairwise([-1, *self.texts, self.width]), key=lambda ends: ends[1] - ends[0])
        self.start = before + 1  # start:stop is the longest run of genes.

    def matrix(self) -> NDArray[np.float64]:
        if not self.numbers:
            raise InputError("the data section is empty: nothing follows @data.")
        check_size(len(self.numbers), len(self.header.genes))
        X = np.zeros((len(self.numbers), len(self.header.genes)))
        for row, (columns, values) in enumerate(self.numbers):
            X[row, columns] = values
        return X

    def add(self, line: str) -> None:
        line, quoted = _mask_quotes(line)
        line = line.partition("%")[0].rstrip(", \t")
        if line.endswith("}") and (weight := _WEIGHT.search(line, max(line.rfind("{"), 0))):
            line, self.weighted = line[: weight.start()].rstrip(", \t"), True
        sparse = line.startswith("{")
        cells, run = (self._sparse_cells(line), None) if sparse else self._dense_cells(line)
        for index, texts in self.texts.items():
            # What a sparse row leaves out is zero, which for a nominal attribute is its first value.
            cell = cells.pop(index, (self.header.levels.get(index) or [""])[0])
            texts.append(self._declared(index, _unmask(cell, quoted)))
        values = np.array([_number(_unmask(cell, quoted), self.header.names[index]) for index, cell in cells.items()])
        if run is not None:
            first = self.column[self.start]
            values = np.concatenate([values[:first], run, values[first:]]) if len(values) else run
        columns = self.column[list(cells)] if sparse else slice(None)
        self.numbers.append((columns, values))
        if not sparse:
            check_size(len(self.numbers), len(values))

    def _dense_cells(self, line: str) -> tuple[dict[int, str], NDArray[np.float64] | None]:
        """The row's cells by attribute, but for the longest run of genes if that can be read at once."""
        separator = "," if "," in line else None
        *before, rest = line.split(separator, self.start) or [""]
        middle, *after = rest.rsplit(separator, self.width - self.stop) or [""]
        if len(before) + len(after) == self.width - (self.stop - self.start):
            middle = middle if separator else ",".join(middle.split())
            run = parse_runs([middle], ",", self.stop - self.start) if self.stop - self.start >= _LEAST_RUN else None
            if run is not None:
                return dict([*enumerate(before), *enumerate(after, self.stop)]), run[0]
        cells = line.split(separator)
        if len(cells) != self.width and len(mixed := re.split(r"\s*,\s*|\s+", line)) == self.width:
            cells = mixed
        if len(cells) != self.width:
            raise InputError(f"the row has {len(cells)} values, but {self.width} attributes are declared.")
        return dict(enumerate(cells)), None

    def _sparse_cells(self, line: str) -> dict[int, str]:
        if not line.endswith("}"):
            raise InputError("the sparse row has no closing brace.")
        cells: dict[int, str] = {}
        for entry in filter(str.strip, line[1:-1].split(",")):
            match = re.fullmatch(r"\s*(\d{1,10})\s+(\S.*)", entry)
            if not match or int(match[1]) >= self.width or int(match[1]) in cells:
                raise InputError(f"{entry.strip()[:40]!r} is not a new index below {self.width} and a value.")
            cells[int(match[1])] = match[2]
        return cells

    def _declared(self, index: int, cell: str) -> str:
        name, levels = self.header.names[index], self.header.levels.get(index)
        if levels is not None and cell != "?" and cell not in levels:
            raise InputError(f"{cell[:40]!r} is not among the declared values of {name!r} ({listing(levels)}).")
        return cell


def _number(cell: str, name: str) -> float:
    if cell.lower() in MISSING:
        return math.nan
    try:
        value = float(cell.replace("_", "x"))  # Python alone reads 1_0 as ten.
    except ValueError:
        raise InputError(f"{name!r} is numeric, but has the text {cell[:40]!r}.") from None
    if math.isinf(value):
        raise InputError(f"{name!r} has the infinite value {cell[:40]!r}.")
    return value


def _mask_quotes(line: str) -> tuple[str, list[str]]:
    """The line with each quoted value replaced by a mark that is safe to split around, and those values."""
    quoted: list[str] = []

    def mask(match: re.Match[str]) -> str:
        quoted.append(_unquote(match[0]))
        return f"\0{len(quoted) - 1}\0"

    if "\0" in line:
        raise InputError("the text holds NUL bytes, so the file is damaged.")
    starts = [start for start in (line.find("'"), line.find('"')) if start >= 0]
    if not starts:
        return line, quoted
    # The pattern is slow over megabytes of numbers, so it sees only the stretch that has quotes.
    start, stop = max(min(starts) - 1, 0), max(line.rfind("'"), line.rfind('"')) + 1
    return line[:start] + _QUOTED_VALUE.sub(mask, line[start:stop]) + line[stop:], quoted


def _unmask(cell: str, quoted: list[str]) -> str:
    return _MASK.sub(lambda match: quoted[int(match[1])], cell.strip()) if quoted else cell.strip()


def _unquote(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text[1:-1])
