"""A RegisterCall with its action, and with the numbers of all its steps in one function."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from inspect import CO_VARKEYWORDS
from typing import Any, NamedTuple

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._decode.values import operand_fault, range_hint
from cceinterp._machine.functions.actions import Combined, Lanewise, LoadStore, Moved, RegisterAction
from cceinterp._machine.functions.calls import RegisterCall
from cceinterp._memory.dtypes import Array, DType, uint8, uint32
from cceinterp._spec.enums import ENUMERATORS
from cceinterp._spec.model import REGISTER_TYPES, Operand

_MERGING = ENUMERATORS["MODE_MERGING"]


class Port(NamedTuple):
    """A register that an operation reads or writes."""

    key: str
    position: int | None  # among the words; None for a special register
    dtype: DType | None  # None for a predicate
    size: int  # bytes in a lane


class Operation:
    """Making one may raise a Fault."""

    def __init__(self, op: Op, call: RegisterCall, steps: list[int], words: Sequence[Sequence[int]]) -> None:
        self.call, self.steps = call, steps
        self.action = action = _action(op, call)
        self.numbers = _numbers(call, np.array(words, np.uint64).reshape(len(steps), -1))
        registers = [(n, o) for n, o in enumerate(call.operands) if o.type in ("vector", "predicate")]
        data = sorted((o.role == "out", n, o.key) for n, o in registers if o.type == "vector")
        self.width = action.width or (call.dtypes[data[0][2]].size if data else 1)
        self.steering = self._steering()
        self.sources = [self._port(n, o) for n, o in registers if o.role != "out"]
        self.results = [self._port(n, o) for n, o in registers if o.role]
        self.sources += [Port(name, None, uint32, 4) for name in action.reads]
        self.results += [Port(name, None, uint32, 4) for name in action.writes]
        self.merges = _mode(call) == _MERGING and (isinstance(action, Combined) or "mask" in self.steering)
        if self.merges:  # what each result held before
            self.sources += [port._replace(key=f"old {port.key}") for port in self.results]
        self.ports = {port.key: port for port in self.sources}
        taken = [o.key for o in call.operands if o.role != "out" and not (o.key == "mask" and type(action) is Lanewise)]
        self.arguments = [*taken, *action.reads]  # of `compute`

    def _steering(self) -> tuple[str, ...]:
        """The sources whose values decide which lanes go where."""
        action = self.action
        if isinstance(action, Lanewise | Combined):
            return tuple(operand.key for operand in self.call.operands if operand.key == "mask")
        if isinstance(action, Moved):
            return (*action.steering, *action.steering_all)
        return tuple(action.steering) if isinstance(action, LoadStore) else ()

    def _port(self, position: int, operand: Operand) -> Port:
        key, is_transfer = operand.key, isinstance(self.action, LoadStore)
        if operand.type == "predicate":
            return Port(key, position, None, 1 if is_transfer else self.width)
        dtype = self.call.dtypes[key]
        if key not in self.steering and (is_transfer or isinstance(self.action, Moved)):
            dtype = uint8 if is_transfer else _UNSIGNED[self.width]
        return Port(key, position, dtype, dtype.size)


_UNSIGNED = {size: DType(f"uint{8 * size}", f"u{size}", "u") for size in (1, 2, 4, 8)}


def _mode(call: RegisterCall) -> int | None:
    operand = call.intrinsic.operands.get("mode") if call.intrinsic else None
    return call.tags.get("mode", operand.default) if operand and operand.enum == "Mode" else None


def _action(op: Op, call: RegisterCall) -> RegisterAction:
    intrinsic = call.intrinsic
    semantics = intrinsic.semantics if intrinsic else "vector_registers.transfers:scalar_access"
    module, _, name = semantics.partition(":")
    function = getattr(import_module(f"cceinterp._semantics.{module}"), name)
    known: dict[str, Any] = {key: operand.default for key, operand in intrinsic.operands.items()} if intrinsic else {}
    for operand in call.operands:
        known[operand.key] = call.dtypes[operand.key] if operand.type in ("vector", "pointer") else True
    known |= {**call.tags, **(intrinsic.constants if intrinsic else {})}
    code = function.__code__
    names = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
    return function(op, **{k: v for k, v in known.items() if k in names or code.co_flags & CO_VARKEYWORDS})


def _numbers(call: RegisterCall, words: Array) -> dict[str, Array]:
    numbers = {}
    for n, operand in enumerate(call.operands):
        column = words[:, n : n + 1]
        if operand.type == "pointer":
            numbers[operand.key] = column.astype(np.int32).astype(np.int64)  # on-chip addresses have 32 bits
        elif operand.type == "address":
            numbers[operand.key] = column.astype(np.int32).astype(np.int64)
            numbers["stride"] = (column >> np.uint64(32)).astype(np.int64)
        elif operand.type not in REGISTER_TYPES:
            numbers[operand.key] = values = converted(column, call.dtypes[operand.key], call.number_type(operand))
            if operand.range and call.intrinsic:
                for value in {int(values.min()), int(values.max())}:
                    if not operand.range[0] <= value <= operand.range[1]:
                        problem = f"is {value}, outside {operand.range[0]} to {operand.range[1]}"
                        raise operand_fault(call.intrinsic, "operand", operand, problem, range_hint(operand, value))
    return numbers


def converted(bits: Array, given: DType, wanted: DType) -> Array:
    """As C converts an argument."""
    values = bits.astype(f"u{given.size}").view(given.storage)
    if given is wanted or (given.kind in "iu" and wanted.kind in "iu"):
        return values.astype(wanted.storage)
    distinct, which = np.unique(bits, return_inverse=True)
    stored = distinct.astype(f"u{given.size}").view(given.storage)
    converted = np.array([wanted.to_storage(given.from_storage(value)) for value in stored], wanted.storage)
    return converted[which.reshape(bits.shape)]
