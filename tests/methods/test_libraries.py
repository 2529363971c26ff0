"""Methods that cuML or scikit-learn fits, and users' own estimators."""

import pickle
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import fewgenes_gpu as fg
from fewgenes_gpu.devices import Cpu

from ..gpu_free.stand_in import StandIn
from ..naive import best_first
from ..studies import everything, planted
from .test_formulas import key_of, parts

X, Y = planted(samples=(20, 16, 12), genes=30, effect=1.5, missing=0.02)
NEW = planted(samples=(20, 16, 12), genes=30, effect=1.5, seed=1)[0]


def sweep(**options):
    defaults = {"rankers": "f-statistic", "classifiers": "knn", "sizes": [4, 30], "device": Cpu(threads=1)}
    return fg.sweep(X, Y, **{"splits": [range(15)], **defaults, **options})


def test_forests_are_those_of_scikit_learn():
    result = sweep(rankers="random-forest", classifiers="random-forest")
    (A, B, y), seed, genes = parts(result), key_of(result), result.ranking("random-forest")
    scaler = StandardScaler().fit(A)
    A, B = scaler.transform(A), scaler.transform(B)
    assert genes.tolist() == best_first(
        RandomForestClassifier(500, random_state=seed).fit(A, y).feature_importances_, A, y
    )
    predicted = RandomForestClassifier(random_state=seed).fit(A[:, genes[:4]], y).predict(B[:, genes[:4]])
    assert result.predictions("random-forest", "random-forest", 4).tolist() == [f"c0{c}" for c in predicted]
    assert any(note.startswith("scikit-learn 1.") and "random-forest" in note for note in result.notes)


def test_the_lasso_agrees_with_another_solver():
    result = sweep(rankers="lasso")
    (A, _, y), genes = parts(result), result.ranking("lasso")
    other = LogisticRegression(l1_ratio=1, solver="saga", tol=1e-8, max_iter=10**5)
    weights = np.max([abs(other.fit(StandardScaler().fit_transform(A), y == c).coef_[0]) for c in range(3)], axis=0)
    assert set(np.flatnonzero(weights > 0.01)) <= set(genes) <= set(np.flatnonzero(weights))
    assert len(genes) < 30
    assert np.diff(weights[genes]).max() < 0.01


@pytest.mark.parametrize(
    "estimator",
    [
        SVC(),
        SVC(kernel="linear", decision_function_shape="ovo"),
        KNeighborsClassifier(4),
        DecisionTreeClassifier(random_state=1),
        make_pipeline(StandardScaler(), LogisticRegression()),
    ],
    ids=str,
)
def test_own_classifier(estimator):
    result, name = sweep(classifiers=[estimator], sizes=[4]), type(estimator).__name__
    assert not hasattr(estimator, "classes_")
    (A, B, y), genes, panel = parts(result), result.ranking("f-statistic"), result.panel()
    predicted = estimator.fit(A[:, genes], y).predict(B[:, genes])
    assert result.predictions("f-statistic", name, 4).tolist() == [f"c0{c}" for c in predicted]
    estimator.fit(np.where(np.isnan(X), np.nanmean(X, 0), X)[:, panel.columns], Y)
    assert panel.predict(NEW).tolist() == estimator.predict(NEW[:, panel.columns]).tolist()


def test_own_rankers():
    rankers = [
        SelectKBest(),
        make_pipeline(StandardScaler(), LogisticRegression()),
        RFE(SVC(kernel="linear"), n_features_to_select=1),
    ]
    result = sweep(rankers=["f-statistic", *rankers, SelectKBest(k=3)])
    A, _, y = parts(result)
    assert result.ranking("SelectKBest").tolist() == result.ranking("f-statistic").tolist()
    assert result.ranking("SelectKBest-2").tolist() == result.ranking("f-statistic").tolist()
    assert result.ranking("Pipeline").tolist() == np.argsort(-abs(rankers[1].fit(A, y)[-1].coef_).max(0)).tolist()
    assert result.ranking("RFE").tolist() == np.argsort(rankers[2].fit(A, y).ranking_).tolist()


def test_own_estimators_are_seeded_and_travel_to_worker_processes():
    tree = DecisionTreeClassifier(max_features=1)
    one, two = (sweep(rankers=tree, classifiers=tree, splits=3, device=Cpu(threads=threads)) for threads in (1, 2))
    assert everything(one) == everything(two)
    assert pickle.loads(pickle.dumps(one.experiment.plan)).methods == one.experiment.plan.methods


def test_a_tree_is_saved_as_arrays_and_another_estimator_is_refused(tmp_path):
    tree, other = (sweep(classifiers=c).panel() for c in (DecisionTreeClassifier(max_depth=2), SVC()))
    tree.save(tmp_path / "tree.json")
    np.testing.assert_array_equal(fg.load_panel(tmp_path / "tree.json").classify(NEW)[1], tree.classify(NEW)[1])
    with pytest.raises(fg.InputError, match="SVC cannot be saved"):
        other.save(tmp_path / "other.json")
    assert not (tmp_path / "other.json").exists()


def test_progress_is_reported_fit_by_fit():
    shares = []
    sweep(classifiers=SVC(), splits=10, progress=shares.append)
    assert np.diff([0, *shares]).max() < 0.051
    assert shares[-1] == pytest.approx(1)


@pytest.fixture
def cuml(monkeypatch):
    """A stand-in with the parameter names of cuML 26.10, which lists what it fits."""
    fitted = []

    class Wrapped:
        __module__ = "cuml.stand_in"

        def get_params(self):
            return {}

        def fit(self, X, y):
            fitted.append(type(self).__name__)
            return self.inner.fit(X, y)

        def as_sklearn(self):
            return self.inner

    def forest(self, *, n_estimators, n_bins, n_streams, random_state, output_type):
        self.inner = RandomForestClassifier(n_estimators // 10, random_state=random_state)

    def logistic(self, *, penalty, C, output_type):
        self.inner = LogisticRegression(l1_ratio=float(penalty == "l1"), C=C, solver="liblinear")

    module = ModuleType("cuml")
    module.__spec__, module.__version__ = ModuleSpec("cuml", None), "26.10"
    for name, init in (("RandomForestClassifier", forest), ("LogisticRegression", logistic)):
        setattr(module, name, type(name, (Wrapped,), {"__init__": init, "__module__": "cuml.stand_in"}))
    for name in ("cuml", "cuml.ensemble", "cuml.linear_model"):
        monkeypatch.setitem(sys.modules, name, module)
    return fitted


def test_a_gpu_takes_cuml_where_it_is_installed_and_the_cpu_never(cuml, tmp_path):
    assert "scikit-learn" in sweep(rankers="lasso").notes[-1]
    assert not cuml
    result = sweep(rankers="lasso", classifiers="random-forest", device=StandIn())
    assert result.notes[-1] == "cuML 26.10 fits lasso and random-forest."
    assert cuml == ["LogisticRegression"] * 3 + ["RandomForestClassifier"] * 2
    result.panel().save(tmp_path / "panel.json")
    assert (fg.load_panel(tmp_path / "panel.json").predict(X) == Y).mean() > 0.9
