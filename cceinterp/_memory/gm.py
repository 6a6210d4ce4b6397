"""Arrays in global memory, and accesses to them."""

from __future__ import annotations

from cceinterp._diagnostics.finding import Fault
from cceinterp._memory.buffers import Access, Memory
from cceinterp._memory.extent import Extent
from cceinterp._memory.host_arrays import HostArray, UnwrittenBytes
from cceinterp._memory.pointer import Pointer
from cceinterp._memory.region import Region, out_of_bounds


class GlobalArray(Memory):
    """One allocation of GM, for the length of a launch. `blank` covers it if it started unwritten."""

    def __init__(self, label: str, array: HostArray, address: int, blank: UnwrittenBytes | None = None) -> None:
        self.array = array
        self.location = array.location
        self.writeable = array.data.flags.writeable
        self._blank = blank
        self._offset = self.location - blank.location if blank else 0
        # Not 0 for each byte that nothing has written; None where all count as written.
        self.unwritten = blank.unwritten[self._offset :][: array.data.size] if blank else None
        super().__init__("gm", label, array.data, address)
        self.reached = False  # whether the kernel has been given a pointer into it
        self.shares: GlobalArray | None = None  # the first of the arrays that share bytes with it, unless it is that

    @property
    def leader(self) -> GlobalArray:
        return self.shares or self

    def refresh(self, start: int, end: int) -> None:
        """Brings `unwritten` up to date for these bytes, before it is read."""
        if self._blank and self._blank.unit:
            self._blank.notice_host_writes(self._offset + start, self._offset + end)


def bind_global(region: Region, pointer: Pointer, kind: str) -> Access:
    memory = pointer._array
    if type(memory) is GlobalArray:
        base = pointer.address - memory.address
        if base + region.start >= 0 and base + region.end <= memory.size:
            if pointer._extent is not None:
                _check_extent(region, pointer, memory)
            if kind == "read" or memory.writeable:
                return Access(memory, region, base, kind)
    raise _refusal(region, pointer)


def _check_extent(region: Region, pointer: Pointer, memory: Memory) -> None:
    assert pointer._extent is not None
    first, last, label = pointer._extent
    start, end = pointer.address + region.start, pointer.address + region.end
    if start < first or end > last:
        base = memory.address
        limit = Extent(first - base, last - base, label)
        raise out_of_bounds(region.place.name, memory.label, start - base, end - base, limit)


def _refusal(region: Region, pointer: Pointer) -> Fault:
    name, memory = region.place.name, pointer._array
    if memory is None:
        hint = "take GM addresses from int(pointer) in the kernel, or from ci.address(array) on the host"
        fault = Fault("out-of-bounds", f"{name} is {pointer}, which lies in no GM array", hint, operand=name)
        fault.details["gm_address"] = pointer.address
        return fault
    base = pointer.address - memory.address
    start, end = base + region.start, base + region.end
    if start < 0 or end > memory.size:
        fault = out_of_bounds(name, memory.label, start, end, Extent(0, memory.size, f"the GM array {memory.label}"))
        fault.details |= {"gm_address": memory.address, "gm_span": (start, end)}
        return fault
    hint = "pass a writable array, such as array.copy(), or swap the operands if they are the wrong way round"
    return Fault("operand", f"{name} writes to {memory.label}, which is a read-only array", hint, operand=name)
