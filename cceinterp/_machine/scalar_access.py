"""Loads and stores by the scalar unit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cceinterp._decode.operands import misaligned
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.effect import Effect
from cceinterp._machine.state import Instruction, Plan
from cceinterp._memory.buffers import Access, Bank
from cceinterp._memory.dtypes import Array, DType
from cceinterp._memory.gm import bind_global
from cceinterp._memory.pointer import Pointer
from cceinterp._memory.region import Place, Region
from cceinterp._spec.model import Buffer, Target
from cceinterp._spec.pipes import S

Offsets = range | Array


class _Stored:
    """The value of a store, from its position among the arguments."""

    def __init__(self, convert: Callable[[Any], Any], slot: int) -> None:
        self._convert, self._slot = convert, slot

    def of(self, args: Sequence[Any]) -> Any:
        return self._convert(args[self._slot])


class ScalarAccess(Effect):
    """One element at the pointer argument `slot`: a store if `value` is the position of the value, else a load.

    It goes through the data cache unless `cached` is false. `offset` is in bytes. With `update`, a store combines the
    old element and the value in one step of the kind named. Even an on-chip address is bound only at issue.
    """

    def __init__(
        self,
        place: Place,
        slot: int,
        value: int | None = None,
        *,
        offset: int = 0,
        cached: bool = True,
        update: tuple[str, Callable[[Array, Any], Any]] | None = None,
    ) -> None:
        dtype = place.dtype
        region = Place(place.name, dtype, place.buffer).region((), kind=update[0] if update else "")
        if value is None:
            super().__init__([region], [], lambda element: dtype.from_storage(element[()]))
        else:
            compute = update[1] if update else lambda stored: stored
            super().__init__([region] if update else [], [region], compute, scalar=_Stored(dtype.to_storage, value))
        self._region, self._slot, self._offset = region, slot, offset
        self.cached = cached and place.buffer is None

    def bind(self, bank: Bank) -> Any:
        return ()

    def issue(self, instruction: Instruction) -> None:
        pointer: Pointer = instruction.args[self._slot]
        region = self._region
        if self._offset:
            address = pointer.address + self._offset
            pointer = Pointer(pointer.space, region.place.dtype, address, pointer._array, pointer._extent)
        if self.scalar is None:
            instruction.accesses = (_bind(instruction, region, pointer, "read"),)
        else:
            write = _bind(instruction, region, pointer, region.kind or "write")
            instruction.scalar = self.scalar.of(instruction.args)
            instruction.accesses = (_bind(instruction, region, pointer, "read"), write) if self.reads else (write,)


def _bind(instruction: Instruction, region: Region, pointer: Pointer, kind: str) -> Access:
    address, size = pointer.address, region.dtype.itemsize
    if (buffer := region.place.buffer) is None:
        access = bind_global(region, pointer, kind)
    else:
        start, end, extent = address + region.start, address + region.end, pointer._extent
        if start < 0 or end > buffer.bytes or (extent is not None and (start < extent.start or end > extent.end)):
            replace(region.place, extent=extent).check_bounds(start, end)
        access = instruction.core.bank.bind(region, kind, address)
    if address % size:
        raise misaligned(instruction.plan.name, region.place.name, access.memory.label, access.start, size, size)
    return access


class _ScalarRun(Effect):
    """Many loads, or many stores, of a front end that has run a loop by itself."""

    def __init__(self, region: Region, values: Array | None) -> None:
        if values is None:
            super().__init__([region], [], lambda elements: None)
        else:
            super().__init__([], [region], lambda: values)
        self._region = region
        self.cached = region.place.buffer is None

    def issue(self, instruction: Instruction) -> None:
        instruction.accesses = (
            _bind(instruction, self._region, instruction.args[0], "write" if self.writes else "read"),
        )


def _reachable(target: Target, kind: str, space: str, dtype: DType, name: str) -> Buffer | None:
    buffer = target.buffers.get(space)
    if space != "gm" and (space != "ubuf" or buffer is None or kind not in buffer.cores):
        label = buffer.label if buffer else space
        hint = "the scalar unit reaches only GM and its own core's UB: copy the data to one of them, or use ci.peek"
        raise Fault("address-space", f"the scalar unit of the {kind} core has no path to {label}", hint)
    if dtype.kind == "V":
        hint = "give the pointer an element type with .cast(dtype), or choose a member with .field(name)"
        raise Fault("dtype", f"the scalar unit cannot {name} a {dtype}", hint)
    return buffer


def scalar_plan(target: Target, kind: str, space: str, dtype: DType, name: str) -> Plan:
    """The plan of `pointer[i]` ("load") or `pointer[i] = value` ("store")."""
    place = Place("the pointer", dtype, _reachable(target, kind, space, dtype, name))
    return Plan(name, S, ScalarAccess(place, 0, None if name == "load" else 1))


def run_plan(target: Target, kind: str, pointer: Pointer, offsets: Offsets, values: Array | None) -> Plan:
    """The plan of loads, or of stores of `values`, at byte offsets of which the least is 0."""
    name, dtype = "load" if values is None else "store", pointer.dtype
    place = Place("the pointer", dtype, _reachable(target, kind, pointer.space, dtype, name))
    if offsets.step % dtype.size if isinstance(offsets, range) else np.any(offsets % dtype.size):
        raise misaligned(name, place.name, pointer.space, 1, dtype.size, dtype.size)
    if isinstance(offsets, range):
        region = place.region((len(offsets),), (offsets.step,), offset=offsets.start)
    else:
        region = place.scattered(offsets)
    return Plan(name, S, _ScalarRun(region, values))
