"""Lane-by-lane arithmetic."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from cceinterp._decode import overlap
from cceinterp._decode.op import Op
from cceinterp._decode.values import Scalar
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine import flows
from cceinterp._machine.effect import Effect
from cceinterp._memory.dtypes import Array, DType, half, int16
from cceinterp._memory.region import Region
from cceinterp._semantics import floats
from cceinterp._semantics.vector import estimates
from cceinterp._semantics.vector.chaining import Chain
from cceinterp._semantics.vector.elementwise import Compute, following_ctrl, regions, tabulated

_BINARY: dict[str, Compute] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": np.divide,
    "maximum": floats.maximum,
    "minimum": floats.minimum,
    "add_relu": lambda first, second: floats.relu(first + second),
    "subtract_relu": lambda first, second: floats.relu(first - second),
    "leaky_relu": lambda values, slope: np.where(np.signbit(values), values * slope, values),
}
_EXACT: dict[str, Compute] = {"absolute": np.abs, "relu": floats.relu, "root": np.sqrt}
# Through float64, which rounds them correctly, and alike on every host.
_WIDENED: dict[str, Compute] = {
    "exp": np.exp,
    "log": np.log,
    "reciprocal": estimates.reciprocal,
    "reciprocal_root": estimates.reciprocal_root,
}
_UNLESS_TIMES_ZERO = flows.WithValues(lambda tags, values, scalar: tags * bool(scalar))


def binary(op: Op, *, operation: str, chains: bool = True, **operands: Any) -> Effect:
    target, first, second = regions(op, operands, "src0", "src1")
    dtype = target.place.dtype
    compute = following_ctrl(op, dtype, _BINARY[operation])
    stays = 0 in (operands["dst_repeat_stride"], operands["src1_repeat_stride"])
    if chains and stays and dtype is not int16 and (chain := Chain.between(second, target)):
        return chain.effect(first, compute)
    return Effect([first, second], [target], compute, aliasing=overlap.in_order)


def with_scalar(op: Op, *, operation: str, scalar: Scalar, **operands: Any) -> Effect:
    target, source = regions(op, operands, "src")
    dtype = target.place.dtype
    compute = following_ctrl(op, dtype, _BINARY[operation])
    flow = _UNLESS_TIMES_ZERO if operation == "multiply" and dtype.kind == "i" else flows.lanes
    return Effect([source], [target], compute, flow, scalar=scalar, aliasing=overlap.in_order)


def unary(op: Op, *, operation: str, **operands: Any) -> Effect:
    target, source = regions(op, operands, "src")
    dtype = target.place.dtype
    compute = tabulated(_unary, dtype, operation, dtype is half and floats.saturating(op))
    return Effect([source], [target], compute, aliasing=overlap.in_order)


def _unary(values: Array, dtype: DType, operation: str, saturating: bool) -> Array:
    if operation in _EXACT:
        results = _EXACT[operation](values)
    else:
        results = _WIDENED[operation](values.astype(np.float64)).astype(dtype.storage)
    return floats.saturate(results, dtype) if saturating else results


def add_product(op: Op, **operands: Any) -> Effect:
    """dst += src0 * src1."""
    target, *sources = regions(op, operands, "src0", "src1")
    return _update(sources, target, _multiply_add(op, target.place.dtype))


def add_multiple(op: Op, *, scalar: Scalar, **operands: Any) -> Effect:
    """dst += scalar * src."""
    target, source = regions(op, operands, "src")
    compute = _multiply_add(op, target.place.dtype)
    return _update([source], target, lambda values, old, factor: compute(values, factor, old), scalar)


def scale_and_add(op: Op, *, relu: bool = False, **operands: Any) -> Effect:
    """dst = src0 * dst + src1."""
    target, *sources = regions(op, operands, "src0", "src1")
    multiply_add = _multiply_add(op, target.place.dtype)

    def compute(factor: Array, addend: Array, old: Array) -> Array:
        results = multiply_add(factor, old, addend)
        return floats.relu(results) if relu else results

    return _update(sources, target, compute)


def _multiply_add(op: Op, dtype: DType) -> Compute:
    """The product is rounded to `dtype`, and saturated, before it is added."""
    multiply, add = following_ctrl(op, dtype, np.multiply), following_ctrl(op, dtype, np.add)
    storage = dtype.storage
    return lambda first, second, addend: add(multiply(np.asarray(first, storage), np.asarray(second, storage)), addend)


def _update(sources: Sequence[Region], target: Region, compute: Compute, scalar: Scalar | None = None) -> Effect:
    widens = sources[0].dtype != target.dtype
    return Effect(
        [*sources, target], [target], compute, scalar=scalar, aliasing=_sources_apart if widens else overlap.in_order
    )


def _sources_apart(reads: Sequence[Region], writes: Sequence[Region]) -> list[Fault]:
    return overlap.disjoint(reads, writes) + overlap.in_order(writes, writes)
