"""Takes in the vector functions that a child has traced (native/functions.c)."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from cceinterp._cxx import wire
from cceinterp._cxx.run.arguments import TYPES
from cceinterp._cxx.wire import Kind, Message
from cceinterp._decode.overloads import outside_function
from cceinterp._diagnostics.finding import Fault
from cceinterp._diagnostics.sources import Stack
from cceinterp._machine.functions import calls
from cceinterp._machine.functions.calls import RegisterCall, Step
from cceinterp._machine.functions.function import issue_function
from cceinterp._machine.functions.scalar_loads import ScalarView
from cceinterp._machine.functions.variables import ArgumentKind
from cceinterp._machine.issue.scalar_unit import Issuer

MESSAGES = frozenset(
    (Message.register_call, Message.steps, Message.function, Message.function_load, Message.function_step)
)
_SCALAR = {wire.FUNCTION_LOAD: "load", wire.FUNCTION_STORE: "store"}


def _given(kind: int, type_: int, bits: int) -> ArgumentKind:
    if kind >= Kind.pointer:
        return ArgumentKind("pointer", TYPES[type_], wire.SPACES[kind - Kind.pointer])
    if kind == Kind.tag:
        return (
            ArgumentKind(wire.ENUM_NAMES[type_], None, bits)
            if type_ < len(wire.ENUM_NAMES)
            else ArgumentKind("an unknown tag")
        )
    if kind == Kind.number and TYPES[type_].kind == "V":
        return ArgumentKind("an object")
    return ArgumentKind(Kind(kind).name, TYPES[type_] if kind in (Kind.number, Kind.vector) else None)


class FunctionServer:
    """For one core's run of one kernel. A trace is decoded only if the launch has not seen its bytes."""

    def __init__(self, unit: Issuer) -> None:
        self._unit = unit
        self._defined: dict[int, tuple[Stack, bytes]] = {}
        self._calls: dict[int, RegisterCall] = {}
        self._sent: dict[int, bytes] = {}  # whole functions, by the child's slot
        self._parts: list[bytes] = []
        self._steps: list[Step] = []  # of the first `_decoded` parts
        self._decoded, self._view = 0, ScalarView(unit)
        self.number = 0  # the child's for its function, while the watchers hear of a step; else 0

    def handle(self, message: int, code: int, payload: bytes) -> int | None:
        """Returns the answer, if the message has one."""
        unit, frame = self._unit, sys._getframe(1)
        if message == Message.register_call:
            self._defined[wire.WORD.unpack_from(payload)[0]] = tuple(unit.foreign), payload[8:]
            return None
        if message == Message.function_step:
            self.number = wire.WORD.unpack(payload)[0]
            for hook in unit.core.hooks.traced:
                hook(unit.core, code, frame)
            self.number = 0
            return 0
        if message == Message.function_load:
            address = wire.WORD.unpack(payload)[0]
            return int.from_bytes(self._view.load(self._trace(), address, code, frame), sys.byteorder)
        if message == Message.function:
            whole = self._sent[code >> 1] = b"".join([*self._parts, payload]) or self._sent[code >> 1]
            payload = payload if self._parts else whole
        self._parts.append(payload)
        if message == Message.steps:
            if len(self._trace()) >= calls.MOST_STEPS:
                unit.refuse(calls.too_long(), "vector function", frame, fatal=True)
            return None
        if code & 1:
            issue_function(unit, whole, self._trace, frame)
        else:
            for call, _ in self._trace()[-1:]:
                unit.refuse(outside_function(call.name), call.name, frame)
        self._parts, self._steps, self._decoded, self._view = [], [], 0, ScalarView(unit)
        return None

    def _trace(self) -> Sequence[Step]:
        words, at = memoryview(b"".join(self._parts[self._decoded :])).cast("Q").tolist(), 0
        self._decoded, known, steps = len(self._parts), self._calls, self._steps
        while at < len(words):
            call = known.get(words[at]) or self._decode(words[at])
            steps.append((call, words[at + 1 : (at := at + 1 + len(call.operands))]))
        return steps

    def _decode(self, key: int) -> RegisterCall:
        unit, (stack, payload) = self._unit, self._defined[key]
        (number, *_), *kinds = wire.ARGUMENT.iter_unpack(payload)
        if number in _SCALAR:
            return self._calls.setdefault(key, calls.scalar_call(_SCALAR[number], TYPES[kinds[0][1]], stack))
        target, name = unit.core.launch.target, wire.CALLED[number]
        given = [_given(*kind) for kind in kinds[bool(target.intrinsics[name].returns) :]]
        try:
            return self._calls.setdefault(key, calls.decode(target, unit.core.kind, name, given, stack))
        except Fault as fault:  # the vendor's compiler would refuse it, so the launch cannot go on
            unit.foreign = stack
            unit.refuse(fault, name, sys._getframe(1), fatal=True)
            raise
