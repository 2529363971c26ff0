"""Which transform is chosen, which genes are measurable, and what a fold learns."""

from dataclasses import replace

import numpy as np
import pytest

import fewgenes_gpu as fg
from fewgenes_gpu import InputError
from fewgenes_gpu.data.transforms import apply_transform

from ..studies import planted
from .made_up import counts, levels, study_of, table

COUNTS, CASE = counts()
LOGS = levels()[0]
RNG = np.random.default_rng(0)
TPM = (COUNTS / RNG.uniform(0.5, 5, 600) / COUNTS.sum(1, keepdims=True) * 1e4).round(3)
KINDS = {
    "raw": (COUNTS, "log-cpm"),
    "with gaps": (np.where(COUNTS == 7, np.nan, COUNTS), "log-cpm"),
    "partly estimated": (np.where(np.arange(600) % 3, COUNTS * 1.013, COUNTS), "log-cpm"),
    "rescaled": (COUNTS * RNG.uniform(0.9, 1.1, COUNTS.shape), "log-cpm"),
    "filtered": (counts(typical=6, spread=1)[0], "log-cpm"),
    "targeted": (counts(genes=20, typical=5, spread=1.5)[0], "log-cpm"),
    "eight genes": (counts(genes=8, typical=5, spread=1.5, depth=1.5)[0], "log-cpm"),
    "eight genes of one depth": (np.random.default_rng(1).poisson(np.geomspace(5, 900, 8), (40, 8)), "asinh"),
    "estimated and filtered": (counts(typical=6, spread=1)[0] * (1 + (LOGS[:, :1] - 8) / 50) * 1.013, "log-cpm"),
    "TPM": (TPM, "asinh"),
    "intensities with negatives": (counts(typical=4, spread=1.5)[0] - 30, "asinh"),
    "clipped intensities": (np.clip(counts(typical=4, spread=1.5)[0], 20, 16000), "asinh"),
    "logged TPM": (np.log2(TPM + 1), "none"),
    "logged counts": (np.log2(COUNTS + 1), "none"),
    "logs with a stray value": (np.where(LOGS.max() == LOGS, 9999, LOGS), "none"),
    "logs with a stray column": (np.c_[LOGS, 2000 + LOGS[:, 0]], "none"),
    "genotypes": (RNG.binomial(2, 0.05, (40, 600)), "none"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_transform_suits_the_values(kind):
    X, transform = KINDS[kind]
    study = study_of(X, CASE)
    assert study.transform == transform
    np.testing.assert_allclose(study.X, apply_transform(transform, study.data.X, study.unit)[:, study.columns])


def test_a_negative_column_does_not_hide_counts():
    with pytest.raises(InputError, match="gene number 601"):
        study_of(np.c_[COUNTS, LOGS[:, 0] - 8], CASE)


def test_the_paper_logs_only_whole_genome_counts_and_keeps_every_gene():
    study = study_of(counts(genes=2000)[0], CASE, paper=True)
    assert (study.transform, len(study.columns)) == ("log-cpm", 2000)
    assert {study_of(X, CASE, paper=True).transform for X in (COUNTS, TPM)} == {"none"}


def test_an_explicit_transform_is_obeyed_without_a_copy():
    assert study_of(COUNTS, CASE, transform="none").X.base is COUNTS


def test_the_unit_does_not_depend_on_the_order_of_genes():
    assert len({study_of(TPM[:, RNG.permutation(600)] * 1.3, CASE).unit for _ in range(5)}) == 1


def largest_t(study):
    case, control = study.X[CASE], study.X[~CASE]
    return np.max(np.abs(case.mean(0) - control.mean(0)) / np.sqrt((case.var(0) + control.var(0) + 1e-9) / 20))


def test_genes_with_few_reads_would_tell_the_depth():
    X = counts(genes=2000, typical=0.5, depth=8)[0]
    assert largest_t(study_of(X, CASE)) < 4.5 < largest_t(study_of(X, CASE, paper=True))


def test_more_reads_are_needed_where_depth_goes_with_the_class():
    X = counts(depth=6)[0]
    X[:, 0] = RNG.poisson(25 * X.sum(1) / np.median(X[~CASE].sum(1)))
    assert 0 not in study_of(X, CASE).columns and 0 in study_of(X, np.arange(40) < 20).columns


def test_a_gene_of_one_class_stays_and_an_included_one_too():
    X = COUNTS.copy()
    X[:, 0], X[:, 1], X[:, 2] = np.where(CASE, 0, RNG.poisson(80, 40)), RNG.poisson(1, 40), RNG.poisson(1, 40)
    study = study_of(X, CASE, include=[2])
    assert study.columns[:2].tolist() == [0, 2] and study.include == (1,)


def test_single_cells_keep_their_markers():
    kind = np.arange(300) % 2
    means = RNG.lognormal(-4, 1.6, 1000) * np.ones((2, 1))
    means[0, :5] = 4
    study = study_of(RNG.poisson(means[kind]), kind)
    assert study.transform == "log-cpm" and study.columns[:5].tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(("typical", "spread"), [(-1, 1.2), (0, 0.7), (-0.5, 0.6), (0, 1.8)])
def test_cells_of_well_expressed_genes_keep_them_in_every_fold(typical, spread):
    X, case = counts(samples=210, typical=typical, spread=spread, depth=1)
    study = study_of(X, case)
    assert np.mean(X == 0) < 0.7 and study.of_cells and study.transform == "log-cpm"
    assert min(len(study.columns), len(study.learnt_from(np.arange(210) < 170).columns)) > 500


@pytest.mark.parametrize(
    "X",
    [
        counts(samples=210, typical=0, spread=3)[0],
        np.log2(counts(samples=210, typical=0, spread=3)[0] + 1),
        np.random.default_rng(0).binomial(2, 0.3, (210, 600)),
    ],
    ids=["shallow libraries", "their logs", "genotypes"],
)
def test_many_samples_with_many_zeros_are_not_yet_cells(X):
    assert np.mean(X == 0) > 1 / 3 and not study_of(X, np.arange(210) % 2).of_cells


def test_ct_values_are_negated():
    np.testing.assert_array_equal(study_of(LOGS + 20, CASE, transform="ct").X, -(LOGS + 20))


@pytest.mark.parametrize(("X", "transform"), [(COUNTS, None), (TPM, None), (LOGS, None), (LOGS + 20, "ct")])
def test_the_assay_genes_alone_at_any_depth_give_the_same_values(X, transform):
    study = study_of(table(X, CASE), reference_genes="auto", transform=transform)
    reference = [study.data.genes.index(gene) for gene in study.reference]
    assert len(reference) == 5 and not set(reference) & set(study.columns)
    assay, depth = X[:, [*study.columns[:3], *reference]], RNG.uniform(0.1, 10, (40, 1))
    assay = assay + depth if study.transform in ("none", "ct") else assay * depth
    values = apply_transform(study.transform, assay, study.unit, range(3, 8))
    np.testing.assert_allclose(values[:, :3], study.X[:, :3], atol=1e-9)


def test_references_are_steady_responsive_and_blind_to_the_class():
    X = LOGS.copy()
    X[:, :8] = 12 + RNG.normal(0, 0.2, (40, 8))
    X[:, 5] = 12 + RNG.normal(0, 0.02, 40) + 0.3 * CASE
    X[:, 6] = np.minimum(X[:, 6], 11.8)
    X[3, 7] = np.nan
    assert study_of(X, CASE, reference_genes="auto").reference == ["0", "1", "2", "3", "4"]


def test_named_references_must_be_there_in_every_sample():
    frame = table(COUNTS + 1, CASE)
    assert study_of(frame, reference_genes=["gn7a", "GN9A"]).reference == ["GN7A", "GN9A"]
    frame.iloc[4, 7] = 0
    with pytest.raises(InputError, match="sample number 5"):
        study_of(frame, reference_genes=["GN7A"])


@pytest.mark.parametrize(("X", "reference"), [(COUNTS, None), (COUNTS, "auto"), (TPM, None), (TPM, "auto")])
def test_a_fold_learns_nothing_from_its_test_rows(X, reference):
    train = np.arange(40) < 30
    study = study_of(X, CASE, reference_genes=reference)
    spoilt = np.where(train[:, None], X, 1000 * X[:, ::-1])
    other = replace(study, preparation=replace(study.preparation, stored=spoilt), unit=0.0).learnt_from(train)
    fold, alone = study.learnt_from(train), study_of(X[train], CASE[train], reference_genes=reference)
    for learnt in (fold, other):
        assert (learnt.reference, learnt.unit) == (alone.reference, alone.unit)
        np.testing.assert_allclose(learnt.X[train], alone.X)
    assert fold.grouping is study.grouping and len(fold.X) == 40


@pytest.mark.parametrize(("X", "reference"), [(COUNTS, None), (COUNTS, "auto"), (TPM, None), (TPM, "auto")])
def test_nothing_is_learnt_from_the_users_own_test_set(X, reference):
    test = np.arange(24, 40)
    other = X.copy()
    other[test] = 40 * X[test, ::-1]
    results = [fg.sweep(values, CASE, splits=[test], reference_genes=reference, sizes=[3]) for values in (X, other)]
    alone = study_of(X[:24], CASE[:24], reference_genes=reference)
    for result in results:
        study = result.experiment.study
        assert (study.reference, study.unit) == (alone.reference, alone.unit)
        assert set(alone.learnt_notes) <= set(result.notes)
        np.testing.assert_allclose(study.X[:24], alone.X)
        assert len(result.panel().predict(X[:24], check_scale=False)) == 24


def test_a_test_sample_that_lacks_a_reference_gene_is_noted():
    X = COUNTS.copy()
    X[39, int(study_of(X[:24], CASE[:24], reference_genes="auto").reference[0])] = 0
    result = fg.sweep(X, CASE, splits=[range(24, 40)], reference_genes="auto", sizes=[3])
    assert any(note.startswith("1 test sample(s) lack") for note in result.notes)


def test_a_single_training_row_gives_a_score_and_no_warning():
    assert fg.sweep(LOGS, CASE, splits=[range(1, 40)]).chosen.score == pytest.approx(19 / 39)


def test_a_fold_that_learns_the_same_is_the_study_itself():
    study = study_of(LOGS, CASE)
    assert study.learnt_from(np.arange(40) < 30) is study


@pytest.mark.parametrize(("level", "spread", "zeros"), [(1.5, 0.5, 0.03), (2, 0, 0.05), (2.5, 1, 0.05), (2, 0.5, 0.3)])
def test_stray_zeros_are_no_evidence_of_reads(level, spread, zeros):
    rng = np.random.default_rng(0)
    X = rng.lognormal(rng.normal(level, spread, 200), 0.8, (40, 200)) * (rng.random((40, 200)) > zeros)
    study = study_of(X, CASE)
    assert study.transform != "log-cpm" and len(study.columns) == 200


def intensities(factors, spread):
    """With a strong pattern besides each sample's factor, as real data have."""
    rng = np.random.default_rng(0)
    pattern = np.outer(np.arange(40) // 2 % 2, rng.normal(0, 0.6, 200))
    return factors[:, None] * rng.lognormal(rng.normal(6, spread, 200) + pattern, 0.3)


@pytest.mark.parametrize("spread", [0.1, 1.5])
def test_a_level_that_goes_with_the_class_is_taken_out_by_reference_genes(spread):
    study = study_of(intensities(np.where(CASE, 1.6, 1), spread), CASE)
    assert (study.transform, len(study.reference)) == ("asinh", 5) and largest_t(study) < 4.5
    study = study_of(intensities(np.where(np.arange(40) < 20, 1.6, 1), spread), CASE)
    assert (study.transform, study.reference) == ("asinh", [])


def test_a_signal_in_half_of_a_small_panel_is_no_depth():
    X = np.random.default_rng(0).lognormal(np.linspace(2, 8, 8) + np.outer(CASE, np.arange(8) % 2), 0.3).round()
    study = study_of(X, CASE)
    assert (study.transform, study.reference) == ("asinh", [])


def test_values_raised_to_a_floor_do_not_set_the_unit():
    X, y = planted(genes=200)
    intensities = np.where(X < 0.3, 10.0, 200 * np.exp(2 * X))
    panel = fg.sweep(intensities, y, splits=2, sizes=[2]).panel()
    assert panel.transform == "asinh" and panel.assay.unit > 500
