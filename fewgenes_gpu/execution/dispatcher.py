"""Cutting a batch of splits into chunks that fit in memory, and running them here or on a cluster."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..data.matrix import Floats
from ..data.splits import Ints, Splits
from ..devices import Cpu, Device
from ..engine.chunk import Chunk
from ..engine.matrix import Matrix
from ..engine.svm import least_scratch
from ..support.errors import InputError
from ..support.memory import in_units
from .evaluation import Advance, Detail, Outcome, Plan, evaluate, joined, ranked
from .journal import Journal
from .screen import Screen

Finished = Iterator[tuple[range, Outcome]]


class Remote(Protocol):
    """Other machines that hold the matrix, and run splits on it."""

    name: str
    description: str

    @property
    def teams(self) -> int:
        """How many splits run side by side, at least."""

    def run(self, splits: Splits, wanted: range, plan: Plan, detail: Detail, advance: Advance) -> Finished: ...


def cut(splits: range, most: int, multiple: int = 1) -> list[range]:
    """As few parts of at most `most` as will do, evenly; in multiples of `multiple` where they are that long."""
    multiple = multiple if multiple <= most else 1
    parts = math.ceil(len(splits) / (most // multiple * multiple))
    step = math.ceil(len(splits) / parts / multiple) * multiple
    return [splits[first : first + step] for first in range(0, len(splits), step)]


class Workspace(NamedTuple):
    """Some splits, and their matrix. It has these `columns` of the whole, and the plan goes by its own."""

    splits: Splits
    matrix: Matrix
    plan: Plan
    columns: Ints

    def in_whole(self, rankings: Ints) -> Ints:
        """Rankings of the matrix's columns, which may end in -1, as those of the whole."""
        return np.where(rankings >= 0, self.columns[rankings], -1).astype(rankings.dtype)


class Dispatcher:
    """A split's result does not depend on its chunk, so chunks may be of any size, anywhere, in any order."""

    def __init__(
        self,
        X: Floats | Screen,
        device: Device,
        send: Callable[[Floats | Screen], Remote] | None = None,
        checkpoints: Path | None = None,
    ) -> None:
        """`send` gives a matrix to a cluster, and `checkpoints` is a folder that keeps finished chunks."""
        self.X, self.device, self._send, self._checkpoints = X, device, send, checkpoints
        self.cluster = send(X) if send else None
        parts = (X.genes, X.covariates) if isinstance(X, Screen) else (X,)
        self.journal = Journal(checkpoints, *parts) if checkpoints else None
        self._matrix: Matrix | None = None

    def for_matrix(self, X: Floats | Screen) -> "Dispatcher":
        return Dispatcher(X, self.device, self._send, self._checkpoints)

    def __reduce__(self) -> tuple[Any, ...]:
        """A GPU or a cluster may be absent where a pickle is opened."""
        return Dispatcher, (self.X, Cpu())

    @property
    def matrix(self) -> Matrix:
        """All of X on the device."""
        assert not isinstance(self.X, Screen)
        if self._matrix is None:
            self._matrix = Matrix(self.X, self.device)
        return self._matrix

    @property
    def hardware(self) -> Device | Remote:
        return self.cluster or self.device

    def release(self) -> None:
        """Free the device's copy of the matrix. It is made again if needed."""
        self._matrix = None
        self.device.release()

    def workspaces(self, splits: Splits, plan: Plan) -> Iterator[Workspace]:
        """One for all splits; or if X is sparse, one for each, with the genes that its training rows chose."""
        if not isinstance(self.X, Screen):
            yield Workspace(splits, self.matrix, plan, np.arange(self.X.shape[1]))
            return
        for split in range(len(splits)):
            columns = self.X.candidates(splits.labels[split], splits.train[split], plan.screened, plan.include)
            matrix = Matrix(self.X.dense(columns), self.device)
            yield Workspace(splits[split : split + 1], matrix, plan.among(columns), columns)

    def rankings(self, splits: Splits, ranker: str, plan: Plan) -> list[Ints]:
        """Each split's columns, best first, as one ranker orders them on this machine."""
        found: list[Ints] = []
        for space in self.workspaces(splits, plan):
            lists = ranked(Chunk(space.matrix, space.splits, plan.classes), ranker, space.plan)
            found += [genes[genes >= 0] for genes in space.in_whole(self.device.download(lists))]
        return found

    def run(self, splits: Splits, plan: Plan, detail: Detail, advance: Advance) -> Outcome:
        pages = self.journal.pages(splits, plan, detail) if self.journal else None
        done = pages.read() if pages else {}
        advance(sum(map(len, done)))
        edges = [0, *(edge for part in done for edge in (part.start, part.stop)), len(splits)]
        for gap in filter(None, map(range, edges[::2], edges[1::2])):
            run = self.cluster.run if self.cluster else self._run_here
            for part, outcome in run(splits, gap, plan, detail, advance):
                done[part] = outcome
                if pages:
                    pages.write(part, outcome)
        return joined([done[part] for part in sorted(done, key=lambda part: part.start)])

    def _room(self, splits: Splits, plan: Plan) -> tuple[int, int, int]:
        """The bytes for the matrix, those for each split, and the most splits that a chunk may have."""
        screened = isinstance(self.X, Screen)
        samples, genes = self.X.shape
        if screened:
            genes = min(genes, plan.screened + len(plan.include))
        resident = Matrix.bytes_for(samples, genes, distances=plan.pairwise)
        each = plan.bytes_per_split(samples, genes, splits.tests.shape[1])
        least = resident + each + (least_scratch(samples, genes) if plan.pairwise else 0)
        if least > self.device.memory:
            advice = "Free some, raise --memory, or keep fewer genes."
            if plan.pairwise and samples > genes:
                advice = "Keep fewer samples, or leave out ReliefF and the SVMs, which compare every pair of them."
            raise InputError(
                f"A sweep of {samples:,} samples x {genes:,} genes needs {in_units(least)} of memory beyond "
                f"the data, and {in_units(self.device.memory)} is allowed on the {self.device.description}. {advice}"
            )
        return resident, each, 1 if screened else max(1, self.device.chunk_bytes(resident, each) // each)

    def _evaluate(self, splits: Splits, plan: Plan, detail: Detail, advance: Advance) -> Outcome:
        (space,) = self.workspaces(splits, plan)
        outcome = evaluate(space.matrix, splits, space.plan, detail, advance)
        if "rankings" in outcome:
            outcome["rankings"] = space.in_whole(outcome["rankings"])
        return outcome

    def _run_here(self, splits: Splits, wanted: range, plan: Plan, detail: Detail, advance: Advance) -> Finished:
        resident, each, most = self._room(splits, plan)
        while wanted:
            part = cut(wanted, most, self.device.teams)[0]
            self.device.scratch_bytes = min(self.device.scratch_bytes, self.device.memory - resident - len(part) * each)
            try:
                outcome = self._evaluate(splits[part.start : part.stop], plan, detail, advance)
            except MemoryError:  # CuPy's is one too: another program may have taken the GPU's memory meanwhile
                if len(part) == 1 and self.device.scratch_bytes == 0:
                    raise
                most, self.device.scratch_bytes = (
                    max(1, len(part) // 2),
                    self.device.scratch_bytes // 2 * (len(part) > 1),
                )
                continue
            yield part, outcome
            wanted = wanted[len(part) :]
