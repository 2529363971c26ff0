"""How a table's columns of samples resemble each other, so that a column of something else stands out."""

from statistics import median_high, median_low

import numpy as np

from ..data.matrix import Floats
from ..data.values import is_continuous, is_whole

FEWEST_GENES = 10  # to judge a column by its values
_STEPS = 2000  # at which distributions are compared
_SAMPLES_COMPARED = 30
_SAME_ORDER = 0.98  # rounding, and genes with gaps, keep a rank correlation from being 1
_NEAR = 0.25  # by which a sample may be more distant than the others are


class Samples:
    """Some columns of values[gene, column] that are taken for samples.

    Attributes:
        correlation: Spearman's, between two of them as a rule. It says how far they agree on the genes' order.
        distance: Kolmogorov's, between two of them as a rule. It says how far their ranges of values differ.
        have_fractions: most of them are not whole numbers.
        share_order: they agree on which genes are high and which low, as ratios and single cells do not.
    """

    def __init__(self, values: Floats, columns: list[int]) -> None:
        self._values, self._columns = values, np.array(columns[:: len(columns) // _SAMPLES_COMPARED + 1])
        own = values[:, self._columns]
        self._steps = np.sort(own, axis=None)[:: own.size // _STEPS + 1]
        self._orders = np.array([_order(sample) for sample in own.T])
        self._shares = np.array([self._shares_below(sample) for sample in own.T])
        self._far = max(0.5, 3 / np.sqrt(len(values)))  # a distance that chance does not reach
        self.correlation, self.distance = np.median([self._likeness(column) for column in self._columns], axis=0)
        self.have_fractions = median_low(is_continuous(sample[sample != 0, None]) for sample in own.T)
        self.share_order = self.correlation >= 0.5

    def are_a_mixture(self) -> bool:
        """Whether they differ among themselves in two of three ways: in order, in range, and in being whole."""
        distances = np.abs(self._shares[:, None] - self._shares).max(axis=2)
        whole = np.mean([is_whole(self._values[:, column]) for column in self._columns])
        ways = [not self.share_order, (distances > self._far).mean() > 0.4, 0.3 < whole < 0.7]
        return sum(map(bool, ways)) > 1

    def include(self, column: int) -> bool:
        """Whether this column follows them as well as they follow each other."""
        correlation, distance = self._likeness(column)
        return bool(correlation > max(0.8, 0.9 * self.correlation) and distance < self.distance + _NEAR)

    def lack(self, column: int, beyond_doubt: bool = False) -> bool:
        """Whether this column cannot be one of them. Another tissue or a blank is not so `beyond_doubt`."""
        values, genes = self._values[:, column], len(self._values)
        if np.count_nonzero(~np.isnan(values)) < FEWEST_GENES or not np.nanmax(np.abs(values)):
            return False  # an empty library
        correlation, distance = self._likeness(column)
        other_kind = is_whole(values) and self.have_fractions
        other_range = distance > max(self._far, 2 * self.distance)
        same_range = distance < self.distance + _NEAR  # as a sample of another tissue has, whatever its order
        # Two of Fisher's z differ by chance with a variance of 2 / (genes - 3).
        own_z, usual_z = np.arctanh(np.clip([correlation, self.correlation], -0.999, 0.999))
        far_lower = correlation < self.correlation * (0.8 if other_range else 0.4)
        other_order = far_lower and usual_z - own_z > 2.6 * np.sqrt(2 / (genes - 3)) and not same_range
        if not beyond_doubt:
            return bool(other_kind or (other_order if self.share_order else other_range))
        is_faint = np.nanmin(values) >= 0 and np.nanmedian(values) <= np.nanmedian(self._steps)
        is_foreign = (other_kind and correlation < 0.5) or (self.share_order and other_order and other_range)
        return bool(is_foreign and not is_faint)

    def _shares_below(self, values: Floats) -> Floats:
        present = np.sort(values[~np.isnan(values)])
        return np.searchsorted(present, self._steps, "right") / max(len(present), 1)

    def _likeness(self, column: int) -> tuple[float, float]:
        """A column's usual correlation with the other samples, and its distance from the nearer ones."""
        values, others = self._values[:, column], (self._columns != column) | (len(self._columns) == 1)
        correlations = self._orders[others] @ _order(values)
        distances = np.abs(self._shares[others] - self._shares_below(values)).max(axis=1)
        return median_high(correlations), np.sort(distances)[(len(distances) - 1) // 4]


def goes_with_p_value(values: Floats, p_values: Floats) -> bool:
    """Whether these values, or their sizes, order the genes as the p-values do, as a test's statistic does."""
    both = ~np.isnan(values + p_values)
    values, order = values[both], _order(p_values[both])
    correlation = min(_order(values) @ order, _order(np.abs(values)) @ order)
    return len(values) >= FEWEST_GENES and bool(correlation < -_SAME_ORDER)


def _order(values: Floats) -> Floats:
    """Ranks, centred and of length one, so that the product of two is their correlation. Missing is lowest."""
    filled = np.nan_to_num(values, nan=-np.inf)
    ascending = np.sort(filled)
    centred = np.searchsorted(ascending, filled) + np.searchsorted(ascending, filled, "right") - len(values)
    return centred / (np.linalg.norm(centred) or 1)
