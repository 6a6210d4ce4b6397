"""What happens to each value on its way out of L0C: scaling, ReLU, and conversion to the destination's type."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cceinterp._decode.op import Op
from cceinterp._diagnostics.finding import Fault
from cceinterp._memory.dtypes import DTYPES, FLOAT8, Array, DType
from cceinterp._semantics import floats
from cceinterp._spec.layout import ConfigLayout

_SCALE_BITS = np.uint32(0xFFFF_E000)  # the hardware keeps 10 bits of the mantissa
_INT16 = -(1 << 15), (1 << 15) - 1

Convert = Callable[..., Array]


@dataclass(frozen=True)
class Parameters:
    """Quantisation words, one for all columns or one for each, with their fields as arrays."""

    words: Array
    layout: ConfigLayout
    whole_scale: bool = False  # all 23 bits of the mantissa count
    shifts: bool = True  # the field mcb counts

    def field(self, name: str) -> Array:
        field = next(field for field in self.layout.fields if field.name == name)
        raw = (self.words >> np.uint64(field.parts[0][1]) & np.uint64((1 << field.width) - 1)).astype(np.int64)
        return raw - (raw >> field.width - 1 << field.width) if field.signed else raw

    @cached_property
    def scale(self) -> Array:
        bits = self.field("scale")
        return bits.astype(np.uint32).view(np.float32) if self.whole_scale else coefficient(bits)

    def shifted(self, values: Array) -> Array:
        return np.clip(values >> self.field("shift") + 1, *_INT16)


def coefficient(bits: Array) -> Array:
    """The bits of a float32, as the multiplier that the hardware makes of them."""
    return (bits.astype(np.uint32) & _SCALE_BITS).view(np.float32)


def check_coefficient(op: Op, bits: int, setter: str) -> None:
    exponent = bits >> 23 & 0xFF
    if exponent == 0xFF or (exponent == 0 and bits & 0x7F_FFFF):
        value = np.uint32(bits).view(np.float32)
        message = (
            f"{op.name} multiplies by the float32 with the bits {bits:#x} ({value:.3g}), which is not a normal number"
        )
        raise Fault("operand", message, f"give {setter} the bits of a float32, such as bitcast(uint32, float32(0.5))")


def output_of(dtype: DType) -> str:
    """The sign of an 8-bit integer comes from its parameters, not from the pointer."""
    return "b8" if dtype.size == 1 and dtype not in FLOAT8 else dtype.name


def converter(op: Op, output: str, relu: bool, rounding: str = "") -> Convert:
    """The function from values, their Parameters if they are scaled, and any multiplier for negative ones.

    `output` is a dtype's name, "b8" or "b4". For the last two the result has a byte for each value, as uint8.
    An 8-bit float needs a `rounding`.
    """
    saturating = (output in ("half", "bfloat16") or bool(rounding)) and floats.saturating(op)
    keep_nan = output == "float8_e4m3fn" and bool(op.fields("ctrl")["keep_fp8_nan"])

    def convert(values: Array, parameters: Parameters | None = None, slope: Array | None = None) -> Array:
        values = floats.relu(values) if relu else values
        if parameters is not None and output == "int16":
            return parameters.shifted(values).astype(np.int16)
        if parameters is not None or slope is not None:
            values = _multiplied(values, parameters, slope)
        if rounding:
            return floats.to_float8(values, output, rounding, saturating=saturating, keep_nan=keep_nan)
        if output in ("b8", "b4"):
            assert parameters is not None
            return _to_integers(values, parameters, output)
        return floats.narrow(values, DTYPES[output], saturating) if DTYPES[output].kind == "f" else values

    return convert


def _multiplied(values: Array, parameters: Parameters | None, slope: Array | None) -> Array:
    if parameters is not None and parameters.shifts and values.dtype.kind == "i":
        shifts = parameters.field("mcb")
        values = np.where(shifts, parameters.shifted(values), values) if shifts.any() else values
    scale = np.float32(1) if parameters is None else parameters.scale
    factor = scale if slope is None else np.where(values < 0, slope, scale)
    return values.astype(np.float32, copy=False) * factor


def _to_integers(values: Array, parameters: Parameters, output: str) -> Array:
    whole = np.rint(np.nan_to_num(np.clip(values, -256, 255))).astype(np.int16)
    whole += parameters.field("offset").astype(np.int16)
    low = -8 if output == "b4" else (-128 * parameters.field("sign")).astype(np.int16)
    return np.clip(whole, low, low + (15 if output == "b4" else 255)).astype(np.uint8)
