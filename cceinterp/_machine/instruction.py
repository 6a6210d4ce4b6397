"""An intrinsic call is planned once for its operands (Plan) and issued many times (Instruction)."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from cceinterp._diagnostics.finding import Fault, Site
from cceinterp._diagnostics.sources import Stack, resolve

if TYPE_CHECKING:
    from cceinterp._checks.races.clocks import Clock
    from cceinterp._machine.core import Core, Pipe
    from cceinterp._memory.buffers import Access
    from cceinterp._spec.model import Intrinsic, Operand


class Action:
    """What a call does. Semantics return one; calls with the same operands share it, so it keeps no state."""

    pipe: int | None = None  # where it queues, if not on the pipe that isa/ names
    weight = 0  # bytes of arrays that it keeps alive

    def issue(self, instruction: Instruction) -> None:
        """Runs on the scalar unit, in program order. A Fault refuses the instruction."""

    def execute(self, instruction: Instruction) -> bool:
        """Runs at the head of the queue. It returns False, having changed nothing, while it has to wait."""
        return True

    def awaited(self, instruction: Instruction) -> Awaited:
        """Why `execute` returns False."""
        raise NotImplementedError


class Awaited:
    """What a blocked instruction waits for, and the instructions that came closest to providing it."""

    def __init__(self, what: str, hint: str = "", near: Sequence[tuple[Instruction, str]] = ()) -> None:
        self.what, self.hint, self.near = what, hint, near


class Assign(Action):
    """Sets special registers. Their values must be hashable."""

    def __init__(self, **registers: Any) -> None:
        self.registers = registers

    def execute(self, instruction: Instruction) -> bool:
        instruction.core.registers.update(self.registers)
        return True


class Query(Action):
    """Returns a value and changes nothing. It is not numbered or queued, and the debugger does not stop at it."""

    def __init__(self, answer: Callable[[Core], Any]) -> None:
        self.answer = answer


class Plan:
    __slots__ = ("action", "aligned", "form", "intrinsic", "name", "operands", "pipe", "registers", "warnings")

    def __init__(
        self,
        name: str,
        pipe: int,
        action: Action,
        intrinsic: Intrinsic | None = None,
        form: Sequence[Operand] = (),
        operands: Mapping[str, Any] | None = None,
        registers: Mapping[str, Any] | None = None,
        aligned: Sequence[tuple[int, int]] = (),
        warnings: Sequence[Fault] = (),
    ) -> None:
        self.name, self.pipe, self.action = name, pipe, action
        self.intrinsic = intrinsic  # None for "load" and "store" through a pointer
        self.form = form  # the overload: one Operand per argument
        self.operands = operands or {}  # decoded, by key, with packed words spread out and pointers as Places
        self.registers = registers or {}  # those that it depends on, as captured
        self.aligned = aligned  # (position, bytes) of the GM pointers whose alignment is checked at issue
        self.warnings = warnings


class Instruction:
    """The scalar unit sets the fields down to `result` when it issues one."""

    __slots__ = (
        *("accesses", "after", "args", "clock", "core", "done", "number"),
        *("ordinal", "pipe", "plan", "result", "stack", "step", "stored"),
    )

    plan: Plan
    args: tuple[Any, ...]
    core: Core
    pipe: Pipe
    stack: Stack
    number: int  # in issue order across the launch, from 1
    done: float  # it has finished once its pipe has finished the instruction of this number
    clock: Clock  # the scalar unit's at issue; once a write to GM has run, its pipe's at its start
    accesses: Sequence[Access]  # reads, then writes
    after: Sequence[Instruction]  # of a wait or a poll: the instructions that released it
    result: Any  # what the call returns
    stored: Any  # of a scalar store, the value; of a mutex release, its clock once it has fired
    ordinal: int  # of a memory instruction: how many its pipe ran before
    step: Any  # the timeline's record of it, when timing is on

    def site(self, label: str = "") -> Site:
        found = site(self.stack, self.plan.name, self.pipe.name, self.core, label, self.number)
        return replace(found, call=f"{self.plan.name}({', '.join(map(repr, self.args))})")

    def __repr__(self) -> str:
        return f"<#{self.number} {self.plan.name} on {self.pipe.name} of {self.core.name}>"


def site(stack: Stack, name: str, pipe: str, core: Core, label: str = "", number: int = 0) -> Site:
    chain = resolve(stack)
    return Site(chain[0].file, chain[0].line, name, pipe, core.name, label, number, chain)
