"""Traces the instructions of a vector function in a Python kernel."""

from __future__ import annotations

import sys
from array import array
from collections.abc import Sequence
from types import FrameType
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from cceinterp._decode.forms import positional
from cceinterp._decode.values import checked_integer, operand_fault, unusable_scalar
from cceinterp._diagnostics.finding import Fault, brief
from cceinterp._diagnostics.sources import identity
from cceinterp._machine.functions import calls
from cceinterp._machine.functions.actions import BLOCK, BYTES
from cceinterp._machine.functions.calls import VALUE, RegisterCall, Step
from cceinterp._machine.functions.scalar_loads import ScalarView
from cceinterp._machine.functions.variables import ArgumentKind, RegisterVariable, variable
from cceinterp._machine.issue.scalar_unit import Issuer
from cceinterp._machine.state import Launch
from cceinterp._memory.dtypes import DType, as_number
from cceinterp._memory.pointer import Pointer
from cceinterp._spec.enums import Enumerator
from cceinterp._spec.model import Intrinsic, Operand

_CALLS: WeakKeyDictionary[Launch, dict[object, RegisterCall]] = WeakKeyDictionary()


def _given(value: Any) -> ArgumentKind:
    value = value.value if type(value) is variable else value
    if type(value) is RegisterVariable:
        return value._given
    if type(value) is Pointer:
        return ArgumentKind("pointer", value.dtype, value.space)
    if isinstance(value, Enumerator):
        return ArgumentKind(value.enum, None, int(value))
    try:
        as_number(value)
    except Fault:
        return ArgumentKind(f"the value {brief(value)}")
    return ArgumentKind("number")


class Tracer:
    """Stands in for the scalar unit while a function is open."""

    def __init__(self, unit: Issuer) -> None:
        self.unit, self.core = unit, unit.core
        self.steps: list[Step] = []
        self.counters: list[int] = []  # of the hardware loops that are open, outermost first
        self.depth = 0
        self.words = array("Q")  # its trace
        self._variables, self._view = 0, ScalarView(unit)
        self._calls = _CALLS.setdefault(unit.core.launch, {})

    def __getattr__(self, name: str) -> Any:
        return getattr(self.unit, name)

    def call(self, name: str, args: tuple[Any, ...], named: dict[str, Any], frame: FrameType) -> Any:
        intrinsic = self.core.launch.target.intrinsics.get(name)
        if intrinsic is None or not intrinsic.in_function:
            return self.unit.call(name, args, named, frame)
        result = RegisterVariable(intrinsic.returns) if intrinsic.returns else None
        try:
            self._trace(intrinsic, positional(intrinsic, args, named)[0] if named else args, result, frame)
        except Fault as fault:
            self.unit.refuse(fault, name, frame)
        return result

    def _trace(
        self, intrinsic: Intrinsic, args: Sequence[Any], result: RegisterVariable | None, frame: FrameType
    ) -> None:
        stack, given = self.unit.stack(frame), tuple(map(_given, args))
        if (call := self._calls.get(key := (intrinsic.name, identity(stack), given))) is None:
            target = self.core.launch.target
            call = self._calls[key] = calls.decode(target, self.core.kind, intrinsic.name, given, stack)
        values: list[Any] = [result] * (intrinsic.returns == "predicate") + [
            a for a in args if not isinstance(a, Enumerator)
        ]
        pairs = list(zip(call.operands, values, strict=True))
        words = tuple([self._word(call, operand, value) for operand, value in pairs])
        if result is not None and intrinsic.returns == "address":
            result._held[:] = self, self._address(words, intrinsic.constants["width"])
            return
        self._announce(frame)
        if intrinsic.advances and call.tags.get("post", intrinsic.always_advances):
            _advance(call, intrinsic, {operand.key: value for operand, value in pairs})
        for position, (operand, value) in enumerate(pairs[:2]):
            if operand.role and operand.type != "address":
                value._held[1] = value._held[1] & ~VALUE | 2 * len(self.steps) + position + 1
        self._append(call, words, frame)

    def _announce(self, frame: FrameType) -> None:
        for hook in self.core.hooks.traced:
            hook(self.core, len(self.steps), frame)

    def _append(self, call: RegisterCall, words: tuple[int, ...], frame: FrameType) -> None:
        self.steps.append((call, words))
        self.words.extend((id(call), *words))
        if len(self.steps) >= calls.MOST_STEPS:
            self.unit.refuse(calls.too_long(), call.name, frame, fatal=True)

    def _word(self, call: RegisterCall, operand: Operand, value: Any) -> int:
        assert call.intrinsic is not None
        value = value.value if type(value) is variable else value
        if type(value) is RegisterVariable:
            if value._held[0] is not self:
                self._variables += 1
                value._held[:] = self, 0 if operand.type == "address" else self._variables << 32
            return value._held[1]
        if type(value) is Pointer:
            return _address_word(value)
        if operand.type[1:].isdigit():
            return checked_integer(call.intrinsic, operand, value) % 2**64
        try:
            return _bits(call.dtypes[operand.key], value)
        except Fault as fault:
            raise unusable_scalar(call.intrinsic, operand, fault) from None

    def _address(self, strides: Sequence[int], width: int) -> int:
        if len(strides) > len(self.counters):
            message = f"it has {len(strides)} strides, and only {len(self.counters)} hardware loops are open"
            raise Fault("operand", f"vag_b{8 * width}: {message}", "write each loop as `for i in hardware_loop(count)`")
        offset = sum(map(int.__mul__, strides, self.counters[-len(strides) :]))
        return (offset * width & VALUE) | (strides[-1] * width & VALUE) << 32

    def _scalar_call(self, name: str, pointer: Pointer, frame: FrameType) -> RegisterCall | None:
        if pointer.space != "ubuf" or pointer.dtype.kind == "V":
            return None
        stack = self.unit.stack(frame)
        key = name, identity(stack), pointer.dtype
        return self._calls.get(key) or self._calls.setdefault(key, calls.scalar_call(name, pointer.dtype, stack))

    def load(self, pointer: Pointer, frame: FrameType) -> Any:
        if (call := self._scalar_call("load", pointer, frame)) is None:
            return self.unit.load(pointer, frame)
        self._announce(frame)
        data = self._view.load(self.steps, pointer.address, pointer.dtype.size, frame)
        self._append(call, (_address_word(pointer),), frame)
        return pointer.dtype.from_storage(np.frombuffer(data, pointer.dtype.storage)[0])

    def store(self, pointer: Pointer, value: Any, frame: FrameType) -> None:
        if (call := self._scalar_call("store", pointer, frame)) is None:
            return self.unit.store(pointer, value, frame)
        self._announce(frame)
        try:
            self._append(call, (_address_word(pointer), _bits(pointer.dtype, value)), frame)
        except Fault as fault:
            self.unit.refuse(fault, "store", frame)


def _address_word(pointer: Pointer) -> int:
    return min(max(pointer.address, -(2**30)), 2**30) % 2**64


def _bits(dtype: DType, value: Any) -> int:
    return int.from_bytes(dtype.to_storage(value).tobytes(), sys.byteorder)


def _advance(call: RegisterCall, intrinsic: Intrinsic, values: dict[str, Any]) -> None:
    """What POST_UPDATE does to the count, the address register or the pointer."""
    key = "address" if "address" in values else "count" if intrinsic.advances == "lanes" else "base"
    changed, number = values[key], next((values[k] for k in ("offset", "count", "config") if k in values), 0)
    number = int(number.value if type(number) is variable else number)
    if key == "address":
        word = changed._held[1]
        step = number * call.dtypes["base"].size if intrinsic.advances == "elements" else word >> 32
        changed._held[1] = word & ~VALUE | word + step & VALUE
    elif type(changed) is not variable:
        hint = f"make it with variable({brief(changed)}) before the loop, and pass that"
        operand = call.operands[call.position(key)]
        raise operand_fault(intrinsic, "operand", operand, "is updated, so it has to be a variable", hint)
    elif key == "count":
        changed.value = max(number - BYTES // intrinsic.constants["width"], 0)
    else:
        base, size = changed.value, changed.value.dtype.size
        steps = {"elements": number * size, "bytes": number, "blocks": (number & 0xFFFF) * BLOCK, "bits": BLOCK // size}
        changed.value = Pointer(base.space, base.dtype, base.address + steps[intrinsic.advances], None, base._extent)
