"""What the instructions share that compute each lane of dst from the same lane of their sources."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._memory.dtypes import Array, DType, half
from cceinterp._memory.region import Region
from cceinterp._semantics import floats
from cceinterp._semantics.vector.lanes import Lanes

Operands = Mapping[str, Any]
Compute = Callable[..., Array]
_STRIDES = {key: (f"{key}_block_stride", f"{key}_repeat_stride") for key in ("dst", "src", "src0", "src1")}


def strides(operands: Operands, key: str) -> tuple[int, int]:
    """The block stride and the repeat stride of one pointer."""
    block_stride, repeat_stride = _STRIDES[key]
    return operands[block_stride], operands[repeat_stride]


def regions(op: Op, operands: Operands, *sources: str) -> list[Region]:
    """The active lanes of dst, and then those of the sources named: as runs, if all lie side by side."""
    keys = ("dst", *sources)
    lanes = Lanes(op, operands["repeat"], *[operands[key].dtype.size for key in keys])
    runs = []
    for key in keys:
        block_stride, repeat_stride = _STRIDES[key]
        if (run := lanes.run(operands[key], operands[block_stride], operands[repeat_stride])) is None:
            target = lanes.destination(operands["dst"], *strides(operands, "dst"))
            return [target, *(lanes.region(operands[key], *strides(operands, key)) for key in sources)]
        runs.append(run)
    return runs


def following_ctrl(op: Op, dtype: DType, compute: Compute) -> Compute:
    """`compute`, whose results are of type `dtype`, saturating if CTRL says so."""
    if dtype is half and floats.saturating(op):
        return lambda *values: floats.saturate(compute(*values), dtype)
    return compute


@lru_cache(maxsize=64)
def tabulated(function: Compute, source: DType, *settings: Hashable) -> Compute:
    """From values of type `source` to `function(values, source, *settings)`; by a table for a 16-bit type."""
    if source.size != 2:
        return lambda values: function(values, source, *settings)
    every = np.arange(1 << 16, dtype=np.uint16).view(source.storage)
    table = function(every, source, *settings)
    if table.dtype.kind != "f" or not (flagged := np.isfinite(floats.widen(every, source)) & ~np.isfinite(table)).any():
        return lambda values: table.take(values.view(np.uint16))

    def look_up(values: Array) -> Array:
        results = table.take(values.view(np.uint16))
        if flagged.take(values.view(np.uint16)).any():
            floats.raise_flag()
        return results

    return look_up
