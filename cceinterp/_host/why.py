"""ci.why: from an element of the host's array to its recorded history."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from cceinterp._diagnostics.finding import brief
from cceinterp._history.why.events import Values, bytes_of
from cceinterp._history.why.explanation import Explanation, explained
from cceinterp._history.why.names import elements
from cceinterp._history.why.tape import TAPES
from cceinterp._memory.dlpack import from_dlpack
from cceinterp._memory.dtypes import Array, as_dtype, as_integer

HOW_TO_RECORD = (
    "launch inside `with ci.options(record=True):`, or use `cceinterp run --record` or `pytest --cce-record`; "
    "and pass the array that the kernel wrote, or a view of it, and not a copy"
)


def as_array(value: Any, name: str) -> Array:
    """An array over the same memory, if `value` has any."""
    if isinstance(value, np.ndarray) or not hasattr(type(value), "__dlpack__"):
        return np.asarray(value)
    array, dtype = from_dlpack(value, name)
    return array.view(dtype.dtype) if array.size else np.empty(tuple(value.shape), dtype.dtype)


def recorded(array: Array, flat: Array) -> Values | None:
    """Elements of an array, or of any view of one, as they are now. None unless a recorded launch wrote to it."""
    index = np.unravel_index(flat, array.shape or (1,))
    addresses = array.ctypes.data + sum(map(np.multiply, index, array.strides or (0,)), np.zeros(len(flat), np.int64))
    start, end = int(addresses.min()), int(addresses.max()) + array.itemsize
    if not (writers := TAPES.writers(start, end)):
        return None
    tape, space = max(writers, key=lambda each: each.tape.serial)
    if others := tuple(each for each in writers if each.tape is not tape):  # of other parts of the same memory
        space = replace(space, earlier=space.earlier + others)
    return Values(tape, tape.end, space, addresses, as_dtype(array.dtype), bytes_of(array.flat[flat]))


def _flat_index(array: Array, index: Any) -> int:
    given = list(index) if isinstance(index, tuple | list) or np.ndim(index) == 1 else [index]
    numbers = [number for number in map(as_integer, given) if number is not None]
    if len(numbers) != len(given) or len(given) != array.ndim:
        example = tuple([0] * array.ndim) if array.ndim != 1 else 0
        raise IndexError(
            f"ci.why takes one element of an array of shape {array.shape}, such as {example}; not {brief(index)}"
        )
    if not all(-length <= number < length for number, length in zip(numbers, array.shape, strict=True)):
        raise IndexError(f"{brief(index)} is outside an array of shape {array.shape}")
    return int(np.ravel_multi_index(numbers, array.shape, mode="wrap")) if numbers else 0


def why(array: Any, index: Any) -> Explanation:
    """How an element of an array that a recorded launch wrote came to be."""
    if not (isinstance(array, np.ndarray) or hasattr(type(array), "__dlpack__")):
        raise TypeError(f"ci.why takes an array and an index, as in ci.why(out, (3, 17)); not {brief(array)}")
    array = as_array(array, "the array of ci.why")
    if (value := recorded(array, np.array([_flat_index(array, index)]))) is None:
        raise ValueError(f"no recorded launch wrote this array: {HOW_TO_RECORD}")
    return explained(value, elements(value))
