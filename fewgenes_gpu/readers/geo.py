"""GEO's series matrices and DataSets (GDS), whose samples are annotated in the lines above the table."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ..data.table import Hints, Table, numbered_copies
from ..support.errors import InputError
from .cells import each_row
from .grid import read_grid
from .layout import to_table
from .text import find_separator, peek_lines

_FIELD = re.compile(r'"?!Sample_(title|source_name(?=_ch1)|description|geo_accession|characteristics_ch\d)')
# As in "sex: F; age: 40", but not within a name or brackets, as in "sex, inferred: F" or "event (0: no, 1: yes): 1".
_NEXT_CHARACTERISTIC = re.compile(r"[;,] ?(?=[a-zA-Z][^:;,()]*: )(?![^(]*\))")


def divide(lines: Iterator[str]) -> tuple[list[str], Iterator[str]]:
    """The lines above the first table, and that table's lines."""
    above = []
    for line in lines:
        above.append(line)
        if line.lstrip('"').startswith("!") and "_table_begin" in line[:40]:
            break
    return above, _until_table_end(lines)


def _until_table_end(lines: Iterator[str]) -> Iterator[str]:
    for line in lines:
        if "!" in line and "_table_end" in line[:40]:
            return
        yield line
    raise InputError("no line marks the end of its table: the file is cut off, or was edited.")


def _matrix(above: list[str], lines: Iterator[str], hints: Hints) -> Table:
    head, lines = peek_lines(lines)
    if len(head) < 2:
        raise InputError(
            "the table of this series matrix is empty, as is usual for RNA-seq. Download the counts from the "
            "series' supplementary files, and give this file with --labels."
        )
    grid = replace(read_grid(lines, find_separator(head), hints.annotations, len(above)), named=True)
    return replace(to_table(grid, hints, gene_columns=1), only_genes=True)


def read_series(lines: Iterator[str], hints: Hints) -> Table:
    above, lines = divide(lines)
    table = _matrix(above, lines, hints)
    for name, values in sample_fields(above, len(table.X)).items():
        if name != "geo_accession":
            table.annotate(name, values)
    return table


def sample_fields(above: list[str], samples: int | None = None) -> dict[str, list[str]]:
    """What a series matrix says of each sample, by name."""
    fields: dict[str, list[str]] = {}
    for skipped, line in enumerate(above):
        if match := _FIELD.match(line):
            field, *cells = next(each_row([line], find_separator([line]), skipped))[1]
            samples = samples or sum(map(bool, cells))
            if len(cells) < samples or any(cells[samples:]):
                raise InputError(f"line {skipped + 1}: {field} has {len(cells)} values for {samples} samples.")
            if match[1].startswith("characteristics"):
                _add_characteristics(fields, field, cells[:samples])
            elif len(set(cells)) > len(set(fields.get(match[1], ()))):  # of several descriptions, one may hold ids
                fields[match[1]] = cells[:samples]
    return fields


def _add_characteristics(fields: dict[str, list[str]], field: str, cells: list[str]) -> None:
    """Each cell names its own, since a sample that lacks one has its later ones moved up. Old series list several."""
    channel = "" if field.endswith("ch1") else f" ({field[-3:]})"
    for sample, cell in enumerate(cells):
        for entry in filter(None, _NEXT_CHARACTERISTIC.split(cell) if cell.count(": ") > 1 else [cell]):
            name, value = entry.split(":", 1) if ":" in entry else ("characteristics", entry)
            name = name.strip() + channel
            name = next((known for known in fields if known.casefold() == name.casefold()), name)
            columns = (fields.setdefault(copy, [""] * len(cells)) for copy in numbered_copies(name))
            next(column for column in columns if not column[sample])[sample] = value.strip()


def read_soft(lines: Iterator[str], hints: Hints) -> Table:
    above, lines = divide(lines)
    if "!dataset_table_begin" not in above[-1]:
        raise InputError("this is a GEO SOFT file with no DataSet (GDS) table. Download the series matrix instead.")
    subsets: list[dict[str, str]] = [{}]
    for line in above:
        name, _, value = map(str.strip, line.partition("="))
        if name.startswith("^"):
            subsets.append({})
        subsets[-1][name] = value
    table = _matrix(above, lines, hints)
    # The full form of a DataSet adds columns about the genes, some of them numbers.
    samples = table.samples or []
    kept = [row for row, sample in enumerate(samples) if sample.startswith("GSM")]
    table.X, table.samples = table.X[kept], [samples[row] for row in kept]
    for kind in dict.fromkeys(subset["!subset_type"] for subset in subsets if "!subset_type" in subset):
        groups: dict[str, list[str]] = {sample: [] for sample in table.samples}
        for subset in (subset for subset in subsets if subset.get("!subset_type") == kind):
            for sample in groups.keys() & re.findall(r"\w+", subset.get("!subset_sample_id", "")):
                groups[sample].append(subset.get("!subset_description", ""))
        table.annotate(kind, [", ".join(groups[sample]) for sample in table.samples])
    return table
