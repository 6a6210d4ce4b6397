"""The conversions that scale by DEQSCALE."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cceinterp._decode import overlap
from cceinterp._decode.op import Op
from cceinterp._machine.actions import Assign
from cceinterp._machine.effect import Effect
from cceinterp._machine.state import Action
from cceinterp._memory.dtypes import Array, half, int16, uint64
from cceinterp._semantics import rounding
from cceinterp._semantics.vector.conversion import rectified
from cceinterp._semantics.vector.elementwise import Compute, Operands, following_ctrl, regions, strides
from cceinterp._semantics.vector.lanes import BLOCK, Lanes
from cceinterp._spec.pipes import S

_LANES = BLOCK // int16.size  # in a block of the source, and so the entries of a table of scales
_TABLE_ADDRESS = 0x3FFF  # the bits of DEQSCALE that locate that table, in blocks
_SCALE = 0xFFFF_E000  # a float32 with 10 bits of mantissa


def set_deqscale(op: Op, *, config: Any) -> Action:
    action = Assign(deqscale=config if isinstance(config, int) else int(half.to_storage(config).view(np.uint16)))
    action.pipe = S  # instructions take the register when they are issued, even while the vector pipe waits
    return action


def to_half(op: Op, **operands: Any) -> Effect:
    target, source = regions(op, operands, "src")
    scale = float(np.uint16(op.register("deqscale") & 0xFFFF).view(np.float16))
    compute = following_ctrl(op, half, lambda values: (values.astype(np.float64) * scale).astype(np.float16))
    return Effect([source], [target], compute, aliasing=overlap.in_order)


def to_bytes(op: Op, *, high: bool, table: bool, **operands: Any) -> Effect:
    return _quantizing(op, operands, ["src"], lambda values: values, high, table)


def add_relu_to_bytes(op: Op, *, high: bool, **operands: Any) -> Effect:
    return _quantizing(op, operands, ["src0", "src1"], lambda *values: rectified(np.add, *values), high, table=True)


def _quantizing(op: Op, operands: Operands, keys: Sequence[str], prepare: Compute, high: bool, table: bool) -> Effect:
    """Each block of 16 results fills one half of a block of dst."""
    lanes = Lanes(op, operands["repeat"], int16.size)
    sources = [lanes.region(operands[key], *strides(operands, key)) for key in keys]
    dst = operands["dst"]
    target = lanes.region(replace(dst, start=dst.start + _LANES * high), *strides(operands, "dst"), np.uint8)
    lanes.check_block_stride(operands["dst_block_stride"], _LANES)
    word = op.register("deqscale")
    if table:
        place = op.place("ubuf", (word & _TABLE_ADDRESS) * BLOCK, "the table of scales", uint64)
        sources.append(place.region(lanes.shape, (0, 0, uint64.size), mask=lanes.shaped_mask))

        def compute(*values: Array) -> Array:
            return _quantizer(values[-1][:1])(prepare(*values[:-1]))  # the first repeat has every lane that is used

        return Effect(sources, [target], compute, aliasing=overlap.in_order)
    if (sign := op.fields("deqscale")["sign"]) != (dst.dtype.kind == "i"):
        message = f"dst of {op.name} points to {dst.dtype}, but DEQSCALE asks for {'int8' if sign else 'uint8'} results"
        op.warn("dtype", message, "set bit 46 (sign) in set_deqscale for int8, and clear it for uint8")
    quantize = _quantizer(np.array([word], np.uint64))
    return Effect(sources, [target], lambda *values: quantize(prepare(*values)), aliasing=overlap.in_order)


def _quantizer(words: Array) -> Compute:
    """From int16 to bytes, by words in the layout of set_deqscale."""
    scale = (words & _SCALE).astype(np.uint32).view(np.float32)
    offset = (((words >> 37 & 0x1FF).astype(np.int16)) ^ 0x100) - 0x100
    low = (words >> 46 & 1).astype(np.int16) * -128

    def quantize(values: Array) -> Array:
        scaled = rounding.to_integer(np.rint(values.astype(np.float32) * scale), int16, bits=9)
        return (scaled + offset).clip(low, low + 255).astype(np.uint8)

    return quantize
