import subprocess
import sys
from collections import Counter

import pytest

from fewgenes_gpu import InputError, sweep
from fewgenes_gpu.demo_data import load_demo

HEADER = "@relation r\n@attribute a numeric\n@attribute b REAL\n@attribute class {x, 'y, z'}\n@data\n"


@pytest.mark.parametrize(
    "rows",
    [
        "1,0,x\n3,4,'y, z'",
        '1 , 0 , x, % note\n\n% more\n3,4,"y, z",\n',
        "1\t0\tx\r\n3\t4\t'y, z'\r\n",
        "1,0,x,{0.5}\n'3',4,'y, z', {2}\n",
        "{0 1}\n{0 3, 1 4, 2 'y, z'}, {3}\n",
    ],
)
def test_ways_to_write_rows(read, rows):
    data = read(HEADER + rows)
    assert (data.X.tolist(), data.y.tolist()) == ([[1, 0], [3, 4]], ["x", "y, z"])


def test_ids_dates_and_awkward_names(read):
    data = read(
        "@RELATION r\n@attribute id string\n@attribute Class{0,1}\n@attribute 'a \\'b' real\n"
        "@attribute seen date 'yyyy-MM-dd HH'\n@attribute 5'UTR integer\n@attribute 5'UTR numeric\n@DATA\n"
        "007,1,1.5,'2020-01-01 10',2,3\n008,?,2.5,?,4,5\n"
    )
    assert (data.genes, data.samples) == (["a 'b", "5'UTR", "5'UTR#2"], ["007", "008"])
    assert (data.X.tolist(), data.y.tolist()) == ([[1.5, 2, 3], [2.5, 4, 5]], ["1", None])


@pytest.mark.parametrize(
    ("row", "cause"),
    [("1,2", "cut off"), ("1,2,3,x", "4 values"), ("1,b,x", "text"), ("1,inf,x", "infinite"), ("1,2,w", "declared")],
)
def test_bad_rows_name_their_line(read, row, cause):
    with pytest.raises(InputError, match=f"line 7: .*{cause}"):
        read(f"{HEADER}1,2,x\n{row}")


def test_the_demo():
    data = load_demo()
    assert (data.X.shape, Counter(data.y)) == ((38, 3051), {"ALL": 27, "AML": 11})
    assert data.descriptions["M27891_at"].startswith("CST3")


def test_arff_needs_no_heavy_library():
    code = "import sys, fewgenes_gpu.demo_data as d; d.load_demo(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "scipy"}.intersection(modules)


def test_declared_classes_stay_apart_through_a_sweep(read):
    classes = ["AA", "Aa", "NA"] * 4
    rows = "".join(f"{n % 3 + n / 100},{n * 7 % 5}.5,{name}\n" for n, name in enumerate(classes))
    data = read(HEADER.replace("x, 'y, z'", "AA, Aa, NA") + rows)
    result = sweep(data.X, data.y, sizes=1, splits=2, rankers="f-statistic", classifiers="knn")
    assert data.y.tolist() == classes
    assert sorted(result.panel().classes) == classes[:3]
