"""Chunks on a Dask cluster. Each worker runs them on its GPU if it has one; `worker.py` is that side."""

import logging
import math
import uuid
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from typing import Any

from ..data.splits import Splits
from ..devices import open_device
from ..support.errors import InputError, listing
from ..support.version import __version__
from . import worker
from .dispatcher import Dispatcher, Finished, cut
from .evaluation import Advance, Detail, Plan

PATIENCE = 5  # seconds, for the scheduler to answer
TASKS_PER_THREAD = 4  # so that workers finish together
MOST_SPLITS = {"cpu": 64, "cuda": 2048}  # in a task, which is what a killed worker loses
MOST_FRUITLESS_ROUNDS = 5
LOSING_WORKERS = "The cluster keeps losing its workers. See their logs; they may lack memory."

log = logging.getLogger("fewgenes_gpu")


def connect(client: Any) -> Any:
    """A `distributed.Client`: from one, from a cluster such as `LocalCluster`, or from a scheduler's address."""
    try:
        import distributed
    except ImportError:
        raise InputError('A cluster needs Dask. In a clone of fewgenes-gpu, run pip install ".[dask]".') from None
    if isinstance(client, distributed.Client):
        return client
    target = client if isinstance(client, distributed.deploy.Cluster) else str(client)
    try:
        return distributed.Client(target, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {client}: {error}.") from None


class Cluster:
    """Runs the chunks of one matrix. Workers may come and go, and each is sent the matrix once.

    Args:
        client: anything that `connect` takes. Several matrices can share one client. Once it closes, work runs here.
        X: the matrix, samples x genes.
        device: "auto", "cpu" or "cuda", for the workers.
        memory: the bytes that a worker may use, if not what is free.

    Example:
        >>> Dispatcher(X, Cpu(), send=partial(Cluster, connect(LocalCluster()), device="auto", memory=None))
    """

    def __init__(self, client: Any, X: Any, device: str, memory: int | None) -> None:
        self.client = connect(client)
        self._X, self._device, self._memory = X, device, memory
        self._sent: Any = None  # the future of the matrix
        self._key = ""  # its name in Dask
        self._holders: set[str] = set()  # the workers that have been given it
        devices = []
        if self._threads() is not None:
            _keeps_a_worker = self._await_worker()
            devices = list(self._check_workers().values())
        self.name = "cuda" if "cuda" in devices else "cpu"
        self.description = f"Dask cluster, {len(devices)} workers, {devices.count('cuda')} with a GPU"

    def _await_worker(self) -> Any:
        """An adaptive cluster starts a worker only for a task, and keeps it while the task's future lives."""
        probe = self.client.submit(int, pure=False)
        try:
            probe.result(PATIENCE)
        except TimeoutError:
            log.warning("Waiting for a free worker on the Dask cluster. Ctrl-C stops the wait.")
            probe.result()
        return probe

    def _check_workers(self) -> dict[str, str]:
        """The device of each worker that is there now."""
        wants_gpu = self._device != "cpu"

        def report() -> tuple[str, str | None]:  # sent as code, so that it runs whatever a worker has installed
            try:
                import fewgenes_gpu.devices
            except ImportError:
                return "none", None
            return fewgenes_gpu.__version__, fewgenes_gpu.devices.why_no_gpu() if wants_gpu else "not wanted"

        reports = self.client.run(report, on_error="ignore")  # a worker may be leaving
        if others := [f"{address}: {version}" for address, (version, _) in reports.items() if version != __version__]:
            raise InputError(
                f"Every worker needs fewgenes-gpu {__version__}, but some have another: {listing(others)}."
            )
        for address, (_, obstacle) in reports.items():
            if self._device == "cuda" and obstacle:
                raise InputError(f"The GPU cannot be used on the worker {address}: {obstacle}")
        return {address: "cpu" if obstacle else "cuda" for address, (_, obstacle) in reports.items()}

    def _deliver(self) -> None:
        """Give the matrix to each worker that lacks it. The first copy comes from here, and the rest from workers."""
        _keeps_a_worker = self._await_worker()
        present = self._check_workers()
        if self._sent is None or self._sent.status != "finished":  # its last copy may have died with a worker
            self._key = f"fewgenes-matrix-{uuid.uuid4().hex}"
            self._sent = self.client.scatter({self._key: self._X})[self._key]
            self._holders.clear()
        newcomers = present.keys() - self._holders
        # Dask would take a bare key among a task's arguments for the matrix itself.
        keep = partial(worker.keep, name=self._key, device_name=self._device, memory=self._memory)
        self.client.gather(
            [self.client.submit(keep, self._sent, workers=[w], allow_other_workers=True, pure=False) for w in newcomers]
        )
        self._holders |= newcomers

    def _round(self, splits: Splits, parts: list[range], plan: Plan, detail: Detail) -> Finished:
        """Submit every part once, and yield those that finish. Dask itself reruns the tasks of a worker that dies."""
        from distributed import KilledWorker, as_completed

        futures = {}
        try:
            with suppress(CancelledError, TimeoutError):  # workers died while they were given the matrix
                self._deliver()
            evaluate = partial(worker.evaluate_part, self._key)
            for part in parts:
                futures[self.client.submit(evaluate, splits[part.start : part.stop], plan, detail, pure=False)] = part
            for future in as_completed(futures, loop=self.client.loop):
                part, outcome = futures.pop(future), future.result()
                if isinstance(outcome, worker.Lacking):
                    self._holders.discard(outcome.worker)
                else:
                    yield part, outcome
        except KilledWorker:
            raise InputError(LOSING_WORKERS) from None
        except CancelledError:
            raise InputError("The Dask scheduler was lost, or cancelled the work.") from None
        finally:
            if self.client.status == "running":
                self.client.cancel(list(futures))

    def _run_here(self, splits: Splits, wanted: range, plan: Plan, detail: Detail, advance: Advance) -> Finished:
        log.warning("The Dask client or its cluster is closed, so this runs on this machine.")
        dispatcher = Dispatcher(self._X, open_device("cpu" if self._device == "cpu" else "auto", self._memory))
        for part in cut(wanted, MOST_SPLITS["cuda"]):
            yield part, dispatcher.run(splits[part.start : part.stop], plan, detail, advance)

    def _threads(self) -> int | None:
        """Those of all workers, or None once the client or the scheduler has closed."""
        with suppress(OSError, CancelledError):
            if self.client.status == "running":
                return sum(self.client.nthreads().values())
        return None

    @property
    def teams(self) -> int:
        return self._threads() or 1

    def run(self, splits: Splits, wanted: range, plan: Plan, detail: Detail, advance: Advance) -> Finished:
        """Yield the parts of `wanted` with their outcomes, as they finish. A result may outlive its client."""
        threads = self._threads()
        if threads is None:
            yield from self._run_here(splits, wanted, plan, detail, advance)
            return
        tasks = TASKS_PER_THREAD * max(1, threads)
        waiting = cut(wanted, min(MOST_SPLITS[self.name], math.ceil(len(wanted) / tasks)))
        fruitless = 0
        while waiting:  # a worker that joins in mid-round hands its parts back
            fruitless += 1
            if fruitless > MOST_FRUITLESS_ROUNDS:
                raise InputError(LOSING_WORKERS)
            for part, outcome in self._round(splits, list(waiting), plan, detail):
                fruitless = 0
                waiting.remove(part)
                advance(len(part))
                yield part, outcome
