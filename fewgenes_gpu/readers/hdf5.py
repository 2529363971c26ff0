"""HDF5 files: AnnData's .h5ad, and 10x Genomics' .h5."""

import warnings
from pathlib import Path
from typing import Any

import h5py
from scipy import sparse

from ..data.annotated import table_of_anndata
from ..data.table import GENES_IN_ROWS, Hints, Table, check_size
from ..support.errors import InputError, listing
from . import tenx
from .text import open_bytes

NAME = "HDF5"
OPTION = "layer"
_OTHER_KINDS = {"0/DATA": "GCTX", "row_attrs": "Loom", "mod": "MuData", "cell.names": "h5Seurat"}


def read(path: Path, hints: Hints) -> Table:
    with open_bytes(path) as stream:
        with h5py.File(stream) as file:
            file.visititems(_check_declared_size)
            # Cell Ranger has named its group "matrix" since version 3, and before that after the genome.
            counts = [file[name] for name in file if f"{name}/barcodes" in file and f"{name}/indptr" in file]
            if counts and hints.layer is not None:
                raise InputError("10x's counts have no layers; leave out --layer.")
            if len(counts) == 1:
                return _read_tenx(counts[0])
            kind = next((kind for member, kind in _OTHER_KINDS.items() if member in file), None)
            if kind or "obs" not in file or "var" not in file:
                kind = kind or f"HDF5 of {listing(file)}"
                raise InputError(f"this file is {kind}, not one AnnData or 10x matrix. Save it as .h5ad, GCT or CSV.")
        if hints.orientation == GENES_IN_ROWS:
            raise InputError("AnnData always has samples in rows; leave out --orientation.")
        import anndata

        with warnings.catch_warnings(action="ignore"):  # of old versions and repeated names, which do no harm here
            return table_of_anndata(anndata.read_h5ad(stream), hints.layer)


def _check_declared_size(_: str, node: Any) -> None:
    if isinstance(node, h5py.Dataset) and node.shape:
        check_size(node.shape[0], node.size // max(node.shape[0], 1), copies=1)


def _read_tenx(group: Any) -> Table:
    def texts(*names: str) -> list[str]:
        return next(([text.decode() for text in group[name][()]] for name in names if name in group), [])

    matrix = sparse.csc_array((group["data"][()], group["indices"][()], group["indptr"][()]), tuple(group["shape"][()]))
    return tenx.to_table(matrix, texts("features/id", "genes"), texts("features/name", "gene_names"), texts("barcodes"))
