"""From nested predictions to the figures that users report."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.splits import Ints, classes_in_groups
from ..data.study import Study
from ..execution.metrics import weighted_auc
from . import donors, statistics
from .experiment import Experiment
from .measure import Measure
from .nested import Nested, Predictions
from .selection import ALPHA, Configuration

SMALL_CLASS = 5  # with fewer samples, or groups, a class's recall says little
_MATCHED_CELLS = 10  # few enough to share a depth, and enough to hold several classes


class CurvePoint(NamedTuple):
    """The nested score of the most accurate panel of at most `size` genes, with its 95% interval."""

    size: int
    score: float
    low: float
    high: float


@dataclass(frozen=True)
class Estimate:
    """The performance to expect on new samples.

    Attributes:
        score, low, high: the sweep's metric over the nested predictions, with its 95% interval.
        baseline: the same metric for always predicting the largest class, or if there are batches, for predicting
            from the batch alone.
        signal, p_value: whether `balanced_accuracy` is above chance, by a one-sided test at 5%. With batches, chance
            is what shuffling the classes within each batch would give; with cells' counts, among cells of one depth.
        recall: by class; NaN for a class that could not be tested.
        confusion: counts of [true class, predicted class], in the order of `recall`.
        positive: the class of interest. With more than two classes it is None unless named, and so are the next seven.
        auc, auc_low, auc_high, roc: of its probability, over all folds. `roc` holds the false and true positive rates.
        sensitivity, specificity: each with `value`, `low` and `high`.
        brier: the mean squared error of its probability.
        too_small: the classes with too few samples to evaluate.
        confounded: the classes that share no batch with another, and so cannot be told from their batch.
        batch_left_out: the metric on batches that the panel never saw, with `value`, `low` and `high`.
        predicted: the nested prediction for each labelled sample, or None.
        probabilities: [labelled sample, class], or NaN.
        choices: the configuration that each outer fold chose.
        inner_splits: the holdouts inside each fold.
    """

    score: float
    low: float
    high: float
    baseline: float
    signal: bool
    p_value: float
    balanced_accuracy: float
    recall: dict[str, float]
    too_small: list[str]
    confounded: list[str]
    batch_left_out: Measure | None
    confusion: NDArray[Any] = field(repr=False)
    predicted: NDArray[np.object_] = field(repr=False)
    probabilities: NDArray[np.float64] = field(repr=False)
    choices: list[Configuration] = field(repr=False)
    inner_splits: int = field(repr=False)
    positive: str | None = None
    auc: float | None = None
    auc_low: float | None = None
    auc_high: float | None = None
    sensitivity: Measure | None = None
    specificity: Measure | None = None
    brier: float | None = None
    roc: NDArray[np.float64] | None = field(default=None, repr=False)


def _share(study: Study, rows: Ints, right: NDArray[np.bool_], weights: NDArray[np.float64]) -> Measure:
    if not len(right):
        return Measure(np.nan, np.nan, np.nan)
    value, groups = float(np.average(right, weights=weights)), study.grouping.groups[rows]
    if study.has_donors:
        return Measure(value, *donors.share_interval(right, weights, groups))
    return Measure(value, *statistics.score_interval(value, weights, groups))


def _auc(experiment: Experiment, rows: Ints, probabilities: NDArray[np.floating]) -> Measure:
    study = experiment.study
    positive = experiment.positive
    cases = study.labels[rows] == positive
    chances, groups = probabilities[:, positive].astype(float), study.grouping.groups[rows]
    value = float(weighted_auc(chances, cases, np.ones(len(rows))))
    if study.has_donors and not np.isnan(value):
        return Measure(value, *donors.auc_interval(value, cases, chances, groups))
    return Measure(value, *statistics.auc_interval(value, cases, groups))


def metric_of(experiment: Experiment, rows: Ints, predictions: Predictions) -> Measure:
    """The sweep's metric over the predictions of some rows."""
    if experiment.settings.metric == "auc":
        return _auc(experiment, rows, predictions.probabilities)
    truth = experiment.study.labels[rows]
    weights = 1 / np.bincount(truth)[truth] if experiment.plan.balanced else np.ones(len(truth))
    return _share(experiment.study, rows, predictions.predicted == truth, weights)


def _table(batches: Ints, truth: Ints, classes: int) -> NDArray[np.int64]:
    """Counts of [batch, class]."""
    return np.bincount(batches * classes + truth, minlength=(batches.max() + 1) * classes).reshape(-1, classes)


def _matched_in_depth(strata: Ints, libraries: NDArray[np.float64]) -> Ints:
    """The strata, each divided into sets of cells of nearly the same depth."""
    places = np.argsort(np.lexsort((libraries, strata)))
    return np.unique(strata * len(strata) + places // _MATCHED_CELLS, return_inverse=True)[1]


def _baseline(experiment: Experiment, rows: Ints, batches: Ints) -> float:
    """The metric of the best rule that knows nothing of a sample but its batch."""
    counts = _table(batches, experiment.study.labels[rows], len(experiment.study.classes))
    votes = counts / np.maximum(counts.sum(0), 1) if experiment.plan.balanced else counts
    winners, shares = votes.argmax(1)[batches], counts[batches] / counts[batches].sum(1, keepdims=True)
    return metric_of(experiment, rows, Predictions(winners, winners, shares)).value


def _of_positive(experiment: Experiment, rows: Ints, predictions: Predictions) -> dict[str, Any]:
    """The fields of an `Estimate` that concern the class of interest."""
    study, name = experiment.study, experiment.settings.positive
    if name is None:
        return {}
    positive, ones = experiment.positive, np.ones(len(rows))
    cases, called = study.labels[rows] == positive, predictions.predicted == positive
    chance, auc = (
        predictions.probabilities[:, positive].astype(float),
        _auc(experiment, rows, predictions.probabilities),
    )
    if np.isnan(auc.value):  # only one side was tested
        return {"positive": name}
    return {
        "positive": name,
        "auc": auc.value,
        "auc_low": auc.low,
        "auc_high": auc.high,
        "sensitivity": _share(study, rows[cases], called[cases], ones[cases]),
        "specificity": _share(study, rows[~cases], ~called[~cases], ones[~cases]),
        "brier": float(np.mean((chance - cases) ** 2)),
        "roc": statistics.roc_curve(cases, chance),
    }


def estimate_of(experiment: Experiment, nested: Nested, by_batch: Nested | None, size: int | None) -> Estimate:
    study, rows, predictions = experiment.study, nested.rows, nested.predictions(size)
    classes, groups, truth = len(study.classes), study.grouping.groups, study.labels[rows].astype(int)
    batches = study.batches.numbers.astype(int) if study.batches else np.zeros(len(study.labels), int)
    confusion = np.bincount(truth * classes + predictions.predicted, minlength=classes**2).reshape(classes, classes)
    recall = np.diag(confusion) / np.where(confusion.any(1), confusion.sum(1), np.nan)
    units, strata = groups[rows], batches[rows]
    if study.has_donors:  # their cells are told apart, so chance is what shuffling within each donor would give
        units, strata = np.arange(len(rows)), np.unique(units * (batches.max() + 1) + strata, return_inverse=True)[1]
    if study.is_swayed_by_depth:
        strata = _matched_in_depth(strata, study.preparation.libraries[rows])
    p_value = statistics.p_above_chance(truth, predictions.winners, units, strata)
    present = _table(batches, study.labels, classes) > 0
    predicted, probabilities = np.full(len(study.labels), -1), np.full((len(study.labels), classes), np.nan)
    predicted[rows], probabilities[rows] = predictions.predicted, predictions.probabilities
    score, names = metric_of(experiment, rows, predictions), np.array(study.classes, object)
    return Estimate(
        score=score.value,
        low=score.low,
        high=score.high,
        baseline=_baseline(experiment, rows, batches[rows]),
        signal=p_value <= ALPHA,
        p_value=p_value,
        balanced_accuracy=float(np.nanmean(recall)),
        recall=dict(zip(study.classes, recall.tolist(), strict=True)),
        too_small=names[classes_in_groups(study.labels, groups).sum(0) < SMALL_CLASS].tolist(),
        confounded=names[~present[present.sum(1) > 1].any(0)].tolist(),
        batch_left_out=metric_of(experiment, by_batch.rows, by_batch.predictions(size)) if by_batch else None,
        confusion=confusion,
        predicted=np.array([*study.classes, None], object)[predicted],
        probabilities=probabilities,
        choices=[fold.choice(size) for fold in nested.folds],
        inner_splits=nested.inner_splits,
        **_of_positive(experiment, rows, predictions),
    )


def curve_of(experiment: Experiment, nested: Nested) -> list[CurvePoint]:
    """Sizes beyond the number of genes would repeat the last point."""
    genes = len(experiment.study.columns)
    sizes = {min(size, genes): size for size in reversed(experiment.sizes)}
    return [CurvePoint(s, *metric_of(experiment, nested.rows, nested.predictions(sizes[s]))) for s in sorted(sizes)]
