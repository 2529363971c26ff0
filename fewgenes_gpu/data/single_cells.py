"""Telling single cells from bulk libraries, which need far more reads of a gene to measure it."""

import numpy as np

from .matrix import Floats, Values, row_sums, sample_of, submatrix
from .splits import Ints

_FEWEST_CELLS = 200  # fewer may be shallow libraries, which need the bulk rule against false signals
_ZEROS_IN_CELLS = 0.8  # single cells have more, and bulk libraries up to two thirds
_ZEROS_IN_CHOSEN_GENES = 0.25  # cells have more even in a targeted panel, or in their highest genes
_FEW_READS = 10  # in a bulk library, most genes that are seen have more
_NEARLY_ALL = 0.9
_READS_IN_A_CELL = 20_000  # a droplet gives a few thousand, and even a shallow bulk library 100,000
_HIGHEST_GENOTYPE = 2


def are_single_cells(counts: Values, rows: Ints) -> bool:
    """Whether these rows look like cells. All rows count as to their number, so that a fold is judged as its study."""
    if len(counts) < _FEWEST_CELLS:
        return False
    some_rows, some_columns = sample_of(counts, rows)
    sample = submatrix(counts, some_rows, some_columns)
    if are_like_cells(sample):
        return True
    return _share_of_low_counts(sample) > 0.5 and bool(np.median(row_sums(counts[some_rows])) < _READS_IN_A_CELL)


def are_like_cells(values: Floats) -> bool:
    """Whether these values are nearly all zero, or are counts that are nearly all of a few reads."""
    return bool(np.mean(values == 0) > _ZEROS_IN_CELLS) or _share_of_low_counts(values) > _NEARLY_ALL


def _share_of_low_counts(values: Floats) -> float:
    """Among the values above zero; 0 if they have too few zeros to be cells' counts, or are genotypes."""
    if np.mean(values == 0) <= _ZEROS_IN_CHOSEN_GENES or not (values > _HIGHEST_GENOTYPE).any():
        return 0.0
    seen = values[values > 0]
    return float(np.mean((seen == np.floor(seen)) & (seen < _FEW_READS)))
