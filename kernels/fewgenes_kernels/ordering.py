"""Finding the few smallest or best of many values, without sorting them all."""

import math
from math import inf

from .team import (
    PAD,
    Array,
    Work,
    each,
    inline,
    larger,
    leader,
    load,
    nearest,
    packs,
    padded,
    pick,
    positions,
    problems,
    slot,
    smaller,
    splat,
    store,
    sync,
    team_max,
    team_min,
    team_sum,
    where,
)

DECIMALS = 1e10  # scores are compared at ten decimals
LEAST = 1e-300  # stands for zero among logarithms


def cutoff(values: Array, count: int, wanted: int, spare: int) -> float:
    """A limit that `wanted` to `wanted + spare` of values[:count] do not exceed, or more if ties force it.

    The values are whole numbers below 2**52, or infinite; at least `wanted` are finite. The padding is overwritten.
    """
    for j in each(count, padded(count)):
        values[j] = inf
    sync()
    least, most = splat(inf), splat(-inf)
    for j in packs(0, count):
        v = load(values, j)
        least, most = smaller(v, least), larger(where(v < inf, v, -inf), most)
    low, high = team_min(least) - 1, team_max(most)
    if wanted == 1:
        return low + 1
    below, within, tries = 0.0, float(count), 0
    while high - low > 1 and within > wanted + spare:
        # Interpolation is quick on smooth values, and halving now and then bounds the worst case.
        share = 0.5 if tries > 2 and tries & 1 else (wanted + 0.5 * spare - below) / (within - below)
        middle = min(max(nearest(low + share * (high - low)), low + 1), high - 1)
        hits, more = splat(0.0), splat(0.0)
        for j in packs(0, count):
            hits, more = more, where(load(values, j) <= middle, hits + 1.0, hits)  # in turn, so that neither waits
        found, tries = team_sum(hits + more), tries + 1
        if found < wanted:
            low, below = middle, found
        else:
            high, within = middle, found
    return high


@inline
def _key(score: float, relative: bool) -> float:
    """A whole number that falls as the score rises."""
    return nearest((math.log(max(score, LEAST)) if relative else score) * -DECIMALS)


@inline
def _shortlist(out: Array, scores: Array, genes: int, top: int, relative: bool, negated: Array, keys: Array) -> int:
    """List the genes that can be among the `top`: those as good as the best of half of 2 * top groups."""
    groups = min(padded(2 * top), genes & -PAD)
    for j in packs(0, genes):
        store(negated, j, 0.0 - load(scores, j))
    if groups < top:
        return pick(out, negated, genes, inf)
    for j in packs(0, groups):
        best = load(scores, j)
        for start in range(groups, genes - groups + 1, groups):
            best = larger(load(scores, start + j), best)
        store(keys, j, best)
    sync()
    for group in each(0, groups):
        keys[group] = _key(keys[group], relative)
    floor = (cutoff(keys, groups, top, top // 4) + 2) / -DECIMALS
    if relative:
        floor = math.exp(floor) if floor > math.log(LEAST) else -inf
    return pick(out, negated, genes, -floor)


def best_genes(
    work: Work, out: Array, scores: Array, relative: bool, explained: Array, genes: int, keys: Array, lists: Array
) -> None:
    """out[split] = the best genes in order: by score, then by explained variance, then the earlier one.

    Scores lie within ±100,000, or else are `relative`: not negative, and compared by their logarithms.
    Scratch: keys[2, padded genes], lists[2, genes + 1].
    """
    key, second, top = keys[slot(work), 0], keys[slot(work), 1], out.shape[1]
    listed, picked = lists[slot(work), 0], lists[slot(work), 1]
    for s in problems(work):
        count = _shortlist(listed, scores[s], genes, top, relative, key, second)
        for q in each(0, count):
            key[q], second[q] = _key(scores[s, listed[q]], relative), _key(explained[s, listed[q]], False)
        for level in range(2):
            sync()
            limit = cutoff(key, count, top, 0)
            for j in packs(0, count):  # only the genes at the limit are still undecided
                v, tie_break = load(key, j), load(second, j) if level == 0 else positions(j)
                store(key, j, where(v < limit, -2 * DECIMALS, where(v == limit, tie_break, inf)))
        sync()
        pick(picked, key, count, cutoff(key, count, top, 0))
        for q in each(0, padded(top)):
            key[q] = -_key(scores[s, listed[picked[q]]], relative) if q < top else -inf
            second[q] = -_key(explained[s, listed[picked[q]]], False) if q < top else -inf
        sync()
        for q in range(top):
            ahead = splat(0.0)
            for j in packs(0, top):
                v, w = load(key, j), load(second, j)
                on_tie = where(w == second[q], where(positions(j) < q, 1.0, 0.0), where(w > second[q], 1.0, 0.0))
                ahead += where(v == key[q], on_tie, where(v > key[q], 1.0, 0.0))
            place = int(team_sum(ahead))
            if leader():
                out[s, place] = listed[picked[q]]
        sync()


def first_distinct(work: Work, out: Array, candidates: Array, seen: Array) -> None:
    """out[split] = the first distinct genes among candidates[split], then -1. Scratch: seen[genes]."""
    last_seen_in = seen[slot(work)]
    for s in problems(work):
        if leader():
            count = 0
            for q in range(candidates.shape[1]):
                gene = candidates[s, q]
                if gene >= 0 and count < out.shape[1] and last_seen_in[gene] != s + 1:
                    out[s, count], last_seen_in[gene] = gene, s + 1
                    count += 1
            for q in range(count, out.shape[1]):
                out[s, q] = -1
