"""Finding the columns of a matrix that are not genes."""

from collections.abc import Collection, Sequence
from itertools import compress, count

import numpy as np
from numpy.typing import NDArray

from ..support.errors import listing
from . import vocabulary
from .dataset import clean_text
from .matrix import dense, readable
from .recodings import recoding_columns, recoding_note
from .strangers import find_strangers
from .table import SAMPLES_IN_ROWS, Table
from .values import are_row_numbers, counts_up, is_continuous, is_numeric_id, is_whole

_NEVER_GENES = vocabulary.UNASSIGNED_READS | vocabulary.SUMMARIES
_MOST_CODES = 15
_EDGE_ROWS = 3


def set_aside_by_name(table: Table, requested: Sequence[str], known_genes: Collection[str] = ()) -> None:
    """The requested columns, and those that are no genes, become annotations; totals and unassigned reads are dropped.

    Args:
        table: it is changed in place.
        requested: names of columns that are annotations whatever they hold.
        known_genes: names of columns that are genes whatever they hold.
    """
    keys = vocabulary.keys(table.genes)
    wanted = {name.strip().casefold() for name in requested}
    alike = _columns_with(set(vocabulary.keys(requested)), keys) if requested else []
    aside = {column for column in alike if table.genes[column].strip().casefold() in wanted}
    dropped = []
    if not table.only_genes and table.X.size:
        found = {*find_strangers(readable(table.X), table.genes, keys), *_row_numbers(table, keys)}
        totals = [column for column in _columns_with(_NEVER_GENES, keys) if column not in aside]
        dropped = [column for column in totals if table.genes[column].strip() not in known_genes]
        aside |= {column for column in found - set(totals) if table.genes[column].strip() not in known_genes}
    if dropped:
        table.notes.append(f"Not genes, so left out: {listing(table.genes[column] for column in dropped)}.")
    _move(table, sorted(aside), dropped)


def _column(table: Table, column: int) -> NDArray[np.float64]:
    return dense(table.X[:, [column]])[:, 0]


def _columns_with(wanted: Collection[str], keys: Sequence[str]) -> list[int]:
    return list(compress(count(), map(wanted.__contains__, keys)))


def _row_numbers(table: Table, keys: Sequence[str]) -> list[int]:
    """The first columns, if they only number the rows. A gene's name may be blank or X1 too, so the values decide."""
    if table.orientation != SAMPLES_IN_ROWS:
        return []
    names = vocabulary.ROW_NUMBERS | vocabulary.IDS
    found = [column for column, key in enumerate(keys[:3]) if key in names and counts_up(_column(table, column))]
    first, can_judge = _column(table, 0), table.X.shape[0] >= 6 and table.X.shape[1] >= 2
    stands_out = can_judge and is_numeric_id(first) and (counts_up(first) or is_continuous(readable(table.X[:, 1:])))
    return [0, *found] if stands_out or (not keys[0] and any(table.genes) and is_numeric_id(first)) else found


def set_aside_copies(table: Table, sheet_columns: Sequence[str]) -> None:
    """A gene may share its name with a column of the sheet. With the same values too, it is that column."""
    copies = []
    for name in set(sheet_columns).intersection(table.genes):
        column = table.genes.index(name)
        ours = map(clean_text, _column(table, column).tolist())
        theirs = map(clean_text, table.annotations[name])
        known = [cell == own for cell, own in zip(theirs, ours, strict=True) if cell is not None]
        if known and all(known):
            copies.append(column)
    if copies:
        table.notes.append(f"Also in the sheet, so not genes: {listing(sorted(table.genes[c] for c in copies))}.")
        table.drop_genes(copies)


def set_aside_codes(table: Table) -> None:
    """A first or last column of a few small whole numbers, beside continuous values, may be the label."""
    if table.only_genes or table.X.shape[1] < 2 or table.X.shape[0] < 4:
        return

    def is_codes(values: NDArray[np.float64]) -> bool:
        levels = np.unique(values[~np.isnan(values)])
        return is_whole(levels) and 1 < len(levels) <= len(values) / 2 and np.abs(levels).max() <= _MOST_CODES

    edges = [column for column in (0, table.X.shape[1] - 1) if is_codes(_column(table, column))]
    if edges and is_continuous(table.X[:, int(0 in edges) : -1 if edges[-1] else None]):
        _move(table, edges)


def set_aside_recodings(table: Table, y: NDArray[np.object_]) -> None:
    """A column that has one value for each class is the label in disguise."""
    if table.only_genes:
        return
    columns = np.arange(table.X.shape[1])
    if table.orientation != SAMPLES_IN_ROWS:  # rows of labels stand above or below the genes
        columns = np.union1d(columns[:_EDGE_ROWS], columns[-_EDGE_ROWS:])
    if codes := recoding_columns(table.X, [np.flatnonzero(y == name) for name in set(y) - {None}], columns):
        table.notes.append(recoding_note(table.genes[column] for column in codes))
        _move(table, codes)


def name_samples(table: Table, not_these: Sequence[str]) -> str | None:
    """Name the samples after the annotation that best tells them apart, if there is one, and return it."""
    fitness = {}
    for name, values in table.annotations.items():
        texts = [str(value).strip() if isinstance(value, str) else clean_text(value) for value in values]
        key, distinct = vocabulary.key(name), len(set(texts)) == len(texts)
        unfit = name in not_these or key in vocabulary.LABELS or vocabulary.is_clinical(key)
        if (distinct and not unfit) or (key in vocabulary.IDS and name not in not_these):
            is_telling = key in vocabulary.IDS or not are_row_numbers(texts)
            fitness[name] = (distinct, is_telling, key.startswith("sample")), texts
    if not fitness:
        return None
    best = max(fitness, key=lambda name: fitness[name][0])
    table.samples = [text or "" for text in fitness[best][1]]
    return best


def _move(table: Table, aside: list[int], dropped: Sequence[int] = ()) -> None:
    for column in aside:
        table.annotate(table.genes[column].strip() or "unnamed column", _column(table, column).tolist())
    table.drop_genes([*aside, *dropped])
