"""Rankers: each maps a chunk of splits to [split, top], every split's best genes in order, then -1."""

from collections.abc import Callable

from fewgenes_kernels.team import Array

from ..engine.chunk import Chunk
from . import entropy, fcbf, relieff, svm_rfe

Ranker = Callable[[Chunk, int], Array]

RANKERS: dict[str, Ranker] = {
    "relieff": relieff.rank,
    "gain-ratio": entropy.gain_ratio,
    "fcbf": fcbf.rank,
    "svm-rfe": svm_rfe.rank,
}
