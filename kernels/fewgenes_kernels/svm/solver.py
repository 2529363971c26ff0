"""A primal active-set method that starts from the last solution, with SMO as its fallback."""

from math import inf

from ..algebra import Genes, column_product, fill
from ..team import (
    each,
    inline,
    larger,
    leader,
    load,
    packs,
    pick,
    positions,
    smaller,
    splat,
    store,
    sync,
    team_argmin,
    team_min,
    team_sum,
    where,
)
from .factor import RIDGE, admit, factorise, release
from .gram import catch_up
from .state import (
    BETA,
    CEILING,
    ERRORS,
    FLOOR,
    FREE,
    GRADIENT,
    HIGH,
    LOW,
    MOVED,
    ONES,
    PICKED,
    SAMPLE_AT,
    SLACK,
    SPARE,
    VALUE,
    Svm,
)

TOLERANCE = 1e-10  # the largest violation of the KKT conditions, and the largest sum of the duals
SNAP = 1e-9  # a dual this near a bound is on it
ENTRANTS = 8  # the most violators admitted for one update of the gradient,
SHARE = 0.25  # each with at least this share of the worst violation
ROUNDS = 10  # for each sample, before SMO takes over
SMO_STEPS = 20_000_000


@inline
def set_label(svm: Svm, i: int, label: float) -> None:
    """Start sample i at a dual of zero. Its label is 1, -1, or 0 if it takes no part."""
    vectors = svm.vectors
    vectors[LOW, i], vectors[HIGH, i], vectors[GRADIENT, i] = min(label, 0.0), max(label, 0.0), label
    vectors[BETA, i] = vectors[FREE, i] = 0.0


@inline
def _step(svm: Svm, places: int, drift: float) -> int:
    """Move to the optimum over the free duals, taking `drift` off their sum. Returns the place that blocks, or -1."""
    vectors = svm.vectors
    errors, ones, direction, value = vectors[ERRORS], vectors[ONES], vectors[SPARE], vectors[VALUE]
    across, along = splat(0.0), splat(0.0)
    for j in packs(0, places):
        across, along = across + load(errors, j) * load(ones, j), along + load(ones, j) * load(ones, j)
    shift = (team_sum(across) + drift) / team_sum(along)
    for j in packs(0, places):
        store(errors, j, load(errors, j) - shift * load(ones, j))
    sync()
    shortest, blockers = splat(1.0), splat(-1.0)
    for j in packs(0, places):
        d = column_product(errors, svm.inverse, j, places, j)
        store(direction, j, d)
        room = where(d > 0, load(vectors[CEILING], j), load(vectors[FLOOR], j)) - load(value, j)
        length = where(d == 0, inf, abs(room / where(d == 0, 1.0, d)))
        shortest, blockers = smaller(length, shortest), where(length < shortest, positions(j), blockers)
    length, blocker = team_argmin(shortest, blockers)
    for j in packs(0, places):
        d, old, floor, ceiling = load(direction, j), load(value, j), load(vectors[FLOOR], j), load(vectors[CEILING], j)
        new = smaller(larger(old + length * d, floor), ceiling)
        new = where(positions(j) == blocker, where(d > 0, ceiling, floor), new)
        store(value, j, new)
        store(vectors[MOVED], j, load(vectors[MOVED], j) + (new - old))
        store(errors, j, load(errors, j) * (1 - length))
    return blocker


@inline
def _commit(svm: Svm, size: int, places: int) -> None:
    """Bring BETA and GRADIENT up to date with the moves."""
    vectors, sample_at, last = svm.vectors, svm.indices[SAMPLE_AT], places - 1
    gradient, moved = vectors[GRADIENT], vectors[MOVED]
    sync()
    for p in range(0, places, 4):
        r0, r1 = svm.gram[sample_at[p]], svm.gram[sample_at[min(p + 1, last)]]
        r2, r3 = svm.gram[sample_at[min(p + 2, last)]], svm.gram[sample_at[min(p + 3, last)]]
        c0, c1, c2, c3 = moved[p], moved[p + 1], moved[p + 2], moved[p + 3]
        for j in packs(0, size):
            total = (c0 * load(r0, j) + c1 * load(r1, j)) + (c2 * load(r2, j) + c3 * load(r3, j))
            store(gradient, j, load(gradient, j) - total)
    for p in each(0, places):
        if vectors[FLOOR, p] < vectors[CEILING, p]:
            vectors[BETA, sample_at[p]] = vectors[VALUE, p]
    sync()
    fill(moved, places, 0.0)


@inline
def _check(svm: Svm, size: int, free: int) -> tuple[float, float, float]:
    """Put each sample's KKT violation, negated, in SLACK. Returns the worst, the bias and the sum of the duals."""
    vectors = svm.vectors
    margins, duals = splat(0.0), splat(0.0)
    for j in packs(0, size):
        margins += where(load(vectors[FREE], j) < 0, load(vectors[GRADIENT], j), 0.0)
        duals += load(vectors[BETA], j)
    bias, drift, least = team_sum(margins) / free, team_sum(duals), splat(0.0)
    for j in packs(0, size):
        error, beta = load(vectors[GRADIENT], j) - bias, load(vectors[BETA], j)
        up, down = where(beta < load(vectors[HIGH], j), error, 0.0), where(beta > load(vectors[LOW], j), error, 0.0)
        slack = smaller(0.0 - up, down)
        store(vectors[SLACK], j, slack)
        least = smaller(slack, least)
    return -team_min(least), bias, drift


def extremes(svm: Svm, size: int, snap: float) -> tuple[float, int, float, int]:
    """The largest gradient among duals that can rise, and the least among those that can fall, with their samples."""
    vectors = svm.vectors
    sync()
    top, top_at, bottom, bottom_at = splat(inf), splat(0.0), splat(inf), splat(0.0)
    for j in packs(0, size):
        gradient, beta = load(vectors[GRADIENT], j), load(vectors[BETA], j)
        up = where(beta + snap < load(vectors[HIGH], j), 0.0 - gradient, inf)
        down = where(beta - snap > load(vectors[LOW], j), gradient, inf)
        top, top_at = smaller(up, top), where(up < top, positions(j), top_at)
        bottom, bottom_at = smaller(down, bottom), where(down < bottom, positions(j), bottom_at)
    (largest, rises), (least, falls) = team_argmin(top, top_at), team_argmin(bottom, bottom_at)
    return -largest, rises, least, falls


@inline
def intercept(svm: Svm, size: int) -> float:
    """The middle of the optimal biases."""
    largest, _, least, _ = extremes(svm, size, SNAP)
    return least if largest == -inf else largest if least == inf else (largest + least) / 2


def smo(svm: Svm, size: int, genes: Genes, count: int) -> bool:
    """Slow, but it starts from zero and needs no factor."""
    vectors, gram, beta = svm.vectors, svm.gram, svm.vectors[BETA]
    sync()
    for i in each(0, size):
        set_label(svm, i, vectors[LOW, i] + vectors[HIGH, i])
    for _ in range(SMO_STEPS):
        largest, i, least, k = extremes(svm, size, 0.0)
        catch_up(svm, size, genes, count, i)
        catch_up(svm, size, genes, count, k)
        if largest - least <= TOLERANCE:
            for j in each(0, size):
                vectors[FREE, j] = -1.0 if vectors[LOW, j] < beta[j] < vectors[HIGH, j] or j == i else 0.0
            sync()
            return True
        length = (largest - least) / max(gram[i, i] + gram[k, k] - 2 * gram[i, k], RIDGE)
        length = min(length, min(vectors[HIGH, i] - beta[i], beta[k] - vectors[LOW, k]))
        sync()
        if leader():
            beta[i], beta[k] = min(beta[i] + length, vectors[HIGH, i]), max(beta[k] - length, vectors[LOW, k])
        for j in packs(0, size):
            store(vectors[GRADIENT], j, load(vectors[GRADIENT], j) - length * (load(gram[i], j) - load(gram[k], j)))
    return False


def solve(svm: Svm, size: int, genes: Genes, count: int) -> bool:
    """Make the duals optimal for the first `count` listed genes. At least one sample is free, before and after."""
    vectors, violators = svm.vectors, svm.indices[PICKED]
    places, free, drift = 0, 0, 0.0
    for _ in range(ROUNDS * size):
        if places == 0:
            places = free = factorise(svm, size)
        while True:
            blocker, drift = _step(svm, places, drift), 0.0
            if blocker < 0 or free == 1:
                break
            release(svm, places, blocker)
            free -= 1
        _commit(svm, size, places)
        worst, bias, drift = _check(svm, size, free)
        if worst <= TOLERANCE and abs(drift) <= TOLERANCE:
            return True
        found = pick(violators, vectors[SLACK], size, -max(SHARE * worst, TOLERANCE))
        # At a vertex, only the worst violator is sure to lead anywhere; with more, the method can cycle.
        for _ in range(min(found, ENTRANTS if free > 1 else 1)):
            least, at = 0.0, 0.0
            for q in each(0, found):
                slack = vectors[SLACK, violators[q]]
                least, at = smaller(slack, least), where(slack < least, float(violators[q]), at)
            i = team_argmin(least, at)[1]
            # Start afresh if rounding left a free sample off its margin, or the factor is full of holes.
            if vectors[FREE, i] or places + 8 >= svm.inverse.shape[0] or places > 2 * free + 8:
                places = 0
                break
            catch_up(svm, size, genes, count, i)
            root = admit(svm, places, i, vectors[GRADIENT, i] - bias)
            places, free = places + 1, free + 1
            if leader():
                vectors[SLACK, i] = 0.0
            sync()
            if root > 1e3:  # all but singular: settle that before admitting more
                break
    return smo(svm, size, genes, count)
