"""What kind of thing a column of values holds."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .matrix import Values

_MOST_NUMBERED_CLASSES = 30
_FEWEST_TO_JUDGE = 5


def is_whole(values: NDArray[np.float64]) -> bool:
    present = values[~np.isnan(values)]
    return bool(present.size and (np.isfinite(present) & (present == np.floor(present))).all())


def is_numeric_id(values: NDArray[np.float64]) -> bool:
    """Whole, not negative, and all different."""
    return is_whole(values) and bool((values >= 0).all()) and len(np.unique(values)) == len(values)


def counts_up(values: NDArray[np.float64]) -> bool:
    return len(values) > 2 and is_whole(values) and bool((np.diff(values) == 1).all())


def is_continuous(matrix: Values) -> bool:
    """Whether whole numbers are so rare here that a row or column of them is no measurement."""
    spread = matrix[:: len(matrix) // 100 + 1, :: matrix.shape[1] // 100 + 1]
    present = spread[~np.isnan(spread)]
    return bool(present.size and (present == np.floor(present)).mean() < 0.2)


def sets_level(groups: NDArray[np.intp], values: NDArray[np.float64], share: float = 0.5) -> bool:
    """Whether the groups explain over this share of the variance of the values' ranks, as genes do."""
    ranks = np.searchsorted(np.sort(values), values)
    means = np.bincount(groups, ranks) / np.bincount(groups)
    return bool(means[groups].var() > share * ranks.var())


def as_numbers(texts: Sequence[str | None]) -> NDArray[np.float64] | None:
    """The texts as numbers, or None if any is not one."""
    try:
        return np.array([np.nan if text is None else float(text.replace(",", ".")) for text in texts])
    except ValueError:
        return None


def are_row_numbers(texts: Sequence[str | None]) -> bool:
    numbers = as_numbers(texts)
    return numbers is not None and counts_up(numbers) and numbers[0] <= 1


def why_not_classes(labels: Sequence[str | None]) -> str | None:
    """What the labels hold instead of classes, or None if they can be classes."""
    present = [label for label in labels if label is not None]
    levels = sorted(set(present))
    if len(present) < _FEWEST_TO_JUDGE:
        return None
    numbers = as_numbers(levels)
    counted = f"({len(levels)} different values in {len(present)} samples)"
    if numbers is not None and not counts_up(np.sort(numbers)):
        rarely_repeated = len(levels) > max(len(present) / 2, 3)
        if rarely_repeated or len(levels) > (_MOST_NUMBERED_CLASSES if is_whole(numbers) else 10):
            return f"measurements {counted}"
    return f"unique ids {counted}" if len(levels) > 0.8 * len(present) else None


def repeats_like_classes(labels: Sequence[str | None]) -> bool:
    """Whether there are several values, and the usual one is shared by two samples or more."""
    present = [label for label in labels if label is not None]
    return 1 < len(set(present)) <= (len(present) + 1) / 2
