"""An expression matrix with its names and labels."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """What `load` returns.

    Attributes:
        X: float64, samples x genes, as stored; NaN where a value is missing.
        genes: a distinct name for each column.
        samples: a name for each row.
        y: a class name, or None, for each sample.
        annotations: the other per-sample columns, by name, as text or None.
        label: the column that `y` came from.
        notes: how the file was read, one sentence each.
    """

    X: NDArray[np.float64]
    genes: list[str]
    samples: list[str]
    y: NDArray[np.object_]
    annotations: dict[str, NDArray[np.object_]] = field(default_factory=dict)
    label: str | None = None
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Dataset of {len(self.samples)} samples x {len(self.genes)} genes>"
