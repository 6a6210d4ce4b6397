"""The buffers that a program has asked for: on the device, and pinned on the host."""

from __future__ import annotations

import mmap
from bisect import bisect_right, insort
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from cceinterp._cxx.runtime.process import HostProcess, Order
from cceinterp._cxx.runtime.streams import BufferTouch
from cceinterp._diagnostics.sites import Site
from cceinterp._machine.device import Allocation
from cceinterp._memory.dtypes import Array

_PAGE = mmap.PAGESIZE
_OPEN = mmap.PROT_READ | mmap.PROT_WRITE


@dataclass(eq=False)
class AclBuffer:
    address: int
    size: int  # the bytes that the program asked for
    room: int  # the bytes that it was given
    label: str
    made: Site
    freed: Site | None = field(default=None, kw_only=True)


@dataclass(eq=False)
class DeviceBuffer(AclBuffer):
    allocation: Allocation


class PinnedBuffer(AclBuffer):
    """While a copy may be using its pages they are protected, so that the host's own access to one is noticed."""

    def __init__(self, process: HostProcess, address: int, size: int, label: str, made: Site) -> None:
        super().__init__(address, size, -(-size // _PAGE) * _PAGE, label, made)
        self._process = process
        self._wanted = np.full(self.room // _PAGE, _OPEN, np.uint8)
        self._actual = self._wanted.copy()

    def protection(self, offset: int) -> int:
        return int(self._actual[offset // _PAGE])

    def open(self, start: int, end: int) -> None:
        """For a copy, until the next `guard`."""
        wanted = self._actual.copy()
        wanted[start // _PAGE : -(-end // _PAGE)] = _OPEN
        self._protect(wanted)

    def guard(self, touches: Iterable[BufferTouch], afresh: bool = False) -> bool:
        """Protects the pages that `touches` fill, too. Whether any is protected."""
        if afresh:
            self._wanted[:] = _OPEN
        for touch in touches:
            start, runs = touch.runs
            for first, end in zip((runs.starts + start).tolist(), (runs.ends + start).tolist(), strict=True):
                pages = slice(-(-first // _PAGE), None if end >= self.size else end // _PAGE)
                self._wanted[pages] &= mmap.PROT_READ if touch.kind == "read" else 0
        if self.freed is None:
            self._protect(self._wanted)
        return self.freed is None and bool((self._wanted != _OPEN).any())

    def _protect(self, wanted: Array) -> None:
        changed = np.flatnonzero(wanted != self._actual)
        breaks = np.flatnonzero((np.diff(changed) > 1) | (np.diff(wanted[changed]) != 0)) + 1
        for run in np.split(changed, breaks) if len(changed) else ():
            first = int(run[0])
            self._process.order(Order.PROTECT, self.address + first * _PAGE, len(run) * _PAGE, int(wanted[first]))
        self._actual[:] = wanted


class BufferTable:
    """Freed ones stay, and their addresses are never used again, so that a stale pointer can be named."""

    def __init__(self) -> None:
        self._sorted: list[AclBuffer] = []

    def add(self, buffer: AclBuffer) -> None:
        insort(self._sorted, buffer, key=lambda each: each.address)

    def at(self, address: int) -> AclBuffer | None:
        after = bisect_right(self._sorted, address, key=lambda each: each.address)
        buffer = self._sorted[after - 1] if after else None
        return buffer if buffer and address < buffer.address + buffer.room else None
