"""Repeated individuals stay together, and distinct ones stay apart."""

import numpy as np
import pytest

from fewgenes_gpu import InputError
from fewgenes_gpu.data import likeness

from .made_up import levels, replicates, same_parts, study_of, table


def groups_of(*args, **settings):
    return study_of(*args, **settings).grouping.groups


@pytest.mark.parametrize("written", ["K{}", "{}"])
@pytest.mark.parametrize(("individuals", "copies", "noise"), [(24, 2, 2.0), (12, 4, 1.5), (6, 2, 1.0), (10, 8, 1.5)])
def test_a_column_of_any_name_groups_if_its_members_are_alike(individuals, copies, noise, written):
    X, case, who = replicates(individuals, copies, noise)
    grouping = study_of(table(X, case, litter=[written.format(one) for one in who])).grouping
    assert same_parts(grouping.groups, who) and grouping.columns == ("litter",)
    assert same_parts(grouping.declared, range(len(who)))


def test_an_individual_may_be_in_both_classes():
    X, _, who = replicates(noise=1.5)
    case = np.isin(np.arange(48), np.unique(who, return_index=True)[1])
    assert same_parts(groups_of(table(X + 3 * case[:, None], case, pair=who)), who)


@pytest.mark.parametrize("seed", range(5))
def test_small_groups_that_share_only_their_class_are_no_individuals(seed):
    X, case = levels(seed=seed)
    X[:, :100] += 3 * case[:, None]
    assert groups_of(table(X, case, ward=[f"w{row % 10}" for row in range(40)])).max() == 39


@pytest.mark.parametrize(
    ("name", "grouped"),
    [("bcr_patient_barcode", True), ("Characteristics[individual]", True), ("MouseID", True), ("patient_age", False)],
)
def test_names_of_individuals_need_no_likeness(name, grouped):
    frame = table(*levels(), **{name: [f"p{row // 2}" for row in range(40)]})
    assert groups_of(frame).max() == (19 if grouped else 39)


def test_repeated_sample_ids():
    frame = table(*levels())
    assert same_parts(groups_of(frame.set_axis([f"p{row // 2}" for row in range(40)])), np.arange(40) // 2)
    assert groups_of(frame.set_axis(frame["class"].tolist())).max() == 39


@pytest.mark.parametrize(("copies", "noise"), [(2, 0.01), (2, 0.8), (3, 0.5), (6, 0.5)])
def test_twins_without_a_column(copies, noise):
    X, case, who = replicates(copies=copies, noise=noise)
    X += np.random.default_rng(0).normal(size=(len(X), 1))
    assert same_parts(groups_of(X, case), who)
    assert groups_of(X, case, groups="none").max() == len(X) - 1


def test_one_pair_of_twins_with_gaps():
    X, case = levels()
    X[30] = X[2] + 0.3 * (X[30] - 8)
    X[30, :10] = np.nan
    assert same_parts(groups_of(X, case), np.where(np.arange(40) == 30, 2, np.arange(40)))


@pytest.mark.parametrize("members", [5, 8, 20])
def test_a_tight_subtype_is_not_merged(members):
    X, case = levels(100)
    X[: 2 * members : 2] = X[0] + 0.6 * (X[: 2 * members : 2] - 8)
    frame = table(X, case, kind=np.where((np.arange(100) < 2 * members) & case, "tight", "other"))
    assert groups_of(frame).max() == 99


def test_small_classes_are_not_twins():
    X, _, who = replicates(individuals=8, copies=3, noise=0.2)
    assert groups_of(X, who).max() == 23


def test_a_large_cohort_is_searched_in_leaves(monkeypatch):
    monkeypatch.setattr(likeness, "_MOST_EXACT", 128)
    monkeypatch.setattr(likeness, "_LEAF", 128)
    X, case, who = replicates(individuals=400, noise=0.15, genes=60)
    groups = groups_of(X, case)
    assert len(set(zip(groups, who, strict=True))) == groups.max() + 1  # no two individuals share a group
    assert groups.max() < 420


def test_given_groups_add_to_the_individuals():
    X, case, who = replicates(noise=1.5)
    first = np.isin(np.arange(48), np.unique(who, return_index=True)[1])
    cage = np.where(first, who // 2, 100 + np.arange(48))
    grouping = study_of(table(X, case, patient=who, cage=cage), groups="cage").grouping
    assert same_parts(grouping.groups, who // 2) and same_parts(grouping.declared, cage)


def test_groups_that_join_everything_are_refused():
    who = np.arange(40) // 2
    with pytest.raises(InputError, match="'cage', 'patient' together"):
        study_of(table(*levels(), patient=who, cage=(np.arange(40) + 1) // 2), groups="cage")


def test_of_two_crossed_columns_the_more_alike_groups():
    rng, (litter, day) = np.random.default_rng(0), np.divmod(np.arange(64), 8)
    X = rng.normal(size=(64, 200)) + rng.normal(0, 0.8, (8, 200))[litter] + rng.normal(0, 0.6, (8, 200))[day]
    assert same_parts(groups_of(table(X, litter % 2, day=day, litter=litter)), litter)


@pytest.mark.parametrize("of_day", [0.6, 1.2])
def test_a_column_that_crosses_the_named_individuals_is_not_joined_with_them(of_day):
    rng, (mouse, day) = np.random.default_rng(0), np.divmod(np.arange(64), 8)
    X = rng.normal(size=(64, 200)) + rng.normal(0, 0.8, (8, 200))[mouse] + rng.normal(0, of_day, (8, 200))[day]
    assert same_parts(groups_of(table(X, mouse % 2, date=day, mouseID=mouse)), mouse)


@pytest.mark.parametrize(("name", "individuals", "copies"), [("litter", 6, 14), ("cage", 6, 13), ("cell_line", 8, 16)])
def test_a_few_large_alike_groups_within_the_classes(name, individuals, copies):
    X, case, who = replicates(individuals, copies, noise=1.5)
    assert same_parts(groups_of(table(X, case, **{name: who})), who)
    assert groups_of(table(levels(len(X))[0], case, **{name: who})).max() == len(X) - 1


@pytest.mark.parametrize(("name", "kinds"), [("histology", 6), ("cell_type", 6), ("strain", 4)])
def test_subtypes_are_no_groups(name, kinds):
    X, case, kind = replicates(kinds, 14, noise=1.5)
    assert groups_of(table(X, case, **{name: kind})).max() == len(X) - 1


@pytest.mark.parametrize("seed", range(3))
def test_noisy_triplicates_without_a_column(seed):
    X, case, who = replicates(20, 3, noise=1.0, seed=seed)
    groups = groups_of(X, case)
    assert len(set(zip(groups, who, strict=True))) <= 22 and groups.max() >= 17


def test_noisy_replicates_of_only_some_individuals():
    X, case, who = replicates(8, 3, noise=0.9, genes=250)
    others, their_case = levels(40, 250, seed=1)
    groups = groups_of(np.r_[X, 8 + 1.35 * (others - 8)], np.r_[case, their_case])
    assert len(set(groups[24:])) == 40 and len(set(zip(groups[:24], who, strict=True))) <= 12
