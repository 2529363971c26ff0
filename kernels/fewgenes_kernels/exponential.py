"""The exponential function on packs, for which libraries offer none."""

import math

from .team import Pack, inline, smaller, splat

NEGLIGIBLE = 40.0  # exp(-40) is lost beside 1
HALVINGS = 6
SERIES = tuple(1 / math.factorial(power) for power in range(8, -1, -1))


@inline
def decay(x: Pack) -> Pack:
    """exp(-x) for x >= 0, within 1e-14."""
    small, value = smaller(x, NEGLIGIBLE) * (-1 / 2**HALVINGS), splat(SERIES[0])
    for degree in range(1, len(SERIES)):
        value = value * small + SERIES[degree]
    for _ in range(HALVINGS):
        value = value * value
    return value
