"""The arithmetic of mad: how inputs become floats that BLAS can multiply, and how a product joins the earlier sum."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._memory import narrow_floats
from cceinterp._memory.dtypes import FLOAT4, Array, DType, float8_e4m3fn, float8_e8m0fnu, float32, hifloat8
from cceinterp._semantics import floats

Decode = Callable[[Array], Array]
Finish = Callable[..., Array]

SCALED_GROUP = 32  # elements that share a scale
_EXACT_IN_FLOAT32 = 1 << 24
_LARGEST_BYTE = {"i": 128, "u": 255}
_INT32 = np.iinfo(np.int32)


def decoder(op: Op, own: DType, other: DType, k: int, hf32_bits: int) -> Decode:
    """From one operand's elements to floats. Integers get a type in which every partial sum over `k` is exact."""
    if own.kind != "f":
        exact = _LARGEST_BYTE[own.kind] * _LARGEST_BYTE[other.kind] * k <= _EXACT_IN_FLOAT32
        return lambda values: values.astype(np.float32 if exact else np.float64, order="C")
    if own is float32 and (ctrl := op.fields("ctrl"))["hf32_mode"]:
        return partial(_to_hf32, dropped=23 - hf32_bits, ties_away=bool(ctrl["hf32_ties_away"]))
    if own is other is float8_e4m3fn and op.fields("ctrl")["fp8_as_hifloat8"]:
        own = hifloat8
    return lambda values: floats.widen(values, own)


def scaled(codes: Array, scales: Array, dtype: DType) -> Array:
    """Narrow floats times the scales of their groups, along the last axis. float64 holds every such product."""
    values = narrow_floats.decode(narrow_floats.unpack(codes) if dtype in FLOAT4 else codes, dtype.name)
    result: Array = values * floats.widen(scales, float8_e8m0fnu).astype(np.float64).repeat(SCALED_GROUP, axis=-1)
    return result


def _to_hf32(values: Array, dropped: int, ties_away: bool) -> Array:
    bits, shift = values.view(np.uint32), np.uint32(dropped)
    tie = np.uint32(1) if ties_away else bits >> shift & np.uint32(1)
    rounded = (bits + np.uint32((1 << dropped - 1) - 1) + tie) >> shift << shift
    return np.where(np.isnan(values), values, rounded.view(np.float32))


def nibbles(packed: Array, axis: int) -> Array:
    """int8 bytes as twice as many int4 values along `axis`, the low nibble first."""
    pair = (packed << np.int8(4)) >> np.int8(4), packed >> np.int8(4)
    return np.stack(pair, axis=axis % packed.ndim + 1).astype(np.float32)


def expand_sparse(kept: Array, index: Array) -> Array:
    """The dense B from its kept rows, both as (column of fractals, rows, 16), and the bytes of their 2-bit indices.

    Of each four dense rows, the first kept one is row `index`, and the second is row `index + 1`.
    """
    columns = len(kept)
    picks = index.reshape(columns, -1, 1, 16) >> np.array([[0], [2], [4], [6]], np.uint8) & np.uint8(3)
    rows = picks.reshape(columns, -1, 2, 1, 16) + np.arange(2).reshape(2, 1, 1)
    dense: Array = (kept.reshape(rows.shape) * (rows == np.arange(4)[:, None])).sum(axis=2)
    return dense.reshape(columns, -1, 16)


def finisher(op: Op, dtype: DType) -> Finish:
    """Adds the earlier C or the bias, if there is one, to a product that it may overwrite, and gives C's type."""
    if dtype.kind != "f":
        return _finish_integers
    saturating = floats.saturating(op)

    def finish(product: Array, start: Array | None = None) -> Array:
        if start is not None:
            product += start
        product = product.astype(np.float32, copy=False)
        if dtype is not float32:
            return floats.narrow(product, dtype, saturating)
        return np.nan_to_num(product) if saturating else product

    return finish


def _finish_integers(product: Array, start: Array | None = None) -> Array:
    if start is not None:
        product = np.clip(np.add(product, start, dtype=np.float64), _INT32.min, _INT32.max)
    return product.astype(np.int32)
