"""Workbooks of Excel and LibreOffice."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, CellError, MergedCellsNotSupported, SheetVisibleEnum

from ..data.table import Hints, Table, check_size
from ..support.errors import InputError, listing
from . import vocabulary
from .cells import Row, quoted
from .grid import read_grid
from .layout import to_table
from .text import one_line, open_bytes, take_head

NAME = "an Excel workbook"
OPTION = "worksheet"
_DIMENSION = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FORMULA_WITHOUT_VALUE = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f\b[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>')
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
    return {f"the worksheet {sheet.name!r} of {path.name}": _rows(sheet) for sheet in sheets}


def _worksheets(path: Path, wanted: str | None) -> list[Any]:
    """Those that are filled and shown, or asked for."""
    with open_bytes(path) as stream:
        _check_declared_sizes(stream)
        stream.seek(0)
        workbook = CalamineWorkbook.from_filelike(stream)
        has_merges = not zipfile.is_zipfile(stream) or "mimetype" not in zipfile.ZipFile(stream).namelist()  # not ODS
    names = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible or s.name == wanted]
    every = (workbook.get_sheet_by_name(name, load_merged_cells=has_merges) for name in names)
    sheets = [sheet for sheet in every if sheet.height]
    if not sheets:
        raise InputError("the workbook is empty, but for any hidden worksheets, which --worksheet can name.")
    return sheets


def _matrix(sheets: list[Any], wanted: str | None) -> Any:
    """The worksheet that is asked for, or else a qPCR machine's results, or else the first large one."""
    names = [sheet.name for sheet in sheets]
    if wanted is not None and wanted not in names:
        raise InputError(f"there is no worksheet {wanted!r}. The choices are {listing(names, 20)}.")
    if wanted is not None:
        return sheets[names.index(wanted)]
    sheets = list(filter(_has_cycles, sheets)) or sheets  # the amplification curves are far larger
    sizes = [sheet.height * sheet.width for sheet in sheets]
    return next(sheet for sheet, size in zip(sheets, sizes, strict=True) if size >= max(sizes) / 2)


def _has_cycles(sheet: Any) -> bool:
    """Whether an early row heads columns of wells and of their Ct."""
    rows = (vocabulary.keys(cells) for _, cells in take_head(_rows(sheet), lambda row: len(row[1]), enough=20_000))
    return any({"well", "wellposition"} & set(keys) and any(map(vocabulary.CYCLES.fullmatch, keys)) for keys in rows)


def _check_declared_sizes(stream: Any) -> None:
    """One stray cell far from the table would make the library allocate everything between."""
    if not zipfile.is_zipfile(stream):
        return
    with zipfile.ZipFile(stream) as archive:
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and (match := _DIMENSION.search(archive.open(name).read(4096))):
                columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(match[1])))
                check_size(int(match[2]), columns, _CELL_WEIGHT)


def _check_formulas(path: Path, worksheet: str) -> None:
    """A program may save formulas without their values, and the library takes those for empty cells."""
    with open_bytes(path) as stream:
        if not zipfile.is_zipfile(stream) or "xl/workbook.xml" not in (archive := zipfile.ZipFile(stream)).namelist():
            return
        sheet = next(
            s
            for s in ElementTree.parse(archive.open("xl/workbook.xml")).iterfind(".//{*}sheet")
            if s.get("name") == worksheet
        )
        links = ElementTree.parse(archive.open("xl/_rels/workbook.xml.rels")).getroot()
        link_id = next(value for name, value in sheet.items() if name.endswith("}id"))
        target = next(link.attrib["Target"] for link in links if link.get("Id") == link_id)
        match = _FORMULA_WITHOUT_VALUE.search(archive.read(target[1:] if target[0] == "/" else f"xl/{target}"))
    if match:
        raise InputError(f"cell {match[1].decode()} has a formula without a value. Open the workbook, and save it.")


def _rows(sheet: Any) -> Iterator[Row]:
    """The rows as text. A cell that is merged down a column, as a group's name is, goes for each of its rows."""
    try:
        merged = [(top, bottom, left) for (top, left), (bottom, right) in sheet.merged_cell_ranges if left == right]
    except MergedCellsNotSupported:
        merged = []
    continued: dict[int, list[int]] = {}
    for top, bottom, column in merged:
        for row in range(top + 1, min(bottom, sheet.end[0]) + 1):
            continued.setdefault(row, []).append(column - sheet.start[1])
    above: list[str] = []
    for row, written in enumerate(sheet.iter_rows(preserve_errors=True)):
        cells = list(map(_text, written))
        for column in continued.get(row, ()):
            if 0 <= column < len(cells):
                cells[column] = above[column]
        above = cells.copy()
        yield row + 1, cells


def _text(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    return str(cell).removesuffix(".0") if isinstance(cell, float) else one_line(str(cell)).strip()
