"""Conversions between element types.

A mode is a letter: r to nearest even, a to nearest with ties away from zero, f down, c up, z toward zero, o to odd.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from cceinterp._memory.dtypes import Array, DType, bfloat16, float32, half
from cceinterp._semantics import floats

# The bits of the significand, and the exponents that np.frexp gives the least and the greatest normal value.
_FORMATS = {half: (11, -13, 16), bfloat16: (8, -125, 128), float32: (24, -125, 128)}


def _ties_away(values: Array) -> Array:
    kind = values.dtype.type
    return np.trunc(values + np.copysign(np.nextafter(kind(0.5), kind(0)), values))


def _to_odd(values: Array) -> Array:
    return np.floor(values / 2) + np.ceil(values / 2)


# From float32 or float64 to whole numbers of the same type.
INTEGRAL: dict[str, Callable[[Array], Array]] = {
    "r": np.rint,
    "a": _ties_away,
    "f": np.floor,
    "c": np.ceil,
    "z": np.trunc,
    "o": _to_odd,
}


def to_float(values: Array, dtype: DType, mode: str = "r") -> Array:
    """Integers or float32 as the float type `dtype`, rounded once."""
    if mode == "r":
        return floats.narrow(values, dtype)
    precision, least, greatest = _FORMATS[dtype]
    exact = _as_float64(values)
    step = np.ldexp(1.0, np.maximum(np.frexp(exact)[1], least) - precision)
    rounded = INTEGRAL[mode](exact / step) * step
    if mode != "a":  # a mode that rounds toward zero on one side cannot overflow there
        largest = (1 - 2.0**-precision) * 2.0**greatest
        low, high = -np.inf if mode == "f" else -largest, np.inf if mode == "c" else largest
        rounded = np.where(np.isinf(exact), exact, rounded.clip(low, high))
    return floats.narrow(rounded.astype(np.float32), dtype)


def _as_float64(values: Array) -> Array:
    """Exact, except that an int64 too long for float64 is rounded to odd, which a later rounding cannot tell."""
    if values.dtype == np.int64:
        odd = (values >> 11 | (values & 0x7FF != 0)) << 11
        values = np.where((values > 2**53) | (values < -(2**53)), odd, values)
    return values.astype(np.float64)


def to_integer(values: Array, dtype: DType, wrapping: bool = False, bits: int = 0) -> Array:
    """Integers, or floats that are whole numbers, as the integer type `dtype`, or as its low `bits`. NaN becomes 0.

    A value out of range saturates. With `wrapping` its low bits stay instead, and an infinity has none set.
    """
    if wrapping:
        return _low_bits(values).astype(dtype.storage)
    bits = bits or 8 * dtype.size
    low = -(1 << bits - 1) if dtype.kind == "i" else 0
    high = low + (1 << bits) - 1
    if values.dtype.kind != "f":
        limits = np.iinfo(values.dtype)
        return values.clip(max(low, limits.min), min(high, limits.max)).astype(dtype.storage)
    values = np.where(np.isnan(values), values.dtype.type(0), values)
    if bits <= 16:
        return values.clip(low, high).astype(dtype.storage)
    limit = values.dtype.type(high + 1)  # `high` itself has too many bits for a float
    result = values.clip(-limit, np.nextafter(limit, -limit)).astype(dtype.storage)
    result[values >= limit] = high
    return result


def _low_bits(values: Array) -> Array:
    if values.dtype.kind != "f":
        return values
    magnitude = np.fmod(np.abs(np.where(np.isfinite(values), values, 0)), 2.0**64).astype(np.uint64)
    return np.where(values < 0, -magnitude, magnitude)
