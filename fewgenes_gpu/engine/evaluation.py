"""One chunk's work, start to finish: rank, classify every prefix, and score. Only small results leave the device."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewgenes_kernels.team import Array, padded

from ..classifiers import CLASSIFIERS
from ..classifiers.base import Classifier, Panels, winning_classes
from ..classifiers.estimator import Estimator
from ..libraries import own
from ..rankers import RANKERS, embedded
from ..rankers.base import Ranker
from .chunk import Chunk
from .context import Context
from .matrix import Matrix
from .splits import Splits

Advance = Callable[[float], None]  # told how many more splits are done


class Detail(IntEnum):
    """How much an evaluation returns; each level includes those before it."""

    SCORES = 0
    PREDICTIONS = 1
    CLASS_SCORES = 2


@dataclass(frozen=True)
class Plan:
    """What to compute on each split. Plain data."""

    methods: tuple[tuple[str, str], ...]  # pairs of a ranker and a classifier
    sizes: tuple[int, ...]  # rising
    classes: int
    balanced: bool = False  # weigh each test sample by its class's rarity
    include: tuple[int, ...] = ()  # genes that lead every ranking
    seed: int = 0
    control: int = 0  # the class that bmi compares the other with
    estimators: tuple[tuple[str, Any], ...] = ()  # the user's own, unfitted, under the names that `methods` uses

    @property
    def rankers(self) -> list[str]:
        return list(dict.fromkeys(ranker for ranker, _ in self.methods))

    @property
    def classifiers(self) -> list[str]:
        return list(dict.fromkeys(classifier for _, classifier in self.methods))

    def ranker(self, name: str) -> Ranker:
        return RANKERS.get(name) or embedded.ranker(own(dict(self.estimators)[name]), name)

    def classifier(self, name: str) -> Classifier:
        return CLASSIFIERS.get(name) or Estimator(own(dict(self.estimators)[name]), name)

    def context(self) -> Context:
        return Context(self.seed, self.control, len(self.include))

    def bytes_per_split(self, samples: int, genes: int, tested: int) -> int:
        """A generous estimate of a chunk's arrays."""
        by_gene, by_pair = genes * (96 + 24 * (samples // 64 + 1)), 18 * padded(samples) ** 2
        panels = 16 * min(self.sizes[-1], genes) * (padded(samples) + 2 * padded(tested) + self.classes)
        scores = 16 * len(self.sizes) * self.classes * (samples + padded(tested) + self.classes)
        own_arrays = max(self.ranker(name).memory(samples, genes, self.classes) for name in self.rankers)
        return by_gene + by_pair + panels + scores + own_arrays


# Arrays with the splits along their first axis:
#   scores [split, method, size], and genes [split, method, size], the panels' real sizes;
#   rankings [split, ranker, top], predictions [split, method, size, test place], and genes_cut if MDL ran;
#   class_scores [split, method, size, class, test place].
Outcome = dict[str, NDArray[Any]]


def joined(outcomes: Sequence[Outcome]) -> Outcome:
    return {name: np.concatenate([outcome[name] for outcome in outcomes]) for name in outcomes[0]}


def ranked(chunk: Chunk, ranker: str, plan: Plan, context: Context | None = None) -> Array:
    top, device = min(plan.sizes[-1], chunk.matrix.genes), chunk.device
    genes = plan.ranker(ranker).rank(chunk, top, context or plan.context())
    if not plan.include:
        return genes
    included = device.upload(np.tile(np.array(plan.include, np.int32), (len(chunk), 1)))
    return chunk.first_distinct(device.xp.concatenate([included, genes], axis=1), top)


def _test_weights(chunk: Chunk, plan: Plan) -> NDArray[np.float64]:
    truth = chunk.splits.truth
    weights = (truth >= 0).astype(float)
    if plan.balanced:
        sizes = chunk.class_sizes + (truth[..., None] == np.arange(plan.classes)).sum(1)
        weights /= np.maximum(np.take_along_axis(sizes, truth, 1), 1)
    return weights / weights.sum(1, keepdims=True)


@contextmanager
def _stage(context: Context, advance: Advance, amount: float) -> Iterator[None]:
    """A method's turn, worth `amount` of progress: as the method reports it, and the rest at the end."""
    left = amount

    def report(share: float) -> None:
        nonlocal left
        left -= share * amount
        advance(share * amount)

    context.advance = report
    yield
    advance(max(left, 0.0))


def evaluate(matrix: Matrix, splits: Splits, plan: Plan, detail: Detail, advance: Advance) -> Outcome:
    device, xp, tested = matrix.device, matrix.device.xp, splits.tests.shape[1]
    chunk, sizes = Chunk(matrix, splits, plan.classes), device.upload(np.array(plan.sizes))
    truth, weights = (device.upload(a[:, None]) for a in (splits.truth.astype(np.int16), _test_weights(chunk, plan)))
    kept: dict[str, list[Array]] = {}

    def keep(level: Detail, **arrays: Array) -> None:
        for name, array in arrays.items() if detail >= level else ():
            kept.setdefault(name, []).append(array)

    costs = [plan.ranker(name).cost for name in plan.rankers] + [plan.classifier(name).cost for _, name in plan.methods]
    unit = len(splits) / sum(costs)
    for ranker in plan.rankers:
        context = plan.context()
        with _stage(context, advance, unit * plan.ranker(ranker).cost):
            panels = Panels(chunk, ranked(chunk, ranker, plan, context), sizes, context)
        keep(Detail.PREDICTIONS, rankings=panels.genes)
        for classifier in (plan.classifier(name) for paired, name in plan.methods if paired == ranker):
            with _stage(context, advance, unit * classifier.cost):
                scores = classifier.test_scores(panels)
            predictions = winning_classes(device, scores, tested)
            keep(Detail.SCORES, scores=((predictions == truth) * weights).sum(2), genes=panels.counts)
            keep(Detail.PREDICTIONS, predictions=predictions)
            keep(Detail.CLASS_SCORES, class_scores=scores[..., :tested])
    if "cuts" in vars(chunk):
        keep(Detail.PREDICTIONS, genes_cut=(chunk.cuts.count > 0).sum(1))
    return {name: device.download(xp.stack(arrays, axis=1)) for name, arrays in kept.items()}
