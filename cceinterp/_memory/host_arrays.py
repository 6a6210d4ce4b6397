"""Host arrays as device memory: their GM addresses, and which of their bytes are unwritten."""

from __future__ import annotations

import ctypes
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cceinterp._memory.buffers import POISON, UNWRITTEN
from cceinterp._memory.dtypes import Array, DType

_ALIGNMENT = 512
_FIRST_ADDRESS = 1 << 40


def bytes_at(location: int, size: int, keep: object = None) -> Array:
    """An array over host memory, which keeps `keep` alive."""
    memory: Any = (ctypes.c_uint8 * size).from_address(location)
    memory.keep = keep
    return np.frombuffer(memory, np.uint8)


@dataclass(frozen=True, eq=False)
class HostArray:
    data: Array  # its bytes, flat
    dtype: DType
    owner: object  # lives at least as long as the bytes stay where they are

    @property
    def location(self) -> int:
        return int(self.data.ctypes.data)


@dataclass(eq=False)
class _Allocation:
    address: int
    location: int
    size: int
    dtype: DType
    writeable: bool
    owner: Callable[[], object]
    exported: bool = False

    def array(self) -> HostArray | None:
        if (owner := self.owner()) is None:
            return None
        data = bytes_at(self.location, self.size)
        data.flags.writeable = self.writeable
        return HostArray(data, self.dtype, owner)


class AddressSpace:
    """Hands out GM addresses in the order in which arrays are first seen, so that they repeat from run to run."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._next = _FIRST_ADDRESS
        self._allocations: dict[tuple[int, int], _Allocation] = {}

    def address(self, array: HostArray, export: bool = False) -> int:
        key = array.location, array.data.size
        with self._lock:
            if (known := self._allocations.get(key)) is None:
                address = self._next
                self._next += (array.data.size // _ALIGNMENT + 2) * _ALIGNMENT
                try:
                    owner: Callable[[], object] = weakref.ref(array.owner, lambda _: self._allocations.pop(key, None))
                except TypeError:  # such as a bytearray: remembered, and so kept alive, only if the host asks
                    if not export:
                        return address
                    owner = lambda: array  # noqa: E731
                known = _Allocation(address, *key, array.dtype, array.data.flags.writeable, owner)
                self._allocations[key] = known
            known.exported |= export
            return known.address

    def exported(self) -> list[tuple[int, HostArray]]:
        """The live arrays whose address the host has asked for."""
        found = [(known.address, known.array()) for known in list(self._allocations.values()) if known.exported]
        return [(address, array) for address, array in found if array is not None]


ADDRESSES = AddressSpace()


class Blank:
    """The unwritten bytes of an array from ci.empty."""

    def __init__(self, data: Array, unit: int) -> None:
        self.location, self.size = int(data.ctypes.data), data.size
        self.unit = unit  # the host is taken to write this many bytes at a time
        self.shadow = np.full(data.size, UNWRITTEN, np.uint8)

    def notice_host_writes(self, start: int, end: int) -> None:
        """Marks as written what no longer holds the poison pattern. The caller keeps the array alive."""
        start, end = start - start % self.unit, min(end + -end % self.unit, self.size)
        shadow = self.shadow[start:end]
        if shadow.any():
            data = bytes_at(self.location + start, end - start)
            pattern = np.resize(np.array([POISON], "<u2").view(np.uint8), end - start + 1)[start % 2 :][: end - start]
            changed = np.logical_or.reduceat((data != pattern) & (shadow != 0), np.arange(0, end - start, self.unit))
            shadow[np.repeat(changed, self.unit)[: end - start]] = 0


_blanks: dict[int, Blank] = {}


def poisoned(shape: Any, dtype: np.dtype[Any]) -> Array:
    array = np.empty(shape, dtype)
    data = array.reshape(-1).view(np.uint8)
    data[0::2], data[1::2] = POISON & 0xFF, POISON >> 8
    # A narrow integer can equal the pattern by chance, so its neighbours vouch for it.
    _blanks[id(array)] = Blank(data, max(dtype.itemsize, 4) if dtype.kind in "iub" else dtype.itemsize)
    weakref.finalize(array, _blanks.pop, id(array))
    return array


def blank_of(array: HostArray) -> Blank | None:
    location = array.location
    return next((b for b in list(_blanks.values()) if b.location <= location < b.location + b.size), None)
