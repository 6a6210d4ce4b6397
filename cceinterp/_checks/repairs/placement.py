"""Where in the source the lines that mend a race belong."""

from __future__ import annotations

import os
from types import CodeType
from typing import NamedTuple

from cceinterp._checks.repairs.rewriting import Gap
from cceinterp._checks.repairs.spelling import Spelling
from cceinterp._checks.repairs.syntax.lookup import Path, path_of
from cceinterp._checks.repairs.syntax.tree import CodeStatement
from cceinterp._diagnostics.edits import Edit
from cceinterp._diagnostics.sites import LibraryCall
from cceinterp._diagnostics.sources import Stack, is_ours, resolve
from cceinterp._machine.state import Instruction


class Remedy(NamedTuple):
    hint: str
    edits: list[Edit]
    notes: list[str]


def line_of(instruction: Instruction) -> str:
    """Its line, and that of the call that led to it, since flags often stand in a helper that many places use."""
    here, *callers = resolve(instruction.stack)
    return f"line {here.line}" + (f" (from line {callers[0].line})" if callers else "")


def path_to(instruction: Instruction) -> Path:
    return path_of(resolve(instruction.stack))


def through_ascendc(stack: Stack) -> bool:
    if stack and isinstance(call := stack[0], LibraryCall):
        return not call.c_api
    files = (item.co_filename for item in stack if type(item) is CodeType)
    return any(is_ours(file) and os.path.basename(os.path.dirname(file)) == "ascendc" for file in files)


def spelling_beside(instruction: Instruction, file: str, *others: Instruction) -> Spelling:
    ascendc = any(through_ascendc(each.stack) for each in (instruction, *others))
    return Spelling(file, ascendc, instruction.core.launch.target)


def shared_levels(one: Path, two: Path) -> int:
    pairs = zip(one, two, strict=False)
    return next((n for n, (a, b) in enumerate(pairs) if a is not b), min(len(one), len(two)))


def parted(path: Path, other: Path) -> CodeStatement:
    """Its innermost statement in the function where the two part, which is the innermost that can see both."""
    level = min(shared_levels(path, other), len(path) - 1)
    while level + 1 < len(path) and path[level + 1].block.owner:
        level += 1
    return path[level]


class RoundTrip(NamedTuple):
    """A flag that each round of a loop takes and gives back, and the loops around which it can be primed."""

    take: Gap
    give: Gap
    loops: list[CodeStatement]  # innermost first


def round_trip(earlier: Path, later: Path) -> RoundTrip | None:
    """For a race from one round into a later one, if every round that takes the flag is sure to give it back."""
    level = shared_levels(earlier, later)
    if level in (len(earlier), len(later)) or (block := earlier[level].block) is not later[level].block:
        return None
    held = block.statements[later[level].index : earlier[level].index + 1]
    outer = reversed(later[:level])
    loops = [statement for statement in outer if statement.kind == "loop" and not statement.escapes]
    if not held or not loops or any(statement.escapes for statement in held):
        return None
    return RoundTrip(Gap(held[0]), Gap(held[-1], after=True), loops)
