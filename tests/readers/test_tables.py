import json
import sys

import anndata
import numpy as np
import pytest
from scipy import sparse

from fewgenes_gpu import InputError
from fewgenes_gpu.data.dataset import clean_labels, distinct_names
from fewgenes_gpu.readers import inspect, load

CLEAN = "id,TP53,MYC,class\nZoë,1.5,2,a\nJosé,3.5,4,b\nAl,5.5,6,a\nBo,7.5,8,b\n"
VALUES = [[1.5, 2], [3.5, 4], [5.5, 6], [7.5, 8]]
COUNTS = "gene\t1-a\t2-b\t3-c\t4-d\nTP53\t1\t0\t5\t7\nMYC\t2\t4\t6\t8\n"
SHEET = "sample,status\nX4.d,b\n 2-b ,b\nX1.a,a\nX9.z,a\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace(".", ","),
        CLEAN.replace(",", ", "),
        "My study\n\n# made today\n" + CLEAN.replace("\nAl", "\n\n,,,\nAl"),
        CLEAN.replace("\n", ",\n"),
        f"Here it is:\n\n```csv\n{CLEAN}```\n",
        CLEAN.replace("6,a", "6, A "),
    ],
)
def test_ways_to_save_a_table(read, text, encoding):
    data = read(text, encoding=encoding)
    assert (data.X.tolist(), data.genes) == (VALUES, ["TP53", "MYC"])
    assert (data.samples, [label.lower() for label in data.y]) == (["Zoë", "José", "Al", "Bo"], list("abab"))
    assert len(set(data.y)) == 2


@pytest.mark.parametrize(
    "text",
    [
        "Geneid\tChr\tStart\tLength\ts1\ts2\nA\t1;1\t5;9\t90\t1\t2\nB\tX\t7\t80\t3\t4\n",
        "Hugo_Symbol\tEntrez_Gene_Id\ts1\ts2\nA\t7157\t1\t2\nB\t4609\t3\t4\n",
        "gene,X1,X2\nA,1,2\nB,3,4\n",
        "probe,s1,call,s2,call\nA,1,P,2,A\nB,3,M,4,P\n",
        "A\t1\t2\nB\t3\t4\n__no_feature\t90\t80\n",
        "sample\tTCGA-01\tTCGA-02\nA\t1\t2\nB\t3\t4\n",
        '"GSM1" "GSM2"\n"A" 1 2\n"B" 3 4\n',
        "#1.3\n2\t2\t1\t1\nid\tscore\ts1\ts2\ndose\tna\t5\t6\nA\t.1\t1\t2\nB\t.2\t3\t4\n",
    ],
)
def test_only_samples_and_genes_are_kept(read, text):
    data = read(text)
    assert (data.X.tolist(), data.genes) == ([[1, 3], [2, 4]], ["A", "B"])


def test_clinical_columns_ids_and_recodings_are_not_genes(read):
    rows = "".join(f"{n},{80 + n},{'ab'[n % 2]},{n / 7},{n % 2},{n / 3 + 1},{n // 2},{50 + n}\n" for n in range(8))
    data = read(",samples,type,TP53,code,MYC,pair,Age\n" + rows, label="type", annotations=["PAIR"])
    assert (data.genes, data.samples[0]) == (["TP53", "MYC"], "80")
    assert {"code", "PAIR", "Age"} <= set(data.annotations)


def test_a_repeated_header_holds_labels(read):
    assert read("gene,pos,neg,pos,neg\nA,1,2,3,4\nB,5,6,7,9\n").y.tolist() == ["pos", "neg"] * 2


def test_sheets_are_joined_by_id(read):
    data = read(COUNTS, SHEET)
    assert data.y.tolist() == ["a", "b", None, "b"]
    assert "'3-c'" in " ".join(data.notes)


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", {}, "empty"),
        (CLEAN.replace("3.5,4", "3.5"), {}, "line 3: the row has 3 cells"),
        (CLEAN.replace("3.5", "high"), {}, "line 3: 'TP53' has the text 'high'"),
        (CLEAN.replace("3.5", "-Inf"), {}, "line 3: .*infinite"),
        (CLEAN.replace("José", '"José'), {}, "line 3: a quote"),
        ("gene\ts1\ts2\nA\t1,234\t5\nB\t2,345\t6\n", {}, "line 2: .*thousands"),
        ("id,A,B\nu,1.5,2\nv,3,4\n", {}, "--orientation"),
        ("GSM1,GSM2,\nA,1,2\nB,3,4\n", {}, "no name"),
        (CLEAN + "Cy,9.5,1,a\n", {"label": "TP53"}, "measurements"),
        (CLEAN + "Cy,9.5,1,a\n", {"label": "id"}, "unique ids"),
        (CLEAN, {"label": "stage"}, "no column 'stage'"),
        (COUNTS, {"sheet": "sample,status\nu,a\nv,b\n"}, "never by position"),
        (COUNTS, {"sheet": SHEET + "X1.a,b\n"}, "different rows"),
        (COUNTS, {"sheet": "3 2 1\n# a b\n0 1 0\n", "sheet_name": "s.cls"}, "the matrix has 4"),
        ("#1.2\n900000000\t9000\nName\tDescription\ts1\n", {}, "too large"),
        ("!Series_title\tx\n!series_matrix_table_begin\nID_REF\tGSM1\n!series_matrix_table_end\n", {}, "empty"),
    ],
)
def test_refusals_name_the_cause(read, text, options, cause):
    with pytest.raises(InputError, match=cause):
        read(text, **options)


@pytest.mark.parametrize("options", [{"orientation": "genes-in-rows"}, {"genes": ["u", "v"]}])
def test_the_orientation_can_be_settled(read, options):
    assert read("id,A,B\nu,1.5,2\nv,3,4\n", **options).genes == ["u", "v"]


def test_an_ambiguous_label_is_asked_for_but_can_be_inspected(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("id,TP53,tissue,drug\ns1,1.5,a,u\ns2,2.5,a,v\ns3,3.5,b,u\ns4,4.5,b,v\n")
    with pytest.raises(InputError, match=r"'tissue'.*'drug'.*--label"):
        load(path)
    assert load(path, require_label=False).y.tolist() == [None] * 4
    assert json.loads(json.dumps(inspect(path)))["label_candidates"] == ["tissue", "drug"]


def test_a_huge_sparse_matrix_is_never_made_dense(tmp_path):
    anndata.AnnData(sparse.eye(50_000, format="csr")).write_h5ad(tmp_path / "d.h5ad")
    assert load(tmp_path / "d.h5ad", require_label=False).X.nnz == 50_000


def test_a_missing_extra_gives_its_install_command(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    monkeypatch.delitem(sys.modules, "fewgenes_gpu.readers.excel", raising=False)
    with pytest.raises(InputError, match="pip install python-calamine"):
        read("\xd0\xcf\x11\xe0", encoding="latin-1")


def test_names_and_labels_are_cleaned():
    assert distinct_names(["a", "a ", "", "a#2"]) == ["a", "a#3", "gene#3", "a#2"]
    labels, notes = clean_labels(["Tumor", "tumor ", "Tumor", 1.0, "1", None, float("nan"), "NA"])
    assert labels.tolist() == ["Tumor"] * 3 + ["1", "1", None, None, None]
    assert len(notes) == 1


def test_a_one_column_sheet_from_r_keeps_its_name(read):
    data = read(COUNTS, '"status"\n"X1.a" "a"\n"X2.b" "b"\n"X3.c" "a"\n"X4.d" "b"\n', label="status")
    assert data.y.tolist() == list("abab")


@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_list_of_ids_does_not_make_thousands_into_decimals(read, separator):
    rows = [["gene", "entrez", "S1", "S2", "S3"], ["A", "7", '"1,234"', "5", "7"], ["B", '"1029,1030"', "1", "2", "9"]]
    with pytest.raises(InputError, match=r"line 2.*1,234"):
        read("\n".join(map(separator.join, rows)))


@pytest.mark.parametrize(
    "word", ["-nan", "-NaN", "+nan", "-nan(ind)", "N/D", "ND", "n.d.", "Not detected", "NoCt", "---"]
)
def test_words_for_no_result_are_missing(read, word):
    data = read(f"gene,s1,s2,s3\nA,1,2,{word}\nB,3,4,{word}\nC,5,6,7\n")
    np.testing.assert_array_equal(data.X[2], [np.nan, np.nan, 7])


@pytest.mark.parametrize("orientation", ["samples-in-rows", "genes-in-rows"])
def test_codes_that_look_like_numbers_stay_as_written(read, orientation):
    ids, labels = [f"00{n}" for n in range(6)], ["1.1", "1.10"] * 3
    columns = [["", *"abcdef"], *([f"g{g}", *(f"{g}.{n}0" for n in range(6))] for g in range(4))]
    columns += [["Patient ID", *ids], ["cluster", *labels]]
    rows = zip(*columns, strict=True) if orientation == "samples-in-rows" else columns
    data = read("\n".join(map(",".join, rows)), label="cluster", orientation=orientation)
    assert (data.y.tolist(), data.annotations["Patient ID"].tolist(), data.X.shape) == (labels, ids, (6, 4))


def test_rows_that_are_all_stripped_of_their_empty_ends(read):
    text = "gene,s1,s2,s3\nA,1,,3\nB,,5\nC\nD,7\n"
    np.testing.assert_array_equal(
        np.nan_to_num(read(text).X, nan=-1).T, [[1, -1, 3], [-1, 5, -1], [-1] * 3, [7, -1, -1]]
    )
    with pytest.raises(InputError, match="line 3: the row has 3 cells"):
        read(text + "E,8,9,\n")


@pytest.mark.parametrize("word", ["None", "ND"])
def test_a_class_may_be_called_like_no_result(read, word):
    labels = ["Mild", "Severe", word, word, word] * 4
    rows = (f"s{n},{n}.5,2.5,3.5,4.5,{label}" for n, label in enumerate(labels))
    data = read("\n".join(["id,A,B,C,D,severity", *rows]))
    assert data.y.tolist() == labels


@pytest.mark.parametrize("samples", [1, 3])
def test_points_that_mark_thousands_are_refused(read, samples):
    rows = [
        [f"G{gene}", *(f"{gene * (377 + 99 * s):,}".replace(",", ".") for s in range(samples))] for gene in range(9)
    ]
    with pytest.raises(InputError, match="seems to mark thousands"):
        read("\n".join(map("\t".join, [["gene", *"abc"[:samples]], *rows])))


def test_three_decimals_below_a_row_of_numbered_classes_are_decimals(read):
    data = read("gene,s1,s2,s3,s4\nclass,1,2,1,2\nA,8.120,7.310,9.004,8.500\nB,5.100,6.220,5.871,6.030\n")
    assert (data.X[0].tolist(), data.y.tolist()) == ([8.12, 5.1], list("1212"))


@pytest.mark.parametrize("value", ["<5", "#DIV/0!"])
def test_a_faulty_first_value_is_no_header(read, value):
    with pytest.raises(InputError, match=f"line 1: .*{value}"):
        read(f"TP53\t{value}\n" + "".join(f"G{gene}\t{gene * 7}\n" for gene in range(30)))


@pytest.mark.parametrize("last", ["!series_matrix_table_end", "\x1a"])
def test_a_mark_below_the_table_is_no_row(read, last):
    assert read(f"{CLEAN}{last}").X.tolist() == VALUES
