"""Filling a register, and moving lanes within and between registers."""

from __future__ import annotations

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._machine.functions.actions import BYTES, Combined, Lanewise, Moved
from cceinterp._memory.dtypes import Array, DType
from cceinterp._semantics.vector_registers.saturation import following_ctrl


def copy(op: Op) -> Lanewise:
    return Lanewise(lambda values: values)


def duplicate(op: Op, *, dst: DType, src: DType | None, pos: int) -> Lanewise:
    if src is None:
        return copy(op)
    lanes = BYTES // dst.size
    lane = lanes - 1 if pos else 0
    return Lanewise(lambda values: values[:, lane : lane + 1], {"src": np.full((lanes, 1), lane)})


def sequence(op: Op, *, dst: DType, order: int) -> Lanewise:
    steps = np.arange(BYTES // dst.size)[:: -1 if order else 1].astype(dst.storage)
    return Lanewise(following_ctrl(op, dst, lambda start: start + steps))


def count_before(op: Op, *, dst: DType) -> Lanewise:
    lanes = np.arange(BYTES // dst.size)
    earlier = np.where(lanes < lanes[:, None], lanes, -1)
    return Lanewise(lambda counted: (counted.cumsum(axis=-1) - counted).astype(dst.storage), {"counted": earlier})


def interleave(op: Op) -> Moved:
    def compute(first: Array, second: Array) -> tuple[Array, Array]:
        halves = np.stack([first, second], axis=-1).reshape(len(first), 2, -1)
        return halves[:, 0], halves[:, 1]

    return Moved(compute)


def deinterleave(op: Op) -> Moved:
    def compute(first: Array, second: Array) -> tuple[Array, Array]:
        both = np.concatenate([first, second], axis=-1)
        return both[:, ::2], both[:, 1::2]

    return Moved(compute)


def permute(op: Op, *, dst: DType) -> Moved:
    last = BYTES // dst.size - 1
    return Moved(lambda values, index: np.take_along_axis(values, index.astype(np.intp) & last, -1), ("index",))


def pack(op: Op, *, dst: DType, src: DType, half: int) -> Combined:
    lanes = BYTES // src.size
    filled = slice(half * lanes, (half + 1) * lanes)
    feeds = np.full((2 * lanes, 1), -1)
    feeds[filled, 0] = range(lanes)

    def compute(values: Array) -> Array:
        results = np.zeros((len(values), 2 * lanes), dst.storage)
        results[:, filled] = values
        return results

    return Combined(compute, {"src": feeds})


def unpack(op: Op, *, dst: DType, half: int) -> Combined:
    lanes = BYTES // dst.size
    taken = np.arange(lanes) + half * lanes
    return Combined(lambda values: values[:, taken].astype(dst.storage), {"src": taken[:, None]})
