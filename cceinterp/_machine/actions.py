"""The actions that touch no memory, and how an action tells the watchers of the order that it makes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from cceinterp._machine.state import Action, Core, Instruction


class Assign(Action):
    """Sets special registers. Their values must be hashable."""

    def __init__(self, **registers: Any) -> None:
        self.registers = registers

    def execute(self, instruction: Instruction) -> bool:
        core = instruction.core
        core.registers.update(self.registers)
        core.setters[instruction.plan.name] = instruction
        return True


class Query(Action):
    """Returns a value and changes nothing. It is not numbered or queued, and the debugger does not stop at it."""

    def __init__(self, answer: Callable[[Core], Any]) -> None:
        self.answer = answer


def release(instruction: Instruction) -> None:
    """Whatever waits for this instruction will start after the work of its pipe so far has finished."""
    instruction.carried = {}
    for hook in instruction.core.hooks.released:
        hook(instruction)


def proceed(instruction: Instruction, after: Sequence[Instruction]) -> None:
    """This instruction has waited for those releases."""
    instruction.after = after
    for hook in instruction.core.hooks.waited:
        hook(instruction)


def drain(instruction: Instruction, every_pipe: bool = False) -> None:
    """The earlier work of this instruction's pipe, or of every pipe of its core, has finished."""
    for hook in instruction.core.hooks.drained:
        hook(instruction, every_pipe)
