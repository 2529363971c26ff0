"""Which numeric columns of a table with genes in rows are facts about the genes, and so no samples."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, product
from statistics import median_high, median_low

import numpy as np

from ..data.matrix import Floats
from ..data.values import counts_up, is_continuous, is_numeric_id, is_whole
from ..support.errors import InputError, listing
from . import vocabulary
from .matching import best_match
from .regions import Regions

_NOT_SAMPLES = vocabulary.GENE_IDS | vocabulary.GENE_FACTS | vocabulary.DESCRIPTIONS
_LEVELS = vocabulary.LEVEL_WORDS | vocabulary.SUMMARIES
_FEWEST_GENES = 10
_GENES_COMPARED = 2000
_GENES_SUMMED = 100
_SAMPLES_COMPARED = 30


def is_named_as_fact(name: str) -> bool:
    worded = vocabulary.has_word(name, vocabulary.FACT_WORDS) and not name[-1].isdigit()
    return worded or vocabulary.key(name) in _NOT_SAMPLES or bool(vocabulary.DETECTION.search(name))


def sample_columns(regions: Regions, sheet_ids: Sequence[str]) -> list[int]:
    """The columns that are samples: those in the sheet, and those that neither name nor values tell from samples."""
    names, columns = regions.names, regions.columns.tolist()
    matches = best_match([names[column] for column in columns], sheet_ids)
    listed = {column for column, match in zip(columns, matches, strict=True) if match is not None}
    copies = Counter(names)  # a name that repeats, such as "pos" or "average", is a label whatever else it may mean
    named = {column for column in set(columns) - listed if is_named_as_fact(names[column])}
    named = {column for column in named if copies[names[column]] == 1 or vocabulary.DETECTION.search(names[column])}
    values = regions.grid.values[regions.rows[:: len(regions.rows) // _GENES_COMPARED + 1]]
    values[np.isinf(values)] = np.nan  # they are refused later, with their line
    columns = sorted(set(columns) - named - (_starts_and_ends(values) - listed))
    while len(columns) > 1 and columns[0] not in listed and _holds_gene_ids(regions, columns[0]):
        columns = columns[1:]
    if not columns or len(values) < _FEWEST_GENES:
        return columns
    forms = [re.sub(r"\d+", "0", name) for name in names]
    candidates, columns = columns, _without_strangers(values, {column: forms[column] for column in columns}, listed)
    samples = _Samples(values, columns)
    # What is left may as well be the facts: two unrelated columns, or a few of whole numbers before the only sample.
    are_few = len(columns) <= (2 if samples.share_order else 4)
    are_unrelated = len(columns) == 2 < len(candidates) and not samples.share_order
    may_be_facts = are_unrelated or (are_few and not samples.have_fractions and columns[-1] < candidates[-1])
    in_series = samples.have_fractions and min(Counter(forms[column] for column in columns).values()) > 1
    if not listed and (may_be_facts or (samples.are_a_mixture() and not in_series)):
        raise InputError(
            f"the columns {listing(map(regions.name, candidates))} are too unlike each other to be all samples. Name "
            "the samples in a sheet (--labels), or the one column or quantity to read with --value-column."
        )
    # A sample may be called "start" or "IgG Fc". Only a mean would follow the samples as closely as it does.
    misnamed = (c for c in named if not vocabulary.has_word(names[c], _LEVELS) and samples.include(c))
    # Text in the midst of a series, such as <LOD all the way down, is a sample still, and is to be refused as such.
    series = {forms[column] for column in columns if "0" in forms[column]}
    wordy = (c for c in regions.text_columns.tolist() if columns[0] < c < columns[-1] and forms[c] in series)
    return sorted([*columns, *misnamed, *wordy])


def _without_strangers(values: Floats, forms: dict[int, str], listed: set[int]) -> list[int]:
    """Samples are mostly named in series, such as `ctl_1` and `ctl_2`. `forms` are the columns' names, digits aside."""
    series: dict[str | int, list[int]] = {}
    for column, form in forms.items():
        series.setdefault(form or column, []).append(column)
    by_sheet = len(listed) >= len(forms) / 2
    trusted = [some for some in series.values() if (listed.intersection(some) if by_sheet else len(some) > 1)]
    sure = {*chain(*trusted), *listed}
    summaries = _summaries(values, sorted(forms.keys() - sure), [sorted(sure), *trusted])
    kept = [members for members in series.values() if not summaries.issuperset(members)]
    if by_sheet:
        samples = _Samples(values, sorted(sure))
        return [c for c in forms if c in sure or not (c in summaries or samples.lack(c, beyond_doubt=False))]
    for end in (0, -1):  # with no sheet to go by, facts are looked for only before and after the samples
        while len(others := set(chain(*kept)) - set(kept[end])) > len(kept[end]) and listed.isdisjoint(kept[end]):
            samples = _Samples(values, sorted(others & sure if len(others & sure) > len(others) / 2 else others))
            if not all(samples.lack(column, beyond_doubt=len(kept[end]) > 1) for column in kept[end]):
                break
            del kept[end]
    return sorted(chain(*kept))


def _starts_and_ends(values: Floats) -> set[int]:
    """Neighbouring columns of whole numbers, the second always a little past the first, as no two samples are."""
    first, gaps = values[:_GENES_SUMMED, :-1], np.diff(values[:_GENES_SUMMED])
    is_close = (gaps > 0) & (gaps < first / 50) & (gaps == np.floor(gaps)) & (first == np.floor(first))
    starts = np.flatnonzero((is_close.mean(axis=0) > 0.8) & ~(gaps < 0).any(axis=0) & (gaps != gaps[0]).any(axis=0))
    return {*starts.tolist(), *(starts + 1).tolist()} if len(values) >= _FEWEST_GENES else set()


def _holds_gene_ids(regions: Regions, column: int) -> bool:
    values, key = regions.grid.values[regions.rows, column], vocabulary.key(regions.names[column])
    if regions.named and (not key or key in vocabulary.IDS):
        return column == 0 or is_whole(values)
    before_text = column + 1 in regions.text_columns and not vocabulary.DETECTION.search(regions.name(column + 1))
    if column == 0 and (before_text or not len(regions.text_columns)):
        return is_numeric_id(values[~np.isnan(values)])
    return len(values) > _FEWEST_GENES and counts_up(values)


def _summaries(values: Floats, columns: list[int], groups: list[list[int]]) -> set[int]:
    """Those columns that are the mean, median or sum of one of the groups of samples, but for rounding."""
    values, found = values[:: len(values) // _GENES_SUMMED + 1], set()
    for members, summary in product(filter(None, groups), (np.mean, np.median, np.sum)):
        varying = values[np.ptp(values[:, members], axis=1) > 0]  # and so not missing
        own, others = varying[:, columns], varying[:, members]
        agrees = np.abs(own.T - summary(others, axis=1)) < others.std(axis=1) / 20
        for place in np.flatnonzero(agrees.sum(axis=1) > 0.9 * len(varying)):
            if len(np.unique(own[agrees[place], place])) >= _FEWEST_GENES:  # any sample's zeros are the median
                found.add(columns[place])
    return found


class _Samples:
    """How the samples' values resemble each other, in order and in range."""

    def __init__(self, values: Floats, columns: list[int]) -> None:
        self.values, self.columns = values, np.array(columns[:: len(columns) // _SAMPLES_COMPARED + 1])
        own = values[:, self.columns]
        self.steps = np.sort(own, axis=None)[:: own.size // _GENES_COMPARED + 1]
        self.orders, self.shares = (np.array(list(map(describe, own.T))) for describe in (_order, self._shares_below))
        self.correlation, self.distance = np.median([self._likeness(column) for column in self.columns], axis=0)
        self.far = max(0.5, 3 / np.sqrt(len(values)))  # a distance that chance does not reach
        self.have_fractions = median_low(is_continuous(one[one != 0, None]) for one in own.T)
        self.share_order = self.correlation >= 0.5  # ratios and single cells do not

    def are_a_mixture(self) -> bool:
        """Whether they differ among themselves in two of three ways: in order, in range, and in being whole."""
        far_pairs = np.abs(self.shares[:, None] - self.shares).max(axis=2) > self.far
        whole = np.mean([is_whole(self.values[:, column]) for column in self.columns])
        return bool(sum([not self.share_order, far_pairs.mean() > 0.4, 0.3 < whole < 0.7]) > 1)

    def _shares_below(self, values: Floats) -> Floats:
        present = np.sort(values[~np.isnan(values)])
        return np.searchsorted(present, self.steps, "right") / max(len(present), 1)

    def _likeness(self, column: int) -> tuple[float, float]:
        """A column's Spearman correlation with the other samples, and its Kolmogorov distance from the nearer ones."""
        values, others = self.values[:, column], (self.columns != column) | (len(self.columns) == 1)
        correlations = self.orders[others] @ _order(values)
        distances = np.abs(self.shares[others] - self._shares_below(values)).max(axis=1)
        return median_high(correlations), np.sort(distances)[(len(distances) - 1) // 4]

    def include(self, column: int) -> bool:
        """Whether this column follows them as well as they follow each other."""
        correlation, distance = self._likeness(column)
        return bool(correlation > max(0.8, 0.9 * self.correlation) and distance < 0.25 + self.distance)

    def lack(self, column: int, beyond_doubt: bool) -> bool:
        """Whether this column cannot be one of them. Another tissue or a blank is not so `beyond_doubt`."""
        values = self.values[:, column]
        if np.count_nonzero(~np.isnan(values)) < _FEWEST_GENES or not np.nanmax(np.abs(values)):
            return False  # an empty library
        correlation, distance = self._likeness(column)
        other_kind = is_whole(values) and self.have_fractions
        other_range = distance > max(self.far, 2 * self.distance)
        # Fisher's z has a standard error of one over the root of the number of genes.
        own_z, usual_z = np.arctanh(np.clip([correlation, self.correlation], -0.999, 0.999))
        other_order = usual_z - own_z > 4 / np.sqrt(len(values))
        other_order &= correlation < self.correlation * (0.8 if other_range else 0.4)
        if not beyond_doubt:
            return bool(other_kind or (other_order if self.share_order else other_range))
        is_faint = np.nanmin(values) >= 0 and np.nanmedian(values) <= np.nanmedian(self.steps)
        is_foreign = (other_kind and correlation < 0.5) or (self.share_order and other_order and other_range)
        return bool(is_foreign and not is_faint)


def _order(values: Floats) -> Floats:
    """Ranks, centred and of length one, so that the product of two is their correlation. Missing is lowest."""
    filled = np.nan_to_num(values, nan=-np.inf)
    ascending = np.sort(filled)
    centred = np.searchsorted(ascending, filled) + np.searchsorted(ascending, filled, "right") - len(values)
    return centred / (np.linalg.norm(centred) or 1)
