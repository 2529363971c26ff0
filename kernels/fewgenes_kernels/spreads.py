"""Measures of how widely each gene's training values spread. Problems are tiles, as in `gene_moments`."""

import math

from .algebra import centred
from .moments import Moments, Training, load_tile
from .team import (
    Array,
    Pack,
    Work,
    each,
    inline,
    larger,
    load,
    nearest,
    packs,
    problems,
    slot,
    splat,
    square_root,
    store,
    sync,
    where,
)

STRIDE = 256.0  # exp(x) is kept as exp(x - STRIDE * level) and a whole level, so that it never overflows
LEVEL_DOWN = math.exp(-STRIDE)
ROUNDING = 1e-13  # a difference below this share of its terms is taken for zero


@inline
def _sums(tile: Array, j: int, rows: Array, start: int, stop: int, mean: Pack, scale: Pack) -> tuple[Pack, Pack]:
    """The sum and the sum of squares of the scaled values in rows[start:stop]."""
    total, squares = splat(0.0), splat(0.0)
    for place in range(start, stop):
        z = centred(load(tile[rows[place]], j), mean) * scale
        total, squares = total + z, squares + z * z
    return total, squares


def gene_spreads(
    work: Work, out: Array, values: Array, moments: Moments, training: Training, fisher: bool, groups: int, tiles: Array
) -> None:
    """out[split, gene] = the standard deviation or, with `fisher`, r / (1 + r) of the Fisher ratio r."""
    tile, classes = tiles[slot(work)], training.starts.shape[1] - 1
    for problem in problems(work):
        group, first = load_tile(tile, values, problem)
        for s in range(group, out.shape[0], groups):
            rows, starts = training.rows[s], training.starts[s]
            for j in packs(0, tile.shape[1]):
                mean, scale = load(moments.mean[s], first + j), load(moments.scale[s], first + j)
                present, means, squared_means, variances, everything = (
                    0.0,
                    splat(0.0),
                    splat(0.0),
                    splat(0.0),
                    splat(0.0),
                )
                for c in range(classes):
                    total, squares = _sums(tile, j, rows, starts[c], starts[c + 1], mean, scale)
                    share = 1 / max(starts[c + 1] - starts[c], 1)
                    centre = total * share
                    means, squared_means = means + centre, squared_means + centre * centre
                    variances, everything = variances + (squares * share - centre * centre), everything + squares
                    present += starts[c + 1] > starts[c]
                if fisher:  # both are sums over the pairs of classes
                    between, within = present * squared_means - means * means, (present - 1) * variances
                    store(out[s], first + j, between / where(between + within > ROUNDING, between + within, 1.0))
                else:
                    spread = square_root(everything * (1 / starts[classes]))
                    store(out[s], first + j, spread * load(moments.span[s], first + j))


def log_mean_ratios(
    work: Work, out: Array, values: Array, moments: Moments, training: Training, groups: int, tiles: Array
) -> None:
    """out[split, gene] = log(mean(exp(x))) - mean(x). Scratch: tiles[3, max(samples, 3), gene of the tile].

    A value's exponential is taken once for all splits, in a form that no other sample affects.
    """
    powers, levels, sums = tiles[slot(work), 0], tiles[slot(work), 1], tiles[slot(work), 2]
    for problem in problems(work):
        group, first = load_tile(powers, values, problem)
        for i in range(powers.shape[0]):
            for j in each(0, powers.shape[1]):
                value = powers[i, j]
                levels[i, j] = level = nearest(value * (1 / STRIDE)) if value == value else value
                powers[i, j] = math.exp(value - STRIDE * level)
        for s in range(group, out.shape[0], groups):
            rows, trained = training.rows[s], training.starts[s, training.starts.shape[1] - 1]
            sync()
            for j in packs(0, powers.shape[1]):
                top, total, missing = nearest(load(moments.mean[s], first + j) * (1 / STRIDE)), splat(0.0), splat(0.0)
                for place in range(trained):
                    top = larger(load(levels[rows[place]], j), top)
                for place in range(trained):
                    mine, power = load(levels[rows[place]], j), load(powers[rows[place]], j)
                    total += where(mine == top, power, where(mine == top - 1, power * LEVEL_DOWN, 0.0))
                    missing += where(mine == mine, 0.0, 1.0)
                store(sums[0], j, top * STRIDE)
                store(sums[1], j, total)
                store(sums[2], j, missing)
            sync()
            for j in each(0, powers.shape[1]):
                mean = moments.mean[s, first + j]
                imputed = sums[2, j] * math.exp(mean - sums[0, j]) if sums[2, j] else 0.0
                ratio = math.log((sums[1, j] + imputed) / trained) + (sums[0, j] - mean)
                out[s, first + j] = ratio if ratio > ROUNDING * (1 + abs(mean)) else 0.0
