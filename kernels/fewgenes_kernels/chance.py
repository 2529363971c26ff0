"""Random numbers as a function of a key and a counter, so that no device or schedule can change them.

Keys and counters lie below 2**32, and no product overflows 64 bits. Arrays of int64 work as well as single numbers.
"""

from .team import Array, inline

WORD = 2**32 - 1


@inline
def _scramble(x: Array) -> Array:
    """A bijection of 32-bit words, with multipliers from Wellons's hash prospector."""
    x = ((x ^ (x >> 16)) * 0x21F0AAAD) & WORD
    x = ((x ^ (x >> 15)) * 0x735A2D97) & WORD
    return x ^ (x >> 15)


@inline
def derived(key: Array, counter: Array) -> Array:
    """A random word, which can serve as the key of a stream of its own."""
    return _scramble(key ^ _scramble((counter + 0x9E3779B9) & WORD))


@inline
def uniform(key: Array, counter: Array) -> Array:
    """In [0, 1)."""
    return derived(key, counter) * (1 / (WORD + 1))
