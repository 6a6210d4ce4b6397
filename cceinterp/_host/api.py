"""What a program calls besides intrinsics: options, GM arrays, and a look into the buffers."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from cceinterp._diagnostics.finding import Fault, brief
from cceinterp._machine.options import Options, changed
from cceinterp._machine.settings import configured
from cceinterp._memory.current import abort, running
from cceinterp._memory.dtypes import Array, as_integer
from cceinterp._memory.pointer import Pointer, checked_dtype


def options(**changes: Any) -> AbstractContextManager[None]:
    """Sets options for the launches inside a `with` block; docs/api.md lists them."""
    checked = changed(Options(), changes)  # so that a wrong one fails here
    return configured(**{name: getattr(checked, name) for name in changes})


def empty(shape: int | tuple[int, ...], dtype: Any) -> Array:
    """A poisoned GM array whose bytes count as unwritten until a kernel, or the host, writes them."""
    from cceinterp._machine.device import DEFAULT_DEVICE

    element = checked_dtype(dtype, "ci.empty").dtype
    try:
        return DEFAULT_DEVICE.empty(shape, element)
    except (TypeError, ValueError, MemoryError) as error:
        message = f"ci.empty cannot make an array of shape {brief(shape)}: {error}"
        raise abort(Fault("operand", message, "call it as ci.empty((rows, columns), dtype)"), "ci.empty") from None


def _array(value: Any, name: str) -> Any:
    from cceinterp._host.arguments import host_array

    try:
        if (array := host_array(value, f"the argument of {name}")) is None:
            raise Fault("operand", f"{name} takes an array, not {brief(value)}", "in a kernel, use int(pointer)")
    except Fault as fault:
        raise abort(fault, name) from None
    return array


def written(array: Any) -> Array:
    """Which elements have been written: all, unless the array is from ci.empty."""
    from cceinterp._machine.device import DEFAULT_DEVICE
    from cceinterp._memory.gm import GlobalArray

    if isinstance(array, np.ndarray) and not array.flags.c_contiguous:
        return _written_in_view(array)
    found = _array(array, "ci.written")
    memory = GlobalArray("array", found, 0, DEFAULT_DEVICE.blank_of(found))
    shape = tuple(getattr(array, "shape", (memory.size // found.dtype.size,)))
    if memory.unwritten is None:
        return np.ones(shape, bool)
    memory.refresh(0, memory.size)
    return np.asarray(~memory.unwritten.reshape(*shape, found.dtype.size).any(axis=-1))


def _written_in_view(view: Array) -> Array:
    from cceinterp._memory.footprint import offsets
    from cceinterp._memory.host_arrays import bytes_at

    starts = offsets(view.shape, view.strides)
    first = int(starts.min())
    span = written(bytes_at(view.ctypes.data + first, int(starts.max()) - first + view.itemsize))
    return np.asarray(span[(starts - first)[..., None] + np.arange(view.itemsize)].all(axis=-1))


def address(array: Any) -> int:
    """The GM address of an array, which `gm(dtype, address)` turns back into a pointer in any later launch."""
    from cceinterp._machine.device import DEFAULT_DEVICE

    return DEFAULT_DEVICE.adopt(_array(array, "ci.address"), export=True)


def peek(pointer: Pointer, count: int = 1) -> Array:
    """A copy of `count` elements of any buffer as they are now. It orders nothing and draws no finding."""
    unit, length = running("ci.peek"), as_integer(count)
    if type(pointer) is not Pointer or length is None or length < 0:
        message = f"ci.peek takes a pointer and a count, not {brief(pointer)} and {brief(count)}"
        raise abort(Fault("operand", message, "call it as ci.peek(pointer, count)"), "ci.peek")
    size = pointer.dtype.size
    data = unit.peek(pointer, length * size)
    return data[: data.size - data.size % size].view(pointer.dtype.dtype)
