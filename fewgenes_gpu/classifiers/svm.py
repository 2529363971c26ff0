"""The linear SVM with C = 1, one for each pair of classes."""

from itertools import combinations, pairwise

import numpy as np

from fewgenes_kernels.algebra import Genes
from fewgenes_kernels.svm.classifier import Machines, fit_pairs, vote
from fewgenes_kernels.team import Array, padded

from ..devices import Device, Scratch
from ..engine.svm import require_convergence, solver_scratch
from .base import Classifier, Model, Panels, scaled_queries


def class_pairs(classes: int) -> Array:
    return np.array(list(combinations(range(classes), 2)), np.int32)


class LinearSvm(Classifier):
    def fit(self, panels: Panels) -> Model:
        device, xp, top, sizes = panels.device, panels.device.xp, panels.genes.shape[1], panels.counts.shape[1]
        pairs = class_pairs(panels.chunk.classes)
        samples = panels.chunk.class_sizes[:, pairs].sum(2)
        offsets = np.pad(samples.cumsum(1), ((0, 0), (1, 0))).astype(np.int32)
        terms, size = int(offsets.max()), padded(int(samples.max()))
        machines = Machines(
            pairs=device.upload(pairs),
            offsets=device.upload(offsets),
            members=device.zeros((len(panels), terms), np.int32),
            duals=device.zeros((len(panels), sizes, terms)),
            bias=device.zeros((len(panels), sizes, len(pairs))),
        )
        failures = device.zeros(samples.shape, np.int8)
        plain = Genes(panels.scaled[0], xp.zeros(top), xp.ones(top), xp.arange(top, dtype=np.int32))
        device.launch(
            fit_pairs,
            samples.size,
            *(machines, failures, panels.scaled, panels.chunk.training.starts, panels.counts, plain),
            *(solver_scratch(size), Scratch((top, size))),
            lanes=size,
        )
        require_convergence(failures)
        fitted = {name: getattr(machines, name) for name in Machines._fields[1:]}
        return {"mean": panels.mean, "scale": panels.scale, "support": panels.scaled, **fitted}

    def score(self, device: Device, model: Model, queries: Array, counts: Array, out: Array) -> None:
        machines = Machines(device.upload(class_pairs(out.shape[2])), *(model[name] for name in Machines._fields[1:]))
        support, sums = model["support"], Scratch((model["support"].shape[2], queries.shape[2]))
        device.launch(vote, len(out), out, machines, support, scaled_queries(device, model, queries), counts, sums)

    def for_storage(self, model: Model) -> Model:
        """Each pair's support vectors collapse into one, its weights, so that no sample's values are stored."""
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
