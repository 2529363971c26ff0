"""An NVIDIA GPU as a device: CuPy holds the arrays, and each problem of a launch gets a block."""

import ctypes
import sys
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from typing import Any

from numpy.typing import NDArray

from fewgenes_kernels.targets.build import Kernel
from fewgenes_kernels.team import MOST_LANES, WARP, Array

from .base import Device, map_arguments

INSTALL = 'In a clone of fewgenes-gpu, run pip install ".[cuda12]", or ".[cuda13]" if nvidia-smi shows CUDA 13.'
BLOCKS_PER_MULTIPROCESSOR = 32


def _has_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


@cache
def why_no_gpu() -> str | None:
    """What is missing, and then the remedy; None if a GPU can be used. CuPy, slow to import, is asked last."""
    absent = [name for name, module in (("CuPy", "cupy"), ("numba-cuda", "numba_cuda")) if not find_spec(module)]
    missing = ["an NVIDIA driver"] * (not _has_driver()) + absent
    if missing:
        remedy = "The driver comes from NVIDIA, for a machine with its GPU. " * (missing != absent) + INSTALL
        return f"this machine lacks {', '.join(missing)}. {remedy}"
    import cupy

    try:
        cupy.cuda.runtime.getDeviceCount()
    except cupy.cuda.runtime.CUDARuntimeError as error:
        return f"CUDA reports {error}. Check nvidia-smi and CUDA_VISIBLE_DEVICES. {INSTALL}"
    return None


class Cuda(Device):
    name, tile = "cuda", 4 * WARP

    def __init__(self, memory: int | None = None) -> None:
        import cupy

        self.xp = cupy
        properties = cupy.cuda.runtime.getDeviceProperties(cupy.cuda.runtime.getDevice())
        self.description = f"GPU, {properties['name'].decode()}"
        self.teams = properties["multiProcessorCount"] * BLOCKS_PER_MULTIPROCESSOR
        free = cupy.cuda.runtime.memGetInfo()[0] + cupy.get_default_memory_pool().free_bytes()
        self.memory = memory or int(0.8 * free)

    def download(self, array: Array) -> NDArray[Any]:
        return array.get()

    def for_blocks(self, count: int, bytes_each: int, work: Callable[[slice], None]) -> None:
        step = max(1, self.memory // 16 // bytes_each)
        for first in range(0, count, step):
            work(slice(first, min(first + step, count)))

    def _lanes(self, wanted: int) -> int:
        """Kernels are compiled for each size of team, so there are few."""
        return WARP if wanted <= 2 * WARP else MOST_LANES // 2 if wanted <= MOST_LANES else MOST_LANES

    def _run(self, kernel: Kernel, problems: int, teams: int, lanes: int, args: tuple[Any, ...]) -> None:
        from fewgenes_kernels.targets import cuda

        def convert(value: Any) -> Any:
            return cuda.borrow(value) if isinstance(value, self.xp.ndarray) else value

        cuda.launch(kernel, teams, lanes, self.xp.cuda.get_current_stream().ptr, problems, map_arguments(convert, args))
