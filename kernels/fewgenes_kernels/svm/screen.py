"""Rough weights of all remaining genes, from 16-bit copies of them, with a bound on the error."""

from ..algebra import Genes, centred
from ..team import (
    NARROW_PAD,
    Array,
    crews,
    inline,
    larger,
    load,
    narrow_packs,
    narrow_product,
    narrow_zero,
    nearest,
    packs,
    prefetch,
    splat,
    store,
    store_narrow,
    store_sums,
    sync,
    team_max,
    team_sum,
    where,
)
from .state import BETA, HIGH, LOW, Svm

LARGEST = 32767.0
SUMS = 2.0**31  # a weight's terms, without their signs, must add up to less
FEW_SAMPLES = 160  # with more, a dual is kept as two digits, or too many genes would stay in doubt


@inline
def _digits(size: int) -> int:
    return 1 if size <= FEW_SAMPLES else 2


def levels_for(size: int) -> float:
    """The steps in a gene's range. They balance the genes' rounding against the duals'."""
    return min(LARGEST, nearest((SUMS / size) ** (_digits(size) / (_digits(size) + 1))))


@inline
def round_genes(out: Array, svm: Svm, size: int, genes: Genes, levels: float) -> None:
    total = genes.values.shape[0]
    for gene in range(total):
        row, centre, scale = genes.values[gene], genes.centre[gene], genes.scale[gene] * levels
        prefetch(genes.values[min(gene + 2, total - 1)], 0, size)
        for j in packs(0, size):
            trains = load(svm.vectors[LOW], j) < load(svm.vectors[HIGH], j)
            store_narrow(out[gene], j, where(trains, nearest(centred(load(row, j), centre) * scale), 0.0))


@inline
def _add_up(out: Array, rough: Array, r: int, duals: Array, ahead: int) -> None:
    """Four genes' products with the duals, while the two from `ahead` are fetched, unless that is -1."""
    a = b = c = d = narrow_zero()
    for j in narrow_packs(rough.shape[1]):
        if ahead >= 0:
            prefetch(rough[ahead], 2 * j, 2 * j + 2 * NARROW_PAD)
        a, b = a + narrow_product(rough[r], duals, j), b + narrow_product(rough[r + 1], duals, j)
        c, d = c + narrow_product(rough[r + 2], duals, j), d + narrow_product(rough[r + 3], duals, j)
    store_sums(out, r, a, b, c, d)


@inline
def screen(
    keys: Array, svm: Svm, size: int, rough: Array, duals: Array, count: int, levels: float
) -> tuple[float, float, float]:
    """Put rough sizes of the weights in keys[0]. Returns their unit, a bound on their error, and the duals' total."""
    beta, digits = svm.vectors[BETA], _digits(size)
    mass, largest, support = splat(0.0), splat(0.0), splat(0.0)
    for j in packs(0, size):
        v = abs(load(beta, j))
        mass, largest, support = mass + v, larger(v, largest), support + where(v > 0, 1.0, 0.0)
    total, used, room = team_sum(mass) + 1e-100, team_sum(support), SUMS / levels - size
    factor = min(LARGEST / (team_max(largest) + 1e-100), room / total)
    base = min(LARGEST, nearest(2 * room / size) - 1) if digits == 2 else 1.0
    for j in packs(0, size):
        scaled = load(beta, j) * factor
        store_narrow(duals[0], j, nearest(scaled))
        store_narrow(duals[1], j, nearest((scaled - nearest(scaled)) * base))
    sync()
    for r in crews(count):
        if digits == 1:
            _add_up(keys[0], rough, r, duals[0], -1)
        else:
            _add_up(keys[0], rough, r, duals[0], min(r + 8, count))
            _add_up(keys[1], rough, r, duals[1], min(r + 10, count))
    sync()
    for j in packs(0, count):
        store(keys[0], j, abs(load(keys[0], j) * base + load(keys[1], j) if digits == 2 else load(keys[0], j)))
    sync()
    return 1 / (factor * base * levels), 0.5 * (factor * base * total + used * levels) + used, total
