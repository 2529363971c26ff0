"""MATLAB files with a matrix X and, if it is labelled, a vector Y."""

from pathlib import Path
from typing import Any

import numpy as np
from scipy import io, sparse

from ..data import vocabulary
from ..data.matrix import dense
from ..data.sparse import stored_form
from ..data.table import GENES_IN_ROWS, SAMPLES_IN_ROWS, Hints, Table, check_size
from ..support.errors import InputError, listing
from .text import open_bytes

NAME = "a MATLAB file"
_MATRIX_NAMES = ("x", "fea", "data")
_LABEL_NAMES = ("y", "gnd", *sorted(vocabulary.LABELS))


def read(path: Path, hints: Hints) -> Table:
    with open_bytes(path) as stream:
        if stream.read(10) == b"MATLAB 7.3":
            raise InputError("MATLAB's version 7.3 files cannot be read; save it with the option -v7.")
        stream.seek(0)
        shapes = {name: shape for name, shape, _ in io.whosmat(stream)}
        matrices = [name for name, shape in shapes.items() if len(shape) == 2 and min(shape) > 1]
        matrix_name = _first(shapes, _MATRIX_NAMES) or (matrices[0] if len(matrices) == 1 else None)
        label_name = _first(shapes, _LABEL_NAMES)
        if matrix_name is None or len(shapes[matrix_name]) != 2:
            raise InputError(f"there is no matrix named X; the variables are {listing(shapes)}.")
        check_size(*shapes[matrix_name])
        stream.seek(0)
        stored = io.loadmat(stream, variable_names=[name for name in (matrix_name, label_name) if name])
    variables = {name: dense(stored_form(value)) if sparse.issparse(value) else value for name, value in stored.items()}
    X = variables[matrix_name]
    if X.dtype.kind not in "biuf":
        raise InputError(f"{matrix_name} is not a matrix of real numbers.")
    y = [] if label_name is None else _labels(variables[label_name], label_name)
    orientation = hints.orientation or (GENES_IN_ROWS if y and len(y) != len(X) else SAMPLES_IN_ROWS)
    X = np.ascontiguousarray(X.T if orientation == GENES_IN_ROWS else X, dtype=np.float64)
    if y and len(y) != len(X):
        raise InputError(f"{label_name} has {len(y)} labels, which does not fit {matrix_name}, {shapes[matrix_name]}.")
    annotations: dict[str, Any] = {label_name: y} if label_name else {}
    return Table(X, [""] * X.shape[1], orientation, annotations=annotations, label=label_name, only_genes=True)


def _first(names: dict[str, Any], wanted: tuple[str, ...]) -> str | None:
    return next((name for choice in wanted for name in names if name.lower() == choice), None)


def _labels(variable: np.ndarray, name: str) -> list[Any]:
    if variable.size != max(variable.shape):
        raise InputError(f"{name} must hold one label for each sample, but its shape is {variable.shape}.")
    # A cell array wraps each label in an array of its own.
    return [next(iter(np.ravel(label).tolist()), None) for label in variable.ravel()]
