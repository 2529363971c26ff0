"""Turning cells of text into numbers."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute

from ..data.dataset import MISSING, PLACEHOLDER
from ..support.errors import InputError
from .cells import as_cells, respelt

_NO_RESULT = (  # what people type, and what machines write where they detected nothing; Pd is any dash
    r"\p{Pd}+|n[./]? ?[dqf]\.?|no ?(c[tqp]|amp|call)|filtered"
    r"|undet\.?|(un|not[ _]?)(detected|determined|quantified)|[-+]?nan(\(\w*\))?"
)
_MISSING = "|".join([*map(re.escape, MISSING), PLACEHOLDER.pattern, _NO_RESULT])
_MINUS = "\N{MINUS SIGN}"
_NUMBER = rf"[-+{_MINUS}]?(0+\.?0*|\.0+)(e[-+{_MINUS}]?0+)?|[-+]?inf(inity)?"
_DECIMAL = re.compile(r"[-+]?\d+[.,]\d+(?:[eE][-+]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_MOST_LIST_COLUMNS = 3
_COLUMNS_TO_JUDGE = 100


def parse(cells: pa.StringArray, decimal: str = ".") -> tuple[np.ndarray, np.ndarray]:
    """Each cell as a number or NaN, and whether it is text: neither a number nor missing."""
    # With every digit a zero, a table has only a few different cells, and each is judged once.
    forms = respelt(cells, b"123456789", b"0" * 9).dictionary_encode()
    number_forms = _match(forms.dictionary, _NUMBER.replace(r"\.", re.escape(decimal)))
    text_forms = ~(number_forms | _match(forms.dictionary, _MISSING))
    codes = np.from_dlpack(forms.indices).astype(np.intp)
    is_number, is_text = number_forms.take(codes), text_forms.take(codes)
    # The typographer's minus has three bytes, and so gives way to as many.
    plain = respelt(cells, (_MINUS + decimal).encode(), b"-00.")
    present = pa.py_buffer(np.packbits(is_number, bitorder="little"))
    numbers = pa.StringArray.from_buffers(len(cells), *plain.buffers()[1:], present).cast(pa.float64())
    return np.where(is_number, np.frombuffer(numbers.buffers()[1], count=len(cells)), np.nan), is_text


def parse_texts(texts: Sequence[str], decimal: str = ".") -> tuple[np.ndarray, np.ndarray]:
    return parse(as_cells(texts), decimal)


def _match(texts: pa.StringArray, pattern: str) -> NDArray[np.bool_]:
    matches = compute.match_substring_regex(texts, f"^({pattern})$", ignore_case=True)
    return np.from_dlpack(matches.cast(pa.uint8())).view(bool)


def decimal_mark(rows: Sequence[Sequence[str]], separator: str) -> str:
    """The point, unless these rows write one half as 0,5.

    Outside semicolon files, 1,234 does not prove it, and nor does one column among many, which may list ids.
    """
    cells = [(column, cell) for row in rows for column, cell in enumerate(row[:_COLUMNS_TO_JUDGE])]
    commas, points = ([(c, cell) for c, cell in cells if mark in cell and _DECIMAL.fullmatch(cell)] for mark in ",.")
    sure_commas = [column for column, cell in commas if not _MAYBE_THOUSANDS.fullmatch(cell)]
    sure_points = [column for column, cell in points if not _MAYBE_THOUSANDS.fullmatch(cell)]
    if not sure_points and _has_whole_numbers_too(rows, {column for column, _ in points}):
        example = points[0][1]
        raise InputError(f"the point in {example!r} seems to mark thousands. Save the numbers without separators.")
    if separator == ";":
        return "," if len(commas) >= len(points) or len(sure_commas) > len(sure_points) else "."
    columns = len(set(sure_commas))
    widespread = columns > _MOST_LIST_COLUMNS or (columns and columns >= (len(rows[0]) - 1) / 2)
    in_most_rows = len(sure_commas) == len(commas) > len(rows) / 2
    return "," if len(commas) > len(sure_points) and (widespread or in_most_rows) else "."


def _has_whole_numbers_too(rows: Sequence[Sequence[str]], columns: set[int]) -> bool:
    """A program that always writes three decimals would not write 936 beside them, but in a row of labels."""
    parts = [[row[column] for column in columns if column < len(row)] for row in rows]
    mixed = [part for part in parts if len(columns) == 1 or any("." in cell for cell in part)]
    return len({cell for part in mixed for cell in part if cell.isdecimal() and cell != "0"}) > 1
