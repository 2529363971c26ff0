"""Every kernel gives one lane's answer with a warp or two of them, and has no data race."""

import copy
import inspect

import numpy as np
import pytest

import fewgenes_gpu as fg
from fewgenes_gpu.devices.base import arguments_in
from fewgenes_kernels import ordering
from fewgenes_kernels.svm import screen, solver, state

from ..studies import planted
from .launches import all_kernels, launch_of
from .lockstep import Lockstep
from .stand_in import StandIn, one_lane


def arrays_in(value):
    return [item for item in arguments_in(value) if isinstance(item, np.ndarray)]


def assert_same_answer(kernel, problems, teams, lanes, args, scratch, **options):
    alone, together = copy.deepcopy(args), copy.deepcopy(args)
    one_lane(kernel)((0, problems, 0), *alone)
    Lockstep().run(kernel, problems, teams, lanes, together, **options)
    names, changed = list(inspect.signature(kernel).parameters)[1:], False
    for name, before, want, got, skipped in zip(names, args, alone, together, scratch, strict=True):
        for old, a, b in zip(*map(arrays_in, (before, want, got)), strict=True) if not skipped else ():
            np.testing.assert_allclose(b, a, rtol=1e-7, atol=1e-7, err_msg=name)
            changed |= not np.array_equal(old, b, equal_nan=True)
    assert changed, "the launch did nothing"
    return dict(zip(names, together, strict=True))


@pytest.mark.parametrize("kernel", all_kernels(), ids=lambda kernel: kernel.__name__)
def test_kernel(kernel):
    problems, teams, lanes, args, scratch = launch_of(kernel)
    assert_same_answer(kernel, problems if problems < 40 else 3, teams, lanes, args, scratch)


@pytest.mark.parametrize("name", ["best_genes", "eliminate", "fit_pairs", "predominant_genes", "sample_distances"])
def test_two_warps_on_more_samples_than_a_warp_has_lanes(name):
    X, y = planted(samples=(18, 17), genes=5 if name == "eliminate" else 70, informative=5, effect=1.5, missing=0.02)
    device = StandIn(teams=1, record=True)
    fg.sweep(X, y, splits=1, sizes=[2, 4], device=device)
    kernel, problems, teams, _, args, scratch = next(launch for launch in device.launches if launch[0].__name__ == name)
    assert_same_answer(kernel, problems, teams, 64, args, scratch, backwards=True)


def test_the_fallback_solver(monkeypatch):
    X, y = planted(samples=(4, 3), genes=3, informative=2)
    device = StandIn(teams=1, record=True)
    fg.sweep(X, y, splits=1, rankers="relieff", classifiers="svm", sizes=[2, 3], device=device)
    monkeypatch.setattr(solver, "ROUNDS", 0)  # compiled code keeps its own value, so SMO is held against the active set
    assert_same_answer(*next(launch for launch in device.launches if launch[0].__name__ == "fit_pairs"))


def test_the_ways_for_many_samples(monkeypatch):
    X, y = planted(samples=(4, 3), genes=17, informative=2)
    device = StandIn(teams=1, record=True)
    fg.sweep(X, y, splits=1, rankers="svm-rfe", classifiers="knn", sizes=[17], device=device)
    monkeypatch.setattr(solver, "FACTOR_ROUNDS", 10)
    monkeypatch.setattr(screen, "FEW_SAMPLES", 0)
    after = assert_same_answer(*next(launch for launch in device.launches if launch[0].__name__ == "eliminate"))
    assert after["svms"].vectors[0, state.SEARCH].any()
    assert after["chains"].rough_duals[0, 1].any()


def test_a_missing_barrier_is_caught():
    with pytest.raises(AssertionError, match="lane"):
        assert_same_answer(ordering.best_genes, *launch_of(ordering.best_genes), sync=lambda: None)
