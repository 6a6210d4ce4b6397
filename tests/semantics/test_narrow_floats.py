"""The narrow float formats, against ml_dtypes and against the pseudo-code of the vendor's page on Cast."""

import pickle

import ml_dtypes
import numpy as np
import pytest

import cceinterp as ci
from cceinterp import cce
from cceinterp._memory import narrow_floats
from cceinterp.layouts import from_narrow, to_narrow

BYTES = np.arange(256, dtype=np.uint8)
HALVES = np.arange(1 << 16, dtype=np.uint16).view(np.float16)


@pytest.mark.parametrize("name", ["float8_e4m3fn", "float8_e5m2", "float8_e8m0fnu"])
def test_every_code_has_the_value_that_ml_dtypes_gives(name):
    np.testing.assert_array_equal(from_narrow(BYTES, name), BYTES.view(getattr(ml_dtypes, name)).astype(np.float32))


@pytest.mark.parametrize(
    ("name", "theirs"), [("float8_e4m3fn",) * 2, ("float8_e5m2",) * 2, ("float4_e2m1x2", "float4_e2m1fn")]
)
def test_every_half_rounds_as_in_ml_dtypes(name, theirs):
    values = HALVES[~np.isnan(HALVES)]
    with np.errstate(all="ignore"):
        wanted = values.astype(np.float32).astype(getattr(ml_dtypes, theirs))
    np.testing.assert_array_equal(narrow_floats.encode(values, name), wanted.view(np.uint8))


def test_the_published_values_of_hifloat8_and_e1m2():
    codes = np.uint8([0, 1, 7, 0x08, 0x0F, 0x10, 0x18, 0x20, 0x38, 0x40, 0x60, 0x7E, 0x6E, 0x6F, 0xEF, 0x80])
    wanted = [0, 2**-22, 2**-16, 1, 1.875, 2, 0.5, 4, 0.125, 16, 256, 2**-15, 32768, np.inf, -np.inf, np.nan]
    np.testing.assert_array_equal(from_narrow(codes, cce.hifloat8), wanted)
    assert list(from_narrow(np.uint8([0x10, 0x43, 0xF7]), cce.float4_e1m2x2)) == [0, 0.25, 0.75, 1, 1.75, -1.75]


def hifloat8_by_the_manual(bits, hybrid):
    exponent, fraction, threshold = (bits >> 23 & 255) - 127, bits & 0x7FFFFF, bits & 0x3FFF
    if exponent == -23:
        return 2.0**-22 * (not hybrid or (1 << 13 | fraction >> 10) >= threshold)
    if exponent < -23:
        return 0
    kept = 3 if abs(exponent) <= 3 else 2 if abs(exponent) <= 7 else 1 if abs(exponent) <= 15 else 0
    dropped = fraction >> 9 - kept & 0x3FFF
    up = dropped >= threshold if hybrid and abs(exponent) > 3 else dropped >> 13
    value = (1 + ((fraction >> 23 - kept) + up) / 2**kept) * 2.0**exponent
    return value if value <= 32768 else np.inf


@pytest.mark.parametrize("mode", "ah")
def test_hifloat8_rounds_as_the_manual_says(mode):
    bits = np.random.default_rng(0).integers(102 << 23, 144 << 23, 4000, np.uint32)
    bits[::4] &= 0xFFF80000  # ties and exact values
    got = narrow_floats.decode(narrow_floats.encode(bits.view(np.float32), "hifloat8", mode), "hifloat8")
    assert list(got) == [hifloat8_by_the_manual(int(each), mode == "h") for each in bits]


@pytest.mark.parametrize(
    ("mode", "wanted"),
    [("r", [2, -2, 4, 6]), ("a", [3, -3, 4, 6]), ("f", [2, -3, 4, 6]), ("c", [3, -2, 4, 6]), ("z", [2, -2, 4, 6])],
)
def test_rounding_modes(mode, wanted):
    codes = narrow_floats.encode(np.float32([2.5, -2.5, 4, np.inf]), "float4_e2m1x2", mode)
    assert list(narrow_floats.decode(codes, "float4_e2m1x2")) == wanted


@pytest.mark.parametrize(("name", "largest"), [("float8_e4m3fn", 448), ("float8_e5m2", 57344), ("hifloat8", 32768)])
@pytest.mark.parametrize("keep_nan", [False, True])
def test_saturation(name, largest, keep_nan):
    codes = narrow_floats.encode(np.float32([1e9, -np.inf, np.nan]), name, saturating=True, keep_nan=keep_nan)
    np.testing.assert_array_equal(from_narrow(codes, name), [largest, -largest, np.nan if keep_nan else 0])


@ci.kernel(core="vector", target="dav-3510")
def double_first(x):
    x[1] = x[0] * 2


def test_scalars_and_arrays():
    x = np.array([1.75, 0], ml_dtypes.float8_e4m3fn)
    double_first[1](x)
    assert (x[1], cce.float8_e5m2(1.4), cce.hifloat8(18), cce.bitcast(cce.hifloat8, 0x40)) == (3.5, 1.5, 20, 16)
    assert pickle.loads(pickle.dumps(cce.hifloat8)) is cce.hifloat8


@pytest.mark.parametrize("name", ["float8_e4m3fn", "float8_e5m2", "float8_e8m0fnu"])
def test_tensors_arrive_with_their_type(name):
    torch = pytest.importorskip("torch", "2.9")
    x = torch.tensor([4.0, 1.0]).to(getattr(torch, name))
    double_first[1](x)
    assert x.float().tolist() == [4, 8]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: to_narrow([1], cce.half), "no narrow float type"),
        (lambda: to_narrow([1, 2, 3], cce.float4_e2m1x2), "must be even"),
        (lambda: from_narrow([1.0], cce.hifloat8), "single bytes"),
    ],
)
def test_wrong_calls(call, words):
    with pytest.raises(ValueError, match=words):
        call()
