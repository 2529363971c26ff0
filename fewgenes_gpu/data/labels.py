"""Choosing the annotation that holds the classes."""

from collections.abc import Collection, Mapping, Sequence

from ..support.errors import InputError, listing
from . import vocabulary
from .dataset import Declared, clean_text
from .values import as_numbers, why_not_classes

Columns = Mapping[str, Sequence[str | None]]
_MOST_NUMBERS_AS_CLASSES = 10  # such as doses or time points


def find_column(name: str, names: Collection[str], option: str) -> str:
    """The column of this name, or the only one that differs from it just in letter case."""
    alike = [name] if name in names else [other for other in names if other.casefold() == name.strip().casefold()]
    if len(alike) != 1:
        choices = f"The choices are {listing(names, 20)}." if names else "Name a sample sheet with --labels."
        raise InputError(f"there is no column {name!r} for {option}. {choices}")
    return alike[0]


def find_class(name: object, classes: Sequence[str], role: str) -> int:
    """The place of the class of this name, or of the only one that differs from it just in letter case."""
    folded = (clean_text(name) or "").casefold()
    alike = [str(name)] if str(name) in classes else [other for other in classes if other.casefold() == folded]
    if len(alike) != 1:
        raise InputError(f"There is no class {name!r} to be {role}. The classes are {listing(classes)}.")
    return classes.index(alike[0])


def check_classes(name: str, labels: Sequence[str | None]) -> None:
    """Refuse a column of ids or measurements as the label."""
    if fault := _fault(name, labels):
        raise InputError(f"the column {name!r} holds {fault}, not classes. Name a column of classes with --label.")


def _fault(name: str, labels: Sequence[str | None]) -> str | None:
    """Many different numbers are classes only as codes, which count from 0 or 1 with few gaps, as clusters do."""
    levels = sorted({label for label in labels if label is not None})
    numbers = as_numbers(levels)
    if numbers is not None and len(levels) > _MOST_NUMBERS_AS_CLASSES and not isinstance(levels[0], Declared):
        are_codes = numbers.min() in (0, 1) and numbers.max() < 1.25 * len(levels)
        if not are_codes or vocabulary.is_clinical(vocabulary.key(name)):
            return f"measurements ({len(levels)} different numbers, from {numbers.min():g} to {numbers.max():g})"
    return why_not_classes(labels)


def candidates(columns: Columns) -> list[str]:
    """The columns that could be the label."""
    fit = {}
    for name, labels in columns.items():
        present = [label for label in labels if label is not None]
        key = vocabulary.key(name)
        if not present or key in vocabulary.IDS or _fault(name, labels):
            continue
        if len(set(present)) < len(present) or key in vocabulary.LABELS:
            fit[name] = labels
    # Columns of one value, free text and numeric codes of another candidate count only if there is nothing better.
    named = [name for name in fit if vocabulary.key(name) not in vocabulary.FREE_TEXT]
    varied = [name for name in named if len(set(fit[name]) - {None}) > 1]
    worded = [name for name in varied if as_numbers(fit[name]) is None]
    codes = {name for name in varied if name not in worded and any(_same_groups(fit[name], fit[w]) for w in worded)}
    return [name for name in varied if name not in codes] or list(fit)


def _same_groups(first: Sequence[str | None], second: Sequence[str | None]) -> bool:
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))


def is_incidental(name: str) -> bool:
    """Whether a column is named as a clinical or technical fact, such as sex, plate or a quality flag."""
    is_flag = "qc" in vocabulary.words_of(name)
    return is_flag or vocabulary.is_technical(name) or vocabulary.is_clinical(vocabulary.key(name))


def named_class(names: Collection[str]) -> str | None:
    return next((name for name in names if name.casefold() == "class"), None)


def ambiguity(columns: Columns, choices: Sequence[str]) -> str:
    def with_examples(name: str) -> str:
        return f"{name!r} ({listing(dict.fromkeys(filter(None, columns[name])), 3)})"

    more = f" and {len(choices) - 20} more" if len(choices) > 20 else ""
    shown = ", ".join(map(with_examples, choices[:20]))
    return f"several columns could be the label: {shown}{more}. Choose one with --label."
