"""Compile kernels for the CPU."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from filelock import FileLock
from numba import types
from numba.core import event
from numba.core.caching import NullCache
from numba.core.compiler_lock import global_compiler_lock

from ..team import Array
from . import simd
from .build import Builder, Kernel, when_compiling, with_disk_cache
from .compiler import OPTIONS, KernelCompiler, compile_helper
from .views import View

COMPILING = "numba:compile"


def _pick(out: Array, values: Array, count: int, limit: float) -> int:
    found = 0
    for index in range(count):  # without a branch to mispredict
        out[found] = index
        found += values[index] <= limit
    return found


_BUILDER = Builder({**simd.PRIMITIVES, "pick": _pick}, compile_helper)


def _kind_of(value: Any) -> tuple[Any, ...]:
    """What a value's Numba type depends on, in a form that is much quicker to make and to hash."""
    if isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise TypeError("kernels take C-contiguous arrays")
        return np.ndarray, value.dtype, value.ndim
    return (type(value), *map(_kind_of, value)) if isinstance(value, tuple) else (type(value),)


def _numba_type(kind: Any, *details: Any) -> Any:
    if kind is np.ndarray:
        return View(numba.from_dtype(details[0]), details[1])
    if issubclass(kind, tuple):
        return types.BaseTuple.from_types([_numba_type(*item) for item in details], kind)
    return numba.typeof(kind(0))


@cache  # the result owns the machine code
def _stored(dispatcher: Any, signature: Any) -> Any:
    """What the disk cache has, if anything. Numba's own way first loads its whole compiler, for a third of a second."""
    disk = dispatcher._cache
    if isinstance(disk, NullCache):
        return None
    with global_compiler_lock:
        return disk._load_overload(signature, dispatcher.targetctx)


def _turn_to_compile(dispatcher: Any) -> AbstractContextManager[Any]:
    """A process that finds another compiling the same kernel waits, and then finds it in the cache."""
    if isinstance(dispatcher._cache, NullCache):
        return nullcontext()
    return FileLock(Path(dispatcher._cache.cache_path, f"{dispatcher.__qualname__}.lock"))


@cache
def _entry_point(kernel: Kernel, kinds: tuple[Any, ...]) -> Any:
    function = _BUILDER.kernel(kernel, "cpu")
    dispatcher = with_disk_cache(numba.njit, function, nogil=True, pipeline_class=KernelCompiler, **OPTIONS)
    signature = _numba_type(*kinds).types
    if stored := _stored(dispatcher, signature):
        return stored.entry_point
    with _turn_to_compile(dispatcher), when_compiling(event, COMPILING):
        return dispatcher.compile(signature)


def on_compiling(action: Callable[[], object]) -> AbstractContextManager[Any]:
    """Call `action` whenever a kernel is not in the disk cache."""
    return when_compiling(event, COMPILING, action)


def compiled(kernel: Kernel, args: tuple[Any, ...]) -> Callable[..., None]:
    """`kernel` as machine code, to be called with a `Work` and arguments of the same types as `args`."""
    return _entry_point(kernel, _kind_of(((0, 0, 0), *args)))
