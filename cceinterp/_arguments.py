"""From what the host passes to what a kernel receives."""

from __future__ import annotations

from typing import Any

import numpy as np

from cceinterp._diagnostics.finding import Fault
from cceinterp._machine.dtypes import as_dtype
from cceinterp._machine.host import HostArray


def host_array(value: Any, name: str) -> HostArray | None:
    """The memory behind an argument, or None if it is no array."""
    if not isinstance(value, np.ndarray):
        return None
    array = owner = value
    if not array.flags.c_contiguous:
        message = f"{name} is not C-contiguous (shape {array.shape}, strides {array.strides}), so it is no range of GM"
        hint = "pass np.ascontiguousarray(...), or pass the whole array and give the kernel its strides"
        raise Fault("operand", message, hint, operand=name)
    while isinstance(owner.base, np.ndarray):
        owner = owner.base
    return HostArray(np.asarray(array).reshape(-1).view(np.uint8), as_dtype(array.dtype), owner)
