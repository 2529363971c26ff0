"""Packing, encodings, limits, and what is particular to each format."""

import bz2
import gzip
import lzma
import pickle
import re
import subprocess
import sys
import tarfile
import zipfile

import anndata
import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import io, sparse

from fewgenes_gpu import InputError
from fewgenes_gpu.readers import cells, load, text

from .study import CLASSES, COUNTS, GENES, LEVELS, SAMPLES, SHEET, assert_is, csv


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_packed_tables(tmp_path, module):
    (tmp_path / "d").write_bytes(module.compress(csv(COUNTS).encode()))
    assert_is(load(tmp_path / "d"), COUNTS, labelled=False)


def test_archives(tmp_path):
    with zipfile.ZipFile(tmp_path / "d.zip", "w") as archive:
        for name in ("data/", "data/counts.csv", "__MACOSX/data/._counts.csv"):
            archive.writestr(name, csv(COUNTS))
    assert_is(load(tmp_path / "d.zip"), COUNTS, labelled=False)
    with tarfile.open(tmp_path / "d.tgz", "w:gz") as archive:
        archive.add(tmp_path / "d.zip")
    with pytest.raises(InputError, match="tar archive; unpack"):
        load(tmp_path / "d.tgz")


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b'[{"gene": 1}]', "JSON"),
        (pickle.dumps([1]), "pickle"),
        (b"@r1\n" + b"ACGT" * 9, "reads"),
        (b"RDX3\n", "R data"),
        (b'1\thavana\tgene\t5\t90\t.\t+\t.\tgene_id "A";\n', "GTF"),
        (b"##fileformat=VCFv4.2\n", "VCF"),
        (b"\xef\xbb\xbf<table><tr>", "web page"),
        (b"TYPE\ttext\ttext\n", "raw array scan"),
    ],
)
def test_what_is_not_read_is_named(tmp_path, content, kind):
    (tmp_path / "d.csv").write_bytes(content)
    with pytest.raises(InputError, match=kind):
        load(tmp_path / "d.csv")


@pytest.mark.parametrize("encoding", ["shift_jis", "utf-16-le"])
def test_other_encodings_are_named(tmp_path, encoding):
    table = COUNTS.rename(columns={"wt-1": "検体"})
    (tmp_path / "d.csv").write_bytes(csv(table).encode(encoding))
    assert load(tmp_path / "d.csv", encoding=encoding).samples[0] == "検体"
    with pytest.raises(InputError, match="--encoding klingon is unknown"):
        load(tmp_path / "d.csv", encoding="klingon")


@pytest.mark.parametrize("line", ["x" * 5000, "1," * 600])
def test_a_line_has_a_limit(read, monkeypatch, line):
    monkeypatch.setattr(text, "LONGEST_LINE", 4000)
    monkeypatch.setattr(text, "MOST_COLUMNS", 500)
    with pytest.raises(InputError, match="line 2 is too long"):
        read(f"gene,s1\n{line}\n")


def test_plain_text_needs_no_heavy_library(tmp_path):
    (tmp_path / "d.csv").write_text(csv(pd.concat([COUNTS] * 10)))
    code = f"import sys, fewgenes_gpu.readers as r; r.load({str(tmp_path / 'd.csv')!r}); print(*sys.modules)"
    assert not {"pandas", "scipy"}.intersection(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )


@pytest.mark.parametrize("word", ["UNDETERMINED", "No Ct", " NA ", "-", "[Not Available]", "None"])
def test_words_for_missing_values(read, word):
    assert np.isnan(read(f"gene,s1,s2\nA,1,{word}\nB,3,{word}\nC,5,6\n").X[1]).tolist() == [True, True, False]


def test_rows_may_leave_off_empty_annotations_only(read):
    lines = csv(COUNTS.assign(symbol=["x", ""] * 20, note=["y", "", "", ""] * 10), sep="\t").splitlines()
    assert_is(read("\n".join(line.rstrip() for line in lines)), COUNTS, labelled=False)
    with pytest.raises(InputError, match=r"line 41: .*cut off"):
        read("\n".join(lines)[:-9])


def test_gcts_mark_for_missing(read):
    rows = "id\tsymbol\ts1\ts2\ts3\ndose\t-666\t5\t-666\t6\nA\t-666\t1\t-666.0\t{}\nB\tb\t3\t4\t{}\n"
    data = read("#1.3\n2\t3\t1\t1\n" + rows.format(2, 5))
    assert (np.isnan(data.X).sum(), data.annotations["dose"][1], data.descriptions) == (1, None, {"B": "b"})
    assert not np.isnan(read("#1.3\n2\t3\t1\t1\n" + rows.format(-700, -512)).X).any()


def test_a_full_geo_dataset(read):
    ids = [f"GSM{n}" for n in range(8)]
    subsets = "".join(
        f"^SUBSET = s\n!subset_description = {name}\n!subset_sample_id = {','.join(own)}\n!subset_type = genotype\n"
        for name, own in [("ko", ids[4:]), ("wt", ids[:4])]
    )
    table = csv(LEVELS.set_axis(ids, axis=1).assign(GI=range(40)).rename_axis("ID_REF"), sep="\t")
    assert_is(read(f"^DATASET = GDS1\n{subsets}#GI = x\n!dataset_table_begin\n{table}!dataset_table_end\n"), LEVELS)


def workbook(path, change=lambda book: None, **frames):
    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        for name, frame in frames.items():
            frame.to_excel(writer, sheet_name=name, index=frame.index.name is not None, startrow=1, startcol=2)
        change(writer.book)
    return path


def test_a_qpcr_workbook_gives_its_results_rather_than_its_curves(tmp_path):
    results = LEVELS.reset_index().melt("gene", var_name="Sample Name", value_name="CT").assign(Well=range(320))
    curves = pd.DataFrame({"Well": np.repeat(range(100), 40), "Cycle": [*range(40)] * 100, "Rn": 0.5})
    assert_is(load(workbook(tmp_path / "run.xlsx", Curves=curves, Results=results)), LEVELS, labelled=False)


def test_hidden_worksheets_are_read_only_if_named(tmp_path):
    def hide(book):
        book["old"].sheet_state, book.active = "hidden", 1

    path = workbook(tmp_path / "d.xlsx", hide, old=COUNTS, new=LEVELS)
    assert_is(load(path), LEVELS, labelled=False)
    assert_is(load(path, worksheet="old"), COUNTS, labelled=False)
    with pytest.raises(InputError, match=r"no worksheet 'newer'.*'new'"):
        load(path, worksheet="newer")


def test_the_sheet_may_be_another_worksheet_with_merged_labels(tmp_path):
    def merge(book):
        book["design"].merge_cells("D3:D6")
        book["design"].merge_cells("D7:D10")

    path = workbook(tmp_path / "d.xlsx", merge, about=pd.DataFrame({"notes": ["none"]}), design=SHEET, values=LEVELS)
    assert_is(load(path, path), LEVELS)


@pytest.mark.parametrize(
    ("cell", "cause"), [("#DIV/0!", "line 5: 'wt-2' has the text '#DIV/0!'"), ("=D5*2", "E5 has a formula")]
)
def test_cells_without_a_value_are_named(tmp_path, cell, cause):
    book = openpyxl.load_workbook(workbook(tmp_path / "d.xlsx", values=LEVELS))
    book["values"]["E5"] = cell
    book.save(tmp_path / "d.xlsx")
    with pytest.raises(InputError, match=cause):
        load(tmp_path / "d.xlsx")


def test_durations_and_lists_in_parquet_are_annotations(tmp_path):
    others = {"waited": pd.to_timedelta(range(8), "D"), "tags": [[n, 1] for n in range(8)], "group": CLASSES}
    LEVELS.T.assign(**others).to_parquet(tmp_path / "d.parquet")
    assert_is(load(tmp_path / "d.parquet"), LEVELS)


def test_matlab_4(tmp_path):
    io.savemat(tmp_path / "d.mat", {"X": LEVELS.T.to_numpy(), "Y": np.arange(8.0) // 4}, format="4")
    data = load(tmp_path / "d.mat")
    assert (data.X.tolist(), data.y.tolist()) == (LEVELS.T.to_numpy().tolist(), list("00001111"))


def test_layers(tmp_path):
    layers = {"counts": sparse.csc_matrix(COUNTS.T.to_numpy()), "levels": LEVELS.T.to_numpy()}
    adata = anndata.AnnData(obs=SHEET.set_index("sample"), var=pd.DataFrame(index=GENES), layers=layers)
    with anndata.settings.override(allow_write_nullable_strings=True):
        adata.write_h5ad(tmp_path / "d.h5ad")
    assert_is(load(tmp_path / "d.h5ad", layer="counts", label="genotype"), COUNTS)
    with pytest.raises(InputError, match="'counts', 'levels' with --layer"):
        load(tmp_path / "d.h5ad")


def test_options_of_other_formats_are_not_ignored(read):
    with pytest.raises(InputError, match="no layers"):
        read(csv(COUNTS), layer="counts")


@pytest.mark.parametrize(("group", "genes"), [("matrix", "features/id"), ("mm10", "genes")])
def test_tenx_hdf5(tmp_path, group, genes):
    matrix = sparse.csc_array(COUNTS.to_numpy())
    with h5py.File(tmp_path / "d.h5", "w") as file:
        for name in ("data", "indices", "indptr", "shape"):
            file[f"{group}/{name}"] = getattr(matrix, name)
        file[f"{group}/{genes}"], file[f"{group}/barcodes"] = np.array(GENES, "S"), np.array(SAMPLES, "S")
    assert_is(load(tmp_path / "d.h5"), COUNTS, labelled=False)


@pytest.mark.parametrize("gene", ["PAR1", "CRAMP1", "% CD4 cells"])
def test_a_genes_name_is_no_mark_of_a_format(read, gene):
    assert read(f"{gene}\t5\nTP53\t6\n").genes == [gene, "TP53"]


def test_points_that_mark_thousands_are_refused(read):
    with pytest.raises(InputError, match=r"'1\.080' seems to mark thousands"):
        read("gene\ts1\ts2\nA\t1.080\t936\nB\t53\t3.600\n")
    assert read("gene\tlength\ts1\ts2\nA\t936\t1.080\t2.500\n").X.tolist() == [[1.08], [2.5]]


def test_a_row_of_dashes_is_layout(read):
    assert read("gene,s1,s2\n,-,-\nA,1,2\n").genes == ["A"]


@pytest.mark.parametrize("line", ["\n", ",,\n"])
def test_empty_lines_have_a_limit(read, monkeypatch, line):
    monkeypatch.setattr(text, "_MOST_EMPTY_LINES", 10)
    assert_is(read(csv(COUNTS).replace("\n", "\n" + line)), COUNTS, labelled=False)
    with pytest.raises(InputError, match="over 10 empty lines"):
        read(csv(COUNTS) + line * 100)


def test_an_open_quote_does_not_take_in_the_whole_file():
    lines = iter(['"a\n', *["x" * 500_000 + "\n"] * 20])
    with pytest.raises(InputError, match="line 1: a quote is not closed"):
        list(cells.each_row(lines, ","))
    assert len(list(lines)) > 10


def test_short_rows_cannot_stand_for_a_huge_matrix():
    with pytest.raises(InputError, match="too large"):
        next(cells.split(["a,1\n"] * 10_000, ",")).arrange(np.zeros(1), 1_000_000)


def test_a_sample_in_two_subsets_of_a_kind_keeps_both(read):
    subsets = "".join(
        f"^SUBSET = s\n!subset_description = {name}\n!subset_sample_id = {own}\n!subset_type = other\n"
        for name, own in [("wt", "GSM1,GSM2"), ("young", "GSM2")]
    )
    table = "!dataset_table_begin\nID_REF\tGSM1\tGSM2\nA\t1\t2\n!dataset_table_end\n"
    assert read(f"^DATASET = GDS1\n{subsets}{table}", label="other").y.tolist() == ["wt", "wt, young"]


def test_a_series_matrix_saved_as_csv(read):
    head = "!Series_title,x\n!Sample_characteristics_ch1," + ",".join(f"genotype: {name}" for name in CLASSES)
    assert_is(read(f"{head}\n!series_matrix_table_begin,,\n{csv(COUNTS)}!series_matrix_table_end,,\n"), COUNTS)


def test_worksheets_are_told_by_their_numbers_and_classes(tmp_path):
    words = pd.DataFrame({f"note {n}": GENES * 3 for n in range(9)})
    counts, levels = (frame.T.rename_axis("sample") for frame in (COUNTS, LEVELS))
    path = workbook(tmp_path / "d.xlsx", words=words, counts=counts, levels=levels, design=SHEET)
    assert_is(load(path, path), COUNTS)


def test_a_label_that_is_a_formula_without_a_value(tmp_path):
    path = workbook(tmp_path / "d.xlsx", values=LEVELS, design=SHEET.assign(genotype="=LEFT(C3,2)"))
    with pytest.raises(InputError, match="design!D3 has a formula"):
        load(path, path)


def test_zeros_that_stand_in_for_the_values_of_formulas(tmp_path):
    path = workbook(tmp_path / "d.xlsx", values=LEVELS.assign(**{"wt-1": "=1+1"}))
    with zipfile.ZipFile(path) as written, zipfile.ZipFile(tmp_path / "zeros.xlsx", "w") as zeros:
        for name in written.namelist():
            zeros.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>0</v>", written.read(name)))
    with pytest.raises(InputError, match="D3 has a formula"):
        load(tmp_path / "zeros.xlsx")


def test_an_empty_x_gives_way_and_barcodes_are_no_mark_of_10x(tmp_path):
    obs, layers = SHEET.set_index("sample").rename_axis("barcodes"), {"counts": COUNTS.T.to_numpy()}
    adata = anndata.AnnData(sparse.csr_matrix((8, 40)), obs, pd.DataFrame(index=GENES), layers=layers)
    with anndata.settings.override(allow_write_nullable_strings=True):
        adata.write_h5ad(tmp_path / "d.h5ad")
    assert_is(load(tmp_path / "d.h5ad"), COUNTS)


def test_matlabs_only_matrix_under_any_name(tmp_path):
    io.savemat(tmp_path / "d.mat", {"expr": LEVELS.to_numpy(), "group": CLASSES})
    data = load(tmp_path / "d.mat")
    assert (data.X.tolist(), data.y.tolist()) == (LEVELS.T.to_numpy().tolist(), CLASSES)


def test_a_period_in_parquet_is_no_gene(tmp_path):
    months = pd.period_range("2020-01", periods=8, freq="M")[[3, 1, 2, 7, 5, 4, 0, 6]]
    COUNTS.T.rename_axis("sample").assign(drawn=months).to_parquet(tmp_path / "d.parquet")
    assert_is(load(tmp_path / "d.parquet"), COUNTS, labelled=False)


def test_gene_sets_are_named(read):
    with pytest.raises(InputError, match="GMT, of gene sets"):
        read("HYPOXIA\tna\tPGK1\tPDK1\nGLYCOLYSIS\tna\tALDOA\n", name="hallmarks.gmt")
