import csv
import html
import io
import json
import re
import subprocess
import sys
from copy import copy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fewgenes_gpu as fg
from fewgenes_gpu.cli import views
from fewgenes_gpu.cli.terminal import Terminal
from fewgenes_gpu.execution.dispatcher import Dispatcher
from fewgenes_gpu.report import formats, verdict, wording
from fewgenes_gpu.report.contents import pages, tables
from fewgenes_gpu.report.figures.chart import Chart
from fewgenes_gpu.report.findings import Findings
from fewgenes_gpu.report.notebook import summary_html

from ..studies import planted
from .runs import HOSTILE, clinical, dataset, findings_of, hostile, labels, page_of, plain, text_of


def test_each_stage_adds_its_part():
    swept = page_of(replace(plain(), estimate=None, permutation=None))
    validated = page_of(replace(plain(), permutation=None))
    assert text_of(swept, "verdict").startswith("Not validated")
    assert "was not validated" in text_of(swept, "paragraph")
    assert text_of(validated, "verdict").startswith(verdict.verdict(plain().result, plain().estimate)[0])
    assert wording.permutation(plain().permutation) in text_of(page_of(plain()), "verdict")


def test_no_signal_is_said_first():
    page = page_of(findings_of(dataset(shift=0)))
    assert text_of(page, "verdict").startswith("No reliable signal was found")
    assert re.findall(r"<section[^>]*>", page)[:2] == [
        '<section id="verdict" class="warning">',
        '<section id="curve">',
    ]
    assert "not significantly above chance" in text_of(page, "paragraph")


def test_a_mislabelled_sample_is_often_missed():
    findings = findings_of(dataset(), rankers="relieff", classifiers="knn", sizes=[2])
    tests = sum(0 in findings.result.test_rows(split) for split in range(50))
    missed = text_of(page_of(findings), "missed")
    assert "that tested them: 1 ." in missed
    assert f"sample0 class1 {tests} of {tests} class0 class0" in missed


def test_unlabelled_samples_and_excluded_genes_shift_nothing():
    data = dataset()
    padded = fg.Dataset(
        np.pad(data.X, ((1, 0), (1, 0))), ["extra", *data.genes], ["extra", *data.samples], np.array([None, *data.y])
    )
    page, expected = page_of(findings_of(padded, exclude="extra")), page_of(plain())
    assert text_of(page, "missed") == text_of(expected, "missed")
    assert "1 unlabelled sample left out" in text_of(page, "data")


def test_the_methods_name_no_size_beyond_the_genes():
    result = fg.sweep(*planted(genes=12), splits=2, rankers="relieff", classifiers="knn")
    assert " to 12 genes were" in text_of(page_of(Findings(result, [])), "paragraph")


def test_the_methods_state_the_runs_settings():
    data = dataset()
    data.annotations["patient"] = (np.arange(60) // 2).astype(object)
    settings = {"metric": "balanced-accuracy", "rule": "within", "points": 2.5, "transform": "log2", "seed": 17}
    settings |= {"splits": 12, "rankers": "relieff", "classifiers": "knn", "include": "gene9", "exclude": "gene8"}
    findings = findings_of(data, permutations=2, **settings)
    paragraph, default = text_of(page_of(findings), "paragraph"), text_of(page_of(plain()), "paragraph")
    for phrase in (
        *("mean balanced accuracy", "within 2.5 percentage points", "log2(x + 1)", "seed 17", "in 12 stratified"),
        *("'patient' (30 groups)", "hold 'gene9'", "left out 1 gene ('gene8')", "ranked by ReliefF, and"),
        *("2 repetitions", f"on {findings.estimate.inner_splits} inner holdouts"),
    ):  # fmt: skip
        assert phrase in paragraph
        assert phrase not in default
    assert f"fewgenes-gpu {fg.__version__}" in paragraph
    assert f"numpy {np.__version__}" in paragraph
    assert "Nadeau C" in text_of(page_of(plain()), "methods")
    assert "Nadeau" not in text_of(page_of(findings), "methods")


def test_the_verdict_and_the_methods_cover_a_clinical_study():
    page, estimate = page_of(clinical()), clinical().estimate
    shown, paragraph = text_of(page, "verdict"), text_of(page, "paragraph")
    for text in (shown, paragraph):
        assert "predicting from the batch alone" in text and "class0 as the positive class" in text
        assert re.search("assumes? that the.* did not come from", text)
        for figure in (estimate.batch_left_out, estimate.sensitivity, estimate.specificity):
            assert f"{figure.value:.1%} (95% interval {figure.low:.1%}" in text
        assert "a sensitivity of 90%" in text and "the covariates alone" in text
    assert "did not come from" not in page_of(plain()) and "batch alone" not in page_of(plain())
    for c in clinical().comparisons:
        assert f"{c.rival.capitalize()} {formats.score(c.score, c.measure)}" in text_of(page, "rivals")
    assert len(clinical().comparisons) == 8
    assert "Annotations that go with the class: age." in text_of(page, "audit")
    assert "23b" in text_of(page, "tripod") and "23b" not in text_of(page_of(plain()), "tripod")


def test_a_linear_panels_equation_is_printed():
    equation = clinical().panel.equation()
    assert " ".join(equation.split()) in text_of(page_of(clinical()), "equation") and "[age]" in equation
    neighbours = findings_of(dataset(), validate=False, rankers="relieff", classifiers="knn", splits=2)
    assert "no simple equation" in text_of(page_of(neighbours), "panel")


def test_the_report_says_what_an_assay_must_measure():
    data = dataset()
    counts = replace(data, X=np.nan_to_num(2**data.X, nan=50).round())
    settings = {"validate": False, "splits": 2, "transform": "log-cpm", "rankers": "discriminant", "classifiers": "lda"}
    whole, targeted = (findings_of(counts, reference_genes=genes, **settings) for genes in (None, "auto"))
    assert "all 40 genes must be measured" in text_of(page_of(whole), "panel")
    assert whole.summary()["assay_genes"] is None
    page, reference = page_of(targeted), targeted.summary()["settings"]["reference_genes"]
    assert set(targeted.summary()["assay_genes"]) == {*targeted.panel.genes, *reference}
    assert f"the reference genes {formats.series(reference)}" in text_of(page, "panel")
    assert f"reference genes ({formats.series(reference)})" in text_of(page, "paragraph")
    assert "chosen anew within each validation fold" in text_of(page, "paragraph")


def test_class_and_batch_that_coincide_cannot_be_told_apart():
    data = dataset()
    page = page_of(findings_of(data, batch=data.y, splits=4))
    assert text_of(page, "verdict").startswith("No reliable signal was found: class and batch cannot be told apart")
    assert "class and batch cannot be told apart" in text_of(page, "paragraph")
    data = dataset(classes=3)
    page = page_of(findings_of(data, batch=data.y == "class2", splits=4))
    assert "share no batch with another: 'class2'." in text_of(page, "verdict")
    assert "cannot be told apart for class2" in text_of(page, "paragraph")


def test_the_papers_row_comes_from_the_papers_methods():
    result = plain().result
    rows = dict(wording.paper_table(result))
    assert rows["Best of the paper's methods"].method == result.paper.best.method != result.chosen.method
    assert rows["Best of the paper's methods"].loss == pytest.approx(result.best.score - result.paper.best.score)
    as_in_paper = fg.sweep(dataset(), preset="paper", splits=3, sizes=5)
    assert "Best of the paper's methods" not in dict(wording.paper_table(as_in_paper))


def test_a_lucky_winner_that_is_passed_over_is_explained():
    result = copy(plain().result)
    result.best = result.chosen
    assert "rule out luck" not in wording.choice(result)
    result.best = result.paper.best
    assert "rule out luck" in wording.choice(result)


def test_only_a_perfect_score_is_shown_as_perfect():
    assert [formats.score(auc, "auc") for auc in (0.89, 0.996, 0.99999, 1)] == ["0.89", "0.996", "0.999", "1.00"]
    assert [formats.score(share) for share in (0.99999, 1)] == ["99.9%", "100.0%"]


def test_the_tables_hold_each_class_probability_and_the_curve():
    files, result = tables(clinical()), clinical().result
    header, *rows = csv.reader(io.StringIO(files["predictions.csv"]))
    assert header == ["sample", "class", "predicted", "p(class1)", "p(class0)"]
    assert np.array([row[3:] for row in rows], float) == pytest.approx(result.estimate().probabilities, abs=1e-6)
    header, *rows = csv.reader(io.StringIO(files["curve.csv"]))
    assert header == ["size", "score", "low", "high"]
    assert np.array(rows, float) == pytest.approx(result.curve().to_numpy())


@pytest.mark.parametrize("name", ["configuration", "prediction"])
def test_a_result_has_the_files_tables_as_data_frames(name):
    written = pd.read_csv(io.StringIO(tables(clinical())[f"{name}s.csv"]), dtype={"sample": str})
    pd.testing.assert_frame_equal(getattr(clinical().result, f"{name}_table")(), written, check_dtype=False, atol=1e-6)


def test_the_summary_keeps_every_key_of_version_1():
    old = json.loads((Path(__file__).with_name("stored") / "version-1/summary.json").read_text())
    new = json.loads(tables(clinical())["summary.json"])
    assert old.keys() <= new.keys()
    for part in ("data", "settings", "best", "chosen", "estimate"):
        assert old[part].keys() <= new[part].keys()
    assert new["estimate"]["sensitivity"] == clinical().estimate.sensitivity._asdict()
    assert (new["settings"]["batch"], new["settings"]["include"]) == ("site", ["gene9"])


def test_the_terminal_shows_what_the_report_does(capsys):
    terminal, findings = Terminal(for_program=False), clinical()
    views.show_selection(terminal, findings.result)
    views.show_audit(terminal, findings.audit)
    views.show_estimate(terminal, findings.result, findings.estimate)
    views.show_panel(terminal, findings.result)
    shown = capsys.readouterr().out
    for words in (*findings.summary()["verdict"], "published list", "go with the class: age", "separate halves"):
        assert words in shown
    assert re.search(f"Estimate +{findings.curve[0].score:.1%}", shown)


def test_a_notebook_starts_no_long_computation(monkeypatch):
    result = fg.sweep(dataset(), splits=3, sizes=5)
    slow = fg.sweep(dataset(), splits=2, sizes=2, rankers="forward", classifiers="knn")
    with monkeypatch.context() as patch:
        patch.delattr(Dispatcher, "run")
        patch.setattr(slow, "fit", None)
        assert "Not validated yet" in summary_html(result) and result.panel().genes[0] in summary_html(result)
        assert "gene_table" in summary_html(slow)
    assert f"{result.estimate().score:.1%}" in summary_html(result)


def test_a_notebook_shows_names_as_text():
    shown = summary_html(hostile(2).result)
    assert "<script" not in shown and "<img" not in shown and next(iter(HOSTILE)) in html.unescape(shown)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "case", ["one split", "one gene", "a class of one", "constant and empty genes", "perfect", "auc"]
)
def test_odd_runs_draw_only_numbers(case):
    data, settings = dataset(samples=20, genes=4), {"splits": 1 if case == "one split" else 4}
    if case == "one gene":
        settings["exclude"] = [1, 2, 3]
    elif case == "a class of one":
        data.y[3] = "rare"
    elif case == "constant and empty genes":
        data.X[:, 2:], settings["include"] = [1, np.nan], [2, 3]
    elif case == "auc":
        settings |= {"metric": "auc", "sizes": [2]}
    elif case == "perfect":
        data.y[0], data.X[10, 0] = "class0", 9
    files = pages(findings_of(data, permutations=1, **settings), {}, Chart.picture)
    assert not re.search(r"\b(nan|inf|None)\b", re.sub(r'"data:.*?"', "", files["report.html"], flags=re.DOTALL))
    assert ("untested" in labels(files["confusion.svg"])) == (case == "a class of one")


def test_the_report_imports_nothing_slow():
    code = "import sys, fewgenes_gpu.report.folder, fewgenes_gpu.report.plots\n"
    code += "print({'matplotlib', 'pandas', 'sklearn'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
