"""SVM-RFE at 5% a step. With more than two classes, each class's list against the rest is taken in turn."""

import numpy as np

from fewgenes_kernels.svm.elimination import Chain, eliminate
from fewgenes_kernels.team import MOST_LANES, NARROW_PAD, Array, padded

from ..devices import Scratch
from ..engine.chunk import Chunk
from ..engine.distances import distances
from ..engine.svm import require_convergence, solver_scratch


def rank(chunk: Chunk, top: int) -> Array:
    device, (genes, size) = chunk.device, chunk.matrix.values.shape
    chains, narrow = chunk.classes if chunk.classes > 2 else 1, -(-size // NARROW_PAD) * NARROW_PAD
    lists, failures = (
        device.xp.full((len(chunk), chains, top), -1, np.int32),
        device.zeros((len(chunk), chains), np.int8),
    )
    scratch = Chain(
        rough=Scratch((genes + 4, narrow), np.int16),
        rough_duals=Scratch((narrow,), np.int16),
        keys=Scratch((2, padded(genes))),
        lists=Scratch((4, padded(genes)), np.int32),
    )
    device.launch(
        eliminate,
        len(chunk) * chains,
        *(lists, failures, chunk.matrix.values, chunk.moments, chunk.training, distances(chunk, squared=True)),
        *(solver_scratch(size), scratch),
        lanes=min(2 * size, MOST_LANES),
    )
    require_convergence(failures)
    return chunk.first_distinct(lists.transpose(0, 2, 1).reshape(len(chunk), -1), top)
