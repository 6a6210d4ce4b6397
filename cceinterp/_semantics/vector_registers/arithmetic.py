"""Lane-by-lane arithmetic in registers."""

from __future__ import annotations

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._machine.functions.actions import Combined, Lanewise
from cceinterp._memory.dtypes import Array, DType, bfloat16, float32, half
from cceinterp._semantics import floats, rounding
from cceinterp._semantics.vector.elementwise import tabulated
from cceinterp._semantics.vector_registers import saturation
from cceinterp._semantics.vector_registers.conversion import widening
from cceinterp._semantics.vector_registers.saturation import Compute, following_ctrl


def _flushed(values: Array) -> Array:
    """With each subnormal replaced by the zero of its sign."""
    return values * ~(np.abs(values) < np.finfo(values.dtype).tiny)


def _without_subnormals(function: Compute) -> Compute:
    """Through float64, which rounds it correctly, and alike on every host."""
    return lambda *values: _flushed(function(*(_flushed(v).astype(np.float64) for v in values)).astype(values[0].dtype))


def _whole_division(function: Compute) -> Compute:
    def compute(dividend: Array, divisor: Array) -> Array:
        results = function(dividend.astype(np.int64), np.where(divisor, divisor, 1).astype(np.int64))
        return np.where(divisor, results, -1).astype(dividend.dtype)

    return compute


_exp, _float_quotient = _without_subnormals(np.exp), _without_subnormals(np.divide)
_whole_quotient = _whole_division(lambda dividend, divisor: (dividend - np.fmod(dividend, divisor)) // divisor)

_OPERATIONS: dict[str, Compute] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": lambda first, second: (_float_quotient if first.dtype.kind == "f" else _whole_quotient)(first, second),
    "remainder": _whole_division(np.remainder),
    "maximum": floats.maximum,
    "minimum": floats.minimum,
    "distance": lambda first, second: np.abs(first - second),
    "leaky_relu": lambda values, slope: np.where(np.signbit(values), values * slope, values),
    "absolute": np.abs,
    "negate": np.negative,
    "relu": floats.relu,
    "exp": _exp,
    "log": _without_subnormals(np.log),
    "root": _without_subnormals(np.sqrt),
}
_SATURATED_AS_INTEGERS = ("add", "subtract", "multiply")


def elementwise(op: Op, *, operation: str, dst: DType) -> Lanewise:
    """Of one register, of two, or of a register and a scalar."""
    function = _OPERATIONS[operation]

    def through_float32(*values: Array) -> Array:
        return floats.narrow(function(*(floats.widen(each, dst) for each in values)), dst)

    def clipped(first: Array, second: Array) -> Array:
        exact = function(first.astype(np.float64), second)  # or else far out of range
        return exact.clip(np.iinfo(dst.storage).min, np.iinfo(dst.storage).max).astype(dst.storage)

    if dst is bfloat16:
        return Lanewise(through_float32)
    if dst.kind != "f" and operation in _SATURATED_AS_INTEGERS and saturation.of_arithmetic(op, dst):
        return Lanewise(clipped)
    if dst is half and operation in ("exp", "log", "root"):
        function = tabulated(_apply, half, operation)
    return Lanewise(following_ctrl(op, dst, function))


def _apply(values: Array, dtype: DType, operation: str) -> Array:
    with np.errstate(all="ignore"):
        return _OPERATIONS[operation](values)


def exp_of_difference(op: Op, *, src0: DType, part: int) -> Lanewise | Combined:
    def compute(first: Array, second: Array) -> Array:
        return _exp(floats.widen(first, src0) - floats.widen(second, src0))

    return Lanewise(compute) if src0 is float32 else widening(compute, src0, 2, part, ("src0", "src1"))


def _fused(first: Array, second: Array, addend: Array, dtype: DType) -> Array:
    """first * second + addend, rounded once."""
    if dtype.kind != "f":
        return first * second + addend
    first, second, addend = (floats.widen(each, dtype).astype(np.float64) for each in (first, second, addend))
    product = first * second  # exact
    total = product + addend
    # Knuth's two-sum gives what the sum lost. Rounded to odd by that, the sum can be rounded again without harm.
    share = total - product
    lost = (product - (total - share)) + (addend - share)
    if (inexact := (np.abs(lost) > 0) & (total.view(np.uint64) & np.uint64(1) == 0)).any():
        total = np.where(inexact, np.nextafter(total, np.copysign(np.inf, lost)), total)
    return floats.narrow(rounding.to_float(total, float32, "o") if dtype is bfloat16 else total, dtype)


def add_product(op: Op, *, dst: DType) -> Lanewise:
    """dst += src0 * src1, or src * scalar."""
    return Lanewise(following_ctrl(op, dst, lambda old, first, second: _fused(first, second, old, dst)))


def scale_and_add(op: Op, *, dst: DType) -> Lanewise:
    """dst = dst * src0 + src1."""
    return Lanewise(following_ctrl(op, dst, lambda old, factor, addend: _fused(old, factor, addend, dst)))


def long_product(op: Op, *, src0: DType) -> Lanewise:
    def compute(first: Array, second: Array) -> tuple[Array, Array]:
        product = np.multiply(first, second, dtype=f"{src0.kind}8")
        return product.astype(src0.storage), (product >> 32).astype(src0.storage)

    return Lanewise(compute)


def with_carry(op: Op, *, subtract: bool, dst: DType) -> Lanewise:
    """A subtraction adds the complement, so its carry means that nothing was borrowed."""

    def compute(first: Array, second: Array, carry: Array | bool = subtract) -> tuple[Array, Array]:
        total = first.view(np.uint32).astype(np.int64) + (~second if subtract else second).view(np.uint32) + carry
        return total >> 32 != 0, total.astype(dst.storage)

    return Lanewise(compute)
