"""The command that shows the registers of a vector function."""

from __future__ import annotations

import ast

from cceinterp._debugger.commands.shell import Shell
from cceinterp._debugger.commands.table import command, misuse
from cceinterp._debugger.engine.errors import CommandError
from cceinterp._debugger.engine.scope import split_expressions
from cceinterp._debugger.terminal.lanes import table_lines
from cceinterp._history.function_steps import FunctionStep
from cceinterp._history.register_lanes import RegisterLanes


def _operands(shell: Shell) -> dict[str, RegisterLanes]:
    step = shell.session.position.instruction
    if not isinstance(step, FunctionStep):
        raise CommandError("this is no instruction of a vector function; `step` into one")
    before, after = step.record.operands(step.index), step.record.operands(step.index, after=True)
    operation = step.record.replay and step.record.replay.operations.get(step.call)
    merges = bool(operation and operation.merges)
    names = {operand.key: operand.name for operand in step.call.operands}
    read = [
        operand.key for operand in step.call.operands if operand.key in before and (merges or operand.role != "out")
    ]
    registers = {names[key]: before[key] for key in sorted(read, key=lambda key: key != "mask")}
    if not (registers := registers | {f"new {names[key]}": register for key, register in after.items()}):
        raise CommandError(f"{step.call.name} has no lanes to show here")
    return registers


@command("lanes[/x] [REGISTER, ...]")
def lanes(shell: Shell, text: str) -> None:
    """Show registers of a vector function one above another, lane by lane.

    Alone, it shows the instruction's predicate and sources, and what it makes of them. In a predicate, 1 is an active
    lane and . is not; -- is undefined. REGISTER.cast(uint32) gives other lanes, and /x shows hexadecimal.
    """
    listed = text.removeprefix("/x").strip()
    if listed.startswith("/"):
        raise misuse("lanes")
    scope = shell.session.scope()
    registers = {ast.unparse(tree): scope.evaluate(tree) for tree in split_expressions(listed)}
    for name, value in registers.items():
        if not isinstance(value, RegisterLanes):
            raise CommandError(f"{name} is not a data register or a predicate of a running vector function")
    shell.say(*table_lines(registers or _operands(shell), shell.width, text.startswith("/x")))
