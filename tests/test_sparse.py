"""Sparse input, and donors of cells. The limit on dense values is lowered, so that small matrices stay sparse."""

import json
import pickle
import tracemalloc
from dataclasses import replace

import anndata
import distributed
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

import fewgenes_gpu as fg
from fewgenes_gpu.analysis.audit import audit
from fewgenes_gpu.data import sparse as sparse_module
from fewgenes_gpu.data.sparse import SparseMatrix
from fewgenes_gpu.data.splits import Splits
from fewgenes_gpu.execution import screen

from .commands import run
from .gpu_free.stand_in import StandIn

GENES = 400
QUICK = {"splits": 3, "sizes": [2, 6, 12]}


def cells(sizes=(600, 400, 200), genes=GENES, seed=0):
    """Counts that are mostly zero, and types. Type t raises the genes 4t to 4t + 3."""
    rng = np.random.default_rng(seed)
    types = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    means = np.tile(np.random.default_rng(0).lognormal(-2.5, 1, genes), (len(sizes), 1))
    for kind, of_kind in enumerate(means):
        of_kind[4 * kind : 4 * kind + 4] += 4
    return sparse.csr_array(rng.poisson(means[types]).astype(np.float32)), types.astype(str)


X, Y = cells()
NAMES = [f"GN{gene}A" for gene in range(GENES)]


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(sparse_module, "MOST_DENSE", 1000)
    monkeypatch.setattr(sparse_module, "_BLOCK_ENTRIES", 5000)


@pytest.fixture
def screened(large, monkeypatch):
    monkeypatch.setattr(screen, "PER_CLASS", 1)
    monkeypatch.setattr(screen, "FEWEST", 30)


def dataset(matrix=X, y=Y, **annotations):
    columns = {name: np.array(values).astype(str).astype(object) for name, values in annotations.items()}
    return fg.Dataset(matrix, NAMES, [f"cell{row}" for row in range(len(y))], y.astype(object), columns)


def test_a_small_sparse_matrix_gives_exactly_the_dense_result():
    ours, dense = fg.sweep(X, Y, **QUICK), fg.sweep(X.toarray(), Y, **QUICK)
    assert isinstance(ours.experiment.study.X, np.ndarray)
    assert ours.configurations == dense.configurations


@pytest.mark.parametrize("transform", [None, "none", "log2", "asinh", "ct"])
def test_with_room_for_every_gene_a_large_one_gives_the_dense_result(large, transform):
    gappy = X.copy()
    gappy.data[::97] = np.nan
    ours, dense = (fg.sweep(values, Y, transform=transform, **QUICK) for values in (gappy, gappy.toarray()))
    study, expected = ours.experiment.study, dense.experiment.study
    assert isinstance(study.X, SparseMatrix) and study.missing == expected.missing > 0
    np.testing.assert_array_equal(study.X[:], expected.X)
    np.testing.assert_array_equal(ours.estimate().probabilities, dense.estimate().probabilities)
    assert ours.panel_genes() == dense.panel_genes() and ours.stability == dense.stability
    assert [m.name for m in audit(study).measures] == [m.name for m in audit(expected).measures]
    np.testing.assert_allclose(ours.panel().predict_proba(X), dense.panel().predict_proba(X.toarray()), atol=1e-9)


def _with_duplicates(matrix):
    """Each count as two entries, of 1 and of the rest."""
    data = np.column_stack([np.ones(matrix.nnz), matrix.data - 1]).ravel()
    return sparse.csr_array((data, matrix.indices.repeat(2), 2 * matrix.indptr), matrix.shape)


def _frame():
    """With a column of text, a gene that is written as text, and numbers that are no gene."""
    frame = pd.DataFrame(X.toarray(), columns=NAMES).astype(pd.SparseDtype(float, 0))
    frame[NAMES[1]] = X[:, [1]].toarray()[:, 0].astype(str)
    return frame.assign(tissue="blood", survival_months=np.linspace(100, 900, len(Y)))


FORMS = {
    "csc": lambda: sparse.csc_matrix(X),
    "coo of integers": lambda: sparse.coo_array(X.astype(np.uint8)),
    "lil": lambda: sparse.lil_array(X),
    "duplicate entries": lambda: _with_duplicates(X),
    "frame": _frame,
    "anndata": lambda: anndata.AnnData(sparse.csc_matrix(X)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_stays_sparse_and_gives_the_same(screened, form):
    given = FORMS[form]()
    result = fg.sweep(given, Y, **QUICK)
    assert sparse.issparse(result.experiment.study.data.X)
    assert result.configurations == fg.sweep(X, Y, **QUICK).configurations
    assert np.mean(result.panel().predict(given) == Y) > 0.9


def _h5ad(folder):
    anndata.AnnData(sparse.csr_matrix(X), var=pd.DataFrame(index=NAMES)).write_h5ad(folder / "cells.h5ad")
    return folder / "cells.h5ad"


def _tenx(folder):
    io.mmwrite(folder / "matrix.mtx", X.T.astype(int))
    (folder / "features.tsv").write_text("\n".join(NAMES))
    (folder / "barcodes.tsv").write_text("\n".join(map(str, range(len(Y)))))
    return folder / "matrix.mtx"


@pytest.mark.parametrize("write", [_h5ad, _tenx])
def test_a_large_file_stays_sparse_through_the_commands(screened, tmp_path, write):
    path, sheet, out = write(tmp_path), tmp_path / "types.csv", tmp_path / "out"
    pd.DataFrame({"barcode": range(len(Y)), "class": np.char.add("type ", Y)}).to_csv(sheet, index=False)
    loaded = fg.load(path, labels=sheet).X
    assert sparse.issparse(loaded) and not (loaded != X).nnz
    assert json.loads(run("inspect", path, "--json").out)["missing"] == 0
    assert "stays sparse" in run("sweep", path, "--labels", sheet, "--splits", "2", "--sizes", "12", "--out", out).out
    assert "type 2" in run("predict", out / "panel.json", path).out


def test_the_users_matrix_is_neither_copied_nor_changed(screened):
    given = X.astype(np.float64)
    result = fg.sweep(given, Y, **QUICK)
    result.panel()
    assert np.shares_memory(result.experiment.study.data.X.data, given.data) and not (given != X).nnz


def test_nothing_as_large_as_the_dense_matrix_is_made(screened):
    rng = np.random.default_rng(0)
    matrix, y = cells((3000, 2000), genes=200)
    wide = sparse.hstack([matrix, sparse.random_array((5000, 20_000), density=0.002, random_state=rng).ceil()], "csr")
    fg.sweep(X, Y, **QUICK).panel()  # compiles
    tracemalloc.start()
    result = fg.sweep(wide, y, **QUICK)
    result.estimate(), result.panel_genes(), audit(result.experiment.study), result.panel().predict(wide)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 5000 * 20_000 / 5


def test_the_screen_sees_only_a_splits_training_rows(screened):
    experiment = fg.sweep(X, Y, transform="log2", **QUICK).experiment
    study, splits = experiment.study, experiment.splits[:1]
    tested = splits.test_rows(0)
    planted = X.toarray()
    planted[tested, -3:] = 1e6 * (study.labels[tested, None] == np.arange(3))
    other = fg.sweep(sparse.csr_array(planted), Y, transform="log2", **QUICK).experiment
    (ours,), (theirs,) = (one.dispatcher.workspaces(splits, one.plan) for one in (experiment, other))
    (whole,) = other.dispatcher.workspaces(Splits.whole(study.labels), other.plan)
    np.testing.assert_array_equal(ours.columns, theirs.columns)
    assert len(ours.columns) == 30 and GENES - 1 in set(whole.columns) - set(ours.columns)


def test_noise_is_not_mistaken_for_signal(screened):
    noise = sparse.random_array((300, 4000), density=0.1, random_state=np.random.default_rng(0))
    result = fg.sweep(noise, np.arange(300) % 2, rankers="discriminant", classifiers="lda", splits=10, sizes=[12])
    assert result.best.score < 0.6 and result.estimate().score < 0.58


def test_a_rare_type_keeps_its_markers_and_its_recall(screened):
    matrix, y = cells((900, 800, 700, 20))
    result = fg.sweep(matrix, y, **QUICK)
    assert result.estimate(size=12).recall["3"] > 0.8
    assert {"12", "13", "14", "15"} & set(result.panel(size=12).genes)


def test_cells_are_logged_in_units_of_one_read(screened):
    study = fg.sweep(X, Y, **QUICK).experiment.study
    assert np.median(study.X[:][X.toarray()[:, study.columns] == 1]) == pytest.approx(1, abs=0.3)


def test_close_subtypes_keep_the_genes_that_tell_them_apart():
    means = np.zeros((6, 300))
    for kind, lineage in enumerate([0, 0, 1, 2, 3, 4]):
        means[kind, 50 * lineage : 50 * lineage + 50] = 5
    means[1, 299] = 1
    assert 299 in screen.markers(means, np.ones_like(means), 30)


def test_random_panels_come_from_all_the_measurable_genes(screened):
    (random,) = fg.sweep(X, Y, splits=3, sizes=[6]).comparisons()
    assert random.score < 0.6 and random.panel_score > 0.9


def test_included_genes_covariates_symbols_and_named_methods_work_on_the_candidates(screened):
    data = dataset(age=np.random.default_rng(0).normal(50, 10, len(Y)).round(1))
    symbols = {NAMES[gene]: "FIRST" for gene in range(4)}
    result = fg.sweep(data, include=[NAMES[-1]], covariates=["age"], symbols=symbols, **QUICK)
    genes = result.panel(size=12).genes
    assert genes[0] == NAMES[-1] and len(set(genes) & set(symbols)) == 1 and result.estimate().score > 0.9
    named = fg.sweep(X, Y, rankers="f-statistic", classifiers="naive-bayes", **QUICK)
    assert set(named.ranking("f-statistic")[:6]) <= set(range(12))


def test_methods_that_compare_all_pairs_are_refused_by_name_if_they_do_not_fit(screened):
    fg.sweep(X, Y, memory="20MB", **QUICK)
    with pytest.raises(fg.InputError, match="ReliefF"):
        fg.sweep(X, Y, rankers="relieff", classifiers="lda", memory="20MB", **QUICK)


def test_a_result_can_be_pickled_resumed_and_saved(screened, tmp_path):
    result = fg.sweep(dataset(), checkpoints=tmp_path / "journal", **QUICK)
    pages = sorted((tmp_path / "journal").iterdir())
    assert fg.sweep(dataset(), checkpoints=tmp_path / "journal", **QUICK).configurations == result.configurations
    assert sorted((tmp_path / "journal").iterdir()) == pages
    fg.sweep(dataset(2 * X), checkpoints=tmp_path / "journal", **QUICK)
    assert len(list((tmp_path / "journal").iterdir())) == 2 * len(pages)
    assert pickle.loads(pickle.dumps(result)).estimate().score == result.estimate().score
    assert (result.save(tmp_path / "results") / "report.html").exists()


def test_the_cuda_path_gives_the_same(screened):
    cuda, cpu = (fg.sweep(X, Y, device=device, **QUICK) for device in (StandIn(), "cpu"))
    assert cuda.device == "cuda" and cuda.configurations == cpu.configurations
    assert cuda.panel().genes == cpu.panel().genes and cuda.stability == cpu.stability


def test_a_cluster_gives_the_same(screened):
    with distributed.Client(processes=False, n_workers=1, threads_per_worker=1, dashboard_address=None) as client:
        assert fg.sweep(X, Y, client=client, **QUICK).configurations == fg.sweep(X, Y, **QUICK).configurations


@pytest.mark.parametrize(
    ("value", "message"), [(np.inf, "'7' is inf in sample '900'"), (-2.0, "number 901 has -2 in gene number 8")]
)
def test_a_bad_value_is_named(large, value, message):
    bad = X.toarray()
    bad[900, 7] = value
    with pytest.raises(fg.InputError, match=message):
        fg.sweep(sparse.csr_array(bad), Y, transform="log2")


def test_reference_genes_are_refused_for_cells_and_make_other_counts_dense(large):
    with pytest.raises(fg.InputError, match="--transform log2"):
        fg.sweep(X, Y, reference_genes="auto")
    bulk = np.random.default_rng(0).poisson(200, (40, 60))
    ours, dense = (fg.sweep(m, Y[:40], reference_genes="auto", **QUICK) for m in (sparse.csr_array(bulk), bulk))
    assert ours.configurations == dense.configurations


def test_repeated_rows_stay_together_and_unlabelled_ones_are_left_out(large):
    y = np.r_[Y, Y[:5]].astype(object)
    y[10] = None
    groups = fg.sweep(sparse.vstack([X, X[:5]]), y, **QUICK).experiment.study.grouping.groups
    assert groups[-5:].tolist() == groups[:5].tolist() and groups.max() + 1 == len(Y) - 1


@pytest.mark.parametrize("column", ["donor_id", "Patient", "sample", "orig.ident"])
def test_donors_are_recognised_and_take_turns_in_the_holdouts(screened, column):
    donors = np.arange(len(Y)) % 4
    barcodes = [f"AAAC-{row // 4}" for row in range(len(Y))]  # as in merged samples, which use the same barcodes
    result = fg.sweep(replace(dataset(**{column: donors}), samples=barcodes), splits=4, sizes=[12])
    assert sorted(tuple(set(donors[result.test_rows(split)])) for split in range(4)) == [(0,), (1,), (2,), (3,)]
    estimate = result.estimate()
    assert estimate.signal and 0.8 < estimate.low < estimate.score <= estimate.high


def test_a_type_that_one_donor_has_is_learnt_but_not_tested(screened):
    donors = np.where(Y == "2", 0, np.arange(len(Y)) % 4)
    result = fg.sweep(dataset(donor=donors), **QUICK)
    estimate = result.estimate()
    assert np.isnan(estimate.recall["2"]) and "2" in estimate.too_small and estimate.score > 0.9
    assert all(name is not None for name in estimate.predicted[Y != "2"]) and "2" in result.panel().predict(X)


def test_one_donor_is_noted_and_two_are_refused():
    notes = fg.sweep(dataset(X.toarray(), donor=np.zeros(len(Y))), **QUICK).notes
    assert any("new cells of the same donors" in note for note in notes)
    with pytest.raises(fg.InputError, match="needs 3 of them"):
        fg.sweep(dataset(X.toarray(), donor=np.arange(len(Y)) % 2))


@pytest.mark.parametrize("count", [250, 1200])
def test_a_difference_in_depth_alone_is_no_signal_but_markers_beside_it_are(count):
    rng, deep = np.random.default_rng(0), np.arange(count) % 2
    means = np.outer(np.where(deep, 3, 1) * rng.lognormal(0, 0.4, count), rng.lognormal(-3.5, 1.5, 3000))
    by_depth = fg.sweep(rng.poisson(means), deep, rankers="discriminant", classifiers="lda", sizes=[100]).estimate()
    assert by_depth.score > 0.6 and not by_depth.signal
    means[deep == 1, :5] += 4
    assert fg.sweep(rng.poisson(means), deep, rankers="discriminant", classifiers="lda").estimate().signal
