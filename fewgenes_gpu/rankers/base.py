"""What a ranker must offer, and what several of them do alike."""

from collections.abc import Callable
from dataclasses import dataclass

from fewgenes_kernels.team import Array

from ..engine.chunk import Chunk
from ..engine.context import Context

Rank = Callable[[Chunk, int, Context], Array]
Memory = Callable[[int, int, int], int]  # from the numbers of samples, genes and classes


def per_gene(size: int) -> Memory:
    return lambda samples, genes, classes: size * genes


NOTHING = per_gene(0)


@dataclass(frozen=True)
class Ranker:
    """`rank` maps a chunk to [split, top]: every split's best genes in order, then -1. A smaller `top` gives a prefix.

    Attributes:
        memory: the bytes that it needs for a split, beyond the chunk's shared statistics.
        cost: its time, roughly, in units of a filter's. Only the progress bar uses it.
        library: whether cuML or scikit-learn does the fitting.
        uses_cuts: whether it reads the genes' MDL cuts.
        pairwise: whether it holds arrays of samples x samples, such as their distances.
    """

    rank: Rank
    kind: str
    summary: str
    memory: Memory = NOTHING
    cost: int = 1
    library: bool = False
    uses_cuts: bool = False
    pairwise: bool = False


def without_context(rank: Callable[[Chunk, int], Array]) -> Rank:
    return lambda chunk, top, context: rank(chunk, top)


def contrasts(classes: int) -> int:
    """How many times one class is set against the rest. With two, the second would repeat the first."""
    return classes if classes > 2 else 1


def shortened(chunk: Chunk, ranking: Array, lengths: Array) -> Array:
    """Each split's first `lengths` genes, but never none, then -1."""
    xp = chunk.device.xp
    return xp.where(xp.arange(ranking.shape[1]) < xp.maximum(lengths, 1)[:, None], ranking, -1)
