"""Which columns are samples, in a table with genes in rows."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fewgenes_gpu import InputError

from .study import COUNTS, GENES, LEVELS, SAMPLES, SHEET, assert_is, csv

rng = np.random.default_rng(1)
FACTS = {
    "taille": rng.integers(300, 9000, 40),
    "hgnc": rng.integers(10**4, 10**5, 40),
    "scaffold": rng.integers(1, 23, 40),
    "pI": rng.uniform(0, 1, 40),
    "NCBI gene": np.arange(40) * 31 + 7000,
}


@pytest.mark.parametrize("name", FACTS)
@pytest.mark.parametrize("values", [COUNTS, LEVELS], ids=["counts", "levels"])
@pytest.mark.parametrize(("place", "sheet"), [(0, None), (8, None), (3, csv(SHEET))])
def test_facts_are_no_samples_whatever_their_heading(read, name, values, place, sheet):
    table = values.copy()
    table.insert(place, name, FACTS[name])
    assert_is(read(csv(table), sheet), values, labelled=False)


@pytest.mark.parametrize(
    ("name", "values", "sheet"),
    [
        ("pool", COUNTS["wt-1"] + 3, csv(SHEET)),
        ("shallow", COUNTS["wt-1"] // 50, None),
        ("ko-5", rng.integers(0, 3, 40), None),
        ("Length", FACTS["taille"], csv(SHEET) + "Length,ko\n"),
    ],
)
def test_odd_samples_stay(read, name, values, sheet):
    assert read(csv(COUNTS.assign(**{name: values})), sheet).samples == [*SAMPLES, name]


def test_unrelated_samples_with_names_of_their_own_stay(read):
    tissues = ["liver", "brain", "skin", "heart", "lung", "gut"]
    ratios = pd.DataFrame(rng.normal(size=(40, 6)) * [1, 2, 1, 1, 1, 0.5], COUNTS.index, tissues)
    assert read(csv(ratios)).samples == tissues


@pytest.mark.parametrize(("corner", "kind"), [("Metabolite name", "Class"), ("Lipid", "category"), ("id", "type")])
def test_a_column_of_the_genes_kinds_does_not_turn_the_table(read, corner, kind):
    text = csv(LEVELS.rename_axis(corner).assign(**{kind: ["PC", "TG"] * 20}))
    if corner == "id":
        with pytest.raises(InputError, match="--orientation"):
            read(text)
    else:
        assert_is(read(text), LEVELS, labelled=False)


def test_many_samples_of_a_few_genes_stay_in_rows(read):
    table = pd.DataFrame(rng.normal(np.arange(8), size=(600, 8)), columns=GENES[:8]).assign(Class=["a", "b"] * 300)
    assert read(csv(table)).X.shape == (600, 8)


def with_quantities(*forms):
    parts = [(COUNTS * (place + 1)).rename(columns=form.format) for place, form in enumerate(forms)]
    return csv(pd.concat(parts, axis=1).assign(Coverage=FACTS["pI"]).rename_axis("Protein"), sep="\t")


@pytest.mark.parametrize(
    "forms",
    [
        ("{} MaxLFQ Intensity", "{} Intensity"),
        ("LFQ.intensity.{}", "Peptides.{}"),
        ("{}_count", "{}_FPKM"),
        ("{}.AVG_Signal", "{}.BEAD_STDERR"),
    ],
)
def test_finished_values_and_counts_are_read_unasked(read, forms):
    data = read(with_quantities(*forms))
    assert_is(data, COUNTS, labelled=False)
    assert data.samples == SAMPLES


@pytest.mark.parametrize(
    ("forms", "wanted"),
    [
        (("iBAQ {}", "Intensity {}"), "ibaq"),
        (("{}_TPM", "{}_FPKM"), "tpm"),
        (("Intensity {}",), "Intensity"),
        (("{}.PG.Quantity", "{}.PG.Cscore"), "PG.Quantity"),
    ],
)
def test_other_quantities_are_asked_for(read, forms, wanted):
    with pytest.raises(InputError, match="--value-column"):
        read(with_quantities(*forms), csv(SHEET))
    assert_is(read(with_quantities(*forms), csv(SHEET), value_column=wanted), COUNTS)


def test_several_header_rows_about_the_genes(read):
    head = [["Panel", *["Onc"] * 41], ["Assay", *GENES, "QC Deviation"], ["UniProt", *(f"P{n}" for n in range(40)), ""]]
    rows = [[sample, *LEVELS[sample], 0.25] for sample in SAMPLES]
    foot = [[], ["LLOQ", *LEVELS["wt-1"], ""], ["Normalization", *["IPC"] * 40, ""]]
    assert_is(read("\n".join(";".join(map(str, row)) for row in head + rows + foot), csv(SHEET)), LEVELS)


@pytest.mark.parametrize(
    "head",
    [
        ",wt,,,,ko,,,\ngene," + ",".join(SAMPLES),
        "Genotype,wt,,,,ko\nGene,1,2,3,4,1,2,3,4",
        "gene,wt,,,,ko,,,\n,a,b,c,d,a,b,c,d",
        ",wt,,,,ko,,,\n,1,2,3,4,1,2,3,4",
        "gene,wt,,,,ko,,,",
        "group,wt,wt,wt,wt,ko,ko,ko,ko\nsample," + ",".join(SAMPLES) + "\ngene,,,,,,,,",
    ],
)
def test_headings_over_groups_of_samples_are_labels(read, head):
    data = read(f"Table S1\n{head}\n{csv(LEVELS, header=False)}")
    assert_is(data, LEVELS)
    assert len(set(data.samples)) == 8


@pytest.mark.parametrize("sheet", [None, csv(SHEET)])
@pytest.mark.parametrize("values", [COUNTS, LEVELS], ids=["counts", "levels"])
def test_a_series_of_facts(read, values, sheet):
    assert_is(read(csv(values.assign(id1=FACTS["hgnc"], id2=FACTS["taille"] * 99)), sheet), values, labelled=False)


@pytest.mark.parametrize("samples", [1, 2, 8])
def test_starts_and_ends_under_any_heading(read, samples):
    starts = FACTS["hgnc"] * 1000
    places = pd.DataFrame({"von_hg38": starts, "bis_hg38": starts + FACTS["taille"]}, COUNTS.index)
    assert_is(read(csv(places.join(COUNTS.iloc[:, :samples]))), COUNTS.iloc[:, :samples], labelled=False)


def test_a_fact_beside_two_samples(read):
    assert_is(read(csv(COUNTS.iloc[:, 3:5].assign(hgnc=FACTS["hgnc"]).iloc[:, [2, 0, 1]])), COUNTS.iloc[:, 3:5], False)


@pytest.mark.parametrize("facts", [{"taille": FACTS["taille"]}, {"id1": FACTS["hgnc"], "id2": FACTS["hgnc"] * 2}])
def test_facts_beside_one_sample_are_asked_about(read, facts):
    text = csv(pd.DataFrame(facts, COUNTS.index).join(COUNTS["wt-1"]))
    with pytest.raises(InputError, match=r"unlike each other.*--value-column"):
        read(text)
    assert_is(read(text, value_column="wt-1"), COUNTS[["wt-1"]], labelled=False)


def test_a_class_that_is_higher_in_every_gene_stays(read):
    names = [f"{letter}{other}" for letter in "uvwxy" for other in "abcde"]
    table = pd.DataFrame(rng.normal(np.repeat([8, 9.5], [12, 13]), 1, (40, 25)), COUNTS.index, names)
    assert_is(read(csv(table), "sample,status\nua,a\nub,b\n"), table, labelled=False)


def test_a_series_of_blanks_stays(read):
    table = COUNTS.assign(blank1=rng.poisson(0.5, 40), blank2=rng.poisson(0.5, 40))
    assert_is(read(csv(table)), table, labelled=False)


def test_samples_may_be_named_like_facts(read):
    table = LEVELS.iloc[:, :4].set_axis(["start", "mock", "IgG Fc", "end"], axis=1)
    assert_is(read(csv(table)), table, labelled=False)


def test_a_sample_that_is_all_text_is_not_dropped(read):
    with pytest.raises(InputError, match="'wt-3' has the text '<LOD'"):
        read(csv(LEVELS.assign(**{"wt-3": "<LOD"})))


def test_perseus_says_which_columns_are_samples(read):
    header, rows = csv(LEVELS.assign(Score=LEVELS["wt-1"] + 1).reset_index().iloc[:, [*range(1, 10), 0]]).split("\n", 1)
    described = "#!{Type}" + "E," * 8 + "N,T\n#!{C:Group}" + "wt," * 4 + "ko," * 4 + ","
    assert_is(read(f"{header}\n{described}\n{rows}"), LEVELS)


def test_one_sample_from_maxquant(read):
    table = COUNTS[["wt-1"]].add_prefix("LFQ intensity ").assign(Score=FACTS["pI"], Intensity=COUNTS["wt-2"], MW=7.5)
    assert_is(read(csv(table)), COUNTS[["wt-1"]], labelled=False)


def test_one_sample_with_many_kinds_of_count(read):
    counts = {f"{kind}_counts": COUNTS[sample] for kind, sample in zip(("est", "tot", "uniq"), SAMPLES, strict=False)}
    assert_is(read(csv(pd.DataFrame(counts).assign(tpm=LEVELS["wt-1"]))), COUNTS[["wt-1"]], labelled=False)


@pytest.mark.parametrize("transposed", [False, True])
def test_none_is_a_class_beside_doses(read, transposed):
    doses = ["None"] * 4 + ["10"] * 4
    table = LEVELS.T.assign(dose=doses)
    assert read((table.T if transposed else table).to_csv(), label="dose").y.tolist() == doses


@pytest.mark.parametrize("sheet", [None, csv(SHEET)])
def test_summaries_of_the_samples_under_any_heading(read, sheet):
    summaries = {"Mittel": LEVELS.mean(axis=1), "wild": LEVELS.iloc[:, :4].median(axis=1), "Summe": LEVELS.sum(axis=1)}
    assert_is(read(csv(LEVELS.assign(**summaries).round(3)), sheet), LEVELS, labelled=bool(sheet))


def test_a_sparse_sample_is_not_the_median_of_the_others(read):
    sparse = pd.DataFrame(np.eye(40, 40, dtype=int) * 3, COUNTS.index, [*(f"cell{n}" for n in range(39)), "odd"])
    assert read(csv(sparse)).samples[-1] == "odd"


def test_accessions_in_any_column_show_that_a_class_is_the_genes(read):
    kinds = pd.DataFrame({"Class": ["Endogenous", "Housekeeping"] * 15, "Name": GENES[:30]})
    counts = COUNTS[:30].set_axis(list("abcdefgh"), axis=1).reset_index(drop=True)
    table = pd.concat([kinds.assign(Accession=[f"NM_{n}.1" for n in range(30)]), counts], axis=1)
    assert_is(read(csv(table)), COUNTS[:30], labelled=False)


@pytest.mark.parametrize("values", [COUNTS, LEVELS], ids=["counts", "levels"])
def test_a_sample_of_another_tissue_stays(read, values):
    table = values.assign(brain=np.random.default_rng(0).permutation(values["wt-1"]))
    assert_is(read(csv(table)), table, labelled=False)


def with_a_test(values, before):
    """The table beside the results of a t-test, under limma's headings."""
    t, p = stats.ttest_ind(values.iloc[:, :4], values.iloc[:, 4:], axis=1)
    results = pd.DataFrame({"t": t, "P.Value": p, "B": -5 - np.log(p), "F": t**2}, values.index).round(5)
    return pd.concat([results, values] if before else [values, results], axis=1)


@pytest.mark.parametrize("before", [True, False])
@pytest.mark.parametrize("genes", [12, 40])
def test_a_tests_statistics_are_no_samples_even_among_ratios(read, genes, before):
    ratios = pd.DataFrame(np.random.default_rng(2).normal(size=(genes, 8)).round(3), COUNTS.index[:genes], SAMPLES)
    assert_is(read(csv(with_a_test(ratios, before))), ratios, labelled=False)


@pytest.mark.parametrize("tested", [1, 8])
def test_samples_that_go_with_their_p_values_of_detection_stay(read, tested):
    tissues = ["liver", "brain", "skin", "heart", "lung", "gut", "eye", "bone"]
    table = (COUNTS + 20 * COUNTS[["wt-1"]].to_numpy()).set_axis(tissues, axis=1)
    p_values = (1 - table.iloc[:, :tested].rank(pct=True)).add_suffix(" pval")
    assert read(csv(pd.concat([table, p_values], axis=1))).samples == tissues
