"""The arithmetic over the geometric mean of each gene's exponentials. Problems are tiles, as in `gene_moments`."""

import math

from .exponential import exponential, logarithm
from .moments import ROUNDING, Training, has_gaps, load_tile
from .team import (
    Array,
    Pack,
    Work,
    inline,
    larger,
    load,
    nearest,
    packs,
    prefetch,
    problems,
    slot,
    splat,
    store,
    where,
)

STRIDE = 256.0  # exp(x) is kept as exp(x - STRIDE * level) and a whole level, so that it never overflows
LEVEL_DOWN = math.exp(-STRIDE)


@inline
def _log_mean_ratio(powers: Array, levels: Array, j: int, rows: Array, trained: int, mean: Pack, gaps: bool) -> Pack:
    top = other = nearest(mean * (1 / STRIDE))
    for place in range(trained):
        top, other = other, larger(load(levels[rows[place]], j), top)  # in turn, so that neither waits
    top, total, lower, missing = larger(top, other), splat(0.0), splat(0.0), splat(0.0)
    for place in range(trained):
        level, power = load(levels[rows[place]], j), load(powers[rows[place]], j)
        total = where(level == top, total + power, total)
        lower = where(level == top - 1, lower + power, lower)
    for place in range(trained if gaps else 0):
        level = load(levels[rows[place]], j)
        missing += where(level == level, 0.0, 1.0)
    total += lower * LEVEL_DOWN + (missing * exponential(mean - top * STRIDE) if gaps else missing)
    ratio = logarithm(total * (1 / trained)) + (top * STRIDE - mean)
    return where(ratio > ROUNDING * (1.0 + abs(mean)), ratio, 0.0)


def log_mean_ratios(
    work: Work, out: Array, values: Array, means: Array, training: Training, groups: int, tiles: Array
) -> None:
    """out[split, gene] = log(mean(exp(x))) - mean(x). Scratch: tiles[2, sample, gene of the tile].

    A value's exponential is taken once for all splits, in a form that no other sample affects.
    """
    powers, levels, width = tiles[slot(work), 0], tiles[slot(work), 1], tiles.shape[3]
    for problem in problems(work):
        group, first = load_tile(powers, values, problem)
        gaps = has_gaps(powers)
        for i in range(powers.shape[0]):
            for j in packs(0, width):
                level = nearest(load(powers[i], j) * (1 / STRIDE))
                store(levels[i], j, level)
                store(powers[i], j, exponential(load(powers[i], j) - STRIDE * level))
        for s in range(group, out.shape[0], groups):
            rows, trained = training.rows[s], training.starts[s, training.starts.shape[1] - 1]
            prefetch(means[min(s + 1, out.shape[0] - 1)], first, first + width)
            prefetch(out[min(s + 1, out.shape[0] - 1)], first, first + width)
            for j in packs(0, width):
                mean = load(means[s], first + j)
                store(out[s], first + j, _log_mean_ratio(powers, levels, j, rows, trained, mean, gaps))
