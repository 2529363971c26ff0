"""10x Genomics' counts: a Matrix Market file, with its features and barcodes in two files beside it."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ..data.matrix import dense
from ..data.sparse import is_sparse, stored_form
from ..data.table import GENES_IN_ROWS, Hints, Table, check_size
from ..support.errors import InputError
from .cells import each_row
from .text import open_bytes, open_lines, unpacked_name

NAME = "Matrix Market"


def read(path: Path, hints: Hints) -> Table:
    from scipy import io

    barcodes, features = _beside(path, hints, "barcodes.tsv"), _beside(path, hints, "features.tsv", "genes.tsv")
    with open_bytes(path) as stream:
        entries = io.mminfo(_forwards_only(stream))[2]
    check_size(entries, 1, copies=4)  # each has a row and a column, and is then sorted into a copy
    with open_bytes(path) as stream:
        matrix = io.mmread(_forwards_only(stream), spmatrix=False)
    symbols = [cells[1] for cells in features if len(cells) > 1]
    return to_table(matrix, [cells[0] for cells in features], symbols, [cells[0] for cells in barcodes])


def _forwards_only(stream: Any) -> SimpleNamespace:
    """SciPy rewinds a stream that it has read only in part, past its start, and that error aborts Python."""
    return SimpleNamespace(read=stream.read)


def _beside(matrix: Path, hints: Hints, *endings: str) -> list[list[str]]:
    """The rows of a file that starts as the matrix's name does, as GEO's `GSM1_barcodes.tsv.gz` does."""
    start = matrix.name.rpartition("matrix.mtx")[0]
    for path in sorted(matrix.parent.iterdir()):
        if unpacked_name(path) in [start + ending for ending in endings]:
            with open_lines(path, hints.encoding) as lines:
                return [cells for _, cells in each_row(lines, "\t") if any(cells)]
    raise InputError(f"a Matrix Market file has no names, so it needs {start}{endings[0]} beside it, as 10x writes it.")


def to_table(matrix: Any, genes: list[str], symbols: list[str], barcodes: list[str]) -> Table:
    """`matrix` is genes x cells."""
    if matrix.shape != (len(genes), len(barcodes)):
        raise InputError(f"10x's matrix is {matrix.shape}, but has {len(genes)} features and {len(barcodes)} barcodes.")
    descriptions = symbols if len(symbols) == len(genes) else []
    X = stored_form(matrix.T) if is_sparse(matrix) else dense(matrix.T)
    return Table(X, genes, GENES_IN_ROWS, barcodes, descriptions=descriptions, only_genes=True)
