"""Logic and shifts."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from cceinterp._decode import overlap
from cceinterp._decode.op import Op
from cceinterp._machine import flows
from cceinterp._machine.effect import Effect
from cceinterp._machine.flows import Tag
from cceinterp._memory.buffers import UNWRITTEN
from cceinterp._memory.dtypes import Array, uint8
from cceinterp._memory.region import Region
from cceinterp._semantics.vector.elementwise import regions
from cceinterp._semantics.vector.lanes import BLOCK


def logic(op: Op, *, operation: str, **operands: Any) -> Effect:
    """It works on bytes, since only those know which of their bits are defined, as comparison results need."""
    keys = ("src",) if "src" in operands else ("src0", "src1")
    target, *sources = map(_bytes, regions(op, operands, *keys))
    return Effect(sources, [target], getattr(np, operation), _FLOWS[operation], aliasing=overlap.in_order)


def _bytes(region: Region) -> Region:
    if size := region.lanes and region.dtype.itemsize:
        return replace(region.place, dtype=uint8).run(region.shape[0] * size, region.lanes * size)
    mask = None if region.mask is None else region.mask.repeat(region.dtype.itemsize, axis=-1)
    return region.place.region((*region.shape[:2], BLOCK), (*region.strides[:2], 1), dtype=np.uint8, mask=mask)


def _and_flow(first: Array, second: Array, first_values: Array, second_values: Array) -> Array:
    """A defined 0 decides its bit alone, whatever it meets."""
    undefined = (first & (second | second_values) | second & first_values) & Tag(UNWRITTEN)
    return (np.maximum(first, second) & ~Tag(UNWRITTEN) | undefined) * (undefined != 0)


def _or_flow(first: Array, second: Array, first_values: Array, second_values: Array) -> Array:
    return _and_flow(first, second, ~first_values, ~second_values)


_FLOWS: dict[str, flows.Flow] = {
    "bitwise_and": flows.WithValues(_and_flow),
    "bitwise_or": flows.WithValues(_or_flow),
    "invert": flows.lanes,
}


def shift_left(op: Op, *, distance: int, **operands: Any) -> Effect:
    target, source = regions(op, operands, "src")
    return Effect([source], [target], lambda values: values << distance, aliasing=overlap.in_order)


def shift_right(op: Op, *, distance: int, rounding: int, **operands: Any) -> Effect:
    target, source = regions(op, operands, "src")
    rounds = rounding and distance and source.dtype.kind == "i"

    def compute(values: Array) -> Array:
        return (values >> distance) + (values >> distance - 1 & 1) if rounds else values >> distance

    return Effect([source], [target], compute, aliasing=overlap.in_order)
