"""Columns among the genes that are no genes: both their names and their values are unlike the others'."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from itertools import compress, count

import numpy as np

from . import vocabulary
from .matrix import Floats, Values, evenly, submatrix, typical_columns
from .scales import is_heavy_tailed
from .splits import Ints, Mask

_TO_SHAPE = str.maketrans(string.ascii_letters + string.digits, 26 * "a" + 26 * "A" + 10 * "9")
_LONG_WORD = re.compile("[Aa]{7}")
# How words are written, and symbols and probes usually are not; as patterns for a name's shape.
_TRAITS = (
    _LONG_WORD,
    re.compile("(?<![9a])aaa|aaa(?![9a])"),  # but not the orf of C9orf72
    re.compile("^a"),
    re.compile("^[^9]*a[^9]*$"),
    re.compile("[Aa][ _.][Aa]{2}|[Aa]{2}[ _.][Aa]"),
    re.compile(r"[ (\[%]|^_"),
)
# No digit, or a small letter: real genes differ so too, so only a column's rounding can confirm these.
_FAINT_TRAITS = (re.compile("^[^9]+$"), re.compile("a"))
_RARE_TRAIT = 0.2
_FREE_FORM = 0.3  # with this share of long words, as among metabolites, no spelling is out of place

_MOST_ROWS = 200
_COMPARED_GENES = 256
_MOST_DECIMALS = 3
_MOST_CODE = 15
# By how many times a column must outdo every gene. The highest gene of unlogged values may well double the next.
_MARGIN = 1.5
_MARGIN_IF_UNLOGGED = 10
_CLEARANCE = 0.15  # as a share of the genes' range; control probes lie just above it


def find_strangers(X: Values, names: Sequence[str], keys: Sequence[str]) -> list[int]:
    """The columns of X that are no genes. `keys` are the names' `vocabulary.keys`."""
    usual = _usual_for_facts(keys)
    shapes = _shapes(names)
    misspelt = _with_rare_traits(shapes, _TRAITS)
    suspects = np.array(sorted(usual | misspelt | _with_rare_traits(shapes, _FAINT_TRAITS)), int)
    if not len(suspects):
        return []
    rows = evenly(np.arange(len(X)), _MOST_ROWS)
    ordinary = np.delete(np.arange(len(names)), suspects)
    values = submatrix(X, rows, suspects)
    decimals = _decimals(values)
    # A name that surely is no gene's needs less from its values, since counts can look like any whole numbers.
    sure = np.array([c in usual and (c in misspelt or keys[c] not in vocabulary.ALSO_GENES) for c in suspects.tolist()])
    may_be_codes = np.array([c in usual and keys[c] not in vocabulary.IDS for c in suspects.tolist()])
    unlike = (sure & (decimals < 2)) | (may_be_codes & (decimals == 0) & _are_small(values))
    if len(ordinary):
        genes = submatrix(X, rows, typical_columns(X, rows, ordinary, _COMPARED_GENES))
        unlike |= _rounded_otherwise(values, decimals, genes)
        clearly_odd_name = np.isin(suspects, list(usual | misspelt))
        unlike |= clearly_odd_name & _out_of_range(X, rows, suspects, ordinary, is_heavy_tailed(genes))
        unlike |= sure & _out_of_the_usual(values, genes)
    return suspects[unlike].tolist()


def _usual_for_facts(keys: Sequence[str]) -> set[int]:
    known = vocabulary.LABELS | vocabulary.IDS | vocabulary.clinical_keys(keys)
    return set(compress(count(), map(known.__contains__, keys)))


def _shapes(names: Sequence[str]) -> list[str]:
    """How each name is written, such as AA99 for TP53. Half a million names have only a few hundred shapes."""
    shapes = "\0".join(names).translate(_TO_SHAPE).split("\0")
    return shapes if len(shapes) == len(names) else [name.translate(_TO_SHAPE) for name in names]


def _with_rare_traits(shapes: list[str], traits: Sequence[re.Pattern[str]]) -> set[int]:
    """The columns whose names have one of the traits that few have; none if the names are free-form."""
    uses = Counter(shapes)
    if sum(uses[shape] for shape in filter(_LONG_WORD.search, uses)) > max(1, _FREE_FORM * len(shapes)):
        return set()
    odd = set()
    for trait in traits:
        having = list(filter(trait.search, uses))
        if sum(uses[shape] for shape in having) <= _RARE_TRAIT * len(shapes):
            odd.update(having)
    return set(compress(count(), map(odd.__contains__, shapes))) if odd else set()


def _decimals(values: Floats) -> Ints:
    """For each column, how many decimals its values need, up to `_MOST_DECIMALS`."""
    decimals = np.zeros(values.shape[1], int)
    for places in range(_MOST_DECIMALS):
        scaled = values * 10**places
        # Single precision, as in AnnData and many files, keeps seven digits.
        decimals += (np.abs(scaled - np.rint(scaled)) > np.minimum(1e-7 * np.abs(scaled), 1e-3)).any(axis=0)
    return decimals


def _are_small(values: Floats) -> Mask:
    return np.fmax.reduce(np.abs(values)) <= _MOST_CODE


def _rounded_otherwise(values: Floats, decimals: Ints, genes: Floats) -> Mask:
    """Whole numbers among fractions, or the like. A gene that is nearly always zero, or at a floor, has no digits."""
    varying = np.fmax.reduce(genes) > np.fmin.reduce(genes)
    if not varying.any():
        return np.zeros(len(decimals), bool)
    usual = _decimals(genes[:, varying])
    has_digits = np.count_nonzero(values > np.fmin.reduce(values), axis=0) >= 3
    fractions_among_counts = (usual.max() == 0) & (np.mean(values > np.floor(values), axis=0) > 0.5)
    return has_digits & ((decimals < usual.min()) | fractions_among_counts)


def _out_of_range(X: Values, rows: Ints, suspects: Ints, ordinary: Ints, unlogged: bool) -> Mask:
    """Whether each suspect varies far more than any gene, or lies outside all their values."""
    some = X[:] if len(rows) == len(X) else X[rows]
    lows, highs = np.fmin.reduce(some), np.fmax.reduce(some)
    lowest, highest = np.fmin.reduce(lows[ordinary]), np.fmax.reduce(highs[ordinary])
    widest = np.fmax.reduce(highs[ordinary] - lows[ordinary])
    low, high = lows[suspects], highs[suspects]
    if unlogged:
        return (high > _MARGIN_IF_UNLOGGED * highest) | ((low < 0) & (lowest >= 0))
    clearance = _CLEARANCE * (highest - lowest)
    return (high - low > _MARGIN * widest) | (low > highest + clearance) | (high < lowest - clearance)


def _out_of_the_usual(values: Floats, genes: Floats) -> Mask:
    """Whether each column's level or spread is past that of all the compared genes."""
    unusual = np.zeros(values.shape[1], bool)
    for ours, theirs in zip(_level_and_spread(values), _level_and_spread(genes), strict=True):
        unusual |= (ours < np.fmin.reduce(theirs)) | (ours > np.fmax.reduce(theirs))
    return unusual


def _level_and_spread(values: Floats) -> tuple[Floats, Floats]:
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    return (low + high) / 2, high - low
