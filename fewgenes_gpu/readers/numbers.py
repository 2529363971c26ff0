"""Turning text cells into numbers."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .runs import MISSING_SPELLINGS

_MISSING = pa.array(MISSING_SPELLINGS)
_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"
_COMMA_DECIMAL = r"^\s*[-+]?\d+,\d+([eE][-+]?\d+)?\s*$"
_POINT_DECIMAL = r"^\s*[-+]?\d+\.\d+([eE][-+]?\d+)?\s*$"
_MAYBE_THOUSANDS = r"^\s*[-+]?[1-9]\d{0,2},\d{3}\s*$"
_TRIAL_CELLS = 2000


def parse(cells: pa.Array, decimal_comma: bool = False) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Each cell's number or NaN, and whether it is text: neither a number nor missing."""
    if decimal_comma:  # A point could then mark thousands, so it must not pass.
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "?."), ",", ".")
    # From the fastest way to the most tolerant. A cast is slow to fail, so a few cells try each first.
    for prepare in (_as_they_are, _without_missing):
        with suppress(pa.ArrowInvalid):
            _cast(prepare(cells[:_TRIAL_CELLS]))
            return _cast(prepare(cells)), np.zeros(len(cells), bool)
    cells = _without_missing(pc.replace_substring(pc.utf8_trim_whitespace(cells), "\N{MINUS SIGN}", "-"))
    is_number = pc.match_substring_regex(cells, _NUMBER)
    is_text = pc.invert(is_number).fill_null(False).to_numpy(zero_copy_only=False)
    return _cast(pc.if_else(is_number, cells, None)), is_text


def has_decimal_commas(cells: pa.Array, separator: str) -> bool:
    """Whether these cells write one half as 0,5. Outside semicolon files, 1,234 alone does not prove it."""
    commas, points, unsure = (
        pc.match_substring_regex(cells, pattern).true_count
        for pattern in (_COMMA_DECIMAL, _POINT_DECIMAL, _MAYBE_THOUSANDS)
    )
    return commas >= points if separator == ";" else commas > max(points, unsure)


def _as_they_are(cells: pa.Array) -> pa.Array:
    return cells


def _without_missing(cells: pa.Array) -> pa.Array:
    return pc.if_else(pc.is_in(cells, _MISSING), None, cells)


def _cast(cells: pa.Array) -> NDArray[np.float64]:
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
