"""What a run decides for the user."""

from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

import fewgenes_gpu as fg
from fewgenes_gpu.analysis import holdouts
from fewgenes_gpu.analysis.defaults import positive_class
from fewgenes_gpu.analysis.methods import PAPER_METHODS
from fewgenes_gpu.analysis.selection import LEADER

from ..studies import planted


@pytest.mark.parametrize(
    ("larger", "smaller"),
    [
        ("Tumor", "Normal"),
        ("AD", "healthy_control"),
        ("responder", "NonResponder"),
        ("relapse", "no relapse"),
        ("ER+", "ER-"),
        ("1", "0"),
        ("ERpos", "ERneg"),
        ("Non-small cell", "Normal"),
        ("triple negative", "Control1"),
        ("T", "N"),
        ("abnormal", "WT"),
    ],
)
def test_the_positive_class_is_not_the_controls(larger, smaller):
    assert positive_class(None, [larger, smaller]) == positive_class(None, [smaller, larger]) == larger


def test_otherwise_the_positive_class_is_the_smaller_or_the_named_one():
    assert positive_class(None, ["ALL", "AML"]) == "AML"
    assert positive_class("all", ["ALL", "AML"]) == "ALL"
    assert positive_class(None, ["a", "b", "c"]) is None
    with pytest.raises(fg.InputError, match="no class 'CML'"):
        positive_class("CML", ["ALL", "AML"])


def test_the_default_run_holds_the_papers_and_the_preset_is_only_that():
    X, y = planted((30, 14), genes=250)
    default, paper = fg.sweep(X, y, splits=5, metric="accuracy"), fg.sweep(X, y, splits=5, preset="paper")
    assert default.chosen.method == LEADER
    assert len(paper.configurations) == 336 and {c.method for c in paper.configurations} == set(PAPER_METHODS)
    assert default.paper.configurations == paper.configurations and default.paper.chosen == paper.chosen
    assert (paper.experiment.settings.metric, paper.experiment.settings.rule) == ("accuracy", "paper")


def test_interacting_genes_displace_the_leader():
    rng = np.random.default_rng(0)
    X, corners = rng.normal(size=(100, 30)), rng.integers(2, size=(100, 2))
    X[:, :2] += 6 * corners
    result = fg.sweep(X, corners[:, 0] ^ corners[:, 1], splits=20, sizes=10)
    assert result.chosen.method == ("relieff", "knn") and sorted(result.panel().genes) == ["0", "1"]
    assert result.estimate().score > 0.9


@pytest.mark.parametrize("classifier", [None, "knn", "naive-bayes", "svm"])
def test_a_rare_class_is_found(classifier):
    X, y = planted((190, 10), informative=6, effect=1.5)
    estimate = fg.sweep(
        X, y, splits=10, sizes=[6], rankers=classifier and "f-statistic", classifiers=classifier
    ).estimate()
    assert estimate.baseline == pytest.approx(0.5) and estimate.recall["c01"] >= 0.6
    assert estimate.probabilities[:, 1].mean() < 0.2  # it is still rare


def test_a_large_cohort_runs_the_linear_method_on_fewer_holdouts():
    result = fg.sweep(*planted((1300, 1200), genes=30), sizes=5)
    assert {c.method for c in result.configurations} == {LEADER} and len(result.experiment.splits) == 20
    assert "--preset paper" in " ".join(result.notes) and result.estimate().score > 0.95


@pytest.mark.parametrize(("samples", "genes", "methods"), [(400, 19_000, 1), (400, 30, 14), (20, 19_000, 14)])
def test_hundreds_of_samples_are_a_large_cohort_if_the_genes_are_many(samples, genes, methods):
    result = fg.sweep(*planted((samples // 2, samples // 2), genes=genes), sizes=2, splits=2)
    assert len({c.method for c in result.configurations}) == methods


@pytest.mark.parametrize(("threads", "minutes"), [(2, "3.0"), (8, "1.0")])
def test_slow_methods_on_a_large_cohort_say_how_long_they_take(monkeypatch, caplog, threads, minutes):
    X, y = planted((600, 500), genes=20)
    settings = {"rankers": "relieff", "classifiers": "knn", "splits": 6, "sizes": 3}
    monkeypatch.setattr("fewgenes_gpu.devices.cpu.usable_threads", lambda: threads)
    monkeypatch.setattr(holdouts, "time", SimpleNamespace(perf_counter=count(step=60).__next__))
    result = fg.sweep(X, y, device="cpu", **settings)
    assert f"take about {minutes} minutes" in caplog.text
    monkeypatch.setattr(holdouts, "is_too_large_for_pairs", lambda study: False)
    assert result.configurations == fg.sweep(X, y, device="cpu", **settings).configurations


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"preset": "fast"}, "Unknown preset"),
        ({"sensitivity": 90, "positive": "c00"}, "at most 1"),
        ({"sensitivity": 0.9}, "needs --positive"),
        ({"panel_size": 0}, "panel size"),
        ({"compare": ["nope"]}, "None of the genes"),
    ],
    ids=str,
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(fg.InputError, match=message):
        fg.sweep(*planted((10, 10, 10)), **settings)


@pytest.mark.parametrize("sizes", [(57, 3), (6, 6)], ids=str)
def test_holdouts_test_even_the_small_classes_when_they_count(sizes):
    X, y = planted(sizes, effect=0)
    result = fg.sweep(X, y, splits=10, sizes=3, metric="balanced-accuracy" if sizes[1] == 3 else "auc")
    assert all(len(set(y[result.test_rows(split)])) == 2 for split in range(10))
    assert np.isfinite(result.estimate().score)
