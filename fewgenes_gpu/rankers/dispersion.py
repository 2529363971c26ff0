"""Rankers that ignore the labels, and prefer the genes that vary most."""

from fewgenes_kernels.spreads import ROUNDING, log_mean_ratios
from fewgenes_kernels.team import Array

from ..engine.chunk import Chunk
from .base import largest
from .class_moments import spreads
from .medians import medians


def variance(chunk: Chunk, top: int) -> Array:
    return largest(chunk, spreads(chunk, fisher=False), top)


def mean_median(chunk: Chunk, top: int) -> Array:
    middles, gaps = medians(chunk, chunk.splits.train[:, None]), chunk.per_gene()

    def subtract(genes: slice) -> None:
        mean = chunk.moments.mean[:, genes]
        gap = abs(mean - middles[genes, : len(chunk)].T)
        gaps[:, genes] = gap * (gap > ROUNDING * (abs(mean) + chunk.moments.span[:, genes]))

    chunk.device.for_blocks(chunk.matrix.genes, 48 * len(chunk), subtract)
    return largest(chunk, gaps, top)


def amgm(chunk: Chunk, top: int) -> Array:
    out = chunk.per_gene()
    chunk.launch_on_tiles(log_mean_ratios, out, chunk.matrix.values, chunk.moments, chunk.training, copies=(3,))
    return largest(chunk, out, top)
