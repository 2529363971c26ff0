"""Compile and launch kernels on a GPU. This is the only file that knows numba-cuda."""

from functools import cache
from types import FunctionType
from typing import Any

import numpy as np

vars(np).setdefault("row_stack", np.vstack)  # numba-cuda 0.30 needs it, and NumPy 2.5 dropped it

from llvmlite import ir
from numba import cuda, types
from numba.cuda import libdevice
from numba.cuda.core import config, event
from numba.cuda.extending import intrinsic

from ..team import MOST_LANES, WARP, Array, padded, team_size
from .build import Builder, Kernel, announcing, with_disk_cache
from .views import as_views, with_views

EVERYONE = 0xFFFFFFFF
# One number for each warp. It is dynamic shared memory, as a static array in a helper may be linked twice.
SHARED_BYTES = 8 * MOST_LANES // WARP
config.CUDA_LOW_OCCUPANCY_WARNINGS = 0  # a small sweep has few problems, which users cannot help


def problems(work: Any) -> range:
    return range(cuda.blockIdx.x, work[1], cuda.gridDim.x)


def _register(name: str, mask: int) -> Any:
    """An index that is read anew at each use. Otherwise every row's address is hoisted out of all loops, and spills."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        index = builder.asm(ir.FunctionType(ir.IntType(32), []), f"mov.u32 $0, %{name};", "=r", [], side_effect=True)
        return builder.zext(builder.and_(index, index.type(mask)), ir.IntType(64))

    return intrinsic(lambda _: (types.int64(), emit))


lane, _block = _register("tid.x", MOST_LANES - 1), _register("ctaid.x", 2**31 - 1)


def slot(work: Any) -> int:
    return _block()


def _short_range(start: int, stop: int, step: int) -> range:
    """Counters of 32 bits take half the registers, and no loop is longer than a matrix's side."""
    return range(np.int32(start), np.int32(stop), np.int32(step))


def each(start: int, stop: int) -> range:
    return _short_range(start + lane(), stop, team_size())


def packs(start: int, stop: int) -> range:
    return each(start, padded(stop))


def crews(rows: int) -> range:
    return range(4 * (lane() >> 5), rows, 4 * (team_size() >> 5))


def narrow_packs(stop: int) -> range:
    return _short_range(lane() & 31, stop, WARP)


def crew_packs(stop: int) -> range:
    return narrow_packs(padded(stop))


def nearest(value: float) -> float:
    return libdevice.rint(float(value))


def popcount(word: int) -> int:
    return cuda.popc(word)


def sync() -> None:
    cuda.syncthreads()


def _warp_reduce(value: float, least: bool) -> float:
    """Every lane combines the same pairs, so all get the same bits."""
    for step in (16, 8, 4, 2, 1):
        other = cuda.shfl_xor_sync(EVERYONE, value, step)
        value = min(value, other) if least else value + other
    return value


def _team_reduce(value: float, least: bool) -> float:
    of_warp = cuda.shared.array(0, np.float64)
    value = _warp_reduce(value, least)
    if team_size() == WARP:
        sync()
        return value
    if lane() & 31 == 0:
        of_warp[lane() >> 5] = value
    sync()
    value = of_warp[0]
    for warp in range(1, team_size() >> 5):
        value = min(value, of_warp[warp]) if least else value + of_warp[warp]
    sync()
    return value


def team_sum(value: float) -> float:
    return _team_reduce(float(value), False)


def team_min(value: float) -> float:
    return _team_reduce(float(value), True)


def store_sums(out: Array, start: int, a: float, b: float, c: float, d: float) -> None:
    first, second = _warp_reduce(float(a), False), _warp_reduce(float(b), False)
    third, fourth = _warp_reduce(float(c), False), _warp_reduce(float(d), False)
    if lane() & 31 == 0:
        out[start], out[start + 1], out[start + 2], out[start + 3] = first, second, third, fourth


def _hits(values: Array, index: int, count: int, limit: float) -> int:
    return np.int64(cuda.ballot_sync(EVERYONE, index < count and values[index] <= limit)) & EVERYONE  # type: ignore[return-value]


def pick(out: Array, values: Array, count: int, limit: float) -> int:
    """Each warp takes a stretch of the values: it counts its hits, learns where they go, and then lists them."""
    of_warp = cuda.shared.array(0, np.float64)
    mine, place, warps = lane() >> 5, lane() & 31, team_size() >> 5
    stretch = (count + team_size() - 1) // team_size() * WARP
    sync()
    found = 0
    for first in range(mine * stretch, (mine + 1) * stretch, WARP):
        found += popcount(_hits(values, first + place, count, limit))
    if place == 0:
        of_warp[mine] = found
    sync()
    found, before = 0, 0
    for warp in range(warps):
        found, before = found + int(of_warp[warp]), before + int(of_warp[warp]) * (warp < mine)
    for first in range(mine * stretch, (mine + 1) * stretch, WARP):
        hits = _hits(values, first + place, count, limit)
        if (hits >> place) & 1:
            out[before + popcount(hits & ((1 << place) - 1))] = first + place
        before += popcount(hits)
    sync()
    return found


def _compile_helper(function: Any, inline: bool) -> Any:
    return cuda.jit(device=True, forceinline=inline)(function)


def primitives(lanes: int) -> dict[str, Any]:
    """The team's size is compiled in, or every strided loop would begin with a 64-bit division."""
    return {**globals(), "team_size": lambda: lanes}


@cache
def _builder(lanes: int) -> Builder:
    return Builder(primitives(lanes), _compile_helper)


@intrinsic
def _as_views(_: Any, args: Any) -> Any:
    return with_views(args)(args), lambda context, builder, signature, values: as_views(context, builder, args, *values)


def _enter(args: Any) -> None:
    body(*_as_views(args))  # type: ignore[name-defined]  # noqa: F821


def entry(kernel: Kernel, lanes: int) -> Any:
    """`_enter` with `kernel` as its body. It takes all of the kernel's arguments as one tuple."""
    body = _builder(lanes).kernel(kernel, f"cuda{lanes}")
    function = FunctionType(_enter.__code__, {**globals(), "body": _compile_helper(body, True)}, kernel.__name__)
    function.__qualname__ = body.__qualname__
    return function


@cache
def _dispatcher(kernel: Kernel, lanes: int) -> Any:
    return with_disk_cache(cuda.jit, entry(kernel, lanes))


def borrow(array: Any) -> Any:
    """A CuPy array as a kernel argument. Kernels run on CuPy's stream, so there is nothing to wait for."""
    if not array.flags.c_contiguous:
        raise TypeError("kernels take C-contiguous arrays")
    return cuda.from_cuda_array_interface({**array.__cuda_array_interface__, "stream": None}, owner=array, sync=False)


def launch(kernel: Kernel, teams: int, lanes: int, stream: int, count: int, args: tuple[Any, ...]) -> None:
    with announcing(event, "numba-cuda:run_pass"):
        queue = cuda.external_stream(stream) if stream else 0
        _dispatcher(kernel, lanes)[teams, lanes, queue, SHARED_BYTES](((0, int(count), 0), *args))
