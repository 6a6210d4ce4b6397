"""vsel: each lane takes one of two values, by a bit from CMPMASK or from UB."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from cceinterp._decode import overlap
from cceinterp._decode.op import Op
from cceinterp._decode.operands import misaligned
from cceinterp._machine import flows
from cceinterp._machine.deferred import Deferred
from cceinterp._machine.effect import Effect
from cceinterp._memory.dtypes import Array
from cceinterp._memory.region import Place, Region
from cceinterp._semantics.vector.comparisons import cmpmask_lanes, pack, unpack
from cceinterp._semantics.vector.lanes import BLOCK, Lanes, raw

_ADDRESS_BITS = 32
_REMEMBERED = 4  # addresses of the selection, for each plan

# From an instruction's reads: the selection, and the two alternatives.
Roles = Callable[..., tuple[Array, Array, Array]]


def _choosing(reads: list[Region], target: Region, values: Roles, tags: Roles) -> Effect:
    def flow(*arrays: Array) -> Array:
        """The alternative that is not chosen may be undefined."""
        doubt, first, second = tags(*arrays[: len(reads)])
        return np.where(doubt != 0, doubt, np.where(values(*arrays[len(reads) :])[0], first, second))

    return Effect(reads, [target], lambda *arrays: np.where(*values(*arrays)), flows.WithValues(flow))


def select(
    op: Op, *, dst: Place, src0: Place, src1: Place, repeat: int, select_mode: int, **strides: Any
) -> Effect | Deferred | None:
    lanes, bits = Lanes(op, repeat, dst.dtype.size), raw(dst)
    if lanes.idle:
        return None
    shape, name = lanes.shape, op.name
    target = lanes.destination(dst, strides["dst_block_stride"], strides["dst_repeat_stride"], bits)
    sources = [
        lanes.region(place, strides[f"{place.name}_block_stride"], strides[f"{place.name}_repeat_stride"], bits)
        for place in ((src0,) if select_mode == 1 else (src0, src1))
    ]
    op.warnings += overlap.in_order(sources, [target])
    if select_mode == 0:
        return _choosing([cmpmask_lanes(op, lanes), *sources], target, lambda *values: values, lambda *tags: tags)

    def from_memory(held: Region, place: Place, values: Roles, tags: Roles) -> Effect:
        chosen = place.region((lanes.repeats, lanes.count // 8), dtype=np.uint8, mask=lanes.groups(8))
        effect = _choosing([chosen, held, *sources], target, values, tags)
        effect.faults += overlap.in_order([chosen], [target])
        return effect

    if select_mode == 1:
        return from_memory(
            op.place("cmpmask").region((8 * bits.itemsize,)),
            src1,
            lambda chosen, scalar, first: (unpack(chosen).reshape(shape), first, pack(scalar).view(bits)),
            lambda chosen, scalar, first: (flows.unpack_bits(chosen).reshape(shape), first, scalar.max()),
        )
    register = op.place("cmpmask").region((_ADDRESS_BITS,))

    @lru_cache(maxsize=_REMEMBERED)
    def at(address: int) -> Effect:
        effect = from_memory(
            register,
            op.place("ubuf", address, "the selection at the address in CMPMASK"),
            lambda chosen, _, *both: (unpack(chosen).reshape(shape), *both),
            lambda chosen, held, *both: (np.maximum(flows.unpack_bits(chosen).reshape(shape), held.max()), *both),
        )
        if address % BLOCK:
            raise misaligned(name, "the address in CMPMASK", "UB", address, BLOCK, 1)
        return effect

    return Deferred([register], lambda held: at(int(pack(held).view(np.uint32)[0])))
