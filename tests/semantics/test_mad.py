"""mad on every target, against a loop over the layout formulas. Small integers keep float sums exact in any order."""

import random

import numpy as np
import pytest

import cceinterp as ci
from cceinterp import cce
from cceinterp.cce import bt, ca, cb, cc, float32, half, int8, int32, mad
from tests.harness import noise, run
from tests.semantics.cube_oracle import TYPES, hf32, nz, put, put_nibble, up, zn, zz

SHARED = ["float32 half half", "float32 bfloat16 bfloat16", "float32 float32 float32", "int32 int8 int8"]
COUPLED = ["float32 half half", "half half half", "int32 int8 int8", "int32 uint8 int8", "int32 uint8 uint8"]
ROWS = [
    *(("dav-c220", row) for row in [*SHARED, "int32 int4 int4"]),
    *(("dav-3510", row) for row in SHARED),
    *(("dav-m200", row) for row in [*COUPLED, "int32 int4 int4"]),
]
LIMITS = {"int8": (-128, 128), "uint8": (0, 256), "int4": (-8, 8)}
BASE = 1024  # of A, B and C


def cube(body, target="dav-c220", **memory):
    return run(body, core="cube", target=target, memory=memory).memory


def lay_out(matrix, name, index, seed):
    memory = noise(seed, 16384)
    for (r, c), value in np.ndenumerate(matrix):
        if name == "int4":
            put_nibble(memory, 2 * BASE + index(r, c), value)
        else:
            put(memory, BASE + index(r, c) * TYPES[name].itemsize, value, name)
    return memory


def forms(target, pointers, m, k, n, start, flag):
    """Every way to write one call. `flag` is kDirectionAlign or disable_gemv."""
    c, a, b = pointers
    source, zero = start == "bias", start == "zero"
    fields = {"m": m, "k": k, "n": n, "cmatrix_init_val": zero}
    if target == "dav-m200":
        tails = [(m, k, n, zero), (m, k, n, 0, 0, 0, 0, 0, 0, zero), (ci.encode("mad", target=target, **fields),)]
        return [(c, a, b, *tail) for tail in tails]
    fields |= {"cmatrix_source": source, "k_direction_align" if target == "dav-c220" else "disable_gemv": flag}
    tails = [(m, k, n, 0, flag, source, zero), (ci.encode("mad", target=target, **fields),)]
    if target == "dav-c220":
        tails.append((m, k, n, 0, 0, 0, flag, 0, source, zero))
    heads = (cc(c.dtype, 128 << 32 | int(c)), a, b), (c, a, b, 128), (c, a, b, bt(c.dtype, 128))
    return [(*head, *tail) for head in heads for tail in tails]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("target", "row"), ROWS)
def test_every_form_follows_the_layouts_and_touches_nothing_else(target, row, seed):
    rng, values = random.Random(f"{target} {row} {seed}"), np.random.default_rng(seed)
    result, left, right = row.split()
    m, n = (1 if seed < 2 else rng.choice([16, rng.randint(2, 40)])), rng.choice([32, rng.randint(1, 40)])
    k = 2 * rng.randint(1, 70) if left == "int4" else rng.randint(1, 70)
    start = ["zero", "sum", "sum" if target == "dav-m200" else "bias"][seed % 3]
    flag = seed % 2 == 1 and target != "dav-m200"
    c0 = 64 if left == "int4" else 32 // TYPES[left].itemsize

    def left_index(r, c):
        if m == 1 and not (flag and target == "dav-3510"):
            return c
        return nz(r, c, m, c0) if target == "dav-3510" else zz(r, c, up(k) if flag and left == "float32" else k, c0)

    a, b = values.integers(*LIMITS.get(left, (-4, 5)), (m, k)), values.integers(*LIMITS.get(right, (-4, 5)), (k, n))
    earlier, bias = values.integers(-99, 99, (2, m, n))
    memory = {
        "ca": lay_out(a, left, left_index, 1),
        "cb": lay_out(b, right, lambda r, c: zn(r, c, n, c0), 2),
        "cc": lay_out(earlier, result, lambda r, c: nz(r, c, m), 3),
    }
    if target != "dav-m200":
        memory["bt"] = np.concatenate([noise(4, 128), bias[0].astype(TYPES[result]).view(np.uint8)])
    expected = memory["cc"].copy()
    for r, c in np.ndindex(m, n):
        total = {"zero": 0, "sum": earlier[r, c], "bias": bias[0, c]}[start] + sum((a[r] * b[:, c]).tolist())
        put(expected, BASE + nz(r, c, m) * TYPES[result].itemsize, total, result)

    pointers = [space(TYPES.get(name, cce.void), BASE) for space, name in ((cc, result), (ca, left), (cb, right))]
    for args in forms(target, pointers, m, k, n, start, flag):
        got = cube(lambda args=args: (cce.mad_s4 if left == "int4" else mad)(*args), target, **memory)["cc"]
        np.testing.assert_array_equal(got[: expected.size], expected)


@pytest.mark.parametrize(("m", "k", "n"), [(16, 64, 16), (20, 128, 40), (33, 72, 7), (2, 6, 17)])
def test_sparse_rows_pick_from_each_four_columns(m, k, n):
    rng, kept = np.random.default_rng(k), up(k, 4) // 2
    a, b, picks = rng.integers(-128, 128, (m, k)), rng.integers(-128, 128, (kept, n)), rng.integers(0, 3, (kept, n))
    index, expected = np.zeros(4096, np.uint8), np.zeros((m, n), np.int64)
    for r, c in np.ndindex(kept, n):
        byte = BASE + zn(r, c, n, 32)
        index[byte // 4] |= int(picks[r, c]) << 2 * (byte % 4)
        if (column := r // 2 * 4 + picks[r, c] + r % 2) < k:
            expected[:, c] += a[:, column] * b[r, c]
    memory = {
        "ca": lay_out(a, "int8", lambda r, c: zz(r, c, k, 32), 1),
        "cb": lay_out(b, "int8", lambda r, c: zn(r, c, n, 32), 2),
    }
    pointers, config = (cc(int32, 0), ca(int8, BASE), cb(int8, BASE)), {"m": m, "k": k, "n": n, "cmatrix_init_val": 1}
    for rest in ((m, k, n, 0, 0, 1), (0, m, k, n, 0, 0, 1), (ci.encode("mad_sp", **config),)):
        got = cube(lambda rest=rest: cce.mad_sp(*pointers, *rest), sparse_index=index, cc=[], **memory)["cc"]
        np.testing.assert_array_equal(ci.layouts.from_nz(got.view(np.int32), (m, n), c0=16), expected)


def vector_times_matrix(a, b, result, start=None, ctrl=None, target="dav-c220"):
    def body():
        if ctrl is not None:
            cce.set_ctrl(ci.encode("set_ctrl", target=target, **ctrl))
        mad(cc(result, 0), ca(a.dtype, 0), cb(b.dtype, 0), 1, a.size, b.shape[1], 0, 0, 0, start is None)

    memory = cube(body, target, ca=a, cb=ci.layouts.to_zn(b), cc=[] if start is None else start)
    return memory["cc"].view(result)[: b.shape[1]]


@pytest.mark.parametrize("k", [1024, 1025, 4095])
def test_long_integer_sums_are_exact(k):
    a, b = np.random.default_rng(k).integers(-128, -125, (2, k, 16)).astype(np.int8)
    np.testing.assert_array_equal(vector_times_matrix(a[:, 0], b, int32), a[:, 0].astype(np.int64) @ b)


def test_integer_sums_saturate():
    start = np.array([2**31 - 5, -(2**31) + 5, 2**31 - 101], np.int32)
    got = vector_times_matrix(np.array([10], np.int8), np.array([[10, -10, 10]], np.int8), int32, start)
    assert got.tolist() == [2**31 - 1, -(2**31), 2**31 - 1]


@pytest.mark.parametrize(("keep", "top"), [(1, np.inf), (0, np.finfo(np.float32).max)])
def test_float32_sums_saturate_while_bit_48_is_clear(keep, top):
    a, b = np.array([3e38], np.float32), np.array([[2, -2, 0]], np.float32)
    assert vector_times_matrix(a, b, float32, ctrl={"inf_nan_mode": keep}).tolist() == [top, -top, 0]


def test_floats_are_summed_in_float32():
    a, b = np.random.default_rng(0).uniform(0, 2, (2, 2000, 16)).astype(np.float16)
    exact = a[:, 0].astype(np.float64) @ b.astype(np.float64)
    np.testing.assert_allclose(vector_times_matrix(a[:, 0], b, float32), exact, rtol=1e-5)


@pytest.mark.parametrize("ties_away", [0, 1])
@pytest.mark.parametrize(("target", "mantissa"), [("dav-c220", 11), ("dav-3510", 10)])
def test_hf32_rounds_both_inputs(target, mantissa, ties_away):
    tie = 2.0 ** -(mantissa + 1)
    edges = [1 + tie, 1 + 3 * tie, -1 - tie, 1 + tie + 2.0**-23, 1 + tie - 2.0**-23, 1.99999]
    b = np.array([[*edges, *np.random.default_rng(0).normal(size=10)]], np.float32)
    ctrl = {"hf32_mode": 1, "hf32_ties_away": ties_away, "inf_nan_mode": 1}
    got = vector_times_matrix(b[0, :1], b, float32, ctrl=ctrl, target=target)
    rounded = [hf32(float(value), mantissa, ties_away) for value in b[0]]
    assert got.tolist() == [float(np.float32(rounded[0] * value)) for value in rounded]


def test_inf_and_nan_follow_ctrl():
    a, b = np.array([np.inf], np.float16), np.array([[2, -2, 0]], np.float16)
    largest = np.finfo(np.float32).max
    np.testing.assert_array_equal(vector_times_matrix(a, b, float32), [np.inf, -np.inf, np.nan])
    np.testing.assert_array_equal(vector_times_matrix(a, b, float32, ctrl={"inf_nan_mode": 0}), [largest, -largest, 0])


@pytest.mark.parametrize("sizes", [(0, 16, 16), (16, 0, 16), (16, 16, 0)])
def test_a_size_of_zero_does_nothing(sizes):
    before = noise(0, 1024)
    after = cube(lambda: mad(cc(float32, 0), ca(half, 0), cb(half, 0), *sizes, 3, 0, 0, 1), cc=before)["cc"]
    np.testing.assert_array_equal(after[:1024], before)
