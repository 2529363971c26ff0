"""The matrix on a device, with what every split can share."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fewgenes_kernels import mdl
from fewgenes_kernels.distances import Base, Gaps
from fewgenes_kernels.sorted_walk import Sorted, mark_steps
from fewgenes_kernels.team import Array, padded

from ..devices import Device, Scratch


class Matrix:
    """`values` is [gene, sample], with rows padded by NaN. Nothing here depends on labels."""

    def __init__(self, X: NDArray[np.float64], device: Device) -> None:
        self.device = device
        self.samples, self.genes = X.shape
        self.values = device.empty((self.genes, padded(self.samples)))
        self.missing = device.zeros((self.genes,), np.int32)
        self.base_distances: dict[bool, Base] = {}

        def transpose(genes: slice) -> None:
            block = device.xp.asarray(X[:, genes])
            self.values[genes, : self.samples], self.values[genes, self.samples :] = block.T, np.nan
            self.missing[genes] = device.xp.isnan(block).sum(0, np.uint16)

        device.for_blocks(self.genes, 8 * self.samples, transpose)

    @staticmethod
    def bytes_for(samples: int, genes: int) -> int:
        """The values, their order, and both kinds of distance."""
        return 10 * genes * padded(samples) + 16 * padded(samples) ** 2

    @cached_property
    def few_gaps(self) -> Array:
        """[gene]: whether it is cheaper to patch a gene's gaps for each split than to add the gene anew."""
        return self.missing <= self.samples // 10

    @cached_property
    def gaps(self) -> Gaps | None:
        """The missing values of the genes with few."""
        xp = self.device.xp
        genes = xp.flatnonzero(self.few_gaps & (self.missing > 0))
        if not len(genes):
            return None
        missing = self.device.zeros((self.samples, len(genes)), bool)

        def find(some: slice) -> None:
            missing[:, some] = xp.isnan(self.values[genes[some], : self.samples]).T

        self.device.for_blocks(len(genes), 8 * self.samples, find)
        samples, places = xp.nonzero(missing)
        return Gaps(xp.searchsorted(samples, xp.arange(self.samples + 1)), genes[places])

    @cached_property
    def sorted(self) -> Sorted:
        device, xp = self.device, self.device.xp
        ranked = device.zeros((self.genes, self.samples), np.uint16)

        def sort(genes: slice) -> None:  # fmin turns NaN into infinity, which sorts several times faster
            ranked[genes] = xp.argsort(xp.fmin(self.values[genes, : self.samples], np.inf), axis=1)

        device.for_blocks(self.genes, 16 * self.samples, sort)
        result = Sorted(self.values, ranked, device.zeros((self.genes,), np.int32))
        device.launch(mark_steps, self.genes, result, Scratch((self.samples,), np.uint16))
        return result

    @cached_property
    def tables(self) -> mdl.Tables:
        count = np.arange(self.samples + 2)
        log = np.log(np.maximum(count, 1))
        t_log_t = np.rint(count * log * mdl.UNIT).astype(np.int64)
        class_price = count * np.log(3) + np.log1p(-2 * 3.0 ** -np.maximum(count, 1))
        return mdl.Tables(*map(self.device.upload, (t_log_t, np.diff(t_log_t), log, class_price)))
