"""GenePattern's GCT, versions 1.2 and 1.3."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from ..data.table import Hints, Table, check_size
from ..support.errors import InputError
from .grid import read_grid
from .layout import to_table
from .text import find_separator, peek_lines

_MISSING = -666  # as the Connectivity Map's tools write it


def read(lines: Iterator[str], hints: Hints) -> Table:
    number, shape = list(islice(((number, line) for number, line in enumerate(lines, 1) if line.strip()), 2))[-1]
    counts = [int(count) for count in re.findall(r"\d{1,18}", shape)]
    if len(counts) not in (2, 4) or re.search(r"[^\d\s,;\"]", shape):
        raise InputError(f"line {number}: expected the numbers of genes and samples, not {shape.strip()[:40]!r}.")
    genes, samples, gene_facts, sample_facts = counts if len(counts) == 4 else (*counts, 1, 0)
    check_size(samples, genes)
    head, lines = peek_lines(lines)
    grid = replace(read_grid(lines, find_separator(head), hints.annotations, number), named=True)
    found = len(grid.values) - 1 - sample_facts, len(grid.header) - 1 - gene_facts
    if found != (genes, samples):
        raise InputError(
            f"line {number} declares {genes} genes and {samples} samples, but the table has {found[0]} and {found[1]}. "
            "The file is cut off, or that line needs correcting."
        )
    facts = [grid.cell(row + 1, 0) for row in range(sample_facts)]
    table = to_table(grid, replace(hints, annotations=[*hints.annotations, *facts]), gene_columns=1 + gene_facts)
    table.not_genes = facts
    table.annotations = {name: list(map(_present, cells)) for name, cells in table.annotations.items()}
    table.descriptions = list(map(_present, table.descriptions))
    marked = table.X == _MISSING
    # Old arrays have negative values, among which this one may be measured.
    if marked.any() and np.count_nonzero(np.abs(table.X - _MISSING) < -_MISSING / 2) < 2 * marked.sum():
        table.X[marked] = np.nan
        table.notes.append(f"{_MISSING} is taken as missing.")
    return table


def _present(cell: str) -> str:
    return "" if cell.removesuffix(".0") == str(_MISSING) else cell
