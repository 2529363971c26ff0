"""Lists of genes, and tables from probes to symbols."""

from pathlib import Path

from ..data.dataset import clean_text
from ..data.table import Hints
from ..support.errors import InputError, listing
from . import formats, vocabulary
from .header import split_header
from .pipeline import FilePath, about, read
from .regions import NoValuesError

_HEADINGS = vocabulary.GENE_IDS | vocabulary.IDS
# Best first. Affymetrix's gene_assignment reads "NM_000546 // TP53 // tumor protein p53".
_SYMBOL_HEADINGS = ("genesymbol", "symbol", "genesym", "geneassignment", "hgnc", "genename", "gene")


def read_names(path: FilePath, encoding: str | None = None) -> list[str]:
    """The genes of a plain list, or of any matrix that `load` reads.

    Args:
        path: a matrix, or names one to a line, on one line, or in the first column of a table.
        encoding: as for `load`.

    Example:
        >>> read_names("platform.txt")  # doctest: +SKIP
        ['TP53', 'MYC']
    """
    hints = Hints(encoding=encoding)
    try:
        return read(path, None, None, hints, require_label=False).data.genes
    except NoValuesError:
        rows = _filled_rows(Path(path), hints)
    column = next((place for place, cell in enumerate(rows[0]) if vocabulary.key(cell) in vocabulary.GENE_IDS), 0)
    names = rows[0] if len(rows) == 1 else [row[column] for row in rows]
    names = names[1:] if vocabulary.key(names[0]) in _HEADINGS else names
    return list(dict.fromkeys(filter(None, names)))


def read_symbols(path: FilePath, encoding: str | None = None) -> dict[str, str]:
    """Each probe's symbol. Probes without one are left out, and several stay as written (`DDR1 /// MIR4640`).

    Args:
        path: a GEO platform table, or any table with probes in its first column and symbols in another.
        encoding: as for `load`.

    Example:
        >>> read_symbols("GPL570.annot.gz")["1053_at"]  # doctest: +SKIP
        'RFC2'
    """
    header, *rows = _filled_rows(Path(path), Hints(encoding=encoding))
    keys = vocabulary.keys(header)
    usable = [(column, key) for column, key in enumerate(keys) if column or "sym" in key]  # the first has the probes
    named = [column for heading in _SYMBOL_HEADINGS for column, key in usable if key.endswith(heading)]
    if len(header) == 1 or (not named and len(header) > 2):
        raise InputError(f"{path}: no column is named as gene symbols; the columns are {listing(header, 20)}.")
    column = named[0] if named else 1
    if not named and keys[0] not in _HEADINGS | {""}:
        rows.insert(0, header)
    pairs = [(row[0 if column else 1], row[column]) for row in rows]
    symbols = {probe: text.split(" // ")[1] if " // " in text else text for probe, text in pairs}
    return {probe: symbol for probe, symbol in symbols.items() if probe and clean_text(symbol.strip("-"))}


def _filled_rows(path: Path, hints: Hints) -> list[list[str]]:
    with about(path):
        header, rows = split_header(next(iter(formats.read_rows(path, hints).values())))
    return [header.cells, *rows]
