"""Workbooks of Excel and LibreOffice."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from python_calamine import CalamineWorkbook, CellError, MergedCellsNotSupported, SheetVisibleEnum

from ..data.table import Hints, Table, check_size
from ..support.errors import InputError, listing
from . import numbers, vocabulary
from .cells import Row, quoted
from .grid import read_grid
from .layout import to_table
from .text import one_line, open_bytes, take_head

NAME = "an Excel workbook"
OPTION = "worksheet"
_DIMENSION = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FORMULA = rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f\b[^<]*(?:</f>)?(?:<v ?/>|<v>%b</v>)?</c>'
_CELL_WEIGHT = 4  # the library holds a cell in the room of four numbers


def read(path: Path, hints: Hints) -> Table:
    sheets = _worksheets(path, hints.worksheet)
    chosen = _matrix(sheets, hints.worksheet)
    _check_formulas(path, chosen.name)
    lines = ("\t".join(map(quoted, cells)) + "\n" for _, cells in _rows(chosen))
    table = to_table(read_grid(lines, "\t", hints.annotations), hints)
    if others := [sheet.name for sheet in sheets if sheet is not chosen]:
        table.notes.insert(0, f"The worksheet {chosen.name!r} is read, not {listing(others)}; --worksheet chooses.")
    return table


def read_rows(path: Path, hints: Hints, holds_matrix: bool) -> dict[str, Iterator[Row]]:
    """The rows of each worksheet by its name, but for the matrix's own."""
    sheets = _worksheets(path, hints.worksheet if holds_matrix else None)
    if holds_matrix and len(sheets) > 1:
        sheets.remove(_matrix(sheets, hints.worksheet))
    for sheet in sheets:
        _check_formulas(path, sheet.name)
    return {f"the worksheet {sheet.name!r} of {path.name}": _rows(sheet) for sheet in sheets}


def _worksheets(path: Path, wanted: str | None) -> list[Any]:
    """Those that are filled and shown, or asked for."""
    with open_bytes(path) as stream:
        members = _checked_members(zipfile.ZipFile(stream)) if zipfile.is_zipfile(stream) else []
        stream.seek(0)
        workbook = CalamineWorkbook.from_filelike(stream)
    names = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible or s.name == wanted]
    is_ods = "mimetype" in members
    every = (workbook.get_sheet_by_name(name, load_merged_cells=not is_ods) for name in names)
    sheets = [sheet for sheet in every if sheet.height]
    if not sheets:
        raise InputError("the workbook is empty, but for any hidden worksheets, which --worksheet can name.")
    return sheets


def _matrix(sheets: list[Any], wanted: str | None) -> Any:
    """The worksheet that is asked for, or else a qPCR machine's results, or else the first with many numbers."""
    by_name = {sheet.name: sheet for sheet in sheets}
    if wanted in by_name:
        return by_name[wanted]
    if wanted is not None:
        raise InputError(f"there is no worksheet {wanted!r}. The choices are {listing(by_name, 20)}.")
    sizes = []
    for sheet in sheets:
        head = take_head((cells for _, cells in _rows(sheet)), len, enough=20_000)
        if any(map(_heads_cycles, head)):  # its amplification curves are far larger
            return sheet
        values, _ = numbers.parse_texts([cell for cells in head for cell in cells])
        sizes.append(np.isfinite(values).sum() / len(head) * sheet.height)
    return next(sheet for sheet, size in zip(sheets, sizes, strict=True) if size >= max(sizes) / 2)


def _heads_cycles(row: list[str]) -> bool:
    keys = vocabulary.keys(row)
    return ("well" in keys or "wellposition" in keys) and any(map(vocabulary.CYCLES.fullmatch, keys))


def _checked_members(archive: zipfile.ZipFile) -> list[str]:
    """Its files' names. One stray cell far from a table would make the library allocate everything between."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and (match := _DIMENSION.search(archive.open(name).read(4096))):
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(match[1])))
            check_size(int(match[2]), columns, _CELL_WEIGHT)
    return archive.namelist()


def _check_formulas(path: Path, worksheet: str) -> None:
    """A program may save formulas without their values, and the library takes those for empty cells."""
    with open_bytes(path) as stream:
        if not zipfile.is_zipfile(stream) or "xl/workbook.xml" not in (archive := zipfile.ZipFile(stream)).namelist():
            return
        book, links = (ElementTree.parse(archive.open(f"xl/{n}")) for n in ("workbook.xml", "_rels/workbook.xml.rels"))
        sheet = next(sheet for sheet in book.iterfind(".//{*}sheet") if sheet.get("name") == worksheet)
        link_id = next(value for name, value in sheet.items() if name.endswith("}id"))
        target = next(link.attrib["Target"] for link in links.getroot() if link.get("Id") == link_id)
        # XlsxWriter saves a zero for each, and asks Excel to work them all out.
        unknown = b"" if book.find(".//{*}calcPr[@fullCalcOnLoad='1']") is None else b"0?"
        match = re.search(_FORMULA % unknown, archive.read(target[1:] if target[0] == "/" else f"xl/{target}"))
    if match:
        cell = f"{worksheet}!{match[1].decode()}"
        raise InputError(f"cell {cell} has a formula without a value. Open the workbook, and save it.")


def _rows(sheet: Any) -> Iterator[Row]:
    """The rows as text. A cell that is merged down a column, as a group's name is, goes for each of its rows."""
    continued: dict[int, list[int]] = {}
    with suppress(MergedCellsNotSupported):
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            for row in range(top + 1, min(bottom, sheet.end[0]) + 1):
                if sheet.start[1] <= left == right <= sheet.end[1]:
                    continued.setdefault(row, []).append(left - sheet.start[1])
    above: list[str] = []
    for row, written in enumerate(sheet.iter_rows(preserve_errors=True)):
        cells = list(map(_text, written))
        for column in continued.get(row, ()):
            cells[column] = above[column]
        above = cells.copy()
        yield row + 1, cells


def _text(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    return str(cell).removesuffix(".0") if isinstance(cell, float) else one_line(str(cell)).strip()
