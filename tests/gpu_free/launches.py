"""Real launches of every kernel, recorded from tiny sweeps, for the checks to replay."""

import importlib
import inspect
import pkgutil
from functools import cache

import numpy as np

import fewgenes_gpu as fg
import fewgenes_kernels

from ..studies import planted
from .stand_in import StandIn


def all_kernels():
    """A kernel is a function whose first parameter is `work`."""
    names = [m.name for m in pkgutil.walk_packages(fewgenes_kernels.__path__, "fewgenes_kernels.")]
    modules = [importlib.import_module(name) for name in names if ".targets" not in name and ".team" not in name]
    functions = {value for module in modules for value in vars(module).values() if inspect.isfunction(value)}
    kernels = [f for f in functions if f.__code__.co_varnames[:1] == ("work",) and not f.__module__.endswith(".team")]
    return sorted(kernels, key=lambda kernel: kernel.__name__)


@cache
def _recorded():
    device = StandIn(teams=2, record=True)
    options = {"splits": 2, "sizes": [1, 3, 5], "device": device}
    X, y = planted(samples=(13, 3, 2), genes=7, informative=4, effect=2.0, missing=0.05)
    fg.sweep(X, y, rankers="all", classifiers="all", **options)
    X, y = planted(samples=(6, 5), genes=7, informative=4, effect=2.0)
    fg.sweep(np.exp(X), y, rankers="all", classifiers="all", **options)
    return device.launches


def launch_of(kernel):
    """(problems, teams, lanes, args, which are scratch) of a launch, with several problems if there is one."""
    launches = [launch[1:] for launch in _recorded() if launch[0] is kernel]
    assert launches, "no sweep launches this kernel"
    return max(launches, key=lambda launch: launch[0] > 1)
