"""Files of one sample, and folders of them."""

import gzip

import numpy as np
import pytest
from scipy import io, sparse

from fewgenes_gpu import InputError
from fewgenes_gpu.readers import load

from .study import COUNTS, GENES, SAMPLES, SHEET, assert_is, csv

# Each program's file name, first lines, and line for a gene.
PROGRAMS = {
    "htseq": ("{}.htseq.counts.gz", "", "{gene}\t{n}"),
    "star": ("{}ReadsPerGene.out.tab", "N_unmapped\t9\t9\t9\nN_noFeature\t5\t6\t7\n", "{gene}\t{n}\t3\t{n}1"),
    "kallisto": ("{}/abundance.tsv", "target_id\tlength\teff_length\test_counts\ttpm\n", "{gene}\t9\t8.5\t{n}\t{n}.5"),
    "salmon": ("{}_quant/quant.sf", "Name\tLength\tEffectiveLength\tTPM\tNumReads\n", "{gene}\t9\t8.5\t{n}.5\t{n}.000"),
    "rsem": (
        "{}.genes.results",
        "gene_id\ttranscript_id(s)\tlength\teffective_length\texpected_count\tTPM\tFPKM\n",
        "{gene}\tt1,t2\t9.00\t8.50\t{n}.00\t{n}.5\t{n}.7",
    ),
    "gdc": (
        "f{0}f/{0}.rna_seq.augmented_star_gene_counts.tsv",
        "# gene-model: GENCODE v36\ngene_id\tgene_name\tgene_type\tunstranded\tstranded_first\tstranded_second\t"
        "tpm_unstranded\tfpkm_unstranded\tfpkm_uq_unstranded\nN_unmapped\t\t\t9\t9\t9\t\t\t\n",
        "{gene}\tX{gene}\tprotein_coding\t{n}\t1\t2\t{n}.5\t{n}.6\t{n}.7",
    ),
    "featurecounts": ("{}_counts.txt", "# Program\nGeneid\tChr\tStart\tLength\ta.bam\n", "{gene}\t1\t5\t90\t{n}"),
    "stringtie": (
        "{}.tab",
        "Gene ID\tReference\tStart\tEnd\tCoverage\tFPKM\tTPM\n",
        "{gene}\tchr1\t5\t90\t1.5\t2.5\t{n}",
    ),
}


def write(folder, program, sample, genes=GENES):
    name, head, line = PROGRAMS[program]
    path = folder / name.format(sample)
    path.parent.mkdir(exist_ok=True)
    text = head + "".join(line.format(gene=gene, n=COUNTS.loc[gene, sample]) + "\n" for gene in genes)
    text += "__no_feature\t77\n" if program == "htseq" else ""
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return path


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_folder_is_one_matrix(tmp_path, program):
    for sample in SAMPLES:
        path = write(tmp_path, program, sample, GENES[::-1] if sample == "wt-2" else GENES)
        path.with_name("run_info.json").write_text("{}")
    for other in ("MANIFEST.txt", ".DS_Store", "wt-1Log.final.out", "wt-1.isoforms.results"):
        (tmp_path / other).write_text("something else")
    (tmp_path / "which.txt").write_text(csv(SHEET))
    data = load(tmp_path, tmp_path / "which.txt")
    assert data.samples == sorted(SAMPLES)
    assert data.y.tolist() == [sample[:2] for sample in data.samples]
    assert_is(data, COUNTS[data.samples], labelled=False)


@pytest.mark.parametrize("program", PROGRAMS)
def test_one_file_is_one_sample(tmp_path, program):
    data = load(write(tmp_path, program, "ko-1"), genes=GENES[:2])
    assert_is(data, COUNTS[["ko-1"]], labelled=False)
    assert data.samples[0].startswith("a.bam" if program == "featurecounts" else "ko-1")


def test_another_quantity_can_be_chosen(tmp_path):
    assert load(write(tmp_path, "salmon", "ko-1"), value_column="tpm").X[0, 0] == COUNTS["ko-1"].iloc[0] + 0.5
    assert load(write(tmp_path, "star", "ko-1"), value_column="stranded_first").X[0, 0] == 3


def test_a_file_that_lacks_genes_is_named(tmp_path):
    write(tmp_path, "htseq", "ko-1")
    write(tmp_path, "htseq", "ko-2", GENES[:-1])
    with pytest.raises(InputError, match=r"ko-2\.htseq.*differ in their genes \('Fgf39b'\)"):
        load(tmp_path)


def test_a_folder_of_matrices_is_refused(tmp_path):
    for name in ("first.csv", "second.csv"):
        (tmp_path / name).write_text(csv(COUNTS))
    with pytest.raises(InputError, match="has 8 samples"):
        load(tmp_path)


@pytest.mark.parametrize(("start", "features"), [("", "features.tsv"), ("GSM1_", "genes.tsv")])
def test_tenx_folders(tmp_path, start, features):
    with gzip.open(tmp_path / f"{start}matrix.mtx.gz", "wb") as file:
        io.mmwrite(file, sparse.coo_array(COUNTS.to_numpy()))
    (tmp_path / f"{start}{features}").write_text("".join(f"{gene}\tS{gene}\n" for gene in GENES))
    (tmp_path / f"{start}barcodes.tsv").write_text("\n".join(SAMPLES))
    for data in (load(tmp_path), load(tmp_path / f"{start}matrix.mtx.gz")):
        np.testing.assert_array_equal(data.X, COUNTS.T)
        assert (data.samples, data.descriptions["Fgf0b"]) == (SAMPLES, "SFgf0b")


def test_text_for_a_count_is_refused(read):
    with pytest.raises(InputError, match=r"line 2: .*'failed'"):
        read("A\t1\nB\tfailed\nC\t3\n")


def test_star_without_its_first_rows(read):
    counts = COUNTS["wt-1"]
    data = read("".join(f"{gene}\t{n}\t{n // 3}\t{n - n // 3}\n" for gene, n in counts.items()))
    np.testing.assert_array_equal(data.X, [counts])


def test_a_column_of_tpm_among_unknown_ones(read):
    rows = (f"{gene}\t{900 + n}\t{700.5 + n}\t{n * 7 % 11}\t{n / 4}\n" for n, gene in enumerate(GENES))
    data = read("gen\tlongitud\tefectiva\tlecturas\tTPM\n" + "".join(rows))
    np.testing.assert_array_equal(data.X, [np.arange(40) / 4])


def test_a_column_that_the_files_share_is_no_sample(tmp_path):
    for sample in SAMPLES:
        table = COUNTS.assign(bp=np.arange(40) * 37 % 900, lecturas=COUNTS[sample])[["bp", "lecturas"]]
        table.to_csv(tmp_path / f"{sample}.csv")
    data = load(tmp_path)
    assert_is(data, COUNTS[data.samples], labelled=False)


def counts_of(sample):
    return COUNTS[sample].to_csv(sep="\t", header=False)


def assert_folder_is_the_study(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    data = load(folder)
    assert data.samples == sorted(SAMPLES)
    assert_is(data, COUNTS[data.samples], labelled=False)
    return data


@pytest.mark.parametrize("text", ["see the lab book", csv(SHEET), csv(COUNTS), "file\tbytes\na\t5\nb\t6\n"])
def test_other_tables_among_the_samples_are_named(tmp_path, text):
    data = assert_folder_is_the_study(tmp_path, {"other.txt": text} | {f"{s}.txt": counts_of(s) for s in SAMPLES})
    assert "left out: 'other.txt'" in data.notes[1]


def test_no_sample_is_lost_for_its_name(tmp_path):
    for name, sample in {"designer.txt": "wt-1", "cell_sheet.tsv": "wt-2", "ko.1": "ko-1"}.items():
        (tmp_path / name).write_text(counts_of(sample))
    data = load(tmp_path)
    assert data.samples == ["cell_sheet", "designer", "ko.1"]
    assert_is(data, COUNTS[["wt-2", "wt-1", "ko-1"]], labelled=False)


@pytest.mark.parametrize(("name", "cause"), [("ko-9.txt", r"ko-9\.txt"), ("ko-1.norm", "several files for 'ko-1'")])
def test_a_file_named_like_the_samples_is_never_skipped(tmp_path, name, cause):
    odd = {name: counts_of("ko-1") if name.endswith("norm") else "job failed"}
    with pytest.raises(InputError, match=cause):
        assert_folder_is_the_study(tmp_path, odd | {f"{s}.txt": counts_of(s) for s in SAMPLES})


def test_counts_are_preferred_to_rates(tmp_path):
    rates = {f"{s}.FPKM.txt": counts_of("wt-1") for s in SAMPLES}
    assert_folder_is_the_study(tmp_path, rates | {f"{s}.counts.txt": counts_of(s) for s in SAMPLES})


def test_linked_folders_of_which_one_has_genes_too(tmp_path):
    (tmp_path / "all").mkdir()
    for sample in SAMPLES:
        (tmp_path / "all" / sample).symlink_to(write(tmp_path, "salmon", sample).parent)
    assert_folder_is_the_study(tmp_path / "all", {"wt-1/quant.genes.sf": counts_of("wt-1")})


def test_a_sheet_may_name_the_samples_folders(tmp_path):
    for number, sample in enumerate(SAMPLES):
        (tmp_path / sample).mkdir()
        (tmp_path / sample / f"file{number}.txt").write_text(counts_of(sample))
    (tmp_path / "which.csv").write_text(csv(SHEET))
    assert load(tmp_path, tmp_path / "which.csv").y.tolist() == ["ko"] * 4 + ["wt"] * 4


@pytest.mark.parametrize(
    ("matrix", "names"), [("GSE1_counts.mtx", "GSE1_{}.txt"), ("cells_x_genes.mtx", "cells_x_genes.{}.txt")]
)
def test_other_names_for_matrix_market(tmp_path, matrix, names):
    io.mmwrite(tmp_path / matrix, sparse.coo_array(COUNTS.T if matrix.startswith("cells") else COUNTS))
    (tmp_path / names.format("genes")).write_text("\n".join(GENES))
    (tmp_path / names.format("barcodes")).write_text("\n".join(SAMPLES))
    assert_is(load(tmp_path), COUNTS, labelled=False)


@pytest.mark.parametrize("part", ["part.{}.parquet", "part-0000{}-3f2a.snappy.parquet", "site={}/9f2d-0.parquet"])
def test_the_parts_of_a_parquet_table_are_no_samples(tmp_path, part):
    for number in range(2):
        path = tmp_path / part.format(number)
        path.parent.mkdir(exist_ok=True)
        COUNTS.T[number::2].to_parquet(path)
    with pytest.raises(InputError, match="one Parquet table in parts"):
        load(tmp_path)


@pytest.mark.parametrize(("first", "genes"), [("Actb\t", ["Actb", *GENES]), ("Counts of wt-1\t", GENES)])
def test_a_first_gene_without_a_value_is_no_title(read, first, genes):
    assert read(first + "\n" + csv(COUNTS[["wt-1"]], sep="\t", header=False)).genes == genes
