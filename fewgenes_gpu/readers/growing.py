"""A matrix that is filled as its rows are read."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .limits import check_size

_GROWTH, _MOST_ROOM = 8, 2**25  # room to spare takes no memory until it is written, but it takes addresses


class GrowingMatrix:
    def __init__(self, width: int, dtype: DTypeLike = np.float64) -> None:
        self.rows, self._array = 0, np.empty((0, width), dtype)

    def extend(self, more: NDArray[Any]) -> None:
        needed, width = self.rows + len(more), self._array.shape[1]
        if needed > len(self._array):
            check_size(needed, width)
            room = min(_GROWTH * needed, _MOST_ROOM // max(width, 1))
            if room < needed:
                self._array.resize((needed, width), refcheck=False)  # in place, but in small pages, which is slower
            else:
                old, self._array = self._array, np.empty((room, width), self._array.dtype)
                self._array[: self.rows] = old[: self.rows]
        self._array[self.rows : needed], self.rows = more, needed

    def finish(self) -> NDArray[Any]:
        self._array.resize((self.rows, self._array.shape[1]), refcheck=False)
        return self._array
