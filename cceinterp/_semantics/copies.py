"""Copies in bursts."""

from __future__ import annotations

import numpy as np

from cceinterp._machine.effect import Effect
from cceinterp._machine.planner import Op
from cceinterp._machine.region import Place

BLOCK = 32


def plain_copy(op: Op, *, dst: Place, src: Place, n_burst: int, len_burst: int, src_gap: int, dst_gap: int) -> Effect:
    shape = n_burst, len_burst * BLOCK
    source = src.region(shape, ((len_burst + src_gap) * BLOCK, 1), dtype=np.uint8)
    target = dst.region(shape, ((len_burst + dst_gap) * BLOCK, 1), dtype=np.uint8)
    return Effect([source], [target])
