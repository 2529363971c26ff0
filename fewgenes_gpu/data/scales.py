"""What kind of values a matrix holds, and so which transform suits it."""

import numpy as np

from .matrix import Floats, Values, extremes, negative_columns, row_blocks
from .single_cells import are_like_cells

_LOWEST_PEAK = 50  # discretised levels and genotypes are whole numbers too, but stay small
_LOWEST_PEAK_IN_CELLS = 10
FEWEST_LIBRARY_GENES = 10  # the sum of fewer may be no library size
_WHOLE_SHARE = 0.25  # rounding to one decimal makes a tenth of any values whole
_CLIPPED_SHARE = 0.02
_FEWEST_SINGLE_READS = 20
_ZERO_ODDS = 10  # of a zero in the lowest quarter of the genes, over those in the highest
_HIGHEST_LOG = 30  # log2 of a billion
_HEAVY_TAIL = 10  # top over typical magnitude; for normal noise it is 5

_PAPER_FEWEST_GENES = 2000
_PAPER_FEWEST_ZEROS = 0.05


def looks_like_counts(X: Values, sample: Floats) -> bool:
    """Whether X holds counts of reads: raw, estimated, filtered, or from a targeted panel. `sample` is part of X."""
    values = sample[~np.isnan(sample)]
    positive = values[values > 0]
    if not positive.size or are_clipped(values):
        return False
    if np.mean(positive == np.floor(positive)) < _WHOLE_SHARE and not _are_rescaled_reads(sample):
        return False
    lowest_peak = _LOWEST_PEAK_IN_CELLS if are_like_cells(values) else _LOWEST_PEAK
    lowest, highest = extremes(X)
    return highest >= lowest_peak and (lowest >= 0 or negative_columns(X) <= _strays(X))


def are_clipped(values: Floats) -> bool:
    """Whether these are intensities that were raised to a floor."""
    return bool(values.min() > 1 and np.mean(values == values.min()) > _CLIPPED_SHARE)


def reaches_many_reads(values: Floats) -> bool:
    """Whether the values reach higher than logarithms, Ct values and codes do."""
    return bool(values.max() >= _LOWEST_PEAK)


def _are_rescaled_reads(sample: Floats) -> bool:
    return _has_no_part_reads(sample[~np.isnan(sample)]) and _zeros_are_for_want_of_reads(sample)


def _zeros_are_for_want_of_reads(sample: Floats) -> bool:
    """Whether the zeros lie in the low genes, and are at least half as many as Poisson's law gives."""
    seen = sample[:, (sample > 0).any(axis=0)]
    means, zeros = np.nanmean(seen, axis=0), np.count_nonzero(seen == 0, axis=0)
    if zeros.sum() < 0.5 * len(seen) * np.exp(-np.maximum(means, 0)).sum():
        return False
    by_level, quarter = zeros[np.argsort(means)], max(1, len(zeros) // 4)
    low, high = by_level[:quarter].sum() + 0.5, by_level[-quarter:].sum() + 0.5
    cells = quarter * len(seen) + 1
    return bool(low / (cells - low) > _ZERO_ODDS * high / (cells - high))


def _has_no_part_reads(values: Floats) -> bool:
    """Rescaled counts step from none to about one read, whereas TPM, FPKM and intensities fade into zero."""
    if not (values == 0).any():
        return False
    under_half = np.count_nonzero((values > 0) & (values < 0.5))
    about_one = np.count_nonzero((values >= 0.5) & (values < 2))
    return bool(about_one >= _FEWEST_SINGLE_READS and under_half < about_one / 5 and reaches_many_reads(values))


def is_heavy_tailed(sample: Floats) -> bool:
    """Whether a sample of the matrix is too large for logarithms, and its top far above its typical value."""
    sizes = _magnitudes(sample)
    if sizes.size < 3:
        return False
    top = sizes[-max(3, sizes.size // 1000)]  # one or two stray values make no tail
    high_columns = np.count_nonzero((np.abs(sample) > _HIGHEST_LOG).any(axis=0))
    return bool(high_columns > _strays(sample) and top > max(_HIGHEST_LOG, _HEAVY_TAIL * sizes[sizes.size // 2]))


def _strays(X: Values) -> int:
    """How many columns may be no genes, such as an included age, without changing what the matrix is taken for."""
    return min(2, X.shape[1] // 20)


def typical_magnitude(values: Floats) -> float:
    """The median size of the measured values, as a power of two, so that it seldom depends on the rows.

    Zeros are no measurements, and nor are values that were raised to a floor.
    """
    above_floor = values[values > np.fmin.reduce(values, axis=None, initial=np.inf)]
    sizes = _magnitudes(above_floor if above_floor.size else values)
    return float(2 ** np.round(np.log2(sizes[sizes.size // 2]))) if sizes.size else 1.0


def _magnitudes(values: Floats) -> Floats:
    sizes = np.abs(values)
    return np.sort(sizes[sizes > 0])


def are_whole_genome_counts(X: Values) -> bool:
    """The paper preset's counts: 2,000 genes or more, all whole, none negative, 5% zeros, and a peak of 50."""
    if X.shape[1] < _PAPER_FEWEST_GENES:
        return False
    zeros = present = 0
    peak = 0.0
    for block in row_blocks(X):  # the first nearly always settles it
        samples = X[block]
        values = samples[~np.isnan(samples)]
        if (values < 0).any() or (values != np.floor(values)).any():
            return False
        zeros += values.size - int(np.count_nonzero(values))
        present += values.size
        peak = max(peak, float(values.max(initial=0)))
    return peak >= _LOWEST_PEAK and zeros >= _PAPER_FEWEST_ZEROS * present
