"""The nddma copies: five nested loops over single elements, each with padding at both ends."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from cceinterp._decode import overlap
from cceinterp._decode.op import Op
from cceinterp._machine.effect import Effect
from cceinterp._memory.region import Place

_LOOPS = [f"loop{n}" for n in reversed(range(5))]  # outermost first


def copy(op: Op, *, dst: Place, src: Place, size: int, padding_mode: int, **operands: Any) -> Effect | None:
    shape = [operands[f"{loop}_size"] for loop in _LOOPS]
    if 0 in shape:
        return None
    counts = op.fields("pad_cnt_nddma") | operands
    padding = [(counts[f"{loop}_lp_count"], counts[f"{loop}_rp_count"]) for loop in _LOOPS]
    padded = [count + sum(ends) for count, ends in zip(shape, padding, strict=True)]
    strides = [op.fields(f"{loop}_stride_nddma") if n > 1 else {} for loop, n in zip(_LOOPS, padded, strict=True)]
    source = src.region(shape, [size * each.get("src_stride", 0) for each in strides], dtype=f"u{size}")
    target = dst.region(padded, [size * each.get("dst_stride", 0) for each in strides], dtype=f"u{size}")
    if padded == shape:
        return Effect([source], [target], aliasing=overlap.distinct)
    compute = flow = partial(np.pad, pad_width=padding, mode="constant" if padding_mode else "edge")
    if padding_mode:
        compute = partial(flow, constant_values=op.register("pad_val_nddma") % 256**size)
    return Effect([source], [target], compute, flow, aliasing=overlap.distinct)
