"""Which rankers and classifiers a sweep pairs up."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from ..classifiers import CLASSIFIERS
from ..data.study import Study
from ..rankers import OTHER_NAMES, RANKERS, bmi
from ..support.errors import InputError, listing
from .defaults import is_too_large_for_pairs
from .selection import LEADER

Names = Any  # None for the default; or names, "all" and estimators: alone, or in a list

PAPER_RANKERS = ("relieff", "gain-ratio", "fcbf", "svm-rfe")
PAPER_CLASSIFIERS = ("knn", "naive-bayes", "svm")
PAPER_METHODS = tuple(product(PAPER_RANKERS, PAPER_CLASSIFIERS))
LINEAR_METHODS = (LEADER, (LEADER[0], "logistic"))
PAIRED = "cdmc"  # a ranker and a classifier that run only with each other


@dataclass(frozen=True)
class _Choice:
    """What the user asked for on one side."""

    names: list[str]
    explicit: set[str]  # those that came from neither the default nor "all"
    open_ended: bool  # the default, or "all"


def _own_name(estimator: Any, taken: Iterable[str], kind: str) -> str:
    needs = ["fit", "get_params", *["predict"] * (kind == "classifier")]
    if isinstance(estimator, type) or not all(hasattr(estimator, name) for name in needs):
        raise InputError(f"A {kind} is a name, or an estimator object with {', '.join(needs)}; not {estimator!r}.")
    name, taken = type(estimator).__name__, {*taken, *RANKERS, *CLASSIFIERS, *OTHER_NAMES}
    return next(new for new in (name, *(f"{name}-{n}" for n in range(2, len(taken) + 2))) if new not in taken)


def _choice(
    given: Names, default: tuple[str, ...], known: Mapping[str, Any], kind: str, own: dict[str, Any]
) -> _Choice:
    """Users' estimators are named after their classes, and added to `own`."""
    if given is None:
        return _Choice(list(default), set(), True)
    several = isinstance(given, Iterable) and not hasattr(given, "fit")
    asked, aliases = [], OTHER_NAMES if kind == "ranker" else {}
    for item in given.split(",") if isinstance(given, str) else given if several else [given]:
        if isinstance(item, str):
            name = aliases.get(item.strip().lower(), item.strip().lower())
        else:
            own[name := _own_name(item, own, kind)] = item
        asked.append(name)
    unknown = [name for name in asked if name not in {*known, *own, "all"}]
    if unknown or not asked:
        raise InputError(f"Unknown {kind} {listing(unknown) or '(none given)'}: choose from {', '.join(known)}.")
    names = [name for item in asked for name in (known if item == "all" else [item])]
    return _Choice(list(dict.fromkeys(names)), set(asked) - {"all"}, "all" in asked)


class Methods:
    """The user's choice of rankers and classifiers, checked.

    Attributes:
        pairs: every ranker with every classifier, ranker by ranker. If none is named, the linear methods come
            first, unless only the `paper`'s are wanted.
        estimators: the user's own, by the names that `pairs` gives them.
        notes: what "all" left out.
    """

    def __init__(self, rankers: Names, classifiers: Names, paper: bool = False) -> None:
        self.estimators: dict[str, Any] = {}
        self.notes: list[str] = []
        first = _choice(rankers, PAPER_RANKERS, RANKERS, "ranker", self.estimators)
        second = _choice(classifiers, PAPER_CLASSIFIERS, CLASSIFIERS, "classifier", self.estimators)
        self._named_rankers = first.explicit
        self.pairs = tuple((r, c) for r in first.names for c in second.names if PAIRED not in (r, c))
        if PAIRED in first.names + second.names:
            self._add_paired(first, second)
        self._by_default = rankers is None and classifiers is None and not paper
        if self._by_default:
            self.pairs = LINEAR_METHODS + self.pairs

    def _add_paired(self, first: _Choice, second: _Choice) -> None:
        named = first.explicit | second.explicit
        if not self.pairs and (alone := sorted(named - {PAIRED})):
            raise InputError(
                f"The ranker and the classifier {PAIRED} run only as a pair, so {listing(alone)} has no partner."
            )
        if PAIRED in named or (first.open_ended and second.open_ended):
            self.pairs += ((PAIRED, PAIRED),)
        else:
            self.notes.append(f"{PAIRED} is left out: its ranker and its classifier run only as a pair.")

    def _leave_out(self, ranker: str, reason: str) -> None:
        if ranker in self._named_rankers:
            raise InputError(f"The ranker {ranker} cannot be used here: {reason}.")
        self.pairs = tuple(pair for pair in self.pairs if pair[0] != ranker)
        self.notes.append(f"{ranker} is left out: {reason}.")

    def suit(self, study: Study) -> None:
        """Refuse a named method that is not defined on the data, and drop those that were not named and do not suit."""
        if any(ranker == "bmi" for ranker, _ in self.pairs) and (reason := bmi.obstacle(study.X, len(study.classes))):
            self._leave_out("bmi", reason)
        if self._by_default and is_too_large_for_pairs(study):
            self.pairs = (LEADER,)
            self.notes.append(
                f"On a study of this size only {' + '.join(LEADER)} runs, as the paper's methods take time "
                "by the square of the samples. Name them, or use --preset paper, to run them."
            )
