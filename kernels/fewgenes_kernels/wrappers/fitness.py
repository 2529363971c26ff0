"""How good a subset is: leave-one-out fuzzy kNN on the training rows, less a price for each gene."""

from math import inf

from ..neighbours import closeness, keep_least, tie_limit
from ..ordering import DECIMALS
from ..team import (
    Array,
    Pack,
    inline,
    lane,
    load,
    nearest,
    pack_size,
    packs,
    positions,
    splat,
    store,
    team_sum,
    where,
)

PRICE = 0.002


@inline
def _measure(gaps: Array, scaled: Array, listed: Array, count: int, trained: int, i: int) -> None:
    """gaps[sample] = its squared distances from the pack of samples at i, in this lane's columns."""
    column = lane() * pack_size()
    for j in range(0, trained, 4):
        a = b = c = d = splat(0.0)
        for q in range(count):
            row = scaled[listed[q]]
            v = load(row, i)
            t, u, w, x = v - row[j], v - row[j + 1], v - row[j + 2], v - row[j + 3]
            a, b, c, d = a + t * t, b + u * u, c + w * w, d + x * x
        store(gaps[j], column, a)
        store(gaps[j + 1], column, b)
        store(gaps[j + 2], column, c)
        store(gaps[j + 3], column, d)
    for j in range(i, i + pack_size()):  # no sample is its own neighbour
        gaps[j, column + j - i] = inf


@inline
def _own_membership(gaps: Array, starts: Array, i: int) -> Pack:
    """Each sample's membership of its own class, over the size of that class."""
    column, classes = lane() * pack_size(), starts.shape[0] - 1
    first, second, third = splat(inf), splat(inf), splat(inf)
    for j in range(starts[classes]):
        first, second, third = keep_least(first, second, third, load(gaps[j], column))
    limit, weights = tie_limit(third), (closeness(first), closeness(second), closeness(third))
    own, everyone = splat(0.0), splat(0.0)
    for c in range(classes):
        total = splat(0.0)
        for j in range(starts[c], starts[c + 1]):
            gap = load(gaps[j], column)
            total += where(
                gap <= first, weights[0], where(gap <= second, weights[1], where(gap <= limit, weights[2], 0.0))
            )
        own = where(positions(i) < float(starts[c]), own, total * (1 / max(starts[c + 1] - starts[c], 1)))
        everyone += total
    return where(positions(i) < float(starts[classes]), own / everyone, 0.0)


def fitness(scaled: Array, starts: Array, listed: Array, count: int, gaps: Array) -> float:
    """Of the genes scaled[listed[:count]], in whole units of the tenth decimal. The whole team calls this.

    Each class weighs the same. Scratch, for each lane: gaps[padded samples, PAD].
    """
    classes, total, present = starts.shape[0] - 1, splat(0.0), 0
    for c in range(classes):
        present += starts[c + 1] > starts[c]
    for i in packs(0, starts[classes]):
        _measure(gaps, scaled, listed, count, starts[classes], i)
        total += _own_membership(gaps, starts, i)
    return nearest((team_sum(total) / present - PRICE * count) * DECIMALS)
