"""Nearest neighbours at every panel size: squared distances grow by one gene at a time."""

from math import inf

from .team import (
    Array,
    Pack,
    Work,
    each,
    inline,
    larger,
    load,
    packs,
    pick,
    positions,
    problems,
    slot,
    smaller,
    splat,
    store,
    sync,
    team_min,
    team_sum,
    where,
)

TIE = 1e-11  # squared distances tie within this share
FARTHEST = 1e300


@inline
def keep_least(first: Pack, second: Pack, third: Pack, new: Pack) -> tuple[Pack, Pack, Pack]:
    """The least three of four, rising."""
    first, new = smaller(new, first), larger(new, first)
    return first, smaller(new, second), smaller(larger(new, second), third)


@inline
def tie_limit(distance: Pack) -> Pack:
    return distance * (1 + TIE) + TIE * TIE


@inline
def closeness(distance: Pack) -> Pack:
    """A fuzzy vote's weight, with the fuzzifier m = 2. It stays finite, and above zero."""
    return 1.0 / smaller(larger(distance, TIE * TIE), FARTHEST)


@inline
def _third_least(distances: Array, count: int) -> float:
    first, second, third = splat(inf), splat(inf), splat(inf)
    for j in packs(0, count):
        first, second, third = keep_least(first, second, third, load(distances, j))
    taken, least = 0.0, 0.0
    while taken < min(3, count):
        least = team_min(first)
        hit = first == least
        taken += team_sum(where(hit, 1.0, 0.0))
        first, second, third = where(hit, second, first), where(hit, third, second), where(hit, inf, third)
    return least


def neighbour_votes(
    work: Work, out: Array, scaled: Array, starts: Array, queries: Array, tested: int, counts: Array, fuzzy: bool,
    rows: Array, picks: Array,
) -> None:  # fmt: skip
    """out[panel, size, class, query] = the class's share of the three nearest samples, and of any as near.

    If `fuzzy`, each votes with its `closeness`.
    A problem is one query of one panel. Scratch: rows[padded samples], picks[samples].
    """
    distances, near, classes = rows[slot(work)], picks[slot(work)], out.shape[2]
    for problem in problems(work):
        panel, t = problem // tested, problem % tested
        trained, count = starts[panel, classes], 0
        for j in packs(0, trained):
            store(distances, j, where(positions(j) < trained, 0.0, inf))
        for k in range(counts.shape[1]):
            for gene in range(count, counts[panel, k]):
                row, value = scaled[panel, gene], queries[panel, gene, t]
                for j in packs(0, trained):
                    gap = load(row, j) - value
                    store(distances, j, load(distances, j) + gap * gap)
            count = counts[panel, k]
            found = pick(near, distances, trained, tie_limit(_third_least(distances, trained)))
            for c in each(0, classes):
                votes, total = 0.0, 0.0
                for q in range(found):
                    weight = closeness(distances[near[q]]) if fuzzy else 1.0
                    votes += weight * ((starts[panel, c] <= near[q]) & (near[q] < starts[panel, c + 1]))
                    total += weight
                out[panel, k, c, t] = votes / total
            sync()
