"""AnnData, from a file or in memory, as a table."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..support.errors import InputError, listing
from . import vocabulary
from .sparse import is_sparse, stored_form
from .table import SAMPLES_IN_ROWS, Table, check_size

_SYMBOLS = ("genesymbol", "genesymbols", "symbol", "featurename", "genename", "genenames", "description")


def table_of_anndata(adata: Any, layer: str | None = None) -> Table:
    """The table of an AnnData, with the columns of `obs` as its annotations.

    Args:
        adata: an `anndata.AnnData`.
        layer: the layer to take instead of `X`, or "raw". If there is no `X`, an only layer needs no naming.

    Example:
        >>> table = table_of_anndata(anndata.read_h5ad("pbmc.h5ad"), layer="counts")  # doctest: +SKIP
    """
    others = [name for name in adata.layers if name is not None]  # anndata 0.13 lists X as the layer None
    others += [] if adata.raw is None else ["raw"]
    choices = f"Choose one of {listing(others)} with --layer." if others else "It has no layers."
    is_placeholder = others and getattr(adata.X, "nnz", None) == 0  # written where an X is required
    if layer is None and (adata.X is None or is_placeholder):
        if len(others) != 1:
            raise InputError(f"this AnnData has no matrix X. {choices}")
        layer = others[0]
    if layer is not None and layer not in others:
        raise InputError(f"this AnnData has no layer {layer!r}. {choices}")
    source = adata.raw if layer == "raw" and layer not in adata.layers else adata
    matrix, var = adata.layers[layer] if layer and source is adata else source.X, source.var

    genes, samples = list(map(str, var.index)), list(map(str, adata.obs.index))
    table = Table(_in_memory(matrix), genes, SAMPLES_IN_ROWS, samples, only_genes=True)
    for name, column in adata.obs.items():
        table.annotate(str(name), column.tolist())
    facts = {vocabulary.key(str(name)): column for name, column in var.items()}
    table.descriptions = next((list(map(str, facts[key])) for key in _SYMBOLS if key in facts), [])
    if layer is not None:
        table.notes.append(f"The layer {layer!r} is read.")
    elif others:
        table.notes.append(f"The matrix X is read; --layer chooses one of {listing(others)} instead.")
    return table


def _in_memory(matrix: Any) -> NDArray[np.float64]:
    """A dense, sparse or file-backed matrix as a `Dataset` holds it, if there is room for it."""
    if hasattr(matrix, "to_memory"):
        matrix = matrix.to_memory()
    if is_sparse(matrix):
        return stored_form(matrix)
    check_size(*matrix.shape)
    return np.asarray(matrix, dtype=np.float64)
