"""A device outlives its launches. It owns GM: the allocations, their addresses, and which bytes are unwritten."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cceinterp._memory.dtypes import Array, DType, uint8
from cceinterp._memory.gm import GlobalArray
from cceinterp._memory.host_arrays import HostArray, UnwrittenBytes, bytes_at, poisoned
from cceinterp._memory.pointer import Pointer

_ALIGNMENT = 512
_FIRST_ADDRESS = 1 << 40  # far from anything that a host process maps


@dataclass(eq=False)
class _Reservation:
    """The addresses of a host array and of all its views. It lasts as long as any of their allocations."""

    address: int


@dataclass(eq=False)
class Allocation:
    """A range of GM: the device's own, or an array of the host that it holds weakly."""

    address: int
    size: int
    label: str
    dtype: DType
    location: int  # the address of its bytes in this process
    writeable: bool
    owner: Callable[[], object]  # what keeps those bytes alive, or None once they are gone
    exported: bool = False  # whether a kernel can reach it without being passed it
    blank: UnwrittenBytes | None = None  # only for an allocation that the device made
    reservation: _Reservation | None = None  # only for an array of the host
    padding: int = 0  # the bytes at its end that the runtime has added

    def array(self) -> HostArray | None:
        if (owner := self.owner()) is None:
            return None
        return HostArray(bytes_at(self.location, self.size, owner, self.writeable), self.dtype, owner)

    @property
    def data(self) -> Array:
        array = self.array()
        assert array is not None
        return array.data

    @property
    def unwritten(self) -> Array:
        """Of the device's own: not 0 for each byte that nothing has written."""
        assert self.blank is not None
        return self.blank.unwritten


class Device:
    """Addresses are handed out in the order in which memory is first seen, so that they repeat from run to run."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._next = _FIRST_ADDRESS
        self._allocations: dict[tuple[int, int], Allocation] = {}  # by location and size
        self._reservations: weakref.WeakValueDictionary[tuple[int, int], _Reservation] = weakref.WeakValueDictionary()
        self._blanks: dict[int, UnwrittenBytes] = {}  # of the host's arrays

    def _reserve(self, size: int) -> int:
        with self._lock:
            address = self._next
            self._next += (size // _ALIGNMENT + 2) * _ALIGNMENT
        return address

    def allocate(self, size: int, label: str) -> Allocation:
        """Unwritten bytes that last until they are freed. They hold zeros, as programs for the device often expect."""
        data = np.zeros(size, np.uint8)
        blank = UnwrittenBytes(data, 0)
        made = Allocation(self._reserve(size), size, label, uint8, blank.location, True, lambda: data, True, blank)
        self._allocations[made.location, size] = made
        return made

    def free(self, allocation: Allocation) -> None:
        del self._allocations[allocation.location, allocation.size]
        allocation.owner, allocation.blank = lambda: None, None

    def find(self, address: int) -> Allocation | None:
        """The allocation that holds an address, or ends at it."""
        known = list(self._allocations.values())
        return next((each for each in known if each.address <= address <= each.address + each.size), None)

    def allocation_of(self, memory: GlobalArray) -> Allocation | None:
        return self._allocations.get((memory.location, memory.size))

    def adopt(self, array: HostArray, export: bool = False) -> int:
        """The GM address of a host array, which it keeps for as long as it lives. Views keep their distances."""
        allocations, size = self._allocations, array.data.size
        key = array.location, size
        with self._lock:
            if (known := allocations.get(key)) is None:
                whole = array.whole()
                if (reservation := self._reservations.get(whole)) is None:
                    reservation = self._reservations[whole] = _Reservation(self._reserve(whole[1]))
                address = reservation.address + array.location - whole[0]
                try:
                    owner: Callable[[], object] = weakref.ref(array.owner, lambda _: allocations.pop(key, None))
                except TypeError:  # such as a bytearray: remembered, and so kept alive, only if the host asks
                    if not export:
                        return address
                    owner = lambda: array  # noqa: E731
                label, writeable = f"array@{address:#x}", array.data.flags.writeable
                known = allocations[key] = Allocation(address, size, label, array.dtype, key[0], writeable, owner)
                known.reservation = reservation
            known.exported |= export
            return known.address

    def empty(self, shape: Any, dtype: np.dtype[Any]) -> Array:
        """A host array whose bytes count as unwritten until a kernel, or the host, writes them."""
        array = np.empty(shape, dtype)
        data = array.reshape(-1).view(np.uint8)
        data[:] = poisoned(data.size)
        # A narrow integer can equal the pattern by chance, so its neighbours are checked too.
        self._blanks[id(array)] = UnwrittenBytes(
            data, max(dtype.itemsize, 4) if dtype.kind in "iub" else dtype.itemsize
        )
        weakref.finalize(array, self._blanks.pop, id(array))
        return array

    def blank_of(self, array: HostArray) -> UnwrittenBytes | None:
        location = array.location
        return next((b for b in list(self._blanks.values()) if b.location <= location < b.location + b.size), None)

    def exported(self) -> list[Allocation]:
        return [known for known in list(self._allocations.values()) if known.exported]


DEFAULT_DEVICE = Device()  # of the launches that a Python program makes


class GlobalMemory:
    """The part of a device's GM that one launch can reach: its arguments, and what has been exported."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self.arrays: dict[object, GlobalArray] = {}  # views of one array may overlap

    def add(self, label: str, array: HostArray) -> Pointer:
        """Makes a host array an argument."""
        address = self.device.adopt(array)
        if (known := self.arrays.get(key := (address, array.data.size, array.data.flags.writeable))) is None:
            known = self.arrays[key] = GlobalArray(label, array, address, self.device.blank_of(array))
        known.reached = True
        return Pointer("gm", array.dtype, address, known)

    def seal(self) -> None:
        """Adds the exported allocations, and finds the arrays that share memory."""
        passed = {(memory.address, memory.size) for memory in self.arrays.values()}
        for known in self.device.exported():
            if (known.address, known.size) not in passed and (array := known.array()) is not None:
                blank = known.blank or self.device.blank_of(array)
                self.arrays[known] = GlobalArray(known.label, array, known.address, blank)
        leader, end = None, 0
        for memory in sorted(self.arrays.values(), key=lambda memory: memory.location):
            if leader is None or memory.location >= end:
                leader = memory
            memory.shares = None if leader is memory else leader
            end = max(end, memory.location + memory.size)

    def pointer(self, dtype: DType, address: int) -> Pointer:
        """A pointer bounded by the array at `address` that reaches furthest. With none, every access is refused."""
        inside = (m for m in self.arrays.values() if m.address <= address <= m.address + m.size)
        if memory := max(inside, key=lambda m: (m.address + m.size, m.size, m.writeable), default=None):
            memory.reached = True
        return Pointer("gm", dtype, address, memory)
