"""The inverse Cholesky factor R of gram[free, free] + 1, so that R.T @ R is that matrix's inverse.

Adding 1 changes nothing while the duals sum to zero, and makes the matrix definite whenever the free samples
are affinely independent. With the inverse factor, a solve is a product, so no lane waits for another's result.
A sample that leaves keeps its place, as a row and a column of zeros, until the next `factorise`.
"""

import math

from ..algebra import fill, row_products, update_rows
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
    team_size,
    team_sum,
    where,
)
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
    ONES,
    SAMPLE_AT,
    SPARE,
    SPARE2,
    SPARE3,
    SPARE4,
    VALUE,
    Svm,
)

BAND = 64  # rows factorised together, so that large factors are read from cache
CANCELLING = 1e4  # from this condition on, DIRECTION and BALANCE are made afresh, not updated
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


@inline
def _load_rows(svm: Svm, r: int, count: int, extra: int) -> None:
    """Start rows r to r + 3: the Gram matrix with two extra columns for the right-hand sides, and the identity."""
    vectors, upper, sample_at, last = svm.vectors, svm.upper, svm.indices[SAMPLE_AT], count - 1
    for p in range(r, r + 4):
        for j in packs(r & -PAD, extra + 2):
            store(upper[p], j, splat(0.0))
        for j in packs(0, r + 4):
            store(svm.inverse[p], j, where(positions(j) == p, 1.0, 0.0))
    sync()
    a, b = svm.gram[sample_at[r]], svm.gram[sample_at[min(r + 1, last)]]
    c, d = svm.gram[sample_at[min(r + 2, last)]], svm.gram[sample_at[min(r + 3, last)]]
    for q in each(r, count):
        j = sample_at[q]
        upper[r, q], upper[r + 1, q], upper[r + 2, q], upper[r + 3, q] = a[j] + 1, b[j] + 1, c[j] + 1, d[j] + 1
    for p in each(r, min(r + 4, count)):
        upper[p, extra], upper[p, extra + 1] = vectors[GRADIENT, sample_at[p]] - vectors[GRADIENT, sample_at[0]], 1.0


@inline
def _subtract_finished(svm: Svm, top: int, bottom: int, first: int, last: int, width: int) -> None:
    """Take the finished rows first:last out of the rows top:bottom, a window of columns at a time."""
    window = max(BAND, 2 * team_size())
    for start in range(top & -PAD, width, window):
        for r in range(top, bottom, 4):
            rows, stop = (r, r + 1, r + 2, r + 3), min(start + window, width)
            update_rows(svm.upper, rows, max(start, r & -PAD), stop, -1.0, svm.upper, svm.upper, first, last, False)
    for start in range(0, last, window):
        for r in range(top, bottom, 4):
            rows, stop = (r, r + 1, r + 2, r + 3), min(start + window, last)
            update_rows(svm.inverse, rows, start, stop, -1.0, svm.upper, svm.inverse, first, last, True)
    sync()


@inline
def _finish_rows(svm: Svm, r: int, count: int, width: int) -> None:
    upper = svm.upper
    p0 = _inverse_root(upper[r, r])  # rows beyond the count get a factor of 0, and so become zeros
    t0, t1, t2 = upper[r, r + 1] * p0, upper[r, r + 2] * p0, upper[r, r + 3] * p0
    p1 = _inverse_root(upper[r + 1, r + 1] - t0 * t0) if r + 1 < count else 0.0
    t3, t4 = (upper[r + 1, r + 2] - t0 * t1) * p1, (upper[r + 1, r + 3] - t0 * t2) * p1
    p2 = _inverse_root(upper[r + 2, r + 2] - t1 * t1 - t3 * t3) if r + 2 < count else 0.0
    t5 = (upper[r + 2, r + 3] - t1 * t2 - t3 * t4) * p2
    p3 = _inverse_root(upper[r + 3, r + 3] - t2 * t2 - t4 * t4 - t5 * t5) if r + 3 < count else 0.0
    sync()
    _eliminate(upper, r, r & -PAD, width, (p0, p1, p2, p3), (t0, t1, t2, t3, t4, t5))
    _eliminate(svm.inverse, r, 0, r + 4, (p0, p1, p2, p3), (t0, t1, t2, t3, t4, t5))
    sync()


def transpose_times(svm: Svm, places: int, given: int, result: int) -> None:
    """From the last rows up, as those are still in cache after a product with R itself."""
    weights, out, inverse = svm.vectors[given], svm.vectors[result], svm.inverse
    sync()
    fill(out, places + 1, 0.0)
    for r in range((places - 1) & -4, -1, -4):
        a, b, c, d = weights[r], weights[r + 1], weights[r + 2], weights[r + 3]
        for j in packs(0, r + 4):
            total = load(out, j) + a * load(inverse[r], j) + b * load(inverse[r + 1], j)
            store(out, j, total + (c * load(inverse[r + 2], j) + d * load(inverse[r + 3], j)))
    sync()


def factorise(svm: Svm, size: int) -> int:
    """Give the free samples places, and make R, ERRORS and ONES from nothing. Returns the number of places."""
    vectors, upper, sample_at = svm.vectors, svm.upper, svm.indices[SAMPLE_AT]
    count = pick(sample_at, vectors[FREE], size, -1.0)
    extra = (count + 3) & -4
    for top in range(0, count, BAND):
        bottom = min(top + BAND, count)
        for r in range(top, bottom, 4):
            _load_rows(svm, r, count, extra)
        sync()
        for first in range(0, top, BAND):
            _subtract_finished(svm, top, bottom, first, first + BAND, extra + 2)
        for r in range(top, bottom, 4):
            if r > top:
                _subtract_finished(svm, r, r + 4, top, r, extra + 2)
            _finish_rows(svm, r, count, extra + 2)
    for row in range(VALUE, BALANCE + 1):
        fill(vectors[row], count, 0.0)
    sync()
    for p in each(0, count):
        _seat(vectors, p, sample_at[p])
        vectors[ERRORS, p], vectors[ONES, p] = upper[p, extra], upper[p, extra + 1]
    transpose_times(svm, count, ERRORS, DIRECTION)
    transpose_times(svm, count, ONES, BALANCE)
    return count


def admit(svm: Svm, place: int, i: int, error: float) -> float:
    """Free sample i, whose Gram row is current, at the next place. Returns the inverse of its pivot."""
    vectors, inverse, sample_at = svm.vectors, svm.inverse, svm.indices[SAMPLE_AT]
    column, solved = vectors[SPARE], vectors[SPARE2]
    if place % PAD == 0:  # a new pack of places
        for row in range(VALUE, BALANCE + 1):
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
    transpose_times(svm, place, SPARE2, SPARE3)
    for j in packs(0, place + 1):
        row = where(positions(j) == place, root, load(vectors[SPARE3], j) * -root)
        store(inverse[place], j, row)
        store(vectors[DIRECTION], j, load(vectors[DIRECTION], j) + error * row)
        store(vectors[BALANCE], j, load(vectors[BALANCE], j) + one * row)
    if leader():
        _seat(vectors, place, i)
        sample_at[place], vectors[FREE, i], vectors[ERRORS, place], vectors[ONES, place] = i, -1.0, error, one
    sync()
    return root


def release(svm: Svm, places: int, place: int) -> None:
    """Take out the sample at `place`, by the rotations that gather its column of R into its own row."""
    vectors, inverse, i = svm.vectors, svm.inverse, svm.indices[SAMPLE_AT, place]
    column, keep, mix, errors, ones = vectors[SPARE], vectors[SPARE2], vectors[SPARE3], vectors[ERRORS], vectors[ONES]
    sync()
    if leader():  # at first `keep`, `mix` and SPARE4 are running sums, up to each row and at last over all
        squares, with_errors, with_ones = 0.0, 0.0, 0.0
        for r in range(place, places + 1):
            column[r] = entry = inverse[r, place]
            keep[r], mix[r], vectors[SPARE4, r] = squares, with_errors, with_ones
            squares, with_errors = squares + entry * entry, with_errors + entry * errors[r]
            with_ones += entry * ones[r]
        vectors[BETA, i] = vectors[FLOOR, place] = vectors[CEILING, place] = vectors[VALUE, place]
        vectors[FREE, i] = errors[place] = ones[place] = 0.0
    sync()
    squares, of_errors, of_ones = keep[places], mix[places] / keep[places], vectors[SPARE4, places] / keep[places]
    sync()
    for j in packs(place & -PAD, places):
        later = where(positions(j) < places, positions(j), 0.0) > place
        entry, before, error, one = load(column, j), load(keep, j), load(errors, j), load(ones, j)
        norm = 1 / square_root(where(later, before * (before + entry * entry), 1.0))
        store(errors, j, where(later, (before * error - entry * load(mix, j)) * norm, error))
        store(ones, j, where(later, (before * one - entry * load(vectors[SPARE4], j)) * norm, one))
        store(keep, j, before * norm)
        store(mix, j, where(later, entry * norm, 0.0))
    sync()
    for j in packs(0, places):
        gathered, stays = splat(0.0), where(positions(j) == place, 0.0, 1.0)
        for r in range(max(place, j), places):
            v = load(inverse[r], j) * stays
            store(inverse[r], j, keep[r] * v - mix[r] * gathered)
            gathered += column[r] * v
        store(vectors[DIRECTION], j, load(vectors[DIRECTION], j) * stays - of_errors * gathered)
        store(vectors[BALANCE], j, load(vectors[BALANCE], j) * stays - of_ones * gathered)
    if squares * (svm.gram[i, i] + 1) > CANCELLING:
        transpose_times(svm, places, ERRORS, DIRECTION)
        transpose_times(svm, places, ONES, BALANCE)
    sync()
