"""From what the user gave, to the labelled matrix that a sweep runs on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..support.errors import InputError, listing
from .arrays import as_dataset, has_gene_names, require_finite, with_annotations
from .batches import Batches
from .candidates import Candidates, choose_candidates
from .covariates import Covariates, choose_covariates
from .dataset import Dataset
from .design import find_batches, find_groups, given_columns, is_off
from .frames import is_frame
from .grouping import Grouping
from .labelling import classes_of, with_labels
from .matrix import Floats, Values, dense, readable, row_totals
from .names import GeneNames as GeneNames
from .names import (
    column_names,
    described_symbols,
    first_of_each_gene,
    given_symbols,
    listed,
)
from .preparation import Learnt, Preparation, choose_transform
from .recodings import recoding_columns, recoding_note
from .single_cells import are_single_cells
from .sparse import is_sparse
from .splits import Ints, Mask, are_like_donors
from .table import check_size


@dataclass(frozen=True)
class Study:
    """The labelled samples and the candidate genes, with all that a sweep must know about them.

    Attributes:
        data: the input, with its labels.
        rows: the labelled rows of `data`.
        columns: the candidates' columns in `data`: not excluded, measurable, and no reference genes.
        X: data.X[rows][:, columns], transformed. If it is sparse, its parts are arrays, but the whole is not.
        classes: by falling size, then by name.
        labels: for each row, its class's place in `classes`.
        grouping: the rows that every split keeps together.
        include: the columns of X that every panel holds.
        transform, unit: for `apply_transform`.
        reference: the genes that each sample is normalised to.
        notes: what was decided, one sentence each.
        batches: None if there are none.
        symbols: for each column of X, the first that measures the same gene; () if none repeats.
        symbol_of: the gene's symbol, for the names that have one.
        covariates: the clinical columns that enter the model.
        covariate_values: [row, term].
        preparation: how X comes from `data`.
    """

    data: Dataset
    rows: Ints
    columns: Ints
    X: Values
    classes: list[str]
    labels: Ints
    grouping: Grouping
    include: tuple[int, ...]
    transform: str
    unit: float
    reference: list[str]
    notes: list[str]
    batches: Batches | None
    symbols: tuple[int, ...]
    symbol_of: dict[str, str]
    covariates: Covariates
    covariate_values: Floats
    preparation: Preparation

    @property
    def samples(self) -> list[str]:
        """The rows' names."""
        return [self.data.samples[row] for row in self.rows]

    @cached_property
    def missing(self) -> int:
        """How many values the labelled samples lack."""
        return int(row_totals(self.preparation.stored, np.isnan).sum())

    @cached_property
    def of_cells(self) -> bool:
        """Whether the samples look like single cells."""
        return are_single_cells(self.preparation.stored, np.arange(len(self.rows)))

    @property
    def is_swayed_by_depth(self) -> bool:
        """Whether these are cells' counts, whose candidates have so few reads that they also tell a cell's depth."""
        return self.preparation.needs_reads and self.of_cells

    @cached_property
    def has_donors(self) -> bool:
        """Whether the groups each hold many samples of several classes, as donors of cells do."""
        return are_like_donors(self.labels, self.grouping.groups)

    @property
    def learnt_notes(self) -> list[str]:
        """What was decided about the measurable and the reference genes, one sentence each."""
        preparation, reference = self.preparation, tuple(map(self.data.genes.index, self.reference))
        notes = []
        if preparation.needs_reads:
            count = len(np.setdiff1d(preparation.candidates.allowed, reference)) - len(self.columns)
            if count:
                notes.append(f"{count:,} genes have too few reads to measure, and are no candidates.")
        if reference:
            notes.append(f"Each sample is normalised to {listing(self.reference)}.")
            if lacking := np.isnan(preparation.levels(reference)).sum():
                notes.append(f"{lacking} test sample(s) lack one of those genes, so all their values count as missing.")
        return notes

    def gene_names(self, columns: Iterable[int]) -> list[str]:
        """The names of these columns of X."""
        return [self.data.genes[self.columns[column]] for column in columns]

    def learnt_from(self, train: Mask) -> "Study":
        """The same rows, with the measurable genes, reference genes and unit learnt from those in `train` alone.

        It is this very study if nothing differs. Otherwise its columns, `include` and `symbols` may differ too.
        """
        learnt = self.preparation.learn(np.flatnonzero(train), self.labels[train])
        reference = [self.data.genes[column] for column in learnt.reference]
        if (reference, learnt.unit) == (self.reference, self.unit) and np.array_equal(learnt.columns, self.columns):
            return self
        return replace(self, **_learnt_fields(self.data, self.symbol_of, self.preparation, learnt))


def _learnt_fields(
    data: Dataset, symbol_of: dict[str, str], preparation: Preparation, learnt: Learnt
) -> dict[str, Any]:
    """The fields of a Study that depend on what was learnt."""
    return {
        "columns": learnt.columns,
        "X": preparation.values(learnt),
        "include": tuple(np.searchsorted(learnt.columns, preparation.candidates.included).tolist()),
        "unit": learnt.unit,
        "reference": [data.genes[column] for column in learnt.reference],
        "symbols": first_of_each_gene(data.genes, symbol_of, learnt.columns.tolist()),
    }


def prepare(
    X: Any,
    y: Any,
    groups: Any,
    include: GeneNames,
    exclude: GeneNames,
    transform: str | None,
    *,
    batch: Any = None,
    covariates: str | Iterable[str] | None = None,
    reference_genes: GeneNames = None,
    genes: GeneNames = None,
    symbols: Mapping[str, str] | None = None,
    paper: bool = False,
) -> Study:
    """The study that these data and settings make.

    Args:
        X: a `Dataset`, a DataFrame, an AnnData or an array, samples x genes.
        y: a label for each sample, a column's name, or None for the data's own.
        groups: values or a column's name, which add to the individuals that the data show; "none" turns those off.
        include, exclude: genes that every panel holds, or that none does. `include` brings back a column set aside.
        transform: one of `TRANSFORMS`, or None or "auto" to choose from the values.
        batch: values, a column's name or several with commas, "none", or None to recognise technical columns.
        covariates: clinical columns that enter the model.
        reference_genes: "auto", or the genes to normalise each sample to.
        genes: the genes to which the search is limited. Those that the data lack are passed over.
        symbols: each probe's gene symbol.
        paper: take no logarithm except of whole-genome counts, and keep genes with few reads.

    Example:
        >>> X = np.random.default_rng(0).normal(size=(8, 20))
        >>> prepare(X, list("aaaabbbb"), None, None, [0], None).X.shape
        (8, 19)
    """
    include, covariate_names = listed(include), column_names(covariates)
    facts = [*_columns_named(X, [y, groups, batch]), *covariate_names]
    data, notes = with_labels(_read(X, facts, include), y, X, not_labels=facts)
    rows = np.flatnonzero([name is not None for name in data.y])
    classes = classes_of(data.y[rows], data.label)
    number = {name: place for place, name in enumerate(classes)}
    labels = np.array([number[name] for name in data.y[rows]], np.int16)
    if unlabelled := len(data.y) - len(rows):
        notes.append(f"{unlabelled} unlabelled sample{'s' if unlabelled > 1 else ''} left out.")
    if has_gene_names(X) and not isinstance(X, Dataset) and data.annotations:
        notes.append(f"Kept as annotations, not genes: {listing(data.annotations, 20)}.")

    symbol_of = described_symbols(data.descriptions)
    if symbols is not None:
        given = given_symbols(symbols, data.genes)
        symbol_of |= given
        data = replace(data, descriptions=data.descriptions | given)

    candidates, limit_notes = choose_candidates(data, symbol_of, include, exclude, genes, reference_genes)
    stored = _stored(data, rows, candidates)
    candidates, recoding_notes = _without_recodings(candidates, stored, labels, data.genes)
    transform, needs_reads, transform_notes = choose_transform(stored, transform, paper)
    preparation = Preparation(stored, transform, candidates, needs_reads)
    preparation.require_transformable()
    learnt = preparation.learn(np.arange(len(rows)), labels)
    notes += [*limit_notes, *recoding_notes, *transform_notes]

    group_column = given_columns("groups", groups, X, data, rows)
    batch_columns = given_columns("batch", batch, X, data, rows)
    grouping = find_groups(
        group_column, not is_off(groups, data), list(batch_columns), data, rows, labels, classes, preparation, learnt
    )
    batches, batch_notes = find_batches(batch_columns, not is_off(batch, data), data, rows, labels, grouping)
    terms = choose_covariates(covariate_names, data, rows, labels)
    return Study(
        data=data,
        rows=rows,
        transform=transform,
        classes=classes,
        labels=labels,
        grouping=grouping,
        notes=notes + grouping.notes + batch_notes,
        preparation=preparation,
        batches=batches,
        symbol_of=symbol_of,
        covariates=terms,
        covariate_values=terms.values(data)[rows],
        **_learnt_fields(data, symbol_of, preparation, learnt),
    )


def _columns_named(X: Any, per_sample_settings: list[Any]) -> list[str]:
    """The columns that these settings name, or that they are if X is a DataFrame."""
    facts = []
    for setting in per_sample_settings:
        if isinstance(setting, str) and setting.lower() != "none":
            facts += [setting, *column_names(setting)]
        elif is_frame(X) and hasattr(setting, "iloc"):
            name = getattr(setting, "name", None)
            if name is not None and name in X.columns and X[name].equals(setting):
                facts.append(str(name))
    return facts


def _read(X: Any, facts: list[str], include: list[str | int]) -> Dataset:
    """The data, in which none of `facts` is a gene, and every included column is one."""
    included = [name for name in include if isinstance(name, str)]
    if both := [name for name in included if name in facts]:
        raise InputError(f"The label, groups, batch and covariates cannot be included as genes: {listing(both)}.")
    data = with_annotations(as_dataset(X, facts, included), facts)
    require_finite(data)
    return data


def _stored(data: Dataset, rows: Ints, candidates: Candidates) -> Values:
    """The labelled rows. Normalising to reference genes leaves no zeros, so with those the matrix is dense."""
    stored = data.X[rows] if len(rows) < len(data.samples) else data.X
    if is_sparse(stored) and candidates.reference != ():
        if are_single_cells(readable(stored), np.arange(len(rows))):
            raise InputError(
                "Reference genes must be seen in every sample, and single cells miss most of their genes. "
                "For a panel that needs no other genes, use --transform log2."
            )
        check_size(*stored.shape)
        return dense(stored)
    return readable(stored)


def _without_recodings(
    candidates: Candidates, stored: Values, labels: Ints, genes: list[str]
) -> tuple[Candidates, list[str]]:
    members = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    codes = [code for code in recoding_columns(stored, members, candidates.allowed) if code not in candidates.included]
    if not codes:
        return candidates, []
    note = recoding_note(genes[code] for code in codes)
    return replace(candidates, allowed=np.setdiff1d(candidates.allowed, codes)), [note]
