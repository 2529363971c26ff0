"""The Biomarker Identifier of Baumgartner et al., for unpaired samples."""

import numpy as np
from numpy.typing import NDArray

from fewgenes_kernels.biomarker import BLOCK, log_identifiers
from fewgenes_kernels.team import Array

from ..devices import Scratch
from ..engine.chunk import Chunk
from ..engine.context import Context
from .medians import medians

LOG_OF_ZERO = -1e4


def obstacle(X: NDArray[np.float64], classes: int) -> str | None:
    """Why it is not defined on these data, if so."""
    if classes != 2:
        return f"it is defined for two classes, and the data have {classes}"
    if (least := np.fmin.reduce(X, axis=None)) < 0:
        return f"it is defined for non-negative values, and the data go down to {least:g}"
    return None


def rank(chunk: Chunk, top: int, context: Context) -> Array:
    device, splits, (genes, width) = chunk.device, chunk.splits, chunk.matrix.values.shape
    is_control = splits.labels == context.control
    controls, cases = splits.train & is_control, splits.train & ~is_control
    sides, both = np.zeros((len(chunk), width)), np.stack([controls, cases], axis=1)
    sides[:, : chunk.matrix.samples] = cases.astype(float) - controls
    out = chunk.per_gene()
    out[...] = LOG_OF_ZERO
    device.launch(
        log_identifiers,
        len(chunk) * -(-genes // BLOCK),
        *(out, chunk.matrix.values, chunk.moments, device.upload(sides), device.upload(both.sum(2))),
        *(medians(chunk, both), Scratch((width,))),
    )
    return chunk.best_genes(out, top)
