"""Conjugate gradients, with the factor of an earlier Gram matrix as the preconditioner.

A factor costs the cube of the free samples, and a round of this their square. Dropping genes only lessens the Gram
matrix, so a step by the old factor never goes too far.
"""

from ..algebra import row_products
from ..team import each, load, packs, positions, splat, store, sync, team_sum, where
from .factor import transpose_times
from .state import DIRECTION, ERRORS, GRADIENT, ONES, RESIDUAL, SAMPLE_AT, SEARCH, SPARE, Svm


def aim(svm: Svm, places: int, bias: float, restart: bool) -> None:
    """Set ERRORS and DIRECTION to the next step. Without `restart`, the last was taken in full, on the same places.

    A step goes to the best point along the last search direction, and from there one whole new direction on.
    """
    vectors, sample_at = svm.vectors, svm.indices[SAMPLE_AT]
    errors, ones, residual, search = vectors[ERRORS], vectors[ONES], vectors[RESIDUAL], vectors[SEARCH]
    sync()
    for p in each(0, places):
        vectors[SPARE, p] = vectors[GRADIENT, sample_at[p]] - bias
    sync()
    row_products(errors, svm.inverse, places, vectors[SPARE], places, 0)
    sync()
    across, along = splat(0.0), splat(0.0)
    for j in packs(0, places):
        store(errors, j, where(positions(j) < places, load(errors, j), 0.0))
        across, along = across + load(errors, j) * load(ones, j), along + load(ones, j) * load(ones, j)
    shift, before, curvature = team_sum(across) / team_sum(along), splat(0.0), splat(0.0)
    for j in packs(0, places):
        store(errors, j, load(errors, j) - shift * load(ones, j))
        if restart:
            store(residual, j, load(errors, j))
            store(search, j, load(errors, j))
        r = load(residual, j)
        before, curvature = before + r * r, curvature + load(search, j) * (r - load(errors, j))
    squares, bend, after = team_sum(before), team_sum(curvature), splat(0.0)
    if bend > 0:
        for j in packs(0, places):
            r = load(residual, j) + squares / bend * (load(errors, j) - load(residual, j))
            store(residual, j, r)
            after += r * r
        turn = team_sum(after) / squares
        for j in packs(0, places):
            new = load(residual, j) + turn * load(search, j)
            store(errors, j, (squares / bend - 1) * load(search, j) + new)
            store(search, j, new)
    transpose_times(svm, places, ERRORS, DIRECTION)
