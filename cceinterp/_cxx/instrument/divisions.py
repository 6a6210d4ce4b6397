"""A division by zero matters only if its result is used: an optimising compiler drops it otherwise.

CATLASS depends on that. So where a quotient or a remainder goes straight into a local variable, the divisor is kept
beside the variable, and it is a load of the variable that traps, at the division's line. Where it is returned, its
use cannot be seen, so it draws a warning and the kernel goes on.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from cceinterp._cxx.instrument.instructions import IrInstruction, parse

Body = list[tuple[IrInstruction, str]]
_DIVISION = re.compile(r"(  \S+ = [su](?:div|rem) (i\d+) \S+, )(%[\w.]+)")
_LOCAL = re.compile(r"%[\w.]+")


class _Division(NamedTuple):
    result: str
    start: str  # its text up to the divisor
    type: str
    divisor: str
    node: str


def guarded(body: Body, special: Callable[[str, str], str]) -> Body:
    """`special` gives the call that tells the interpreter."""
    if not any(each.opcode in ("sdiv", "udiv", "srem", "urem") for each, _ in body):
        return body
    return _deferred(list(_warning_if_returned(body, special)))


def _warning_if_returned(body: Body, special: Callable[[str, str], str]) -> Iterator[tuple[IrInstruction, str]]:
    """No phi can name the block that this splits, since it leads only to the return."""
    for number, (instruction, node) in enumerate(body):
        if (match := _DIVISION.fullmatch(instruction.text)) and _only_returns(body[number:]):
            (start, kind, divisor), new = match.groups(), f"cce.returned{number}"
            lines = [
                f"  %{new}.zero = icmp eq {kind} {divisor}, 0",
                f"  br i1 %{new}.zero, label %{new}.warn, label %{new}.divide",
                f"{new}.warn:",
                f"  %{new}.told = call i64 {special('division', '')}",
                f"  br label %{new}.divide",
                f"{new}.divide:",
                f"  %{new} = select i1 %{new}.zero, {kind} 1, {kind} {divisor}",
                f"{start}%{new}",
            ]
            yield from ((parse(line), node) for line in lines)
        else:
            yield instruction, node


def _only_returns(rest: Body) -> bool:
    effect = next(each for each, _ in rest if each.opcode in ("store", "call", "br", "switch", "ret", "unreachable"))
    return effect.opcode == "ret" or (effect.opcode == "store" and effect.operands[0].value == "%retval")


def _deferred(body: Body) -> Body:
    divisions = {
        store.operands[0].value: _Division(division.result, match[1], match[2], match[3], node)
        for (division, node), (store, _) in pairwise(body)
        if store.opcode == "store" and (match := _DIVISION.fullmatch(division.text))
        if store.operands[1].value == division.result
    }
    if not divisions:
        return body
    private = {each.result for each, _ in body if each.opcode == "alloca"}
    uses = [name for each, _ in body if each.opcode not in ("alloca", "declare") for name in _other_uses(each)]
    divisions = {
        variable: division
        for variable, division in divisions.items()
        if variable in private
        and _LOCAL.fullmatch(variable)
        and variable not in uses
        and uses.count(division.result) == 1
    }
    return list(_rewritten(body, divisions))


def _other_uses(instruction: IrInstruction) -> list[str]:
    """The values that it takes, other than as the address of a load or a store."""
    if instruction.opcode in ("load", "store"):
        return [operand.value for operand in instruction.operands[1:]]
    return [name for name in _LOCAL.findall(instruction.text) if name != instruction.result]


def _rewritten(body: Body, divisions: dict[str, _Division]) -> Iterator[tuple[IrInstruction, str]]:
    variables = {division.result: variable for variable, division in divisions.items()}
    for number, (instruction, node) in enumerate(body):
        accessed = instruction.operands[0].value if instruction.opcode in ("load", "store") else instruction.result
        if division := divisions.get(variable := variables.get(instruction.result, accessed)):
            lines = _before(instruction, variable, division, new := f"%cce.division{number}")
            yield from ((parse(f"  {line}"), division.node) for line in lines)
            if instruction.result == division.result:
                instruction = parse(f"{division.start}{new}")
        yield instruction, node


def _before(instruction: IrInstruction, variable: str, division: _Division, new: str) -> Iterator[str]:
    """For the division itself, or for the variable's allocation or one of its loads and stores."""
    kind, divisor, kept = division.type, division.divisor, f"ptr {variable}.divisor, align 1"
    if instruction.result == division.result:
        yield f"store {kind} {divisor}, {kept}"
        yield f"{new}.zero = icmp eq {kind} {divisor}, 0"
        yield f"{new} = select i1 {new}.zero, {kind} 1, {kind} {divisor}"
    elif instruction.opcode == "load":
        yield f"{new} = load {kind}, {kept}"
        yield f"{new}.trap = udiv {kind} -1, {new}"
        yield f"store volatile {kind} {new}.trap, ptr {variable}.spare, align 1"
    elif instruction.opcode == "alloca":
        yield from (f"{variable}.{name} = alloca {kind}" for name in ("divisor", "spare"))
        yield f"store {kind} 1, {kept}"
    elif instruction.operands[1].value != division.result:
        yield f"store {kind} 1, {kept}"
