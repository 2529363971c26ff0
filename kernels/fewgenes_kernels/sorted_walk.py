"""Each gene is sorted once. A split then reads its training rows off that order."""

from typing import NamedTuple

from .team import Array, Work, each, inline, leader, own, problems, slot, sync, team_sum

MOST_SAMPLES = 2**15 - 1  # a sample's number and a flag share 16 bits


class Sorted(NamedTuple):
    values: Array  # [gene, sample]
    order: Array  # [gene, rank]: 2 * sample, plus 1 if its value exceeds the one before; missing values come last
    known: Array  # [gene]: how many values are not missing


def mark_steps(work: Work, genes: Sorted, copies: Array) -> None:
    """Turn `order` from a plain argsort into its final form, and fill `known`. Scratch: copies[sample]."""
    ranked, samples = copies[slot(work)], genes.order.shape[1]
    for gene in problems(work):
        values, order, missing = genes.values[gene], genes.order[gene], 0
        for rank in each(0, samples):
            ranked[rank] = order[rank]
        sync()
        for rank in each(0, samples):
            value = values[ranked[rank]]
            order[rank] = 2 * ranked[rank] + ((rank == 0) | (value > values[ranked[max(rank - 1, 0)]]))
            missing += value != value
        known = samples - int(team_sum(float(missing)))
        if leader():
            genes.known[gene] = known


@inline
def _copy_run(out: Array, count: int, rises: int, order: Array, ranks: range, tags: Array) -> tuple[int, int]:
    for rank in ranks:
        entry = order[rank]
        tag = tags[entry >> 1]
        rises |= entry & 1
        out[own(count)] = 2 * tag + rises
        skipped = tag >> 63  # all ones if the sample does not train
        count, rises = count + 1 + skipped, rises & skipped
    return count, rises


def walk(out: Array, genes: Sorted, gene: int, mean: float, tags: Array) -> int:
    """List the samples whose tag is not negative, by rising value, with `mean` for missing values.

    An entry is 2 * tag, plus 1 if its value exceeds the one before. `out` is private to the lane, and has one
    spare place. Returns the count.
    """
    order, values, known, samples = genes.order[gene], genes.values[gene], genes.known[gene], genes.order.shape[1]
    if known == samples:
        return _copy_run(out, 0, 1, order, range(samples), tags)[0]
    low, high = 0, known
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if values[order[middle] >> 1] < mean else (low, middle)
    count, _ = _copy_run(out, 0, 1, order, range(low), tags)
    before = count
    count, rises = _copy_run(out, count, 1, order, range(known, samples), tags)
    after = count
    count, _ = _copy_run(out, count, rises, order, range(low, known), tags)
    if before < after < count:
        while tags[order[low] >> 1] < 0:
            low += 1
        if values[order[low] >> 1] == mean:
            out[own(after)] &= -2
    return count
