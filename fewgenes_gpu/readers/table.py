"""What a format's reader hands to the shared step."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

SAMPLES_IN_ROWS = "samples-in-rows"
GENES_IN_ROWS = "genes-in-rows"
ORIENTATIONS = (SAMPLES_IN_ROWS, GENES_IN_ROWS)


@dataclass
class Table:
    """A matrix turned to samples x genes, with its names still as written and no label chosen yet.

    Attributes:
        orientation: how the file has it.
        samples: None if the file has no place for their names; an annotation may still hold them.
        annotations: per-sample values by name.
        label: the annotation that the format itself marks as the class.
        descriptions: one for each gene, or none.
        only_genes: the format keeps annotations apart, so every column of X is a gene.
    """

    X: NDArray[np.float64]
    genes: list[str]
    orientation: str
    samples: list[str] | None = None
    annotations: dict[str, Sequence[Any]] = field(default_factory=dict)
    label: str | None = None
    descriptions: Sequence[str] = ()
    only_genes: bool = False
    notes: list[str] = field(default_factory=list)

    def annotate(self, name: str, values: Sequence[Any]) -> str:
        """Add an annotation, and return its name, which is numbered if it was taken."""
        free, copy = name, 1
        while free in self.annotations:
            copy += 1
            free = f"{name}#{copy}"
        self.annotations[free] = values
        return free
