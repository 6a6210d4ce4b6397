"""The operands of an instruction, by name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from cceinterp._debugger.terminal.values import value_text
from cceinterp._machine.instruction import Instruction
from cceinterp._memory.dtypes import as_integer
from cceinterp._spec.enums import ENUMERATORS, enumerator_name
from cceinterp._spec.model import Operand


def _arguments(instruction: Instruction) -> Iterator[tuple[Operand, Any, dict[str, int]]]:
    """Each parameter with its argument and, for a packed word, the fields."""
    plan = instruction.plan
    form = (
        plan.form if plan.intrinsic else (Operand("pointer", "pointer", "pointer"), Operand("value", "value", "bits"))
    )
    # The setter of a packed register takes its word whole, so only the intrinsic names the layout.
    words = [operand for operand in form if operand.type == "u64"]
    lone = plan.intrinsic.layouts.get("") if plan.intrinsic and len(words) == 1 == len(form) else None
    for operand, value in zip(form, instruction.args, strict=False):
        layout, number = operand.layout or lone, as_integer(value)
        if operand.enum and number is not None:
            value = ENUMERATORS.get(enumerator_name(operand.enum, number), value)
        yield operand, value, layout.decode(number % 2**64) if layout and number is not None else {}


def operand_values(instruction: Instruction) -> dict[str, Any]:
    """Under their C names and in snake case, with the fields of packed words."""
    values: dict[str, Any] = {}
    for operand, value, fields in _arguments(instruction):
        values |= {operand.key: value, operand.name: value, **fields}
    if intrinsic := instruction.plan.intrinsic:  # so that one condition serves the long and the packed overload
        values |= {operand.name: values[key] for key, operand in intrinsic.operands.items() if key in values}
    return values


def fields_text(fields: dict[str, int]) -> str:
    return "{" + ", ".join(f"{name}={value}" for name, value in fields.items()) + "}"


def mask_text(instruction: Instruction) -> str:
    """The mask that a vector instruction has captured, unless it is the full one: it is an operand in all but name."""
    registers = instruction.plan.registers
    words = [registers[name] for name in ("mask1", "mask0") if name in registers]
    if registers.get("mask_count_mode") and words:
        return f"mask: a count of {words[-1]:,} elements"
    if all(word == 2**64 - 1 for word in words):
        return ""
    return f"mask: {sum(word.bit_count() for word in words)} lanes ({', '.join(map(hex, words))})"


def call_text(instruction: Instruction) -> str:
    parts = []
    for operand, value, fields in _arguments(instruction):
        if fields:
            parts.append(f"{operand.name}={int(value) % 2**64:#x} {fields_text(fields)}")
        elif operand.type == "u64" and (number := as_integer(value)) is not None and number > 0xFFFF:
            parts.append(f"{operand.name}={number:#x}")
        else:
            parts.append(f"{operand.name}={value_text(value)}")
    return f"{instruction.plan.name}({', '.join(parts)})"
