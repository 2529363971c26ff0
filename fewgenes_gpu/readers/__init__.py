"""Reading expression files."""

from os import PathLike
from pathlib import Path

from ..dataset import Dataset, clean_labels, distinct_names
from . import arff


def load(path: str | PathLike[str], labels: str | PathLike[str] | None = None, label: str | None = None) -> Dataset:
    """Read an ARFF file."""
    table = arff.read(Path(path))
    label = label or list(table.annotations)[-1]
    y, notes = clean_labels(table.annotations[label])
    samples = [str(row + 1) for row in range(len(y))]
    return Dataset(table.X, distinct_names(table.genes), samples, y, label=label, notes=tuple(notes))
