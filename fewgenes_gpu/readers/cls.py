"""GenePattern's CLS: the classes of the samples, in the matrix's order."""

from pathlib import Path

from ..support.errors import InputError, listing
from .text import open_lines, unpacked_name


def is_cls(path: Path) -> bool:
    return unpacked_name(path).lower().endswith(".cls")


def beside(matrix: Path) -> Path | None:
    """The CLS file that has the matrix's name."""
    stem = Path(unpacked_name(matrix)).stem
    paths = (matrix.with_name(stem + suffix) for suffix in (".cls", ".CLS", ".cls.gz"))
    return next((path for path in paths if path.is_file()), None)


def read(path: Path, samples: int, encoding: str | None) -> list[str]:
    with open_lines(path, encoding) as written:
        lines = [line.strip() for line in written if line.strip()]
    if lines and lines[0].lower().startswith("#numeric"):
        raise InputError("this CLS file holds measurements, not classes.")
    counts = lines[0].split() if lines else []
    if len(lines) < 2 or len(counts) < 2 or not all(count.isdecimal() and len(count) < 12 for count in counts):
        raise InputError("a CLS file has a line of counts, a line of class names after #, and a line of labels.")
    named = lines[1].startswith("#")
    names = _words(lines[1][1:], int(counts[1])) if named else []
    labels = _words("\t".join(lines[1 + named :]), samples)
    if not len(labels) == int(counts[0]) == samples:
        raise InputError(f"it declares {counts[0]} samples and labels {len(labels)}, but the matrix has {samples}.")
    return _class_names(labels, names) if named else labels


def _words(text: str, expected: int) -> list[str]:
    """Names may have spaces where tabs separate them."""
    by_tabs = [word.strip() for word in text.split("\t") if word.strip()]
    return by_tabs if len(by_tabs) == expected else text.split()


def _class_names(labels: list[str], names: list[str]) -> list[str]:
    used = list(dict.fromkeys(labels))
    if set(used) <= set(names):
        return labels
    for first in (0, 1):
        by_number = {str(number): name for number, name in enumerate(names, first)}
        if set(used) <= set(by_number):
            # GenePattern goes by a label's number, and GSEA by the order in which the labels first appear.
            if len(used) == len(names) and used != list(by_number):
                label = next(label for label, name in zip(used, names, strict=True) if by_number[label] != name)
                raise InputError(
                    f"the label {label} means {by_number[label]!r} to GenePattern, but {names[used.index(label)]!r} "
                    "to GSEA. Write the classes' names in place of the numbers on the last line."
                )
            return [by_number[label] for label in labels]
    if len(used) != len(names):
        raise InputError(f"the labels {listing(used)} do not fit the declared classes {listing(names)}.")
    if {label.casefold() for label in used} & {name.casefold() for name in names}:
        return labels
    # Other symbols stand for the names in their order of first use.
    return [names[used.index(label)] for label in labels]
