"""An instruction and its operands as text."""

from __future__ import annotations

from cceinterp._debugger.engine.operands import arguments
from cceinterp._debugger.terminal.values import value_text
from cceinterp._machine.state import Instruction
from cceinterp._memory.dtypes import as_integer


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
    for operand, value, fields in arguments(instruction):
        if fields:
            parts.append(f"{operand.name}={int(value) % 2**64:#x} {fields_text(fields)}")
        elif operand.type == "u64" and (number := as_integer(value)) is not None and number > 0xFFFF:
            parts.append(f"{operand.name}={number:#x}")
        else:
            parts.append(f"{operand.name}={value_text(value)}")
    return f"{instruction.plan.name}({', '.join(parts)})"
