"""Thinning a ranking: a gene is skipped if it points the same way as one that was kept."""

import math

from .algebra import centred, row_products
from .moments import Moments, Training
from .team import Array, Work, each, leader, load, packs, problems, slot, store, sync, team_max, team_sum


def unlike_genes(
    work: Work, out: Array, candidates: Array, limit: float, values: Array, moments: Moments, training: Training,
    units: Array, cosines: Array,
) -> None:  # fmt: skip
    """out[split] = the first candidates whose absolute cosines with each other, once centred, are within `limit`.

    Leaves the rest of out[split] as it was. Scratch: units[padded top, padded samples], cosines[padded top].
    """
    kept, cosine, width = units[slot(work)], cosines[slot(work)], units.shape[2]
    for s in problems(work):
        rows, trained, count = training.rows[s], training.starts[s, training.starts.shape[1] - 1], 0
        for q in range(candidates.shape[1]):
            gene, unit, squares = candidates[s, q], kept[count], 0.0
            row, mean, scale = values[gene], moments.mean[s, gene], moments.scale[s, gene]
            for place in each(0, width):
                unit[place] = z = centred(row[rows[place]], mean) * scale if place < trained else 0.0
                squares += z * z
            length, nearest_cosine = math.sqrt(team_sum(squares)), 0.0
            for j in packs(0, width if length > 0 else 0):
                store(unit, j, load(unit, j) * (1 / length))
            sync()
            row_products(cosine, kept, count, unit, width, width)
            sync()
            for k in each(0, count):
                nearest_cosine = max(nearest_cosine, abs(cosine[k]))
            if team_max(nearest_cosine) <= limit:
                if leader():
                    out[s, count] = gene
                count += 1
                if count == out.shape[1]:
                    break
