"""Runs the CUDA target's code in Python, with lanes taking turns from barrier to barrier.

It fails on a data race, on a barrier or shuffle that only some lanes reach, and on an index out of bounds.
"""

import sys
from types import SimpleNamespace
from unittest import mock

import numpy as np
from greenlet import getcurrent, greenlet

from fewgenes_gpu.devices.base import map_arguments
from fewgenes_kernels.targets import cuda as target
from fewgenes_kernels.targets.build import Builder

EVERYONE = -1


class Watched:
    """An array that reports each access. Its integers widen, as they do in Numba."""

    __slots__ = ("flat", "machine", "offset", "shape")

    def __init__(self, flat, shape, offset, machine):
        self.flat, self.shape, self.offset, self.machine = flat, shape, offset, machine

    def _locate(self, index):
        index, place = index if type(index) is tuple else (index,), 0
        for axis, length in enumerate(self.shape):
            part = index[axis] if axis < len(index) else 0
            assert 0 <= part < max(length, axis >= len(index)), f"index {index} is outside {self.shape}"
            place = place * length + part
        return self.offset + place, self.shape[len(index) :]

    def __getitem__(self, index):
        place, rest = self._locate(index)
        if rest:
            return Watched(self.flat, rest, place, self.machine)
        self.machine.read((id(self.flat), place))
        value = self.flat[place]
        return value if type(value) is np.float64 else value.item()

    def __setitem__(self, index, value):
        place, _ = self._locate(index)
        self.machine.write((id(self.flat), place))
        wraps = type(value) is int and self.flat.dtype == np.int64
        self.flat[place] = (value + 2**63) % 2**64 - 2**63 if wraps else value


class Lockstep:
    """Stands in for the `numba.cuda` module."""

    def __init__(self):
        self.threadIdx, self.blockIdx, self.gridDim = (SimpleNamespace(x=0) for _ in range(3))
        self.shared = SimpleNamespace(array=self._shared_array)
        self._arrays, self._offered, self._readers, self._writers, self._block_of = {}, {}, {}, {}, {}

    def watch(self, array, key=None):
        flat = self._arrays.setdefault(key or (array.ctypes.data, array.size, array.dtype), array.reshape(-1))
        return Watched(flat, array.shape, 0, self)

    def _shared_array(self, count, dtype):
        return self.watch(np.zeros(target.SHARED_BYTES // 8, dtype), key=("shared", self.blockIdx.x))

    def read(self, cell):
        me = self.threadIdx.x
        assert self._writers.get(cell, me) == me, "a lane reads what another wrote since the last barrier"
        assert self._block_of.get(cell, self.blockIdx.x) == self.blockIdx.x, "a block reads what another wrote"
        if self._readers.setdefault(cell, me) != me:
            self._readers[cell] = EVERYONE

    def write(self, cell):
        me = self.threadIdx.x
        assert self._writers.setdefault(cell, me) == me, "two lanes write one place between barriers"
        assert self._readers.get(cell, me) == me, "a lane overwrites what another read since the last barrier"
        assert self._block_of.setdefault(cell, self.blockIdx.x) == self.blockIdx.x, "two blocks write one place"

    def syncthreads(self):
        frame, site = sys._getframe(1), []
        while frame:
            site.append(frame.f_lasti)
            frame = frame.f_back
        getcurrent().parent.switch(tuple(site))

    def _exchange(self, value):
        """What each lane of this warp offered. This does not order memory."""
        self._offered[self.threadIdx.x % 32] = value
        return getcurrent().parent.switch("exchange")

    def shfl_xor_sync(self, mask, value, step):
        return self._exchange(value)[self.threadIdx.x % 32 ^ step]

    def ballot_sync(self, mask, condition):
        return sum(bool(vote) << place for place, vote in self._exchange(condition).items())

    def popc(self, word):
        return (word % 2**64).bit_count()

    def _advance_warp(self, lanes, first, backwards):
        """Run a warp to its next barrier, and return which one that is."""
        message = ()
        while True:
            sites, self._offered = set(), {}
            for self.threadIdx.x in sorted(range(first, first + 32), reverse=backwards):
                sites.add(lanes[self.threadIdx.x].switch(*message))
            assert len(sites) == 1, "the lanes of a warp wait at different places"
            if sites != {"exchange"}:
                return sites.pop()
            message = (self._offered,)

    def run(self, kernel, problems, teams, lanes, args, backwards=False, **primitives):
        args = map_arguments(lambda value: self.watch(value) if isinstance(value, np.ndarray) else value, args)
        numpy = SimpleNamespace(int32=int, int64=int, float64=np.float64)
        self.gridDim.x = teams
        stand_ins = {"cuda": self, "libdevice": SimpleNamespace(rint=np.rint), "np": numpy}
        stand_ins |= {"lane": lambda: self.threadIdx.x, "_block": lambda: self.blockIdx.x}
        with mock.patch.multiple(target, **stand_ins), np.errstate(all="ignore"):
            body = Builder({**target.primitives(lanes), **primitives}, lambda function, inline: function).kernel(
                kernel, "lockstep"
            )
            for self.blockIdx.x in range(teams):
                team = [greenlet(lambda: body((0, problems, 0), *args)) for _ in range(lanes)]
                while not team[0].dead:
                    sites = {self._advance_warp(team, first, backwards) for first in range(0, lanes, 32)}
                    assert len(sites) == 1, "warps wait at different barriers"
                    self._readers.clear(), self._writers.clear()
