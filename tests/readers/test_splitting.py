"""Both ways of splitting text give the cells that Python's csv module does."""

import csv
import io

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from fewgenes_gpu.readers import growing, splitting, text
from fewgenes_gpu.readers.growing import GrowingMatrix

CELLS = st.text('ab1 ,;\t"é', max_size=4)


def rows_of(block):
    return [block.row(row) for row in range(len(block))]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.lists(st.lists(CELLS, min_size=2, max_size=4), min_size=1, max_size=3),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_written_cells_are_read_back(rows, separator, quoting):
    assume(not any(f'{separator} "{separator}' in cell for row in rows for cell in row))  # like a padded empty cell
    written = io.StringIO()
    csv.writer(written, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    block = splitting.split_passage((7, written.getvalue()), separator)
    assert rows_of(block) == [[cell.strip() for cell in row] for row in rows]
    assert block.lines.tolist() == list(range(7, 7 + len(rows)))


@pytest.mark.parametrize("line", ['a "b c" 1', ' a  "b c"\t1 ', 'a\t"b c" 1\n'])
def test_any_gap_is_one_space(line):
    assert rows_of(splitting.split_passage((1, line), " ")) == [["a", "b c", "1"]]


def test_a_quoted_cell_that_spans_lines_is_never_cut(monkeypatch):
    monkeypatch.setattr(text, "_PASSAGE_CHARACTERS", 6)
    lines = text.Lines(io.StringIO('a 5" x,"b\nc",1\n\nsecond,e,2\n'))
    blocks = list(splitting.split(lines.passages(), ","))
    assert [rows_of(block) for block in blocks] == [[['a 5" x', "b c", "1"]], [[""], ["second", "e", "2"]]]
    assert [block.lines.tolist() for block in blocks] == [[1], [3, 4]]


def test_a_growing_matrix_keeps_its_rows(monkeypatch):
    monkeypatch.setattr(growing, "_MOST_ROOM", 90)
    whole, matrix = np.arange(600.0).reshape(200, 3), GrowingMatrix(3)
    for part in np.split(whole, [0, 1, 2, 30, 30, 31]):
        matrix.extend(part)
    np.testing.assert_array_equal(matrix.finish(), whole)
