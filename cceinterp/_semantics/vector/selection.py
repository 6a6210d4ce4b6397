"""vsel: each lane takes one of two values, by a bit from CMPMASK or from UB."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from cceinterp._machine import flows, overlap
from cceinterp._machine.dtypes import Array
from cceinterp._machine.effect import Deferred, Effect
from cceinterp._machine.operands import misaligned
from cceinterp._machine.planner import Op
from cceinterp._machine.region import Place, Region
from cceinterp._semantics.vector.comparisons import cmpmask_lanes, pack, unpack
from cceinterp._semantics.vector.lanes import BLOCK, Lanes, raw

_ADDRESS_BITS = 32

# From the arrays of an instruction's reads, or from their tags: the selection and the two alternatives.
Roles = Callable[..., tuple[Array, Array, Array]]


class _Choice:
    """One execution. The lane that is not chosen may be undefined, so the flow needs the bits that `compute` saw."""

    def __init__(self, values: Roles, tags: Roles) -> None:
        self._values, self._tags = values, tags

    def compute(self, *reads: Array) -> Array:
        self._bits, first, second = self._values(*reads)
        return np.where(self._bits, first, second)

    def flow(self, *reads: Array) -> Array:
        selection, first, second = self._tags(*reads)
        return np.where(selection != 0, selection, np.where(self._bits, first, second))


def select(
    op: Op, *, dst: Place, src0: Place, src1: Place, repeat: int, select_mode: int, **strides: Any
) -> Deferred | None:
    lanes, bits = Lanes(op, repeat, dst.dtype.size), raw(dst)
    if lanes.idle:
        return None
    shape, name = lanes.shape, op.name
    target = lanes.destination(dst, strides["dst_block_stride"], strides["dst_repeat_stride"], bits)
    sources = [
        lanes.region(place, strides[f"{place.name}_block_stride"], strides[f"{place.name}_repeat_stride"], bits)
        for place in ((src0,) if select_mode == 1 else (src0, src1))
    ]

    def selection(place: Place) -> Region:
        return place.region((lanes.repeats, lanes.count // 8), dtype=np.uint8, mask=lanes.groups(8))

    def effect(
        reads: list[Region], values: Roles, tags: Roles, aliasing: overlap.Aliasing = overlap.anything
    ) -> Effect:
        choice = _Choice(values, tags)
        return Effect(reads, [target], choice.compute, choice.flow, aliasing=aliasing)

    def by_cmpmask(*_: Array) -> Effect:
        return effect(reads, lambda *values: values, lambda *tags: tags)

    def with_scalar(*_: Array) -> Effect:
        return effect(
            reads,
            lambda scalar, first, chosen: (unpack(chosen).reshape(shape), first, pack(scalar).view(bits)),
            lambda scalar, first, chosen: (flows.unpack_bits(chosen).reshape(shape), first, scalar.max()),
        )

    def by_address(held: Array, *_: Array) -> Effect:
        address, what = int(pack(held).view(np.uint32)[0]), "the selection, whose address CMPMASK holds,"
        chosen = selection(op.place("ubuf", address, what))
        if address % BLOCK:
            raise misaligned(name, "the address in CMPMASK", "UB", address, BLOCK, 1)
        return effect(
            [*reads, chosen],
            lambda _, first, second, chosen: (unpack(chosen).reshape(shape), first, second),
            lambda held, first, second, chosen: (
                np.maximum(flows.unpack_bits(chosen).reshape(shape), held.max()),
                first,
                second,
            ),
            lambda reads, writes: overlap.in_order(reads[-1:], writes),
        )

    if select_mode == 0:
        reads = [cmpmask_lanes(op, lanes), *sources]
    elif select_mode == 1:
        reads = [op.place("cmpmask").region((8 * bits.itemsize,)), *sources, selection(src1)]
    else:
        reads = [op.place("cmpmask").region((_ADDRESS_BITS,)), *sources]
    op.warnings += overlap.in_order(reads, [target])
    return Deferred(reads, (by_cmpmask, with_scalar, by_address)[select_mode])
