"""How an infinity or a NaN came about, in words."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from cceinterp._diagnostics.finding import listing
from cceinterp._memory.dtypes import DType, float32, half

_LEAST_NORMAL = 2.0**-126
_GUARD = "choose another value for those lanes with a selection: multiplying by 0 only turns an infinity into a NaN"
_ZERO = f"keep the operand away from 0, as by adding an epsilon, or {_GUARD}"
_RANGE = "scale the operands down first; before an exponential, subtract the maximum"
_HALF = f"half ends at 65504: compute in float32, or {_RANGE}"
_DOMAIN = f"keep the operands in the operation's domain (no 0 / 0, no root or logarithm below 0), or {_GUARD}"
_INFINITIES = "inf - inf and 0 * inf are NaN: mask with a large finite number, or treat rows that are all masked apart"


class Cause(NamedTuple):
    value: str  # "an infinity" or "a NaN"
    label: str  # for the line that makes it
    hint: str


def of_result(result: Any, operands: Sequence[Any], dtype: DType) -> Cause:
    """`operands` are those of one lane, if they are known."""
    example = f"{listing(f'{value:.6g}' for value in operands)} give{'s' * (len(operands) == 1)}" if operands else ""
    if math.isnan(result):
        hint = _INFINITIES if not operands or any(map(math.isinf, operands)) else _DOMAIN
        return Cause("a NaN", f"{example} NaN" if operands else "the result is NaN", hint)
    if 0 in operands and len(operands) <= 2:
        return Cause("an infinity", f"{example} {result}", _ZERO)
    if dtype is float32 and len(operands) == 2 and 0 < abs(operands[1]) < _LEAST_NORMAL:
        return Cause("an infinity", f"{example} {result}: the second is subnormal, and may count as 0", _ZERO)
    label = f"{example} a result beyond {dtype}" if operands else f"the result is beyond {dtype}"
    return Cause("an infinity", label, _HALF if dtype is half else _RANGE)


def of_flag(flag: str) -> Cause:
    """From the name of one of NumPy's flags."""
    if flag == "overflow":
        return Cause("an infinity", "this overflows", _RANGE)
    if flag == "divide by zero":
        return Cause("an infinity", "an operand is 0", "test the operand for 0 first, or add an epsilon")
    return Cause("a NaN", "the result is NaN", "test the operands first: 0 / 0, inf - inf and a root below 0 are NaN")
