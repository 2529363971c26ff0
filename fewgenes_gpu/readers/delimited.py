"""Tables in text: CSV, TSV and the like, and Orange's and Perseus' variants with further header lines."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..data.table import SAMPLES_IN_ROWS, Hints, Table
from ..support.errors import InputError
from . import numbers
from .cells import each_row
from .grid import read_grid
from .header import evened
from .layout import genes_in_rows, to_table
from .regions import find_regions
from .text import SEPARATORS, find_separator

_ORANGE_NUMERIC = {"c", "continuous", "numeric"}
_ORANGE_TYPES = _ORANGE_NUMERIC | {"d", "discrete", "s", "string", "text", "t", "time"}
_ORANGE_CLASS = {"c", "class"}
_ORANGE_NOT_GENES = _ORANGE_CLASS | {"m", "meta", "i", "ignore", "w", "weight"}


def read(head: list[str], lines: Iterator[str], hints: Hints) -> tuple[str, Table]:
    """The format's name and the table. `head` is the first of the lines that are not blank."""
    separator = find_separator(head)
    if len(head) > 1 and _are_orange_types(head[1].split(separator, 1000)[:1000]):
        return "an Orange table", _read_orange(head, lines, separator, hints)
    if any(line.startswith("#!{Type}") for line in head):
        return "a Perseus table", _read_perseus(head, lines, separator, hints)
    grid = read_grid(lines, separator, hints.annotations)
    return f"text separated by {SEPARATORS[separator]}", to_table(grid, hints)


def _read_perseus(head: list[str], lines: Iterator[str], separator: str, hints: Hints) -> Table:
    """Rows such as `#!{C:Group}a` describe the columns. Those of type E are the samples."""
    described = (line[3:].split("}", 1) for line in head if line.startswith("#!{") and "}" in line)
    rows = {name: next(each_row([cells], separator))[1] for name, cells in described}
    grid = read_grid(("\n" if line.startswith("#!{") else line for line in lines), separator, hints.annotations)
    samples = [column for column, kind in enumerate(rows["Type"][: len(grid.header)]) if kind == "E"]
    table = genes_in_rows(find_regions(replace(grid, named=True), hints.annotations), hints, samples)
    for name in filter(lambda name: name.startswith(("C:", "N:")), rows):
        table.annotate(name[2:], np.take(evened(rows[name], len(grid.header)), samples).tolist())
    return table


def _are_orange_types(cells: list[str]) -> bool:
    """A discrete column's type may be the list of its values, so only most need be type names."""
    types = [cell.strip().strip('"') for cell in cells]
    unknown = [kind for kind in types if kind and kind not in _ORANGE_TYPES and " " not in kind]
    numeric = sum(kind in _ORANGE_NUMERIC for kind in types)
    # Rows of labels, such as c and t for control and treated, have more of the other letters.
    return numeric > 5 * len(unknown) and numeric >= sum(kind in ("t", "d") for kind in types[1:]) * 2


def _read_orange(head: list[str], lines: Iterator[str], separator: str, hints: Hints) -> Table:
    if len(head) < 3:
        raise InputError("the table is empty: the file ends within Orange's three header lines.")
    names, types, flags = (cells for _, cells in each_row(head[:3], separator))
    if not np.isnan(numbers.parse_texts(flags)[0]).all():  # the line of flags is blank, and this is the first sample
        flags = []
    declarations = head[1:3] if flags else head[1:2]
    lines = ("\n" if line in declarations else line for line in lines)
    roles = [set(flag.split()) for flag in flags] + [set()] * len(names)
    kinds, words = zip(names, types, roles, strict=False), set(types) - _ORANGE_NUMERIC - {""}
    others = [name for name, kind, role in kinds if name and (kind in words or role & _ORANGE_NOT_GENES)]
    hints = replace(hints, orientation=hints.orientation or SAMPLES_IN_ROWS, annotations=[*hints.annotations, *others])
    table = to_table(replace(read_grid(lines, separator, hints.annotations), named=True), hints)
    table.not_genes = others
    classes = [name for name, role in zip(names, roles, strict=False) if role & _ORANGE_CLASS]
    table.label = classes[0] if len(classes) == 1 else None
    return table
