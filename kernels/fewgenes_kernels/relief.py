"""ReliefF: each sample's nearest neighbours in every class, then each gene's differences across those pairs."""

from .algebra import centred
from .moments import Moments, Training, load_tile
from .ordering import cutoff
from .team import Array, Work, each, leader, load, nearest, packs, pick, problems, slot, splat, store, sync

NEIGHBOURS = 10
GRID = 1e11  # distances tie when they agree to this share of the largest possible


def weigh_neighbours(work: Work, pairs: Array, training: Training, genes: int, keys: Array) -> None:
    """Turn each row of distances, pairs[split, sample], into the weights of that sample's neighbours.

    Of equally near samples, the earlier is the neighbour. Scratch: keys[padded samples].
    """
    key, samples, classes = keys[slot(work)], training.labels.shape[1], training.starts.shape[1] - 1
    grid = min(GRID, 2.0**51 / samples) / genes
    for problem in problems(work):
        s, i = problem // samples, problem % samples
        mine, rows, starts, row = training.labels[s, i], training.rows[s], training.starts[s], pairs[s, i]
        for c in range(classes if mine >= 0 else 0):
            first, count = starts[c], starts[c + 1] - starts[c]
            wanted = min(NEIGHBOURS, count - (c == mine))
            for q in each(0, count):  # the sample itself comes first, and its pair with itself is never used
                j = rows[first + q]
                key[q] = -1.0 if j == i else nearest(row[j] * grid) * samples + j
            taken = wanted + (c == mine)
            limit = cutoff(key, count, taken, 0) if taken < count else 2.0**53
            others = starts[classes] - (starts[mine + 1] - starts[mine])
            weight = (-1.0 if c == mine else count / max(others, 1)) / (max(wanted, 1) * starts[classes])
            for q in each(0, count):
                row[rows[first + q]] = weight if key[q] <= limit else 0.0
            sync()


def list_pairs(work: Work, partners: Array, counts: Array, pairs: Array, labels: Array, keys: Array) -> None:
    """List each sample's earlier partners, and put the pairs' weights at the start of its row of `pairs`.

    Scratch: keys[2, samples].
    """
    key, weights, samples = keys[slot(work), 0], keys[slot(work), 1], labels.shape[1]
    for problem in problems(work):
        s, i = problem // samples, problem % samples
        earlier = i if labels[s, i] >= 0 else 0
        for j in each(0, earlier):
            weights[j] = pairs[s, i, j] + pairs[s, j, i] if labels[s, j] >= 0 else 0.0
            key[j] = -abs(weights[j])
        count = pick(partners[s, i], key, earlier, -5e-324)
        for q in each(0, count):
            pairs[s, i, q] = weights[partners[s, i, q]]
        sync()
        if leader():
            counts[s, i] = count


def relief_scores(
    work: Work, out: Array, values: Array, moments: Moments, pairs: Array, partners: Array, counts: Array,
    groups: int, tiles: Array,
) -> None:  # fmt: skip
    """Problems are as in `gene_moments`. Scratch: tiles[2, sample, gene of the tile]."""
    raw, tile = tiles[slot(work), 0], tiles[slot(work), 1]
    samples, quarter = tile.shape[0], tile.shape[1] // 4
    for problem in problems(work):
        group, first = load_tile(raw, values, problem)
        for s in range(group, out.shape[0], groups):
            for j in packs(0, tile.shape[1]):
                mean, scale = load(moments.mean[s], first + j), load(moments.scale[s], first + j)
                for i in range(samples):
                    store(tile[i], j, centred(load(raw[i], j), mean) * scale)
            sync()
            for j0 in packs(0, quarter):
                j1, j2, j3 = j0 + quarter, j0 + 2 * quarter, j0 + 3 * quarter
                a, b, c, d = splat(0.0), splat(0.0), splat(0.0), splat(0.0)
                for i in range(samples):
                    z0, z1, z2, z3 = load(tile[i], j0), load(tile[i], j1), load(tile[i], j2), load(tile[i], j3)
                    listed, weights = partners[s, i], pairs[s, i]
                    for q in range(counts[s, i]):
                        other, weight = tile[listed[q]], weights[q]
                        a, b = a + weight * abs(z0 - load(other, j0)), b + weight * abs(z1 - load(other, j1))
                        c, d = c + weight * abs(z2 - load(other, j2)), d + weight * abs(z3 - load(other, j3))
                store(out[s], first + j0, a)
                store(out[s], first + j1, b)
                store(out[s], first + j2, c)
                store(out[s], first + j3, d)
            sync()
