"""The order in which a file, its sample sheet and the shared steps come together."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from ..data.annotations import name_samples, set_aside_by_name, set_aside_codes, set_aside_copies
from ..data.assemble import assemble
from ..data.dataset import Dataset
from ..data.labels import find_column, named_class
from ..data.table import GENES_IN_ROWS, LONG, ORIENTATIONS, Hints, Table
from ..support.errors import InputError, listing
from . import cls, folder, formats
from .sheets import Sheet, join, possible_ids, sheets_of

FilePath = str | PathLike[str]


@dataclass(frozen=True)
class Reading:
    data: Dataset
    format: str
    orientation: str
    label_candidates: list[str]


def read(path: FilePath, labels: FilePath | None, label: str | None, hints: Hints, require_label: bool) -> Reading:
    if hints.orientation not in (None, *ORIENTATIONS):
        raise InputError(f"Unknown orientation {hints.orientation!r}; the choices are {listing(ORIENTATIONS)}.")
    path, labels = Path(path), None if labels is None else Path(labels)
    extra = list(hints.annotations)
    sheets = [] if labels is None or cls.is_cls(labels) else _read_sheets(labels, path, hints)
    # A sheet's column may have a gene's name, such as TP53 for its mutation status.
    in_sheet = {name for sheet in sheets for name in sheet.rows[0]}
    requested = [name for name in (label, *extra) if name is not None and name not in in_sheet]
    hints = replace(hints, annotations=requested, samples=possible_ids(sheets))

    with about(path):
        format_name, table = _read_folder(path, labels, hints) if path.is_dir() else _read_file(path, hints)
        layout = "a row for each sample and gene" if table.orientation == LONG else table.orientation.replace("-", " ")
        table.notes.insert(0, f"Read {path.name} as {format_name}, with {layout}.")
        aside = [name for name in [*requested, *table.not_genes] if name not in table.annotations]
        set_aside_by_name(table, aside, known_genes=set(hints.genes))
        if labels is None and label is None and table.label is None and not named_class(table.annotations):
            set_aside_codes(table)
        if table.samples is None:
            table.sample_column = name_samples(table, not_these=[label or table.label or ""])
        from_labels = join(table, sheets, label) if sheets else []
        set_aside_copies(table, from_labels)
    if not sheets and (cls_path := labels or (cls.beside(path) if format_name == "GCT" else None)):
        with about(cls_path):
            table.label = table.annotate("class", cls.read(cls_path, table.X.shape[0], hints.encoding))
        table.notes.append(f"{cls_path.name} gives {table.label!r}, in the order of the samples.")
        from_labels = [table.label]
    with about(path):
        found = {name: find_column(name, table.annotations, "an annotation") for name in extra}
        data, candidates = assemble(table, label, from_labels, require_label, set(found.values()))
    for name, column in found.items():
        data.annotations[name] = data.y if column == data.label else data.annotations[column]
    return Reading(data, format_name, table.orientation, candidates)


def _read_sheets(labels: Path, matrix: Path, hints: Hints) -> list[Sheet]:
    with about(labels):
        sheets, faults = [], []
        for name, rows in formats.read_rows(labels, hints, sheet_of=matrix).items():
            try:
                sheets += sheets_of(name, rows)
            except InputError as fault:  # a workbook may also have pages of notes
                faults.append(fault)
        if not sheets:
            raise faults[0]
    return sheets


def _read_file(path: Path, hints: Hints) -> tuple[str, Table]:
    format_name, table = formats.read_table(path, hints)
    if table.samples is None and table.X.shape[0] == 1 and table.orientation == GENES_IN_ROWS:
        table.samples = [folder.sample_name(path)]
    return format_name, table


def _read_folder(path: Path, labels: Path | None, hints: Hints) -> tuple[str, Table]:
    def read_one(file: Path) -> Table:
        with about(file.relative_to(path)):
            return formats.read_table(file, replace(hints, orientation=GENES_IN_ROWS))[1]

    files = folder.files_of(path, labels)
    if len(files) == 1:
        with about(files[0].relative_to(path)):
            return _read_file(files[0], hints)
    return "a folder of one file for each sample", folder.read(path, files, read_one)


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Put the file's name before any complaint."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{path}: {error}") from error.__cause__
    except MemoryError as error:
        raise InputError(f"{path}: the file is too large for the free memory.") from error
