"""A run's methods, in the words of a paper."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ..analysis.comparison import GENES_ALONE, Comparison
from ..analysis.estimate import Estimate
from ..analysis.rivals import COVARIATES, PUBLISHED, RANDOM
from ..analysis.selection import ALPHA, LEADER, LEAST_LEAD, SHORTLIST
from ..analysis.sweep import Sweep
from ..data.study import Study
from ..support.errors import listing
from . import wording
from .findings import Findings
from .formats import counted, gap, score, series, with_interval
from .verdict import auc_of, baseline_name, is_confounded

MOST_CLASSES_NAMED = 8
REFERENCES = {
    "Bhalla and Agrawal, 2013": "Bhalla A, Agrawal RK (2013). Microarray gene-expression data classification using "
    "less gene expressions by combining feature selection methods and classifiers. International Journal of "
    "Information Engineering and Electronic Business 5(5). doi:10.5815/ijieeb.2013.05.06",
    "Guo et al., 2017": "Guo C, Pleiss G, Sun Y, Weinberger KQ (2017). On calibration of modern neural networks. "
    "Proceedings of Machine Learning Research 70, 1321-1330.",
    "Kuncheva, 2007": "Kuncheva LI (2007). A stability index for feature selection. Proceedings of the 25th IASTED "
    "International Multi-Conference: Artificial Intelligence and Applications, 390-395.",
    "Nadeau and Bengio, 2003": "Nadeau C, Bengio Y (2003). Inference for the generalization error. Machine Learning "
    "52. doi:10.1023/A:1024068626366",
}
# Other methods go by the names that select them.
METHOD_NAMES = {
    "discriminant": "forward selection for a linear discriminant",
    "lda": "shrunken linear discriminant analysis",
    "logistic": "penalised logistic regression",
    "relieff": "ReliefF",
    "gain-ratio": "gain ratio",
    "fcbf": "the fast correlation-based filter (FCBF)",
    "svm-rfe": "SVM recursive feature elimination (SVM-RFE)",
    "knn": "3-nearest neighbours",
    "naive-bayes": "Gaussian naive Bayes",
    "svm": "a linear support vector machine (C = 1)",
}
TRANSFORMS = {
    "none": "Expression values were used as supplied.",
    "log2": "Expression values were transformed to log2(x + 1).",
    "log-cpm": "Counts were transformed to log2(counts per million{over_unit} + 1).",
    "asinh": "Expression values were transformed to asinh(x / {unit:.4g}), a logarithm that takes zero and "
    "negative values.",
    "ct": "Ct values were negated, so that they rise with expression.",
}
TRANSFORMS_WITH_REFERENCE = {
    "none": "The mean of each sample's reference genes ({genes}) was subtracted from its values.",
    "log2": "Values were divided by the geometric mean of the sample's reference genes ({genes}), and transformed to "
    "log2(x / {unit:.4g} + 1).",
    "asinh": "Values were divided by the geometric mean of the sample's reference genes ({genes}), and transformed to "
    "asinh(x / {unit:.4g}).",
    "ct": "Each Ct value was subtracted from the mean Ct of the sample's reference genes ({genes}).",
}
TRANSFORMS_WITH_REFERENCE["log-cpm"] = TRANSFORMS_WITH_REFERENCE["log2"]
RULES = {
    "price": "A method's size was the one with the highest score, smoothed over neighbouring sizes, after subtracting "
    "{price} for each doubling of the panel.",
    "paper": "Of the configurations that had fewer genes than the best and were not significantly worse by the "
    f"corrected resampled t-test (two-sided, alpha = {ALPHA}; Nadeau and Bengio, 2003), the {SHORTLIST} with the "
    "highest scores were kept and the smallest of them was chosen, or the best if there was none.",
    "one-se": "The smallest configuration within one standard error of the best score was chosen, with the error "
    "corrected for overlapping training sets (Nadeau and Bengio, 2003).",
    "within": "The smallest configuration within {points} of the best score was chosen.",
}
RIVALS = {
    COVARIATES: "the covariates alone",
    GENES_ALONE: "the genes alone",
    PUBLISHED: "a published gene list",
    RANDOM: "random panels of the same size",
}


@dataclass(frozen=True)
class MethodsText:
    paragraph: str
    references: list[str]


def _named(*methods: str) -> str:
    return series(METHOD_NAMES.get(method, method) for method in methods)


def _each(*methods: str) -> str:
    return f"each of {_named(*methods)}" if len(methods) > 1 else _named(*methods)


def _genes(study: Study, summary: dict[str, Any]) -> Iterable[str]:
    data, settings = summary["data"], summary["settings"]
    sizes = data["classes"]
    if len(sizes) <= MOST_CLASSES_NAMED:
        classes = "; ".join(f"{name}, n = {size:,}" for name, size in sizes.items())
    else:
        classes = f"{len(sizes)} classes of {min(sizes.values()):,} to {max(sizes.values()):,} samples"
    yield (
        f"A gene panel was selected from {data['genes']:,} genes in {data['samples']:,} samples ({classes}) "
        "by comparing rankers, classifiers and panel sizes (Bhalla and Agrawal, 2013)."
    )
    transforms = TRANSFORMS_WITH_REFERENCE if study.reference else TRANSFORMS
    over_unit = "" if study.unit == 1 else f" / {study.unit:g}"
    yield transforms[study.transform].format(
        unit=study.unit, over_unit=over_unit, genes=series(study.reference or [""])
    )
    if study.reference and not study.preparation.candidates.reference:
        yield "The reference genes were chosen for their steadiness, and chosen anew within each validation fold."
    if study.preparation.needs_reads:
        yield f"Genes with too few reads to measure were set aside, which left {len(study.columns):,} candidates."
    if data["missing"]:
        yield "Missing values were replaced by the gene's mean in the training samples."
    if len(settings["exclude"]):
        yield f"The search left out {counted(len(settings['exclude']), 'gene')} ({listing(settings['exclude'])})."
    if settings["include"]:
        yield (
            f"Every panel was required to hold {listing(settings['include'], 50)}; the estimates assume that these "
            "genes did not come from an analysis of the same samples."
        )
    if study.symbols:
        yield "Of several probes for one gene, a panel took at most one."


def _design(study: Study) -> Iterable[str]:
    grouping = study.grouping
    if len(study.covariates):
        yield f"Every model also took the clinical covariates {series(study.covariates.columns)}."
    if grouping.source:
        groups = grouping.declared.max() + 1
        yield f"Samples were grouped by {grouping.source!r} ({groups} groups), and no split divided a group."
    if grouping.groups.max() < grouping.declared.max():
        yield (
            "Samples that were identical, or appeared to come from one individual, were kept on the same side of "
            f"every split ({grouping.groups.max() + 1:,} groups in all)."
        )
    if study.batches:
        yield (
            f"The samples came from {len(study.batches.names)} batches ({study.batches.source!r}), and the evidence "
            "for a signal was judged within batches."
        )
    if study.is_swayed_by_depth:
        yield "The evidence for a signal was judged among cells of nearly the same sequencing depth."


def _search(result: Sweep, settings: dict[str, Any]) -> Iterable[str]:
    experiment, ratio = result.experiment, result.experiment.splits.test_ratio
    sizes = sorted({min(size, len(experiment.study.columns)) for size in settings["sizes"]})
    span = f"{sizes[0]} to {sizes[-1]} genes" if len(sizes) > 1 else counted(sizes[0], "gene")
    yield (
        f"Panels of {span} were tried in {counted(settings['splits'], 'stratified random holdout')} of about "
        f"{ratio / (1 + ratio):.0%} of the samples."
    )
    rankers_of = defaultdict(list)  # by the classifiers that they ran with
    for ranker in experiment.plan.rankers:
        rankers_of[tuple(c for r, c in experiment.plan.methods if r == ranker)].append(ranker)
    pairings = (f"ranked by {_each(*rankers)}, and classified by {_each(*cs)}" for cs, rankers in rankers_of.items())
    if experiment.plan.screened:
        yield (
            f"In each split, the {experiment.plan.screened:,} genes that best told each class from the rest and from "
            "its closest classes, by their standardised differences, were kept as candidates."
        )
    yield f"Genes were {'; or '.join(pairings)}."
    if settings["control"]:
        yield f"The ranker bmi took {settings['control']} as the control class."
    yield "Scaling, ranking and fitting used each split's training samples alone."
    if experiment.plan.even_odds:
        yield "Classes were decided as if all were equally common."
    yield f"Each configuration was scored by its mean {wording.metric_name(result)} on the held-out samples."


def _choice(result: Sweep) -> Iterable[str]:
    settings, methods, chosen = result.experiment.settings, result.experiment.plan.methods, result.chosen
    if settings.rule == "price" or not settings.panel_size:
        points, price = (f"{n:g} percentage point{'' if n == 1 else 's'}" for n in (settings.points, settings.price))
        yield RULES[settings.rule].format(points=points, price=price)
    if settings.rule == "price" and len(methods) > 1:
        if LEADER in methods:
            yield (
                f"The linear discriminant was kept unless another method led it by at least {100 * LEAST_LEAD:g} "
                f"points, and significantly by the corrected resampled t-test (one-sided, alpha = {ALPHA} with "
                "Bonferroni's correction; Nadeau and Bengio, 2003)."
            )
        else:
            yield "The method with the highest such score was kept."
    if settings.panel_size:
        yield f"The most accurate panel of at most {counted(settings.panel_size, 'gene')} was taken."
    yield (
        f"The chosen configuration, {_named(chosen.ranker)} with {_named(chosen.classifier)}, was refitted on all "
        f"samples, giving a panel of {counted(len(result.panel_genes()), 'gene')}."
    )
    yield "Its scores became probabilities by temperature scaling on the held-out predictions (Guo et al., 2017)."
    if settings.sensitivity:
        yield (
            f"A sample was called {settings.positive} at a probability of {result.fit().calibration.threshold:.3g} or "
            f"more, a threshold set on held-out predictions for a sensitivity of {100 * settings.sensitivity:g}%."
        )
    if not math.isnan(result.stability):
        yield (
            "The consistency index of panels selected on separate halves of the samples was "
            f"{result.stability:.2f} (Kuncheva, 2007)."
        )


def _validation(result: Sweep, estimate: Estimate) -> Iterable[str]:
    metric, within = result.experiment.settings.metric, " within batches" if result.experiment.study.batches else ""
    yield (
        f"The whole procedure was validated by nested cross-validation with {len(estimate.choices)} stratified outer "
        f"folds, each of which repeated the selection on {counted(estimate.inner_splits, 'inner holdout')}; the same "
        "folds gave an estimate for each panel size."
    )
    figure = with_interval(estimate.score, estimate.low, estimate.high, metric)
    yield (
        f"The nested {wording.metric_name(result)} was {figure}, "
        f"against {score(estimate.baseline, metric)} for {baseline_name(result)}."
    )
    if estimate.sensitivity and estimate.specificity:
        yield (
            f"With {estimate.positive} as the positive class, the sensitivity was "
            f"{with_interval(*estimate.sensitivity)}, the specificity {with_interval(*estimate.specificity)}, the area "
            f"under the ROC curve of the pooled predictions {auc_of(estimate)}, and the Brier score "
            f"{estimate.brier:.3f}."
        )
    yield "Intervals used an effective sample size, reduced because predictions from different folds are correlated."
    if estimate.batch_left_out:
        yield f"With whole batches left out, the estimate was {with_interval(*estimate.batch_left_out, metric=metric)}."
    if is_confounded(estimate):
        yield "No batch held more than one class, so class and batch cannot be told apart."
    elif estimate.confounded:
        yield f"Class and batch cannot be told apart for {series(estimate.confounded)}, which shared no batch."
    if not estimate.signal:
        p_value = f"one-sided p = {estimate.p_value:.2f}"
        yield f"The balanced accuracy was not significantly above chance{within} ({p_value})."
    if estimate.too_small:
        yield f"Some classes were too small to evaluate: {series(estimate.too_small)}."


def _comparisons(comparisons: list[Comparison]) -> str:
    gains = (f"{gap(c.gain, c.gain_low, c.gain_high, c.measure)} over {RIVALS[c.rival]}" for c in comparisons)
    return f"On the same folds, and with bootstrap intervals, the panel gained {series(gains)}."


def methods_paragraph(findings: Findings, summary: dict[str, Any]) -> MethodsText:
    result, settings, study = findings.result, summary["settings"], findings.result.experiment.study
    sentences = [*_genes(study, summary), *_design(study), *_search(result, settings), *_choice(result)]
    if findings.estimate:
        sentences += _validation(result, findings.estimate)
        sentences.append(_comparisons(wording.by_own_metric(result, findings.comparisons)))
    else:
        sentences.append(
            "The procedure was not validated, and its selection scores overstate its performance on new samples."
        )
    if test := findings.permutation:
        sentences.append(
            f"The best selection score was compared with those of {counted(len(test.scores), 'repetition')} of the "
            f"whole search on labels permuted{' within batches' if study.batches else ''} (p = {test.p_value:.3g})."
        )
    product, *libraries = (f"{name} {version}" for name, version in summary["versions"].items())
    sentences.append(
        f"The analysis used {product} on the {'CPU' if result.device == 'cpu' else 'GPU'} with random seed "
        f"{settings['seed']} (installed: {', '.join(libraries)})."
    )
    paragraph = " ".join(sentences)
    return MethodsText(paragraph, [reference for citation, reference in REFERENCES.items() if citation in paragraph])
