"""The exponential and the logarithm on packs, for which libraries offer none."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .team import Pack, binary_exponent, inline, larger, nearest, power_of_two, splat


def polynomial_for(function: Callable[[Any], Any], degree: int, low: float, high: float) -> tuple[float, ...]:
    """The coefficients, highest power first, of one that is nearly the best between `low` and `high`."""
    series = np.polynomial.Chebyshev.interpolate(np.vectorize(function), degree, [low, high])
    return tuple(float(term) for term in series.convert(kind=np.polynomial.Polynomial).coef[::-1])


LOWEST = -200.0  # so that neither a result nor its square is subnormal, which is slow
GROWTH = polynomial_for(lambda t: math.expm1(t * math.log(2)) / t, 9, -0.5, 0.5)  # 2**t = 1 + t * GROWTH(t)
ODD_SERIES = tuple(2 / power for power in range(19, 0, -2))  # log((1 + s) / (1 - s)) = s * ODD_SERIES(s * s)


@inline
def evaluate(coefficients: tuple[float, ...], x: Pack) -> Pack:
    value = splat(coefficients[0])
    for degree in range(1, len(coefficients)):
        value = value * x + coefficients[degree]
    return value


@inline
def exponential(x: Pack) -> Pack:
    """exp(x) for x up to 700, to 15 digits less those of x's whole part. Below LOWEST, and for NaN, exp(LOWEST)."""
    doublings = larger(x, LOWEST) * (1 / math.log(2))
    rest = doublings - nearest(doublings)
    return (evaluate(GROWTH, rest) * rest + 1.0) * power_of_two(nearest(doublings))


@inline
def logarithm(x: Pack) -> Pack:
    """log(x) to a few units in the last place, for positive x."""
    doublings = binary_exponent(x * 2**0.5)
    rest = x * power_of_two(0.0 - doublings)
    s = (rest - 1.0) / (rest + 1.0)
    return evaluate(ODD_SERIES, s * s) * s + doublings * math.log(2)
