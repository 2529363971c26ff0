"""The engine against the naive versions."""

import numpy as np
import pytest
from scipy import stats

import fewgenes_gpu as fg
from fewgenes_kernels.bayes import normal_tail

from . import naive
from .studies import planted


def awkward():
    """Floored values, gaps, a constant gene, a wholly missing one, a copy, and a class of two."""
    X, y = planted(samples=(24, 14, 8, 2), genes=48, informative=16, effect=2.5, missing=0.04, seed=3)
    X[:, :24:2] = np.maximum(X[:, :24:2], 0.3)
    X[:, 30], X[:, 31], X[:, 32] = 0.1, np.nan, X[:, 1]
    return X, y


STUDIES = {
    "two classes": planted(samples=(22, 16), genes=90, effect=1.5),
    "more samples than a tile": planted(samples=(50, 45, 45), genes=24, informative=12, effect=1.5, seed=1),
    "awkward": awkward(),
    "no signal": planted(samples=(15, 15), genes=12, effect=0, seed=2),
}
SIZES = [1, 2, 5, 12, 40, 100]


@pytest.fixture(scope="module", params=STUDIES)
def swept(request):
    X, y = STUDIES[request.param]
    result, splits = fg.sweep(X, y, splits=2, sizes=SIZES, device="cpu"), []
    for test in map(result.test_rows, range(2)):
        labels = np.array([int(name[1:]) for name in np.delete(y, test)])
        splits.append((*naive.imputed(np.delete(X, test, 0), X[test]), labels))
    return result, splits


@pytest.mark.parametrize("ranker", naive.RANKERS)
def test_ranker(swept, ranker):
    result, splits = swept
    for split, (A, _, y) in enumerate(splits):
        assert result.ranking(ranker, split).tolist() == naive.RANKERS[ranker](A, y)


@pytest.mark.parametrize("classifier", naive.CLASSIFIERS)
def test_classifier(swept, classifier):
    result, splits = swept
    for split, (A, B, y) in enumerate(splits):
        for ranker in ("relieff", "fcbf"):
            for size in SIZES:
                genes = result.ranking(ranker, split)[:size]
                want = [f"c{label:02}" for label in naive.CLASSIFIERS[classifier](A[:, genes], y, B[:, genes])]
                assert result.predictions(ranker, classifier, size, split).tolist() == want


@pytest.mark.parametrize("ranker", ["relieff", "gain-ratio", "fcbf"])
def test_ties_in_discretised_data(ranker):
    X, y = planted(samples=(16, 16, 16), genes=40, informative=20, missing=0.05, seed=5)
    X = np.clip(X.round(), -1, 2)
    result = fg.sweep(X, y, splits=3, rankers=ranker, classifiers="knn", device="cpu")
    for split in range(3):
        test = result.test_rows(split)
        (A, B), labels = (
            naive.imputed(np.delete(X, test, 0), X[test]),
            np.unique(np.delete(y, test), return_inverse=True)[1],
        )
        genes = result.ranking(ranker, split)
        assert genes.tolist() == naive.RANKERS[ranker](A, labels)
        want = [f"c{label:02}" for label in naive.knn(A[:, genes[:3]], labels, B[:, genes[:3]])]
        assert result.predictions(ranker, "knn", 3, split).tolist() == want


def test_normal_tail():
    x = np.linspace(0, 19, 500)
    np.testing.assert_allclose([normal_tail(value) for value in x], stats.norm.sf(x), rtol=1e-10)
