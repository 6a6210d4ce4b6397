"""What CTRL and an instruction's own tag say about results that are out of range."""

from __future__ import annotations

from collections.abc import Callable

from cceinterp._decode.op import Op
from cceinterp._memory.dtypes import Array, DType, half
from cceinterp._semantics import floats

Compute = Callable[..., Array]


def of_arithmetic(op: Op, dtype: DType) -> bool:
    """Whether arithmetic in `dtype` saturates. Of the floats, only half can."""
    ctrl = op.fields("ctrl")
    if dtype.kind != "f":
        return bool(ctrl["integer_saturation"])
    return dtype is half and bool(ctrl["global_saturation"]) and not ctrl["inf_nan_mode"]


def of_conversion(op: Op, tag: int, to_float: bool) -> bool:
    """Whether a conversion saturates. Its RS_ tag counts only while CTRL leaves the choice to each instruction."""
    ctrl = op.fields("ctrl")
    return not ctrl["inf_nan_mode" if to_float else "cast_no_saturation"] if ctrl["global_saturation"] else bool(tag)


def following_ctrl(op: Op, dtype: DType, compute: Compute) -> Compute:
    """`compute`, whose results are of type `dtype`, with half results saturated if CTRL says so."""
    if dtype is half and of_arithmetic(op, dtype):
        return lambda *values: floats.saturate(compute(*values), dtype)
    return compute
