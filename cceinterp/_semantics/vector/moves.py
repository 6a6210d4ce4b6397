"""Fills, broadcasts and masked copies within UB."""

from __future__ import annotations

import numpy as np

from cceinterp._decode import overlap
from cceinterp._decode.op import Op
from cceinterp._decode.values import Scalar
from cceinterp._machine.effect import Effect
from cceinterp._memory.region import Place, Region
from cceinterp._semantics.vector.lanes import BLOCK, BLOCKS, Lanes


def duplicate(op: Op, *, dst: Place, src: Scalar, repeat: int, dst_block_stride: int, dst_repeat_stride: int) -> Effect:
    lanes = Lanes(op, repeat, dst.dtype.size)
    target = lanes.run(dst, dst_block_stride, dst_repeat_stride) or lanes.destination(
        dst, dst_block_stride, dst_repeat_stride
    )
    return Effect([], [target], lambda value: value, scalar=src)


def broadcast(op: Op, *, dst: Place, src: Place, repeat: int, dst_block_stride: int, dst_repeat_stride: int) -> Effect:
    target = Lanes(op, repeat, dst.dtype.size, masked=False).destination(dst, dst_block_stride, dst_repeat_stride)
    return Effect([src.region((repeat, BLOCKS, 1))], [target], aliasing=overlap.disjoint)


def copy(
    op: Op,
    *,
    dst: Place,
    src: Place,
    repeat: int,
    dst_block_stride: int,
    src_block_stride: int,
    dst_repeat_stride: int,
    src_repeat_stride: int,
) -> Effect:
    lanes = Lanes(op, repeat, dst.dtype.size, per_repeat=True)
    lanes.region(dst, dst_block_stride, dst_repeat_stride)  # out of bounds before a mask of bytes is built
    lanes.check_block_stride(dst_block_stride, lanes.shape[-1])
    mask = lanes.shaped_mask
    mask = None if mask is None else np.repeat(mask, dst.dtype.size, axis=-1)

    def in_bytes(place: Place, block_stride: int, repeat_stride: int) -> Region:
        """Kernels move 8-bit data as wider elements, and each byte has to keep its own definedness."""
        strides = (repeat_stride * BLOCK, block_stride * BLOCK, 1)
        return place.region((*lanes.shape[:2], BLOCK), strides, dtype=np.uint8, mask=mask)

    source = in_bytes(src, src_block_stride, src_repeat_stride)
    return Effect([source], [in_bytes(dst, dst_block_stride, dst_repeat_stride)], aliasing=overlap.in_order)
