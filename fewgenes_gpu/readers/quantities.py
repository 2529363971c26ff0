"""Tables with several quantities for a sample, such as counts and TPM, of which one is to be read."""

import re
from collections import Counter

import numpy as np

from ..data.labels import find_column
from ..support.errors import InputError, listing
from . import vocabulary
from .facts import is_named_as_fact
from .regions import Regions

# What MaxQuant, FragPipe and GenomeStudio make for comparing samples, among much else about each.
FINISHED = re.compile(r"(max)?lfq[ ._]intensity|avg[ ._](signal|beta)", re.IGNORECASE)
_QUANTITY = (
    r"((max)?lfq[ ._]|razor[ ._]|unique[ ._]|total[ ._]|reporter[ ._])*"
    r"(intensity([ ._]corrected)?|avg[ ._](signal|beta)|ibaq|abundances?|quantity|signal|area"
    r"|(spectral[ ._]|read[ ._]?|raw[ ._])?counts?|tpm|[fr]pkm|cpm)"
)
_MEASURE_WORDS = frozenset({"count", "counts", "reads", "tpm", "fpkm", "rpkm", "cpm", "stranded", "unstranded"})
_MOST_QUANTITIES = 20  # RSEM writes 16 with its confidence intervals
_MOST_UNKNOWN_BESIDE_RATE = 3  # salmon's and kallisto's other columns, renamed
_FEW_READS = 10  # which may add up by chance
_STAR_COLUMNS = ["gene_id", "unstranded", "stranded_first", "stranded_second"]  # as the GDC names them


def is_quantity(name: str) -> bool:
    named = any(quantity.fullmatch(vocabulary.key(name)) for quantity in vocabulary.QUANTITIES)
    return named or vocabulary.has_word(name, _MEASURE_WORDS)


def one_sample_column(regions: Regions, wanted: str | None) -> int | None:
    """The column to read if the table is what a counting program writes for one sample; else None."""
    if len(regions.columns) > _MOST_QUANTITIES:
        return None
    names = _STAR_COLUMNS if _is_from_star(regions) else regions.names
    numeric = {names[column]: column for column in regions.columns.tolist()}
    usual = [name for quantity in vocabulary.QUANTITIES for name in numeric if quantity.fullmatch(vocabulary.key(name))]
    unknown = [name for name in numeric if not is_quantity(name) and not is_named_as_fact(name)]
    # A matrix may have a column of each gene's total count, but hardly one that is named just TPM.
    has_rate = any(vocabulary.key(name) in ("tpm", "fpkm", "rpkm") for name in usual)
    few_unknown = len(unknown) <= len(numeric) / 2 or (has_rate and len(unknown) <= _MOST_UNKNOWN_BESIDE_RATE)
    by_sample = _by_sample(list(numeric), _QUANTITY, fewest=3) and not (has_rate and len(usual) > 1)
    if wanted in numeric or (usual and few_unknown and not by_sample):
        return numeric[usual[0] if wanted is None else find_column(wanted, numeric, "--value-column")]
    return None


def _is_from_star(regions: Regions) -> bool:
    """STAR counts one sample in three ways. They agree on the unmapped reads, and for most genes the strands add up."""
    counts = regions.grid.values[:, 1:]
    if regions.named or counts.shape[1] != 3:
        return False
    if regions.grid.header[0] == "N_unmapped":
        return not np.ptp(counts[0])
    unstranded, first, second = counts[counts[:, 0] > _FEW_READS].T
    return bool(np.count_nonzero(unstranded == first + second) > max(len(unstranded) / 2, 2))


def _by_sample(names: list[str], quantity: str, fewest: int = 2) -> dict[str, dict[int, str]]:
    """For each quantity that starts or ends the names of several columns, those columns and the rest of their names."""
    starts = re.compile(rf"(?P<q>{quantity})[\W_]+(?P<s>.+)", re.IGNORECASE)
    ends = re.compile(rf"(?P<s>.+?)[\W_]+(?P<q>{quantity})", re.IGNORECASE)
    found: dict[str, dict[int, str]] = {}
    for column, name in enumerate(names):
        if match := starts.fullmatch(name) or ends.fullmatch(name):
            found.setdefault(match["q"], {})[column] = match["s"]
    return {name: columns for name, columns in found.items() if len(columns) >= fewest}


def columns_of_quantity(regions: Regions, wanted: str | None) -> dict[int, str] | None:
    """The columns to read and their samples, if each sample has its quantity in its name, as in `LFQ intensity A1`.

    Finished values need no asking, and nor do counts, which suit the sweep's own normalisation.
    """
    numeric = set(regions.columns.tolist())
    names = [name if column in numeric else "" for column, name in enumerate(regions.names)]
    found = _by_sample(names, _QUANTITY)
    if wanted is not None:
        named = {name: columns for name, columns in found.items() if name.casefold() == wanted.casefold()}
        if chosen := named or _by_sample(names, re.escape(wanted)):
            return next(iter(chosen.values()))
        raise InputError(f"no columns are named after --value-column {wanted!r}. They are {listing(regions.names)}.")
    if finished := _by_sample(names, FINISHED.pattern, fewest=1):
        return next(iter(finished.values()))
    quantities_a_sample = Counter(sample for columns in found.values() for sample in columns.values())
    several = max(quantities_a_sample.values(), default=0) > 1
    counts = [columns for name, columns in found.items() if vocabulary.COUNTS.fullmatch(vocabulary.key(name))]
    if several and len(counts) == 1 and len(counts[0]) == len(quantities_a_sample):
        return counts[0]
    others = [name for name in names if name and not is_named_as_fact(name)]
    # Proteomics programs write many more numbers about each protein than any list of names could know.
    among_others = any("intensity" in name.lower() and len(columns) < len(others) for name, columns in found.items())
    if among_others or several or 0 < len(quantities_a_sample) <= len(others) / 2:
        raise InputError(
            f"the samples have columns of {listing(found)} among other numbers. "
            f'Choose the quantity to read, as in --value-column "{next(iter(found))}".'
        )
    return None
