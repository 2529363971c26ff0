"""A result as a notebook shows it."""

from ..analysis.defaults import is_too_large_for_pairs
from ..analysis.methods import PAPER_METHODS
from ..analysis.selection import LEADER
from ..analysis.sweep import Sweep
from . import formats, verdict, wording
from .templating import fill


def _fits_at_once(sweep: Sweep) -> bool:
    """The default methods do, on a study of ordinary size."""
    return sweep.chosen.method in (LEADER, *PAPER_METHODS) and not is_too_large_for_pairs(sweep.experiment.study)


def summary_html(sweep: Sweep) -> str:
    """The verdict and the panel, as a piece of HTML. It runs no nested estimate, and fits no slow method."""
    estimate = sweep.estimate() if sweep.validated else None
    return fill(
        "notebook.html",
        result=sweep,
        study=sweep.experiment.study,
        lines=verdict.verdict(sweep, estimate) + verdict.as_a_test(sweep, estimate) if estimate else [],
        genes=sweep.panel_genes() if _fits_at_once(sweep) else [],
        formats=formats,
        wording=wording,
    )
