"""Lane-by-lane arithmetic."""

from __future__ import annotations

import numpy as np

from cceinterp._machine import overlap
from cceinterp._machine.effect import Effect
from cceinterp._machine.planner import Op
from cceinterp._machine.region import Place
from cceinterp._semantics.vector.lanes import Lanes


def binary(op: Op, *, operation: str, dst: Place, src0: Place, src1: Place, repeat: int, **strides: int) -> Effect:
    lanes = Lanes(op, repeat, dst.dtype.size)
    target, *sources = (
        lanes.region(place, strides[f"{place.name}_block_stride"], strides[f"{place.name}_repeat_stride"])
        for place in (dst, src0, src1)
    )
    return Effect(sources, [target], getattr(np, operation), aliasing=overlap.in_order)
