"""Fills of L1, L0A and L0B with one value."""

from __future__ import annotations

from typing import Any

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.effect import Effect
from cceinterp._memory.dtypes import float32, void
from cceinterp._memory.region import Place
from cceinterp._semantics.copies.padding import raw_bits


def fill(
    op: Op, *, dst: Place, repeat: int, unit: int, block_num: int = 1, dst_gap: int = 0, value: Any = None
) -> Effect | None:
    """`unit` is the size of a block. Without a `value`, the register L0_SET_VALUE gives it."""
    if not (repeat and block_num):
        return None
    value = op.register("l0_set_value") if value is None else value
    size = dst.dtype.size if dst.dtype is not void else 4 if isinstance(value, int) else 2
    element = np.array(_bits(op, dst, value, size) % 256**size, f"u{size}")
    target = dst.region((repeat, block_num * unit // size), ((block_num + dst_gap) * unit, size), dtype=element.dtype)
    return Effect([], [target], lambda: element)


def _bits(op: Op, dst: Place, value: Any, size: int) -> int:
    if isinstance(value, int) or size == 2:
        return raw_bits(value)
    if dst.dtype is float32 and not isinstance(value, np.float16):
        return int(float32.to_storage(value).view(np.uint32))
    if raw_bits(value):
        message = f"no source says how {op.name} spreads a half over elements of {dst.dtype}"
        raise Fault("unsupported", message, "pass the 32 bits of one element as an int")
    return 0
