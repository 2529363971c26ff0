"""10x Genomics' counts: a Matrix Market file, with its features and barcodes in two files beside it."""

import re
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from scipy import io

from ..data.matrix import dense
from ..data.sparse import is_sparse, stored_form
from ..data.table import GENES_IN_ROWS, Hints, Table, check_size
from ..support.errors import InputError
from .cells import each_row
from .text import open_bytes, open_lines, unpacked_name

NAME = "Matrix Market"
_ROLE = re.compile(r"matrix|counts?|barcodes|features|genes|mtx|tsv|txt|[\W_]", re.IGNORECASE)


def read(path: Path, hints: Hints) -> Table:
    barcodes, features = _beside(path, hints, "barcodes"), _beside(path, hints, "features", "genes")
    # SciPy would rewind a stream that it has read only in part, past its start, and that error aborts Python.
    with open_bytes(path) as stream:
        entries = io.mminfo(SimpleNamespace(read=stream.read))[2]
    check_size(entries, 1, copies=4)  # each has a row and a column, and is then sorted into a copy
    with open_bytes(path) as stream:
        matrix = io.mmread(SimpleNamespace(read=stream.read), spmatrix=False)
    if matrix.shape == (len(barcodes), len(features)) != matrix.shape[::-1]:  # kallisto's has the cells in rows
        matrix = matrix.T
    symbols = [cells[1] for cells in features if len(cells) > 1]
    return to_table(matrix, [cells[0] for cells in features], symbols, [cells[0] for cells in barcodes])


def _beside(matrix: Path, hints: Hints, *roles: str) -> list[list[str]]:
    """The rows of a file that is named as the matrix is but for its role, as GEO's `GSM1_barcodes.tsv.gz` is."""
    own = _ROLE.sub("", unpacked_name(matrix))
    for path in sorted(matrix.parent.iterdir()):
        name = unpacked_name(path)
        extra_role = any(name.lower().count(role) > matrix.name.lower().count(role) for role in roles)
        if extra_role and _ROLE.sub("", name) == own:
            with open_lines(path, hints.encoding) as lines:
                return [cells for _, cells in each_row(lines, "\t") if any(cells)]
    raise InputError(f"a Matrix Market file has no names, so it needs {roles[0]}.tsv beside it, as 10x writes it.")


def to_table(matrix: Any, genes: list[str], symbols: list[str], barcodes: list[str]) -> Table:
    """`matrix` is genes x cells."""
    if matrix.shape != (len(genes), len(barcodes)):
        raise InputError(f"10x's matrix is {matrix.shape}, but has {len(genes)} features and {len(barcodes)} barcodes.")
    descriptions = symbols if len(symbols) == len(genes) else []
    X = stored_form(matrix.T) if is_sparse(matrix) else dense(matrix.T)
    return Table(X, genes, GENES_IN_ROWS, barcodes, descriptions=descriptions, only_genes=True)
