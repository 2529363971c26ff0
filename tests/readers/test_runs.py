"""Runs of numbers are read at once where they are plain, with the result that cell by cell would give."""

import numpy as np
import pytest

import fewgenes_gpu as fg
from fewgenes_gpu.readers import numbers, text
from fewgenes_gpu.readers.arff.runs import parse_runs

X = np.random.default_rng(0).normal(size=(150, 80)).round(3)
X[100, 40] = X[120, 79] = np.nan


def written(tmp_path, separator=",", mark=".", change=lambda line: line):
    lines = [separator.join(["id", *(f"g{gene}" for gene in range(80)), "class"])]
    for number, row in enumerate(X):
        values = [str(value).replace("nan", "NA").replace(".", mark) for value in row]
        lines.append(
            separator.join(
                [f'"{number:03}{separator}x"' if number == 90 else f"{number:03}", *values, "AB"[number % 2]]
            )
        )
    lines[130] = change(lines[130])
    (tmp_path / "table.csv").write_text("\n".join(lines))
    return tmp_path / "table.csv"


@pytest.fixture(autouse=True)
def parsed(monkeypatch):
    results, parse_plain = [], numbers.parse_plain

    def recorded(*args):
        results.append(values := parse_plain(*args))
        return values

    monkeypatch.setattr(text, "_PASSAGE_CHARACTERS", 2000)
    monkeypatch.setattr(numbers, "parse_plain", recorded)
    return results


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ","), ("\t", ".")])
@pytest.mark.parametrize("extra", ["", "\n" + "," * 81, "\n# a comment"])
def test_same_values_names_and_labels(tmp_path, parsed, separator, mark, extra):
    data = fg.load(written(tmp_path, separator, mark, lambda line: line + extra.replace(",", separator)))
    np.testing.assert_array_equal(data.X, X)
    assert data.samples[89:92] == ["089", f"090{separator}x", "091"]
    assert data.y.tolist() == ["A", "B"] * 75
    assert sum(np.isfinite(values).sum() for values in parsed) > 0.9 * X.size


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (f",{X[129, 50]},", ",", "81 cells"),
        (f",{X[129, 50]},", ",1e999,", "infinite"),
        (f",{X[129, 50]},", ",low,", "text"),
    ],
)
def test_faults_keep_their_line(tmp_path, old, new, message):
    with pytest.raises(fg.InputError, match=f"line 131.*{message}"):
        fg.load(written(tmp_path, change=lambda line: line.replace(old, new, 1)))


def test_a_long_row_does_not_make_up_for_a_short_one():
    assert parse_runs(["1,2,3,4", "5,6"], 3) == [None, None]
    np.testing.assert_array_equal(parse_runs(["1,?, 3", "4,5,"], 3), [[1, np.nan, 3], [4, 5, np.nan]])
