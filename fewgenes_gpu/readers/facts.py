"""Which numeric columns of a table with genes in rows are facts about the genes, and so no samples."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, product

import numpy as np

from ..data.matrix import Floats
from ..data.values import counts_up, is_numeric_id, is_whole
from ..support.errors import InputError, listing
from . import vocabulary
from .matching import best_match
from .regions import Regions
from .resemblance import FEWEST_GENES, Samples, goes_with_p_value

_NOT_SAMPLES = vocabulary.GENE_IDS | vocabulary.GENE_FACTS | vocabulary.DESCRIPTIONS
_LEVELS = vocabulary.LEVEL_WORDS | vocabulary.SUMMARIES
_GENES_COMPARED = 2000
_GENES_SUMMED = 100


def is_named_as_fact(name: str) -> bool:
    worded = vocabulary.has_word(name, vocabulary.FACT_WORDS) and not name[-1].isdigit()
    return worded or vocabulary.key(name) in _NOT_SAMPLES or bool(vocabulary.DETECTION.search(name))


def sample_columns(regions: Regions, sheet_ids: Sequence[str]) -> list[int]:
    """The columns that are samples: those in the sheet, and those that neither name nor values tell from samples."""
    numeric = regions.columns.tolist()
    matches = best_match([regions.names[column] for column in numeric], sheet_ids)
    listed = {column for column, match in zip(numeric, matches, strict=True) if match is not None}
    values = regions.grid.values[regions.rows[:: len(regions.rows) // _GENES_COMPARED + 1]]
    values[np.isinf(values)] = np.nan  # they are refused later, with their line

    named_as_facts = _named_as_facts(regions) - listed
    candidates = sorted(set(numeric) - named_as_facts - (_starts_and_ends(values) - listed))
    while len(candidates) > 1 and candidates[0] not in listed and _holds_gene_ids(regions, candidates[0]):
        del candidates[0]
    if not candidates or len(values) < FEWEST_GENES:
        return candidates

    forms = [re.sub(r"\d+", "0", name) for name in regions.names]  # the same for a series, such as ctl_1 and ctl_2
    statistics = _test_statistics(values, {column: forms[column] for column in candidates}, named_as_facts) - listed
    candidates = [column for column in candidates if column not in statistics]
    columns = _without_strangers(values, {column: forms[column] for column in candidates}, listed)
    samples = Samples(values, columns)
    if not listed and _are_in_doubt(samples, columns, candidates, forms):
        raise InputError(
            f"the columns {listing(map(regions.name, candidates))} are too unlike each other to be all samples. Name "
            "the samples in a sheet (--labels), or the one column or quantity to read with --value-column."
        )
    # A sample may be called "start" or "IgG Fc". Only a mean would follow the samples as closely as it does.
    misnamed = [c for c in named_as_facts if not vocabulary.has_word(regions.names[c], _LEVELS) and samples.include(c)]
    # Text in the midst of a series, such as <LOD all the way down, is a sample still, and is to be refused as such.
    series = {forms[column] for column in columns if "0" in forms[column]}
    wordy = [c for c in regions.text_columns.tolist() if columns[0] < c < columns[-1] and forms[c] in series]
    return sorted(columns + misnamed + wordy)


def _named_as_facts(regions: Regions) -> set[int]:
    """A name that repeats, such as "pos" or "average", is a label whatever else it may mean."""
    names, copies = regions.names, Counter(regions.names)
    named = (column for column in regions.columns.tolist() if is_named_as_fact(names[column]))
    return {column for column in named if copies[names[column]] == 1 or vocabulary.DETECTION.search(names[column])}


def _test_statistics(values: Floats, forms: dict[int, str], facts: set[int]) -> set[int]:
    """The columns in `forms` that are a test's statistic, such as t or F, for a p-value among the `facts`."""
    p_values = [values[:, fact] for fact in facts if not ((values[:, fact] < 0) | (values[:, fact] > 1)).any()]
    if len(p_values) >= len(forms) / 2:  # each sample has its own, of detection
        return set()
    copies = Counter(forms.values())
    lone = [column for column, form in forms.items() if copies[form] == 1]
    found = {column for column in lone if any(goes_with_p_value(values[:, column], p) for p in p_values)}
    return found if len(found) < len(forms) / 2 else set()


def _without_strangers(values: Floats, forms: dict[int, str], listed: set[int]) -> list[int]:
    """The columns in `forms`, less those whose values do not fit. Samples are mostly named in series."""
    series: dict[str | int, list[int]] = {}
    for column, form in forms.items():
        series.setdefault(form or column, []).append(column)
    by_sheet = len(listed) >= len(forms) / 2
    trusted = [some for some in series.values() if (listed.intersection(some) if by_sheet else len(some) > 1)]
    sure = {*chain(*trusted), *listed}
    summaries = _summaries(values, sorted(forms.keys() - sure), [sorted(sure), *trusted])
    if by_sheet:
        samples = Samples(values, sorted(sure))
        return [column for column in forms if column in sure or not (column in summaries or samples.lack(column))]

    kept = [members for members in series.values() if not summaries.issuperset(members)]
    for end in (0, -1):  # with no sheet to go by, facts are looked for only before and after the samples
        while listed.isdisjoint(kept[end]) and _stand_out(values, kept[end], set(chain(*kept)), sure):
            del kept[end]
    return sorted(chain(*kept))


def _stand_out(values: Floats, suspects: list[int], columns: set[int], sure: set[int]) -> bool:
    """Whether a column, or a whole series, is unlike the other columns, which must be more."""
    others = columns.difference(suspects)
    if len(others) <= len(suspects):
        return False
    samples = Samples(values, sorted(others & sure if len(others & sure) > len(others) / 2 else others))
    return all(samples.lack(column, beyond_doubt=len(suspects) > 1) for column in suspects)


def _are_in_doubt(samples: Samples, columns: list[int], candidates: list[int], forms: list[str]) -> bool:
    """Whether the `columns` that are left of the `candidates` may as well be the facts, or still hold some."""
    if len(columns) == 2 and len(candidates) > 2 and not samples.share_order:
        return True
    are_few = len(columns) <= (2 if samples.share_order else 4)
    if are_few and not samples.have_fractions and columns[-1] < candidates[-1]:  # as before a file's only sample
        return True
    all_in_series = min(Counter(forms[column] for column in columns).values()) > 1
    return samples.are_a_mixture() and not (all_in_series and samples.have_fractions)


def _starts_and_ends(values: Floats) -> set[int]:
    """Neighbouring columns of whole numbers, the second always a little past the first, as no two samples are."""
    first, gaps = values[:_GENES_SUMMED, :-1], np.diff(values[:_GENES_SUMMED])
    is_close = (gaps > 0) & (gaps < first / 50) & (gaps == np.floor(gaps)) & (first == np.floor(first))
    starts = np.flatnonzero((is_close.mean(axis=0) > 0.8) & ~(gaps < 0).any(axis=0) & (gaps != gaps[0]).any(axis=0))
    return {*starts.tolist(), *(starts + 1).tolist()} if len(values) >= FEWEST_GENES else set()


def _holds_gene_ids(regions: Regions, column: int) -> bool:
    values, key = regions.grid.values[regions.rows, column], vocabulary.key(regions.names[column])
    if regions.named and (not key or key in vocabulary.IDS):
        return column == 0 or is_whole(values)
    before_text = column + 1 in regions.text_columns and not vocabulary.DETECTION.search(regions.name(column + 1))
    if column == 0 and (before_text or not len(regions.text_columns)):
        return is_numeric_id(values[~np.isnan(values)])
    return len(values) > FEWEST_GENES and counts_up(values)


def _summaries(values: Floats, columns: list[int], groups: list[list[int]]) -> set[int]:
    """Those columns that are the mean, median or sum of one of the groups of samples, but for rounding."""
    values, found = values[:: len(values) // _GENES_SUMMED + 1], set()
    for members, summary in product(filter(None, groups), (np.mean, np.median, np.sum)):
        varying = values[np.ptp(values[:, members], axis=1) > 0]  # and so not missing
        own, others = varying[:, columns], varying[:, members]
        agrees = np.abs(own.T - summary(others, axis=1)) < others.std(axis=1) / 20
        for place in np.flatnonzero(agrees.sum(axis=1) > 0.9 * len(varying)):
            if len(np.unique(own[agrees[place], place])) >= FEWEST_GENES:  # any sample's zeros are the median
                found.add(columns[place])
    return found
