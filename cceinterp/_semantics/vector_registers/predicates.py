"""Making and combining predicates. Lane i of `width` bytes has bit i * width."""

from __future__ import annotations

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._machine.functions.actions import BYTES, Lanewise, Moved
from cceinterp._memory.dtypes import Array, DType
from cceinterp._spec.enums import enumerator_name

_BITS = np.arange(BYTES)


def pattern(op: Op, *, pattern: int, width: int) -> Lanewise:
    name, lanes = enumerator_name("Pat", pattern).removeprefix("PAT_"), _BITS[: BYTES // width]
    if name.startswith("M"):
        active = lanes % int(name[1:]) == 0
    else:
        counts = {"ALL": len(lanes), "ALLF": 0, "H": len(lanes) // 2, "Q": len(lanes) // 4}
        active = lanes < (counts[name] if name in counts else int(name.removeprefix("VL")))
    return Lanewise(lambda: active, width=width)


def first_lanes(op: Op, *, width: int) -> Lanewise:
    return Lanewise(lambda count: _BITS[: BYTES // width] < count, width=width)


def from_vector_mask(op: Op, *, width: int) -> Lanewise:
    word = op.register("mask1") << 64 | op.register("mask0")
    active = np.array([word >> bit // width & 1 for bit in range(BYTES)], bool)
    return Lanewise(lambda: active)


def from_register(op: Op, *, src: DType) -> Lanewise:
    """Bit i of one part of the register fills the bits of lane i."""
    size, lanes = src.size, BYTES // src.size

    def compute(values: Array, part: Array) -> Array:
        bits = np.unpackbits(np.ascontiguousarray(values).view(np.uint8), axis=-1, bitorder="little")
        return np.take_along_axis(bits, part.astype(np.int64) * lanes % bits.shape[-1] + _BITS // size, axis=-1)

    def feeds(part: Array) -> Array:
        return ((part.astype(np.int64) * lanes + _BITS // size) // (8 * size) % lanes)[..., None]

    return Lanewise(compute, {"src": lambda numbers: feeds(numbers["part"])}, width=1)


def logic(op: Op, *, function: str) -> Lanewise:
    return Lanewise(getattr(np, function))


def move(op: Op) -> Lanewise:
    return Lanewise(lambda bits: bits)


def select(op: Op) -> Moved:
    return Moved(lambda first, second, mask: np.where(mask, first, second), ("mask",))


def pack(op: Op, *, part: int) -> Moved:
    def compute(bits: Array) -> Array:
        halves = bits[:, ::2], np.zeros_like(bits[:, ::2])
        return np.concatenate(halves[::-1] if part else halves, axis=-1)

    return Moved(compute)


def unpack(op: Op, *, part: int) -> Moved:
    def compute(bits: Array) -> Array:
        spread = np.zeros_like(bits)
        spread[:, ::2] = np.split(bits, 2, axis=-1)[part]
        return spread

    return Moved(compute)


def interleave(op: Op, *, width: int, undo: bool) -> Moved:
    """A lane moves with all its bits."""
    order = np.arange(2 * BYTES).reshape((-1, 2, width) if undo else (2, -1, width)).swapaxes(0, 1).reshape(2, BYTES)

    def compute(first: Array, second: Array) -> tuple[Array, Array]:
        both = np.concatenate([first, second], axis=-1)
        return both[:, order[0]], both[:, order[1]]

    return Moved(compute)
