"""Scores of single genes from their MDL bins. A gene without a cut scores 0."""

from fewgenes_kernels.team import Array

from ..engine.chunk import Chunk


def gain_ratio(chunk: Chunk, top: int) -> Array:
    return chunk.best_genes(chunk.cuts.gain_ratio, top)


def information_gain(chunk: Chunk, top: int) -> Array:
    return chunk.best_genes(chunk.cuts.information, top)


def symmetrical_uncertainty(chunk: Chunk, top: int) -> Array:
    return chunk.best_genes(chunk.cuts.uncertainty, top)
