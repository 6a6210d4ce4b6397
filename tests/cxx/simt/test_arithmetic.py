"""The built-in arithmetic of threads, against exact fractions, NumPy and Python's integers."""

import math
from fractions import Fraction

import numpy as np
import pytest

RANDOM = np.random.default_rng(6)


def integral(x, mode):
    low, away = math.floor(x), math.floor(abs(x) + Fraction(1, 2))
    odd = low if low == x or low % 2 else low + 1
    return {"R": round(x), "A": away if x > 0 else -away, "F": low, "C": math.ceil(x), "Z": math.trunc(x), "O": odd}[
        mode
    ]


def to_format(x, mode, digits, least, top):
    step = Fraction(2) ** least
    while abs(x) >= step * 2**digits:
        step *= 2
    result = integral(x / step, mode) * step
    return float(result) if abs(result) <= top else math.copysign(math.inf, x)


def test_conversions_round_in_every_mode(pure):
    edges = [0.5, -0.5, 1.5, 2.5, 2049, 2051, 257, 65519, 65520, 3e-8, -1e-40, 2.0**31, -3e9, 5e9, 1e38]
    x = np.r_[edges, RANDOM.standard_normal(45) * 10.0 ** RANDOM.integers(-7, 6, 45)].astype(np.float32)
    n = np.r_[[2**24 + 1, 2**60 + 2**36, 2**60 + 2**36 + 1, -(2**60) - 1], RANDOM.integers(-(2**62), 2**62, 56)]
    out = np.zeros((60, 6, 6))
    pure.conversions[1, 60](out, x, n)
    for value, wide, rows in zip(map(Fraction, x.tolist()), n.tolist(), out.tolist(), strict=True):
        for mode, got in zip("RAFCZO", rows, strict=True):
            whole = integral(value, mode)
            floats = [to_format(value, mode, 11, -24, 65504), to_format(value, mode, 8, -133, 255 * 2**120), whole]
            integers = [min(max(whole, -(2**31)), 2**31 - 1), min(max(whole, 0), 2**32 - 1)]
            assert got == [*floats, *integers, to_format(Fraction(wide), mode, 24, 0, 2**64)], (value, wide, mode)


@pytest.mark.parametrize(
    ("bits", "expected"), [((60,), [65504, 65504]), ((60, 48), [np.inf, np.inf]), ((), [np.inf, 65504])]
)
def test_ctrl_decides_whether_a_conversion_saturates(hybrid, bits, expected):
    out = np.zeros(2, np.float16)
    hybrid.saturation[1](out, np.float32([1e9]), sum(1 << bit for bit in bits))
    assert out.tolist() == expected


def test_mathematics(pure):
    x = np.r_[0.5, 2.5, -1.5, RANDOM.uniform(-9, 9, 61)].astype(np.float32)
    y, out = RANDOM.uniform(0.1, 9, 64).astype(np.float32), np.zeros((13, 64), np.float32)
    pure.mathematics[1, 64](out, x, y)
    a, b = x.astype(float), y.astype(float)
    expected = [
        np.exp(a),
        np.log(b),
        np.sqrt(b),
        b**a,
        np.rint(a),
        np.trunc(a + np.sign(a) / 2),
        np.floor(a),
        np.ceil(a),
    ]
    expected += [np.maximum(a, b), a * b - x * y, a.clip(0, 1), np.float16(x) + 1, np.float16(y) + 2]
    np.testing.assert_array_equal(out, np.float32(expected))


def test_bit_functions(pure):
    x = np.r_[0, 1, 2**31, 2**32 - 1, RANDOM.integers(0, 2**32, 28)].astype(np.uint32)
    out = np.zeros((32, 8), np.uint32)
    pure.bits[1, 32](out, x)
    for a, b, got in zip(x.tolist(), np.roll(x, -1).tolist(), out.tolist(), strict=True):
        text, data = f"{a:032b}", (b << 32 | a).to_bytes(8, "little")
        counts = [text.count("1"), 32 - a.bit_length(), text[::-1].find("1") + 1, int(text[::-1], 2)]
        signed = (a - (a >> 31 << 32)) * (b - (b >> 31 << 32))
        chosen = int.from_bytes(bytes(data[n] for n in (0, 5, 2, 7)), "little")
        assert got == [*counts, a * b >> 32, (signed >> 32) % 2**32, chosen, (a + b + 1) // 2]
