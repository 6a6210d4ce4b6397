"""Logic and shifts in registers."""

from __future__ import annotations

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._machine.functions.actions import Lanewise
from cceinterp._memory.dtypes import Array, DType


def logic(op: Op, *, operation: str, dst: DType) -> Lanewise:
    function, bits = getattr(np, operation), np.dtype(f"u{dst.size}")
    return Lanewise(lambda *values: function(*(each.view(bits) for each in values)).view(dst.storage))


def shift(op: Op, *, operation: str, dst: DType) -> Lanewise:
    """NumPy, like the device, shifts every bit out at a distance of the whole width."""
    function, width = getattr(np, operation), 8 * dst.size

    def compute(values: Array, distance: Array) -> Array:
        return function(values, np.where((distance < 0) | (distance > width), width, distance).astype(dst.storage))

    return Lanewise(compute)
