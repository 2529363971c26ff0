"""What a classifier is given, and what it must offer."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewgenes_kernels.panels import gather_panels, winners
from fewgenes_kernels.team import Array, padded

from ..devices import Device
from ..engine.chunk import Chunk
from ..engine.context import Context

Model = dict[str, Array]  # plain arrays, each with the panels along its first axis


class Panels:
    """Rankings, each cut at every size: one ranker's for all of a chunk's splits, then the next ranker's, and so on.

    Attributes:
        genes: [panel, place], best first, then -1.
        split: [panel], on the host: which of the chunk's splits a panel belongs to.
        class_sizes: [panel, class], on the host: of that split's training rows.
        starts: [panel, class]: where each class begins in `scaled`, and then where they end.
        counts: [panel, size]: the real number of genes.
        scaled: [panel, gene, place]: the training rows, class by class, as (value - mean) * scale.
        queries: [panel, gene, place]: the test rows, imputed but not scaled.
    """

    def __init__(self, chunk: Chunk, genes: Array, sizes: Array, context: Context | None = None) -> None:
        device, xp, tests = chunk.device, chunk.device.xp, chunk.splits.tests
        self.chunk, self.device, self.genes, self.context = chunk, device, genes, context or Context()
        self.split = np.arange(len(genes)) % len(chunk)
        self.class_sizes = chunk.class_sizes[self.split]
        split = device.upload(self.split)
        self.starts = chunk.training.starts[split]
        self.counts = xp.minimum((genes >= 0).sum(1)[:, None], sizes).astype(np.int32)
        self.scaled = device.zeros((*genes.shape, padded(int(chunk.class_sizes.sum(1).max()))))
        self.queries = device.zeros((*genes.shape, padded(tests.shape[1])))
        device.launch(
            gather_panels, len(genes), self.scaled, self.queries, genes, chunk.matrix.values, chunk.moments,
            chunk.training, device.upload(tests), lanes=self.scaled.shape[2],
        )  # fmt: skip
        places = split[:, None], xp.maximum(genes, 0)
        self.mean, self.scale = chunk.moments.mean[places], chunk.moments.scale[places]

    def __len__(self) -> int:
        return len(self.genes)


class Classifier:
    """Fits and scores all panels at all sizes at once. A saved panel is a model with one of each."""

    summary = ""
    cost = 1  # this and the next two are as for a `Ranker`
    library = False
    pairwise = False

    def fit(self, panels: Panels) -> Model:
        raise NotImplementedError

    def score(self, device: Device, model: Model, queries: Array, counts: Array, out: Array) -> None:
        """Fill out[panel, size, class, query] from queries[panel, gene, query]. The highest score wins."""
        raise NotImplementedError

    def test_scores(self, panels: Panels) -> Array:
        """[panel, size, class, query] for each split's test rows."""
        return class_scores(self, panels.device, self.fit(panels), panels.queries, panels.counts, panels.chunk.classes)

    def fit_for_storage(self, panels: Panels) -> Model:
        """The model of one panel at one size, on the host, in its most readable form."""
        return {name: panels.device.download(array) for name, array in self.fit(panels).items()}

    def confidence(self, scores: NDArray[Any]) -> NDArray[Any]:
        """scores[query, class] in the form that users see."""
        return scores


def class_scores(
    classifier: Classifier, device: Device, model: Model, queries: Array, counts: Array, classes: int
) -> Array:
    out = device.zeros((*counts.shape, classes, queries.shape[2]))
    classifier.score(device, model, queries, counts, out)
    return out


def winning_classes(device: Device, scores: Array, queries: int) -> Array:
    """[panel, size, query]"""
    out = device.zeros((*scores.shape[:2], queries), np.int16)
    device.launch(winners, len(scores), out, scores)
    return out


def scaled_queries(device: Device, model: Model, queries: Array) -> Array:
    out = device.zeros(queries.shape)
    device.xp.subtract(queries, model["mean"][..., None], out=out)
    out *= model["scale"][..., None]
    return out
