"""Which rankers and classifiers a sweep pairs up."""

from collections.abc import Iterable, Mapping

from .classifiers import CLASSIFIERS
from .errors import InputError, listing
from .rankers import RANKERS

Names = str | Iterable[str] | None

PAPER_RANKERS = ("relieff", "gain-ratio", "fcbf", "svm-rfe")
PAPER_CLASSIFIERS = ("knn", "naive-bayes", "svm")


def _chosen(names: Names, default: tuple[str, ...], known: Mapping[str, object], kind: str) -> list[str]:
    if names is None:
        return list(default)
    names = [str(name).strip().lower() for name in (names.split(",") if isinstance(names, str) else names)]
    if names == ["all"]:
        return list(known)
    unknown = [name for name in names if name not in known]
    if unknown or not names:
        raise InputError(f"Unknown {kind} {listing(unknown) or '(none given)'}: choose from {', '.join(known)}.")
    return list(dict.fromkeys(names))


def method_pairs(rankers: Names, classifiers: Names) -> tuple[tuple[str, str], ...]:
    """Every ranker with every classifier, ranker by ranker."""
    classifiers = _chosen(classifiers, PAPER_CLASSIFIERS, CLASSIFIERS, "classifier")
    return tuple((r, c) for r in _chosen(rankers, PAPER_RANKERS, RANKERS, "ranker") for c in classifiers)
