"""Integer and scalar operands, and how a wrong one is worded."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from cceinterp._diagnostics.finding import Fault, brief, listing
from cceinterp._memory.dtypes import DType, as_integer
from cceinterp._memory.pointer import Pointer
from cceinterp._spec.enums import Enumerator, enumerator_name
from cceinterp._spec.model import INTEGER_TYPES, Intrinsic, Operand


class Scalar:
    """An operand on whose value plans do not depend. Each instruction takes it from its own arguments."""

    def __init__(self, intrinsic: Intrinsic, operand: Operand, slot: int, dtype: DType | None) -> None:
        """It is converted to `dtype` as in C; without one, it is an integer of the operand's own type."""
        self._intrinsic, self._operand, self._slot, self._dtype = intrinsic, operand, slot, dtype

    def of(self, args: Sequence[Any]) -> Any:
        if self._dtype is None:
            return checked_integer(self._intrinsic, self._operand, args[self._slot])
        try:
            return self._dtype.to_storage(args[self._slot])
        except Fault as fault:
            raise unusable_scalar(self._intrinsic, self._operand, fault) from None


def operand_fault(intrinsic: Intrinsic, code: str, operand: Operand, problem: str, hint: str) -> Fault:
    return Fault(code, f"{operand.name} of {intrinsic.name} {problem}", hint, operand=operand.name)


def checked_integer(intrinsic: Intrinsic, operand: Operand, value: Any) -> int:
    low, high = INTEGER_TYPES.get(operand.type) or INTEGER_TYPES["u64"]
    if type(value) is int and low <= value <= high:
        return value
    if (number := as_integer(value)) is None:
        hint = "use // for division, or int(...)" if isinstance(value, float | np.floating) else "pass an int"
        hint = "use int(pointer) for its address" if type(value) is Pointer else hint
        raise operand_fault(intrinsic, "operand", operand, f"is {brief(value)}, not an integer", hint)
    if isinstance(value, Enumerator) and operand.enum and value.enum != operand.enum:
        problem = f"is {value!r}, which is a {value.enum}, not a {operand.enum}"
        raise operand_fault(intrinsic, "operand", operand, problem, f"pass {_choices(operand)}")
    if high == 2**64 - 1 and -(2**63) <= number < 0 and not operand.enum:
        return number + 2**64
    if not low <= number <= high:
        passed = int(number != 0) if operand.type == "bool" else (number - low) % (high - low + 1) + low
        problem = f"is {brief(number)}, outside {low} to {high}; C would have passed {passed}"
        raise operand_fault(intrinsic, "operand", operand, problem, range_hint(operand, number))
    return number


def unusable_scalar(intrinsic: Intrinsic, operand: Operand, fault: Fault) -> Fault:
    return operand_fault(intrinsic, fault.code, operand, f"is not a usable scalar: {fault.message}", fault.hint)


def _choices(operand: Operand) -> str:
    assert operand.values is not None
    names = operand.names or [enumerator_name(operand.enum, v) if operand.enum else v for v in operand.values]
    return listing(names, "or")


def range_hint(operand: Operand, value: int) -> str:
    if operand.values:
        return f"pass {_choices(operand)}"
    low, high = operand.range or INTEGER_TYPES.get(operand.type, INTEGER_TYPES["u64"])
    unit = f", in {operand.unit}" if operand.unit else ""
    split = "; split larger work over several instructions" if value > high > 1 else ""
    return f"keep {operand.name} from {low} to {high}{unit}{split}"
