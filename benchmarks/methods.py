"""The further methods against their opponents on Prostate, and every method's accuracy on real sets."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_selection import f_classif

import fewgenes_gpu as fg
from fewgenes_gpu.analysis.experiment import Experiment
from fewgenes_gpu.analysis.methods import PAIRED
from fewgenes_gpu.classifiers import CLASSIFIERS
from fewgenes_gpu.classifiers.base import Panels
from fewgenes_gpu.engine.chunk import Chunk
from fewgenes_gpu.engine.matrix import Matrix
from fewgenes_gpu.execution.evaluation import ranked
from fewgenes_gpu.rankers import RANKERS

from .measuring import seconds, show
from .panel_peers import glmnet_path_seconds
from .studies import PAPER_SETS, Study, real_sets

Values = NDArray[Any]
TOP = 200
OPPONENT_SPLITS = 5  # a loop takes as long on each split, so these stand for all
TABLE_SETS, TABLE_SPLITS, TABLE_SIZE = ("colon", *PAPER_SETS), 20, 20


@cache
def _peer() -> Any:
    """Its MDL cuts are plain NumPy, and faster than fimdlp's, so its other packages need not be installed."""
    sys.modules.update(dict.fromkeys(("fast_select", "fimdlp", "fimdlp.mdlp"), mock.Mock()))
    with mock.patch.dict(os.environ):
        return import_module("benchmarks.peer_sweep")


def _best(scores: Values, count: int = TOP) -> Values:
    best = np.argpartition(-scores, count)[:count]
    return best[np.argsort(-scores[best])]


def _information(A: Values, y: Values, symmetrical: bool) -> Values:
    genes, bins = _peer().discretise(A, y, stock=False)
    gain, of_bins, of_classes = _peer().information(bins, y)
    return genes[_best(gain / (of_bins + of_classes) if symmetrical else gain)]


def _fisher(A: Values, y: Values) -> Values:
    first, second = A[y == 0], A[y == 1]
    return _best((first.mean(0) - second.mean(0)) ** 2 / (first.var(0) + second.var(0)))


def _cosine(A: Values, y: Values) -> Values:
    units, kept = np.zeros((TOP, len(A))), list[int]()
    for gene in _best(f_classif(A, y)[0], 10 * TOP):
        unit = A[:, gene] - A[:, gene].mean()
        unit /= np.linalg.norm(unit)
        if abs(units @ unit).max() <= 0.8:
            units[len(kept)] = unit
            kept.append(gene)
            if len(kept) == TOP:
                break
    return np.array(kept)


def _amgm(A: Values, y: Values) -> Values:
    peak = A.max(0)
    return _best(np.log(np.exp(np.maximum(A - peak, -700)).mean(0)) + peak - A.mean(0))  # underflow is slow


def _bmi(A: Values, y: Values) -> Values:
    """Newton's method on all genes at once, for only six steps."""
    z, (intercept, slope) = (A - A.mean(0)) / A.std(0), np.zeros((2, A.shape[1]))
    for _ in range(6):
        p = 1 / (1 + np.exp(-intercept - slope * z))
        error, weight = y[:, None] - p, p * (1 - p)
        g0, g1, h0, h1, h2 = (v.sum(0) for v in (error, error * z, weight, weight * z, weight * z * z))
        determinant = h0 * h2 - h1 * h1
        intercept, slope = intercept + (h2 * g0 - h1 * g1) / determinant, slope + (h0 * g1 - h1 * g0) / determinant
    called, controls, cases = intercept + slope * z > 0, A[y == 0], A[y == 1]
    sensitivity, specificity = called[y == 1].mean(0), 1 - called[y == 0].mean(0)
    T = (sensitivity * specificity - 0.25) * (np.minimum(sensitivity, specificity) >= 0.5)
    R = np.maximum(1, controls.std(0) / controls.mean(0) * cases.mean(0) / cases.std(0))
    ratio = np.median(cases, 0) / np.median(controls, 0)
    return _best(T * np.sqrt(R * np.maximum(ratio, 1 / ratio)))


OPPONENTS: dict[str, tuple[str, Callable[[Values, Values], Values]]] = {
    "info-gain": ("NumPy", partial(_information, symmetrical=False)),
    "su": ("NumPy", partial(_information, symmetrical=True)),
    "f-statistic": ("`f_classif`", lambda A, y: _best(f_classif(A, y)[0])),
    "fisher": ("NumPy", _fisher),
    "cosine": ("`f_classif` and NumPy", _cosine),
    "variance": ("NumPy", lambda A, y: _best(A.var(0))),
    "mean-median": ("NumPy", lambda A, y: _best(abs(A.mean(0) - np.median(A, 0)))),
    "amgm": ("NumPy", _amgm),
    "bmi": ("NumPy", _bmi),
}


def _chunk(experiment: Experiment, X: Values) -> Chunk:
    return Chunk(Matrix(X, experiment.dispatcher.device), experiment.splits, experiment.plan.classes)


def _ranking_seconds(experiment: Experiment, X: Values, ranker: str) -> float:
    """From the bare matrix, so including all that a sweep shares between its rankers."""
    ranked(_chunk(experiment, X[:, : 2 * TOP]), ranker, experiment.plan)  # loads the kernels
    return seconds(lambda: ranked(_chunk(experiment, X), ranker, experiment.plan), most=9)


def _added_seconds(experiment: Experiment, X: Values, ranker: str) -> float:
    """Without the moments, which every sweep needs for its classifiers."""
    chunks = [chunk for chunk in (_chunk(experiment, X) for _ in range(3)) if chunk.moments]
    return seconds(lambda: ranked(chunks.pop(), ranker, experiment.plan), most=len(chunks))


def _loop_seconds(experiment: Experiment, X: Values, opponent: Callable[[Values, Values], Values]) -> float:
    trains, y = experiment.splits.train[:OPPONENT_SPLITS], experiment.study.labels.astype(int)
    with np.errstate(all="ignore"):
        opponent(X, y)
        return seconds(lambda: [opponent(X[t], y[t]) for t in trains], most=9) * len(experiment.splits) / len(trains)


def ratios(study: Study) -> Iterator[list[str]]:
    experiment = fg.sweep(*study, preset="paper", device="cpu").experiment
    X, default = experiment.study.X, seconds(lambda: fg.sweep(*study, preset="paper", device="cpu"), most=3)
    for name, (label, opponent) in OPPONENTS.items():
        values = np.maximum(X, 1) if name == "bmi" else X
        ours, theirs = _ranking_seconds(experiment, values, name), _loop_seconds(experiment, values, opponent)
        ratio = f"{theirs / ours:.1f}x as fast ({theirs / _added_seconds(experiment, values, name):.1f}x)"
        yield [f"`{name}`", f"{ours:.3f}", f"a loop over {label}", f"{theirs:.3f}", ratio]
    for name in ("mrmr", "forward", "bpso", "mrbpso", PAIRED, "consensus"):
        ours = _ranking_seconds(experiment, X, name)
        yield [f"`{name}`", f"{ours:.3f}", "the paper's sweep", f"{default:.3f}", f"{ours / default:.2f}x the time"]
    if shutil.which("Rscript"):
        ours, trains = _ranking_seconds(experiment, X, "lasso"), experiment.splits.train
        theirs = glmnet_path_seconds(X, experiment.study.labels, list(trains)) * len(trains)
        yield ["`lasso`", f"{ours:.3f}", "a loop over glmnet's path", f"{theirs:.3f}", f"{ours / theirs:.2f}x the time"]
    chunk = _chunk(experiment, X)
    panels = Panels(chunk, ranked(chunk, "relieff", experiment.plan), np.array(experiment.plan.sizes))
    for name, twin in (("fuzzy-knn", "knn"), ("rbf-svm", "svm")):
        turns = [[seconds(partial(CLASSIFIERS[c].test_scores, panels), 1) for c in (name, twin)] for _ in range(99)]
        ours, theirs = np.median(turns, axis=0)  # in turn, so that a busy spell of the machine slows both
        yield [f"`{name}`", f"{ours:.3f}", f"`{twin}`", f"{theirs:.3f}", f"{ours / theirs:.2f}x the time"]


def _accuracy(study: Study, ranker: str, classifier: str) -> str:
    try:
        best = fg.sweep(
            *study, rankers=ranker, classifiers=classifier, metric="accuracy", splits=TABLE_SPLITS, sizes=[TABLE_SIZE]
        ).best
    except fg.InputError:
        return "undefined"
    return f"{100 * best.score:.1f}" + f" ({best.genes:.0f})" * (best.genes < TABLE_SIZE)


def accuracies(studies: list[Study]) -> Iterator[list[str]]:
    pairs = [(name, PAIRED if name == PAIRED else "knn") for name in RANKERS]
    for ranker, classifier in pairs + [("f-statistic", name) for name in CLASSIFIERS if name not in ("knn", PAIRED)]:
        began = time.perf_counter()
        cells = [_accuracy(study, ranker, classifier) for study in studies]
        yield [f"`{ranker}`", f"`{classifier}`", *cells, f"{time.perf_counter() - began:.1f}"]


def main(folder: Path) -> None:
    sets = real_sets(folder)
    studies = {name: sets[name].load() for name in TABLE_SETS}
    show("Speed on Prostate", ["Method", "Seconds", "Against", "Its seconds", "Ratio"], ratios(studies["prostate"]))
    print(
        f"\n50 splits on the CPU. Rankers give {TOP} genes, and start from the bare matrix; in brackets is the ratio "
        "once the genes' means and ranges are known, as they are in any sweep. Classifiers score 28 sizes. "
        f"The loops use one core, and are timed on {OPPONENT_SPLITS} of the splits. For `bmi`, values are floored at 1."
    )
    show("Accuracy", ["Ranker", "Classifier", *studies, "Seconds"], accuracies(list(studies.values())))
    print(
        f"\nPercent correct with at most {TABLE_SIZE} genes, and the mean real size if smaller. All rows share "
        f"{TABLE_SPLITS} holdouts, not 50, as the library methods are slow; gaps of a few points are noise."
    )
