"""Fayyad and Irani's discretisation, with a lane for each gene.

Entropies are kept as N * H in fixed point, from a table of t * ln(t). Sums of whole numbers are exact, so a cut
cannot depend on the order of the classes.
"""

from typing import NamedTuple

from .moments import Training
from .sorted_walk import Sorted, walk
from .team import Array, Work, each, inline, own, problems, slot

UNIT = 2.0**40  # one nat
BLOCK = 128  # genes in a problem
NONE = 1 << 62


class Tables(NamedTuple):
    """Functions of a count t."""

    t_log_t: Array  # in UNITs
    step: Array  # t_log_t[t + 1] - t_log_t[t]
    log: Array
    class_price: Array  # ln(3**t - 2)


class Cuts(NamedTuple):
    """Arrays of [split, gene], all 0 for a gene without a cut. Entropies are in nats."""

    count: Array
    information: Array  # between the bins and the class
    entropy: Array  # of the bins
    gain_ratio: Array
    uncertainty: Array  # symmetrical, between the bins and the class
    places: Array  # [split, gene, word]: bit p is set if a bin starts at the p-th training value


@inline
def _count(counts: Array, classes: int, entries: Array, start: int, stop: int) -> None:
    for c in range(classes):
        counts[own(c)] = 0
    for p in range(start, stop):
        counts[own(entries[own(p)] >> 1)] += 1


@inline
def _price_cuts(
    costs: Array, entries: Array, start: int, stop: int, whole: int, left: Array, right: Array, tables: Tables
) -> tuple[int, int]:
    """Put each place's N * E in `costs`; return the least, and the number of candidates. Moves `right` into `left`."""
    least, candidates, cost, entry = NONE, 0, whole - tables.t_log_t[stop - start], entries[own(start)]
    for p in range(start + 1, stop):
        c = own(entry >> 1)
        before, after = left[c], right[c] - 1
        left[c], right[c] = before + 1, after
        cost += tables.step[after] - tables.step[before]
        costs[own(p)], entry = cost, entries[own(p)]
    for p in range(start + 1, stop):
        rises = entries[own(p)] & 1
        here = costs[own(p)] + tables.t_log_t[p - start] + tables.t_log_t[stop - p] + ((rises - 1) & NONE)
        costs[own(p)], least, candidates = here, min(least, here), candidates + rises
    return least, candidates


@inline
def _spread(counts: Array, classes: int, size: int, tables: Tables) -> tuple[int, int]:
    """N * H of some class counts, and how many classes are present."""
    total, present = tables.t_log_t[size], 0
    for c in range(classes):
        total, present = total - tables.t_log_t[counts[own(c)]], present + (counts[own(c)] > 0)
    return total, present


def cut_genes(
    work: Work, out: Cuts, hopeless: Array, column: Array, genes: Sorted, mean: Array, training: Training,
    tables: Tables, lists: Array, tallies: Array,
) -> None:  # fmt: skip
    """A problem is a block of genes in one split, less those that hopeless[gene, column[split]] rules out.

    Scratch, for each lane: lists[3, samples + 1], tallies[3, class].
    """
    entries, ends, costs = lists[slot(work), 0], lists[slot(work), 1], lists[slot(work), 2]
    totals, left, right = tallies[slot(work), 0], tallies[slot(work), 1], tallies[slot(work), 2]
    splits, classes = training.starts.shape[0], training.starts.shape[1] - 1
    for problem in problems(work):
        first, s = problem // splits * BLOCK, problem % splits
        for gene in each(first, min(first + BLOCK, genes.order.shape[0])):
            if hopeless[gene, column[s]]:
                continue
            size = walk(entries, genes, gene, mean[s, gene], training.labels[s])
            for c in range(classes):
                totals[own(c)] = training.starts[s, c + 1] - training.starts[s, c]
            start, stop, waiting, cuts, gained, spread = 0, size, 0, 0, 0, tables.t_log_t[size]
            of_classes = _spread(totals, classes, size, tables)[0]
            while start < size:  # the segments, from left to right; `ends` is the stack of those to come
                whole, present = _spread(totals, classes, stop - start, tables)
                accepted, tolerance = False, stop - start + 16  # about 1e-12 of E
                if present > 1:
                    for c in range(classes):
                        left[own(c)], right[own(c)] = 0, totals[own(c)]
                    cost, candidates = _price_cuts(costs, entries, start, stop, whole, left, right, tables)
                    price = tables.log[candidates] + tables.class_price[present]
                    margin = whole - cost - price * UNIT + present * whole / (stop - start)
                    if cost < whole - tolerance and margin > 2 * cost / (stop - start):
                        # The sides' own price is at least 2 E, which most genes cannot pay.
                        place = start + 1
                        while costs[own(place)] > cost + tolerance:
                            place += 1
                        _count(left, classes, entries, start, place)
                        for c in range(classes):
                            right[own(c)] = totals[own(c)] - left[own(c)]
                        low, low_present = _spread(left, classes, place - start, tables)
                        high, high_present = _spread(right, classes, stop - place, tables)
                        accepted = margin > low_present * low / (place - start) + high_present * high / (stop - place)
                    if accepted:
                        out.places[s, gene, place >> 6] |= 1 << (place & 63)
                        ends[own(waiting)] = stop
                        stop, waiting, cuts, gained = place, waiting + 1, cuts + 1, gained + whole - cost
                        for c in range(classes):
                            totals[own(c)] = left[own(c)]
                if not accepted:
                    start, spread = stop, spread - tables.t_log_t[stop - start]
                    if waiting:
                        waiting -= 1
                        stop = ends[own(waiting)]
                        _count(totals, classes, entries, start, stop)
            if cuts:
                out.count[s, gene] = cuts
                out.information[s, gene], out.entropy[s, gene] = gained / (size * UNIT), spread / (size * UNIT)
                out.gain_ratio[s, gene], out.uncertainty[s, gene] = gained / spread, 2 * gained / (spread + of_classes)
