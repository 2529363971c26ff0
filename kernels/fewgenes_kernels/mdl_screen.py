"""Ruling out the many genes that MDL cannot cut, for a pack of splits at a time.

With G(t) = ln(Gamma(t + 1/2) / Gamma(1/2)), t ln t - t lies between G(t) - 0.347 and G(t). Putting G for t ln t in a
cut's gain N * I gives ln Q, where N * I <= ln Q + 0.347, and moving one sample across the cut multiplies Q by a ratio
of counts. So the bound needs neither logarithms nor tables. Missing values are left out of the cut's cost, which
can only lower it.
"""

from typing import NamedTuple

from .sorted_walk import Sorted
from .team import PAD, Array, Work, larger, load, packs, problems, slot, splat, store, store_narrow, where

SLACK = 0.347
BLOCK = 32  # genes in a problem
STRETCH = 16  # samples between rescalings, so that products stay finite


class Columns(NamedTuple):
    """Splits side by side, in tiles. Each PAD columns have the same labels; a spare column trains on nothing."""

    width: int
    labels: Array  # [column // PAD, sample]
    trains: Array  # [tile, sample, column]: 1 or 0
    sizes: Array  # [tile, class, column], and then their sum
    odds: Array  # [tile, column]: a cut needs Q * odds to exceed the number of candidates


def screen_genes(work: Work, hopeless: Array, genes: Sorted, columns: Columns, tallies: Array) -> None:
    """hopeless[gene, column] = 1 where no cut can pay its price. Scratch: tallies[2, class, column of the tile]."""
    left, totals = tallies[slot(work), 0], tallies[slot(work), 1]
    tiles, samples, width = columns.trains.shape
    classes = columns.sizes.shape[1] - 1
    for problem in problems(work):
        first, tile = problem // tiles * BLOCK, problem % tiles
        trains = columns.trains[tile]
        for gene in range(first, min(first + BLOCK, genes.order.shape[0])):
            order, known, gaps = genes.order[gene], genes.known[gene], -1
            for rank in range(known):
                gaps += order[rank] & 1
            for j in packs(0, min(width, columns.width - tile * width)):
                labels, size = columns.labels[(tile * width + j) // PAD], load(columns.sizes[tile, classes], j)
                for c in range(classes):
                    store(left[c], j, splat(0.5))
                    store(totals[c], j, load(columns.sizes[tile, c], j))
                # Q = above / below. A held-out sample takes at most one candidate with it.
                above, below = load(columns.odds[tile], j), larger(size + float(gaps - samples), 1.0)
                for rank in range(known, samples):
                    i = order[rank] >> 1
                    weight, total = load(trains[i], j), load(totals[labels[i]], j)
                    # The last factor covers what the bound loses when a class shrinks.
                    ratio = (size - 0.5) / (total - 0.5) * where(total < 2, 1.42, 1.04)
                    above, size = where(weight > 0, above * ratio, above), size - weight
                    store(totals[labels[i]], j, total - weight)
                passed, hopeful = splat(0.5), splat(0.0)
                for start in range(0, known, STRETCH):
                    above, below = above / below, splat(1.0)
                    for rank in range(start, min(start + STRETCH, known)):
                        i, rises = order[rank] >> 1, float(order[rank] & 1)
                        hopeful += where(above > below, rises, 0.0)
                        weight, mine = load(trains[i], j), load(left[labels[i]], j)
                        above = where(weight > 0, above * (mine * (size - passed)), above)
                        below = where(weight > 0, below * (passed * (load(totals[labels[i]], j) - mine)), below)
                        store(left[labels[i]], j, mine + weight)
                        passed += weight
                store_narrow(hopeless[gene], tile * width + j, where(hopeful > 0, 0.0, 1.0))
