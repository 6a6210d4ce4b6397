"""Gathers and scatters between a register and UB."""

from __future__ import annotations

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.functions.actions import BLOCK, LoadStore, Numbers
from cceinterp._memory.dtypes import Array, DType
from cceinterp._semantics.vector_registers.transfers import ROW, start_of


def _unsigned(index: Array) -> Array:
    return index.view(f"u{index.itemsize}").astype(np.int64)


def elements(op: Op, *, base: DType, index: DType, src: DType | None) -> LoadStore:
    """Each element has a lane of the index's width, and lies in its low bytes."""
    if index.size not in (base.size, 2 * base.size):
        hint = "4-byte elements take uint32 indices, and smaller ones uint16; vgather2_bc takes uint32 for 2-byte ones"
        raise Fault("dtype", f"{op.name} has no overload for elements of {base} and indices of {index}", hint)
    lane, byte = divmod(ROW, index.size)

    def locate(_: Numbers, indices: Array, mask: Array) -> tuple[Array, Array]:
        return _unsigned(indices)[:, lane] * base.size + byte, mask[:, lane * index.size] & (byte < base.size)

    steering = {"index": lane[:, None], "mask": lane[:, None] * index.size}
    return LoadStore(start_of(1), locate, None, base.size, ("src",) if src else (), steering, advised=BLOCK)


def blocks(op: Op, *, mask: bool | None) -> LoadStore:
    """Block j comes from the byte offset in lane j of the index, if that lane is active."""
    block = ROW // BLOCK

    def locate(_: Numbers, indices: Array, active: Array | None = None) -> tuple[Array, Array | None]:
        return _unsigned(indices)[:, block] + ROW % BLOCK, None if active is None else active[:, 4 * block]

    steering = {"index": block[:, None]} | ({"mask": 4 * block[:, None]} if mask else {})
    return LoadStore(start_of(1), locate, None, BLOCK, (), steering, whole_blocks=True)
