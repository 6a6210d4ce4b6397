"""vconv, and the arithmetic that ends in a conversion."""

from __future__ import annotations

from typing import Any

import numpy as np

from cceinterp._decode import overlap
from cceinterp._decode.op import Op
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.effect import Effect
from cceinterp._machine.flows import Tag
from cceinterp._memory.buffers import UNWRITTEN
from cceinterp._memory.dtypes import Array, DType, half, int8
from cceinterp._memory.region import Place, Region
from cceinterp._semantics import floats, rounding
from cceinterp._semantics.vector.elementwise import Compute, Operands, regions, strides, tabulated
from cceinterp._semantics.vector.lanes import BLOCK, Lanes

_BYTES = np.arange(256, dtype=np.uint8).view(np.int8)
_INT4_PAIRS = np.stack([_BYTES << 4 >> 4, _BYTES >> 4], axis=-1).astype(np.float16)  # the low nibble comes first


def convert(op: Op, *, mode: str = "r", **operands: Any) -> Effect:
    target, source = regions(op, operands, "src")
    compute = _converter(op, source.place.dtype, target.place.dtype, mode)
    return Effect([source], [target], compute, aliasing=overlap.in_order)


def _converter(op: Op, source: DType, target: DType, mode: str, bits: int = 0) -> Compute:
    saturating = floats.saturating(op) if target.kind == "f" else not op.fields("ctrl").get("cast_no_saturation")
    return tabulated(_convert, source, target, mode, saturating, bits)


def _convert(values: Array, source: DType, target: DType, mode: str, saturating: bool, bits: int) -> Array:
    values = floats.widen(values, source)
    if source is target:
        return rounding.INTEGRAL[mode](values) + np.float32(0)  # which turns -0 into +0
    if target.kind == "f":
        results = rounding.to_float(values, target, mode)
        return floats.saturate(results, target) if saturating else results
    whole = rounding.INTEGRAL[mode](values) if source.kind == "f" else values
    return rounding.to_integer(whole, target, not saturating, bits)


def fused(op: Op, *, operation: str, relu: bool = False, **operands: Any) -> Effect:
    target, *sources = regions(op, operands, "src0", "src1")
    finish = _converter(op, sources[0].place.dtype, target.place.dtype, "r")
    combine: Compute = getattr(np, operation)

    def compute(first: Array, second: Array) -> Array:
        return finish(rectified(combine, first, second) if relu else combine(first, second))

    return Effect(sources, [target], compute, aliasing=overlap.in_order)


def rectified(combine: Compute, first: Array, second: Array) -> Array:
    """The ReLU of a sum or difference that goes on to be converted. Integers saturate, and NaN becomes 0."""
    if first.dtype.kind == "i":
        return combine(first, second, dtype=np.int32).clip(0, np.iinfo(first.dtype).max).astype(first.dtype)
    results = combine(first, second)
    return np.where(results > 0, results, results.dtype.type(0))


def to_int4(op: Op, *, src: Place, repeat: int, mode: str = "r", **operands: Any) -> Effect:
    lanes = Lanes(op, repeat, half.size)
    source = lanes.region(src, *strides(operands, "src"))
    target = _int4_bytes(op, lanes, operands, "dst")
    lanes.check_block_stride(operands["dst_block_stride"], 2 * BLOCK)
    narrow = _converter(op, half, int8, mode, bits=4)

    def compute(values: Array) -> Array:
        nibbles = narrow(values).view(np.uint8)
        return (nibbles[..., ::2] & 0x0F | nibbles[..., 1::2] << 4).reshape(target.shape)

    def flow(tags: Array) -> Array:
        low, high = tags[..., ::2], tags[..., 1::2]
        return (np.maximum(low, high) & ~Tag(UNWRITTEN) | low & 0x0F | high & 0xF0).reshape(target.shape)

    return Effect([source], [target], compute, flow, aliasing=overlap.in_order)


def from_int4(op: Op, *, dst: Place, repeat: int, **operands: Any) -> Effect:
    lanes = Lanes(op, repeat, half.size)
    target = lanes.destination(dst, *strides(operands, "dst"))
    source = _int4_bytes(op, lanes, operands, "src")

    def compute(values: Array) -> Array:
        return _INT4_PAIRS.take(values, axis=0).reshape(target.shape)

    def flow(tags: Array) -> Array:
        undefined = np.stack([tags & 0x0F, tags & 0xF0], axis=-1) != 0
        return (undefined * (tags[..., None] | Tag(UNWRITTEN))).reshape(target.shape)

    return Effect([source], [target], compute, flow, aliasing=overlap.in_order)


def _int4_bytes(op: Op, lanes: Lanes, operands: Operands, key: str) -> Region:
    """The 2 blocks of each repeat that hold its lanes as int4."""
    mask = None
    if lanes.mask is not None:
        if not lanes.idle and (lanes.mask[:, ::2] != lanes.mask[:, 1::2]).any():
            message = f"the mask of {op.name} enables only one of the two int4 elements in a byte"
            raise Fault("operand", message, "make the count even, or set the mask's bits in pairs")
        mask = lanes.mask[:, ::2].reshape(-1, 2, BLOCK)
    block_stride, repeat_stride = strides(operands, key)
    steps = (repeat_stride * BLOCK, block_stride * BLOCK, 1)
    return operands[key].region((lanes.repeats, 2, BLOCK), steps, dtype=np.uint8, mask=mask)
