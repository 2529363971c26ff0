"""GEO series matrices, whose samples are annotated in the lines above the table."""

from dataclasses import replace

from ..errors import InputError
from .cells import Splitter
from .grid import read_grid
from .layout import to_table
from .table import GENES_IN_ROWS, Hints, Table
from .text import Lines, peek

_PLAIN_FIELDS = {"!Sample_title": "title", "!Sample_source_name_ch1": "source_name"}
_CHARACTERISTICS = "!Sample_characteristics_ch"


def read(lines: Lines, hints: Hints) -> Table:
    fields = []
    for number, line in lines:
        if _is_mark(line, "begin"):
            break
        if line.lstrip('"').startswith((*_PLAIN_FIELDS, _CHARACTERISTICS)):
            fields.append((number, next(Splitter(iter([(number, line)]), "\t")).row(0)))
    head, body = peek(_table_lines(lines), 2)
    if len(head) < 2:
        raise InputError(
            "the table of this series matrix is empty, as is usual for RNA-seq. Download the counts from the "
            "series' supplementary files, and give their labels in a sample sheet with --labels."
        )
    grid = replace(read_grid(Splitter(body, "\t")), named=True)
    table = to_table(grid, replace(hints, orientation=GENES_IN_ROWS), gene_columns=1)
    table.only_genes = True
    samples = len(table.X)
    characteristics: dict[str, list[str]] = {}
    for number, (field, *cells) in fields:
        if len(cells) < samples or any(cells[samples:]):
            raise InputError(f"line {number}: {field} has {len(cells)} values for {samples} samples.")
        if field in _PLAIN_FIELDS:
            table.annotate(_PLAIN_FIELDS[field], cells[:samples])
        else:
            _add_characteristics(characteristics, field, cells[:samples])
    for name, values in characteristics.items():
        table.annotate(name, values)
    return table


def _is_mark(line: str, which: str) -> bool:
    return line.lstrip('"').startswith(f"!series_matrix_table_{which}")


def _table_lines(lines: Lines) -> Lines:
    for number, line in lines:
        if line[0] in '!"' and _is_mark(line, "end"):
            return
        yield number, line
    raise InputError("the file is cut off: it has no !series_matrix_table_end line.")


def _add_characteristics(characteristics: dict[str, list[str]], field: str, cells: list[str]) -> None:
    """Each cell names its own characteristic, since a sample that lacks one has its later ones moved up."""
    channel = "" if field.endswith("ch1") else f" ({field[-3:]})"
    for sample, cell in enumerate(cells):
        name, colon, value = cell.partition(":")
        name, value = (name.strip() + channel, value) if colon else ("characteristics" + channel, cell)
        if not cell:
            continue
        name = next((known for known in characteristics if known.casefold() == name.casefold()), name)
        free, copy = name, 1
        while characteristics.setdefault(free, [""] * len(cells))[sample]:
            copy += 1
            free = f"{name}#{copy}"
        characteristics[free][sample] = value.strip()
