"""What C gives a kernel for free and Python does not: pointer casts, sizeof, bit casts and the core macros."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np

from cceinterp._diagnostics.finding import Fault, brief
from cceinterp._memory.current import abort, running
from cceinterp._memory.dtypes import DType, as_integer, float32, half
from cceinterp._memory.pointer import Pointer, checked_address, checked_dtype


def _constructor(space: str, label: str) -> Callable[[Any, int], Pointer]:
    made = lru_cache(maxsize=4096)(partial(Pointer, space))

    def pointer(dtype: Any, address: int = 0) -> Pointer:
        if type(dtype) is not DType or type(address) is not int:
            dtype, address = checked_dtype(dtype, space), checked_address(address, space)
        return made(dtype, address)

    pointer.__name__ = pointer.__qualname__ = space
    pointer.__doc__ = f"A pointer to `dtype` at a byte address of {label}."
    return pointer


ubuf = _constructor("ubuf", "UB")
cbuf = _constructor("cbuf", "L1")
ca = _constructor("ca", "L0A")
cb = _constructor("cb", "L0B")
cc = _constructor("cc", "L0C")
bt = _constructor("bt", "the bias table")
fbuf = _constructor("fbuf", "the fixpipe buffer")


def gm(dtype: Any, address: int) -> Pointer:
    """A pointer to `dtype` at a GM address, bounded by the array that lies there."""
    return running("gm").core.launch.memory.pointer(checked_dtype(dtype, "gm"), checked_address(address, "gm"))


def is_cube() -> bool:
    """Whether this core has the cube unit."""
    return running("is_cube").core.kind != "vector"


def is_vector() -> bool:
    """Whether this core has the vector unit."""
    return running("is_vector").core.kind != "cube"


def sizeof(dtype: Any) -> int:
    """The size of an element type in bytes."""
    return checked_dtype(dtype, "sizeof").size


def bitcast(dtype: Any, value: Any) -> Any:
    """The bits of `value` read as `dtype`. A Python float is first rounded to the float type of that size."""
    target = checked_dtype(dtype, "bitcast")
    if type(value) is float and target.size > 1:
        value = {2: half, 4: float32}.get(target.size, np.float64)(value)
    if isinstance(value, np.generic) and "float" in value.dtype.name:
        value = int(value.view(f"u{value.itemsize}"))
    if target.kind == "V" or (bits := as_integer(value)) is None:
        message = f"bitcast takes a scalar type and a number, not {target} and {brief(value)}"
        raise abort(Fault("operand", message, "call it as bitcast(dtype, value)"), "bitcast")
    raw = np.array(bits % (1 << 8 * target.size), f"u{target.size}")
    return target.from_storage(raw.view(target.storage)[()])
