"""From every configuration's scores on every split, to the best one and the one chosen."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from ..support.errors import InputError
from .settings import Settings
from .trials import Method, Trial, Trials

LEADER = ("discriminant", "lda")
ALPHA = 0.05
SHORTLIST = 10
NOISE = 1e-12  # differences in score below this are rounding
SMOOTHING = 0.6  # the width of the bell that averages neighbouring sizes, in doublings of the panel
LARGER_BY_DEFAULT = 2.0  # points for each doubling by which a smaller panel must lead to count as the more accurate
CHANCES = 8  # that a method has to lead by luck: one for each doubling from 1 to 200 genes
LEAST_LEAD = 0.04  # a method that leads by less never displaces the leader, however sure the lead


@dataclass(frozen=True)
class Configuration:
    """A ranker, a classifier and a panel size, with its selection score over the holdouts.

    `size` is a cap, and `genes` the mean real size. `loss` is the best score less this one; its 95% interval and
    `p_value` come from the corrected resampled t-test, and are NaN if there is only one split. A `duplicate` has the
    same panels as a smaller size, and takes no part in the rule.
    """

    ranker: str
    classifier: str
    size: int
    genes: float
    score: float
    sd: float
    loss: float
    loss_low: float
    loss_high: float
    p_value: float
    duplicate: bool

    @property
    def method(self) -> Method:
        """The ranker and the classifier."""
        return self.ranker, self.classifier


@dataclass(frozen=True)
class Priced:
    """A method at its best size: `place` among its sizes, and `worth`[split], its smoothed score less the price."""

    place: int
    worth: NDArray[np.float64]


def _defined_scores(trial: Trial) -> NDArray[np.float64]:
    """[split, size], without the holdouts that have no AUC because they lack a class."""
    scores = trial["scores"][~np.isnan(trial["scores"][:, 0])]
    if not len(scores):
        raise InputError("No holdout tests both classes, so none has an AUC. Use --metric balanced-accuracy.")
    return scores


@lru_cache(256)
def _smoother(genes: tuple[float, ...]) -> NDArray[np.float64]:
    """[size, size]: row i gives the value at size i of a line fitted to the scores near it, on a log scale.

    Unlike a running mean, a line does not flatter the smallest panels with the scores of larger ones.
    """
    gaps = np.log2(genes) - np.log2(genes)[:, None]
    bell = np.exp(-0.5 * (gaps / SMOOTHING) ** 2)
    first, second = ((bell * gaps**power).sum(1, keepdims=True) for power in (1, 2))
    weights = bell * (second + NOISE - gaps * first)
    return weights / weights.sum(1, keepdims=True)


def priced(trial: Trial, points: float, most: float = math.inf) -> Priced:
    """The size, up to `most`, with the best smoothed score after paying so many `points` for each doubling."""
    genes = np.maximum(trial["genes"].mean(0), 1)  # where no gene varies, a ranker may give none
    worth = _defined_scores(trial) @ _smoother(tuple(genes)).T - points / 100 * np.log2(genes)
    place = int(np.where(np.array(trial.sizes) <= most, worth.mean(0), -np.inf).round(10).argmax())
    return Priced(place, worth[:, place])


class Selection:
    """The rule, applied to some trials. It tests as if they had `runs` splits, and `challengers` to the leader.

    Attributes:
        configurations: every method at every size.
        best: the one with the highest score.
        shortlist: the ten most accurate that are smaller than the best, and not found worse.
        recommended: the rule's choice.
        chosen: that one, or if a panel size was asked for, the most accurate within it.
    """

    def __init__(self, trials: Trials, settings: Settings, test_ratio: float, runs: int, challengers: int) -> None:
        self._trials, self._settings, self._runs, self._challengers = trials, settings, runs, challengers
        self._correction = math.sqrt(1 / runs + test_ratio)  # Nadeau and Bengio's, for overlapping training sets
        self._by_size: dict[int, Configuration] = {}
        self.configurations, self._ranked = self._table()
        self.best = self._ranked[0]
        smaller = [c for c in self._ranked if c.genes < self.best.genes]
        self.shortlist = [c for c in smaller if c.p_value > ALPHA][:SHORTLIST]
        if settings.rule == "price":
            method = self._leading_method(list(trials), settings.price)
            self.recommended = self._cheapest(method)
        else:
            allowed = self._correction * self.best.sd if settings.rule == "one-se" else settings.points / 100
            near = self.shortlist if settings.rule == "paper" else [c for c in smaller if c.loss <= allowed + NOISE]
            self.recommended = min(near, key=lambda c: c.genes, default=self.best)
        self.chosen = self.recommended if settings.panel_size is None else self.at_most(settings.panel_size)

    def at_most(self, size: int) -> Configuration:
        """The most accurate configuration of at most so many genes."""
        if size not in self._by_size:
            self._by_size[size] = self._most_accurate(size)
        return self._by_size[size]

    def _most_accurate(self, size: int) -> Configuration:
        within = [c for c in self._ranked if c.size <= size]
        if not within:
            smallest = min(c.size for c in self.configurations)
            raise InputError(f"No panel of at most {size} genes was tried: the smallest size is {smallest}.")
        if self._settings.rule != "price":
            return within[0]
        # A method that displaced the leader with many genes must do so again with few.
        rivals = [
            m for m in (LEADER, self.recommended.method) if m in self._trials and self._trials[m].sizes[0] <= size
        ]
        method = self._leading_method(rivals or [within[0].method], -LARGER_BY_DEFAULT, size)
        return self._of(method)[priced(self._trials[method], -LARGER_BY_DEFAULT, size).place]

    def _of(self, method: Method) -> list[Configuration]:
        return [c for c in self.configurations if c.method == method]

    def _cheapest(self, method: Method) -> Configuration:
        """The best size at the price, or a smaller one that scored no less, as smoothing blurs a sharp bend."""
        by_size = self._of(method)
        best = by_size[priced(self._trials[method], self._settings.price).place]
        return next(c for c in by_size if c.score >= best.score - NOISE)

    def _leading_method(self, methods: list[Method], points: float, most: float = math.inf) -> Method:
        """The leader, unless another's lead passes a one-sided corrected t-test, with Bonferroni's correction."""
        worth = {method: priced(self._trials[method], points, most).worth for method in dict.fromkeys(methods)}
        winners = list(worth)
        if LEADER in worth:
            winners = [LEADER] + [method for method in worth if self._is_sure(worth[method] - worth[LEADER])]
        return max(winners, key=lambda method: worth[method].mean().round(10))

    def _is_sure(self, leads: NDArray[np.float64]) -> bool:
        if len(leads) < 2 or leads.mean() < LEAST_LEAD:
            return False
        level = ALPHA / (self._challengers * CHANCES)
        return leads.mean() > stdtrit(self._runs - 1, 1 - level) * self._correction * _sd(leads)

    def _table(self) -> tuple[list[Configuration], list[Configuration]]:
        """All configurations, and those that are no duplicates from the best down."""
        trials = self._trials.values()
        scores = np.hstack([_defined_scores(trial) for trial in trials])
        genes = np.concatenate([trial["genes"].mean(0) for trial in trials])
        duplicate = np.concatenate([np.r_[False, (np.diff(trial["genes"]) == 0).all(0)] for trial in trials])
        mean = scores.mean(0)
        order = [index for index in np.lexsort((genes, -mean.round(10))) if not duplicate[index]]

        losses = scores[:, order[:1]] - scores
        loss, error = np.maximum(losses.mean(0), 0), self._correction * _sd(losses)
        p_value = 2 * stdtr(self._runs - 1, -np.where(loss > NOISE, loss, 0) / np.maximum(error, NOISE**2))
        margin = stdtrit(self._runs - 1, 1 - ALPHA / 2) * error

        columns = (genes, mean, _sd(scores), loss, loss - margin, loss + margin, p_value, duplicate)
        names = [(*method, size) for method, trial in self._trials.items() for size in trial.sizes]
        table = [Configuration(*name, *row) for name, *row in zip(names, *(c.tolist() for c in columns), strict=True)]
        return table, [table[index] for index in order]


def _sd(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Over the splits; NaN for a single one."""
    return values.std(0, ddof=1) if len(values) > 1 else np.full(values.shape[1:], np.nan)
