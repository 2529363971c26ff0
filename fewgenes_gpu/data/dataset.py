"""An expression matrix with its names and labels."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..support.errors import listing

# How programs spell "no value", in lower case. Among numbers all are missing, but two are also names of classes.
_ALSO_CLASSES = frozenset({"null", "none"})
MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "nat"}) | _ALSO_CLASSES
# How curators spell it: TCGA in brackets, the GDC with dashes, and the INSDC's archives in words.
PLACEHOLDER = re.compile(
    r"\[[a-z][a-z ]+\]|'-+|missing(: .*)?|restricted access|n\.a\.?|\.|\\n|(data )?not[ _](available|applicable|known"
    r"|reported|evaluated|collected|provided|recorded|assessed|determined|specified|stated|given|performed|tested|done)"
)
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+")
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_MOST_DOSES = 5  # `None` beside so few different numbers may be the untreated class; beside more it is a gap
_WHOLE_FLOAT = re.compile(r"(-?\d+)\.0+")


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """What `load` returns.

    Attributes:
        X: float64, samples x genes, as stored; NaN where a value is missing. It keeps the file's memory layout.
            A sparse matrix of over 67 million values stays one: a `scipy.sparse.csr_array`, of the file's number type.
        genes: a distinct name for each column.
        samples: a name for each row.
        y: a class name, or None, for each sample.
        annotations: the other per-sample columns, by name, as text or None.
        label: the column that `y` came from.
        notes: how the file was read, one sentence each.
        descriptions: a description or symbol for the genes that have one, by name.
    """

    X: NDArray[np.float64]
    genes: list[str]
    samples: list[str]
    y: NDArray[np.object_]
    annotations: dict[str, NDArray[np.object_]] = field(default_factory=dict)
    label: str | None = None
    notes: tuple[str, ...] = ()
    descriptions: dict[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self.samples)} samples x {len(self.genes)} genes>"


class Declared(str):
    """A class name that its file declares, so that it is never respelt, merged with another or taken as missing."""


def distinct_names(names: Iterable[object], blank: str = "gene") -> list[str]:
    """Trimmed names, all different: a second `TP53` becomes `TP53#2`, and a blank third name `gene#3`."""
    written = ["" if name is None else str(name).strip() for name in names]
    taken = set(written)
    if len(taken) == len(written) and "" not in taken:
        return written
    copies: Counter[str] = Counter()
    distinct = []
    for position, name in enumerate(written, 1):
        copies[name] += 1
        if not name or copies[name] > 1:
            stem, number = (name, copies[name]) if name else (blank, position)
            while f"{stem}#{number}" in taken:
                number += 1
            name = f"{stem}#{number}"
            taken.add(name)
        distinct.append(name)
    return distinct


def first_name(name: str) -> str:
    """A name as it was before `distinct_names` numbered it."""
    return re.sub(r"#\d+$", "", name)


def clean_text(value: object) -> str | None:
    """A cell as trimmed text, with `1.0` as `1`; None if it is missing. The words `None` and `null` are text."""
    if value is None or isinstance(value, Declared):
        return value
    text = (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()
    lower = text.lower()
    if (lower in MISSING and lower not in _ALSO_CLASSES) or PLACEHOLDER.fullmatch(lower):
        return None
    return whole[1] if text[-1] == "0" and (whole := _WHOLE_FLOAT.fullmatch(text)) else text


def clean_column(values: Iterable[object]) -> list[str | None]:
    """Each cell as `clean_text` gives it, less the words for "no value" that only the rest of the column reveals."""
    of_text = cache(clean_text)  # a column of many cells has few different texts
    texts = [of_text(value) if type(value) is str else clean_text(value) for value in values]
    levels = {text for text in texts if text is not None and not isinstance(text, Declared)}
    absent = set(filter(_SPREADSHEET_ERROR.fullmatch, levels))
    if not any(text.startswith("+") for text in levels):  # beside + or ++, dashes are a class
        absent |= {text for text in levels if not text.strip("-\N{EN DASH}\N{EM DASH}")}
    nones = {text for text in levels if text.lower() in _ALSO_CLASSES}
    others = levels - nones - absent
    if len(others) > _MOST_DOSES and all(map(_NUMBER.fullmatch, others)):
        absent |= nones
    return [None if text in absent else text for text in texts]


def _class_key(label: str) -> str:
    return label if isinstance(label, Declared) else unicodedata.normalize("NFKC", label).casefold()


def clean_labels(values: Iterable[object]) -> tuple[NDArray[np.object_], list[str]]:
    """A class name or None for each value, and a note for each merger.

    Labels that differ only in letter case or outer spaces are one class, under its commonest spelling, unless the
    file declares them, or letter case is all that tells any of them apart (`AA`, `Aa`, `aa`).
    """
    values = list(values)
    texts = clean_column(values)
    present = {text for text in texts if text is not None}
    key_of = {text: _class_key(text) for text in present}
    if len(set(key_of.values())) == 1:
        key_of = {text: str(text) for text in present}
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for value, text in zip(values, texts, strict=True):
        if text is not None:
            spellings[key_of[text]][value if isinstance(value, str) else text] += 1
    names, notes = {}, []
    for key, counts in spellings.items():
        ranked = sorted(counts, key=lambda spelling: (-counts[spelling], spelling))
        names[key] = clean_text(ranked[0])
        if len(ranked) > 1:
            notes.append(f"The labels {listing(ranked)} are taken as one class, {names[key]!r}.")
        if key.lower() in {*_ALSO_CLASSES, "unknown"}:
            notes.append(f"{names[key]!r} is taken as a class; leave those labels empty if they are unknown.")
    return np.array([None if text is None else names[key_of[text]] for text in texts], dtype=object), notes
