"""Loads and stores by the scalar unit."""

from __future__ import annotations

from dataclasses import replace

from cceinterp._decode.operands import misaligned
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.flows import lanes
from cceinterp._machine.instruction import Action, Instruction, Plan
from cceinterp._memory.dtypes import DType
from cceinterp._memory.gm import bind_global
from cceinterp._memory.pointer import Pointer
from cceinterp._memory.region import Place
from cceinterp._spec.model import Target
from cceinterp._spec.pipes import S


class ScalarAccess(Action):
    """One element at a pointer argument: a store if `value` is the position of the value, else a load.

    It goes through the data cache unless `cached` is false. `offset` is in bytes.
    """

    def __init__(
        self, place: Place, slot: int, value: int | None = None, *, offset: int = 0, cached: bool = True
    ) -> None:
        self._region = Place(place.name, place.dtype, place.buffer).region(())
        self._dtype, self._slot, self._value, self._offset = place.dtype, slot, value, offset
        self._kind = "read" if value is None else "write"
        self.cached = cached and place.buffer is None

    def issue(self, instruction: Instruction) -> None:
        pointer: Pointer = instruction.args[self._slot]
        if self._offset:
            pointer = Pointer(
                pointer.space, self._dtype, pointer.address + self._offset, pointer._array, pointer._extent
            )
        region, address, size = self._region, pointer.address, self._dtype.size
        if (buffer := region.place.buffer) is None:
            access = bind_global(region, pointer, self._kind)
        else:
            if pointer._extent or not 0 <= address <= buffer.bytes - size:
                replace(region.place, extent=pointer._extent).check_bounds(address, address + size)
            access = instruction.core.bank.bind(region, self._kind, address)
        if address % size:
            raise misaligned(instruction.plan.name, region.place.name, access.memory.label, access.start, size, size)
        if self._value is not None:
            instruction.stored = self._dtype.to_storage(instruction.args[self._value])
        instruction.accesses = (access,)

    def execute(self, instruction: Instruction) -> bool:
        launch, accesses = instruction.core.launch, instruction.accesses
        access = accesses[0]
        shadow = access.memory.shadow
        instruction.ordinal = 0
        launch.checker.access(instruction, accesses)
        for watcher in launch.steppers:
            watcher.committing(instruction)
        if self._value is None:
            if shadow is not None and any(shadow[access.start : access.end].tolist()):
                launch.definedness.follow(instruction, accesses, (), lanes)
            instruction.result = self._dtype.from_storage(access.view[()])
        else:
            access.view[()] = instruction.stored
            if shadow is not None:
                shadow[access.start : access.end] = 0
        return True


def scalar_plan(target: Target, kind: str, space: str, dtype: DType, name: str) -> Plan:
    """The plan of `pointer[i]` ("load") or `pointer[i] = value` ("store")."""
    buffer = target.buffers.get(space)
    if space != "gm" and (space != "ubuf" or buffer is None or kind not in buffer.cores):
        label = buffer.label if buffer else space
        hint = "the scalar unit reaches only GM and its own core's UB: copy the data to one of them, or use ci.peek"
        raise Fault("address-space", f"the scalar unit of the {kind} core has no path to {label}", hint)
    if dtype.kind == "V":
        hint = "give the pointer an element type with .cast(dtype), or choose a member with .field(name)"
        raise Fault("dtype", f"the scalar unit cannot {name} a {dtype}", hint)
    return Plan(name, S, ScalarAccess(Place("the pointer", dtype, buffer), 0, None if name == "load" else 1))
