"""What the SVM's two users, the ranker and the classifier, need of the host."""

import numpy as np

from fewgenes_kernels.svm.state import DEPTH, INDICES, VECTORS, Svm, room_for
from fewgenes_kernels.team import Array

from ..devices import Scratch


def solver_scratch(size: int) -> Svm:
    room = room_for(size)
    square = Scratch((room, room))
    return Svm(
        square, square, square, Scratch((VECTORS, room)), Scratch((INDICES, room), np.int32), Scratch((DEPTH, room))
    )


def require_convergence(failures: Array) -> None:
    if failures.any():
        raise ArithmeticError("The SVM solver did not reach its tolerance. Please report this, with the data.")
