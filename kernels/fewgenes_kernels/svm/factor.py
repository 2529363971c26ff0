"""The inverse Cholesky factor R of gram[free, free] + 1, so that R.T @ R is that matrix's inverse.

Adding 1 changes nothing while the duals sum to zero, and makes the matrix definite whenever the free samples
are affinely independent. With the inverse factor, a solve is a product, so no lane waits for another's result.
A sample that leaves keeps its place, as a row and a column of zeros, until the next `factorise`.
"""

import math

from ..algebra import LOWER, column_product, fill, row_products, update_rows
from ..team import (
    PAD,
    Array,
    each,
    inline,
    leader,
    load,
    packs,
    pick,
    positions,
    splat,
    square_root,
    store,
    sync,
    team_sum,
    where,
)
from .state import (
    BETA,
    CEILING,
    ERRORS,
    FLOOR,
    FREE,
    GRADIENT,
    HIGH,
    LOW,
    ONES,
    SAMPLE_AT,
    SPARE,
    SPARE2,
    SPARE3,
    VALUE,
    Svm,
)

RIDGE = 1e-11  # added to each squared pivot: a singular direction is then so long that it runs into a bound


@inline
def _inverse_root(pivot: float) -> float:
    return 1 / math.sqrt(max(pivot, 0.0) + RIDGE)


@inline
def _seat(vectors: Array, place: int, i: int) -> None:
    vectors[VALUE, place], vectors[FLOOR, place] = vectors[BETA, i], vectors[LOW, i]
    vectors[CEILING, place] = vectors[HIGH, i]


@inline
def _eliminate(
    matrix: Array, r: int, start: int, stop: int, pivots: tuple[float, ...], ties: tuple[float, ...]
) -> None:
    """Solve rows r to r + 3 against a 4 x 4 triangle: its inverse diagonal, and what lies off it."""
    for j in packs(start, stop):
        a = load(matrix[r], j) * pivots[0]
        b = (load(matrix[r + 1], j) - ties[0] * a) * pivots[1]
        c = (load(matrix[r + 2], j) - ties[1] * a - ties[3] * b) * pivots[2]
        d = (load(matrix[r + 3], j) - ties[2] * a - ties[4] * b - ties[5] * c) * pivots[3]
        store(matrix[r], j, a)
        store(matrix[r + 1], j, b)
        store(matrix[r + 2], j, c)
        store(matrix[r + 3], j, d)


def factorise(svm: Svm, size: int) -> int:
    """Give the free samples places, and make R, ERRORS and ONES from nothing. Returns the number of places."""
    vectors, upper, inverse, sample_at = svm.vectors, svm.upper, svm.inverse, svm.indices[SAMPLE_AT]
    count = pick(sample_at, vectors[FREE], size, -1.0)
    extra, bias = (count + 3) & -4, vectors[GRADIENT, sample_at[0]]  # two extra columns carry the right-hand sides
    for r in range(0, count, 4):
        start, rows = r & -PAD, (r, r + 1, r + 2, r + 3)
        for p in range(r, r + 4):
            for j in packs(start, extra + 2):
                store(upper[p], j, splat(0.0))
            for j in packs(0, r + 4):
                store(inverse[p], j, where(positions(j) == p, 1.0, 0.0))
        sync()
        last = count - 1
        i0, i1, i2, i3 = (
            sample_at[r],
            sample_at[min(r + 1, last)],
            sample_at[min(r + 2, last)],
            sample_at[min(r + 3, last)],
        )
        for q in each(r, count):
            j = sample_at[q]
            upper[r, q], upper[r + 1, q] = svm.gram[i0, j] + 1, svm.gram[i1, j] + 1
            upper[r + 2, q], upper[r + 3, q] = svm.gram[i2, j] + 1, svm.gram[i3, j] + 1
        for p in each(r, min(r + 4, count)):
            upper[p, extra], upper[p, extra + 1] = vectors[GRADIENT, sample_at[p]] - bias, 1.0
        sync()
        update_rows(upper, rows, start, extra + 2, -1.0, upper, upper, 0, r)
        update_rows(inverse, rows, 0, r, -1.0, upper, inverse, LOWER, r)
        sync()
        p0 = _inverse_root(upper[r, r])  # rows beyond the count get a factor of 0, and so become zeros
        t0, t1, t2 = upper[r, r + 1] * p0, upper[r, r + 2] * p0, upper[r, r + 3] * p0
        p1 = _inverse_root(upper[r + 1, r + 1] - t0 * t0) if r + 1 < count else 0.0
        t3, t4 = (upper[r + 1, r + 2] - t0 * t1) * p1, (upper[r + 1, r + 3] - t0 * t2) * p1
        p2 = _inverse_root(upper[r + 2, r + 2] - t1 * t1 - t3 * t3) if r + 2 < count else 0.0
        t5 = (upper[r + 2, r + 3] - t1 * t2 - t3 * t4) * p2
        p3 = _inverse_root(upper[r + 3, r + 3] - t2 * t2 - t4 * t4 - t5 * t5) if r + 3 < count else 0.0
        sync()
        _eliminate(upper, r, start, extra + 2, (p0, p1, p2, p3), (t0, t1, t2, t3, t4, t5))
        _eliminate(inverse, r, 0, r + 4, (p0, p1, p2, p3), (t0, t1, t2, t3, t4, t5))
    for row in range(VALUE, ONES + 1):
        fill(vectors[row], count, 0.0)
    sync()
    for p in each(0, count):
        _seat(vectors, p, sample_at[p])
        vectors[ERRORS, p], vectors[ONES, p] = upper[p, extra], upper[p, extra + 1]
    sync()
    return count


def admit(svm: Svm, place: int, i: int, error: float) -> float:
    """Free sample i, whose Gram row is current, at the next place. Returns the inverse of its pivot."""
    vectors, inverse, sample_at = svm.vectors, svm.inverse, svm.indices[SAMPLE_AT]
    column, solved = vectors[SPARE], vectors[SPARE2]
    if place % PAD == 0:  # a new pack of places
        for row in range(VALUE, ONES + 1):
            for j in packs(place, place + 1):
                store(vectors[row], j, splat(0.0))
    for p in each(0, place):
        column[p] = svm.gram[i, sample_at[p]] + 1
    sync()
    row_products(solved, inverse, place, column, place, 0)
    sync()
    squares, with_errors, with_ones = splat(0.0), splat(0.0), splat(0.0)
    for j in packs(0, place):
        v = where(positions(j) < place, load(solved, j), 0.0)
        store(solved, j, v)
        squares, with_errors = squares + v * v, with_errors + v * load(vectors[ERRORS], j)
        with_ones += v * load(vectors[ONES], j)
    root = _inverse_root(svm.gram[i, i] + 1 - team_sum(squares))
    error, one = (error - team_sum(with_errors)) * root, (1 - team_sum(with_ones)) * root
    for j in packs(0, place + 1):
        combined = column_product(solved, inverse, j, place, j) if j < place else splat(0.0)
        store(inverse[place], j, where(positions(j) == place, root, combined * -root))
    if leader():
        _seat(vectors, place, i)
        sample_at[place], vectors[FREE, i], vectors[ERRORS, place], vectors[ONES, place] = i, -1.0, error, one
    sync()
    return root


def release(svm: Svm, places: int, place: int) -> None:
    """Take out the sample at `place`, by the rotations that gather its column of R into its own row."""
    vectors, inverse = svm.vectors, svm.inverse
    column, keep, mix, errors, ones = vectors[SPARE], vectors[SPARE2], vectors[SPARE3], vectors[ERRORS], vectors[ONES]
    sync()
    if leader():
        entry = inverse[place, place]
        squares, with_errors, with_ones = entry * entry, entry * errors[place], entry * ones[place]
        column[place], keep[place], mix[place], errors[place], ones[place] = entry, 0.0, 0.0, 0.0, 0.0
        for r in range(place + 1, places):
            entry, error, one = inverse[r, place], errors[r], ones[r]
            norm = 1 / square_root(squares * (squares + entry * entry))
            column[r], keep[r], mix[r] = entry, squares * norm, entry * norm
            errors[r] = (squares * error - entry * with_errors) * norm
            ones[r] = (squares * one - entry * with_ones) * norm
            squares, with_errors, with_ones = (
                squares + entry * entry,
                with_errors + entry * error,
                with_ones + entry * one,
            )
        i = svm.indices[SAMPLE_AT, place]
        vectors[BETA, i] = vectors[FLOOR, place] = vectors[CEILING, place] = vectors[VALUE, place]
        vectors[FREE, i] = 0.0
    sync()
    for j in packs(0, places):
        gathered, stays = splat(0.0), where(positions(j) == place, 0.0, 1.0)
        for r in range(max(place, j), places):
            v = load(inverse[r], j) * stays
            store(inverse[r], j, keep[r] * v - mix[r] * gathered)
            gathered += column[r] * v
    sync()
