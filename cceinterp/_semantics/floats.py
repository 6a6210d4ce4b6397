"""Floating-point rules that every unit shares. Arrays are in storage form, so bfloat16 is its 16 bits."""

from __future__ import annotations

from functools import cache

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._memory import narrow_floats
from cceinterp._memory.dtypes import FLOAT8, Array, DType, bfloat16, from_bfloat16, half, to_bfloat16

_INFINITY = {half: np.uint16(0x7C00), bfloat16: np.uint16(0x7F80)}  # one less is the largest finite value
_MAGNITUDE = np.uint16(0x7FFF)


def saturating(op: Op) -> bool:
    """Whether CTRL asks for half and bfloat16 results without inf and NaN."""
    fields = op.fields("ctrl")  # dav-m200 has a bit of the opposite sense
    return bool(fields["saturation_mode"]) if "saturation_mode" in fields else not fields["inf_nan_mode"]


def raise_flag() -> None:
    """Says that a result may have become inf or NaN, where that happens outside NumPy's own arithmetic."""
    np.divide(1.0, 0.0)


def saturate(values: Array, dtype: DType) -> Array:
    """Turns inf into the largest value of its sign and NaN into 0. Only half and bfloat16 saturate."""
    if (infinity := _INFINITY.get(dtype)) is None:
        return values
    bits = values.view(np.uint16)
    magnitude = bits & _MAGNITUDE
    return np.where(magnitude > infinity, np.uint16(0), bits - (magnitude == infinity)).view(dtype.storage)


@cache
def _half_values() -> Array:
    return np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)


def widen(values: Array, dtype: DType) -> Array:
    """half, bfloat16 and the 8-bit floats as float32, exactly; any other type as it is."""
    if dtype is half:
        return _half_values().take(values.view(np.uint16))
    if dtype in FLOAT8:
        return narrow_floats.decode(values, dtype.name)
    return from_bfloat16(values) if dtype is bfloat16 else values


def narrow(values: Array, dtype: DType, saturating: bool = False) -> Array:
    """float32 as the float type `dtype`, rounding to nearest even."""
    stored = to_bfloat16(values) if dtype is bfloat16 else values.astype(dtype.storage, copy=False)
    if dtype is bfloat16 and np.isfinite(values[stored & _MAGNITUDE == _INFINITY[bfloat16]]).any():
        raise_flag()
    return saturate(stored, dtype) if saturating else stored


def to_float8(values: Array, name: str, mode: str, *, saturating: bool, keep_nan: bool) -> Array:
    codes = narrow_floats.encode(values, name, mode, saturating=saturating, keep_nan=keep_nan)
    if not saturating and np.isfinite(values[~np.isfinite(narrow_floats.decode(codes, name))]).any():
        raise_flag()
    return codes


def maximum(first: Array, second: Array) -> Array:
    """Of two arrays of one NumPy type (widen bfloat16 first). NaN wins, and +0 is greater than -0."""
    return _extreme(np.maximum, np.bitwise_and, first, second)


def minimum(first: Array, second: Array) -> Array:
    """Of two arrays of one NumPy type (widen bfloat16 first). NaN wins, and -0 is less than +0."""
    return _extreme(np.minimum, np.bitwise_or, first, second)


def _extreme(choose: np.ufunc, merge: np.ufunc, first: Array, second: Array) -> Array:
    result: Array = choose(first, second)
    if result.dtype.kind == "f" and (tied := first == second).any():  # NumPy may return either of two zeros
        bits = np.dtype(f"u{result.itemsize}")
        merge(first.view(bits), second.view(bits), out=result.view(bits), where=tied)
    return result


def relu(values: Array) -> Array:
    """max(values, +0) for a NumPy type: NaN stays, and -0 becomes +0."""
    zero = values.dtype.type(0)
    return np.where(values <= zero, zero, values)
