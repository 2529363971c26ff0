"""From stored values to those that the methods see, and all that this learns across samples."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..support.checks import one_of
from ..support.errors import InputError
from .candidates import Candidates
from .depth import measurable
from .levels import factor_dominates, factor_goes_with_class, has_common_factor
from .matrix import Floats, Values, row_sums, sample_of, some_of_each_class, submatrix
from .reference import steady_genes
from .scales import FEWEST_LIBRARY_GENES, are_whole_genome_counts, is_heavy_tailed, looks_like_counts, typical_magnitude
from .single_cells import are_single_cells
from .sparse import SparseMatrix
from .splits import Ints
from .transforms import LOGARITHMS, TRANSFORMS, require_transformable, sample_levels, transformed_columns

_WHY = {
    "log-cpm": "The values look like raw counts, so log2 counts per million are used; --transform decides by hand.",
    "asinh": "The values are not logged and have a long tail, so their asinh, a logarithm that takes zero and negative "
    "values, is used; --transform decides by hand.",
    "factor": "The samples differ mostly by a factor that all genes share, as libraries of unequal depth do, so log2 "
    "counts per million are used; --transform decides by hand.",
    "levels": "The values are not logged and the samples differ in their overall level, so their asinh, a logarithm "
    "that takes zero, is used; --transform decides by hand.",
}
_LEVEL_ROWS = 200


def choose_transform(X: Values, transform: str | None, paper: bool) -> tuple[str, bool, list[str]]:
    """The transform, whether genes with few reads are to be left out, and a note if the choice was not the user's."""
    asked = one_of("transform", "auto" if transform is None else transform, ("auto", *TRANSFORMS))
    if asked != "auto" and (paper or asked != "log-cpm"):
        return asked, False, []
    if paper:
        return ("log-cpm", False, [_WHY["log-cpm"]]) if are_whole_genome_counts(X) else ("none", False, [])
    sample = submatrix(X, *sample_of(X, np.arange(len(X))))
    few_genes = X.shape[1] < FEWEST_LIBRARY_GENES
    counts = looks_like_counts(X, sample) and (not few_genes or factor_dominates(sample, few_genes=True))
    if asked == "log-cpm":
        return asked, counts, []
    if counts:
        return "log-cpm", True, [_WHY["log-cpm"]]
    if factor_dominates(sample, few_genes):
        return "log-cpm", False, [_WHY["factor"]]
    if is_heavy_tailed(sample):
        return "asinh", False, [_WHY["asinh"]]
    return ("asinh", False, [_WHY["levels"]]) if has_common_factor(sample) else ("none", False, [])


@dataclass(frozen=True)
class Learnt:
    """What is learnt across samples. Columns are those of the stored matrix."""

    columns: Ints  # the candidates, in rising order
    reference: tuple[int, ...]
    unit: float


@dataclass(frozen=True)
class Preparation:
    """What the user's settings fix, whichever samples train. Columns are those of `stored`."""

    stored: Values  # the labelled samples, with every gene
    transform: str
    candidates: Candidates
    needs_reads: bool  # whether genes with too few reads are left out

    @cached_property
    def libraries(self) -> Floats:
        return row_sums(self.stored)

    def learn(self, rows: Ints, labels: Ints) -> Learnt:
        """The candidates, reference genes and unit that these rows, with these labels, give."""
        columns = self.candidates.allowed
        if self.needs_reads:
            kept = measurable(self.stored, self.libraries, rows, labels)
            kept[self.candidates.included] = True
            columns = columns[kept[columns]]
            if not len(columns):
                raise InputError(
                    "No gene has enough reads in enough samples to be measured. "
                    "If the values are not counts, choose a --transform."
                )
        reference = self.candidates.reference
        if reference is None or (not reference and self._level_tells_the_class(rows, labels)):
            pool = np.setdiff1d(columns, self.candidates.included)
            reference = tuple(steady_genes(self.stored, rows, labels, pool, self.transform))
        if reference:
            columns = np.setdiff1d(columns, reference)
        if not len(columns):
            raise InputError("No gene is left to choose from.")
        return Learnt(columns, reference, self._unit(rows, reference))

    def _level_tells_the_class(self, rows: Ints, labels: Ints) -> bool:
        """Whether asinh, which leaves each sample its overall level, would make every gene go with the class."""
        if self.transform != "asinh" or isinstance(self.stored, SparseMatrix):
            return False
        some = some_of_each_class(labels, _LEVEL_ROWS)
        return factor_goes_with_class(submatrix(self.stored, rows[some], sample_of(self.stored, rows)[1]), labels[some])

    def _unit(self, rows: Ints, reference: tuple[int, ...]) -> float:
        """The typical value for asinh; for log2, what a stored value of 1 becomes in a typical sample."""
        if self.transform == "asinh":
            some_rows, some_columns = sample_of(self.stored, rows)
            levels = self.levels(reference)
            return typical_magnitude(submatrix(self.stored, some_rows, some_columns) / levels[some_rows, None])
        # In a cell one read is hundreds per million, and the step from none to one would drown all other differences.
        if (self.transform in LOGARITHMS and reference) or (self.needs_reads and are_single_cells(self.stored, rows)):
            return typical_magnitude(1 / self.levels(reference)[rows])
        return 1.0

    def require_transformable(self) -> None:
        """Refuse what `apply_transform` would."""
        reference = self.candidates.reference or ()
        require_transformable(self.transform, self.stored, self.levels(reference), has_reference=bool(reference))

    def levels(self, reference: tuple[int, ...]) -> Floats:
        """What each sample is normalised to; NaN if it lacks a reference gene."""
        return sample_levels(self.transform, self.stored, reference) if reference else self._plain_levels

    @cached_property
    def _plain_levels(self) -> Floats:
        return sample_levels(self.transform, self.stored, ())

    def values(self, learnt: Learnt) -> Values:
        """Every row's values of the candidates. A row that lacks a chosen reference gene has none."""
        unchanged = self.transform == "none" and not learnt.reference
        if unchanged and len(learnt.columns) == self.stored.shape[1]:
            return self.stored
        levels = self.levels(learnt.reference)
        return transformed_columns(self.transform, self.stored, learnt.columns, levels, learnt.unit)
