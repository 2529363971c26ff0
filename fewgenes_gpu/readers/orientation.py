"""Telling whether a table's rows are samples or genes."""

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ..data.dataset import clean_text
from ..data.table import GENES_IN_ROWS, SAMPLES_IN_ROWS, Hints
from ..data.values import repeats_like_classes, sets_level
from ..data.vocabulary import clinical_keys
from ..support.errors import InputError, listing
from . import vocabulary
from .matching import count_matches
from .quantities import FINISHED
from .regions import Regions
from .vocabulary import GENE_NAME, SAMPLE_NAME, has_word, key, keys, mostly_match

# Without any other sign, an axis this long, and this many times the other, holds the genes.
_MANY_GENES = 500
_LOPSIDED = 5
_MOST_NAME_COLUMNS = 3
_OUTER_NAMES = 1000
_REPLICATE = re.compile(r"(.+)[\W_](?:r|rep)?\d{1,2}", re.IGNORECASE)

Sign = tuple[object, object]  # whether it points to samples in rows, and whether to genes in rows


def find_orientation(regions: Regions, hints: Hints) -> str:
    """The strongest sign that points only one way decides."""
    down = [regions.column(column) for column in sorted({0, *regions.text_columns[:_MOST_NAME_COLUMNS]})]
    for samples_in_rows, genes_in_rows in _signs(regions, hints, down):
        if bool(samples_in_rows) != bool(genes_in_rows):
            return SAMPLES_IN_ROWS if samples_in_rows else GENES_IN_ROWS
    raise InputError(
        f"cannot tell whether the {len(regions.rows)} rows ({listing(down[0][:4], 3)}) are samples or genes. "
        f"Add --orientation {SAMPLES_IN_ROWS} or --orientation {GENES_IN_ROWS}."
    )


def _signs(regions: Regions, hints: Hints, down: list[list[str]]) -> Iterator[Sign]:
    """The signs, strongest first. `down` are the columns that may name the rows."""
    across, height, width = regions.names, len(regions.rows), len(regions.columns)
    yield hints.orientation == SAMPLES_IN_ROWS, hints.orientation == GENES_IN_ROWS
    yield _where_found(hints.genes, across, down, lambda names: len(set(hints.genes).intersection(names)))

    # A heading such as "gene". Xena writes "sample" above its gene names, so that word alone says little.
    corner, samples_down = key(across[0]), mostly_match(SAMPLE_NAME, down[0])
    rows_are_samples = samples_down or (has_word(across[0], vocabulary.SAMPLE_WORDS) and corner != "sample")
    is_tall = height > width and not rows_are_samples
    wide_with_label = width > height and not vocabulary.LABELS.isdisjoint(keys(_outer(across[1:])))
    headed = vocabulary.GENE_IDS.intersection(keys(across[:_MOST_NAME_COLUMNS] + (across[-1:] if is_tall else [])))
    has_quantities = sum(bool(FINISHED.search(name)) for name in _outer(across)) > 1
    yield False, (headed or has_quantities) and not wide_with_label

    # The sheet's samples, a row of labels, and the annotations that were asked for.
    yield _where_found(hints.samples, across, down, lambda names: count_matches(_outer(names), hints.samples))[::-1]
    yield False, _has_row_of_labels(regions) and not wide_with_label
    wanted = set(keys(hints.annotations)) - {""}
    row_names = down[0] + [regions.row_name(row) for row in regions.text_rows]
    yield wanted and wanted.intersection(keys(across)), wanted and wanted.intersection(keys(row_names))

    # A row or column named like a label. Where the rows are named or behave as genes, a "class" may be their kind.
    genes_down = any(mostly_match(GENE_NAME, n) for n in down if not repeats_like_classes(n[:_OUTER_NAMES]))
    molecules_down = is_tall and has_word(across[0], vocabulary.GENE_WORDS) and not repeats_like_classes(down[0])
    may_be_kinds = is_tall and (genes_down or molecules_down or _columns_behave_as_samples(regions))
    has_unassigned = vocabulary.UNASSIGNED_READS.intersection(keys(_outer(row_names)))
    yield _has_label(across) and not may_be_kinds, _has_label(row_names) or has_unassigned

    # The style of the names, a heading such as "metabolite", and a column of classes under any heading.
    yield samples_down or mostly_match(GENE_NAME, across[1:]), genes_down or mostly_match(SAMPLE_NAME, across[1:])
    yield False, molecules_down
    if height < max(_MANY_GENES, width) and not may_be_kinds:
        labels = (list(map(clean_text, regions.column(column))) for column in regions.text_columns[:50])
        yield any(map(repeats_like_classes, labels)), False

    # The shape, and last a heading such as "patient".
    one_sample = width == 1 and not regions.named
    yield width >= max(_MANY_GENES, _LOPSIDED * height), height >= max(_MANY_GENES, _LOPSIDED * width) or one_sample
    yield corner in vocabulary.SAMPLE_IDS and (corner != "sample" or height <= width), False


def _outer(names: list[str]) -> list[str]:
    """Among thousands of genes, whatever else there is stands at one end."""
    return names[:_OUTER_NAMES] + names[_OUTER_NAMES:][-_OUTER_NAMES:]


def _where_found(
    known: Sequence[str], across: list[str], down: list[list[str]], count: Callable[[list[str]], int]
) -> tuple[bool, bool]:
    """Whether the known names are far more in the header, and whether far more among the rows' names."""
    if not known:
        return False, False
    in_header, *in_rows = (count(names) / min(len(names), len(known), 2 * _OUTER_NAMES) for names in (across, *down))
    return in_header > 2 * max(in_rows), max(in_rows) > 2 * in_header


def _has_label(names: list[str]) -> bool:
    found = set(keys(_outer(names)))
    return bool(found & (vocabulary.LABELS | clinical_keys(found)))


def _has_row_of_labels(regions: Regions) -> bool:
    rows = [0] * regions.named + regions.text_rows[:10].tolist()
    texts = (regions.grid.across(row, regions.columns[:_OUTER_NAMES]) for row in rows)
    return any(repeats_like_classes([cell or None for cell in cells]) for cells in texts)


def _columns_behave_as_samples(regions: Regions) -> bool:
    """Whether they are named as samples or replicates are, or differ in level far less than the many rows do."""
    names, width = [regions.names[column] for column in regions.columns], len(regions.columns)
    stems = [match[1] for name in names if (match := _REPLICATE.fullmatch(name))]
    if mostly_match(SAMPLE_NAME, names) or (len(stems) > width / 2 and repeats_like_classes(stems)):
        return True
    if not _LOPSIDED < width < len(regions.rows) / _LOPSIDED:
        return False
    values = regions.grid.values[np.ix_(regions.rows[:_OUTER_NAMES], regions.columns)].ravel()
    return sets_level(np.arange(len(values)) // width, values, share=0.6)
