"""The mask register, and the repeats, blocks and active lanes that it and the strides select."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._decode.values import Scalar
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.state import Action, Instruction
from cceinterp._memory.dtypes import Array
from cceinterp._memory.region import MAX_REGION_BYTES, Place, Region

BLOCK = 32
BLOCKS = 8  # in one repeat of the widest operand
REPEAT = BLOCK * BLOCKS
_WORD = 64  # lanes in each word of the mask


class _SetMask(Action):
    def __init__(self, high: Scalar, low: Scalar) -> None:
        self._high, self._low = high, low

    def issue(self, instruction: Instruction) -> None:
        instruction.scalar = self._high.of(instruction.args), self._low.of(instruction.args)

    def execute(self, instruction: Instruction) -> bool:
        registers = instruction.core.registers
        registers["mask1"], registers["mask0"] = instruction.scalar
        return True


def set_vector_mask(op: Op, *, mask0: Scalar, mask1: Scalar | None = None) -> Action:
    return _SetMask(mask1 or mask0, mask0)


def counting(op: Op) -> bool:
    """Whether the mask is in count mode, in which its low word is a number of elements."""
    return bool(op.register("mask_count_mode"))


@lru_cache(maxsize=1024)
def _bits(mask1: int, mask0: int) -> Array:
    return np.unpackbits(np.array([mask0, mask1], "<u8").view(np.uint8), bitorder="little").astype(bool)


def _check_word_order(op: Op) -> None:
    """For an instruction to which only the low word of the mask matters."""
    if not op.register("mask0") and (high := op.register("mask1")):
        message = f"{op.name} does nothing: it goes by the mask's low word, which is 0, not its high word {high:#x}"
        op.warn("operand", message, f"the high word comes first, so call set_vector_mask(0, {high:#x})")


class Lanes:
    """The elements that one instruction works on.

    `sizes` are the element sizes of its operands, of which the widest sets the lanes per repeat. Every Region has
    the same `shape`, whose elements are in lane order after the first axis: (repeats, 8 blocks, lanes of a block)
    for one size, and for two, (repeats, narrow blocks, wide blocks in each, lanes of a wide block).

    With `per_repeat`, count mode gives the length of each repeat, in as many blocks as that takes, and not the total.
    """

    def __init__(self, op: Op, repeat: int, *sizes: int, masked: bool = True, per_repeat: bool = False) -> None:
        self._name = op.name
        self._widest = widest = max(sizes)
        width = BLOCK // widest  # lanes per block
        count = BLOCKS * width
        self._bits: Array | None = None  # of a mask in normal mode, unless all are set
        self._total: int | None = repeat * count  # the active lanes, if they are the first so many
        if counted := masked and op.register("mask_count_mode"):
            self._total = total = op.register("mask0")
            if total * widest > MAX_REGION_BYTES:
                message = f"in count mode the mask is the number of elements, and {total:,} of them exceed UB"
                raise Fault(
                    "out-of-bounds", message, "call set_vector_mask(0, count), or set_mask_norm() for a bit mask"
                )
            if per_repeat and total:
                count = -(-total // width) * width
            else:
                repeat = -(-total // count)
            if not total:
                _check_word_order(op)
        elif masked:
            every = (1 << count) - 1
            if (bits := (op.register("mask1") << _WORD | op.register("mask0")) & every) != every:
                self._bits = _bits(bits >> _WORD, bits % (1 << _WORD))[None, :count]
                self._total = bits.bit_length() if repeat == 1 and not bits & bits + 1 else None
            if repeat and count <= _WORD:
                _check_word_order(op)
        self.repeats = repeat
        self._single = repeat == 1 and not counted  # in count mode, the plan may serve larger counts too
        self.count = count  # lanes per repeat
        ratio = widest // min(sizes)
        self.shape = (repeat, count // width, width) if ratio == 1 else (repeat, BLOCKS // ratio, ratio, width)

    @cached_property
    def mask(self) -> Array | None:
        """The active lanes, as (1 or repeats, count); None if every lane is."""
        if self._bits is not None or (total := self._total or 0) % self.count == 0:
            return self._bits
        return (np.arange(total + -total % self.count) < total).reshape(-1, self.count)

    def run(self, place: Place, block_stride: int, repeat_stride: int) -> Region | None:
        """The active lanes of an operand as a flat array, if they lie side by side. Not for `per_repeat`."""
        if self._total and block_stride == 1:
            if self._single or repeat_stride * BLOCK == self.count * place.dtype.size:
                return place.run(self._total, self.count)
        return None

    @property
    def idle(self) -> bool:
        """Whether no lane is active."""
        return self.repeats == 0 or (self.mask is not None and not self.mask.any())

    def groups(self, size: int) -> Array | None:
        """Which runs of `size` neighbouring lanes have an active one, in the form of `mask`."""
        return (
            None
            if self.mask is None
            else np.asarray(self.mask.reshape(len(self.mask), self.count // size, size).any(axis=-1))
        )

    def region(self, place: Place, block_stride: int, repeat_stride: int, dtype: object = None) -> Region:
        """Both strides count blocks of 32 bytes."""
        size = place.dtype.size if dtype is None else np.dtype(dtype).itemsize  # type: ignore[call-overload]
        step = block_stride * BLOCK
        if len(self.shape) == 3:
            inner: tuple[int, ...] = (step,)
        else:
            inner = (step * self.shape[2], step) if size == self._widest else (step, self.shape[3] * size)
        return place.region(self.shape, (repeat_stride * BLOCK, *inner, size), dtype=dtype, mask=self.shaped_mask)

    @property
    def shaped_mask(self) -> Array | None:
        """`mask`, ready to broadcast to `shape`."""
        return None if self.mask is None else self.mask.reshape(len(self.mask), *self.shape[1:])

    def destination(self, place: Place, block_stride: int, repeat_stride: int, dtype: object = None) -> Region:
        """As `region`, with `check_block_stride`."""
        region = self.region(place, block_stride, repeat_stride, dtype)
        self.check_block_stride(block_stride, BLOCK // region.dtype.itemsize)
        return region

    def check_block_stride(self, stride: int, lanes_per_block: int) -> None:
        """Refuses a destination block stride of 0 where it matters: the device leaves that undefined."""
        beyond = self.count > lanes_per_block if self.mask is None else self.mask[:, lanes_per_block:].any()
        if stride == 0 and self.repeats and beyond:
            message = f"{self._name} has a destination block stride of 0, for which the result is undefined"
            raise Fault("operand", message, "pass 1 to write the blocks of a repeat side by side")


def raw(place: Place) -> np.dtype[Any]:
    """The unsigned type of the same size, for moving elements without touching their bits."""
    return np.dtype(f"u{place.dtype.size}")
