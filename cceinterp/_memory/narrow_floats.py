"""The 8-bit and 4-bit float formats: the value of each code, and rounding to a code.

A code is held in a uint8. Formats go by the names of their element types; a 4-bit one is packed in pairs.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def _binary(mantissa_bits: int, bias: int, code: int) -> float:
    exponent, mantissa = divmod(code, 1 << mantissa_bits)
    return (bool(exponent) + mantissa / 2**mantissa_bits) * 2.0 ** (max(exponent, 1) - bias)


def _tapered(code: int) -> float:
    """hifloat8: a prefix gives the width of the exponent, which is a sign and a magnitude without its leading 1."""
    if code < 8:
        return 2.0 ** (code - 23) if code else 0.0
    width = (code >> 5) + 1 if code >= 32 else code >> 4
    mantissa_bits = min(3, 5 - width)
    exponent = 0
    if width:
        negative, rest = divmod((code >> mantissa_bits) % (1 << width), 1 << width - 1)
        exponent = ((1 << width - 1) + rest) * (-1 if negative else 1)
    return (1 + code % (1 << mantissa_bits) / 2**mantissa_bits) * 2.0**exponent


class Format(NamedTuple):
    magnitude: Callable[[int], float]  # of a code without its sign, as if none were special
    sign: int  # the sign bit, or 0 if the format has none
    overflow: int | None = None  # the code of the step after the largest number
    infinite: bool = False  # whether that code is an infinity; else it is NaN
    nan: int = 0  # what NaN becomes


FORMATS = {
    "float8_e4m3fn": Format(partial(_binary, 3, 7), 0x80, overflow=0x7F, nan=0x7F),
    "float8_e5m2": Format(partial(_binary, 2, 15), 0x80, overflow=0x7C, infinite=True, nan=0x7F),
    "hifloat8": Format(_tapered, 0x80, overflow=0x6F, infinite=True, nan=0x80),
    "float8_e8m0fnu": Format(lambda code: 2.0 ** (code - 127), 0, nan=0xFF),
    "float4_e2m1x2": Format(partial(_binary, 1, 1), 0x8),
    "float4_e1m2x2": Format(partial(_binary, 2, 1), 0x8),
}


@cache
def _ladder(name: str) -> tuple[Array, Array]:
    """The magnitudes in rising order, up to the step that overflows, and their codes."""
    form = FORMATS[name]
    steps = sorted((form.magnitude(code), code) for code in range(form.sign or form.nan))
    magnitudes, codes = zip(*steps, strict=True)
    count = len(codes) if form.overflow is None else codes.index(form.overflow) + 1
    return np.array(magnitudes[:count]), np.array(codes[:count], np.uint8)


@cache
def _values(name: str) -> Array:
    form, (magnitudes, codes) = FORMATS[name], _ladder(name)
    values = np.full(2 * form.sign or 256, np.nan, np.float32)
    values[codes] = magnitudes
    if form.overflow is not None:
        values[form.overflow] = np.inf if form.infinite else np.nan
    if form.sign:
        values[form.sign :] = -values[: form.sign]
    if form.nan:
        values[form.nan] = np.nan
    return values


def decode(codes: Array, name: str) -> Array:
    """As float32, exactly. Pairs must be unpacked first."""
    return _values(name).take(codes)


def encode(values: Array, name: str, mode: str = "r", *, saturating: bool = False, keep_nan: bool = False) -> Array:
    """Floats as codes, rounded once.

    `mode` is r to nearest even, a to nearest with ties away from zero, f down, c up, z toward zero, or h, hifloat8's
    hybrid, for which `values` must be float16 or float32 as the source is. With `saturating`, an overflow is the
    largest number and NaN is 0, unless `keep_nan`. A format without an overflow always saturates.
    """
    form, (magnitudes, codes) = FORMATS[name], _ladder(name)
    with np.errstate(invalid="ignore"):  # a signalling NaN
        exact = np.fmin(np.abs(values.astype(np.float64)), magnitudes[-1])
    below = (np.searchsorted(magnitudes, exact, "right") - 1).clip(0, len(codes) - 2)
    part = (exact - magnitudes[below]) / (magnitudes[below + 1] - magnitudes[below])
    negative = np.signbit(values)
    if mode == "h":
        up = _hybrid(values, exact, part)
    elif mode in "ra":
        up = (part > 0.5) | (part == 0.5) & ((mode == "a") | (codes[below] & 1 == 1))
    else:
        up = (part == 1) | (part > 0) & (mode != "z") & (negative == (mode == "f"))
    result = codes[np.minimum(below + up, len(codes) - 1 - (saturating and form.overflow is not None))]
    signed = negative & (result != 0) if form.nan == form.sign else negative  # hifloat8's -0 is its NaN
    nan = form.nan if keep_nan or not saturating or not form.sign else 0
    return np.where(np.isnan(values), nan, result | signed * form.sign).astype(np.uint8)


def _hybrid(values: Array, exact: Array, part: Array) -> Array:
    """Ties go away from zero near 1. Elsewhere the leading dropped bits are held against the source's lowest ones."""
    if values.dtype == np.float16:
        above = part * 4 >= (values.view(np.uint16) & 1) * 2 + 1
    else:
        above = part * 2**14 >= values.view(np.uint32) & 0x3FFF
    return np.where((exact >= 2.0**-3) & (exact < 16), part >= 0.5, above & (exact >= 2.0**-23))


def unpack(pairs: Array) -> Array:
    """The 4-bit codes in bytes, along the last axis: the low one comes first."""
    return np.stack([pairs & 0xF, pairs >> 4], axis=-1).reshape(*pairs.shape[:-1], 2 * pairs.shape[-1])


def pack(codes: Array) -> Array:
    return codes[..., ::2] | codes[..., 1::2] << 4
