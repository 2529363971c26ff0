"""What the nested estimate says, and all that must be said with it."""

from ..analysis.comparison import GENES_ALONE, Comparison
from ..analysis.estimate import Estimate
from ..analysis.rivals import COVARIATES, PUBLISHED, RANDOM
from ..analysis.sweep import Sweep
from ..support.errors import listing
from .formats import METRIC_NAMES, gap, score, series, with_interval

NOT_VALIDATED = "Not validated: there is no estimate of the accuracy on new samples."
# How a sentence names each rival, and what the panel's gain over it is due to.
RIVALS = {
    COVARIATES: ("the covariates alone", "the genes add"),
    GENES_ALONE: ("the genes alone", "the covariates add"),
    PUBLISHED: ("the published list", "the panel gains"),
    RANDOM: ("as many random genes", "the panel gains"),
}


def verdict(result: Sweep, estimate: Estimate) -> list[str]:
    """The headline first."""
    experiment, metric = result.experiment, result.experiment.settings.metric
    study = experiment.study
    figure = with_interval(estimate.score, estimate.low, estimate.high, metric)
    lines = [] if estimate.signal else [_no_signal(result, estimate)]
    lines.append(
        f"Estimated {METRIC_NAMES[metric]} on new samples: {figure}; "
        f"{baseline_name(result)} gives {score(estimate.baseline, metric)}."
    )
    if len(study.covariates):
        covariates = series(study.covariates.columns)
        lines.append(f"That is for the genes together with {covariates}, so a signal need not come from the genes.")
    if study.batches and estimate.signal:
        lines.append(f"The signal holds within the batches of {study.batches.source!r}.")
    if estimate.batch_left_out:
        lines.append(f"On a batch that the panel never saw: {with_interval(*estimate.batch_left_out, metric=metric)}.")
    if estimate.confounded and not is_confounded(estimate):
        lines.append(
            "Class and batch cannot be told apart for the classes that share no batch with another: "
            f"{listing(estimate.confounded, 20)}."
        )
    if study.include:
        lines.append(
            f"The estimate assumes that the included genes ({listing(study.gene_names(study.include))}) did not come "
            "from these samples. If you picked them by looking at these data, it is too high, and even noise can "
            "pass for a signal."
        )
    if estimate.too_small:
        lines.append(f"Classes too small to evaluate: {listing(estimate.too_small, 20)}.")
    return lines


def is_confounded(estimate: Estimate) -> bool:
    """Whether no batch holds more than one class."""
    return len(estimate.confounded) == len(estimate.recall)


def baseline_name(result: Sweep) -> str:
    if result.experiment.study.batches:
        return "predicting from the batch alone"
    return "always predicting the largest class"


def _no_signal(result: Sweep, estimate: Estimate) -> str:
    batches = result.experiment.study.batches
    if batches and is_confounded(estimate):
        reason = (
            f"class and batch cannot be told apart, as no batch of {batches.source!r} holds more than one class. "
            "The genes may differ by batch alone"
        )
    else:
        chance = f"what the batches of {batches.source!r} give by themselves" if batches else "chance"
        if result.experiment.study.is_swayed_by_depth:
            chance += ", among cells of the same sequencing depth"
        reason = (
            f"a balanced accuracy of {score(estimate.balanced_accuracy)} is not clearly above {chance} "
            f"(p = {estimate.p_value:.2f})"
        )
    return f"No reliable signal was found: {reason}. Do not rely on this panel."


def as_a_test(result: Sweep, estimate: Estimate) -> list[str]:
    """Sensitivity, specificity and AUC, if there is a class of interest."""
    auc = auc_of(estimate)
    if auc is None or estimate.sensitivity is None or estimate.specificity is None:
        return []
    lines = [
        f"With {estimate.positive} as the positive class: sensitivity {with_interval(*estimate.sensitivity)}, "
        f"specificity {with_interval(*estimate.specificity)}, AUC {auc}."
    ]
    if wanted := result.experiment.settings.sensitivity:
        lines.append(f"The threshold was set, on training samples, to aim at a sensitivity of {100 * wanted:g}%.")
    if score(estimate.auc or 0) == score(1) and min(estimate.sensitivity.value, estimate.specificity.value) < 1:
        lines.append("The probabilities put the samples in the right order; the errors come from the threshold.")
    return lines


def auc_of(estimate: Estimate) -> str | None:
    """The AUC with its interval."""
    if estimate.auc is None or estimate.auc_low is None or estimate.auc_high is None:
        return None
    return with_interval(estimate.auc, estimate.auc_low, estimate.auc_high, "auc")


def against(result: Sweep, c: Comparison) -> str:
    """The panel against one rival."""
    rival, gainer = RIVALS[c.rival]
    ours = "the panel"
    if len(result.experiment.study.covariates):
        ours = "genes and covariates together"
        if c.rival in (PUBLISHED, RANDOM):
            rival += " with the covariates"
    if result.experiment.settings.sensitivity and c.measure != "auc":
        ours += ", without the threshold"
    gain = gap(c.gain, c.gain_low, c.gain_high, c.measure)
    if c.gain_low > 0:
        judgement = "a clear gain"
    elif c.gain_high < 0:
        judgement = "a clear loss"
    else:
        judgement = "which could be chance"
    return (
        f"{score(c.score, c.measure)} for {rival}, against {score(c.panel_score, c.measure)} for {ours}: "
        f"{gainer} {gain}, {judgement}."
    )
