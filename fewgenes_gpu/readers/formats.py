"""Which reader a file needs. Those that bring a heavy library are imported on use."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np

from ..data.matrix import first_where, readable
from ..data.table import Hints, Table
from ..support.errors import InputError
from . import arff, delimited, gct, geo
from .cells import Row, each_row
from .text import find_separator, open_bytes, open_lines, peek_lines, unpacked_name

# The module that reads each format, by a pattern for the format's first bytes.
_READERS = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "excel",
    rb"PAR1\x15": "parquet",
    rb"\x89HDF": "hdf5",
    rb"%%MatrixMarket": "tenx",
    # Version 4 has no mark, but starts with five small integers, of which the fourth is 0 or 1.
    rb"MATLAB \d\.\d MAT|(.\0\0\0|\0\0[\x03\x04].).{8}\0\0\0\0(.\0\0\0|\0\0\0.)[A-Za-z]": "matlab",
}
_NOT_READ = {
    rb"[XAB]\n\0\0\0|RD[XAB]\d\n": "an R data file; save the table with write.csv()",
    rb"version https://git-lfs": "a Git LFS pointer; fetch the real file with git lfs pull",
    rb"(?i)\s*<(!doctype html|html|table)": "a web page; download the raw file instead",
    rb"\s*<\?xml": "XML; save the table as CSV or .xlsx",
    rb'\s*(\[\s*)?\{\s*"|\s*\[\s*\[': "JSON; save the table as CSV",
    rb"<Header>": "a NanoString RCC file of one sample; export the counts of all samples from nSolver as CSV",
    rb"!Checksum|\^HEADER": "a SomaScan ADAT file; save its table as CSV, with SomaDataIO",
    rb"ATF\t|TYPE\ttext\t|\[CEL\]|@\0\0\0\x04\0\0\0|;\x01\0\0\0|IDAT.\0": "a raw array scan; normalise it first",
    rb"BAM\x01|CRAM[\x01-\x04]|@HD\t|[@>][^\n]*\n[ACGTN]{20}": "sequencing reads; count them by gene first",
    rb"# Created by Octave": "Octave's text; save it with the option -v7",
    rb"##fileformat=VCF": "a VCF file of variants; save the genotypes as a table of numbers",
    rb'##gff|.*\t[-+.]\t[.012]\tgene_id "': "a GTF or GFF annotation; give a table of the genes' values",
    rb".{257}ustar[\0 ]": "a tar archive; unpack it, and give the table or the folder",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "packed with 7-Zip, RAR or Zstandard; unpack it",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ": "packed twice; unpack it",
    rb"(ARROW1|FEA1)\0": "a Feather file; save it as Parquet",
    rb"\x93NUMPY|\x80[\x02-\x05]": "a NumPy or pickle file; load it in Python, and pass the array to sweep()",
    rb"\$FL[23]|<stata_dta>|\0{12}\xc2\xea|SQLite f": "from SPSS, Stata, SAS or SQLite; save the table as CSV",
    rb"%PDF|\{\\rtf|\x89PNG|\xff\xd8\xff": "a document or picture; look for the table as CSV or a workbook",
}
_EXTRAS = {"python_calamine": "excel", "h5py": "h5ad", "anndata": "h5ad"}
_SERIES_MATRIX, _SOFT = re.compile(r'"?!(series|sample)_\w+"?[\t,;\n]', re.I), re.compile(r"\^[a-z]+\b|!\w+ = ", re.I)


def read_table(path: Path, hints: Hints) -> tuple[str, Table]:
    """The format's name, and the file's table."""
    with _binary_reader(path) as reader:
        for option in ("layer", "worksheet"):
            if getattr(hints, option) is not None and option != getattr(reader, "OPTION", None):
                raise InputError(f"this kind of file has no {option}s; leave out --{option}.")
        if reader is not None:
            table = reader.read(path, hints)
            if place := first_where(readable(table.X), np.isinf):  # readers of text check this, to name the line
                raise InputError(f"sample number {place[0] + 1} has an infinite value for gene number {place[1] + 1}.")
            return reader.NAME, table
    with open_lines(path, hints.encoding) as every_line:
        head, lines = peek_lines(every_line)
        first = head[0].lstrip() if head else ""
        content = next((line.lstrip() for line in head if not line.lstrip().startswith("%")), "")
        only_comments = head and not content
        if unpacked_name(path).lower().endswith(".arff") or content.lower().startswith("@relation") or only_comments:
            return "ARFF", arff.read(lines)
        if unpacked_name(path).lower().endswith(".gmt"):
            raise InputError("this file is GMT, of gene sets; give a table of values, or one set as a list of names.")
        if _SERIES_MATRIX.match(first):
            return "a GEO series matrix", geo.read_series(lines, hints)
        if _SOFT.match(first):
            return "a GEO DataSet", geo.read_soft(lines, hints)
        if re.match(r'"?#1\.[23]\b', first):
            return "GCT", gct.read(lines, hints)
        return delimited.read(head, lines, hints)


def read_rows(path: Path, hints: Hints, sheet_of: Path | None = None) -> dict[str, list[Row]]:
    """The rows of each table in a file that is read as text alone, by the table's name.

    `sheet_of` is the matrix, if this file is to be its sample sheet.
    """
    holds_matrix = sheet_of is not None and sheet_of.resolve() == path.resolve()
    with _binary_reader(path) as reader:
        if reader is not None:
            if not hasattr(reader, "read_rows"):
                raise InputError(f"this file is {reader.NAME}, but must be text, a workbook or Parquet.")
            return {name: list(rows) for name, rows in reader.read_rows(path, hints, holds_matrix).items()}
    with open_lines(path, hints.encoding) as every_line:
        head, lines = peek_lines(every_line)
        if head and _SERIES_MATRIX.match(head[0]):
            fields = geo.sample_fields(geo.divide(lines)[0])
            return {path.name: list(enumerate([list(fields), *map(list, zip(*fields.values(), strict=True))], 1))}
        if head and _SOFT.match(head[0]):
            if sheet_of is not None:
                raise InputError("this is a GEO SOFT file, which has no table of samples. Give the series matrix.")
            return {path.name: list(each_row(geo.divide(lines)[1], "\t"))}
        return {path.name: list(each_row(lines, find_separator(head)))}


@contextmanager
def _binary_reader(path: Path) -> Iterator[ModuleType | None]:
    """The module for the file's format, or None for text. Its library may raise any error on a damaged file."""
    with open_bytes(path) as stream:
        start = stream.read(512).removeprefix(BOM_UTF8)
    for pattern, advice in _NOT_READ.items():
        if re.match(pattern, start, re.DOTALL):
            raise InputError(f"this file is {advice}.")
    name = next((name for pattern, name in _READERS.items() if re.match(pattern, start, re.DOTALL)), None)
    reader = None
    try:
        reader = import_module(f".{name}", __package__) if name else None
        yield reader
    except (InputError, MemoryError):
        raise
    except ModuleNotFoundError as error:
        if error.name not in _EXTRAS:
            raise
        install = f'{error.name.replace("_", "-")} (or, in a clone, pip install ".[{_EXTRAS[error.name]}]")'
        raise InputError(f"reading this format needs a further library: pip install {install}.") from error
    except Exception as error:
        kind = getattr(reader, "NAME", name)
        raise InputError(f"cannot be read as {kind}; it may be damaged or cut off ({error}).") from error
