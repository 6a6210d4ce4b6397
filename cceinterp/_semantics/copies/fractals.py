"""Loads of whole fractals, as they are or transposed."""

from __future__ import annotations

import numpy as np

from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.effect import Effect
from cceinterp._machine.planner import Op
from cceinterp._machine.region import Place
from cceinterp._semantics.copies import BLOCK, FRACTAL, ROWS


def _source_step(op: Op, first: int, repeat: int, stride: int, backwards: int) -> int:
    """How far the source index moves in each repeat."""
    if backwards and repeat and (last := first - (repeat - 1) * stride) < 0:
        message = f"{op.name} steps back from source index {first} to {last}, and an index must not be negative"
        raise Fault("operand", message, f"start from index {first - last} or later, or step forwards")
    return -stride if backwards else stride


def load2d(
    op: Op,
    *,
    dst: Place,
    src: Place,
    base_idx: int,
    repeat: int,
    src_stride: int,
    dst_gap: int,
    addr_cal_mode: int,
    hw_wait_ctrl: int,
    transpose: int = 0,
) -> Effect:
    if hw_wait_ctrl:
        raise Fault("unsupported", f"no source says what hwWaitCtrl does in {op.name}", "pass False, and use flags")
    first, step = base_idx * FRACTAL, _source_step(op, base_idx, repeat, src_stride, addr_cal_mode) * FRACTAL
    pitch = (dst_gap + 1) * FRACTAL
    if transpose:
        shape = repeat, ROWS, ROWS
        source = src.region(shape, (step, 2, BLOCK), dtype=np.uint16, offset=first)
        return Effect([source], [dst.region(shape, (pitch, BLOCK, 2), dtype=np.uint16)])
    source = src.region((repeat, FRACTAL), (step, 1), dtype=np.uint8, offset=first)
    return Effect([source], [dst.region(source.shape, (pitch, 1), dtype=np.uint8)])
