"""What a sweep returns."""

from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .analysis.sweep import Sweep
from .panel.making import make_panel
from .panel.panel import Panel
from .support.files import probability_headings

if TYPE_CHECKING:
    from pandas import DataFrame


class Result(Sweep):
    """A finished sweep: its choice, its estimate, its panels and its tables.

    Attributes:
        configurations: every ranker, classifier and size, with its selection score.
        best: the most accurate of them.
        shortlist: the ten most accurate that are smaller than the best, and not significantly worse.
        chosen: the one that the rule picks, or the most accurate within `panel_size`.

    Selection scores are optimistic, as they chose the winner. `estimate` gives the figure to report.
    """

    def panel(self, size: int | None = None) -> Panel:
        """A model for new samples, fitted on all of these.

        Args:
            size: give the most accurate panel of at most so many genes, not the chosen one.

        Example:
            >>> result.panel(size=8).predict_proba(new_samples)
        """
        return make_panel(self.experiment, self.fit(size))

    def curve(self) -> "DataFrame":
        """What each panel size would give on new samples: `size`, and the nested `score` with its `low` and `high`."""
        return _frame([point._asdict() for point in self.curve_points()])

    def configuration_table(self) -> "DataFrame":
        """`configurations`, one to a row."""
        return _frame(list(map(asdict, self.configurations)))

    def gene_table(self) -> "DataFrame":
        """`panel_genes()`, one to a row."""
        return _frame(list(map(asdict, self.panel_genes())))

    def comparison_table(self) -> "DataFrame":
        """`comparisons()`, one to a row."""
        return _frame(list(map(asdict, self.comparisons())))

    def prediction_table(self, size: int | None = None) -> "DataFrame":
        """Each sample's class, nested prediction and probabilities, for the chosen panel or one of at most `size`."""
        study, estimate = self.experiment.study, self.estimate(size=size)
        columns = {"sample": study.samples, "class": [study.classes[c] for c in study.labels]}
        chances = dict(zip(probability_headings(study.classes), estimate.probabilities.T, strict=True))
        return _frame({**columns, "predicted": estimate.predicted, **chances})

    def save(self, folder: str | PathLike[str], overwrite: bool = False) -> Path:
        """Write the results folder that the command line writes, with the nested estimate, and return its path.

        Args:
            folder: where to write. It is made if need be.
            overwrite: replace an earlier run's results there. No other file is ever replaced.

        Example:
            >>> result.save("results") / "report.html"
        """
        from .report.folder import save_results

        return save_results(self, folder, overwrite)

    def _repr_html_(self) -> str:
        from .report.notebook import summary_html

        return summary_html(self)


def _frame(content: Any) -> "DataFrame":
    from pandas import DataFrame

    return DataFrame(content)
