"""A matrix whose rows arrive in batches."""

import numpy as np

from ..data.table import check_size

_GROWTH = 1.2


class GrowingMatrix:
    """It grows in place, so that it is never held twice, and is refused before it outgrows the free memory."""

    def __init__(self, width: int, dtype: type = np.float64) -> None:
        self._matrix: np.ndarray = np.empty((0, width), dtype)
        self._height, self._width = 0, width

    def add(self, rows: np.ndarray) -> None:
        start, self._height = self._height, self._height + len(rows)
        if self._height > len(self._matrix):
            check_size(self._height, self._width, copies=1)
            self._matrix.resize((int(self._height * _GROWTH), self._width), refcheck=False)
        self._matrix[start : self._height] = rows

    def finish(self) -> np.ndarray:
        self._matrix.resize((self._height, self._width), refcheck=False)
        return self._matrix
