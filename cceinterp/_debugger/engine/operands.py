"""The operands of an instruction, by name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from cceinterp._machine.state import Instruction
from cceinterp._memory.dtypes import as_integer
from cceinterp._spec.enums import ENUMERATORS, enumerator_name
from cceinterp._spec.model import Operand


def arguments(instruction: Instruction) -> Iterator[tuple[Operand, Any, dict[str, int]]]:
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
    for operand, value, fields in arguments(instruction):
        values |= {operand.key: value, operand.name: value, **fields}
    if intrinsic := instruction.plan.intrinsic:  # so that one condition serves the long and the packed overload
        values |= {operand.name: values[key] for key, operand in intrinsic.operands.items() if key in values}
    return values
