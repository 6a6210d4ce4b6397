"""Element types and rounding in plain Python integers, as an oracle that shares nothing with NumPy's conversions."""

import math
import struct
from dataclasses import dataclass

from cceinterp import cce


def whole(numerator, denominator, mode):
    """The quotient, rounded to an integer by a vconv suffix."""
    below, rest = divmod(numerator, denominator)
    if not rest:
        return below
    if mode in "fcz":
        return below + (mode == "c" or (mode == "z" and numerator < 0))
    if mode == "o":
        return below | 1
    if 2 * rest == denominator:
        return below + (numerator > 0 if mode == "a" else below & 1)
    return below + (2 * rest > denominator)


@dataclass(frozen=True)
class Integer:
    dtype: object
    bits: int
    signed: bool = True

    @property
    def low(self):
        return -(1 << self.bits - 1) if self.signed else 0

    @property
    def high(self):
        return self.low + (1 << self.bits) - 1

    def value(self, pattern):
        return (pattern - self.low) % (1 << self.bits) + self.low

    def pattern(self, value):
        return value % (1 << self.bits)

    def fit(self, value, saturating=False):
        """The result of arithmetic, which wraps in every mode."""
        return self.value(value)

    def convert(self, value, mode="r", saturating=True):
        if not math.isfinite(value):
            return 0 if value != value or not saturating else self.high if value > 0 else self.low
        number = whole(*value.as_integer_ratio(), mode)
        return min(max(number, self.low), self.high) if saturating else self.value(number)


@dataclass(frozen=True)
class Float:
    dtype: object
    bits: int
    precision: int
    top: int  # every finite value is below 2 ** top

    @property
    def high(self):
        return math.ldexp(2**self.precision - 1, self.top - self.precision)

    @property
    def low(self):
        return -self.high

    def value(self, pattern):
        if self.top == 16:
            return struct.unpack("<e", pattern.to_bytes(2, "little"))[0]
        return struct.unpack("<f", (pattern << 32 - self.bits).to_bytes(4, "little"))[0]

    def pattern(self, value):
        if self.top == 16:
            return int.from_bytes(struct.pack("<e", value), "little")
        return int.from_bytes(struct.pack("<f", value), "little") >> 32 - self.bits

    def fit(self, value, saturating=False):
        return self.convert(value, "r", saturating)

    def convert(self, value, mode="r", saturating=False):
        result = self._round(value, mode) if value and math.isfinite(value) else float(value)
        if saturating and self.bits == 16 and not math.isfinite(result):
            return 0.0 if result != result else math.copysign(self.high, result)
        return result

    def _round(self, value, mode):
        numerator, denominator = value.as_integer_ratio()
        exponent = abs(numerator).bit_length() - denominator.bit_length() + 1
        step = max(exponent, 3 - self.top) - self.precision
        steps = whole(numerator << max(-step, 0), denominator << max(step, 0), mode)
        magnitude = math.ldexp(abs(steps), step)
        if magnitude > self.high:
            outward = mode in "ra" or mode == ("c" if value > 0 else "f")
            magnitude = math.inf if outward else self.high
        return math.copysign(magnitude, value)


F16, BF16, F32 = Float(cce.half, 16, 11, 16), Float(cce.bfloat16, 16, 8, 128), Float(cce.float32, 32, 24, 128)
S4, S8, S16 = Integer(cce.void, 4), Integer(cce.int8, 8), Integer(cce.int16, 16)
S32, S64 = Integer(cce.int32, 32), Integer(cce.int64, 64)
U8, U16, U32 = Integer(cce.uint8, 8, False), Integer(cce.uint16, 16, False), Integer(cce.uint32, 32, False)
BY_NAME = {"f16": F16, "bf16": BF16, "f32": F32, "s4": S4, "s8": S8, "u8": U8, "s16": S16, "s32": S32, "s64": S64}


def same(first, second):
    """Equality that tells the zeros apart, and no NaN from another."""
    return (first == second and math.copysign(1, first) == math.copysign(1, second)) or (
        first != first and second != second
    )


def special_values(kind):
    if isinstance(kind, Integer):
        return [kind.low, kind.high, 0, 1, kind.value(-1)]
    tiny = kind.value(1)
    return [kind.low, kind.high, 0.0, -0.0, math.nan, math.inf, -math.inf, tiny, -tiny, 1.0, -1.5]
