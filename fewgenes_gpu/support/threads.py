"""How many threads to use, and pools of them that last as long as the process."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from .control_groups import core_allowances

Item = TypeVar("Item")


def usable_threads() -> int:
    """`NUMBA_NUM_THREADS` if it is set; otherwise this process's cores, within a container's quota."""
    from numba import config

    if "NUMBA_NUM_THREADS" in os.environ:
        return config.NUMBA_NUM_THREADS
    return min([config.NUMBA_NUM_THREADS, *core_allowances()])


def pool(threads: int) -> ThreadPoolExecutor:
    return _pool(threads, os.getpid())


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """`process` is part of the key because threads do not survive a fork."""
    return ThreadPoolExecutor(threads, thread_name_prefix="fewgenes")


_libraries = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The host's matrix products are small, and BLAS's idle threads would spin for a while on the kernels' cores."""
    with _libraries().limit(limits=1, user_api="blas"):
        yield


def one_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """The items, of which a thread makes the next while the caller works on this one. None of them may be None."""
    with ThreadPoolExecutor(1, thread_name_prefix="fewgenes") as maker:
        following = maker.submit(next, items, None)
        while (item := following.result()) is not None:
            following = maker.submit(next, items, None)
            yield item
