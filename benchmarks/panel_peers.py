"""Other tools' panels. Each function gives accuracy[fold, size] by the name of a way to use the tool."""

import subprocess
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import f_classif
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fewgenes_gpu.data.scales import is_heavy_tailed, typical_magnitude

Floats = NDArray[np.float64]
Fold = NDArray[np.bool_]  # whether each sample trains
Accuracies = dict[str, list[list[float]]]

SIZES = (2, 3, 5, 10, 20, 50)
SCREENED = 1000  # the genes that abess searches


def _unit(training: Floats) -> float:
    """The unit for asinh that the default sweep's rule gives, or 0 for no logarithm."""
    return typical_magnitude(training) if is_heavy_tailed(training) else 0.0


def _logged(X: Floats, train: Fold) -> Floats:
    unit = _unit(X[train])
    values = np.arcsinh(X / unit) if unit else X
    return SimpleImputer(keep_empty_features=True).fit(values[train]).transform(values)


def _refitted(values: Floats, labels: NDArray[Any], train: Fold, genes: Sequence[int]) -> float:
    """The test accuracy of ridge logistic regression on these genes, or without any, of the largest class."""
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)) if len(genes) else DummyClassifier()
    model.fit(values[train][:, genes], labels[train])
    return float(model.score(values[~train][:, genes], labels[~train]))


def _run_r(task: str, X: Floats, labels: NDArray[Any], folds: Sequence[Fold]) -> list[list[str]]:
    """The words of each line that panels.R prints."""
    with tempfile.TemporaryDirectory() as folder:
        X.T.tofile(Path(folder, "X.bin"))
        np.savetxt(Path(folder, "labels.txt"), labels, "%d")
        np.savetxt(Path(folder, "sizes.txt"), SIZES, "%d")
        np.savetxt(Path(folder, "folds.txt"), [[_unit(X[train]), *train] for train in folds], "%.17g")
        script = str(Path(__file__).with_name("panels.R"))
        printed = subprocess.check_output(["Rscript", script, task, folder], text=True)
    return [line.split() for line in printed.splitlines()]


def glmnet(X: Floats, labels: NDArray[Any], folds: Sequence[Fold]) -> Accuracies:
    """The last model within each size on the grouped lasso path; and that path's genes on logged values, refitted."""
    lines = iter(_run_r("paths", X, labels, folds))
    plain, refitted = [], []
    for train in folds:
        values, by_size = _logged(X, train), [next(lines) for _ in SIZES]
        plain.append([float(words[0]) for words in by_size])
        refitted.append([_refitted(values, labels, train, list(map(int, words[1:]))) for words in by_size])
    return {"glmnet": plain, "glmnet, logged and refitted": refitted}


def abess(X: Floats, labels: NDArray[Any], folds: Sequence[Fold]) -> Accuracies:
    """The best subset of each size among the F-statistic's best logged genes, refitted."""
    from abess import linear

    rows = []
    for train in folds:
        values = _logged(X, train)
        classes, numbers = np.unique(labels[train], return_inverse=True)
        search = linear.MultinomialRegression if len(classes) > 2 else linear.LogisticRegression
        with warnings.catch_warnings(action="ignore"):  # of constant genes
            screened = np.argsort(-f_classif(values[train], numbers)[0])[:SCREENED]
        row = []
        for size in SIZES:
            model = search(support_size=[min(size, len(screened))]).fit(values[train][:, screened], numbers)
            chosen = model.coef_.reshape(len(screened), -1).any(1)
            row.append(_refitted(values, labels, train, screened[chosen].tolist()))
        rows.append(row)
    return {"abess, logged and refitted": rows}


def nested_glmnet_seconds(X: Floats, labels: NDArray[Any], folds: Sequence[Fold]) -> float:
    """For a cv.glmnet in each fold, and one on all samples. Starting R and reading the data do not count."""
    return float(_run_r("nested", X, labels, [*folds, np.ones(len(labels), bool)])[0][0])


def glmnet_path_seconds(X: Floats, labels: NDArray[Any], folds: Sequence[Fold]) -> float:
    """For one fold's lasso path, on one core."""
    return float(_run_r("one-path", X, labels, folds)[0][0])
