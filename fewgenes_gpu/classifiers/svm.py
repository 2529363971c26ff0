"""SVMs with C = 1, one for each pair of classes. At even odds, the two classes of a pair share their total C evenly."""

import math
from itertools import combinations, pairwise

import numpy as np

from fewgenes_kernels.algebra import Genes
from fewgenes_kernels.svm.classifier import Machines, Pairs, Sizes, fit_pairs
from fewgenes_kernels.svm.voting import vote
from fewgenes_kernels.team import WARP, Array, padded

from ..devices import Device, Scratch
from ..engine.svm import require_convergence, solver_for
from .base import Classifier, Model, Panels, scaled_queries


def class_pairs(classes: int) -> Array:
    """[pair, 2]: the classes of each machine, in a model's order."""
    return np.array(list(combinations(range(classes), 2)), np.int32)


def _linear(device: Device, counts: Array) -> Sizes:
    return Sizes(counts, radial=False, gammas=device.zeros((1, 1)))


def _fit(panels: Panels, sizes: Sizes) -> Model:
    device, xp, top = panels.device, panels.device.xp, panels.genes.shape[1]
    classes = class_pairs(panels.chunk.classes)
    samples = panels.class_sizes[:, classes].sum(2)
    offsets = np.pad(samples.cumsum(1), ((0, 0), (1, 0))).astype(np.int32)
    terms = int(offsets.max())
    size = padded(int(samples.max()))
    machines = Machines(
        offsets=device.upload(offsets),
        members=device.zeros((len(panels), terms), np.int32),
        duals=device.zeros((*sizes.counts.shape, terms)),
        bias=device.zeros((*sizes.counts.shape, len(classes))),
    )
    failures = device.zeros(samples.shape, np.int8)
    pairs = Pairs(device.upload(classes), panels.scaled, panels.starts, balanced=bool(panels.context.even_odds))
    copies = Genes(Scratch((top, size)), xp.zeros(top), xp.ones(top), listed=xp.arange(top, dtype=np.int32))
    products = Scratch((size, size) if sizes.radial else (1, 1))
    solver = solver_for(device, size)
    device.launch(fit_pairs, samples.size, machines, failures, pairs, sizes, solver, copies, products, lanes=size)
    require_convergence(failures)
    return {"mean": panels.mean, "scale": panels.scale, "support": panels.scaled, **machines._asdict()}


def _vote(out: Array, device: Device, model: Model, queries: Array, sizes: Sizes) -> None:
    machines = Machines(model["offsets"], model["members"], model["duals"], model["bias"])
    support, width = model["support"], queries.shape[2]
    scaled = scaled_queries(device, model, queries)
    sums = Scratch((2 if sizes.radial else 1, support.shape[2], width))
    verdicts = Scratch((math.comb(out.shape[2], 2), width))
    device.launch(vote, len(out), out, machines, sizes, support, scaled, sums, verdicts, lanes=4 * WARP)


class LinearSvm(Classifier):
    summary = "A linear SVM for each pair of classes"
    pairwise = True

    def fit(self, panels: Panels) -> Model:
        return _fit(panels, _linear(panels.device, panels.counts))

    def score(self, device: Device, model: Model, queries: Array, counts: Array, out: Array) -> None:
        _vote(out, device, model, queries, _linear(device, counts))

    def fit_for_storage(self, panels: Panels) -> Model:
        """Each pair's support vectors collapse into one, its weights, so that no sample's values are stored."""
        model = super().fit_for_storage(panels)
        support, members, duals = model["support"][0], model["members"][0], model["duals"][0, 0]
        weights = [support[:, members[a:b]] @ duals[a:b] for a, b in pairwise(model["offsets"][0])]
        count = len(weights)
        return {
            **model,
            "support": np.pad(np.transpose(weights), ((0, 0), (0, padded(count) - count)))[None],
            "offsets": np.arange(count + 1, dtype=np.int32)[None],
            "members": np.arange(count, dtype=np.int32)[None],
            "duals": np.ones((1, 1, count)),
        }


class RadialSvm(Classifier):
    summary = "An SVM with a Gaussian kernel for each pair of classes"
    pairwise = True

    def fit(self, panels: Panels) -> Model:
        """gamma is 1 over the summed variance of the panel's scaled genes, so that it suits every size."""
        xp = panels.device.xp
        squares = xp.einsum("pgs,pgs->pg", panels.scaled, panels.scaled).cumsum(1)
        variance = xp.take_along_axis(squares, panels.counts - 1, 1) / panels.starts[:, -1:]
        gamma = xp.ascontiguousarray(1 / xp.where(variance > 0, variance, 1.0))
        return {**_fit(panels, Sizes(panels.counts, radial=True, gammas=gamma)), "gamma": gamma}

    def score(self, device: Device, model: Model, queries: Array, counts: Array, out: Array) -> None:
        _vote(out, device, model, queries, Sizes(counts, radial=True, gammas=model["gamma"]))
