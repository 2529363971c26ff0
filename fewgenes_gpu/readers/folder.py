"""A folder with one file for each sample, as HTSeq, STAR, kallisto, salmon, RSEM and the GDC leave them."""

import glob
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ..data.dataset import distinct_names
from ..data.table import GENES_IN_ROWS, Table, check_size
from ..support.errors import InputError, listing
from .regions import NoValuesError
from .text import unpacked_name

# These programs write other tables beside the one to read. Genes come before transcripts.
_OF_GENES = (".mtx", "ReadsPerGene.out.tab", "genes.results", "quant.genes.sf", "genes.fpkm_tracking")
_ENDINGS = (*_OF_GENES, "quant.sf", "abundance.tsv")
_NO_TABLES = re.compile(
    r"^(readme|manifest)|\.(log|err|json|summary|jcounts|ba[mi]|f(ast)?q|gtf|html|pdf|png|parcel|md5?|sh|py|ya?ml)$"
)
_PARQUET_PART = re.compile(r"(^|/)(part[-.]\d|[^/]+=[^/]*/)[^/]*\.parquet$")  # as Spark, Dask and Arrow write them


def files_of(folder: Path, sheet: Path | None) -> list[Path]:
    """The files that may hold samples, in this folder and those within it or linked from it."""
    if any((folder / mark).exists() for mark in (".zgroup", "zarr.json")):
        raise InputError("this folder is a Zarr store; save it as .h5ad.")
    found = (folder / name for name in sorted(glob.glob("**", root_dir=folder, recursive=True)))  # noqa: PTH207 (links)
    names = {path: unpacked_name(path) for path in found if path.is_file() and not (sheet and path.samefile(sheet))}
    known = max(([path for path in names if names[path].endswith(ending)] for ending in _ENDINGS), key=len)
    files = known or [path for path in names if not _NO_TABLES.search(names[path].lower())]
    if not files:
        raise InputError("this folder has no tables.")
    if any(_PARQUET_PART.search(path.relative_to(folder).as_posix()) for path in files):
        advice = "save it as one file, with pandas.read_parquet(FOLDER).to_parquet(FILE)"
        raise InputError(f"this folder is one Parquet table in parts; {advice}.")
    counts = [path for path in files if "count" in path.name.lower()]
    also_rates = any(re.search("tpm|[fr]pkm|cpm", path.name.lower()) for path in set(files) - set(counts))
    return counts if also_rates and len(counts) > 1 else files


def read(folder: Path, files: list[Path], read_file: Callable[[Path], Table]) -> Table:
    """Each file's sample. A file of middling size shows what one looks like, and gives the order of the genes."""
    smaller, typical = sorted(files, key=lambda path: path.stat().st_size)[len(files) // 2 - 1 :][:2]
    model, facts = read_file(typical), []
    if model.X.shape[0] > 1 and (other := read_file(smaller)).X.shape == model.X.shape:
        # A column that is the same for two samples is about the genes, whatever its name.
        facts = np.flatnonzero(np.isclose(model.X, other.X, equal_nan=True).all(axis=1)).tolist()
    genes = distinct_names(model.genes)
    check_size(len(files), len(genes))
    rows, strays = {}, {}
    for path in files:
        try:
            rows[path] = _sample(read_file(path), path.relative_to(folder), genes, facts)
        except InputError as fault:
            if path == typical or (not isinstance(fault, NoValuesError) and path.suffix == typical.suffix):
                raise
            strays[path] = fault
    # Notes and sheets may lie among the samples, but a file that is named as they are is a damaged one.
    ending = _common_ending([_stem(path) for path in rows])
    forms = {re.sub(r"\d", "", path.name) for path in rows}
    for path, complaint in strays.items():
        if (ending and _stem(path).endswith(ending)) or re.sub(r"\d", "", path.name) in forms:
            raise complaint
    X, samples = np.array(list(rows.values())), _sample_names(folder, list(rows))
    table = Table(X, model.genes, GENES_IN_ROWS, samples, descriptions=model.descriptions, notes=model.notes)
    if len({path.parent.name for path in rows}) == len(rows):  # a sheet may name these instead
        table.annotate("folder", [path.parent.name for path in rows])
    left_out = f"; of another kind, so left out: {listing(path.name for path in strays)}" if strays else ""
    table.notes.insert(0, f"{len(rows)} files such as {typical.name} are read{left_out}.")
    return table


def _sample(table: Table, name: Path, genes: list[str], facts: list[int]) -> np.ndarray:
    """The table's values for these genes. `NoValuesError` means that it is another kind of table altogether."""
    own = np.setdiff1d(np.arange(table.X.shape[0]), facts)
    if len(own) != 1:
        raise NoValuesError(
            f"{name} has {table.X.shape[0]} samples, but a folder is read as one file for each sample. "
            "Give that file alone or, if its columns are quantities of one sample, name one with --value-column."
        )
    places = {gene: place for place, gene in enumerate(distinct_names(table.genes))}
    if odd := sorted(places.keys() ^ genes):
        raise (NoValuesError if places.keys().isdisjoint(genes) else InputError)(
            f"{name} and the other files differ in their genes ({listing(odd, 3)}). "
            "One is cut off, or they were counted with different annotations."
        )
    return table.X[own[0], [places[gene] for gene in genes]]


def _sample_names(folder: Path, files: list[Path]) -> list[str]:
    """The files' names, or their paths if those repeat, less their common ending."""
    names = [_stem(path) for path in files]
    if len(set(names)) < len(names):
        names = [path.with_name(_stem(path)).relative_to(folder).as_posix() for path in files]
    if twice := [name for name, copies in Counter(names).items() if copies > 1]:
        raise InputError(f"there are several files for {listing(twice, 3)}. Keep one kind of file in the folder.")
    ending = _common_ending(names)
    return [name.removesuffix(ending) or name for name in names]


def sample_name(path: Path) -> str:
    """The name of a file's only sample: the file's, or its folder's if the program always names the file alike."""
    name = unpacked_name(path)
    ending = next((ending for ending in _ENDINGS if name.endswith(ending)), Path(name).suffix)
    return name.removesuffix(ending).rstrip("._-") or path.absolute().parent.name


def _stem(path: Path) -> str:
    return re.sub(r"\.[a-zA-Z]+$", "", unpacked_name(path))  # the end of wt.1 is a replicate's number


def _common_ending(names: list[str]) -> str:
    """The whole parts with which all these names end."""
    starts = re.finditer(r"[\W_]|[A-Z][a-z]{3}", names[0])
    endings = (names[0][start.start() :] for start in starts)
    return next((ending for ending in endings if all(name.endswith(ending) for name in names)), "")
