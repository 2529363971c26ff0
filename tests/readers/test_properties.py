import csv
import io
import re
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewgenes_gpu import InputError
from fewgenes_gpu.readers import arff, cells, load, numbers, text

from .writers import CHECKSUMMED, TEXT_WRITERS, UNCHECKED, WRITERS, mat


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(text, "_HEAD_ROWS", 5)
    monkeypatch.setattr(text, "_BLOCK_CHARACTERS", 30)
    monkeypatch.setattr(cells, "_BATCH_CHARACTERS", 100)


def study(seed):
    rng = np.random.default_rng(seed)
    samples, genes = rng.integers(6, 14), rng.integers(5, 30)
    X = rng.normal(size=(samples, genes)) * 10.0 ** rng.choice([-12, 0, 0, 3])
    X[rng.random(X.shape) < 0.05] = 0
    X[rng.random(X.shape) < 0.05 * (seed % 2)] = np.nan
    names = rng.permutation(["NA", "1-Mar", "007", "HLA-A", *(f"TP{n}" for n in range(genes - 4))]).tolist()
    y = rng.permutation(np.resize(["ALL", "AML"], samples)).tolist()
    return pd.DataFrame(X, [f"P-{n}" for n in range(samples)], names), y


def assert_read_back(write, folder, seed):
    frame, y = study(seed)
    data = load(*write(folder, frame, y))
    np.testing.assert_allclose(data.X, frame.to_numpy(), rtol=1e-15)
    assert data.y.tolist() == y
    assert write is mat or data.genes == list(frame)


@pytest.mark.parametrize("write", WRITERS)
def test_what_is_written_is_read_back(write, tmp_path):
    for seed in range(6):
        assert_read_back(write, tmp_path, seed)


@pytest.mark.parametrize("write", TEXT_WRITERS)
def test_the_batch_size_changes_nothing(write, tmp_path, small_batches):
    assert_read_back(write, tmp_path, 1)


def assert_harm_is_local(data, whole, cut_off, allowed):
    """Only so many cells, names or labels differ from the whole file's, and only a cut loses any."""
    samples, genes = data.X.shape
    assert (samples, genes) == whole.X.shape or (cut_off and allowed)
    wrong_values = ~np.isclose(data.X, whole.X[:samples, :genes], rtol=0, atol=0, equal_nan=True)
    wrong_labels = [found not in (None, true) for found, true in zip(data.y, whole.y, strict=False)]
    wrong_genes = [found != true for found, true in zip(data.genes, whole.genes, strict=False)]
    assert wrong_values.sum() + sum(wrong_labels) + sum(wrong_genes) <= allowed


def test_the_damage_test_notices_wrong_values(tmp_path):
    whole = load(*WRITERS[0](tmp_path, *study(1)))
    slipped = whole.X.copy()
    slipped[2] = np.roll(slipped[2], 1)
    for X in (slipped, whole.X[:-1]):
        with pytest.raises(AssertionError):
            assert_harm_is_local(replace(whole, X=X), whole, cut_off=False, allowed=2)


@pytest.mark.parametrize("write", WRITERS)
def test_damage_is_refused_or_harms_only_the_cell_that_it_hits(write, tmp_path, small_batches):
    rng = np.random.default_rng(0)
    path, *sheet = write(tmp_path, *study(1))
    content, whole = path.read_bytes(), load(path, *sheet)
    for trial in range(45):
        at, cut_off = rng.integers(len(content)), trial % 3 == 0
        junk = bytes([rng.choice(list(b'\0\n\t,;"{x-\xff'))])
        if write in UNCHECKED and not cut_off:
            continue
        path.write_bytes(content[:at] + [b"", junk + content[at + 1 :], content[at + 3 :]][trial % 3])
        try:
            data = load(path, *sheet)
        except InputError as error:
            assert path.name in str(error) or ".cls" in str(error)
        else:
            assert_harm_is_local(data, whole, cut_off, allowed=0 if write in CHECKSUMMED else 2)


@given(st.lists(st.text("0123456789+-.eEinfNA ,_x\N{MINUS SIGN}", max_size=6), max_size=5), st.sampled_from(".,"))
@settings(deadline=None, derandomize=True, max_examples=300)
def test_a_cell_is_a_number_just_if_python_reads_it_as_one(texts, decimal):
    values, is_text = numbers.parse_texts(texts, decimal)
    for cell, value, refused in zip(texts, values, is_text, strict=True):
        plain = cell.translate(str.maketrans({",": ".", ".": ","} if decimal == "," else {})).replace("_", "x")
        try:
            expected = float(re.sub("\N{MINUS SIGN}(?=[0-9.])", "-", plain))
        except ValueError:
            assert np.isnan(value)
            assert refused or not re.search("[0-9]", cell)
        else:
            np.testing.assert_equal((value, refused), (expected, False))


CELLS = ["1", "2.5", "NA", "", " 4", '"5"', '" 6"', "é", '"a,b"', '"a\nb"', ' "7,8"', "#", 'a"b', '"so, ""x"""', ' ""']


@given(
    rows=st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=5), max_size=6),
    separator=st.sampled_from(",;\t|"),
    batch=st.sampled_from([1, 12, 1000]),
)
@settings(deadline=None, derandomize=True, max_examples=300)
def test_rows_are_split_as_by_the_csv_module(rows, separator, batch):
    lines = io.StringIO("".join(",".join(row) + "\n" for row in rows).replace(",", separator)).readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    expected = [(reader.line_num, [cell.replace("\n", " ").strip() for cell in row or [""]]) for row in reader]
    with patch.object(cells, "_BATCH_CHARACTERS", batch):
        assert list(cells.each_row(lines, separator)) == expected


@pytest.mark.parametrize("rest", ["", "c,5,6\n", 'c",5,6\n', "c,5,6\n" * 3000])
def test_a_stray_quote_is_refused_with_its_line(rest, small_batches):
    with pytest.raises(InputError, match="line 2: a quote is not closed"):
        list(cells.each_row(io.StringIO('a,1,2\n"b,3,4\n' + rest), ","))


@given(st.lists(st.text("ab ,'\"{}%\\", min_size=1).map(str.strip).filter(bool), min_size=2, max_size=4, unique=True))
@settings(deadline=None, derandomize=True)
def test_any_quoted_arff_name_or_class_is_read_back(names):
    quoted = ["'" + name.replace("\\", "\\\\").replace("'", "\\'") + "'" for name in names]
    head = [f"@attribute {quoted[0]} real", f"@attribute class {{{','.join(quoted)}}}", "@data"]
    table = arff.read([*head, *(f"1,{name}" for name in quoted), f"{{1 {quoted[1]}}}"])
    assert (table.genes, table.annotations["class"]) == (names[:1], [*names, names[1]])
