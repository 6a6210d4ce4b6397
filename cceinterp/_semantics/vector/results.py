"""The registers in which the vector pipe leaves results for the scalar unit."""

from __future__ import annotations

from typing import Any

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._machine.deferred import ReadState
from cceinterp._memory.region import Region


def register(op: Op, name: str, dtype: Any) -> Region:
    """All of a result register, as elements of `dtype`."""
    return op.place(name).region((op.target.buffers[name].bytes // np.dtype(dtype).itemsize,), dtype=dtype)


def get_result(op: Op, *, name: str) -> ReadState:
    return ReadState(register(op, name, np.int64))
