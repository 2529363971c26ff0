"""A primal active-set method that starts from the last solution, with SMO as its fallback."""

from math import inf

from ..algebra import Genes, fill
from ..team import (
    Work,
    each,
    inline,
    larger,
    leader,
    load,
    packs,
    pick,
    positions,
    slot,
    smaller,
    splat,
    store,
    sync,
    team_argmin,
    team_min,
    team_sum,
    where,
)
from .conjugate import aim
from .factor import admit, factorise, release
from .gram import catch_up
from .smo import smo
from .state import (
    BALANCE,
    BETA,
    CEILING,
    DIRECTION,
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
    TOLERANCE,
    VALUE,
    Svm,
    free_count,
    svm_in,
)

ENTRANTS = 8  # the most violators admitted for one update of the gradient,
SHARE = 0.25  # each with at least this share of the worst violation
CROWD = 128  # with more free samples than this an update costs more, and both rules loosen in proportion
ROUNDS = 10  # for each sample, before SMO takes over
FACTOR_ROUNDS = 1 / 30  # for each free sample: what a new factor costs, in rounds of conjugate gradients
FEWEST_ROUNDS = 6  # that those take with an old factor


@inline
def _step(svm: Svm, places: int, drift: float) -> int:
    """Move to the optimum over the free duals, taking `drift` off their sum. Returns the place that blocks, or -1."""
    vectors = svm.vectors
    errors, ones, direction, value = vectors[ERRORS], vectors[ONES], vectors[DIRECTION], vectors[VALUE]
    across, along = splat(0.0), splat(0.0)
    for j in packs(0, places):
        across, along = across + load(errors, j) * load(ones, j), along + load(ones, j) * load(ones, j)
    shift = (team_sum(across) + drift) / team_sum(along)
    shortest, blockers = splat(1.0), splat(-1.0)
    for j in packs(0, places):
        d = load(direction, j) - shift * load(vectors[BALANCE], j)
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
        store(errors, j, (load(errors, j) - shift * load(ones, j)) * (1 - length))
        store(direction, j, d * (1 - length))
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


@inline
def _worst_violator(svm: Svm, found: int) -> int:
    violators, least, at = svm.indices[PICKED], 0.0, 0.0
    for q in each(0, found):
        slack = svm.vectors[SLACK, violators[q]]
        least, at = smaller(slack, least), where(slack < least, float(violators[q]), at)
    return team_argmin(least, at)[1]


@inline
def _worth_keeping(calm: int, free: int, count: int) -> bool:
    """Whether a factor that needed `calm` rounds without a pivot will beat a new one at the next step too.

    Its cost is spread over several steps, so it is renewed well before the rounds cost as much.
    """
    return max(calm, FEWEST_ROUNDS) < 0.4 * FACTOR_ROUNDS * free and count > 2 * free


def solve(svms: Svm, work: Work, size: int, genes: Genes, count: int, places: int) -> int:
    """Make the duals optimal for the first `count` listed genes. At least one sample is free, before and after.

    Returns -1 on failure. Otherwise the result may be given as `places` when some genes have left, to go on with
    the same factor; 0 makes a new one.
    """
    svm, outdated, pivoted, calm = svm_in(svms, slot(work)), places > 0, True, 0
    free, bias, drift = free_count(svm, size), 0.0, 0.0
    for rounds in range(ROUNDS * size):
        svm = svm_in(svms, slot(work))  # anew, or a GPU would keep every row's address in registers
        if places == 0 or (outdated and rounds > FACTOR_ROUNDS * free):
            places, outdated = factorise(svm, size), False
        elif outdated:
            aim(svm, places, bias, pivoted)
        svm, pivoted = svm_in(svms, slot(work)), False
        vectors = svm.vectors
        while True:
            blocker, drift = _step(svm, places, drift), 0.0
            if blocker < 0 or free == 1:
                break
            release(svm, places, blocker)
            free, pivoted = free - 1, True
        _commit(svm, size, places)
        worst, bias, drift = _check(svm, size, free)
        if worst <= TOLERANCE and abs(drift) <= TOLERANCE:
            return places if _worth_keeping(calm, free, count) else 0
        for j in packs(0, size if outdated else 0):
            store(vectors[SLACK], j, where(load(vectors[FREE], j) < 0, 0.0, load(vectors[SLACK], j)))
        crowding = max(1.0, free / CROWD)
        found = pick(svm.indices[PICKED], vectors[SLACK], size, -max(SHARE / crowding * worst, TOLERANCE))
        # At a vertex, only the worst violator is sure to lead anywhere; with more, the method can cycle.
        for _ in range(min(found, int(ENTRANTS * crowding) if free > 1 else 1)):
            i = _worst_violator(svm, found)
            # Start afresh if rounding left a free sample off its margin, or the factor is full of holes.
            if vectors[FREE, i] or places + 8 >= svm.inverse.shape[0] or places > 2 * free + 8:
                places = 0
                break
            catch_up(svm, size, genes, count, i)
            root = admit(svm, places, i, vectors[GRADIENT, i] - bias)
            places, free, pivoted = places + 1, free + 1, True
            if leader():
                vectors[SLACK, i] = 0.0
            sync()
            if root > 1e3:  # all but singular: settle that before admitting more
                break
        calm += not pivoted
    return 0 if smo(svm, size, genes, count) else -1
