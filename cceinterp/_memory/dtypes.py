"""Element types, and C's conversions between scalars."""

from __future__ import annotations

import math
import operator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cceinterp._diagnostics.finding import Fault, brief
from cceinterp._memory import narrow_floats

Array = NDArray[Any]


class DType:
    """An element type. Calling it is C's cast, and NumPy takes it as a dtype."""

    def __init__(self, name: str, storage: Any, kind: str, numpy: np.dtype[Any] | None = None) -> None:
        self.name = name
        self.storage = np.dtype(storage)  # how the interpreter holds it: bfloat16 and fp8 are their bits
        self.size = self.storage.itemsize
        self.kind = kind  # "f" float, "i" signed, "u" unsigned, "V" anything else
        self._numpy = numpy
        limits = np.iinfo(self.storage) if kind in "iu" else None
        # Values in this range need no wrapping.
        self._lowest, self._highest = (int(limits.min), int(limits.max)) if limits else (1, 0)

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        if self.kind == "f" and self.storage.kind == "u" and self is not hifloat8:
            import ml_dtypes  # slow to import, so only here

            return np.dtype(getattr(ml_dtypes, self.name))
        return self.storage if self._numpy is None else self._numpy

    @property
    def __numpy_dtype__(self) -> np.dtype[Any]:
        return self.dtype

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        """As NumPy's dtypes, it equals whatever names the same type."""
        try:
            return self is as_dtype(other)
        except Fault:
            return False

    __hash__ = object.__hash__

    def __reduce__(self) -> tuple[Any, ...]:
        return as_dtype, (self.name if DTYPES.get(self.name) is self else self.dtype,)

    def __call__(self, value: Any) -> Any:
        if self.kind in "iu" and hasattr(value, "space"):  # a pointer
            value = int(value)
        try:
            return self.from_storage(self.to_storage(value))
        except Fault as fault:
            raise TypeError(fault.message) from None

    def to_storage(self, value: Any) -> Any:
        """`value` converted as in C, as a NumPy scalar of the storage type."""
        if type(value) is int and self._lowest <= value <= self._highest:
            return self.storage.type(value)
        if type(value) is float and self.storage.kind == "f" and -65504 <= value <= 65504:  # no type overflows
            return self.storage.type(value)
        if type(value) is self.storage.type and self.kind == self.storage.kind != "V":
            return value
        if self.kind == "V":
            raise Fault("dtype", f"{self.name} has no scalar values", "cast the pointer, or use .field(name)")
        number = as_number(value)
        if self.kind != "f":
            if isinstance(number, float) and not math.isfinite(number):
                raise Fault("operand", f"{number} has no {self.name} value", "convert only finite values to integers")
            bits, offset = 8 * self.size, 1 << 8 * self.size - 1 if self.kind == "i" else 0
            return self.storage.type((int(number) + offset) % (1 << bits) - offset)
        if isinstance(value, np.generic) and value.dtype.name == self.dtype_name:
            return value.view(self.storage)
        if isinstance(number, int):
            number = float(number) if number.bit_length() < 1000 else math.inf * (1 if number > 0 else -1)
        if self in FLOAT8:
            return narrow_floats.encode(np.array([number]), self.name, "a" if self is hifloat8 else "r")[0]
        with np.errstate(all="ignore"):
            return to_bfloat16(np.array(number, np.float32))[()] if self is bfloat16 else self.storage.type(number)

    def from_storage(self, stored: Any) -> Any:
        """What a kernel sees: a Python int, or a NumPy float."""
        if self.kind != "f":
            return int(stored)
        if self is hifloat8:  # NumPy has no such type
            return narrow_floats.decode(stored, self.name)
        return stored if self.storage.kind == "f" else stored.view(self.dtype)

    @property
    def dtype_name(self) -> str:
        return "float16" if self is half else self.name


def as_number(value: Any) -> int | float:
    """`value` as a Python number; an `operand` fault if it is none."""
    if type(value) is int or type(value) is float:
        return value
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, int | np.integer | np.bool_):
        return int(value)
    if isinstance(value, float | np.floating) or (isinstance(value, np.generic) and "float" in value.dtype.name):
        return float(value)
    raise Fault("operand", f"{brief(value)} is not a number", "pass an int or a float")


def as_integer(value: Any) -> int | None:
    """`value` as a plain int, or None if it is no integer."""
    if isinstance(value, int | np.bool_):
        return int(value)
    try:
        return operator.index(value)
    except TypeError:
        return None


def to_bfloat16(values: Array) -> Array:
    """float32 to the bits of bfloat16, rounding to nearest even."""
    bits = values.view(np.uint32)
    rounded = (bits + np.uint32(0x7FFF) + (bits >> np.uint32(16) & np.uint32(1))) >> np.uint32(16)
    return np.where(np.isnan(values), bits >> np.uint32(16) | np.uint32(0x40), rounded).astype(np.uint16)


def from_bfloat16(bits: Array) -> Array:
    return (bits.astype(np.uint32) << np.uint32(16)).view(np.float32)


half = DType("half", np.float16, "f")
bfloat16 = DType("bfloat16", np.uint16, "f")
float32 = DType("float32", np.float32, "f")
int8, int16, int32, int64 = (DType(f"int{bits}", f"i{bits // 8}", "i") for bits in (8, 16, 32, 64))
uint8, uint16, uint32, uint64 = (DType(f"uint{bits}", f"u{bits // 8}", "u") for bits in (8, 16, 32, 64))
void = DType("void", np.uint8, "V")
float8_e4m3fn, float8_e5m2, float8_e8m0fnu, hifloat8 = (
    DType(name, np.uint8, "f") for name in ("float8_e4m3fn", "float8_e5m2", "float8_e8m0fnu", "hifloat8")
)
# An element is a pair in a byte, and as a scalar it is that byte.
float4_e2m1x2, float4_e1m2x2 = (DType(name, np.uint8, "u") for name in ("float4_e2m1x2", "float4_e1m2x2"))
FLOAT8 = frozenset((float8_e4m3fn, float8_e5m2, float8_e8m0fnu, hifloat8))
FLOAT4 = frozenset((float4_e2m1x2, float4_e1m2x2))

DTYPES = {
    dtype.name: dtype
    for dtype in (
        *(half, bfloat16, float32, int8, int16, int32, int64, uint8, uint16, uint32, uint64, void),
        *(float8_e4m3fn, float8_e5m2, float8_e8m0fnu, hifloat8, float4_e2m1x2, float4_e1m2x2),
    )
}
_known: dict[Any, DType] = {"float16": half, **DTYPES}


def as_dtype(given: Any) -> DType:
    """Our dtype for one of ours, one of NumPy's or a name."""
    if type(given) is DType:
        return given
    try:
        if (known := _known.get(given)) is None:
            known = _known[given] = _from_numpy(given)
    except (TypeError, ValueError, SyntaxError):
        hint = "pass a dtype such as half, float32 or int8"
        raise Fault("dtype", f"{brief(given)} is not an element type of the device", hint) from None
    return known


def _from_numpy(given: Any) -> DType:
    dtype = np.dtype(given)
    if given is None or dtype.hasobject or dtype.kind in "SUMm" or not dtype.isnative or not dtype.itemsize:
        raise TypeError
    if dtype.name in _known and not dtype.names:
        return _known[dtype.name]
    if dtype not in _known:
        if dtype.kind == "b":
            _known[dtype] = DType(dtype.name, np.uint8, "u", dtype)
        elif dtype.name == "float64":
            _known[dtype] = DType(dtype.name, dtype, "f")
        else:
            _known[dtype] = DType(str(dtype), f"V{dtype.itemsize}", "V", dtype)
    return _known[dtype]
