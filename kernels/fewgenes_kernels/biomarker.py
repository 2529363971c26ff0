"""The Biomarker Identifier of each gene. Packs run across samples, so that each logistic fit stops on its own.

A sample's *side* is 1 for a case, -1 for a control and 0 if it does not train.
"""

import math

from .algebra import centred
from .exponential import exponential
from .moments import Moments
from .team import (
    Array,
    Work,
    inline,
    leader,
    load,
    packs,
    problems,
    slot,
    smaller,
    splat,
    store,
    team_min,
    team_sum,
    where,
)

BLOCK = 64  # genes in a problem
MOST_STEPS = 50
SETTLED = 1e-6  # Newton's decrement; the step that it measures is still taken, and squares the error
UNDECIDED = 1e-9  # log-odds this near zero count for the controls
CONSTANT = 1e-14  # the variance, in squared ranges, that rounding can leave


@inline
def _fit_logistic(z: Array, sides: Array, intercept: float, slope: float) -> tuple[float, float]:
    """Newton's method. Where the classes separate, it stops once the loss has all but vanished."""
    for _ in range(MOST_STEPS):
        errors, tilts, weights, firsts, seconds = splat(0.0), splat(0.0), splat(0.0), splat(0.0), splat(0.0)
        for j in packs(0, sides.shape[0]):
            x, side = load(z, j), load(sides, j)
            margin = side * (intercept + slope * x)
            odds = exponential(0.0 - abs(margin))
            likelier = side / (1.0 + odds)
            error, weight = where(margin > 0, odds * likelier, likelier), odds * likelier * likelier
            errors, tilts = errors + error, tilts + error * x
            weights, firsts, seconds = weights + weight, firsts + weight * x, seconds + weight * x * x
        g0, g1, h0, h1, h2 = team_sum(errors), team_sum(tilts), team_sum(weights), team_sum(firsts), team_sum(seconds)
        determinant = h0 * h2 - h1 * h1
        if determinant <= CONSTANT * h0 * h2:
            break
        shift, turn = (h2 * g0 - h1 * g1) / determinant, (h0 * g1 - h1 * g0) / determinant
        intercept, slope = intercept + shift, slope + turn
        if shift * g0 + turn * g1 < SETTLED:
            break
    return intercept, slope


@inline
def _discrimination(z: Array, sides: Array, controls: int, cases: int, intercept: float, slope: float) -> float:
    """T, from the sensitivity and the specificity of the fit."""
    intercept, slope = _fit_logistic(z, sides, intercept, slope)
    hits, alarms = splat(0.0), splat(0.0)
    for j in packs(0, sides.shape[0]):
        called = where(intercept + slope * load(z, j) > UNDECIDED, load(sides, j), 0.0)
        hits, alarms = hits + where(called > 0, 1.0, 0.0), alarms + where(called < 0, 1.0, 0.0)
    sensitivity, specificity = team_sum(hits) / cases, (controls - team_sum(alarms)) / controls
    return (sensitivity * specificity - 0.25) * (4 / 3) if min(sensitivity, specificity) >= 0.5 else 0.0


@inline
def _class_sums(z: Array, sides: Array, side: float) -> tuple[float, float]:
    total, squares = splat(0.0), splat(0.0)
    for j in packs(0, sides.shape[0]):
        x = where(load(sides, j) == side, load(z, j), 0.0)
        total, squares = total + x, squares + x * x
    return team_sum(total), team_sum(squares)


@inline
def _variation(total: float, squares: float, count: int, offset: float) -> float:
    """The coefficient of variation of values that were shifted down by `offset`."""
    variance = (squares - total * total / count) / max(count - 1, 1)
    return math.sqrt(variance) / (offset + total / count) if variance > CONSTANT else 0.0


@inline
def _log_median_ratio(first: float, second: float, values: Array, sides: Array, mean: float) -> float:
    """log D. Half the least positive training value stands in for a median of zero."""
    low, high = min(first, second), max(first, second)
    if low == high:
        return 0.0
    if low > 0:
        return math.log(high) - math.log(low)
    least = splat(math.inf)
    for j in packs(0, sides.shape[0]):
        value = where(load(values, j) == load(values, j), load(values, j), mean)
        least = smaller(where(abs(load(sides, j)) * value > 0, value, math.inf), least)
    return math.log(2 * high) - math.log(team_min(least))


def log_identifiers(
    work: Work, out: Array, values: Array, moments: Moments, sides: Array, sizes: Array, medians: Array, rows: Array
) -> None:
    """out[split, gene] = log(100 T sqrt(R D)), and is left alone where T is 0.

    sizes[split] counts the controls and the cases, and medians[gene, 2 * split:] holds theirs. A problem is a block
    of genes in one split. Scratch: rows[padded samples].
    """
    z, splits = rows[slot(work)], out.shape[0]
    for problem in problems(work):
        first, s = problem // splits * BLOCK, problem % splits
        side, controls, cases = sides[s], sizes[s, 0], sizes[s, 1]
        if min(controls, cases) == 0:
            continue
        prior, balance = math.log(cases / controls), controls * cases / (controls + cases) ** 2
        for gene in range(first, min(first + BLOCK, values.shape[0])):
            mean, scale = moments.mean[s, gene], moments.scale[s, gene]
            if scale == 0:
                continue
            for j in packs(0, side.shape[0]):
                store(z, j, where(load(side, j) == 0, 0.0, centred(load(values[gene], j), mean)) * scale)
            (control_sum, control_squares), (case_sum, case_squares) = (
                _class_sums(z, side, -1.0),
                _class_sums(z, side, 1.0),
            )
            slope = case_sum / (balance * (control_squares + case_squares))  # Newton's first step
            discrimination = _discrimination(z, side, controls, cases, prior, slope)
            if discrimination > 0:
                of_controls = _variation(control_sum, control_squares, controls, mean * scale)
                of_cases = _variation(case_sum, case_squares, cases, mean * scale)
                reliability = max(1.0, of_controls / of_cases) if of_cases > 0 else 1.0
                change = _log_median_ratio(medians[gene, 2 * s], medians[gene, 2 * s + 1], values[gene], side, mean)
                if leader():
                    out[s, gene] = math.log(100 * discrimination * math.sqrt(reliability)) + change / 2
