"""The scalar unit's own intrinsics: bit helpers, uncached accesses to GM, the cycle counter and trap."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._decode.values import Scalar
from cceinterp._diagnostics.finding import Diagnostic, Fault
from cceinterp._machine.actions import Query
from cceinterp._machine.scalar_access import ScalarAccess
from cceinterp._machine.state import Action, Instruction
from cceinterp._memory.dtypes import half, int32
from cceinterp._memory.region import Place
from cceinterp._semantics import rounding
from cceinterp._semantics.sync.cross_core import ffts_cross_core_sync
from cceinterp._spec.pipes import S

_BITS = 64
_ONES = 2**_BITS - 1


def _lowest_one(word: int) -> int:
    return (word & -word).bit_length() - 1


def _sign_run(word: int) -> int:
    differing = word ^ _ONES if word >> _BITS - 1 else word
    return _BITS - 1 - differing.bit_length() if differing else -1


_COUNTS: dict[str, Callable[[int], int]] = {
    "bcnt0": lambda word: _BITS - word.bit_count(),
    "bcnt1": int.bit_count,
    "clz": lambda word: _BITS - word.bit_length(),
    "sff0": lambda word: _lowest_one(word ^ _ONES),
    "sff1": _lowest_one,
    "sflbits": _sign_run,
}


def constant(op: Op, *, value: Any) -> Action:
    return Query(lambda core: value)


def count_bits(op: Op, *, word: int) -> Action:
    return constant(op, value=_COUNTS[op.name](word))


def set_bit(op: Op, *, x: int, idx: int, bit: int) -> Action:
    return constant(op, value=x & ~(1 << idx) | bit << idx)


def immediate(op: Op, **parts: int) -> Action:
    return constant(op, value=sum(parts[f"imm{low}_{low + 15}"] << low for low in range(0, _BITS, 16)) & _ONES)


def convert(op: Op, *, value: Any, mode: str) -> Action:
    values = np.array([value], np.float32)
    if mode == "o":
        return constant(op, value=half.from_storage(rounding.to_float(values, half, mode)[0]))
    return constant(op, value=int(rounding.to_integer(rounding.INTEGRAL[mode](values), int32)[0]))


def nothing(op: Op) -> None:
    """For what changes only caches, or how long later accesses take."""


def load(op: Op, *, src: Place, offset: int) -> Action:
    return ScalarAccess(src, src.slot, offset=offset, cached=False)


class _Store(ScalarAccess):
    """A store to GM or, where it is aimed at the FFTS base address, the cross-core signal that its value describes."""

    def __init__(self, dst: Place, offset: int, signal: Callable[[Instruction], Action]) -> None:
        super().__init__(dst, dst.slot, 0, offset=offset, cached=False)
        self._signal = signal

    def issue(self, instruction: Instruction) -> None:
        if instruction.args[self._slot].address + self._offset != instruction.core.registers["ffts_base_addr"]:
            super().issue(instruction)
            return
        instruction.plan = plan = copy(instruction.plan)  # so that watchers see a signal too
        plan.action = self._signal(instruction)
        plan.action.issue(instruction)

    def execute(self, instruction: Instruction) -> bool:
        action = instruction.plan.action
        return super().execute(instruction) if action is self else action.execute(instruction)


def store(op: Op, *, src: Scalar, dst: Place, offset: int) -> Action:
    def signal(instruction: Instruction) -> Action:
        word = int.from_bytes(src.of(instruction.args).tobytes(), "little")
        fields = op.target.intrinsics["ffts_cross_core_sync"].layouts[""].decode(word)
        if fields["mode"] > 2:
            message = f"{op.name} to the FFTS base address is a cross-core signal, and {word:#x} gives it mode 3"
            raise Fault("operand", message, "pass 1 | mode << 4 | flag_id << 8, with a mode from 0 to 2")
        return ffts_cross_core_sync(op, pipe=S, mode=fields["mode"], flag_id=fields["flag_id"])

    return _Store(dst, offset, signal)


class _Clock(Action):
    """An instruction and not a Query, so that a loop that waits for time to pass makes it pass."""

    def execute(self, instruction: Instruction) -> bool:
        instruction.result = instruction.number
        return True


def clock(op: Op) -> Action:
    return _Clock()


class _Trap(Action):
    def __init__(self, fault: Fault) -> None:
        self._fault = fault

    def execute(self, instruction: Instruction) -> bool:
        def build() -> Diagnostic:
            return self._fault.at(instruction.site())

        instruction.core.launch.findings.add("trap", "error", (instruction.stack,), build, fatal=True)
        return True


def trap(op: Op, *, err_code: int | None) -> Action:
    code = "" if err_code is None else f" with error code {err_code:#x}"
    return _Trap(Fault("trap", f"the kernel trapped{code}", "look at the condition that leads to this call"))
