"""From registers to a predicate, and back."""

from __future__ import annotations

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._machine.functions.actions import Lanewise, Moved
from cceinterp._memory.dtypes import DType
from cceinterp._semantics import floats


def compare(op: Op, *, relation: str, src0: DType) -> Lanewise:
    holds = getattr(np, relation)
    return Lanewise(lambda first, second: holds(floats.widen(first, src0), floats.widen(second, src0)))


def select(op: Op) -> Moved:
    return Moved(lambda first, second, mask: np.where(mask, first, second), steering=("mask",))
