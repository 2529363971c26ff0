"""Cutting a batch of splits into chunks that fit in memory, and running them."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..devices import Device
from .evaluation import Advance, Detail, Outcome, Plan, evaluate, joined
from .matrix import Matrix
from .splits import Splits


class Dispatcher:
    def __init__(self, X: NDArray[np.float64], device: Device) -> None:
        self.X, self.device = X, device

    @cached_property
    def matrix(self) -> Matrix:
        return Matrix(self.X, self.device)

    def run(self, splits: Splits, plan: Plan, detail: Detail, advance: Advance) -> Outcome:
        each = plan.bytes_per_split(*self.X.shape, splits.tests.shape[1])
        chunks = math.ceil(len(splits) / max(1, self.device.chunk_bytes(self.X.nbytes) // each))
        step = math.ceil(len(splits) / chunks)
        parts = (splits[first : first + step] for first in range(0, len(splits), step))
        return joined([evaluate(self.matrix, part, plan, detail, advance) for part in parts])
