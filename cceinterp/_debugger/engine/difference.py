"""Where two arrays differ."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from cceinterp._debugger.engine.errors import CommandError
from cceinterp._memory.dtypes import Array

BLOCK = 16
_TOLERANCES = {"bfloat16": 1e-2, "float16": 1e-3}


class Difference(NamedTuple):
    """Two arrays of one shape, and a mask of the elements in which they differ."""

    left: Array
    right: Array
    tolerance: float
    wrong: Array
    worst: int  # the flat index of the largest difference
    transposed: bool  # whether they are equal once each 16 x 16 block is transposed


def is_float(dtype: np.dtype[Any]) -> bool:
    return "float" in dtype.name


def is_numeric(array: Array) -> bool:
    return array.dtype.kind in "biu" or is_float(array.dtype)


def _default_tolerance(*arrays: Array) -> float:
    return max(_TOLERANCES.get(array.dtype.name, 1e-4) if is_float(array.dtype) else 0 for array in arrays)


def _aligned(left: Array, right: Array) -> tuple[Array, Array]:
    for array in (left, right):
        if not is_numeric(array):
            raise CommandError(f"diff compares arrays of real numbers, not of {array.dtype}")
    if left.shape != right.shape:
        if left.size == right.size and 1 in (left.ndim, right.ndim):
            shape = max(left.shape, right.shape, key=len)
            left, right = left.reshape(shape), right.reshape(shape)
        elif left.ndim and right.ndim:
            raise CommandError(f"the shapes differ: {left.shape} and {right.shape}")
    left, right = np.broadcast_arrays(np.atleast_1d(left), np.atleast_1d(right))
    return left, right


def compare(left: Array, right: Array, tolerance: float | None = None) -> Difference:
    left, right = _aligned(left, right)
    tolerance = _default_tolerance(left, right) if tolerance is None else tolerance
    with np.errstate(all="ignore"):
        a, b = left.astype(np.float64), right.astype(np.float64)
        finite = np.abs(b[np.isfinite(b)])
        # The mean magnitude stands for the terms that cancelled where an expected value is near zero.
        wrong = ~np.isclose(a, b, tolerance, tolerance * finite.mean() if finite.size else 0, equal_nan=True)
        if not tolerance and not is_float(left.dtype) and not is_float(right.dtype):
            wrong = left != right
        if not wrong.any():
            return Difference(left, right, tolerance, wrong, 0, False)
        worst = np.where(wrong, np.nan_to_num(np.abs(a - b), nan=np.inf), -1).argmax()
    return Difference(left, right, tolerance, wrong, int(worst), _transposed(a, b))


def _transposed(a: Array, b: Array) -> bool:
    if a.ndim != 2 or a.shape[0] % BLOCK or a.shape[1] % BLOCK:
        return False
    return np.array_equal(a.reshape(-1, BLOCK, a.shape[1] // BLOCK, BLOCK).swapaxes(1, 3).reshape(a.shape), b)
