"""Telling a long table by its two crossed columns, of samples and of genes."""

import re
from dataclasses import dataclass
from string import digits

import numpy as np
from numpy.typing import NDArray

from ..data.table import Hints
from ..data.values import is_whole, sets_level
from ..data.vocabulary import clinical_keys, is_technical, names_individuals, words_of
from . import vocabulary
from .matching import count_matches
from .regions import Regions

_MOST_COLUMNS = 100
_FEWEST_GENES = 5  # fewer may be the classes, in a column named "target"
_MOST_REPLICATES = 6
_LEVELS_TO_JUDGE = 200
_TIMES = {"visit", "timepoint", "hour", "day", "week"}
# A cycle threshold, its mean over replicate wells, or Agilent's Ct (dRn).
ANY_CYCLES = re.compile(f"(mean|avg|average)?({vocabulary.CYCLES.pattern})(mean|value|[d\N{INCREMENT}δ]rn?)?")
# Olink writes raw counts beside NPX, so the names of finished values come first.
VALUES = (
    re.compile(f"npx|{vocabulary.CYCLES.pattern}"),
    ANY_CYCLES,
    re.compile("|".join(["expr|abundance|level|concentration|quantity", *(q.pattern for q in vocabulary.QUANTITIES)])),
)


@dataclass(frozen=True)
class Factor:
    """A column's different texts in order of first use, and each row's place among them.

    `of_samples` and `of_genes` say whether its name, or what the caller knows, tells that the texts are such.
    """

    column: int
    name: str
    levels: list[str]
    codes: NDArray[np.intp]
    of_samples: bool
    of_genes: bool

    @classmethod
    def of(cls, regions: Regions, column: int, hints: Hints) -> "Factor":
        name, texts = regions.name(column), regions.column(column)
        places = {text: place for place, text in enumerate(dict.fromkeys(texts))}
        levels, codes = list(places), np.array(list(map(places.__getitem__, texts)))
        first = levels[:_LEVELS_TO_JUDGE]
        in_sheet = len(first) > 2 and count_matches(first, hints.samples) > len(first) / 2
        is_id = vocabulary.key(name) in ("id", "case", "caseid")
        of_samples = in_sheet or is_id or names_individuals(name) or vocabulary.has_word(name, vocabulary.SAMPLE_WORDS)
        of_genes = vocabulary.has_word(name, vocabulary.GENE_WORDS) or any(gene in places for gene in hints.genes)
        return cls(column, name, levels, codes, of_samples, of_genes and not in_sheet)

    def pairs_with(self, other: "Factor") -> NDArray[np.intp]:
        return self.codes * len(other.levels) + other.codes


Keys = tuple[Factor, Factor]  # the samples, then the genes


def codes_of(regions: Regions, column: int) -> NDArray[np.intp]:
    """A number for each row, which is the same where the column's cells are."""
    if column in regions.text_columns:
        return Factor.of(regions, column, Hints()).codes
    return np.unique(regions.grid.values[regions.rows, column], return_inverse=True)[1]


def is_constant(regions: Regions, column: int, groups: NDArray[np.intp]) -> bool:
    """Whether a column has one value within each group of rows."""
    codes, one_of_each = codes_of(regions, column), np.empty(groups.max() + 1, np.intp)
    one_of_each[groups] = codes
    return np.array_equal(codes, one_of_each[groups])


def tells_samples_apart(name: str, hints: Hints) -> bool:
    words = {vocabulary.key(name), *words_of(name)} - {"replicate", "plate", "lane", "target", "status"}
    return name in hints.annotations or bool(words & (vocabulary.LABELS | _TIMES | clinical_keys(words)))


def find_keys(regions: Regions, hints: Hints) -> Keys | None:
    """The columns of samples and of genes, if there are such."""
    if len(regions.names) > _MOST_COLUMNS or not set(regions.names).isdisjoint(hints.genes):
        return None
    id_keys = vocabulary.SAMPLE_IDS | vocabulary.GENE_IDS
    ids = [column for column in regions.columns if vocabulary.key(regions.names[column]) in id_keys]
    columns = dict.fromkeys([*regions.text_columns, *ids, *evenly_repeated(regions)])
    if len(columns) < 2:
        return None
    factors = [Factor.of(regions, column, hints) for column in columns]
    row_ids = [factor for factor in factors if len(factor.levels) == len(regions.rows)]
    # Where each row is a gene of its own, a column of the genes' kinds is no key; nor is the label ever one.
    genes = [factor for factor in row_ids if factor.of_genes] or factors
    genes = [factor for factor in genes if factor.name not in hints.annotations]

    def fitness(keys: Keys) -> tuple[int, bool, int, bool]:
        sample, gene = keys
        readable = not re.search("id$|uniprot|number", vocabulary.key(gene.name))  # Assay rather than OlinkID
        is_well = vocabulary.key(sample.name) in ("well", "wellposition")  # each plate uses the same ones again
        return sample.of_samples + gene.of_genes, not is_well, len(sample.levels) * len(gene.levels), readable

    pairs = ((sample, gene) for sample in factors for gene in genes if sample is not gene)
    return max((keys for keys in pairs if _are_keys(regions, keys, ids, bool(row_ids))), key=fitness, default=None)


def evenly_repeated(regions: Regions) -> list[int]:
    """The columns of whole numbers in which each is about as frequent as the others, as ids are and no measurement."""
    values, found = regions.grid.values[regions.rows[0] :], []
    top_repeats = (values == np.fmax.reduce(values)).sum(axis=0) > 1  # this spares sorting every sample's counts
    for column in regions.columns[top_repeats[regions.columns]].tolist():
        counts = np.unique(values[:, column], return_counts=True)[1]
        is_even = len(counts) > 1 and counts.min() > max(np.median(counts) / 2, 1)
        is_numbered = re.search(r"\d", regions.name(column))  # gene7 or sample3, with a few levels for values
        if is_even and is_whole(values[:, column]) and not is_numbered:
            found.append(column)
    return found


def _are_keys(regions: Regions, keys: Keys, ids: list[int], rows_have_ids: bool) -> bool:
    """The less the columns' names say, the more their values must. `ids` are columns of numeric ids."""
    sample, gene = keys
    numeric = np.setdiff1d(regions.columns, [*ids, sample.column, gene.column]).tolist()
    rows, samples, genes = len(sample.codes), len(sample.levels), len(gene.levels)
    names = [regions.names[column] for column in numeric if regions.names[column] != "CP"]  # ceruloplasmin
    values = [name for name in names if any(v.fullmatch(vocabulary.key(name).rstrip(digits)) for v in VALUES)]  # or Ct1
    if sample.of_samples and gene.of_genes and values and (rows == 1 or (samples <= rows / 2 and genes > 1)):
        return True
    has_value = any(not name[-1].isdigit() for name in values)
    may_be_few = has_value or len(numeric) == 1 or vocabulary.key(gene.name) in vocabulary.GENE_IDS
    if genes < (2 if may_be_few else _FEWEST_GENES) or samples * genes * _MOST_REPLICATES < rows:
        return False
    pairs = len(np.unique(sample.pairs_with(gene)))
    if pairs < 1.5 * max(samples, genes):  # one goes with the other, as a chromosome does with a gene
        return False
    is_crossed = pairs == rows or (pairs == samples * genes and rows % pairs == 0)
    # Patients are crossed with visits too, but those tables have more columns of genes than visits.
    is_narrow = is_crossed and not rows_have_ids and len(numeric) < max(min(samples, genes), 3)
    has_value_word = any(value.fullmatch(word) for name in names for word in words_of(name) for value in VALUES)
    has_value = has_value or (has_value_word and len(numeric) <= 2)
    if gene.of_genes and (has_value or vocabulary.key(gene.name) not in vocabulary.LABELS):  # a target may be a class
        return sample.of_samples or has_value or is_narrow
    # No name says that these are genes, so they must not be something else, and must differ in level as genes do.
    if gene.of_samples or tells_samples_apart(gene.name, Hints()) or is_technical(gene.name):
        return False
    by_shape = is_narrow and gene.column in regions.text_columns  # numbers may be days or doses
    if not by_shape and not (has_value and (sample.of_samples or is_crossed)):
        return False
    varying = (regions.grid.values[regions.rows, c] for c in numeric if not is_constant(regions, c, gene.codes))
    needs_no_proof = len(numeric) == 1 or (len(numeric) == 2 and has_value and sample.of_samples)
    return needs_no_proof or any(sets_level(gene.codes, column) for column in varying)
