"""Each method against SciPy, scikit-learn or a naive version of its formula."""

from functools import cache

import numpy as np
import pytest
from scipy import stats
from sklearn.svm import SVC

from fewgenes_gpu import GeneSelector
from fewgenes_gpu.data.splits import Splits
from fewgenes_gpu.devices import Cpu
from fewgenes_gpu.engine.chunk import Chunk
from fewgenes_gpu.engine.context import Context
from fewgenes_gpu.engine.matrix import Matrix
from fewgenes_gpu.rankers import bmi, consensus
from fewgenes_kernels.chance import derived, uniform
from fewgenes_kernels.exponential import LOWEST, exponential, logarithm

from ..engine.test_oracles import STUDIES, sweep
from ..naive import best_first, imputed, scaled
from ..studies import planted
from . import naive

SIZES = [1, 2, 5, 12, 100]


def parts(result, split=0):
    """The imputed training and test values, and the training labels."""
    study, test = result.experiment.study, result.test_rows(split)
    return *imputed(np.delete(study.X, test, 0), study.X[test]), np.delete(study.labels, test).astype(int)


def key_of(result):
    return result.experiment.plan.context().keys(result.experiment.splits)[0]


@cache
def swept(study):
    return sweep(*STUDIES[study], splits=2, sizes=SIZES, rankers=naive.RANKERS, classifiers="fuzzy-knn,rbf-svm")


@pytest.mark.parametrize("study", STUDIES)
@pytest.mark.parametrize("ranker", naive.RANKERS)
def test_ranker(study, ranker):
    A, _, y = parts(swept(study), 1)
    assert swept(study).ranking(ranker, 1).tolist() == naive.RANKERS[ranker](A, y)


@pytest.mark.parametrize("ranker", ["variance", "mean-median", "amgm", "fisher"])
def test_raw_intensities_with_gaps(ranker):
    X, y = planted(samples=(11, 10), missing=0.2)
    result = sweep(np.exp(X + 6), y, splits=9, rankers=ranker, classifiers="knn")
    for split in range(9):
        A, _, labels = parts(result, split)
        assert result.ranking(ranker, split).tolist() == naive.RANKERS[ranker](A, labels)


def test_cosine_looks_past_a_long_run_of_repeats():
    X, y = planted(informative=1, effect=3)
    X[:, 1:40] = X[:, :1] * np.linspace(-2, 2.1, 39) + 0.01 * X[:, 1:40] * np.linspace(-2, 2.1, 39)
    result = sweep(X, y, splits=1, rankers="cosine", classifiers="knn", sizes=[2])
    A, _, labels = parts(result)
    assert result.ranking("cosine").tolist() == naive.cosine(A, labels)[:2]
    assert result.ranking("cosine")[0] < 40 <= result.ranking("cosine")[1]


@pytest.mark.parametrize("control", [0, 1])
def test_bmi(control):
    X, y = planted(samples=(24, 18), informative=30, effect=1.2, missing=0.02)
    X = np.exp(X)
    X[:, :12] = np.maximum(X[:, :12] - 1.5, 0)  # medians of zero
    X[:, 12], X[:, 13], X[:, 14], X[:, 15] = 0, y == "c00", y == "c01", X[:, 15] + 100 * (y == "c01")
    labels = (y == "c01") * 1
    chunk = Chunk(Matrix(X, Cpu()), Splits.whole(labels), 2)  # a sweep would set the copies of the class aside
    assert bmi.rank(chunk, 60, Context(control=control))[0].tolist() == naive.bmi(imputed(X, X)[0], labels, control)


@pytest.mark.parametrize("study", ["two classes", "awkward"])
@pytest.mark.parametrize("ranker", ["bpso", "mrbpso"])
def test_swarm(study, ranker):
    result = sweep(*STUDIES[study], splits=1, rankers=ranker, classifiers="knn", seed=5)
    A, _, y = parts(result)
    assert result.ranking(ranker).tolist() == naive.swarm(A, y, key_of(result), steered=ranker == "mrbpso")


def test_the_swarm_beats_as_many_random_subsets():
    result = sweep(*STUDIES["two classes"], splits=1, rankers="bpso,f-statistic", classifiers="knn")
    (A, _, y), rng = parts(result), np.random.default_rng(0)
    z, candidates = scaled(A, A)[0], result.ranking("f-statistic")[:50]
    by_chance = max(naive.fitness(z[:, candidates[rng.random(50) < 0.5]], y) for _ in range(30 * 41))
    assert naive.fitness(z[:, result.ranking("bpso")], y) > by_chance


def test_the_controls_are_the_healthy_even_if_they_are_fewer():
    X, y = planted(samples=(24, 18), informative=30, effect=1.2)
    X, y = np.exp(X), np.where(y == "c00", "tumour", "normal")
    result = sweep(X, y, splits=1, rankers="bmi", classifiers="knn")
    A, _, labels = parts(result)
    assert result.ranking("bmi").tolist() == naive.bmi(A, labels, control=1)
    by_default, told, wrong = (
        GeneSelector("bmi", 30, control=c).fit(X, y).ranking_ for c in (None, "normal", "tumour")
    )
    assert by_default.tolist() == told.tolist() != wrong.tolist()


def test_the_control_class_can_be_named():
    X, y = planted(samples=(24, 18), informative=30, effect=1.2)
    result = sweep(np.exp(X), y, splits=1, rankers="bmi", classifiers="knn", control="C01")
    A, _, labels = parts(result)
    assert result.ranking("bmi").tolist() == naive.bmi(A, labels, control=1) != naive.bmi(A, labels, control=0)


def test_cdmc():
    X, y = planted(samples=(14, 12, 10), genes=20, effect=1.5)
    result = sweep(X, y, splits=[range(8)], rankers="cdmc", sizes=[1, 3, 5, 20], include=[19])
    A, B, labels = parts(result)
    subsets = [naive.swarm(A, (labels != c) * 1, derived(key_of(result), c), steered=True) for c in range(3)]
    union = list(dict.fromkeys([19, *(subset[k] for k in range(20) for subset in subsets if k < len(subset))]))
    assert result.ranking("cdmc").tolist() == union
    assert [c.genes for c in result.configurations] == [1, 3, 5, len(union)]
    for size in (1, 3, 5, 20):
        own = [[g for g in union[:size] if g in [19, *subset]] for subset in subsets]
        memberships = [naive.fuzzy_knn(A[:, genes], labels, B[:, genes])[:, c] for c, genes in enumerate(own)]
        assert result.predictions("cdmc", "cdmc", size).tolist() == [f"c0{c}" for c in np.argmax(memberships, 0)]


def test_consensus():
    result = sweep(*STUDIES["awkward"], splits=1, rankers="consensus", classifiers="knn")
    (A, _, y), experiment = parts(result), result.experiment
    chunk, X, labels = (
        Chunk(experiment.dispatcher.matrix, experiment.splits, 4),
        experiment.study.X,
        experiment.study.labels,
    )
    halves = [consensus.half(chunk, derived(np.array([key_of(result)]), r))[0] for r in range(consensus.RESAMPLES)]
    assert len({half.tobytes() for half in halves}) == len(halves)
    votes = np.zeros(A.shape[1])
    for half in halves:
        assert not half[result.test_rows()].any()
        assert np.bincount(labels[half]).tolist() == [max((n + 1) // 2, min(n, 2)) for n in np.bincount(y)]
        votes[best_first(np.zeros(len(votes)), imputed(X[half], X)[0], labels[half])[:20]] += 1
    assert result.ranking("consensus").tolist() == best_first(votes, A, y)


def rbf_svm(A, y, B):
    A, B = scaled(A, B)
    return SVC(gamma=1 / A.var(0).sum(), tol=1e-9).fit(A, y), B


@pytest.mark.parametrize("study", STUDIES)
@pytest.mark.parametrize("size", SIZES)
def test_classifiers(study, size):
    result = swept(study)
    (A, B, y), genes = parts(result), result.ranking("fisher")[:size]
    names, (machine, queries) = np.array(result.experiment.study.classes), rbf_svm(A[:, genes], y, B[:, genes])
    fuzzy = naive.fuzzy_knn(A[:, genes], y, B[:, genes]).round(9).argmax(1)
    assert result.predictions("fisher", "fuzzy-knn", size).tolist() == names[fuzzy].tolist()
    assert result.predictions("fisher", "rbf-svm", size).tolist() == names[machine.predict(queries)].tolist()


def test_scores_of_fitted_panels():
    (X, y), new = STUDIES["two classes"], planted(genes=90, seed=9)[0]
    fuzzy, radial = (
        sweep(X, y, splits=1, rankers="su", classifiers=c, sizes=[7]).panel() for c in ("fuzzy-knn", "rbf-svm")
    )
    A, labels, B = X[:, fuzzy.columns], (y == "c01") * 1, new[:, fuzzy.columns]
    machine, queries = rbf_svm(A, labels, B)
    np.testing.assert_allclose(fuzzy.classify(new)[1], naive.fuzzy_knn(A, labels, B), atol=1e-12)
    np.testing.assert_allclose(radial.classify(new)[1][:, 1], machine.decision_function(queries), atol=1e-5)


def test_the_exponential_and_the_logarithm():
    x = np.linspace(LOWEST, 700, 4001)
    assert (abs(list(map(exponential, x)) / np.exp(x) - 1) < 1e-15 * (1 + abs(x))).all()
    assert exponential(-np.inf) == exponential(LOWEST)
    x = np.r_[np.exp(x), np.linspace(0.5, 2, 1001)]
    np.testing.assert_allclose(list(map(logarithm, x)), np.log(x), rtol=1e-15)


def test_random_numbers_are_uniform_and_unrelated():
    draws = uniform(derived(7, np.arange(200))[:, None], np.arange(200))
    assert stats.kstest(draws.ravel(), "uniform").pvalue > 0.01
    for a, b in ((draws[1:], draws[:-1]), (draws[:, 1:], draws[:, :-1])):
        assert abs(np.corrcoef(a.ravel(), b.ravel())[0, 1]) < 0.02
