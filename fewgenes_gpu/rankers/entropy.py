"""Scores of single genes from their MDL bins. A gene without a cut scores 0."""

from fewgenes_kernels.team import Array

from ..engine.chunk import Chunk

TINY = 1e-300  # added to a denominator that is 0 only when its numerator is


def gain_ratio(chunk: Chunk, top: int) -> Array:
    return chunk.best_genes(chunk.cuts.information / (chunk.cuts.entropy + TINY), top)


def uncertainty(chunk: Chunk) -> Array:
    """The symmetrical uncertainty between each gene and the class."""
    return chunk.cuts.information / (chunk.cuts.entropy + (chunk.class_entropy + TINY)) * 2


def information_gain(chunk: Chunk, top: int) -> Array:
    return chunk.best_genes(chunk.cuts.information, top)


def symmetrical_uncertainty(chunk: Chunk, top: int) -> Array:
    return chunk.best_genes(uncertainty(chunk), top)
