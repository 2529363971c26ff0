"""What the SVM's two users, the ranker and the classifier, need of the host."""

import numpy as np

from fewgenes_kernels.svm.state import DEPTH, INDICES, VECTORS, Svm, room_for
from fewgenes_kernels.team import Array, padded

from ..devices import Scratch


def solver_scratch(size: int) -> Svm:
    room = room_for(size)
    square = Scratch((room, room))
    return Svm(
        square, square, square, Scratch((VECTORS, room)), Scratch((INDICES, room), np.int32), Scratch((DEPTH, room))
    )


def least_scratch(samples: int, genes: int) -> int:
    """Bytes for one team of SVM-RFE, the kernel that needs the most."""
    return 24 * room_for(padded(samples)) ** 2 + genes * (2 * padded(samples) + 48)


def require_convergence(failures: Array) -> None:
    if failures.any():
        raise ArithmeticError("The SVM solver did not reach its tolerance. Please report this, with the data.")
