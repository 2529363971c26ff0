"""Each gene's mean, range and explained variance over each split's training rows."""

from math import inf
from typing import NamedTuple

from .algebra import centred
from .team import Array, Work, each, larger, load, packs, prefetch, problems, slot, smaller, splat, store, sync, where

LEAST_RANGE = 1e-150  # below this, the square of a gene's scale would overflow


class Training(NamedTuple):
    """The training rows of a chunk's splits."""

    labels: Array  # [split, sample]: the class, or -1 if the sample does not train
    rows: Array  # [split, place]: the training rows, class by class
    starts: Array  # [split, class]: where each class begins in `rows`, and then where they end


class Moments(NamedTuple):
    """Arrays of [split, gene], padded to whole tiles."""

    mean: Array  # also stands in for missing values
    span: Array  # max - min
    scale: Array  # 1 / span, and 0 for a constant gene
    explained: Array  # the share of the variance that lies between the classes


def load_tile(tile: Array, values: Array, problem: int) -> tuple[int, int]:
    """Transpose a problem's genes, so that packs run across genes. Returns its group of splits and its first gene.

    Beyond the last gene, that one repeats.
    """
    tiles = (values.shape[0] + tile.shape[1] - 1) // tile.shape[1]
    first = problem % tiles * tile.shape[1]
    sync()
    for j in each(0, tile.shape[1]):
        row = values[min(first + j, values.shape[0] - 1)]
        prefetch(values[min(first + j + 2, values.shape[0] - 1)], 0, tile.shape[0])
        for i in range(tile.shape[0]):
            tile[i, j] = row[i]
    sync()
    return problem // tiles, first


def gene_moments(work: Work, out: Moments, values: Array, training: Training, groups: int, tiles: Array) -> None:
    """A problem is a tile of genes, for one of `groups` groups of splits. Scratch: tiles[sample, gene of the tile]."""
    tile, classes = tiles[slot(work)], training.starts.shape[1] - 1
    for problem in problems(work):
        group, first = load_tile(tile, values, problem)
        for s in range(group, training.rows.shape[0], groups):
            labels, rows, starts = training.labels[s], training.rows[s], training.starts[s]
            for j in packs(0, tile.shape[1]):
                total, known, low, high = splat(0.0), splat(0.0), splat(inf), splat(-inf)
                for i in range(tile.shape[0]):  # in file order, as the mean's last bit can decide a tie
                    if labels[i] >= 0:
                        v = load(tile[i], j)
                        total, known = total + where(v == v, v, 0.0), known + where(v == v, 1.0, 0.0)
                        low, high = smaller(v, low), larger(v, high)
                mean = where(known > 0, smaller(larger(total / larger(known, 1.0), low), high), 0.0)
                span = where(high - low > LEAST_RANGE, high - low, 0.0)
                scale = where(span > 0, 1 / larger(span, LEAST_RANGE), 0.0)
                between, squares, drift = splat(0.0), splat(0.0), splat(0.0)
                for c in range(classes):
                    total = splat(0.0)
                    for place in range(starts[c], starts[c + 1]):
                        z = centred(load(tile[rows[place]], j), mean) * scale
                        total, squares = total + z, squares + z * z
                    between, drift = between + total * total * (1 / max(starts[c + 1] - starts[c], 1)), drift + total
                drift = drift * drift * (1 / starts[classes])  # what rounding the mean left over
                store(out.mean[s], first + j, mean)
                store(out.span[s], first + j, span)
                store(out.scale[s], first + j, scale)
                store(out.explained[s], first + j, (between - drift) / where(span > 0, squares - drift, 1.0))
