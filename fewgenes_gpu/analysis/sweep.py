"""A finished sweep, and what can be worked out from it."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..classifiers.libraries import library_name
from ..data.covariates import Covariates
from ..rankers import OTHER_NAMES
from ..support.checks import whole_number
from ..support.errors import InputError, listing
from ..support.progress import Progress
from .comparison import Comparison, compare
from .estimate import CurvePoint, Estimate, curve_of, estimate_of
from .experiment import Experiment
from .fitting import Fit, fit_configuration
from .methods import PAPER_METHODS
from .nested import Nested, nest
from .panel_genes import PanelGene, describe_genes
from .permutation import PermutationTest, permutation_test
from .selection import Configuration, Selection
from .stability import stability
from .trials import Trial, Trials


class Sweep:
    """What `Result` works out from the trials; it adds the panels and the files."""

    def __init__(self, experiment: Experiment, trials: Trials) -> None:
        self.experiment, self._trials = experiment, trials
        self._selection = selection = experiment.select(trials, experiment.splits)
        self.configurations, self.shortlist = selection.configurations, selection.shortlist
        self.best, self.chosen = selection.best, selection.chosen
        self._nested: tuple[Nested, Nested | None] | None = None
        self._estimates: dict[int | None, Estimate] = {}
        self._fits: dict[Configuration, Fit] = {}
        self._comparisons: list[Comparison] | None = None

    def __repr__(self) -> str:
        c = self.chosen
        return f"<Result: {c.ranker} + {c.classifier}, {c.genes:g} genes, selection score {c.score:.1%}>"

    @cached_property
    def paper(self) -> Selection | None:
        """The `best`, `shortlist` and `chosen` of the paper's rule and methods alone; None if some did not run."""
        if not set(PAPER_METHODS) <= self._trials.keys():
            return None
        as_in_paper = replace(
            self.experiment, settings=replace(self.experiment.settings, rule="paper", panel_size=None)
        )
        return as_in_paper.select({method: self._trials[method] for method in PAPER_METHODS}, self.experiment.splits)

    @property
    def validated(self) -> bool:
        """Whether the nested folds have run, so that `estimate` and `curve_points` take no time."""
        return self._nested is not None

    @property
    def device(self) -> str:
        """Where the sweep ran: "cpu" or "cuda"."""
        return self.experiment.dispatcher.hardware.name

    @property
    def notes(self) -> list[str]:
        """What was done to the data, and what to bear in mind."""
        study, notes = self.experiment.study, [*self.experiment.notes, *self._library_notes()]
        if self.chosen.ranker in ("svm-rfe", "cdmc") and self.chosen.size < len(study.classes) > 2:
            name = self.chosen.ranker.upper()
            notes.append(f"{name} takes a gene for each class in turn, so this panel serves only the largest classes.")
        cuts = [trial["genes_cut"].any() for trial in self._trials.values() if "genes_cut" in trial.arrays]
        if cuts and not any(cuts):
            notes.append("No gene has an informative cut, so the entropy rankers order genes by explained variance.")
        return study.notes + study.learnt_notes + notes

    def test_rows(self, split: int = 0) -> NDArray[Any]:
        """The rows of X that the holdout number `split` tests."""
        return self.experiment.study.rows[self.experiment.splits.test_rows(self._split(split))]

    def ranking(self, ranker: str, split: int = 0) -> NDArray[Any]:
        """The columns of X as `ranker` ordered them in the holdout number `split`, as far as the largest size."""
        genes = self._rankings(ranker)[self._split(split)]
        return self.experiment.study.columns[genes[genes >= 0]]

    def predictions(self, ranker: str, classifier: str, size: int, split: int = 0) -> NDArray[np.object_]:
        """The classes that `ranker` and `classifier` predicted with `size` genes, for `test_rows(split)` in order."""
        trial = self._trial(OTHER_NAMES.get(ranker, ranker), classifier)
        numbers = trial["predictions"][self._split(split), _place(size, trial.sizes, "size")]
        return np.array(self.experiment.study.classes, object)[numbers[: len(self.test_rows(split))]]

    def estimate(self, progress: Progress | None = None, *, size: int | None = None) -> Estimate:
        """How well the whole procedure predicts new samples, by nested cross-validation.

        Args:
            progress: called with the share of the work that is done.
            size: estimate the most accurate panel of at most so many genes, not the chosen one. All sizes share
                the same folds, so only the first call takes time.

        Example:
            >>> result.estimate().score, result.estimate(size=8).score
        """
        self.configuration(size)  # refuses an impossible size before the long wait
        if size not in self._estimates:
            self._estimates[size] = estimate_of(self.experiment, *self._folds(progress), size)
        return self._estimates[size]

    def curve_points(self) -> list[CurvePoint]:
        """The nested estimate at every size: `size`, `score`, `low` and `high`."""
        return curve_of(self.experiment, self._folds()[0])

    def comparisons(self, progress: Progress | None = None) -> list[Comparison]:
        """The chosen panel against random genes, and against any covariates and published list, on the same folds.

        Args:
            progress: called with the share that is done of the extra run, without covariates, that they need.
        """
        if self._comparisons is None:
            experiment, genes_alone = self.experiment, None
            if experiment.plan.covariates:
                study = experiment.study
                bare = replace(study, covariates=Covariates(), covariate_values=study.covariate_values[:, :0])
                genes_alone = nest(experiment.on(bare), progress, by_batch=False)[0]
            self._comparisons = compare(experiment, self._folds()[0], genes_alone)
        return self._comparisons

    def permutation_test(self, count: int = 1000, progress: Progress | None = None) -> PermutationTest:
        """How often the sweep finds as good a best score when the labels are shuffled.

        Args:
            count: how many shuffles. Each costs one sweep.
            progress: called with the share of the work that is done.
        """
        return permutation_test(self.experiment, self.best.score, count, progress)

    def configuration(self, size: int | None = None) -> Configuration:
        """The chosen configuration, or the most accurate one of at most `size` genes."""
        return self.chosen if size is None else self._selection.at_most(whole_number("The size", size, 1))

    def fit(self, size: int | None = None) -> Fit:
        """`configuration(size)`, fitted on all samples and calibrated on the holdouts."""
        chosen = self.configuration(size)
        if chosen not in self._fits:
            self._fits[chosen] = fit_configuration(self.experiment, chosen, self._trials[chosen.method])
        return self._fits[chosen]

    def panel_genes(self) -> list[PanelGene]:
        """The chosen panel's genes, with what a laboratory needs to know of each."""
        return self._panel_genes

    def gene_frequencies(self) -> dict[str, float]:
        """The share of the holdouts whose chosen panel held each gene, most frequent first."""
        genes = np.argsort(-self._frequencies, kind="stable")[: np.count_nonzero(self._frequencies)]
        return dict(zip(self.experiment.study.gene_names(genes), self._frequencies[genes].tolist(), strict=True))

    @cached_property
    def stability(self) -> float:
        """The share of genes that panels from separate halves of the samples have in common: 1 for all, 0 by chance."""
        return stability(self.experiment, self.chosen)

    def _folds(self, progress: Progress | None = None) -> tuple[Nested, Nested | None]:
        if self._nested is None:
            self._nested = nest(self.experiment, progress)
        return self._nested

    @cached_property
    def _panel_genes(self) -> list[PanelGene]:
        return describe_genes(self.experiment.study, self.fit().genes, self._frequencies)

    @cached_property
    def _frequencies(self) -> NDArray[np.float64]:
        panels = self._rankings(self.chosen.ranker)[:, : self.chosen.size]
        return np.bincount(panels[panels >= 0], minlength=len(self.experiment.study.columns)) / len(panels)

    def _library_notes(self) -> list[str]:
        plan, dispatcher = self.experiment.plan, self.experiment.dispatcher
        names = [r for r in plan.rankers if plan.ranker(r).library] + [
            c for c in plan.classifiers if plan.classifier(c).library
        ]
        names = [name for name in dict.fromkeys(names) if name not in dict(plan.estimators)]
        if not names:
            return []
        if dispatcher.cluster and dispatcher.cluster.name == "cuda":
            return [f"cuML fits {' and '.join(names)} on GPU workers that have it, and scikit-learn elsewhere."]
        return [f"{library_name(dispatcher.device)} fits {' and '.join(names)}."]

    def _trial(self, ranker: str, classifier: str) -> Trial:
        _place((ranker, classifier), list(self._trials), "method")
        return self._trials[ranker, classifier]

    def _rankings(self, ranker: str) -> NDArray[Any]:
        rankers = [name for name, _ in self._trials]
        return list(self._trials.values())[_place(OTHER_NAMES.get(ranker, ranker), rankers, "ranker")]["rankings"]

    def _split(self, split: int) -> int:
        return _place(split, range(len(self.experiment.splits)), "split")


def _place(value: Any, choices: Any, kind: str) -> int:
    if value not in choices:
        raise InputError(f"This sweep has no {kind} {value!r}; it has {listing(dict.fromkeys(choices), 40)}.")
    return choices.index(value)
