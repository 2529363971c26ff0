"""Small studies, each run on the software GPU and on the CPU. A check yields what differed.

A team's size follows the data, so there are studies of few, of a typical number and of many samples. Each size is
compiled anew, which is most of the cost.
"""

from functools import partial
from unittest import mock

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

import fewgenes_gpu as fg
from fewgenes_gpu.classifiers import CLASSIFIERS
from fewgenes_gpu.data import sparse
from fewgenes_gpu.engine import svm
from fewgenes_gpu.execution import screen
from fewgenes_gpu.rankers import RANKERS, wrappers

from ..studies import planted

OWN_CLASSIFIERS = [name for name, classifier in CLASSIFIERS.items() if not classifier.library]
EVERY_METHOD = {"rankers": "all", "classifiers": OWN_CLASSIFIERS}
# A wrapper's search takes minutes to simulate on hundreds of samples.
NO_WRAPPERS = {
    "rankers": [name for name, ranker in RANKERS.items() if ranker.kind != "wrapper" and not ranker.library],
    "classifiers": [name for name in OWN_CLASSIFIERS if name != "cdmc"],
}
FEW_TEAMS = 3  # so that a team takes several problems, and reuses its scratch arrays
GENERATIONS = 4  # of a swarm; later ones run the same code


def study(samples, genes, missing):
    """Positive values, with twelve informative genes, a constant one, a repeated one and one with few levels."""
    X, y = planted(samples, genes, informative=12, missing=missing, seed=len(samples))
    X[:, -1] = 1
    X[:, -2] = X[:, 0]
    X[:, -3] = X[:, 1].round()
    return np.exp(X / 2), y


def on_both(device, *data, **options):
    """The sweep on `device`, and on the CPU."""
    with mock.patch.object(wrappers, "GENERATIONS", GENERATIONS):
        gpu = fg.sweep(*data, device=device, **options)
        cpu = fg.sweep(*data, device="cpu", **options)
    assert gpu.device == "cuda"
    return gpu, cpu


def differences(gpu, cpu):
    plan = cpu.experiment.plan
    for split in range(len(cpu.experiment.splits)):
        for ranker in plan.rankers:
            if not np.array_equal(gpu.ranking(ranker, split), cpu.ranking(ranker, split)):
                yield f"the ranking of {ranker} differs from the CPU's in split {split}"
        for ranker, classifier in plan.methods:
            for size in plan.sizes:
                which = (ranker, classifier, size, split)
                if not np.array_equal(gpu.predictions(*which), cpu.predictions(*which)):
                    yield f"the predictions of {ranker} with {classifier} differ from the CPU's in split {split}"
                    break


def sweeps(device, *, samples, genes, missing=0.0, teams=None, splits=2, sizes=(1, 2, 8, 45), **options):
    device.teams = teams or device.teams
    return differences(*on_both(device, *study(samples, genes, missing), splits=splits, sizes=sizes, **options))


def validation(device, **options):
    """The default methods, from the sweep to the panel."""
    X, y = study((11, 9), genes=40, missing=0.01)
    gpu, cpu = on_both(device, X, y, splits=3, sizes=[2, 5], **options)
    if not np.array_equal(gpu.estimate().predicted, cpu.estimate().predicted):
        yield "the validation's predictions differ from the CPU's"
    if not np.allclose(gpu.permutation_test(2).scores, cpu.permutation_test(2).scores, rtol=0, atol=1e-12):
        yield "the permuted scores differ from the CPU's"
    panels = gpu.panel(), cpu.panel()
    on_gpu, on_cpu = (panel.predict_proba(X) for panel in panels)
    if panels[0].genes != panels[1].genes:
        yield "the panel's genes differ from the CPU's"
    elif not np.allclose(on_gpu, on_cpu, rtol=0, atol=1e-9):
        yield "the panel's probabilities differ from the CPU's"


def batches_and_covariates(device, **options):
    X, y = study((24, 18), genes=40, missing=0.01)
    frame = pd.DataFrame(X, columns=[f"G{gene}" for gene in range(X.shape[1])])
    frame["age"] = np.random.default_rng(0).normal(60, 9, len(y))
    design = {"batch": np.arange(len(y)) % 2, "covariates": ["age"], "include": ["G20"]}
    return differences(*on_both(device, frame, y, splits=2, sizes=[2, 5], **design, **options))


def sparse_cells(device, **options):
    """The path of an atlas: the matrix stays sparse, and each split makes its own candidates dense."""
    X, y = study((24, 18, 12), genes=90, missing=0.0)
    counts = csr_array(np.random.default_rng(0).poisson(X / 2))
    with mock.patch.object(sparse, "MOST_DENSE", 1000), mock.patch.multiple(screen, PER_CLASS=1, FEWEST=30):
        settings = {"rankers": "discriminant", "classifiers": "lda", "splits": 2, "sizes": [2, 5]} | options
        gpu, cpu = on_both(device, counts, y, **settings)
        assert gpu.experiment.plan.screened == 30
        yield from differences(gpu, cpu)
        if not np.array_equal(gpu.estimate().predicted, cpu.estimate().predicted):
            yield "the validation's predictions differ from the CPU's"


def smo_alone(device, **options):
    """The SVM's fallback, which the other studies never need."""
    with mock.patch.object(svm, "ROUNDS", 0):
        settings = {"rankers": "svm-rfe", "classifiers": "svm", "splits": 1, "sizes": [2, 5]} | options
        yield from sweeps(device, samples=(21, 16), genes=20, **settings)


# Each takes a device, and options of `sweep` that replace its own.
CHECKS = {
    "two-classes": partial(sweeps, samples=(58, 44), genes=300, **EVERY_METHOD),
    "four-classes": partial(sweeps, samples=(42, 32, 24, 4), genes=300, missing=0.02, teams=FEW_TEAMS, **EVERY_METHOD),
    "few-samples": partial(sweeps, samples=(21, 16), genes=300, missing=0.02, teams=FEW_TEAMS, **EVERY_METHOD),
    "many-samples": partial(sweeps, samples=(230, 170), genes=400, missing=0.01, splits=1, **NO_WRAPPERS),
    "validation": validation,
    "batches-and-covariates": batches_and_covariates,
    "sparse-cells": sparse_cells,
    "smo-alone": smo_alone,
}
