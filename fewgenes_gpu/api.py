"""The sweep."""

from collections.abc import Iterable, Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from .analysis import defaults
from .analysis.experiment import HOLDOUTS, Experiment, matrix_of, plan_on
from .analysis.holdouts import run_holdouts
from .analysis.methods import Methods, Names
from .analysis.selection import LEADER
from .analysis.settings import PRESETS, PRICE, Settings, leader_sizes, panel_sizes
from .data.names import find_genes, listed
from .data.splits import Ints, Splits
from .data.study import GeneNames, Study, prepare
from .devices import Device, open_device
from .execution.cluster import Cluster, connect
from .execution.dispatcher import Dispatcher
from .execution.evaluation import Plan
from .execution.first_run import compiling_ahead
from .result import Result
from .support.checks import one_of, whole_number
from .support.errors import InputError, listing
from .support.memory import parse_memory
from .support.progress import Progress
from .support.threads import one_blas_thread


@one_blas_thread()
def sweep(
    X: Any,
    y: Any = None,
    *,
    preset: str | None = None,
    panel_size: int | None = None,
    positive: Any = None,
    sensitivity: float | None = None,
    groups: Any = None,
    batch: Any = None,
    covariates: Any = None,
    compare: GeneNames = None,
    genes: Iterable[str] | None = None,
    symbols: Mapping[str, str] | None = None,
    include: GeneNames = None,
    exclude: GeneNames = None,
    transform: str | None = None,
    reference_genes: GeneNames = None,
    rankers: Names = None,
    classifiers: Names = None,
    control: Any = None,
    sizes: int | Iterable[int] | None = None,
    splits: int | Iterable[Iterable[int]] | None = None,
    seed: int = 0,
    metric: str | None = None,
    rule: str | None = None,
    price: float | None = None,
    points: float = 1.0,
    device: str | Device = "auto",
    memory: int | str | None = None,
    client: Any = None,
    checkpoints: str | PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Result:
    """Score every ranker, classifier and panel size on repeated holdouts, and choose a small panel.

    Args:
        X: a `Dataset`, a DataFrame, an AnnData, an array or a sparse matrix: samples x genes, with NaN for gaps.
        y: a class for each sample, or None for one to leave out; or the name of the column that has them. A
            `Dataset` brings its own.
        preset: "paper" gives the methods, rule, metric and transform of Bhalla and Agrawal (2013).
        panel_size: choose the most accurate panel of at most so many genes.
        positive: the class of interest. Of two, the default is the one not called normal, control or the like.
        sensitivity: set the threshold so that this share of the positive class is found, such as 0.9.
        groups: samples to keep on one side of every split, as a value for each or a column's name. They add to the
            repeated individuals that are found in the data; "none" turns all of that off.
        batch: each sample's site, plate or run, as values or a column's name. By default such a column is
            recognised; "none" turns that off.
        covariates: the names of clinical columns, which enter the model without counting as genes.
        compare: the genes of a published list, for `result.comparisons()`.
        genes: search only among these, such as the genes that another platform has.
        symbols: the gene that each probe measures. A panel then spends one place on a gene.
        include, exclude: genes, by name or index, that every panel must hold or must not.
        transform: "none", "log2", "log-cpm", "asinh", or "ct" for qPCR cycles. By default counts get "log-cpm",
            and other heavy-tailed values "asinh".
        reference_genes: "auto" or a list: normalise each sample to these few, for a targeted assay.
        rankers, classifiers: names, "all", or scikit-learn or cuML estimators, alone or in a list. If only one side
            is named, the other is the paper's. The default is the linear methods and the paper's twelve.
        control: the class that the ranker "bmi" takes as the controls. The default is the one that is not positive.
        sizes: the panel sizes, or one number that caps them. The default runs from 1 to 200.
        splits: how many stratified 90/10 holdouts to draw, or each split's test rows. The default is 50, and fewer
            above 1,000 samples.
        seed: fixes every random choice.
        metric: "accuracy", "balanced-accuracy" or "auc". The default is balanced if the classes are unequal.
        rule: "price", "paper", "one-se" or "within". The default is "price" if discriminant + lda runs without the
            preset, and otherwise "paper".
        price: for the rule "price", the percentage points that doubling the panel must gain. The default is 1.6.
        points: for the rule "within", the percentage points that may be lost against the best.
        device: "auto", "cpu" or "cuda".
        memory: how much the sweep may use beyond the data, in bytes or as "8GB". The default is most of what is free.
        client: a `distributed.Client`, a cluster or a scheduler's address, to run with Dask.
        checkpoints: a folder that keeps finished chunks, so that the same call goes on from them after a stop.
        progress: called with the share of the work that is done.

    Example:
        >>> result = sweep(load("leukaemia.arff"))
        >>> result.estimate().score, result.panel().genes
    """
    paper = preset is not None and one_of("preset", preset, PRESETS) == "paper"
    methods, allowed = Methods(rankers, classifiers, paper), parse_memory(memory)
    hardware = open_device("auto" if client is not None and device == "cuda" else device, allowed)
    study = prepare(
        X, y, groups, include, exclude, transform,
        batch=batch, covariates=covariates, reference_genes=reference_genes, genes=genes, symbols=symbols, paper=paper,
    )  # fmt: skip
    methods.suit(study)
    notes = list(methods.notes)
    if metric is None:
        metric = "accuracy" if paper else defaults.metric_for(study)
        if metric != "accuracy":
            notes.append("The classes are unequal, so each counts the same: the metric is the balanced accuracy.")
    if rule is None:
        rule = "price" if LEADER in methods.pairs and not paper else "paper"
    positive = defaults.positive_class(positive, study.classes)
    settings = Settings(
        seed, metric, rule, points, PRICE if price is None else price, panel_size, positive, sensitivity, preset
    )
    if splits is None:
        splits = defaults.PAPER_HOLDOUTS if paper else defaults.holdouts_for(study)
        if splits < defaults.PAPER_HOLDOUTS:
            notes.append(f"With so many samples, {splits} holdouts are precise enough.")
    chosen_splits = _splits(splits, study, settings)
    ever_trains = np.asarray(chosen_splits.train.any(axis=0))
    if isinstance(splits, Iterable) and not ever_trains.all():  # the other rows are the user's test set
        study = study.learnt_from(ever_trains)
    sizes = list(sizes) if isinstance(sizes, Iterable) and not isinstance(sizes, str) else sizes
    plan = Plan(
        methods=methods.pairs,
        sizes=panel_sizes(sizes, len(study.include)),
        classes=len(study.classes),
        balanced=metric == "balanced-accuracy",
        even_odds=metric != "accuracy" and not paper,
        auc_of=study.classes.index(str(positive)) if metric == "auc" else None,
        seed=settings.seed,
        control=defaults.control_class(control, study.classes, positive),
        estimators=tuple(methods.estimators.items()),
    )
    plan = plan_on(study, plan)
    if plan.screened:
        notes.append(
            f"The matrix stays sparse: in each split, the methods choose among the {plan.screened:,} genes that best "
            "mark the classes in its training samples."
        )
    compared = _published(compare, study, notes)
    send = (
        partial(Cluster, connect(client), device=getattr(device, "name", str(device)), memory=allowed)
        if client
        else None
    )
    experiment = Experiment(
        study=study,
        settings=settings,
        plan=plan,
        splits=chosen_splits,
        dispatcher=Dispatcher(matrix_of(study), hardware, send, Path(checkpoints) if checkpoints else None),
        leader_sizes=leader_sizes(sizes, plan.sizes, settings.panel_size),
        compared=compared,
        notes=tuple(notes),
    )
    with compiling_ahead(hardware, plan):
        return Result(experiment, run_holdouts(experiment, progress))


def _published(compare: GeneNames, study: Study, notes: list[str]) -> tuple[str, ...]:
    """The study's names for the genes of a list, which may give their symbols. Adds a note on those that it lacks."""
    if not listed(compare):
        return ()
    columns = find_genes(compare, study.data.genes, study.symbol_of)
    candidates = set(study.columns.tolist())
    found = tuple(study.data.genes[column] for some in columns.values() for column in some if column in candidates)
    absent = [gene for gene, some in columns.items() if candidates.isdisjoint(some)]
    if not found:
        raise InputError(f"None of the genes to compare with is measured in the data: {listing(absent)}.")
    if absent:
        notes.append(f"The list to compare with has {len(absent)} genes that are not measured here: {listing(absent)}.")
    return found


def _splits(splits: int | Iterable[Iterable[int]], study: Study, settings: Settings) -> Splits:
    if isinstance(splits, Iterable):
        return Splits.given(study.labels, _test_rows(splits, study))
    return settings.holdouts(
        study.labels, study.grouping.groups, whole_number("splits", splits, 1), settings.random(HOLDOUTS)
    )


def _test_rows(splits: Iterable[Iterable[int]], study: Study) -> list[Ints]:
    """The user's test rows, renumbered among the labelled samples."""
    tests: list[Ints] = []
    groups = study.grouping.declared
    for number, given in enumerate(splits):
        rows = np.array(list(given) if isinstance(given, Iterable) else given, dtype=object)
        valid = rows.ndim == 1 and all(isinstance(row, int | np.integer) and not isinstance(row, bool) for row in rows)
        if not valid or not np.isin(rows, study.rows).all() or not 0 < len(set(rows)) == len(rows) < len(study.rows):
            raise InputError(f"Split {number} must list distinct rows of labelled samples: at least one, but not all.")
        tests.append(np.searchsorted(study.rows, rows.astype(int)))
        if np.isin(groups[tests[-1]], np.delete(groups, tests[-1])).any():
            raise InputError(f"Split {number} has a group of {study.grouping.source!r} on both sides.")
    if not tests:
        raise InputError("No split is given.")
    return tests
