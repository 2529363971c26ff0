"""The sweep itself: every method on every holdout."""

import logging
import time

from ..execution.evaluation import Detail
from ..support.progress import Progress, counting
from .defaults import is_too_large_for_pairs
from .experiment import Experiment
from .nested import INNER_SPLITS
from .selection import LEADER
from .trials import Trials

LONG_SECONDS = 60


def run_holdouts(experiment: Experiment, progress: Progress | None) -> Trials:
    """Slow methods on a large cohort start with the holdouts that run side by side, whose time foretells the rest."""
    splits, advance = experiment.splits, counting(progress, len(experiment.splits))
    if not is_too_large_for_pairs(experiment.study) or experiment.plan.methods == (LEADER,):
        return experiment.run(splits, Detail.PREDICTIONS, advance)
    few = min(experiment.dispatcher.hardware.teams, len(splits))
    began = time.perf_counter()
    first = experiment.run(splits[:few], Detail.PREDICTIONS, advance)
    seconds = (time.perf_counter() - began) * len(splits) / few
    if seconds * (1 + INNER_SPLITS) > LONG_SECONDS:
        logging.getLogger("fewgenes_gpu").warning(
            "These methods take about %.1f minutes on this cohort, and their nested estimate %.1f more.",
            seconds / 60,
            seconds * INNER_SPLITS / 60,
        )
    if few == len(splits):
        return first
    rest = experiment.run(splits[few:], Detail.PREDICTIONS, advance)
    return {method: trial.followed_by(rest[method]) for method, trial in first.items()}
