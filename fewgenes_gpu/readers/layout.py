"""Turning a grid into a table of samples x genes."""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..data.dataset import clean_text
from ..data.table import GENES_IN_ROWS, SAMPLES_IN_ROWS, Hints, Table
from ..data.values import are_row_numbers, repeats_like_classes
from ..data.vocabulary import is_clinical
from ..support.errors import InputError, listing
from . import long, quantities, vocabulary
from .facts import is_named_as_fact, sample_columns
from .grid import Grid
from .header import filled_forward
from .orientation import find_orientation
from .regions import Regions, find_regions

_MOST_LABEL_ROWS = 20
_UNNAMED_LAST_COLUMN = (
    "the last column has no name. If the header has slipped one cell to the left, as when a spreadsheet opens "
    "a table from R, insert an empty cell before it; otherwise name the column."
)
# What immunoassays write below their samples, about each assay.
_FOOTER = re.compile(r"(plate|max)?lod|[lu]loq|[lu]ql|missingdata.*|normali[sz]ation|assaywarning|unit")


def to_table(grid: Grid, hints: Hints, gene_columns: int = 0) -> Table:
    """`gene_columns` is how many leading columns the format declares to be about the genes, if it does."""
    regions = find_regions(grid, hints.annotations)
    samples = regions.columns[regions.columns >= gene_columns].tolist()
    table = genes_in_rows(regions, hints, samples) if gene_columns else _undeclared(regions, hints)
    table.notes[:0] = grid.notes
    return table


def _undeclared(regions: Regions, hints: Hints) -> Table:
    if hints.orientation is None and (table := long.pivot(regions, hints)):
        return table
    if hints.orientation != GENES_IN_ROWS and (gene_rows := _header_rows_about_genes(regions)):
        return _under_several_headers(regions, gene_rows)
    column = None if hints.orientation == SAMPLES_IN_ROWS else quantities.one_sample_column(regions, hints.value_column)
    if column is not None:
        table = genes_in_rows(regions, hints, [column])
        table.samples = None
        table.notes.append(f"The file holds one sample, whose values are from {regions.name(column)!r}.")
    elif find_orientation(regions, hints) == SAMPLES_IN_ROWS:
        table = _samples_in_rows(regions, hints)
    elif chosen := quantities.columns_of_quantity(regions, hints.value_column):
        table = genes_in_rows(regions, hints, list(chosen))
        table.samples = list(chosen.values())
        table.notes.append(f"The values are from the columns named like {regions.name(min(chosen))!r}.")
    else:
        table = genes_in_rows(regions, hints, sample_columns(regions, hints.samples))
    if not regions.named and len(table.X) > 1:
        table.notes.append("The first row is data, so the columns are numbered.")
    return table


def _samples_in_rows(regions: Regions, hints: Hints) -> Table:
    grid, names = regions.grid, regions.names
    if len(regions.text_rows):
        regions.numbers(regions.text_rows, regions.columns)
    if not names[-1] and len(names) - 1 in regions.text_columns and names[0]:
        raise InputError(_UNNAMED_LAST_COLUMN)
    # A numeric column with some text is still an annotation if its name says so.
    wanted = vocabulary.LABELS | vocabulary.IDS | set(vocabulary.keys(hints.annotations))
    aside = set(regions.text_columns.tolist())
    for column in np.flatnonzero(grid.is_text[1:].any(axis=0)).tolist():
        key = vocabulary.key(names[column])
        if key in wanted or is_clinical(key) or (regions.named and column == 0 and not key):
            aside.add(column)
    if vocabulary.key(names[0]) in vocabulary.IDS:
        aside.add(0)
    columns = regions.columns[~np.isin(regions.columns, list(aside))]
    rows, notes = _sample_rows(regions, vocabulary.SUMMARIES.__contains__)
    table = Table(regions.numbers(rows, columns), [names[c] for c in columns.tolist()], SAMPLES_IN_ROWS, notes=notes)
    for column in sorted(aside):
        table.annotate(regions.name(column), grid.down(column, rows))
    return table


def _sample_rows(regions: Regions, is_other: Callable[[str], object]) -> tuple[NDArray[np.intp], list[str]]:
    """The rows without those that `is_other` tells by their key, and a note. A name that repeats is a label."""
    keys = vocabulary.keys(regions.column(0))
    others = np.isin(keys, [key for key, copies in Counter(keys).items() if copies == 1 and is_other(key)])
    note = f"Not samples, so left out: {listing(regions.grid.down(0, regions.rows[others]))}."
    return regions.rows[~others], [note] if others.any() else []


def _header_rows_about_genes(regions: Regions) -> list[int]:
    """The header's rows if it has several about the columns' genes, as Olink's has: Assay, Uniprot ID, OlinkID."""
    above = [0, *regions.text_rows[regions.text_rows < regions.rows[0]].tolist()]
    found = [row for row in above if vocabulary.has_word(regions.row_name(row), vocabulary.GENE_WORDS | {"panel"})]
    distinct = [row for row in found if len(set(regions.grid.across(row, regions.columns))) > len(regions.columns) / 2]
    return distinct if len(found) > 1 else []


def _under_several_headers(regions: Regions, gene_rows: list[int]) -> Table:
    grid = regions.grid
    rows, notes = _sample_rows(regions, _FOOTER.fullmatch)
    if strays := [row for row in regions.text_rows if len(rows) and rows[0] < row < rows[-1]]:
        regions.numbers(np.array(strays), regions.columns)
    numeric = regions.columns[regions.columns > 0]
    columns = numeric[[bool(clean_text(cell)) for cell in grid.across(gene_rows[-1], numeric)]]
    table = Table(regions.numbers(rows, columns), grid.across(gene_rows[0], columns), SAMPLES_IN_ROWS, only_genes=True)
    table.samples = grid.down(0, rows)
    for column in np.setdiff1d(np.arange(1, len(grid.header)), columns).tolist():
        table.annotate(grid.cell(gene_rows[0], column) or regions.name(column), grid.down(column, rows))
    table.notes += [f"Of the header rows, {regions.row_name(gene_rows[0])!r} names the genes.", *notes]
    return table


def genes_in_rows(regions: Regions, hints: Hints, samples: list[int]) -> Table:
    columns = np.array(samples, np.intp)
    values = regions.numbers(regions.rows, columns)
    about_genes = np.setdiff1d(np.union1d(regions.columns, regions.text_columns), columns).tolist()
    naming, describing = _name_columns(regions, about_genes)
    table = Table(values.T, [""] * len(values) if naming is None else regions.column(naming), GENES_IN_ROWS)
    if describing is not None:
        table.descriptions = regions.column(describing)
    _add_label_rows(table, regions, columns, hints)
    if regions.named:
        _name_samples(table, regions, columns)
    if naming is not None:
        table.notes.append(f"Gene names are from {regions.name(naming)!r}.")
    if others := [regions.name(column) for column in about_genes if column != naming]:
        table.notes.append(f"Not samples, so set aside: {listing(dict.fromkeys(others))}.")
    return table


def _name_columns(regions: Regions, about_genes: list[int]) -> tuple[int | None, int | None]:
    """The columns that best name the genes and best describe them."""
    keys = {column: vocabulary.key(regions.name(column)) for column in about_genes}
    preferred = descriptions, ids = vocabulary.DESCRIPTIONS, vocabulary.GENE_IDS | {"name", "identifier"}
    facts = {c for c in about_genes if is_named_as_fact(regions.name(c)) and keys[c] not in descriptions | ids}
    usable = [c for c in about_genes if c not in facts and not quantities.is_quantity(regions.name(c))]

    def unfit_as_names(column: int) -> tuple[bool, ...]:
        first = regions.grid.down(column, regions.rows[:1000])
        is_fact = column > 0 and column in regions.columns and keys[column] not in ids
        return repeats_like_classes(first), is_fact, are_row_numbers(first), keys[column] in descriptions

    naming = min(usable, key=unfit_as_names, default=None)
    wordy = [column for column in usable if column != naming and regions.grid.is_text[1:, column].any()]
    return naming, next((column for known in preferred for column in wordy if keys[column] in known), None)


def _add_label_rows(table: Table, regions: Regions, columns: NDArray[np.intp], hints: Hints) -> None:
    """Rows of labels stand above or below the genes; one in their midst is a fault, unless it is named as such."""
    wanted = vocabulary.LABELS | set(vocabulary.keys(hints.annotations))
    for row in regions.text_rows.tolist():
        genes_above = np.searchsorted(regions.rows, row)
        in_midst = min(genes_above, len(regions.rows) - genes_above) > _MOST_LABEL_ROWS
        if (in_midst or len(columns) == 1) and vocabulary.key(regions.row_name(row)) not in wanted:
            regions.numbers(np.array([row]), columns)
        table.annotate(regions.row_name(row), regions.grid.across(row, columns))


def _name_samples(table: Table, regions: Regions, columns: NDArray[np.intp]) -> None:
    header, headings = regions.grid.across(0, columns), regions.grid.headings
    if header[0] and 1 < sum(map(bool, header)) <= len(header) / 2:  # merged cells, with no names below them
        header = filled_forward(header)
    elif regions.names[0] and not header[-1]:
        raise InputError(_UNNAMED_LAST_COLUMN)
    repeats = repeats_like_classes(list(map(clean_text, header)))
    if headings:
        groups = [headings[column] for column in columns]
        name = table.annotate(headings[0] if vocabulary.key(headings[0]) in vocabulary.LABELS else "group", groups)
        table.notes.append(f"The headings above the header are kept as {name!r}.")
        table.samples = [f"{group} {own}" for group, own in zip(groups, header, strict=True)] if repeats else header
    elif repeats:
        corner = next(filter(None, regions.names[: columns[0]]), "")
        name = table.annotate(corner if vocabulary.key(corner) in vocabulary.LABELS else "header", header)
        table.notes.append(f"The header repeats, so it holds labels (as {name!r}) rather than sample names.")
    else:
        table.samples = header
