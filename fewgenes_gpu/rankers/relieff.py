"""ReliefF: how much a gene differs between near samples of different classes, less within a class."""

import numpy as np

from fewgenes_kernels import relief
from fewgenes_kernels.team import Array, padded

from ..devices import Scratch
from ..engine.chunk import Chunk
from ..engine.distances import distances


def scores(chunk: Chunk) -> Array:
    device, matrix, pairs = chunk.device, chunk.matrix, distances(chunk, squared=False)
    rows, keys = len(chunk) * matrix.samples, Scratch((padded(matrix.samples),))
    device.launch(relief.weigh_neighbours, rows, pairs, chunk.training, matrix.genes, keys)
    partners = device.zeros((len(chunk), matrix.samples, matrix.samples), np.int16)
    counts = device.zeros((len(chunk), matrix.samples), np.int32)
    device.launch(relief.list_pairs, rows, partners, counts, pairs, chunk.training.labels, Scratch((2, matrix.samples)))
    out = chunk.per_gene()
    lists = 10 * matrix.samples * int(np.minimum(chunk.class_sizes[0], relief.NEIGHBOURS).sum())
    arrays = out, matrix.values, chunk.moments, pairs, partners, counts
    chunk.launch_on_tiles(relief.relief_scores, *arrays, copies=(2,), split_bytes=lists)
    return out


def rank(chunk: Chunk, top: int) -> Array:
    return chunk.best_genes(scores(chunk), top)
