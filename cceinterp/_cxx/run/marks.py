"""Findings for the marked values that a child reports: integers that wrapped or were cut, and unset variables.

They prove nothing of what only decides an `if`, or of a constant that the compiler has cut.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from cceinterp._checks.values import nonfinite_causes
from cceinterp._checks.values.nonfinite import NonFinite
from cceinterp._cxx import wire
from cceinterp._cxx.run import conversions
from cceinterp._cxx.run.arguments import CallDecoder
from cceinterp._diagnostics.finding import Diagnostic
from cceinterp._diagnostics.sources import Stack
from cceinterp._machine.state import Core, site
from cceinterp._machine.watcher import watcher_of
from cceinterp._memory.dtypes import float32, half
from cceinterp._memory.pointer import Pointer
from cceinterp._spec.model import VALUE_TYPES, Operand

_SIGNS = {"add": "+", "sub": "-", "mul": "*", "shl": "<<"}
_WIDEN = "compute it in 64 bits: cast an operand to int64_t before the arithmetic, not its result"
_COMPARE = "test which operand is the greater before subtracting, or compute it in a signed type"
_SPLIT = "pass it in a wider type; if the instruction's own field is too narrow, issue one for each row or part"


class _Loss(NamedTuple):
    stack: int
    how: int
    first: int
    second: int
    exact: int

    @property
    def operation(self) -> str:
        return wire.MARKED_OPERATIONS[self.how & 255]

    @property
    def bits(self) -> int:
        return 8 * (self.how >> 16 & 255)

    def words(self) -> tuple[str, str, str]:
        """What became of it, the label of its line, and the hint."""
        if self.operation == "trunc":
            hint = "keep it from going below 0, or pass it in a signed type" if self.exact < 0 else _SPLIT
            return f"was cut to {self.bits} bits", f"{self.exact:,} is cut to {self.bits} bits", hint
        label = f"{self.first:,} {_SIGNS[self.operation]} {self.second:,} is {self.exact:,}"
        below = self.exact < 0 and self.operation != "mul" and not self.how & wire.SIGNED
        problem = "which an unsigned type cannot hold" if below else f"which wraps in {self.bits} bits"
        return f"wrapped in {self.bits} bits", f"{label}, {problem}", _COMPARE if below else _WIDEN


def report(
    core: Core, decoder: CallDecoder, here: Stack, stack_of: Callable[[int], Stack], position: int, payload: bytes
) -> None:
    if not core.launch.options.checks:
        return
    exact, *fields = wire.MARKED.unpack_from(payload)
    origin, name = _Loss(*fields), ""
    unset = origin.operation == "other"
    if len(payload) == wire.MARKED.size:
        subject = ("the address of a load or a store", "the value of a store", "the length of a loop")[position]
    else:
        name, values, *_ = decoder.call(payload[wire.MARKED.size :])
        form = conversions.form_of(core.launch.target, name, values)
        if form is None or not _matters(
            core, name, operand := form[position], values, position, None if unset else exact
        ):
            return
        subject = f"{'the address in ' * (type(values[position]) is Pointer)}{operand.name} of {name}"
        if not unset and type(values[position]) is not Pointer:
            subject += f" is {values[position]:,}, not {exact:,}: it"
    pipe = f"PIPE_{core.launch.target.intrinsics[name].pipe if name else 'S'}"

    def build() -> Diagnostic:
        if unset:
            message, hint = f"{subject} comes from a variable that nothing has set", "give the variable a first value"
            return Diagnostic("uninitialized", "warning", message, hint, [site(here, name, pipe, core)])
        fate, label, hint = origin.words()
        sites = [site(stack_of(origin.stack), "", "PIPE_S", core, label), site(here, name, pipe, core, "used here")]
        return Diagnostic("narrowing", "warning", f"{subject} comes from an integer that {fate}", hint, sites)

    stacks = (here,) if unset else (stack_of(origin.stack), here)
    core.launch.findings.add("uninitialized" if unset else "narrowing", "warning", stacks, build)


def _matters(core: Core, name: str, operand: Operand, values: Sequence[Any], position: int, exact: int | None) -> bool:
    """Whether it decides which bytes are touched; or, for an unset one, what is written."""
    value = values[position]
    if type(value) is Pointer:
        return conversions.touches_memory(core, name, values)
    if operand.type in VALUE_TYPES:
        return exact is None
    if not isinstance(value, int) or value == exact or operand.enum:
        return False
    if operand.key == "mask0":
        return bool(core.registers.get("mask_count_mode"))
    if operand.layout and exact is not None and exact < value:  # a negative field, packed on purpose
        return False
    if operand.layout:
        return any(field.unit for field in operand.layout.fields)
    return bool(operand.unit or conversions.touches_memory(core, name, values)) and conversions.decides_bytes(
        core, name, values, position
    )


def scalar_result(core: Core, here: Stack, count: int, payload: bytes) -> None:
    """The kernel's own arithmetic has made an infinity or a NaN from `count` operands; with none, by a cast to half."""
    if core.launch.options.checks:
        result, *operands = struct.unpack("=3f", payload)
        cause = nonfinite_causes.of_result(result, operands[: count or 1], float32 if count else half)
        watcher_of(core.launch, NonFinite).made_by_scalar_unit(core, here, cause)
