"""The 8-bit estimates FRECPE and FRSQRTE of the Arm architecture, which vrec and vrsqrt follow. Both take float64."""

from __future__ import annotations

from math import isqrt

import numpy as np

from cceinterp._memory.dtypes import Array


def _root_entry(step: int) -> float:
    middle = 2 * step + 1 if step < 256 else 2 * (step | 1)
    return (isqrt((2**28 - 1) // middle) + 1) // 2 / 256


# For an argument from step / 512 up to the next step. The first 256 and 128 entries are reached only by special values.
_RECIPROCALS = np.array([(2**19 // (2 * step + 1) + 1) // 2 / 256 for step in range(512)])
_ROOTS = np.array([_root_entry(step) for step in range(512)])


def _look_up(table: Array, fraction: Array, exponent: Array) -> Array:
    return np.ldexp(table.take((fraction * 512).astype(np.intp), mode="clip"), exponent)


def reciprocal(values: Array) -> Array:
    fraction, exponent = np.frexp(np.abs(values))
    estimate = np.copysign(_look_up(_RECIPROCALS, fraction, -exponent), values)
    return np.where(np.isfinite(values) & (values != 0), estimate, 1 / values)


def reciprocal_root(values: Array) -> Array:
    fraction, exponent = np.frexp(values)
    odd = exponent & 1
    estimate = _look_up(_ROOTS, np.ldexp(fraction, -odd), -((exponent + odd) // 2))
    return np.where(np.isfinite(values) & (values > 0), estimate, 1 / np.sqrt(values))
