"""The mask register, and the repeats, blocks and active lanes that it and the strides select."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.dtypes import Array
from cceinterp._machine.instruction import Action, Assign
from cceinterp._machine.planner import Op
from cceinterp._machine.region import MAX_REGION_BYTES, Place, Region

BLOCK = 32
BLOCKS = 8  # in one repeat of the widest operand
REPEAT = BLOCK * BLOCKS


def set_vector_mask(op: Op, *, mask0: int, mask1: int | None = None) -> Action:
    return Assign(mask0=mask0, mask1=mask0 if mask1 is None else mask1)


def counting(op: Op) -> bool:
    """Whether the mask is in count mode, in which its low word is a number of elements."""
    return bool(op.register("mask_count_mode"))


@lru_cache(maxsize=1024)
def _bits(mask1: int, mask0: int) -> Array:
    return np.unpackbits(np.array([mask0, mask1], "<u8").view(np.uint8), bitorder="little").astype(bool)


class Lanes:
    """The elements that one instruction works on.

    `sizes` are the element sizes of its operands, of which the widest sets the lanes per repeat. Every Region has
    the same `shape`, whose elements are in lane order after the first axis: (repeats, 8 blocks, lanes of a block)
    for one size, and for two, (repeats, narrow blocks, wide blocks in each, lanes of a wide block).
    """

    def __init__(self, op: Op, repeat: int, *sizes: int, masked: bool = True) -> None:
        self._widest = widest = max(sizes)
        self.count = count = REPEAT // widest  # lanes per repeat
        self.mask: Array | None = None  # (1 or repeats, count); None if every lane is active
        if masked and counting(op):
            total = op.register("mask0")
            if total * widest > MAX_REGION_BYTES:
                message = f"in count mode the mask is the number of elements, and {total:,} of them exceed UB"
                raise Fault(
                    "out-of-bounds", message, "call set_vector_mask(0, count), or set_mask_norm() for a bit mask"
                )
            repeat = -(-total // count)
            if total % count:
                self.mask = (np.arange(repeat * count) < total).reshape(repeat, count)
        elif masked and not (bits := _bits(op.register("mask1"), op.register("mask0"))[:count]).all():
            self.mask = bits[None]
        self.repeats = repeat
        ratio = widest // min(sizes)
        self.shape = (
            (repeat, BLOCKS, count // BLOCKS) if ratio == 1 else (repeat, BLOCKS // ratio, ratio, count // BLOCKS)
        )

    def region(self, place: Place, block_stride: int, repeat_stride: int, dtype: object = None) -> Region:
        """Both strides count blocks of 32 bytes."""
        size = place.dtype.size if dtype is None else np.dtype(dtype).itemsize  # type: ignore[call-overload]
        step = block_stride * BLOCK
        if len(self.shape) == 3:
            inner: tuple[int, ...] = (step,)
        else:
            inner = (step * self.shape[2], step) if size == self._widest else (step, self.shape[3] * size)
        mask = None if self.mask is None else self.mask.reshape(len(self.mask), *self.shape[1:])
        return place.region(self.shape, (repeat_stride * BLOCK, *inner, size), dtype=dtype, mask=mask)
