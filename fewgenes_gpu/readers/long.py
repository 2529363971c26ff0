"""Long tables, which have one row for each sample and gene, as Olink, qPCR machines and tidy data do."""

from dataclasses import replace
from itertools import compress, permutations

import numpy as np

from ..data.dataset import clean_labels
from ..data.labels import find_column
from ..data.matrix import Floats
from ..data.splits import Mask
from ..data.table import LONG, Hints, Table, check_size
from ..data.values import counts_up, sets_level
from ..data.vocabulary import is_technical, names_individuals
from ..support.errors import InputError, listing
from . import vocabulary
from .crossing import (
    ANY_CYCLES,
    VALUES,
    Factor,
    Keys,
    codes_of,
    evenly_repeated,
    find_keys,
    is_constant,
    tells_samples_apart,
)
from .quantities import is_quantity
from .regions import Regions

_NEARLY_ALL = 0.75
_NO_CYCLES = (-1, 0, 999)  # what machines write among cycles for a well that never amplified


def pivot(regions: Regions, hints: Hints) -> Table | None:
    """The table of samples x genes, or None if the rows are not long."""
    regions = _with_stacked_header(regions)
    keys = find_keys(regions, hints)
    if keys is None:
        return None
    each = " and ".join(repr(key.name) for key in keys)
    is_long = f"this is a long table, with one row for each {each} (if not, give --orientation)"
    column = _value_column(regions, keys, hints.value_column, is_long)
    regions.numbers(np.union1d(regions.rows, regions.text_rows), np.array([column]))  # text among them is refused
    values, value_key = regions.grid.values[regions.rows, column], vocabulary.key(regions.name(column))
    are_cycles = ANY_CYCLES.fullmatch(value_key)
    sample, gene = _samples_first(regions, keys, values, hints, is_long)
    others = sorted(set(range(len(regions.names))) - {gene.column, column})
    sample = _with_visits(regions, sample, gene, others, values, hints)
    shape, pairs = (len(sample.levels), len(gene.levels)), sample.pairs_with(gene)
    check_size(*shape, copies=4)
    notes = [f"Each row has the {regions.name(column)!r} of one {sample.name!r} and one {gene.name!r}."]

    is_named = np.outer(list(map(bool, sample.levels)), list(map(bool, gene.levels)))  # empty wells have no names
    rows_a_pair = np.bincount(pairs, minlength=is_named.size).reshape(shape) * is_named
    if rows_a_pair.max() > 1:
        # Wells with one sample's name are no replicates if they differ in their class or time.
        telling = [other for other in others if tells_samples_apart(regions.name(other), hints)]
        if not are_cycles or not all(is_constant(regions, c, pairs) for c in telling):
            row, across = np.unravel_index(rows_a_pair.argmax(), shape)
            raise InputError(
                f"{is_long}, but {sample.levels[row]!r} has several rows for {gene.levels[across]!r}. "
                "Keep one of each, or give each sample a name of its own."
            )
        notes.append("The replicate wells that amplified are averaged.")
    present = ~np.isnan(values)
    if are_cycles and np.count_nonzero(values > 10) > present.sum() / 2:  # so they are no differences of cycles
        present &= ~np.isin(values, _NO_CYCLES)
    sums, counts = (np.bincount(pairs[present], weights, is_named.size) for weights in (values[present], None))
    X = np.divide(sums, counts, out=np.full(len(sums), np.nan), where=counts > 0).reshape(shape)
    if vocabulary.COUNTS.fullmatch(value_key) and (values > 0).all() and not rows_a_pair[is_named].all():
        X[rows_a_pair == 0] = 0
        notes.append("No count is zero, so the pairs that are not listed are taken as zeros.")

    samples, genes = rows_a_pair.any(axis=1), rows_a_pair.any(axis=0)
    table = Table(X[np.ix_(samples, genes)], list(compress(gene.levels, genes)), LONG, only_genes=True, notes=notes)
    table.samples = list(compress(sample.levels, samples))
    _annotate(table, regions, [c for c in others if regions.name(c) != sample.name], sample, samples, hints)
    return table


def _annotate(table: Table, regions: Regions, columns: list[int], sample: Factor, kept: Mask, hints: Hints) -> None:
    """Add those columns that have one value for each of the samples that are `kept`."""
    first_rows = regions.rows[np.unique(sample.codes, return_index=True)[1][kept]]
    for column in columns:
        name, cells = regions.name(column), regions.grid.down(column, first_rows)
        if is_constant(regions, column, sample.codes):
            if len(set(cells)) > 1 or tells_samples_apart(name, hints):
                table.annotate(name, cells)
        elif tells_samples_apart(name, hints):
            _add_labels(table, name, regions.column(column), sample, kept, hints)


def _add_labels(table: Table, name: str, cells: list[str], sample: Factor, kept: Mask, hints: Hints) -> None:
    """A label may be typed in only some of a sample's rows, or in another letter case, but the rows must agree."""
    labels: list[set[str]] = [set() for _ in sample.levels]
    for code, label in zip(sample.codes.tolist(), clean_labels(cells)[0], strict=True):
        if label is not None:
            labels[code].add(label)
    mixed = next((code for code in np.flatnonzero(kept) if len(labels[code]) > 1), None)
    if mixed is None:
        table.annotate(name, [next(iter(own), None) for own in compress(labels, kept)])
        return
    fault = f"the rows of {sample.levels[mixed]!r} disagree on {name!r} ({listing(sorted(labels[mixed]), 3)})"
    if name.casefold() in map(str.casefold, hints.annotations):
        raise InputError(f"{fault}. A sample must have one.")
    table.notes.append(f"Since {fault}, that column is left out.")


def _with_visits(
    regions: Regions, sample: Factor, gene: Factor, others: list[int], values: Floats, hints: Hints
) -> Factor:
    """The samples, where a subject has several: each visit, tissue or treatment has its own rows of all the genes."""
    for column in others:
        pairs = np.unique(sample.pairs_with(gene), return_inverse=True)[1]
        if pairs.max() + 1 == len(pairs):  # none repeats
            break
        name, own = regions.name(column), codes_of(regions, column)
        _, first_rows, codes = np.unique(sample.codes * len(own) + own, return_index=True, return_inverse=True)
        rows_a_pair = np.unique(codes * len(gene.levels) + gene.codes, return_counts=True)[1]
        is_crossed = np.bincount(rows_a_pair).max() >= _NEARLY_ALL * len(first_rows) * len(gene.levels)
        if not is_crossed or len(rows_a_pair) == pairs.max() + 1:
            continue  # a well, a flag or a measurement; or what goes with the subject or the gene
        visits = regions.grid.down(column, regions.rows[first_rows])
        # Under an unknown heading it may also tell replicates apart, or values from their errors.
        may_be_visit = not (is_technical(name) or name.lower().startswith("rep") or sets_level(own, values))
        is_visit = tells_samples_apart(name, hints) or (may_be_visit and names_individuals(sample.name))
        if is_visit and not any(map(is_quantity, visits)):
            subjects = [sample.levels[code] for code in sample.codes[first_rows]]
            levels = [subject and f"{subject}_{visit}" for subject, visit in zip(subjects, visits, strict=True)]
            sample = replace(sample, name=f"{sample.name} and {name}", levels=levels, codes=codes)
    return sample


def _with_stacked_header(regions: Regions) -> Regions:
    """Names that repeat are completed by the rows below them, as Fluidigm writes Ct above Value and Quality."""
    above = regions.text_rows[regions.text_rows < regions.rows[0]].tolist()
    if not above or len(set(regions.names)) == len(regions.names):
        return regions
    upper, lower = (regions.grid.across(row, np.arange(len(regions.names))) for row in [0, *above][-2:])
    names = [f"{first} {second}".strip() for first, second in zip(upper, lower, strict=True)]
    return replace(regions, names=names, text_rows=regions.text_rows[len(above) :])


def _samples_first(regions: Regions, keys: Keys, values: Floats, hints: Hints, is_long: str) -> Keys:
    """Where no name tells which key is the samples, a sample has one label, and genes differ most in level."""
    if keys[0].of_samples:
        return keys
    labels = [column for column, name in enumerate(regions.names) if name in hints.annotations]
    for sample, gene in permutations(keys):
        if labels and all(is_constant(regions, column, sample.codes) for column in labels):
            return sample, gene
    for sample, gene in permutations(keys):
        by_name = gene.of_genes and not sets_level(sample.codes, values)  # a Probe is a sample in German
        if by_name or (sets_level(gene.codes, values) and not sample.of_genes):
            return sample, gene
    raise InputError(f"{is_long}. Name those columns sample and gene, to tell which is which.")


def _value_column(regions: Regions, keys: Keys, wanted: str | None, is_long: str) -> int:
    numeric = {regions.name(c): c for c in regions.columns.tolist() if c not in (keys[0].column, keys[1].column)}
    if wanted is not None:
        return numeric[find_column(wanted, numeric, "--value-column")]

    # A library's size goes with the sample, a detection limit with the gene, and a well's number with neither.
    varying = [name for name, c in numeric.items() if not any(is_constant(regions, c, key.codes) for key in keys)]
    values, indices = regions.grid.values[regions.rows], evenly_repeated(regions)
    measured = [name for name in varying if numeric[name] not in indices and not counts_up(values[:, numeric[name]])]
    pool = varying if measured else list(numeric)
    by_name = ([name for name in pool if value.fullmatch(vocabulary.key(name))] for value in VALUES)
    choices = next(filter(None, by_name), None) or measured or pool
    if len(choices) != 1:
        raise InputError(f"{is_long}. Name its column of values with --value-column: one of {listing(choices, 20)}.")
    return numeric[choices[0]]
