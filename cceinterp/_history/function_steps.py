"""The steps of a vector function as instructions, with the variables that their frames had."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from cceinterp._history.register_lanes import FunctionRecord, RegisterLanes
from cceinterp._machine.functions.calls import RESULT, VALUE, RegisterCall
from cceinterp._machine.functions.function import VectorFunction
from cceinterp._machine.functions.variables import RegisterVariable, variable
from cceinterp._machine.state import Instruction, Plan
from cceinterp._memory.buffers import Access
from cceinterp._memory.current import CURRENT
from cceinterp._memory.dtypes import uint8
from cceinterp._memory.pointer import Pointer
from cceinterp._memory.region import Place
from cceinterp._spec.model import Operand

_LONGEST_LIST = 64  # a longer list is not searched for registers


def is_function(instruction: Instruction) -> bool:
    """Whether it is a whole vector function, for which the journal has the steps too."""
    return isinstance(instruction.plan.action, VectorFunction) and not isinstance(instruction, FunctionStep)


def frozen(value: Any, record: FunctionRecord) -> Any:
    """A Python kernel's value as it is now, if it is one that the rest of the trace will change."""
    if type(value) is RegisterVariable and value._given.kind in ("vector", "predicate"):
        tracer, word = value._held
        return RegisterLanes(record, word & VALUE if tracer is CURRENT.get() else 0, value._given.dtype)
    if type(value) is variable:
        return variable(value.value)
    if type(value) in (list, tuple) and len(value) <= _LONGEST_LIST:
        if any(type(item) in (RegisterVariable, variable) for item in value):
            return type(value)(item if type(item) is list else frozen(item, record) for item in value)
    return value


class FunctionStep(Instruction):
    """Its plan, arguments and accesses are made only if somebody looks."""

    def __init__(self, function: Instruction, record: FunctionRecord, index: int) -> None:
        assert record.replay is not None
        self.record, self.index, self._replay, self._action = record, index, record.replay, function.plan.action
        self.call, self._words = record.replay.steps[index]
        self.core, self.pipe, self.number, self.stack = (
            function.core,
            function.pipe,
            record.first + index,
            self.call.stack,
        )

    @cached_property
    def plan(self) -> Plan:  # type: ignore[override]
        return Plan(self.call.name, self.pipe.index, self._action, self.call.intrinsic, _form(self.call))

    @cached_property
    def args(self) -> tuple[Any, ...]:  # type: ignore[override]
        call = self.call
        known: dict[str, Any] = {**call.tags, **self.record.operands(self.index)}
        for operand, word in zip(call.operands, self._words, strict=True):
            if operand.key not in known:
                known[operand.key] = _argument(call, operand, word)
        return tuple(known[operand.key] for operand in self.plan.form)

    @cached_property
    def accesses(self) -> Sequence[Access]:  # type: ignore[override]
        addresses, writes = self._replay.touched.get(self.index, (np.empty(0), False))
        if not len(addresses):
            return ()
        place = Place(self.call.name, uint8, self.core.launch.target.buffers["ubuf"], int(addresses[0]))
        offsets = np.asarray(addresses, np.int64) - addresses[0]
        region = place.run(len(offsets)) if offsets[-1] < len(offsets) else place.scattered(offsets)
        return [self.core.bank.bind(region, "write" if writes else "read")]


def _form(call: RegisterCall) -> list[Operand]:
    """The operands that the call has, in C order."""
    if call.intrinsic is None:
        return list(call.operands)
    keys = {operand.key for operand in call.operands if operand is not RESULT} | call.tags.keys()
    form = next(form for form in call.intrinsic.forms if keys <= {operand.key for operand in form})
    return [operand for operand in form if operand.key in keys]


def _argument(call: RegisterCall, operand: Operand, word: int) -> Any:
    low = int(np.uint32(word & VALUE).view(np.int32))
    if operand.type == "align":
        return RegisterVariable("align")
    if operand.type == "address":
        return low
    dtype = call.dtypes[operand.key]
    if operand.type == "pointer":
        return Pointer("ubuf", dtype, low)
    return dtype.from_storage(np.array([word], np.uint64).view(dtype.storage)[0])
