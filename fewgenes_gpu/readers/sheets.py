"""Sample sheets, joined to the matrix by sample id."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from ..data.dataset import clean_text, distinct_names
from ..data.table import Table
from ..data.values import are_row_numbers, as_numbers, repeats_like_classes
from ..data.vocabulary import is_technical
from ..support.errors import InputError, listing
from . import matching, vocabulary
from .cells import Row
from .header import split_header

# What tells apart the lanes, the files of reads or the TCGA aliquots of one sample.
_LANE = r"^.*/(?=.*\.f(ast)?q)|(_S\d+)?_L\d{3}([_.].*)?$|(_R[12](_001)?)?\.f(ast)?q.*"
_RUN_PARTS = re.compile(_LANE + r"|(?<=TCGA.\w\w.\w{4}.\d\d)[A-Z].*")


@dataclass(frozen=True)
class Sheet:
    """Rows of text, all as long as the first, which is the header unless it proves to be a sample.

    Attributes:
        name: as messages call it.
        titles: as in `Header`.
        transposed: the file has a column for each sample, under a header of ids or of labels.
    """

    name: str
    rows: list[list[str]]
    titles: Sequence[str] = ()
    transposed: bool = False

    def id_columns(self) -> dict[int, Sequence[str]]:
        """The columns that may hold ids, each with its heading. Row numbers would match by position."""
        columns = list(zip(*self.rows, strict=True))
        if self.transposed and len(columns) >= len(self.rows) and not repeats_like_classes(columns[0][1:]):
            columns = columns[:1]
        return {
            index: cells
            for index, cells in enumerate(columns)
            if not (vocabulary.key(cells[0]) in vocabulary.ROW_NUMBERS and are_row_numbers(cells[1:]))
        }

    def has_classes(self) -> bool:
        return any(repeats_like_classes(c[1:]) and as_numbers(c[1:]) is None for c in self.id_columns().values())


def sheets_of(name: str, rows: list[Row]) -> list[Sheet]:
    """The sheet as it stands and, if it is wide enough to have a column for each sample, transposed."""
    header, body = split_header(rows)
    table = [header.cells, *body]
    sheets = [Sheet(name, table, header.titles)]
    if len(header.cells) > 3:
        sheets.append(Sheet(name, list(map(list, zip(*table, strict=True))), transposed=True))
    return sheets


def possible_ids(sheets: Sequence[Sheet]) -> list[str]:
    """The texts of the columns that are named as ids, or vary enough to be ids."""
    upright = [sheet for sheet in sheets if not sheet.transposed or len(sheet.rows) > len(sheet.rows[0])]
    columns = [cells for sheet in upright for cells in sheet.id_columns().values()]
    ids = [cells for heading, *cells in columns if _names_ids(heading) or len(set(cells)) >= len(cells) / 2]
    return [cell for cells in ids for cell in sorted(set(cells))]


def _names_ids(heading: str) -> bool:
    return vocabulary.key(heading) in vocabulary.IDS or vocabulary.has_word(heading, vocabulary.SAMPLE_WORDS)


@dataclass(frozen=True)
class _Link:
    """One way to join: the id that each sample has in a column of a sheet."""

    sheet: Sheet
    column: int
    samples: list[str]
    ids: matching.Matches

    @property
    def heading(self) -> str:
        return self.sheet.rows[0][self.column]

    def fitness(self) -> tuple[int, bool, bool]:
        return matching.count(self.ids), _names_ids(self.heading), self.ids == self.samples

    def rows(self) -> list[list[list[str]]]:
        """Each sample's rows."""
        by_id: dict[str | None, list[list[str]]] = {}
        for row in self.sheet.rows:
            by_id.setdefault(row[self.column], []).append(row)
        return [by_id.get(name, []) for name in self.ids]


def join(table: Table, sheets: Sequence[Sheet], label: str | None) -> list[str]:
    """Add the columns of the sheet that fits best to the table's annotations, and return their names."""
    link = _best_link(table, sheets, label)
    sheet, rows = link.sheet, link.rows()
    headless = link.heading in link.ids
    # R's header for row names and one column is a single cell, which looks like a title.
    unheaded = ["", sheet.titles[-1]] if len(sheet.rows[0]) == 2 and sheet.titles else [""] * len(sheet.rows[0])
    header = distinct_names(unheaded if headless else sheet.rows[0], blank="column")
    matched = matching.count(link.ids)
    table.notes.append(f"{sheet.name} is joined on {header[link.column]!r}, matching {matched} samples.")
    joined = []
    for index, name in enumerate(header):
        cells = ([row[index] for row in own] for own in rows)
        values = [list({text.casefold(): cell for cell in own if (text := clean_text(cell))}.values()) for own in cells]
        if differing := [sample for sample, found in zip(link.samples, values, strict=True) if len(found) > 1]:
            _check_is_about_runs(link, name, [row[index] for row in sheet.rows], differing, label)
            continue
        if name in table.annotations:  # The sheet is the user's word, so it gets the plain name.
            table.annotate(f"{name} (in the matrix)", table.annotations.pop(name))
        joined.append(table.annotate(name, [found[0] if found else None for found in values]))
    if left_out := [name for name in header if name not in joined]:
        table.notes.append(f"Samples have several rows, so the columns that differ are left out: {listing(left_out)}.")
    if unmatched := [sample for sample, own in zip(link.samples, rows, strict=True) if not own]:
        table.notes.append(f"{len(unmatched)} sample(s) are not in the sheet, or share a row: {listing(unmatched)}.")
    used = {*link.ids, ""}
    if unused := [row[link.column] for row in sheet.rows[not headless :] if row[link.column] not in used]:
        table.notes.append(f"{len(unused)} row(s) of the sheet match no sample: {listing(unused, 4)}.")
    return joined


def _check_is_about_runs(link: _Link, name: str, cells: list[str], differing: list[str], label: str | None) -> None:
    """A sample's rows may differ in their lane or file, but not in what is, or could be, the label."""
    if label is not None:
        matters = name.casefold() == label.casefold()
    else:
        few_differ = len(differing) <= len(link.samples) / 2 and len(set(cells)) < len(cells) * 0.8
        matters = vocabulary.key(name) in vocabulary.LABELS or (few_differ and not is_technical(name))
    if matters:
        raise InputError(f"{link.sheet.name} has different rows for {differing[0]!r}: they disagree on {name!r}.")


def _best_link(table: Table, sheets: Sequence[Sheet], label: str | None) -> _Link:
    # The samples go by their names, or by any annotation that also tells them apart, such as a GEO title.
    texts = [[clean_text(value) or "" for value in values] for values in table.annotations.values()]
    namings = [table.samples] if table.samples else []
    namings += [values for values in texts if len(set(values)) == len(values) and not are_row_numbers(values)]
    name = sheets[0].name
    if not namings:
        raise InputError(f"the samples have no names, so the rows of {name} cannot be matched to them by id.")

    def links(sheets: Iterable[Sheet], match: Callable[[list[str], Sequence[str]], matching.Matches]) -> list[_Link]:
        columns = [(sheet, column, ids) for sheet in sheets for column, ids in sheet.id_columns().items()]
        found = [_Link(sheet, column, names, match(names, ids)) for names in namings for sheet, column, ids in columns]
        return [link for link in found if any(link.ids)]

    options = links(sheets, matching.match)
    shortened = (replace(s, rows=[[_RUN_PARTS.sub("", cell) for cell in row] for row in s.rows]) for s in sheets)
    for spelt in (sheets, shortened):
        if all(matching.count(link.ids) <= table.X.shape[0] / 2 for link in options):
            options += links(spelt, matching.best_match)
    if not options:
        raise InputError(
            f"no column of {name} holds the ids of the samples ({listing(namings[0], 3)}), one for each; "
            f"its columns are {listing(sheets[0].rows[0])}. Sheets are joined by id, never by position."
        )
    fittest = max(map(_Link.fitness, options))
    ties = [link for link in options if link.fitness() == fittest]
    best = max(ties, key=lambda link: (label in link.sheet.rows[0], link.sheet.has_classes()))
    for other in ties:
        pairs = zip(best.rows(), other.rows(), strict=True)
        if other.sheet is best.sheet and any(ours and theirs and ours[0] not in theirs for ours, theirs in pairs):
            names = listing([best.heading, other.heading])
            raise InputError(f"the columns {names} of {name} match the samples in different ways; keep one.")
    return _from_its_header(best, label)


def _from_its_header(link: _Link, label: str | None) -> _Link:
    """The link without any rows above the header, such as headings over groups of columns or a sequencer's settings."""
    rows, matched = link.sheet.rows, set(link.ids)
    keys_above = map(vocabulary.key, takewhile(lambda cell: cell not in matched, (row[link.column] for row in rows)))
    naming_ids = [place for place, key in enumerate(keys_above) if key in vocabulary.IDS]

    def fitness(place: int) -> tuple[bool, bool, int]:
        return label in rows[place], place in naming_ids, sum(map(bool, rows[place]))

    return replace(link, sheet=replace(link.sheet, rows=rows[max([0, *naming_ids], key=fitness) :]))
