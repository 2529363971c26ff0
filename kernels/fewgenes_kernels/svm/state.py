"""One SVM problem in progress.

The duals are signed, beta = y * alpha, and lie between LOW and HIGH: [0, 1], [-1, 0], or [0, 0] for a sample
that takes no part. *Free* samples are those whose duals the solver may move. Each has a *place* in the factor.
"""

from typing import NamedTuple

from ..team import Array, inline

# Rows of `vectors`, by sample. GRADIENT is y - gram @ beta, and FREE is -1 for a free sample, else 0.
GRADIENT, BETA, LOW, HIGH, FREE, SLACK = range(6)
# By place: the dual, its bounds (equal once it has left) and its change since GRADIENT was updated;
# then the inverse factor times the free samples' errors, and times ones.
VALUE, FLOOR, CEILING, MOVED, ERRORS, ONES = range(6, 12)
SPARE, SPARE2, SPARE3, VECTORS = range(12, 16)

# Rows of `indices`. Row i of the Gram matrix sums over the first STAMP[i] listed genes.
SAMPLE_AT, STAMP, PICKED, INDICES = range(4)

DEPTH = 32  # genes scaled at a time


class Svm(NamedTuple):
    """Scratch arrays, zero at first. With `size` the padded sample count and `room` a little more:"""

    gram: Array  # [size, room]
    upper: Array  # [room, room]: the Cholesky factor, while it is being made
    inverse: Array  # [room, room]: the inverse of its transpose; always zero above the diagonal
    vectors: Array  # [VECTORS, room]
    indices: Array  # [INDICES, room]
    panel: Array  # [DEPTH, room]: some genes, scaled


def room_for(size: int) -> int:
    """Places for every sample, two more columns and some holes. An odd count of cache lines spreads rows in cache."""
    return max(size + 16, DEPTH) | 8


@inline
def svm_in(scratch: Svm, slot: int) -> Svm:
    return Svm(
        scratch.gram[slot], scratch.upper[slot], scratch.inverse[slot],
        scratch.vectors[slot], scratch.indices[slot], scratch.panel[slot],
    )  # fmt: skip
