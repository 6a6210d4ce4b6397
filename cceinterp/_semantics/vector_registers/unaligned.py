"""Loads and stores at any address. _machine/functions/streams.py follows their alignment registers."""

from __future__ import annotations

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._machine.functions.actions import BLOCK, BYTES, LoadStore, Moved, Numbers, StreamEnd
from cceinterp._memory.dtypes import Array, DType
from cceinterp._semantics.vector_registers.transfers import ROW, start_of

_FIRST_LANE = np.zeros((BYTES, 1), np.int64)


def end(op: Op, *, base: DType, post: int | None, by_ar: bool = False) -> StreamEnd:
    return StreamEnd(None if by_ar else start_of(base.size, post))


def load(op: Op, *, base: DType, post: int | None) -> LoadStore:
    start = start_of(base.size)

    def next_start(numbers: Numbers) -> Array:
        return start(numbers) + (numbers["count"].astype(np.int64) * base.size if post else BYTES)

    return LoadStore(start, lambda _: (ROW, None), lambda _: BYTES, 1, next_start=next_start)


def store(op: Op, *, base: DType) -> LoadStore:
    start = start_of(base.size)

    def length(numbers: Numbers) -> Array:
        return numbers["stride"] if "stride" in numbers else numbers["count"].astype(np.int64) * base.size

    return LoadStore(
        start, lambda n: (ROW, length(n) > ROW), length, 1, ("src",), next_start=lambda n: start(n) + length(n)
    )


def store_predicate(op: Op, *, base: DType) -> LoadStore:
    """One bit for each lane of the pointer's type."""
    start, length, layout = start_of(1), BLOCK // base.size, (ROW // base.size, ROW % base.size == 0)
    return LoadStore(
        start, lambda _: layout, lambda _: length, length, ("src",), next_start=lambda n: start(n) + length
    )


def store_squeezed(op: Op, *, post: int) -> LoadStore:
    """As many bytes as the last vsqz kept, at the offset in AR."""

    def locate(_: Numbers, ar: Array, squeezed: Array) -> tuple[Array, Array]:
        return ar[:, :1].astype(np.int64) + ROW, squeezed[:, :1] > ROW

    steering = {"ar": _FIRST_LANE, "squeezed": _FIRST_LANE}
    advance, writes = (np.add, ("ar",)) if post else (None, ())
    return LoadStore(start_of(1), locate, None, 1, ("src",), steering, advance, reads=tuple(steering), writes=writes)


def squeeze(op: Op, *, src: DType, store: int | None) -> Moved:
    def compute(values: Array, mask: Array) -> Array | tuple[Array, Array]:
        count = mask.sum(axis=-1, keepdims=True)
        packed = np.take_along_axis(values, np.argsort(~mask, axis=-1, kind="stable"), axis=-1)
        packed = packed * (np.arange(mask.shape[-1]) < count)
        return (packed, count * src.size) if store else packed

    return Moved(compute, steering_all=("mask",), writes=("squeezed",) if store else ())
