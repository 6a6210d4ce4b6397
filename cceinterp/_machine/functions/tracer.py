"""Vector functions in Python kernels: the registers, and the scope that traces their instructions."""

from __future__ import annotations

import sys
from array import array
from collections.abc import Callable, Iterator, Sequence
from types import FrameType
from typing import Any, Generic, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np

from cceinterp._decode.forms import positional
from cceinterp._decode.overloads import outside_function
from cceinterp._decode.values import checked_integer, operand_fault, unusable_scalar
from cceinterp._diagnostics.finding import Fault, brief
from cceinterp._diagnostics.sources import identity
from cceinterp._machine.functions import calls
from cceinterp._machine.functions.actions import BLOCK, BYTES
from cceinterp._machine.functions.calls import VALUE, Given, RegisterCall, Step
from cceinterp._machine.functions.function import issue_function
from cceinterp._machine.functions.scalar_loads import ScalarView
from cceinterp._machine.issue.scalar_unit import Issuer
from cceinterp._machine.state import Launch
from cceinterp._memory.current import CURRENT, abort, running
from cceinterp._memory.dtypes import DTYPES, DType, as_integer, as_number
from cceinterp._memory.pointer import Pointer, checked_dtype
from cceinterp._spec.enums import Enumerator
from cceinterp._spec.model import OTHER_REGISTERS, VECTOR_TYPES, Intrinsic, Operand

T = TypeVar("T")
_CALLS: WeakKeyDictionary[Launch, dict[object, RegisterCall]] = WeakKeyDictionary()


class RegisterVariable:
    """A register variable. It holds nothing until an instruction of the running function writes it."""

    __module__ = "cceinterp"

    def __init__(self, kind: str, dtype: DType | None = None) -> None:
        self._given = Given(kind, dtype)
        self._held: list[Any] = [None, 0]  # the function that last used it, and its word there

    def cast(self, dtype: Any) -> RegisterVariable:
        """The same register, with lanes of another type: C's cast to a reference."""
        if self._given.kind != "vector":
            raise abort(Fault("dtype", "only a data register has lanes to cast", "pass this one as it is"), "cast")
        other = RegisterVariable("vector", checked_dtype(dtype, "cast"))
        other._held = self._held
        return other

    def __repr__(self) -> str:
        return f"<{self._given.dtype or self._given.kind} register>"


class variable(Generic[T]):
    """A count or a pointer that POST_UPDATE can change, as it changes a C variable. `value` is what it holds."""

    __module__ = "cceinterp"

    def __init__(self, value: T) -> None:
        self.value = value

    def __repr__(self) -> str:
        return f"variable({self.value!r})"


def _given(value: Any) -> Given:
    value = value.value if type(value) is variable else value
    if type(value) is RegisterVariable:
        return value._given
    if type(value) is Pointer:
        return Given("pointer", value.dtype, value.space)
    if isinstance(value, Enumerator):
        return Given(value.enum, None, int(value))
    try:
        as_number(value)
    except Fault:
        return Given(f"the value {brief(value)}")
    return Given("number")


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


class VectorScope:
    """`with __VEC_SCOPE__:` makes its block a vector function."""

    def __enter__(self) -> None:
        unit = running("__VEC_SCOPE__")
        if not isinstance(unit, Tracer):
            CURRENT.set(unit := Tracer(cast(Issuer, unit)))
        unit.depth += 1

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        tracer = cast(Tracer, CURRENT.get())
        tracer.depth -= 1
        if not tracer.depth:
            CURRENT.set(unit := tracer.unit)
            if error is None and tracer.steps:
                issue_function(unit, tracer.words.tobytes(), lambda: tracer.steps, sys._getframe(1))


def hardware_loop(count: int) -> Iterator[int]:
    """`range(count)`, as a loop whose counter vag_b8, vag_b16 and vag_b32 follow."""
    if not isinstance(tracer := running("hardware_loop"), Tracer):
        raise abort(outside_function("hardware_loop"), "hardware_loop")
    if (rounds := as_integer(count)) is None or not 0 <= rounds < 1 << 16:
        message = f"a hardware loop cannot make {brief(count)} rounds"
        raise abort(Fault("operand", message, "pass an int from 0 to 65535"), "hardware_loop")
    depth = len(tracer.counters)
    try:
        for counter in range(rounds):
            tracer.counters[depth:] = [counter]
            yield counter
    finally:
        del tracer.counters[depth:]


def _maker(name: str, kind: str, dtype: DType | None = None) -> Callable[[], RegisterVariable]:
    def make() -> RegisterVariable:
        return RegisterVariable(kind, dtype)

    make.__name__ = make.__qualname__ = name
    make.__doc__ = f"A new {f'data register of {dtype}' if dtype else f'{kind} register'}."
    return make


# What cceinterp.cce exports of all this.
NAMES: dict[str, Any] = {
    **{f"vector_{name}": _maker(f"vector_{name}", "vector", DTYPES[dtype]) for name, dtype in VECTOR_TYPES.items()},
    **{f"vector_{name}": _maker(f"vector_{name}", kind) for name, kind in OTHER_REGISTERS.items()},
    **{"__VEC_SCOPE__": VectorScope(), "variable": variable, "hardware_loop": hardware_loop},
}
