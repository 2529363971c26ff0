"""Weka's ARFF, dense or sparse. SciPy's reader refuses sparse rows, strings and much of the spacing in real files."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, starmap

import numpy as np
from numpy.typing import NDArray

from ..data.dataset import Declared, clean_labels
from ..data.table import SAMPLES_IN_ROWS, Table, check_size
from ..support.errors import InputError, listing
from . import numbers
from .cells import Rows, each_row, quoted, split
from .growing import GrowingMatrix

_QUOTED = r"'(?:[^'\\]|\\.)*'" + r'|"(?:[^"\\]|\\.)*"'
# A quote opens only at the start of a value, so that 5'UTR is a plain word.
_QUOTED_VALUE = re.compile(r"""'(?<![^\s,{]')(?:[^'\\]|\\.)*'|"(?<![^\s,{]")(?:[^"\\]|\\.)*\"""")
_ATTRIBUTE = re.compile(
    rf"@attribute\s+({_QUOTED}|[^\s{{]+(?:\s+[^\s{{]+)*?)\s*"
    r"(?:\{(.*)\}|(?<=[\s'\"])(?:(numeric|real|integer)(?:\s*[\[(].*)?|string|date(?:\s.*)?))\s*(?:%.*)?",
    re.IGNORECASE,
)
_WEIGHT = re.compile(r"(?<=[\s,}])\{\s*[\d.eE+-]+\s*\}$")
_ESCAPES = {"n": " ", "t": " ", "r": " "}
# More nominal attributes than this with numbers for values are discretised genes, not annotations.
_MOST_CODED_ANNOTATIONS = 20

Others = dict[int, list[str] | None]  # the attributes that are no genes, each with its values if it is nominal


def read(lines: Iterable[str]) -> Table:
    content = ((number, line) for number, line in enumerate(map(str.strip, lines), 1) if line and line[0] != "%")
    names, others = _attributes(content)
    data = list(islice(content, 1))
    if not data:
        raise InputError("the data section is empty: nothing follows @data.")
    if data[0][1].startswith("{"):  # a short file may stand for a huge matrix
        data += content
        check_size(len(data), len(names))
    parser, matrix = _Parser(names, others), GrowingMatrix(len(names) - len(others))
    for rows in split(starmap(parser.as_csv, chain(data, content)), ","):
        matrix.add(parser.parse(rows))
    table = Table(matrix.finish(), [names[index] for index in parser.genes.tolist()], SAMPLES_IN_ROWS)
    for index, levels in others.items():
        cleaning_merges = len(set(clean_labels(levels or ())[0]) - {None}) < len(set(levels or ()) - {"?"})
        table.annotate(names[index], [Declared(t) if cleaning_merges and t != "?" else t for t in parser.texts[index]])
    if parser.weighted:
        table.notes.append("The instance weights are ignored.")
    return table


def _attributes(content: Iterator[tuple[int, str]]) -> tuple[list[str], Others]:
    names: list[str] = []
    others: Others = {}
    for number, line in content:
        if match := _ATTRIBUTE.fullmatch(line):
            name, levels, numeric = match.groups()
            if not numeric:
                others[len(names)] = None if levels is None else _levels(levels)
            names.append(_unquote(name) if name[0] in "'\"" and name[-1] == name[0] else name)
        elif line.lower().startswith("@data") and names:
            nominal = {index: levels for index, levels in others.items() if levels and index < len(names) - 1}
            coded = {index for index, levels in nominal.items() if all(re.fullmatch(r"-?[\d.]+", v) for v in levels)}
            if len(coded) > _MOST_CODED_ANNOTATIONS:
                others = {index: levels for index, levels in others.items() if index not in coded}
            return names, others
        elif not line.lower().startswith("@relation"):
            raise InputError(f"line {number}: {line[:60]!r} is no numeric, nominal, string or date @attribute.")
    raise InputError("there is no @data line: the file is empty, cut off, or not ARFF.")


def _levels(declared: str) -> list[str]:
    masked, values = _mask(declared)
    return next(each_row([_unmask(masked if "," in masked else ",".join(masked.split()), values)], ","))[1]


class _Parser:
    """Reads the data section, and gathers the `texts` of the attributes that are no genes."""

    def __init__(self, names: list[str], others: Others) -> None:
        self.names, self.others, self.width = names, others, len(names)
        self.genes = np.delete(np.arange(self.width), list(others))
        self.texts: dict[int, list[str]] = {index: [] for index in others}
        self.lines: list[int] = []  # of each row so far, in the file
        self.weighted = False

    def as_csv(self, number: int, line: str) -> str:
        self.lines.append(number)
        line, values = _mask(line)
        line = line.partition("%")[0].rstrip(", \t")
        if weight := line.endswith("}") and _WEIGHT.search(line, max(line.rfind("{"), 0)):
            line, self.weighted = line[: weight.start()].rstrip(", \t"), True
        if '"' in line and re.search(r'(^|[\s,])"', line):
            raise InputError(f"line {number}: a quote is not closed.")
        if line.startswith("{"):
            return self._dense(number, line, values)
        if line.count(",") + 1 != self.width:
            line = re.sub(r"\s*,\s*|\s+", ",", line)  # spaces and tabs separate values too
            if (count := line.count(",") + 1) != self.width:
                hint = " Is the file cut off?" if count < self.width else ""
                raise InputError(f"line {number}: the row has {count} values for {self.width} attributes.{hint}")
        return _unmask(line, values)

    def _dense(self, number: int, sparse_row: str, values: list[str]) -> str:
        if not sparse_row.endswith("}"):
            raise InputError(f"line {number}: the sparse row has no closing brace. Is the file cut off?")
        # What a sparse row leaves out is zero, which for a nominal attribute is its first value.
        cells, given, in_quotes = ["0"] * self.width, set(), iter(values)
        for index, levels in self.others.items():
            cells[index] = quoted(levels[0]) if levels else ""
        for entry in filter(None, map(str.strip, sparse_row[1:-1].split(","))):
            match = re.fullmatch(r"(\d{1,10})\s+(.*)", entry)
            if not match or (index := int(match[1])) in given or index >= self.width:
                raise InputError(f"line {number}: {entry[:40]!r} is not a new index below {self.width} and a value.")
            given.add(index)
            cells[index] = quoted(_unquote(next(in_quotes))) if match[2] == "\0" else match[2]
        return ",".join(cells) + "\n"

    def parse(self, rows: Rows) -> NDArray[np.float64]:
        lines = [self.lines[line - 1] for line in rows.lines]
        for index, levels in self.others.items():
            self.texts[index] += (texts := rows.column(index))
            for line, text in zip(lines, texts, strict=True):
                if levels is not None and text != "?" and text not in levels:
                    declared = f"the declared values of {self.names[index]!r} ({listing(levels)})"
                    raise InputError(f"line {line}: {text[:40]!r} is not among {declared}.")
        values, is_text = (
            rows.arrange(array, self.width).take(self.genes, axis=1) for array in numbers.parse(rows.cells)
        )
        if (faulty := is_text | np.isinf(values)).any():
            row, gene = np.argwhere(faulty)[0]
            fault = "the text" if is_text[row, gene] else "the infinite value"
            name, cell = self.names[self.genes[gene]], rows.row(row)[self.genes[gene]]
            raise InputError(f"line {lines[row]}: {name!r} is numeric, but has {fault} {cell[:40]!r}.")
        return values


def _mask(line: str) -> tuple[str, list[str]]:
    """The line with a NUL, which no line has, in place of each quoted value; and those values."""
    values = _QUOTED_VALUE.findall(line) if "'" in line or '"' in line else []
    return _QUOTED_VALUE.sub("\0", line) if values else line, values


def _unmask(masked: str, values: list[str]) -> str:
    """A line of CSV, with the values quoted in its way."""
    in_quotes = map(quoted, map(_unquote, values))
    return re.sub("\0", lambda _: next(in_quotes), masked) + "\n"


def _unquote(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text[1:-1]) if "\\" in text else text[1:-1]
