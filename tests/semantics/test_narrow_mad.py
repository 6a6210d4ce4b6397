"""mad and the fixpipe on the 950's narrow floats, and mad_mx, against loops over the manual's address formulas."""

import random
from itertools import product

import ml_dtypes
import numpy as np
import pytest

import cceinterp as ci
from cceinterp import cce
from cceinterp.cce import *
from tests.harness import codes, noise, run
from tests.semantics.cube_oracle import bits_of, nz, up, zn

ON_THE_CUBE = {"core": "cube", "target": "dav-3510"}
# Some codes of each type, and their values in the vendor's tables.
VALUES = {
    float8_e4m3fn: {0: 0, 0x01: 2**-9, 0x38: 1, 0xC4: -3, 0x4F: 7.5},
    float8_e5m2: {0: 0, 0x34: 0.25, 0x3C: 1, 0xC2: -3, 0x47: 7},
    hifloat8: {0: 0, 0x18: 0.5, 0x08: 1, 0x94: -3, 0x41: 20},
    float4_e2m1x2: dict(enumerate([0, 0.5, 1, 1.5, 2, 3, 4, 6, 0, -0.5, -1, -1.5, -2, -3, -4, -6])),
    float4_e1m2x2: {code: (code & 7) / (-4 if code & 8 else 4) for code in range(16)},
}
FP8, FP4 = [*product([float8_e4m3fn, float8_e5m2], repeat=2)], [*product([float4_e2m1x2, float4_e1m2x2], repeat=2)]


def operand(rng, dtype, start, lines, k, index):
    """L0's bytes, and the values as (row of A or column of B, k). `index` counts values."""
    memory, values = noise(0, 1 << 14), np.zeros((lines, k))
    for line, j in product(range(lines), range(k)):
        code = rng.choice([*VALUES[dtype]])
        values[line, j], at = VALUES[dtype][code], index(line, j)
        if dtype.name.endswith("x2"):
            memory[start + at // 2] = int(memory[start + at // 2]) & (0xF0, 0x0F)[at % 2] | code << 4 * (at % 2)
        else:
            memory[start + at] = code
    return memory, values


def operands(rng, types, m, k, n, gemv=False):
    c0 = 64 if types[0].name.endswith("x2") else 32
    a = operand(rng, types[0], 1024, m, k, lambda r, j: j if gemv else nz(r, j, m, c0))
    return *a, *operand(rng, types[1], 2048, n, k, lambda c, j: zn(j, c, n, c0))


def result(outcome, m, n):
    sums = outcome.memory["cc"].view(np.float32)
    return [[sums[nz(r, c, m)] for c in range(n)] for r in range(m)]


@pytest.mark.parametrize("types", [*FP8, (hifloat8, hifloat8), "by CTRL"], ids=str)
def test_mad(types):
    meant, given = ((hifloat8,) * 2, FP8[0]) if types == "by CTRL" else (types, types)
    l0a, a, l0b, b = operands(random.Random(0), meant, 18, 40, 21)

    def body():
        set_ctrl(get_ctrl() | (meant != given) << 45)
        mad(cc(float32, 0), ca(given[0], 1024), cb(given[1], 2048), 18, 40, 21, 0, True, False, True)

    outcome = run(body, memory={"ca": l0a, "cb": l0b, "cc": noise(0, 64)}, **ON_THE_CUBE)
    np.testing.assert_allclose(result(outcome, 18, 21), a @ b.T, atol=1e-4)


@pytest.mark.parametrize("types", FP8 + FP4, ids=str)
@pytest.mark.parametrize(("m", "gemv"), [(19, False), (1, False), (1, True)])
def test_mad_mx_with_a_bias(types, m, gemv):
    rng, k, n = random.Random(m), 192, 20
    l0a, a, l0b, b = operands(rng, types, m, k, n, gemv)
    l1, bias = noise(1, 4096), np.arange(32, dtype=np.float32)
    # In L1 the fractals of scales are 5 apart along m or n, and those that count start at (1, 2).
    for values, base, around in (a, 0, 250), (b, 2048, 4):
        for line, group in product(range(len(values)), range(k // 32)):
            at = group if gemv and values is a else 32 * (line // 16 * 5 + group // 2) + line % 16 * 2 + group % 2
            l1[base + 32 * 7 + at] = scale = around + rng.randint(-3, 3)
            values[line, 32 * group : 32 * group + 32] *= 2.0 ** (scale - 127)

    def body():
        load_cbuf_to_ca_mx(1024 // 16, cbuf(float8_e8m0fnu, 0), 1, 2, up(m) // 16, 3, 5, 3)
        load_cbuf_to_cb_mx(2048 // 16, cbuf(float8_e8m0fnu, 2048), 1, 2, 2, 3, 5, 3)
        pipe_barrier(PIPE_ALL)
        mad_mx(cc(float32, 0), ca(types[0], 1024), cb(types[1], 2048), m, k, n, 0, not gemv, True, False)

    outcome = run(body, memory={"ca": l0a, "cb": l0b, "cbuf": l1, "bt": bias, "cc": noise(0, 64)}, **ON_THE_CUBE)
    np.testing.assert_allclose(result(outcome, m, n), a @ b.T + bias[:n], rtol=1e-6)


def scaled_product(gm, *, k=64, a=0, columns_scaled=2, scales_at=0, ordered=True):
    load_cbuf_to_ca_mx(scales_at, cbuf(void, 0), 0, 0, 1, 1, 1, 1)
    load_cbuf_to_cb_mx(0, cbuf(void, 0), 0, 0, columns_scaled, 1, 1, 1)
    if ordered:
        pipe_barrier(PIPE_ALL)
    mad_mx(cc(float32, 0), ca(float8_e5m2, a), cb(float8_e5m2, 0), 16, k, 32, 0, True, False, True)
    pipe_barrier(PIPE_ALL)
    copy_matrix_cc_to_gm(gm, cc(float32, 0), 0, 32, 16, 256, 16, *[0] * 18)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, set()),
        ({"k": 32}, {"operand"}),
        ({"a": 512}, {"alignment"}),
        ({"ordered": False}, {"race"}),
        ({"columns_scaled": 1}, {"uninitialized"}),
        ({"columns_scaled": 0}, {"unset-register"}),
        ({"scales_at": 16}, {"alignment"}),
        ({"scales_at": 8192}, {"out-of-bounds"}),
    ],
    ids=str,
)
def test_mistakes_with_scales(change, expected):
    memory = dict.fromkeys(("ca", "cb", "cbuf"), np.zeros(4096, np.uint8))
    found = codes(lambda gm: scaled_product(gm, **change), np.zeros(512, np.float32), memory=memory, **ON_THE_CUBE)
    assert set(found[:1]) == expected


def quantised(values, dtype, mode, ctrl=0):
    """After a scale of 2."""

    def body(gm):
        set_ctrl(1 << 60 | ctrl)
        set_quant_pre(bits_of(2))
        set_fpc(0)
        copy_matrix_cc_to_gm(gm.cast(dtype), cc(float32, 0), 0, 16, 1, 32, 16, 0, 0, 0, getattr(cce, mode), *[0] * 14)

    words = np.full(16, bits_of(2), np.uint64)
    out, memory = np.zeros(32, np.uint8), {"cc": np.resize(np.float32(values), 16), "fbuf": words}
    run(body, out, memory=memory, **ON_THE_CUBE)
    return out[: len(values)]


@pytest.mark.parametrize("vector", ["", "V"])
def test_the_fixpipe_gives_narrow_floats(vector):
    values = np.float32([0.53125, -1.3, 0.001, 200])
    wanted = (2 * values).astype(ml_dtypes.float8_e4m3fn).view(np.uint8)
    assert list(quantised(values, float8_e4m3fn, f"{vector}QF322FP8_PRE")) == list(wanted)
    for mode, rounded in ("PRE", [1.125, 16, -20]), ("PRE_HYBRID", [1.125, 20, -20]):
        got = quantised([0.53125, 8.5, -9], hifloat8, f"{vector}QF322HIF8_{mode}")
        assert list(ci.layouts.from_narrow(got, hifloat8)) == rounded


@pytest.mark.parametrize(("ctrl", "wanted"), [(0, [0x7E, 0]), (1 << 50, [0x7E, 0x7F]), (1 << 48, [0x7F, 0x7F])])
def test_ctrl_decides_saturation(ctrl, wanted):
    assert list(quantised([1000, np.nan], float8_e4m3fn, "QF322FP8_PRE", ctrl)) == wanted
