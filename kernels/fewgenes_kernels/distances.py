"""Distances between all samples, under each split's own scaling of the genes."""

from typing import NamedTuple

from .algebra import centred, fill
from .team import (
    Array,
    Pack,
    Work,
    double_packs,
    each,
    inline,
    larger,
    load,
    next_pack,
    packs,
    pick,
    prefetch,
    problems,
    slot,
    smaller,
    splat,
    square_root,
    store,
    sync,
    where,
)

DEPTH = 32  # genes handled in one pass over a tile
BATCH = 4096  # genes searched at once for those that need adding


class Base(NamedTuple):
    """The distances over all samples' own means and scales. A scale is never larger than a split's, and may be 0."""

    distances: Array
    mean: Array
    scale: Array


class Gaps(NamedTuple):
    """Sample i lacks genes[starts[i]:starts[i + 1]]."""

    starts: Array
    genes: Array


def refill_gaps(work: Work, out: Array, values: Array, mean: Array, base: Base, gaps: Gaps, squared: bool) -> None:
    """out[split, sample] = what that sample's base distances gain when its gaps take the split's means."""
    width = values.shape[1]
    for problem in problems(work):
        i, s = problem // out.shape[0], problem % out.shape[0]
        for q in range(gaps.starts[i], gaps.starts[i + 1]):
            gene = gaps.genes[q]
            row, old, new, scale = values[gene], base.mean[gene], mean[s, gene], base.scale[gene]
            prefetch(values[gaps.genes[min(q + 3, gaps.genes.shape[0] - 1)]], 0, width)
            for j in packs(0, width):
                v = load(row, j)
                now, before = abs(v - new) * scale, abs(v - old) * scale
                change = (now - before) * (now + before) if squared else now - before
                store(out[s, i], j, load(out[s, i], j) + where(v == v, change, 0.0))


@inline
def _overlap(a: Pack, b: Pack, squared: bool) -> Pack:
    """Either distance is overlap(a, a) + overlap(b, b) - 2 overlap(a, b), which takes one operation fewer a pair.

    For Manhattan the genes are doubled, so that the sum is a fused product and does not wait for the adders.
    """
    return a * b if squared else 0.5 * smaller(a, b)


@inline
def _scale_gene(
    out: Array, own: Array, values: Array, first: int, count: int, mean: float, factor: float, squared: bool
) -> None:
    for j in packs(0, count):
        z = centred(load(values, first + j), mean) * factor
        store(out, j, z)
        store(own, j, load(own, j) + _overlap(z, z, squared))


@inline
def _add_packs(out: Array, i: int, j: int, k: int, left: Array, right: Array, depth: int, squared: bool) -> None:
    a0, a1, a2, a3 = load(out[i], j), load(out[i + 1], j), load(out[i + 2], j), load(out[i + 3], j)
    b0, b1, b2, b3 = load(out[i], k), load(out[i + 1], k), load(out[i + 2], k), load(out[i + 3], k)
    for t in range(depth):
        c, u, v = left[t], load(right[t], j), load(right[t], k)
        c0, c1, c2, c3 = c[i], c[i + 1], c[i + 2], c[i + 3]
        a0, a1 = a0 + _overlap(u, c0, squared), a1 + _overlap(u, c1, squared)
        a2, a3 = a2 + _overlap(u, c2, squared), a3 + _overlap(u, c3, squared)
        b0, b1 = b0 + _overlap(v, c0, squared), b1 + _overlap(v, c1, squared)
        b2, b3 = b2 + _overlap(v, c2, squared), b3 + _overlap(v, c3, squared)
    store(out[i], j, a0)
    store(out[i + 1], j, a1)
    store(out[i + 2], j, a2)
    store(out[i + 3], j, a3)
    store(out[i], k, b0)
    store(out[i + 1], k, b1)
    store(out[i + 2], k, b2)
    store(out[i + 3], k, b3)


@inline
def _add_genes(out: Array, i: int, stop: int, left: Array, right: Array, depth: int, squared: bool) -> None:
    """Add `depth` genes to the overlaps of samples i to i + 3 of `left` with the first `stop` of `right`."""
    for j in double_packs(0, stop):
        k = next_pack(j, stop)
        if k > j:
            _add_packs(out, i, j, k, left, right, depth, squared)
        else:  # written apart, so that the compiler drops the repeated half
            _add_packs(out, i, j, j, left, right, depth, squared)


def sample_distances(
    work: Work, out: Array, values: Array, mean: Array, scale: Array, base: Base, squared: bool,
    sums: Array, panels: Array, extras: Array, picks: Array,
) -> None:  # fmt: skip
    """out[split] = Manhattan or squared Euclidean distances on genes scaled by scale[split].

    Only genes whose scale exceeds the base's are visited, so nothing is taken off the base. `out` comes with the
    result of `refill_gaps`. A problem is one tile of one split's lower triangle.
    Scratch: sums[tile + 2, tile], panels[2, DEPTH, tile], extras[BATCH], picks[BATCH].
    """
    total, extra, picked = sums[slot(work)], extras[slot(work)], picks[slot(work)]
    genes, width = values.shape
    tile = total.shape[1]
    side = (width + tile - 1) // tile
    for problem in problems(work):
        s, row, column = problem // (side * (side + 1) // 2), 0, problem % (side * (side + 1) // 2)
        while column > row:
            row, column = row + 1, column - row - 1
        top, edge, diagonal = row * tile, column * tile, row == column
        height, across = min(tile, width - top), min(tile, width - edge)
        left, right = panels[slot(work), 0], panels[slot(work), 0 if diagonal else 1]
        sync()
        own_left, own_right = total[tile], total[tile if diagonal else tile + 1]
        for i in range(tile + 2):
            fill(total[i], tile, 0.0)
        for first in range(0, genes, BATCH):
            count = min(BATCH, genes - first)
            for j in packs(0, count):  # negated, for `pick`
                mine, shared = load(scale[s], first + j), load(base.scale, first + j)
                more = larger(mine - shared, splat(0.0))
                store(extra, j, 0.0 - (square_root(more * (mine + shared)) if squared else 2 * more))
            count = pick(picked, extra, count, -5e-324)
            for start in range(0, count, DEPTH):
                depth = min(DEPTH, count - start)
                for t in range(depth):
                    gene, factor = first + picked[start + t], extra[picked[start + t]]
                    _scale_gene(left[t], own_left, values[gene], top, height, mean[s, gene], factor, squared)
                    if not diagonal:
                        _scale_gene(right[t], own_right, values[gene], edge, across, mean[s, gene], factor, squared)
                sync()
                for i in range(0, height, 4):
                    for t in range(start + DEPTH + i * DEPTH // height, start + DEPTH + (i + 4) * DEPTH // height):
                        ahead = values[first + picked[min(t, count - 1)]]  # the next pass's genes, a few at a time
                        prefetch(ahead, top, top + height)
                        prefetch(ahead, edge, edge if diagonal else edge + across)
                    stop = i + 4 if diagonal else across
                    if squared:
                        _add_genes(total, i, stop, left, right, depth, True)
                    else:
                        _add_genes(total, i, stop, left, right, depth, False)
                sync()
        for i in range(height):
            for j in each(0, i + 1 if diagonal else across):
                a, b = top + i, edge + j
                added = max(own_left[i] + own_right[j] - 2 * total[i, j], 0.0) if a != b else 0.0
                out[s, a, b] = out[s, b, a] = added + base.distances[a, b] + (out[s, a, b] + out[s, b, a])
