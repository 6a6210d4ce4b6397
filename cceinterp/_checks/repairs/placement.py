"""Where in the source the lines that mend a race belong."""

from __future__ import annotations

import ast
import os
from types import CodeType
from typing import NamedTuple

from cceinterp._checks.repairs.syntax import LOOPS, Nested, enclosing
from cceinterp._diagnostics.edits import Edit, insert_lines
from cceinterp._diagnostics.sites import LibraryCall, SourceLocation
from cceinterp._diagnostics.sources import is_ours, resolve, source_line
from cceinterp._machine.state import Instruction


class Remedy(NamedTuple):
    hint: str
    edits: list[Edit]
    notes: list[str]


def line_of(instruction: Instruction) -> str:
    """Its line, and that of the call that led to it, since flags often stand in a helper that many places use."""
    here, *callers = resolve(instruction.stack)
    return f"line {here.line}" + (f" (from line {callers[0].line})" if callers else "")


def parting(first: Instruction, second: Instruction) -> tuple[SourceLocation, SourceLocation]:
    """Where the two call stacks part, which is the innermost function that can see both."""
    ones, twos = resolve(first.stack), resolve(second.stack)
    pairs = zip(reversed(ones), reversed(twos), strict=False)
    return next(((one, two) for one, two in pairs if one.line != two.line), (ones[0], twos[0]))


def through_ascendc(instruction: Instruction) -> bool:
    if instruction.stack and isinstance(call := instruction.stack[0], LibraryCall):
        return not call.c_api
    files = (item.co_filename for item in instruction.stack if type(item) is CodeType)
    return any(is_ours(file) and os.path.basename(os.path.dirname(file)) == "ascendc" for file in files)


def is_python(instruction: Instruction) -> bool:
    return not instruction.stack or not isinstance(instruction.stack[0], SourceLocation)


def _indent(file: str, line: int) -> str:
    text = source_line(file, line)
    return text[: len(text) - len(text.lstrip())]


def _own_lines(where: SourceLocation) -> list[Nested]:
    """The enclosing statements in front of which a line can stand."""

    def starts_line(statement: ast.stmt) -> bool:
        text = source_line(where.file, statement.lineno)
        return statement.col_offset == len(_indent(where.file, statement.lineno)) and not text.lstrip().startswith(
            "elif"
        )

    return [nested for nested in enclosing(where) if starts_line(nested.statement)]


def before(where: SourceLocation, *lines: str) -> Edit:
    path = _own_lines(where)
    line = path[-1].statement.lineno if path else where.line
    return insert_lines(where.file, line, _indent(where.file, line), lines)


def _after(file: str, statement: ast.stmt, *lines: str) -> Edit:
    return insert_lines(file, (statement.end_lineno or statement.lineno) + 1, _indent(file, statement.lineno), lines)


def around_loop(first: SourceLocation, second: SourceLocation, set_line: str, wait_line: str) -> list[Edit]:
    """For a race from one round of a loop to the next: a primed flag that each round takes and gives back.

    It is empty unless every round that takes the flag is sure to give it back.
    """
    if (first.file, first.function) != (second.file, second.function) or second.line >= first.line:
        return []
    loop = None
    for one, two in zip(_own_lines(first), _own_lines(second), strict=False):
        if one.statement is two.statement:
            loop = one.statement if isinstance(one.statement, LOOPS) else loop
            continue
        jumps = loop and any(isinstance(node, ast.Break | ast.Continue | ast.Return) for node in ast.walk(loop))
        if loop is None or jumps or one.block is not two.block:
            return []
        file = first.file
        return [
            insert_lines(file, loop.lineno, _indent(file, loop.lineno), (set_line,)),
            insert_lines(file, two.statement.lineno, _indent(file, two.statement.lineno), (wait_line,)),
            _after(file, one.statement, set_line),
            _after(file, loop, wait_line),
        ]
    return []
