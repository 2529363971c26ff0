"""Tables with one row for each sample and gene."""

import re

import numpy as np
import pandas as pd
import pytest

from fewgenes_gpu import InputError
from fewgenes_gpu.readers import load

from .study import CLASSES, COUNTS, GENES, LEVELS, SAMPLES, SHEET, assert_is, csv


def melted(sample, gene, value, wide=LEVELS):
    return wide.rename_axis(gene).reset_index().melt(gene, var_name=sample, value_name=value)


@pytest.mark.parametrize(
    "names",
    [
        ("Sample Name", "Target Name", "CT"),
        ("specimen", "analyte", "pg_per_ml"),
        ("mouse", "variable", "value"),
        ("Run", "Protein.Group", "PG.MaxLFQ"),
        ("SampleId", "cytokine", "MFI"),
        ("who", "what", "how much"),
    ],
)
def test_long_tables_are_pivoted(read, names):
    data = read(csv(melted(*names)), csv(SHEET))
    assert_is(data, LEVELS)
    assert data.samples == SAMPLES


def test_what_is_constant_within_a_sample_is_its_annotation(tmp_path):
    table = melted("SampleID", "Assay", "NPX").sample(frac=1, random_state=0)
    table.insert(0, "OlinkID", "OID" + table["Assay"].str[3:-1])
    table = table.assign(Count=range(len(table)), Group=table["SampleID"].str[:2], Panel="Cardio")
    table.to_parquet(tmp_path / "npx.parquet", index=False)
    data = load(tmp_path / "npx.parquet")
    np.testing.assert_array_equal(data.X, LEVELS.loc[data.genes, data.samples].T)
    assert data.y.tolist() == [sample[:2] for sample in data.samples]


def test_samples_may_be_numbers(read):
    wide = LEVELS.set_axis(range(101, 109), axis=1)
    assert_is(read(csv(melted("Sample Number", "gene", "level", wide))), LEVELS, labelled=False)


def test_an_unclear_value_column_is_asked_for(read):
    text = csv(melted("sample", "metabolite", "area").assign(rt=np.arange(320) / 7))
    with pytest.raises(InputError, match=r"long table.*--value-column.*'area', 'rt'"):
        read(text)
    assert_is(read(text, value_column="Area"), LEVELS, labelled=False)


def test_unknown_columns_beside_unknown_keys_are_no_genes(read):
    table = melted("mouse", "cytokine", "conc").assign(lod=np.arange(320) / 7, sd=np.arange(320) / 9, group="a")
    with pytest.raises(InputError, match=r"long table.*--value-column"):
        read(table.to_csv())


def test_keys_with_unknown_names_are_told_apart_by_the_values(read):
    assert_is(read(csv(melted("Var2", "Var1", "Freq"))), LEVELS, labelled=False)
    centred = LEVELS.sub(LEVELS.mean(axis=1), axis=0)
    with pytest.raises(InputError, match=r"long table.*which is which"):
        read(csv(melted("Var2", "Var1", "Freq", centred)))


def test_a_misleading_name_does_not_turn_the_table(read):
    table = melted("Probe", "Gen", "Wert")
    assert_is(read(csv(table), csv(SHEET)), LEVELS)
    assert_is(read(csv(table.assign(Gruppe=table["Probe"].str[:2])), label="Gruppe"), LEVELS)
    with pytest.raises(InputError, match="which is which"):
        read(csv(table))


@pytest.mark.parametrize("sample", ["mouse", "Tier"])
def test_numbered_samples_under_any_heading(read, sample):
    wide = LEVELS.set_axis(range(101, 109), axis=1)
    assert_is(read(csv(melted(sample, "symbol", "Wert", wide))), LEVELS, labelled=False)


@pytest.mark.parametrize("names", [("sample", "gene", "log2"), ("id", "key", "val"), ("Sample", "Assay", "Conc")])
def test_a_few_genes(read, names):
    assert_is(read(csv(melted(*names, LEVELS[:3]))), LEVELS[:3], labelled=False)


def test_a_column_for_each_replicate_is_asked_about(read):
    with pytest.raises(InputError, match=r"long table.*--value-column"):
        read(csv(melted("Sample", "Target", "Ct1", LEVELS[:3]).eval("Ct2 = Ct1 + 0.1").eval("Ct3 = Ct1 - 0.1")))


def test_the_values_vary_with_both_sample_and_gene(read):
    table = melted("patient", "gène", "niveau").assign(
        âge=np.repeat(np.arange(8) + 30.5, 40), seuil=[*LEVELS["wt-1"]] * 8
    )
    assert_is(read(csv(table)), LEVELS, labelled=False)


def test_replicate_wells_under_unknown_headings(read):
    wells = pd.concat([melted("Échantillon", "Cible", "Cq", LEVELS + shift) for shift in (-1, 1)])
    wells = wells.assign(Puits=[f"A{n}" for n in range(len(wells))], Écart=np.arange(len(wells)) / 7)
    assert_is(read(csv(wells)), LEVELS, labelled=False)


def test_settings_below_the_table(read):
    wells = melted("Sample Name", "Target Name", "Ct Mean").assign(Task="UNKNOWN", **{"Ct SD": np.arange(320) / 7})
    assert_is(read(csv(wells) + "\nAnalysis Type,Singleplex\nConfidence Level,95.0\nSlope\n", csv(SHEET)), LEVELS)
    with pytest.raises(InputError, match="cut off"):
        read(csv(wells) + "ko 5,Fgf")


def test_a_header_of_several_rows_and_a_code_for_no_cycles(read):
    cycles = LEVELS + 15
    header = "Run,Run,Run,Run,FAM,FAM\nChamber,Sample,Sample,FAM,Ct,Ct\nID,Name,Type,Name,Value,Quality\n"
    wells = melted("sample", "gene", "ct", cycles.mask(cycles == cycles.iloc[0, 0], 999)).itertuples()
    rows = [f"C{well.Index},{well.sample},Unknown,{well.gene},{well.ct},{well.Index / 400}\n" for well in wells]
    assert_is(read(header + "".join(rows), csv(SHEET)), cycles.mask(cycles == cycles.iloc[0, 0]))


def test_a_qpcr_export_with_settings_replicates_and_empty_wells(read):
    wells = melted("Sample", "Target", "Cq")
    wells = pd.concat(
        [wells.assign(Cq=wells["Cq"] + 1), wells.assign(Cq=wells["Cq"] - 1), wells.assign(Cq="Undetermined")]
    )
    wells = wells.assign(Well=[f"A{n}" for n in range(len(wells))], **{"Cq Mean": 1.5, "Task": "UNKNOWN"})
    text = "".join(f"* Setting {n} = on\n" for n in range(45)) + "\n" + csv(wells, sep="\t") + "\t\t\tZ1\t\t\n"
    assert_is(read(text, csv(SHEET)), LEVELS)


@pytest.mark.parametrize("value", ["expression", "Ct"])
@pytest.mark.parametrize(("subject", "visit"), [("patient", "time"), ("Tier", "Visit"), ("donor", "stim")])
def test_each_visit_of_a_subject_is_a_sample(read, subject, visit, value):
    first, second = melted(subject, "gene", value), melted(subject, "gene", value, LEVELS + 0.5)
    data = read(csv(pd.concat([first.assign(**{visit: 0}), second[:-40].assign(**{visit: 24})])), label=visit)
    np.testing.assert_allclose(data.X, np.vstack([LEVELS.T, LEVELS.T + 0.5])[np.arange(16).reshape(2, 8).T.flat[:15]])
    assert data.samples[:3] == ["wt-1_0", "wt-1_24", "wt-2_0"]
    assert data.annotations[subject][:3].tolist() == ["wt-1", "wt-1", "wt-2"]


@pytest.mark.parametrize(("name", "kinds"), [("replicate", "12"), ("plate", "ab"), ("type", ["tpm", "count"])])
def test_replicates_and_units_are_no_visits(read, name, kinds):
    with pytest.raises(InputError, match="several rows"):
        read(csv(pd.concat(melted("patient", "gene", "value").assign(**{name: kind}) for kind in kinds)))


def test_wells_of_several_plates_are_not_the_samples(read):
    wells = pd.concat([melted("Well Name", "Target", "Ct (dRn)", LEVELS + shift) for shift in (-1, 1)])
    assert_is(read(csv(wells.assign(Well=[f"A{n % 96}" for n in range(640)])), csv(SHEET)), LEVELS)


def test_a_library_size_is_not_the_value(read):
    table = melted("sample", "gene", "logexpr").assign(reads=np.repeat(COUNTS.sum().to_numpy(), 40), panel="Inf")
    assert_is(read(csv(table)), LEVELS, labelled=False)


def test_unlisted_pairs_are_zero_counts_but_missing_levels(read):
    assert read(csv(melted("cell", "gene", "umi_count", COUNTS + 1).drop(41))).X[1, 1] == 0
    assert np.isnan(read(csv(melted("cell", "gene", "level").drop(41))).X[1, 1])


def test_a_gene_may_be_named_like_a_column_of_cycles(read):
    wide = pd.DataFrame(np.tile(LEVELS.T, (5, 1)), columns=["CP", *GENES[1:]])
    wide = wide.assign(patient=SAMPLES * 5, visit=np.repeat(list("abcde"), 8), group=CLASSES * 5)
    assert read(csv(wide), label="group").X.shape == (40, 40)


@pytest.mark.parametrize("genes", [2, 3, 10])
@pytest.mark.parametrize("crossed", ["visit", "site", "target"])
def test_a_few_genes_of_patients_seen_several_times_are_not_long(read, genes, crossed):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(40, genes)), columns=GENES[:genes])
    wide = wide.assign(patient=SAMPLES * 5, **{crossed: np.repeat(list("abcde"), 8)}, group=CLASSES * 5)
    assert read(csv(wide), label="group").X.shape == (40, genes)


def test_the_only_gene_of_a_panel_is_no_column_of_values(read):
    table = pd.DataFrame({"patient": SAMPLES * 2, "drug": ["u"] * 8 + ["v"] * 8, "IL6": np.arange(16) / 7})
    assert read(csv(table), genes=["IL6"], label="drug").X.shape == (16, 1)


def test_one_sample_is_one_row(read):
    table = melted("SampleID", "Assay", "NPX", LEVELS[["wt-1"]]).assign(LOD=np.arange(40) / 7)
    assert_is(read(csv(table)), LEVELS[["wt-1"]], labelled=False)


def test_patients_crossed_with_visits_are_not_long(read):
    visits = pd.DataFrame({"patient": np.repeat(list("uvwxyzst"), 5), "visit": list("abcde") * 8})
    wide = pd.concat([visits, LEVELS.reset_index(drop=True).set_axis(GENES[:8], axis=1)], axis=1)
    assert read(csv(wide.assign(target=np.repeat(CLASSES, 5))), label="target").X.shape == (40, 8)


def test_text_for_a_value_is_refused_with_its_line(read):
    with pytest.raises(InputError, match="line 2: 'value' has the text 'failed'"):
        read(csv(melted("sample", "gene", "value")).replace(str(LEVELS.iloc[0, 0]), "failed", 1))


def with_first_labels(*labels):
    """A long table whose first sample has these labels in its first rows."""
    table = melted("SampleID", "Assay", "NPX")
    table["Treatment"] = [*labels, *table["SampleID"].str[:2][len(labels) :]]
    return csv(table)


@pytest.mark.parametrize("labels", [["WT"], ["", "NA"], ["wt", "\N{FULLWIDTH LATIN SMALL LETTER W}t"]])
@pytest.mark.parametrize("label", [None, "Treatment"])
def test_a_samples_rows_may_omit_or_respell_its_label(read, labels, label):
    assert_is(read(with_first_labels(*labels), label=label), LEVELS)


def test_a_samples_rows_must_agree_on_its_label(read):
    fault = "the rows of 'wt-1' disagree on 'Treatment' ('ko', 'wt')"
    assert any(fault in note for note in read(with_first_labels("ko")).notes)
    with pytest.raises(InputError, match=re.escape(fault)):
        read(with_first_labels("ko"), label="treatment")
