"""Gathers of elements and of blocks, by byte offsets in UB."""

from __future__ import annotations

import numpy as np

from cceinterp._decode import overlap
from cceinterp._decode.op import Op
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.deferred import Deferred
from cceinterp._machine.effect import Effect
from cceinterp._memory.dtypes import Array
from cceinterp._memory.region import Place, Region
from cceinterp._semantics.vector.lanes import BLOCK, BLOCKS, Lanes


def elements(
    op: Op, *, dst: Place, src: Place, offset_addr: int, dst_repeat_stride: int, repeat: int
) -> Deferred | None:
    lanes = Lanes(op, repeat, dst.dtype.size)
    offsets = src.region(lanes.shape, mask=lanes.shaped_mask)
    return _gather(op, lanes.region(dst, 1, dst_repeat_stride), offsets, offset_addr, dst.dtype.size)


def blocks(
    op: Op, *, dst: Place, src: Place, offset_addr: int, dst_repeat_stride: int, dst_block_stride: int, repeat: int
) -> Deferred | None:
    strides = (dst_repeat_stride * BLOCK, (dst_block_stride or 1) * BLOCK, 1)
    target = dst.region((repeat, BLOCKS, BLOCK), strides, dtype=np.uint8)
    return _gather(op, target, src.region((repeat, BLOCKS, 1)), offset_addr, BLOCK)


def _gather(op: Op, target: Region, offsets: Region, base: int, size: int) -> Deferred | None:
    """Each offset names `size` bytes, which are one or more elements of `target`."""
    if target.empty:
        return None
    op.warnings += overlap.in_order([offsets], [target])
    table, name = op.place("ubuf", name="the gathered data"), op.name
    limit = op.target.buffers["ubuf"].bytes - size
    within = np.arange(0, size, target.dtype.itemsize)

    def resolve(given: Array) -> Effect:
        addresses = (given + np.uint32(base)).astype(np.int64)
        for code, wrong, problem in (
            ("out-of-bounds", addresses > limit, "past the end of UB"),
            ("alignment", addresses % size != 0, f"not a multiple of {size} bytes"),
        ):
            if (found := np.flatnonzero(wrong if offsets.mask is None else wrong & offsets.mask)).size:
                offset, address = int(given.flat[found[0]]), int(addresses.flat[found[0]])
                message = f"{name}: offset {found[0]} in src is {offset:#x}, which gives UB[{address:#x}], {problem}"
                hint = "offsets and offsetAddr count bytes, not elements; write every offset that the mask takes in"
                raise Fault(code, message, hint, operand=offsets.place.name)
        source = table.scattered(addresses + within, dtype=target.dtype, mask=offsets.mask)
        return Effect(
            [offsets, source],
            [target],
            lambda _, values: values,
            aliasing=lambda reads, writes: overlap.in_order(reads[1:], writes, by_repeat=True),
        )

    return Deferred([offsets], resolve)
