"""The exponential and the logarithm on packs, for which libraries offer none."""

import math

from .team import Pack, binary_exponent, inline, larger, nearest, power_of_two, splat

LOWEST = -200.0  # so that neither a result nor its square is subnormal, which is slow
LN2_HIGH = round(math.log(2) * 2**32) / 2**32  # its whole multiples are exact
LN2_LOW = -4.2009150726810846e-11  # the rest of log(2)
SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -1))
ODD_SERIES = tuple(2 / power for power in range(19, 0, -2))  # of log((1 + s) / (1 - s))


@inline
def exponential(x: Pack) -> Pack:
    """exp(x) to a few units in the last place, for x up to 700. Below LOWEST, and for NaN, it is exp(LOWEST)."""
    x = larger(x, LOWEST)
    doublings, value = nearest(x * (1 / math.log(2))), splat(SERIES[0])
    rest = (x - doublings * LN2_HIGH) - doublings * LN2_LOW
    for degree in range(1, len(SERIES)):
        value = value * rest + SERIES[degree]
    return value * power_of_two(doublings)


@inline
def logarithm(x: Pack) -> Pack:
    """log(x) to a few units in the last place, for positive x."""
    doublings, value = binary_exponent(x * 2**0.5), splat(ODD_SERIES[0])
    rest = x * power_of_two(0.0 - doublings)
    s = (rest - 1.0) / (rest + 1.0)
    for term in range(1, len(ODD_SERIES)):
        value = value * (s * s) + ODD_SERIES[term]
    return (value * s + doublings * LN2_LOW) + doublings * LN2_HIGH
