"""Some splits on a device, with the statistics of their training rows that methods share."""

from functools import cached_property
from typing import Any

import numpy as np

from fewgenes_kernels import mdl, redundancy
from fewgenes_kernels.moments import Moments, Training, gene_moments
from fewgenes_kernels.ordering import best_genes, first_distinct
from fewgenes_kernels.team import Array, padded

from ..devices import Scratch
from .matrix import Matrix
from .splits import Splits

CACHE_BYTES = 2**19


class Chunk:
    """Arrays of [split, gene] are `width` wide: the genes, padded to whole tiles."""

    def __init__(self, matrix: Matrix, splits: Splits, classes: int) -> None:
        self.matrix, self.splits, self.classes, self.device = matrix, splits, classes, matrix.device
        self.width = -(-matrix.genes // self.device.tile) * self.device.tile
        by_class = np.where(splits.train, splits.labels, classes).astype(np.int16)
        cells = by_class + (classes + 1) * np.arange(len(splits))[:, None]
        self.class_sizes = np.bincount(cells.ravel(), minlength=len(splits) * (classes + 1)).reshape(-1, classes + 1)
        self.class_sizes = self.class_sizes[:, :classes]
        self.training = Training(
            labels=self.device.upload(np.where(splits.train, by_class, np.int16(-1))),
            rows=self.device.upload(np.argsort(by_class, axis=1, kind="stable").astype(np.int32)),
            starts=self.device.upload(np.pad(self.class_sizes.cumsum(1), ((0, 0), (1, 0))).astype(np.int32)),
        )

    def __len__(self) -> int:
        return len(self.splits)

    def per_gene(self, dtype: Any = np.float64) -> Array:
        return self.device.zeros((len(self), self.width), dtype)

    def launch_on_tiles(self, kernel: Any, *args: Any, copies: tuple[int, ...] = (), split_bytes: int = 0) -> None:
        """Run a kernel whose problems are tiles of genes, each for a group of splits.

        There are enough groups to fill the device, and to keep the `split_bytes` of a group's splits in cache.
        """
        tiles = self.width // self.device.tile
        groups = min(len(self), max(-(-4 * self.device.teams // tiles), len(self) * split_bytes // CACHE_BYTES))
        scratch = Scratch((*copies, self.matrix.samples, self.device.tile))
        self.device.launch(kernel, tiles * groups, *args, groups, scratch)

    @cached_property
    def moments(self) -> Moments:
        result = Moments(*(self.per_gene() for _ in Moments._fields))
        self.launch_on_tiles(gene_moments, result, self.matrix.values, self.training)
        return result

    @cached_property
    def cuts(self) -> mdl.Cuts:
        places = self.device.zeros((len(self), self.matrix.genes, self.matrix.samples // 64 + 1), np.int64)
        result = mdl.Cuts(self.per_gene(np.int32), self.per_gene(), self.per_gene(), places)
        self.device.launch(
            mdl.cut_genes,
            len(self) * -(-self.matrix.genes // mdl.BLOCK),
            *(result, self.matrix.sorted, self.moments.mean, self.training, self.matrix.tables),
            Scratch((3, padded(self.matrix.samples + 1)), np.int64, per_lane=True),
            Scratch((3, padded(self.classes) + 8), np.int64, per_lane=True),
            lanes=mdl.BLOCK,
        )
        return result

    @cached_property
    def bins(self) -> redundancy.Bins:
        device, cuts, trained = self.device, self.cuts.count, self.splits.train
        members = (cuts > 0).sum(1)
        most_members, most_sets = device.download(device.xp.stack([members, members + cuts.sum(1)]).max(1)).tolist()
        result = redundancy.Bins(
            count=device.zeros((len(self),), np.int32),
            genes=device.zeros((len(self), most_members + 1), np.int32),
            starts=device.zeros((len(self), most_members + 1), np.int32),
            sets=device.zeros((len(self), most_sets + 1, -(-int(trained.sum(1).max()) // 64)), np.int64),
        )
        places = device.upload(np.where(trained, trained.cumsum(1) - 1, -1).astype(np.int16))
        device.launch(
            redundancy.gather_bins,
            len(self),
            *(result, self.cuts, self.matrix.sorted, self.moments.mean, places),
            Scratch((self.width,)),
            Scratch((self.matrix.samples + 1,), np.int32, per_lane=True),
            lanes=self.matrix.genes,
        )
        return result

    @cached_property
    def class_entropy(self) -> Array:
        """[split, 1], in nats."""
        shares = self.class_sizes / self.class_sizes.sum(1, keepdims=True)
        return self.device.upload(-(shares * np.log(np.where(shares > 0, shares, 1))).sum(1, keepdims=True))

    def best_genes(self, scores: Array, top: int) -> Array:
        """[split, top]: the genes with the highest scores, in order, under the tie rule."""
        out, genes = self.device.zeros((len(self), top), np.int32), self.matrix.genes
        scratch = Scratch((2, self.width)), Scratch((self.width,), np.int32)
        self.device.launch(best_genes, len(self), out, scores, self.moments.explained, genes, *scratch, lanes=genes)
        return out

    def first_distinct(self, candidates: Array, top: int) -> Array:
        """[split, top]: each row's genes without repeats or gaps, then -1."""
        out, seen = self.device.zeros((len(self), top), np.int32), Scratch((self.width,), np.int32)
        self.device.launch(first_distinct, len(self), out, self.device.xp.ascontiguousarray(candidates), seen)
        return out
