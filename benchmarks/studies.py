"""The data that the benchmarks run on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import fewgenes_gpu as fg

Study = tuple[NDArray[np.float64], NDArray[Any]]
PATHWAYS = 20


@dataclass(frozen=True)
class MadeUp:
    """Genes that share a few latent pathways, of which one in fifty differs between the classes."""

    samples: int
    genes: int
    classes: int

    @property
    def name(self) -> str:
        return f"made-up {self.samples:,} x {self.genes:,}, {self.classes} classes"

    def load(self) -> Study:
        rng = np.random.default_rng(0)
        labels = rng.permutation(self.samples) % self.classes
        activity, X = rng.normal(size=(self.samples, PATHWAYS)), np.empty((self.samples, self.genes))
        for first in range(0, self.genes, 2000):  # in blocks, so that making the data does not set the peak memory
            block = X[:, first : first + 2000]
            width = block.shape[1]
            shifts = rng.normal(size=(self.classes, width)) * (rng.random(width) < 0.02)
            shared = activity[:, rng.integers(PATHWAYS, size=width)] * rng.uniform(0, 1, width)
            block[:] = (8 + shared + shifts[labels] + rng.normal(size=block.shape)).round(4)
        return X, np.array([f"c{label}" for label in labels])


@dataclass(frozen=True)
class Real:
    path: Path

    @property
    def name(self) -> str:
        return self.path.name.partition(".")[0]

    def load(self) -> Study:
        data = fg.load(self.path)
        return data.X, data.y


Source = MadeUp | Real
GCM, COHORT, WIDE = MadeUp(144, 16_063, 14), MadeUp(1_000, 20_000, 5), MadeUp(200, 450_000, 2)
PAPER_SETS = ("breast", "lymphoma", "mll", "prostate")


def real_sets(folder: Path) -> dict[str, Real]:
    return {source.name: source for source in map(Real, sorted(folder.glob("*.arff*")))}
