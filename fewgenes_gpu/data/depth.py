"""Which genes have enough reads to measure. The others tell a library's depth, even as counts per million."""

import numpy as np

from .matrix import Floats, Values, count_reaching
from .single_cells import are_single_cells
from .splits import Ints, Mask

# As in edgeR's filterByExpr: ten reads, in 70% of as many samples as the smallest class has.
_FEWEST_READS = 10
_SHARE_OF_CLASS = 0.7
_FEWEST_SAMPLES = 2
_MOST_BIAS = 0.01  # by which depth alone may make a gene seem to differ between classes: 1%
# Single cells have few reads of any gene, so there a gene need only be seen: in a tenth of a class, as Seurat 4 asks
# of a marker.
_SHARE_OF_CELL_TYPE = 0.1


def measurable(counts: Values, libraries: Floats, rows: Ints, labels: Ints) -> Mask:
    """For each gene, whether enough of these rows would have enough reads of it at the shallow libraries' depth.

    The rows' `labels` give only each class's size and depth, so a gene that only one class expresses is kept.
    """
    depths = [libraries[rows[labels == label]] for label in np.unique(labels)]
    smallest_class = min(map(len, depths))
    needed = np.full(len(counts), np.inf)
    if are_single_cells(counts, rows):
        needed[rows] = 1
        share = _SHARE_OF_CELL_TYPE
    else:
        shallow = np.median(np.sort(libraries[rows])[: max(smallest_class, 3)])
        needed[rows] = _reads_needed(depths) * libraries[rows] / shallow
        share = _SHARE_OF_CLASS
    return count_reaching(counts, needed) >= max(_FEWEST_SAMPLES, share * smallest_class)


def _reads_needed(depths: list[Floats]) -> float:
    """The log of a count of m reads is too low by about 1 / 2m, so classes of unequal depth need more reads."""
    typical = [np.median(of_class) for of_class in depths]
    return float(max(_FEWEST_READS, (1 - min(typical) / max(typical)) / (2 * _MOST_BIAS)))
