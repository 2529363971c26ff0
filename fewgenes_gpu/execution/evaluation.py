"""One chunk's work, start to finish: rank, classify every prefix, and score. Only small results leave the device."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewgenes_kernels.team import Array, padded

from ..classifiers import CLASSIFIERS
from ..classifiers.base import Classifier, Panels, winning_classes
from ..classifiers.estimator import Estimator
from ..classifiers.libraries import own
from ..data.splits import Ints, Splits
from ..devices import Device
from ..engine.chunk import Chunk
from ..engine.context import Context
from ..engine.matrix import Matrix
from ..rankers import RANKERS, embedded
from ..rankers.base import Ranker
from . import metrics

Advance = Callable[[float], None]  # told how many more splits are done


class Detail(IntEnum):
    """How much an evaluation returns; each level includes those before it."""

    SCORES = 0
    RANKINGS = 1
    PREDICTIONS = 2
    CLASS_SCORES = 3


@dataclass(frozen=True)
class Plan:
    """What to compute on each split. Plain data."""

    methods: tuple[tuple[str, str], ...]  # pairs of a ranker and a classifier
    sizes: tuple[int, ...]  # rising, and not counting covariates
    classes: int
    balanced: bool = False  # weigh each test sample by its class's rarity
    include: tuple[int, ...] = ()  # genes that lead every ranking
    seed: int = 0
    control: int = 0  # the class that bmi compares the other with
    estimators: tuple[tuple[str, Any], ...] = ()  # the user's own, unfitted, under the names that `methods` uses
    even_odds: bool = False  # this and the rest are as in `Context`
    covariates: int = 0
    batches: tuple[int, ...] = ()
    symbols: tuple[int, ...] = ()
    auc_of: int | None = None  # score by the AUC of this class against the rest, not by the share that is right
    screened: int = 0  # how many genes of a sparse matrix each split makes dense

    @property
    def rankers(self) -> list[str]:
        return list(dict.fromkeys(ranker for ranker, _ in self.methods))

    @property
    def classifiers(self) -> list[str]:
        return list(dict.fromkeys(classifier for _, classifier in self.methods))

    @property
    def cost(self) -> int:
        """A split's time, in the rough unit of the methods' costs."""
        ranking = sum(self.ranker(name).cost for name in self.rankers)
        return ranking + sum(self.classifier(name).cost for _, name in self.methods)

    def ranker(self, name: str) -> Ranker:
        return RANKERS.get(name) or embedded.ranker(own(dict(self.estimators)[name]), name)

    def classifier(self, name: str) -> Classifier:
        return CLASSIFIERS.get(name) or Estimator(own(dict(self.estimators)[name]), name)

    def context(self) -> Context:
        return Context(
            self.seed, self.control, self.include, self.even_odds, self.covariates, self.batches, self.symbols
        )

    @property
    def pairwise(self) -> bool:
        """Whether any method holds arrays of samples x samples."""
        rankers, classifiers = map(self.ranker, self.rankers), map(self.classifier, self.classifiers)
        return any(ranker.pairwise for ranker in rankers) or any(classifier.pairwise for classifier in classifiers)

    def among(self, columns: Ints) -> "Plan":
        """The plan for a matrix of only these rising columns, which hold those to include."""
        symbols = self.symbols
        if symbols:
            _, firsts, gene_of = np.unique(np.array(symbols)[columns], return_index=True, return_inverse=True)
            symbols = tuple(firsts[gene_of].tolist())
        return replace(self, include=tuple(np.searchsorted(columns, self.include).tolist()), symbols=symbols)

    def bytes_per_split(self, samples: int, genes: int, tested: int) -> int:
        """A generous estimate of a chunk's arrays."""
        by_gene = 96 * genes
        if any(self.ranker(name).uses_cuts for name in self.rankers):
            by_gene += 24 * (samples // 64 + 1) * genes
        by_pair = 18 * padded(samples) ** 2 if self.pairwise else 0
        panels = 16 * min(self.sizes[-1], genes) * (padded(samples) + 2 * padded(tested) + self.classes)
        scores = 16 * len(self.sizes) * self.classes * (samples + padded(tested) + self.classes)
        own_arrays = max(self.ranker(name).memory(samples, genes, self.classes) for name in self.rankers)
        return by_gene + by_pair + len(self.rankers) * (panels + scores) + own_arrays


# Arrays with the splits along their first axis:
#   scores [split, method, size], and genes [split, method, size], the panels' real sizes;
#   rankings [split, ranker, top], and genes_cut [split, 1] if MDL ran;
#   predictions [split, method, size, test place];
#   class_scores [split, method, size, class, test place].
Outcome = dict[str, NDArray[Any]]


def joined(outcomes: Sequence[Outcome]) -> Outcome:
    return {name: np.concatenate([outcome[name] for outcome in outcomes]) for name in outcomes[0]}


def ranked(chunk: Chunk, ranker: str, plan: Plan, context: Context | None = None) -> Array:
    top, device = min(plan.sizes[-1] + plan.covariates, chunk.matrix.genes), chunk.device
    genes = plan.ranker(ranker).rank(chunk, top, context or plan.context())
    if not plan.include:
        return genes
    included = device.upload(np.tile(np.array(plan.include, np.int32), (len(chunk), 1)))
    ranking = chunk.first_distinct(device.xp.concatenate([included, genes], axis=1), top)
    if plan.covariates:  # a ranker of subsets may have kept covariates alone, and a panel has at least one gene
        first, by_f = plan.covariates, chunk.best_genes(chunk.moments.explained, plan.covariates + 1)
        spare = chunk.first_distinct(device.xp.concatenate([included, by_f], axis=1), first + 1)
        ranking[:, first] = device.xp.where(ranking[:, first] < 0, spare[:, first], ranking[:, first])
    return ranking


def _scorer(device: Device, splits: Splits, plan: Plan) -> Callable[[Array, Array], Array]:
    """A function from one method's predictions and class scores to its scores[split, size]."""
    truth, positive = splits.truth, plan.auc_of
    weights = metrics.holdout_weights(splits, plan.classes, plan.batches, plan.balanced)
    if positive is None:
        right, worth = device.upload(truth[:, None].astype(np.int16)), device.upload(weights[:, None])
        return lambda predictions, scores: ((predictions == right) * worth).sum(2)

    def auc(predictions: Array, scores: Array) -> Array:
        leads = metrics.margins(device.download(scores), positive, axis=2)
        return device.upload(np.array(list(map(metrics.weighted_auc, leads, truth == positive, weights))))

    return auc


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


def _partners(plan: Plan) -> dict[tuple[str, ...], list[str]]:
    """The classifiers, by the rankers that they are paired with."""
    partners: dict[tuple[str, ...], list[str]] = {}
    for classifier in plan.classifiers:
        rankers = tuple(ranker for ranker, paired in plan.methods if paired == classifier)
        partners.setdefault(rankers, []).append(classifier)
    return partners


def evaluate(matrix: Matrix, splits: Splits, plan: Plan, detail: Detail, advance: Advance) -> Outcome:
    """A classifier takes all of its rankers' panels at once, which keeps a GPU busy and its launches few."""
    device, xp, tested = matrix.device, matrix.device.xp, splits.tests.shape[1]
    chunk, sizes, context = (
        Chunk(matrix, splits, plan.classes),
        device.upload(np.array(plan.sizes) + plan.covariates),
        plan.context(),
    )
    score, unit = _scorer(device, splits, plan), len(splits) / plan.cost

    rankings = {}
    for ranker in plan.rankers:
        with _stage(context, advance, unit * plan.ranker(ranker).cost):
            rankings[ranker] = ranked(chunk, ranker, plan, context)

    by_method: dict[tuple[str, str], dict[str, Array]] = {}
    for rankers, classifiers in _partners(plan).items():
        panels = Panels(chunk, xp.concatenate([rankings[ranker] for ranker in rankers]), sizes, context)
        for name in classifiers:
            with _stage(context, advance, unit * plan.classifier(name).cost * len(rankers)):
                scores = plan.classifier(name).test_scores(panels)
            predictions = winning_classes(device, scores, tested)
            for place, ranker in enumerate(rankers):
                mine = slice(place * len(chunk), (place + 1) * len(chunk))
                kept = {"scores": score(predictions[mine], scores[mine, ..., :tested]), "genes": panels.counts[mine]}
                if detail >= Detail.PREDICTIONS:
                    kept["predictions"] = predictions[mine]
                if detail >= Detail.CLASS_SCORES:
                    kept["class_scores"] = scores[mine, ..., :tested]
                by_method[ranker, name] = kept

    arrays = {name: [by_method[method][name] for method in plan.methods] for name in by_method[plan.methods[0]]}
    if detail >= Detail.RANKINGS:
        arrays["rankings"] = list(rankings.values())
        if any(plan.ranker(name).uses_cuts for name in plan.rankers):
            arrays["genes_cut"] = [(chunk.cuts.count > 0).sum(1)]
    return {name: device.download(xp.stack(parts, axis=1)) for name, parts in arrays.items()}
